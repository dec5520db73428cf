/* The one fault of an attempt. The hooks in front of the allocator, and the plugin in front of a real one,
 * ask at each place where they could fail. Any thread may ask. */
#ifndef TORNADO_TESTS_FAULTS_FAULT_H
#define TORNADO_TESTS_FAULTS_FAULT_H

#include <stdatomic.h>
#include <stdbool.h>
#include <tornado/plugin.h>

#define FAULT_MESSAGE "an injected fault"

typedef enum fault_kind {
    FAULT_CALL,       /* of a plugin's slot */
    FAULT_BUILD_CALL, /* of those that a process makes only once: opening and compiling */
    FAULT_ALLOCATION, /* by the library, its plugins or Jansson, or by libc for them */
    FAULT_ISL_ALLOCATION,
    FAULT_THREAD,
    FAULT_KIND_COUNT
} fault_kind;

typedef enum fault_length {
    FAULT_ONCE,
    FAULT_EVERYWHERE,    /* from then on, wherever its kind can be */
    FAULT_AT_THAT_PLACE, /* from then on, in the same slot */
} fault_length;

typedef struct fault {
    fault_kind kind;
    long position; /* among the places of its kind that the attempt comes to, from 0 */
    fault_length length;
    tornado_pl_status status; /* for a call */
} fault;

void fault_arm(fault f);
void fault_disarm(void);
/* Whether this place must fail. `place` is constant text. */
bool fault_strikes(fault_kind kind, const char *place);
/* Since it was armed: where it struck first, or NULL. */
const char *fault_place(void);
tornado_pl_status fault_status(void);

/* What the plugin has seen. */
typedef struct call_counts {
    atomic_long live_objects; /* buffers, queues, events, recordings and pins */
    atomic_long launches, replays, follows, queues;
} call_counts;

extern call_counts flaky_counts;
/* The first that a fault has lost, or NULL. All calls for it fail, whether a fault is armed or not. */
extern const tornado_pl_device *_Atomic flaky_lost_device;

#endif
