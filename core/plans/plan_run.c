/* Runs the selected graphs. Every step that can be is bound before anything runs, so that a refusal changes
 * nothing. Then commands are queued without waiting, as far as a change of device, a late step, or the end.
 */
#include <fenv.h>

#include "core/arrays/coherence.h"
#include "core/base/error.h"
#include "core/devices/host_store.h"
#include "core/fusion/fused_step.h"
#include "core/parts/batch.h"
#include "core/parts/overlap.h"
#include "core/parts/split.h"
#include "core/plans/check.h"
#include "core/plans/concurrency.h"
#include "core/plans/damage.h"
#include "core/plans/links.h"
#include "core/steps/traffic.h"

/* Other devices can't follow the calling thread, and on its own cores the vector maths would miss its bounds.
 */
static tornado_status check_rounding(const tornado_plan *plan)
{
    if (fegetround() == FE_TONEAREST)
        return TORNADO_OK;
    for (const step *s = first_selected(plan); s != end_of_selected(plan); s++)
        if (!s->foreign)
            return step_blame(s,
                              fail(TORNADO_ERROR_UNSUPPORTED,
                                   "this thread has changed its rounding mode, but tasks round to nearest"));
    return TORNADO_OK;
}

/* The lane for an array that the graph names, but no bound step uses; and for any, in a plan that streams. */
static tornado_status lane_of_graph(tornado_plan *plan, const plan_graph *graph, lane **l)
{
    if (plan->context.streams)
        return workspace_lane(plan->residents.workspace, host_store(), l);
    if (graph->steps < graph->steps_end) {
        *l = graph->steps->lane;
        return TORNADO_OK;
    }
    tornado_device *device = graph->device ? graph->device : tornado_device_default();
    return device ? workspace_lane(plan->residents.workspace, device, l) : TORNADO_ERROR_NO_DEVICE;
}

static tornado_status hold_arrays(tornado_plan *plan, const plan_graph *graph)
{
    for (size_t i = 0; i < graph->transfer_count; i++) {
        resident *r = graph->transfers[i].resident;
        if (!coherence_wants_hold(r))
            continue;
        if (!r->now.first_user || plan->context.streams)
            TRY(lane_of_graph(plan, graph, &r->now.first_user));
        TRY(journal_turn_to(plan->residents.workspace, graph - plan->graphs, r->now.owner, r));
        TRY(plan_blame_array(plan, r, coherence_hold(r, r->now.first_user)));
    }
    return TORNADO_OK;
}

static tornado_status finish_step(step *s)
{
    if (!s->fused)
        return step_blame(s, step_check(s, step_last_call(s), s->lane));
    return step_leads(s) ? fused_step_check(s->fused) : TORNADO_OK;
}

/* Finishes the steps from `*unfinished` up to `end`. */
static tornado_status finish_steps(step **unfinished, const step *end)
{
    for (; *unfinished != end; ++*unfinished)
        TRY(finish_step(*unfinished));
    return TORNADO_OK;
}

static tornado_status copy_mappings(tornado_plan *plan, const plan_graph *graph, step **unfinished)
{
    for (size_t i = 0; i < plan->mapping_count; i++) {
        const mapping *m = &plan->mappings[i];
        if (!mapping_is_due(plan, m, graph))
            continue;
        lane *l;
        TRY(finish_steps(unfinished, graph->steps));
        TRY(lane_of_graph(plan, graph, &l));
        TRY(journal_turn_to(plan->residents.workspace, graph - plan->graphs, NULL, m->to));
        TRY(plan_blame_array(plan, m->to, mapping_copy(m, l)));
    }
    return TORNADO_OK;
}

static tornado_status start_step(tornado_plan *plan, const plan_graph *graph, step *s)
{
    step_context *context = &plan->context;
    if (s->fused)
        return fused_step_run(s->fused, context, graph);
    if (s->overlaps)
        return step_blame(s, overlap_run(s, context, graph));
    return step_blame(s, step_prefers_call(s) ? step_run_direct(s, context, graph) : step_run(s, graph));
}

static tornado_status run_step(tornado_plan *plan, const plan_graph *graph, step *s, step **unfinished)
{
    TRY(journal_turn_to(plan->residents.workspace, s->graph, s, NULL));
    bool in_batches = batch_takes(s, &plan->context);
    if (in_batches || s->shared) {
        TRY(finish_steps(unfinished, s));
        TRY(step_blame(s, in_batches ? batch_run(s, &plan->context, graph) : split_run(plan, graph, s)));
        ++*unfinished;
        return TORNADO_OK;
    }
    tornado_status status = start_step(plan, graph, s);
    /* It may only have tripped over what an earlier failure left. */
    if (status == TORNADO_ERROR_BOUNDS || status == TORNADO_ERROR_DIVISION_BY_ZERO)
        TRY(finish_steps(unfinished, s));
    return status;
}

