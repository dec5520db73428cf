/* An execution on a thread of its own. The plan is that thread's until it is joined, which every public
 * function does first, so nothing else in a plan needs a lock. */
#include <stdlib.h>
#include <string.h>

#include "core/error.h"
#include "core/plan.h"
#include "core/stragglers.h"

static void *execute_in_background(void *context)
{
    tornado_plan *plan = context;
    first_error_keep(&plan->background.failure, plan_execute_and_record(plan), NULL);
    plan->background.done = true;
    straggler_finish(STRAGGLER_EXECUTION);
    return NULL;
}

tornado_status plan_enter(tornado_plan *plan, const char *where)
{
    if (!plan) {
        fail_null("plan", where);
        return TORNADO_ERROR_ARGUMENT;
    }
    if (plan->background.started)
        pthread_join(plan->background.thread, NULL);
    plan->background.started = false;
    return TORNADO_OK;
}

tornado_status tornado_plan_wait(tornado_plan *plan)
{
    TRY(plan_enter(plan, __func__));
    tornado_status status = first_error_raise(&plan->background.failure);
    free(plan->background.failure.message);
    plan->background.failure = (first_error){0};
    return status;
}

tornado_status tornado_plan_execute_async(tornado_plan *plan)
{
    TRY(plan_enter(plan, __func__));
    TRY(tornado_plan_wait(plan));
    plan->background.done = false;
    stragglers_wait_at_exit();
    int error = straggler_start(STRAGGLER_EXECUTION, &plan->background.thread, execute_in_background, plan);
    plan->background.started = error == 0;
    if (error == 0)
        return TORNADO_OK;
    fail(TORNADO_ERROR_OUT_OF_MEMORY, "no thread could be started: %s", strerror(error));
    return first_error_keep(&plan->background.failure, TORNADO_ERROR_OUT_OF_MEMORY, __func__);
}

bool tornado_plan_is_ready(const tornado_plan *plan)
{
    return !plan || !plan->background.started || plan->background.done;
}
