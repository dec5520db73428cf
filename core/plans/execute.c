/* An execution, from the outside in: tornado_plan_execute holds any trials that are due and keeps the result;
 * plan_execute commits the arrays' new state, or reports the damage; and plan_run.c does the work. */
#include "core/arrays/coherence.h"
#include "core/base/error.h"
#include "core/plans/damage.h"
#include "core/plans/libraries.h"
#include "core/plans/links.h"
#include "core/trials/autotune.h"
#include "core/trials/choice.h"

static void sweep(tornado_plan *plan)
{
    uint64_t lanes_in_use = 0;
    for (const step *s = plan->steps; s < plan->steps + plan->step_count; s++) {
        lanes_in_use |= s->lane ? MARK_VALID(s->lane->index) : 0;
        for (int i = 0; s->shared && i < s->share_count; i++)
            lanes_in_use |= MARK_VALID(s->shares[i].lane->index);
    }
    residents_sweep(&plan->residents, lanes_in_use);
}

/* Drivers also run out of memory as they load programs, or first use a buffer. A library task may have done
 * anything. */
static bool may_start_again(const tornado_plan *plan)
{
    for (const step *s = first_selected(plan); s != end_of_selected(plan); s++)
        if (s->foreign && plan->context.running)
            return false;
    return !plan_is_damaged(plan);
}

tornado_status plan_execute(tornado_plan *plan)
{
    residents *all = &plan->residents;
    plan->result = (tornado_result){.plan = plan, .graphs = plan->selected};
    all->workspace->metrics = plan->result.metrics;

    residents_notice_losses(all);
    plan->is_checking = plan->checks;
    tornado_status status = plan_run(plan, NULL);
    if (status == TORNADO_ERROR_OUT_OF_MEMORY && pool_drain(NULL) && may_start_again(plan))
        status = plan_run(plan, NULL);
    plan->is_checking = false;
    if (status == TORNADO_OK) {
        for (size_t i = 0; i < all->count; i++)
            coherence_commit(all->items[i]);
        links_commit(plan);
    } else {
        plan_name_partial_writes(plan, status);
        status = plan_name_losses(plan, status);
    }
    plan->result.status = status;
    if (plan->context.rebound)
        sweep(plan);
    /* After a failure, scratch may not have been looked for yet. */
    plan->context.rebound &= status != TORNADO_OK;
    return status;
}

static tornado_status execute_and_record(tornado_plan *plan)
{
    uint64_t start_ns = now_ns();
    tornado_status refusal = plan_raise_error(plan) ?: plan->chooser ? choice_make(plan) : TORNADO_OK;
    if (refusal == TORNADO_OK && plan->autotunes)
        refusal = autotune_update(plan);
    if (refusal != TORNADO_OK) {
        plan->result = (tornado_result){.plan = plan, .status = refusal};
        history_record(plan);
        return plan_name_losses(plan, refusal);
    }
    report_begin(plan, FOR_EXECUTION);
    tornado_status status = plan_execute(plan);
    plan->result.metrics[TORNADO_TOTAL_NS] = now_ns() - start_ns;
    report_end(&plan->result, FOR_EXECUTION);
    history_record(plan);
    if (status != TORNADO_OK)
        choice_note_failure(plan, status);
    return status;
}

tornado_status plan_execute_and_record(tornado_plan *plan)
{
    plan_hold_libraries(plan);
    tornado_status status = execute_and_record(plan);
    residents_end_leases(&plan->residents);
    plan_release_libraries(plan);
    return status;
}

tornado_status tornado_plan_execute(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_USE, __func__));
    TRY(first_error_take(&plan->background.failure));
    return plan_execute_and_record(plan);
}
