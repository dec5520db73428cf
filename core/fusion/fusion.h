/* Chooses the runs of a plan's steps that fuse. */
#ifndef TORNADO_CORE_FUSION_H
#define TORNADO_CORE_FUSION_H

#include "core/plan.h"

/* Whether the plan's options allow it. Batches and concurrent devices go by single tasks. */
static inline bool plan_may_fuse(const tornado_plan *plan)
{
    const step_context *context = &plan->context;
    return plan->step_count > 1 && !plan->no_fusion && !plan->is_concurrent && !context->batch_bytes &&
           !context->memory_limit;
}

/* Once the selected steps are bound and scratch is found: brings the runs up to date, and builds the programs
 * that are awaited and needed, unless the context postpones that. A run that can't be bound or built falls
 * back to its tasks. */
tornado_status plan_fuse(tornado_plan *plan);

#endif
