/* Finds the settings of the compiler's knobs with which steps run fastest. Each trial is a rehearsal of the
 * selected graphs, in which all steps try a candidate, and each is timed by itself. */
#ifndef TORNADO_CORE_TUNER_H
#define TORNADO_CORE_TUNER_H

#include "core/cache/disk_store.h"
#include "core/plans/plan.h"

enum {
    /* The default, each knob by itself, and the best of each together. */
    MAX_ATTEMPTS = 1 + 2 * JIT_MAX_TURNS * JIT_KNOB_COUNT + 1
};

typedef struct attempt {
    jit_tuning tuning;
    const jit_code *code;
    uint64_t ns; /* UINT64_MAX if it failed */
} attempt;

/* Steps with the same key and like sizes. They get the same tuning. */
typedef struct tuned_task {
    disk_key key;
    tornado_device *device;
    uint64_t bytes;
    step **steps;
    size_t step_count, step_capacity;
    attempt attempts[MAX_ATTEMPTS]; /* the default is first */
    int attempt_count, tried_count;
    int winner; /* among them, or -1 if even the default failed */
    attempt *on_trial;
} tuned_task;

/* Unbinds the step, unless it has that tuning. */
void tuner_set(step *s, jit_tuning tuning);
/* Binds the selected steps, but builds no program, and changes no array's marks. */
tornado_status tuner_bind(tornado_plan *plan);
/* The steps must be bound without tuning, and are left with their winner's. Fails only without memory, or if
 * content on a device couldn't be put back. */
tornado_status tuner_search(tornado_plan *plan, tuned_task *tasks, size_t count);

#endif
