/* The first half of an execution, which runs nothing: binds the selected steps, and tells each array what its
 * transfer modes and the steps are going to do with it. */
#include "core/arrays/coherence.h"
#include "core/base/error.h"
#include "core/fusion/fusion.h"
#include "core/plans/links.h"

static void note_mode(const plan_transfer *t)
{
    resident_now *now = &t->resident->now;
    if (t->to_host) {
        now->on_demand |= t->mode == TORNADO_UNDER_DEMAND;
        now->returns |= t->mode != TORNADO_UNDER_DEMAND;
    } else {
        now->take_first |= t->mode == TORNADO_FIRST_EXECUTION;
        now->take_every |= t->mode == TORNADO_EVERY_EXECUTION;
    }
}

static void begin_arrays(tornado_plan *plan)
{
    residents *all = &plan->residents;
    plan->context.rebound |= residents_notice_frees(all);
    for (size_t i = 0; i < all->count; i++)
        all->items[i]->now = (resident_now){0};
    for (const plan_graph *graph = plan->selected.begin; graph < plan->selected.end; graph++)
        for (size_t i = 0; i < graph->transfer_count; i++)
            note_mode(&graph->transfers[i]);
    for (size_t i = 0; i < all->count; i++)
        coherence_begin(all->items[i]);
}

/* Tells the arrays what a bound step is going to do. */
static tornado_status announce(step *s)
{
    s->lane->workspace->metrics[TORNADO_SEQUENTIAL_LOOPS] += s->binding->sequential_loops;
    for (int i = 0; i < s->binding->slot_count; i++) {
        resident *r = s->binding->slots[i].array.handle;
        jit_range written = s->binding->slots[i].written;
        if (r && !r->now.first_user) {
            r->now.first_user = s->lane;
            r->now.first_step = s;
        }
        if (r && (!r->now.owner || !range_is_empty(written)))
            r->now.owner = s;
        if (!r || range_is_empty(written))
            continue;
        if (!r->now.on_demand && !array_is_writable(r->array, written.begin, written.end))
            return step_blame_array(s, r,
                                    fail(TORNADO_ERROR_ARRAY, "it is read-only, and the task may write it"));
        r->now.to_be_written = range_hull(r->now.to_be_written, written);
    }
    return TORNADO_OK;
}

tornado_status plan_bind_step(tornado_plan *plan, step *s)
{
    TRY(step_blame(s, step_bind(s, &plan->context)));
    plan->context.may_fail |= s->late || s->foreign || s->binding->has_guards;
    if (!s->late || plan->context.running)
        return step_blame(s, announce(s));
    plan->context.writes_unknown = true;
    return TORNADO_OK;
}

tornado_status plan_bind(tornado_plan *plan)
{
    begin_arrays(plan);
    plan->context.running = plan->context.writes_unknown = plan->context.may_fail = false;
    plan->context.allows_fusion = plan_may_fuse(plan);
    plan->context.builds_together = plan->step_count > 1;
    links_announce(plan);
    for (step *s = first_selected(plan); s != end_of_selected(plan); s++)
        TRY(plan_bind_step(plan, s));
    if (plan->context.rebound)
        TRY(plan_find_scratch(plan));
    return plan->context.rebound || plan->context.has_postponed ? plan_build(plan) : TORNADO_OK;
}