/* Itself included. */
static int steps_run_with(const step *s)
{
    return s->fused ? s->fused->member_count : 1;
}

static tornado_status run_and_check(tornado_plan *plan, const plan_graph *graph, step *s, step **unfinished)
{
    TRY(finish_steps(unfinished, s));
    check c;
    tornado_status status = check_begin(&c, s, steps_run_with(s)) ?: run_step(plan, graph, s, unfinished);
    return check_end(&c, status ?: finish_steps(unfinished, s + steps_run_with(s)));
}

/* Nothing that a step wrote leaves its device, or shapes another step, before its guards have been checked.
 */
static tornado_status run_graph(tornado_plan *plan, const plan_graph *graph, step **unfinished)
{
    for (size_t i = 0; i < graph->transfer_count; i++)
        if (graph->transfers[i].to_host && graph->transfers[i].mode == TORNADO_UNDER_DEMAND)
            graph->transfers[i].resident->now.deferred_by = graph;
    TRY(copy_mappings(plan, graph, unfinished));

    for (step *s = graph->steps; s < graph->steps_end; s++) {
        if (concurrency_takes(plan, s)) {
            TRY(finish_steps(unfinished, s));
            tornado_status status = concurrency_run(plan, graph, unfinished);
            TRY(step_blame(*unfinished, status));
            s = *unfinished - 1;
            continue;
        }
        if (s->late || s->lane != (*unfinished)->lane || lane_shares_host_memory(s->lane))
            TRY(finish_steps(unfinished, s));
        if (s->late) {
            TRY(workspace_wait(plan->residents.workspace));
            TRY(plan_bind_step(plan, s));
        }
        TRY(plan->is_checking ? run_and_check(plan, graph, s, unfinished)
                              : run_step(plan, graph, s, unfinished));
        s += steps_run_with(s) - 1;
    }
    return TORNADO_OK;
}

static tornado_status run(tornado_plan *plan, plan_prelude *prelude)
{
    residents *all = &plan->residents;
    TRY(plan_bind(plan));
    TRY(links_check(plan));
    TRY(check_rounding(plan));
    all->workspace->skips_pool = plan->context.memory_limit;
    if (plan->context.rebound) {
        TRY(plan_check_budget(plan));
        /* Tasks that stream run one by one. */
        if (plan->context.streams)
            TRY(plan_build(plan));
    }
    for (const step *s = first_selected(plan); s != end_of_selected(plan); s++)
        if (s->binding)
            traffic_pin_arrays(s, &plan->context);
    if (prelude)
        TRY(prelude(plan));

    plan_begin_replay(plan);
    plan->context.running = true;
    step *unfinished = first_selected(plan);
    for (const plan_graph *graph = plan->selected.begin; graph < plan->selected.end; graph++)
        TRY(hold_arrays(plan, graph));
    for (const plan_graph *graph = plan->selected.begin; graph < plan->selected.end; graph++)
        TRY(run_graph(plan, graph, &unfinished));
    TRY(finish_steps(&unfinished, end_of_selected(plan)));

    for (size_t i = 0; i < all->count; i++) {
        resident *r = all->items[i];
        if (!r->now.returns)
            continue;
        if (all->workspace->journal)
            TRY(plan_turn_to_output(&plan->result, r));
        TRY(plan_blame_array(plan, r, coherence_give_back(r, all->workspace)));
    }
    return workspace_wait(all->workspace);
}

static void roll_back(tornado_plan *plan)
{
    workspace_abandon(plan->residents.workspace);
    for (size_t i = 0; i < plan->residents.count; i++)
        coherence_roll_back(plan->residents.items[i]);
    for (step *s = first_selected(plan); s != end_of_selected(plan); s++)
        step_roll_back(s);
}

tornado_status plan_run(tornado_plan *plan, plan_prelude *prelude)
{
    /* A kernel's idle lanes, and branches that it doesn't take, may raise what the task never would. */
    int traps = fegetexcept();
    if (traps)
        fedisableexcept(traps);
    tornado_status status = run(plan, prelude);
    if (traps) {
        feclearexcept(traps);
        feenableexcept(traps);
    }
    replay_end(&plan->residents.workspace->replayer);
    if (status != TORNADO_OK)
        roll_back(plan);
    return status;
}
