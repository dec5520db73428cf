/* Pre-compilation and warm-up. Both go through the motions of an execution, with the host's arrays out of
 * reach, and then put back each array's marks and whatever was overwritten of its replicas. So each round
 * sees what the next real execution will, and can only fail as that would. */
#include "core/base/error.h"
#include "core/plans/damage.h"
#include "core/plans/libraries.h"
#include "core/trials/checkpoint.h"

static tornado_status rehearse(tornado_plan *plan, checkpoint *c, int64_t rounds, int64_t milliseconds)
{
    TRY(checkpoint_bind(c, plan));
    if ((rounds == 0 && milliseconds == 0) || plan_is_interpreted(plan))
        return TORNADO_OK;

    tornado_status status = checkpoint_save_content(c, plan);
    uint64_t start_ns = now_ns();
    while (status == TORNADO_OK &&
           (rounds-- > 0 || (int64_t)((now_ns() - start_ns) / 1000000) < milliseconds)) {
        status = plan_run(plan, NULL);
        status = checkpoint_restore(c) ?: status;
    }
    checkpoint_drop_new_replicas(c);
    return status;
}

tornado_status plan_warm_up(tornado_plan *plan, int64_t rounds, int64_t milliseconds)
{
    workspace *w = plan->residents.workspace;
    uint64_t unseen[METRIC_COUNT] = {0}, *metrics = w->metrics;
    checkpoint c;
    w->metrics = unseen;
    w->is_warming_up = true;
    plan_hold_libraries(plan);
    tornado_status status = rehearse(plan, &c, rounds, milliseconds);
    plan_release_libraries(plan);
    w->is_warming_up = false;
    w->metrics = metrics;
    checkpoint_destroy(&c);
    return plan_name_losses(plan, status);
}

static tornado_status warm_up(tornado_plan *plan, int64_t rounds, int64_t milliseconds, const char *where)
{
    ENTER(plan_enter(plan, TO_USE, where));
    if (rounds < 0 || milliseconds < 0)
        return plan_keep_error(plan, fail(TORNADO_ERROR_ARGUMENT, "a warm-up can't be negative"), where);
    TRY(plan_raise_error(plan));
    return plan_warm_up(plan, rounds, milliseconds);
}

tornado_status tornado_plan_with_pre_compilation(tornado_plan *plan)
{
    return warm_up(plan, 0, 0, __func__);
}

tornado_status tornado_plan_with_warm_up_iterations_(tornado_plan *plan, int64_t count, const char *where)
{
    return warm_up(plan, count, 0, where);
}

tornado_status tornado_plan_with_warm_up_time_(tornado_plan *plan, int64_t milliseconds, const char *where)
{
    return warm_up(plan, 0, milliseconds, where);
}
