/* Runs steps whose arrays can't stay on their device. Such a step has one buffer while it runs. Each batch
 * fills it with windows of the arrays, runs a range of one of the task's loops, and sends back what it wrote.
 */
#ifndef TORNADO_CORE_BATCH_H
#define TORNADO_CORE_BATCH_H

#include "core/steps/step.h"

/* The most that a plan may hold on the lane's device. */
uint64_t batch_memory(const step_context *context, const lane *l);

/* Follows each bind of the whole task. Sets `s->batched` if that is too large for one batch, and then readies
 * the batches, or fails with the reason why there can be none. */
tornado_status batch_prepare(step *s, const jit_binding *whole, step_context *context, uint64_t start_ns);

/* Whether the bound step must be left to batch_run. */
static inline bool batch_takes(const step *s, const step_context *context)
{
    return s->batched || context->streams;
}

/* In place of step_run and step_check. Earlier steps must have finished. */
tornado_status batch_run(step *s, step_context *context, const void *graph);

#endif
