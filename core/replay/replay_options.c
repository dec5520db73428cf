/* Which executions of a plan may replay. */

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/plans/plan.h"

static tornado_status set_mode(tornado_plan *plan, replay_mode mode, const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    replayer *r = &plan->residents.workspace->replayer;
    if (r->mode != mode)
        replay_clear(r);
    r->mode = mode;
    return TORNADO_OK;
}

tornado_status tornado_plan_with_replay(tornado_plan *plan)
{
    return set_mode(plan, REPLAY_AT_ONCE, __func__);
}

tornado_status tornado_plan_without_replay(tornado_plan *plan)
{
    return set_mode(plan, REPLAY_NEVER, __func__);
}

tornado_status plan_read_replay_environment(tornado_plan *plan)
{
    bool is_off;
    TRY(environment_switch("TORNADO_NO_REPLAY", &is_off));
    return is_off ? tornado_plan_without_replay(plan) : TORNADO_OK;
}

void plan_begin_replay(tornado_plan *plan)
{
    /* tornado_run and batches keep no buffers to record, a journal notes each launch by itself, and a trial
     * is too short to repay a recording. */
    workspace *w = plan->own_workspace;
    if (!w || plan->context.streams || w->journal || w->undo)
        return;
    w->replayer.explain = plan->context.explain;
    /* One graph is selected, or all. */
    bool has_one = plan->selected.end - plan->selected.begin == 1;
    replay_begin(&w->replayer, has_one ? (size_t)(plan->selected.begin - plan->graphs) : SIZE_MAX);
}
