/* What an execution gave: metrics, returned values, and arrays left on devices. */
#include <string.h>

#include "core/arrays/coherence.h"
#include "core/base/error.h"
#include "core/plans/damage.h"
#include "core/plans/plan.h"

uint64_t tornado_result_metric(const tornado_result *result, tornado_metric metric)
{
    ENTER_OR_RETURN(0, result_enter(result, TO_READ, __func__));
    if ((unsigned)metric >= METRIC_COUNT)
        fail(TORNADO_ERROR_ARGUMENT, "%s: %d is no metric", __func__, (int)metric);
    else if (metric == TORNADO_COPY_NS)
        return result->metrics[TORNADO_COPY_IN_NS] + result->metrics[TORNADO_COPY_OUT_NS];
    else if (metric == TORNADO_COPY_BYTES)
        return result->metrics[TORNADO_COPY_IN_BYTES] + result->metrics[TORNADO_COPY_OUT_BYTES];
    else
        return result->metrics[metric];
    return 0;
}

static tornado_status check_success(const tornado_result *result)
{
    if (result->status != TORNADO_OK)
        return fail(TORNADO_ERROR_NO_DATA, "the execution failed, so it has no results");
    return TORNADO_OK;
}

/* Arrays have the content that the latest execution left, whichever result is asked. */
static tornado_status check_content(const tornado_result *result)
{
    TRY(check_success(result));
    return check_success(result->plan->history.latest);
}

static tornado_status deliver_part(tornado_plan *plan, resident *r, jit_range range)
{
    TRY(plan_turn_to_output(plan->history.latest, r));
    residents_notice_losses(&plan->residents);
    return plan_name_losses(plan, coherence_deliver(r, plan->residents.workspace, range));
}

static tornado_status deliver(tornado_result *result, const void *const *pointers, size_t count)
{
    const residents *all = &result->plan->residents;
    for (size_t i = 0; i < count; i++) {
        array *a;
        TRY(array_find_listed(pointers, i, &a));
        resident *r = residents_find(all, a);
        jit_range whole = {0, a->bytes};
        array_release(a);
        if (!r)
            return fail(TORNADO_ERROR_NO_DATA, "array %zu of the list isn't one that the plan has used",
                        i + 1);
        tornado_status status = deliver_part(result->plan, r, whole);
        if (status != TORNADO_OK)
            return fail_within(status, "array %zu of the list", i + 1);
    }
    return TORNADO_OK;
}

tornado_status tornado_result_transfer_to_host_(tornado_result *result, const void *const *arrays,
                                                size_t count, const char *where)
{
    ENTER(result_enter(result, TO_USE, where));
    tornado_status status = check_content(result);
    if (status == TORNADO_OK) {
        report_begin(result->plan, FOR_REQUEST);
        status = deliver(result, arrays, count);
        report_end(result->plan->history.latest, FOR_REQUEST);
    }
    return fail_at(status, where);
}

/* Gives NULL for an array that the plan knows nothing of. */
static tornado_status find_range(const tornado_plan *plan, const elements *wanted, resident **r,
                                 jit_range *range)
{
    array *a;
    TRY(array_find_range(wanted, &a, &range->begin, &range->end));
    *r = residents_find(&plan->residents, a);
    array_release(a);
    return TORNADO_OK;
}

static tornado_status deliver_range(tornado_result *result, const elements *wanted)
{
    resident *r;
    jit_range range;
    TRY(check_content(result));
    TRY(find_range(result->plan, wanted, &r, &range));
    if (!r)
        return fail(TORNADO_ERROR_NO_DATA, "the array isn't one that the plan has used");
    report_begin(result->plan, FOR_REQUEST);
    tornado_status status = deliver_part(result->plan, r, range);
    report_end(result->plan->history.latest, FOR_REQUEST);
    return status;
}

tornado_status tornado_result_transfer_range_(tornado_result *result, const void *pointer,
                                              size_t element_bytes, size_t first, size_t count,
                                              const char *where)
{
    ENTER(result_enter(result, TO_USE, where));
    tornado_status status = deliver_range(result, &(elements){pointer, element_bytes, first, count});
    return fail_at(status, where);
}

/* Before the first execution there is nothing on a device, so nothing moves. */
static tornado_status refresh(tornado_plan *plan, resident *r, jit_range range)
{
    workspace *w = plan->residents.workspace;
    residents_notice_losses(&plan->residents);
    if (!plan->history.latest)
        return coherence_refresh(r, w, range);
    report_begin(plan, FOR_REQUEST);
    tornado_status status = journal_turn_to(w, plan->selected.begin - plan->graphs, NULL, r);
    if (status == TORNADO_OK)
        status = coherence_refresh(r, w, range);
    report_end(plan->history.latest, FOR_REQUEST);
    return plan_name_losses(plan, status);
}

tornado_status tornado_plan_transfer_range_(tornado_plan *plan, const void *pointer, size_t element_bytes,
                                            size_t first, size_t count, const char *where)
{
    ENTER(plan_enter(plan, TO_USE, where));
    resident *r;
    jit_range range;
    tornado_status status = find_range(plan, &(elements){pointer, element_bytes, first, count}, &r, &range);
    if (status == TORNADO_OK && r)
        status = refresh(plan, r, range);
    return fail_at(status, where);
}

/* Of the steps with that name, the last one that ran. */
static tornado_status find_step_that_ran(const tornado_result *result, const char *name, const step **found)
{
    step **begin, **end;
    TRY(plan_find_steps(result->plan, name, &begin, &end));
    while (end-- > begin) {
        const plan_graph *graph = &result->plan->graphs[(*end)->graph];
        *found = *end;
        if (selection_has(result->graphs, graph))
            return TORNADO_OK;
    }
    fail(TORNADO_ERROR_NO_DATA, "\"%s\" wasn't in the graph that was executed", name);
    return TORNADO_ERROR_NO_DATA;
}

static const char *describe(bool is_float)
{
    return is_float ? "a floating-point value" : "a value";
}

static tornado_status copy_value(const tornado_result *result, const char *name, void *out, size_t bytes,
                                 bool is_float)
{
    const step *s;
    TRY(check_success(result));
    TRY(find_step_that_ran(result, name, &s));
    const jit_parameter *returned = &s->arguments.signature->result;
    if (!out)
        return fail_null("place for the value", NULL);
    if (returned->kind == JIT_VOID)
        return fail(TORNADO_ERROR_ARGUMENT, "\"%s\" returns nothing", name);
    if (returned->bytes != bytes || (returned->kind == JIT_FLOAT) != is_float)
        return fail(TORNADO_ERROR_ARGUMENT, "\"%s\" returns %s of %zu bytes, but the place is for %s of %zu",
                    name, describe(returned->kind == JIT_FLOAT), returned->bytes, describe(is_float), bytes);
    if (bytes > 0)
        memcpy(out, result->values + s->value_offset, bytes);
    return TORNADO_OK;
}

tornado_status tornado_result_value_(const tornado_result *result, const char *name, void *out, size_t bytes,
                                     int is_float, const char *where)
{
    ENTER(result_enter(result, TO_READ, where));
    tornado_status status = copy_value(result, name, out, bytes, is_float);
    return fail_at(status, where);
}
