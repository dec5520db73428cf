/* Chooses the runs of a plan's steps that fuse. */
#ifndef TORNADO_CORE_FUSION_H
#define TORNADO_CORE_FUSION_H

#include "core/plans/plan.h"

/* Whether the plan's options allow it. Batches and concurrent devices go by single tasks. */
static inline bool plan_may_fuse(const tornado_plan *plan)
{
    const step_context *context = &plan->context;
    return plan->step_count > 1 && !plan->no_fusion && !plan->is_concurrent && !context->batch_bytes &&
           !context->memory_limit;
}

/* Once the selected steps are bound and scratch is found: brings the runs up to date. A run that can't be
 * bound falls back to its tasks. */
tornado_status plan_fuse(tornado_plan *plan);
/* Lets its members take over after `status`, which may be a success. With `for_good`, until one of them is
 * reset. */
tornado_status fusion_undo(const step_context *context, step *fused, tornado_status status, bool for_good);

#endif
