/* Replays a plan's launches from recordings, on devices that have them.
 *
 * The plan runs as it always does, but its launches are held back until another command or a wait ends their
 * stretch. The stretch is then compared with those that came before, and a recording of the same kernels is
 * brought up to date and replayed. So the device gets what it would have got, whatever has changed. */
#ifndef TORNADO_CORE_REPLAY_H
#define TORNADO_CORE_REPLAY_H

#include "core/replay/kept_launch.h"

struct lane;

enum {
    MIN_STRETCH = 3,        /* fewer launches are as quick one by one */
    MAX_FIRST_STRETCH = 32, /* of an execution: the device is idle until it comes */
    MAX_STRETCH = 256,      /* the device works on these while the host prepares the next */
    MAX_STRETCHES = 64
};

typedef enum replay_mode {
    REPLAY_WHEN_REPEATED,
    REPLAY_AT_ONCE,
    REPLAY_NEVER,
} replay_mode;

/* Starts zeroed. */
typedef struct replayer {
    replay_mode mode;
    bool explain;
    bool is_active;            /* during an execution that holds launches back */
    bool is_outdated;          /* a kernel may have gone */
    bool records_new;          /* stretches, in this execution, without waiting for them to come again */
    size_t subject;            /* of this execution */
    uint64_t execution;        /* counts those since it was last empty */
    uint64_t refused;          /* a bit for each lane whose device failed to record */
    launch_list held;          /* for the busy lane */
    struct stretch *stretches; /* NULL, or room for MAX_STRETCHES */
    size_t stretch_count;
    bool has_flushed; /* in this execution */
    size_t expected;  /* the one after the latest */
} replayer;

/* Around an execution, once its steps are bound. Without them, no launch is held back. Executions
 * that run different parts of a plan differ in `subject`, and share no recording. */
void replay_begin(replayer *r, size_t subject);
void replay_end(replayer *r);

/* Then it needs flushing before it holds another. */
static inline bool replay_is_full(const replayer *r)
{
    return r->held.count == (r->has_flushed ? MAX_STRETCH : MAX_FIRST_STRETCH);
}

/* Whether the launch was held back. If not, flush, and then launch it. */
bool replay_hold(replayer *r, const struct lane *l, tornado_pl_kernel *kernel,
                 const tornado_pl_launch *launch);
/* Gives the held launches to their lane. A failure's message is the plugin's. */
tornado_pl_status replay_flush(replayer *r, const struct lane *l);

/* Before a buffer that a launch may have had is given up. */
void replay_forget_buffer(replayer *r, const tornado_pl_buffer *handle);
/* Before a kernel may be destroyed. The next execution starts afresh. */
void replay_forget_kernels(replayer *r);
/* Frees all that it has, and keeps its settings. The lanes must be idle. */
void replay_clear(replayer *r);

#endif
