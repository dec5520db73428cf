/* The latest results, in a ring that is allocated with the plan. Each has a copy of the tasks' values. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/plans/plan.h"

tornado_status history_init(tornado_plan *plan)
{
    history *h = &plan->history;
    for (step *s = plan->steps; s < plan->steps + plan->step_count; s++) {
        s->value_offset = h->value_bytes;
        h->value_bytes += s->arguments.signature->result.bytes;
    }
    h->results = calloc(TORNADO_RESULT_HISTORY, sizeof *h->results + h->value_bytes);
    if (!h->results)
        return fail_out_of_memory();
    for (size_t i = 0; i < TORNADO_RESULT_HISTORY; i++)
        h->results[i].plan = plan;
    return TORNADO_OK;
}

static void clear_logs(history *h)
{
    for (size_t i = 0; h->results && i < TORNADO_RESULT_HISTORY; i++) {
        free(h->results[i].log);
        h->results[i].log = NULL;
        h->results[i].log_bytes = 0;
    }
}

void history_destroy(tornado_plan *plan)
{
    clear_logs(&plan->history);
    free(plan->history.results);
}

tornado_status tornado_plan_clear_profiles(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_USE, __func__));
    clear_logs(&plan->history);
    return TORNADO_OK;
}

void history_record(tornado_plan *plan)
{
    history *h = &plan->history;
    size_t slot = h->count++ % TORNADO_RESULT_HISTORY;
    char *values = (char *)(h->results + TORNADO_RESULT_HISTORY) + slot * h->value_bytes;
    for (size_t i = 0; i < plan->step_count && h->value_bytes > 0; i++) {
        const step *s = &plan->steps[i];
        if (s->value)
            memcpy(values + s->value_offset, s->value, s->arguments.signature->result.bytes);
    }
    h->latest = &h->results[slot];
    free(h->latest->log);
    /* All but `plan`, which a thread that is about to be refused may be reading. */
    size_t kept = offsetof(tornado_result, status);
    memcpy((char *)h->latest + kept, (const char *)&plan->result + kept, sizeof plan->result - kept);
    plan->result.log = NULL;
    h->latest->values = values;
    plan->residents.workspace->metrics = h->latest->metrics;
}

tornado_result *tornado_plan_result(tornado_plan *plan)
{
    ENTER_OR_RETURN(NULL, plan_enter(plan, TO_READ, __func__));
    if (!plan->history.latest)
        fail(TORNADO_ERROR_NO_DATA, "%s: the plan hasn't been executed", __func__);
    return plan->history.latest;
}

uint64_t tornado_plan_get_result_count(tornado_plan *plan)
{
    ENTER_OR_RETURN(0, plan_enter(plan, TO_READ, __func__));
    return plan->history.count;
}

tornado_result *tornado_plan_get_result(tornado_plan *plan, uint64_t index)
{
    ENTER_OR_RETURN(NULL, plan_enter(plan, TO_READ, __func__));
    const history *h = &plan->history;
    if (index >= h->count)
        fail(TORNADO_ERROR_NO_DATA,
             "there is no result %" PRId64 ": the plan has had %" PRIu64 ", numbered from 0", (int64_t)index,
             h->count);
    else if (h->count - index > TORNADO_RESULT_HISTORY)
        fail(TORNADO_ERROR_NO_DATA, "result %" PRIu64 " is gone: a plan keeps its last %d", index,
             TORNADO_RESULT_HISTORY);
    else
        return &h->results[index % TORNADO_RESULT_HISTORY];
    return NULL;
}
