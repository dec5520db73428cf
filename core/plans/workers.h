/* Runs a wave of steps at the same time. The plan's thread briefs a worker on each, so coherence stays with
 * one thread. Each worker then makes its copies and launches with a thread and queues of its own, as some
 * drivers only work while they are waited for. */
#ifndef TORNADO_CORE_PLANS_WORKERS_H
#define TORNADO_CORE_PLANS_WORKERS_H

#include "core/plans/plan.h"

typedef struct job {
    step *step;
    jit_carried *carried; /* before and after it; NULL for a whole task */
    bool uploads;         /* no other job of the wave needs what it copies to its lane */
    bool downloads;       /* what it writes is final */
    uint64_t ns;          /* that the worker took */
} job;

/* Makes the workers, unless the plan has them. */
tornado_status workers_create(tornado_plan *plan);
void workers_destroy(tornado_plan *plan);

typedef struct wave_failure {
    int job; /* the first that failed */
    bool others_ran;
} wave_failure;

/* Runs and finishes at most MAX_WORKERS independent steps of the graph. */
tornado_status workers_run(tornado_plan *plan, const plan_graph *graph, job *jobs, int count,
                           wave_failure *failure);

#endif
