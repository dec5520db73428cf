/* The launches of a step whose host program reads nothing back. While its inputs and its slots' places stay
 * the same, so do they, and the program needn't run again. */
#ifndef TORNADO_CORE_SCRIPT_H
#define TORNADO_CORE_SCRIPT_H

#include "compiler/jit.h"
#include "core/devices/lane.h"
#include "core/replay/kept_launch.h"

enum {
    MAX_SCRIPT_LAUNCHES = 8192
};

typedef enum script_state {
    SCRIPT_EMPTY,
    SCRIPT_WRITING,
    SCRIPT_READY,
    SCRIPT_IMPOSSIBLE, /* for these inputs */
} script_state;

/* Starts zeroed. */
typedef struct script {
    script_state state;
    const jit_call *call;
    const struct program *program;
    place *places; /* of the slots */
    size_t place_capacity;
    launch_list launches;
} script;

struct step;

/* Precedes each run of one of the step's calls. Whether script_play may take its place. A script is written
 * in the second run with the same inputs, so one that is run once pays nothing. */
bool script_begin(struct step *s, const jit_call *call, const lane *l);
tornado_status script_play(const script *from, lane *l);

/* During a run that script_play didn't replace: for each launch, for any other command, and at the end. */
void script_add(script *to, tornado_pl_kernel *kernel, const tornado_pl_launch *launch);
void script_spoil(script *to);
void script_end(script *to, bool succeeded);

/* After one of the step's calls has been run behind the script's back. */
void script_forget(script *s);
void script_free(script *s);

#endif
