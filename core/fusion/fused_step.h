/* A fused step runs consecutive steps of a plan, its members, as one task. They stay bound, though with no
 * programs, so their footprints still say what must move, and they can take over again at any time. */
#ifndef TORNADO_CORE_FUSED_STEP_H
#define TORNADO_CORE_FUSED_STEP_H

#include "core/steps/step.h"

/* The members must be bound, and `t` must be their fused task. They don't know of the step until it is
 * adopted.
 */
tornado_status fused_step_new(step *members, int count, task *t, step **made);
void fused_step_adopt(step *fused);
/* Its lane must be idle. Accepts NULL. */
void fused_step_free(step *fused);

/* As step_bind, with the arguments that the members have now. */
tornado_status fused_step_bind(step *fused, step_context *context);
/* As jit_memory.is_spent. */
bool fused_step_spends(const step *fused, const resident *r);
/* Whether the bound step does without an array that its members use. */
bool fused_step_drops(const step *fused, const resident *r);

/* Whether its own footprints would move what its members' do, so that it may run in chunks like any step. */
bool fused_step_moves_as_one(const step *fused);

/* As step_run and step_check, but a failure's message names the task. The members get their values. */
tornado_status fused_step_run(step *fused, step_context *context, const void *graph);
tornado_status fused_step_check(step *fused);

#endif
