/* A plan's general options. Those of one feature, such as fusion, replay or the profiler, stand with that
 * feature. */
#include <stdlib.h>

#include "core/base/error.h"
#include "core/base/size.h"
#include "core/devices/backend.h"
#include "core/foreign/stand_in.h"
#include "core/trials/choice.h"

/* Arguments */

typedef struct assignment {
    int index;
    argument_value value;
} assignment;

static tornado_status assign(step *s, const void *setting)
{
    const assignment *a = setting;
    return arguments_assign(&s->arguments, a->index, &a->value);
}

static tornado_status set_argument(tornado_plan *plan, const char *name, assignment a, const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    return plan_change_steps(plan, name, assign, &a, where);
}

tornado_status tornado_plan_set_integer_(tornado_plan *plan, const char *name, int index, long double value,
                                         const char *where)
{
    return set_argument(plan, name, (assignment){index, {.kind = VALUE_INTEGER, .number = value}}, where);
}

tornado_status tornado_plan_set_float_(tornado_plan *plan, const char *name, int index, long double value,
                                       const char *where)
{
    return set_argument(plan, name, (assignment){index, {.kind = VALUE_FLOAT, .number = value}}, where);
}

tornado_status tornado_plan_set_pointer_(tornado_plan *plan, const char *name, int index, const void *value,
                                         const char *where)
{
    return set_argument(plan, name, (assignment){index, {.kind = VALUE_POINTER, .pointer = value}}, where);
}

tornado_status tornado_plan_set_value(tornado_plan *plan, const char *name, int index,
                                      const tornado_value *value)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    assignment a = {.index = index};
    TRY(plan_keep_error(plan, value ? argument_value_of(value, &a.value) : fail_null("value", NULL),
                        __func__));
    return plan_change_steps(plan, name, assign, &a, __func__);
}

/* The graphs that run */

static tornado_status select_graphs(tornado_plan *plan, size_t first, size_t count)
{
    selection wanted = {plan->graphs + first, plan->graphs + first + count};
    if (wanted.begin == plan->selected.begin && wanted.end == plan->selected.end)
        return TORNADO_OK;
    plan->selected = wanted;
    /* What is scratch, and which steps must wait to be bound, depends on what runs together. */
    plan->context.rebound = true;
    for (const plan_graph *graph = wanted.begin; graph < wanted.end; graph++)
        for (step *s = graph->steps; s < graph->steps_end; s++)
            s->late = false;
    return TORNADO_OK;
}

tornado_status tornado_plan_with_graph_(tornado_plan *plan, int index, const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    TRY(plan_keep_error(plan, plan_check_graph(plan, index), where));
    return select_graphs(plan, index, 1);
}

tornado_status tornado_plan_with_all_graphs(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    return select_graphs(plan, 0, plan->graph_count);
}

/* The code that runs */

static tornado_status turn_on(tornado_plan *plan, bool *compiler_option)
{
    for (size_t i = 0; i < plan->step_count && !*compiler_option; i++)
        step_reset(&plan->steps[i]);
    *compiler_option = true;
    return TORNADO_OK;
}

static tornado_status set_flags(tornado_plan *plan, const char *backend_name, const char *text)
{
    if (!backend_name)
        return fail_null("back end's name", NULL);
    const backend *entry = backend_installed(backend_name);
    if (!entry)
        return fail_within(TORNADO_ERROR_NO_DEVICE, "\"%s\"", backend_name);
    compiler_flags **link = &plan->context.flags;
    while (*link && (*link)->backend != entry->name)
        link = &(*link)->next;
    compiler_flags *flags = compiler_flags_new(entry->name, text);
    if (!flags)
        return fail_out_of_memory();
    flags->next = *link ? (*link)->next : NULL;
    free(*link);
    *link = flags;
    for (size_t i = 0; i < plan->step_count; i++)
        step_reset(&plan->steps[i]);
    return TORNADO_OK;
}

tornado_status tornado_plan_with_compiler_flags_(tornado_plan *plan, const char *backend_name,
                                                 const char *flags, const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    return plan_keep_error(plan, set_flags(plan, backend_name, flags ?: ""), where);
}

tornado_status tornado_plan_with_strict_math(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    return turn_on(plan, &plan->context.strict_math);
}

tornado_status tornado_plan_without_guards(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    return turn_on(plan, &plan->context.no_guards);
}

tornado_status tornado_plan_with_prebuilt_(tornado_plan *plan, const char *name, tornado_device *device,
                                           const char *file, const char *entry, const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    tornado_status status = plan_check_device(device) ?: stand_in_add(plan, name, device, file, entry, false);
    choice_forget(plan);
    return plan_keep_error(plan, status, where);
}

/* Memory */

static tornado_status change_limit(tornado_plan *plan, uint64_t *setting, uint64_t bytes)
{
    if (*setting == bytes)
        return TORNADO_OK;
    *setting = bytes;
    choice_forget(plan);
    return plan_reset_devices(plan);
}

static tornado_status set_limit(tornado_plan *plan, uint64_t *setting, const char *size, const char *where)
{
    uint64_t bytes = 0;
    tornado_status status = size_parse(size, &bytes);
    return plan_keep_error(plan, status ?: change_limit(plan, setting, bytes), where);
}

tornado_status plan_read_memory_limit(tornado_plan *plan)
{
    static const char variable[] = "TORNADO_MEMORY_LIMIT";
    tornado_status status = size_from_environment(variable, &plan->context.memory_limit);
    return fail_at(status, variable);
}

tornado_status tornado_plan_with_batch_(tornado_plan *plan, const char *size, const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    return set_limit(plan, &plan->context.batch_bytes, size, where);
}

tornado_status tornado_plan_without_batch(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    return change_limit(plan, &plan->context.batch_bytes, 0);
}

tornado_status tornado_plan_with_memory_limit_(tornado_plan *plan, const char *size, const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    return set_limit(plan, &plan->context.memory_limit, size, where);
}

tornado_status tornado_plan_without_memory_limit(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    return change_limit(plan, &plan->context.memory_limit, 0);
}
