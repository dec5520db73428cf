/* Shares a task's loops among devices. Each device has a step of its own, which is bound to one part after
 * another and goes through coherence as any step does. So halos move by themselves, and the rest stays put.
 * The first device is the whole step's, and runs whatever can't be shared. */
#ifndef TORNADO_CORE_SPLIT_H
#define TORNADO_CORE_SPLIT_H

#include <stdio.h>

#include "core/parts/balance.h"
#include "core/plans/plan.h"

typedef struct split {
    balance balance;
    jit_cut cut;
    bool is_explained;
    uint64_t scratch_bytes[MAX_WORKERS]; /* the most that each share needs */
    step shares[];                       /* as many as the balance has */
} split;

/* Follows each bind of a step that has a split. Sets `s->shared` if any of its loops can be, and then readies
 * the shares. */
tornado_status split_prepare(step *s, step_context *context, uint64_t start_ns);
/* Under TORNADO_EXPLAIN, tells once why the step runs on one device. */
void split_explain_whole(step *s, const step_context *context, const char *reason);

/* In place of step_run and step_check, for a shared step. Earlier steps must have finished. */
tornado_status split_run(tornado_plan *plan, const plan_graph *graph, step *s);

typedef struct device_set {
    tornado_device *items[MAX_WORKERS];
    int count;
} device_set;

/* Shares the step among the devices, of which there is at least one, unless the environment has chosen its
 * device. */
tornado_status split_begin(step *s, const device_set *set);
/* Leaves the step on its first device, if it has a split. */
void split_end(step *s);
/* Its line of the trace. */
void split_print(FILE *out, const step *s);

#endif
