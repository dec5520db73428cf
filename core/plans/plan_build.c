/* Settles whether each bound step runs whole, fused or in chunks, and only then has its kernels built. */
#include <stdlib.h>

#include "core/base/error.h"
#include "core/fusion/fusion.h"
#include "core/parts/overlap.h"
#include "core/steps/builders.h"

/* The functions of the fused steps that an execution has built. Each counts as one task compiled, though it
 * may be in several. */
typedef struct tally {
    const task **tasks;
    size_t count, capacity;
} tally;

static bool is_counted(const tally *t, const step *s)
{
    for (size_t i = 0; i < t->count; i++)
        if (t->tasks[i] == s->node->task)
            return true;
    return false;
}

static tornado_status build(step *s, step_context *context, tally *t)
{
    uint64_t *compiles = &context->residents->workspace->metrics[TORNADO_COMPILES], before = *compiles;
    TRY(RESERVE(t->tasks, t->capacity, t->count + (step_has_program(s, s->binding) ? 0 : s->member_count)));
    TRY(step_build(s, context));
    if (*compiles == before)
        return TORNADO_OK;
    *compiles = before + (!s->members && !is_counted(t, s));
    for (int i = 0; i < s->member_count; i++) {
        if (is_counted(t, &s->members[i]))
            continue;
        t->tasks[t->count++] = s->members[i].node->task;
        ++*compiles;
    }
    return TORNADO_OK;
}

static tornado_status build_all(tornado_plan *plan, tally *t)
{
    for (step *s = first_selected(plan); s != end_of_selected(plan); s++) {
        tornado_status status =
            step_leads(s) && s->fused->awaits_program ? build(s->fused, &plan->context, t) : TORNADO_OK;
        /* Its members may have functions to call instead. */
        bool is_slower = step_leads(s) && step_is_interpreted(s->fused) && !plan->context.keeps_fused_steps;
        if (status != TORNADO_OK || is_slower)
            TRY(fusion_undo(&plan->context, s->fused, status, true));
    }
    for (step *s = first_selected(plan); s != end_of_selected(plan); s++)
        if (!s->fused && s->awaits_program)
            TRY(step_blame(s, build(s, &plan->context, t)));
    plan->context.has_postponed = false;
    return TORNADO_OK;
}

tornado_status plan_build(tornado_plan *plan)
{
    TRY(plan_fuse(plan));
    TRY(plan_choose_overlap(plan));
    if (plan->context.postpones_builds)
        return TORNADO_OK;
    tally t = {0};
    builders b = BUILDERS_INIT;
    for (const step *s = first_selected(plan); s != end_of_selected(plan); s++)
        if (step_runner(s) && step_runner(s)->awaits_program)
            builders_order(&b, step_runner(s), &plan->context);
    tornado_status status = build_all(plan, &t);
    builders_wait(&b);
    free(t.tasks);
    return status;
}
