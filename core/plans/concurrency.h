/* Concurrent devices: runs steps whose footprints are independent at the same time, on a queue each. */
#ifndef TORNADO_CORE_PLANS_CONCURRENCY_H
#define TORNADO_CORE_PLANS_CONCURRENCY_H

#include "core/parts/batch.h"
#include "core/plans/plan.h"

/* Whether the step can be left to concurrency_run. Any other waits for all earlier ones, and later ones for
 * it. */
static inline bool concurrency_takes(const tornado_plan *plan, const step *s)
{
    return plan->is_concurrent && !plan->is_checking && !s->shared && !s->late && !step_prefers_call(s) &&
           !batch_takes(s, &plan->context);
}

/* Runs and finishes steps of the graph from `*next`, which it must take, and moves `*next` past them. Earlier
 * steps must have finished. On failure, `*next` is the step to blame: the first in the graph's order to fail.
 */
tornado_status concurrency_run(tornado_plan *plan, const plan_graph *graph, step **next);

/* For a new plan. */
tornado_status concurrency_read_environment(tornado_plan *plan);

#endif
