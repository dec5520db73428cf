/* Which thread has a plan. A public call has it until it returns. An asynchronous execution has it until its
 * thread is joined, which every such call does first, so nothing else in a plan needs a lock. */
#include <string.h>

#include "core/base/error.h"
#include "core/plans/plan.h"
#include "core/process/caller.h"
#include "core/process/callout.h"
#include "core/process/fork.h"
#include "core/process/stragglers.h"

static void *execute_in_background(void *context)
{
    tornado_plan *plan = context;
    first_error_keep(&plan->background.failure, plan_execute_and_record(plan), NULL);
    plan->claim.lent = 0;
    straggler_finish(STRAGGLER_EXECUTION);
    return NULL;
}

static tornado_status join_background(tornado_plan *plan)
{
    if (plan->background.generation == fork_generation)
        pthread_join(plan->background.thread, NULL);
    else if (plan->claim.lent)
        return fail(TORNADO_ERROR_BUSY, "the plan was executing at the fork that made this process");
    plan->background.generation = 0;
    return TORNADO_OK;
}

visit plan_enter(tornado_plan *plan, intent why, const char *where)
{
    if (!plan)
        return (visit){NULL, fail_null("plan", where)};
    visit v = claim_take(&plan->claim, why, "plan", where);
    if (v.claim && !plan->background.generation)
        return v;
    if (is_in_callout_for(plan->steps, plan->steps + plan->step_count)) {
        visit_end(&v);
        fail(TORNADO_ERROR_BUSY, "a library task can't use the plan that is running it");
        return claim_refuse(&plan->claim, why, TORNADO_ERROR_BUSY, where);
    }
    if (!v.claim)
        return v;
    if (why == TO_READ) {
        visit_end(&v);
        return plan_enter(plan, TO_USE, where);
    }
    tornado_status status = join_background(plan);
    if (status == TORNADO_OK)
        return v;
    visit_end(&v);
    return claim_refuse(&plan->claim, why, status, where);
}

visit result_enter(const tornado_result *result, intent why, const char *where)
{
    if (result)
        return plan_enter(result->plan, why, where);
    fail(TORNADO_ERROR_ARGUMENT, "the result is null, as it is before a plan's first execution");
    return (visit){NULL, fail_at(TORNADO_ERROR_ARGUMENT, where)};
}

tornado_status tornado_plan_wait(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_USE, __func__));
    return first_error_take(&plan->background.failure);
}

tornado_status tornado_plan_execute_async(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_USE, __func__));
    TRY(first_error_take(&plan->background.failure));
    if (caller_is_in_loader()) {
        first_error_keep(&plan->background.failure, plan_execute_and_record(plan), NULL);
        return TORNADO_OK;
    }
    plan->claim.lent = fork_generation;
    stragglers_wait_at_exit();
    int error = straggler_start(STRAGGLER_EXECUTION, &plan->background.thread, execute_in_background, plan);
    if (error == 0) {
        plan->background.generation = fork_generation;
        return TORNADO_OK;
    }
    plan->claim.lent = 0;
    fail(TORNADO_ERROR_OUT_OF_MEMORY, "no thread could be started: %s", strerror(error));
    return first_error_keep(&plan->background.failure, TORNADO_ERROR_OUT_OF_MEMORY, __func__);
}

bool tornado_plan_is_ready(const tornado_plan *plan)
{
    return !plan || plan->claim.lent != fork_generation;
}
