/* The options that say where a plan's tasks run. */
#include <string.h>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/parts/split.h"
#include "core/plans/task_settings.h"
#include "core/plans/workers.h"
#include "core/trials/choice.h"

tornado_status plan_check_device(const tornado_device *device)
{
    if (device)
        return TORNADO_OK;
    if (!*tornado_error())
        return fail(TORNADO_ERROR_NO_DEVICE, "the device is null");
    return fail_within(TORNADO_ERROR_NO_DEVICE, "the device is null, after this failure");
}

static tornado_status set_device(step *s, const void *device)
{
    TRY(plan_check_device(device));
    if (s->has_fixed_device)
        return TORNADO_OK;
    split_end(s);
    if (s->lane && s->lane->device != device)
        step_reset(s);
    s->device = (tornado_device *)device;
    return TORNADO_OK;
}

tornado_status tornado_plan_with_device_(tornado_plan *plan, tornado_device *device, const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    TRY(plan_keep_error(plan, plan_check_device(device), where));
    choice_end(plan);
    for (plan_graph *graph = plan->selected.begin; graph < plan->selected.end; graph++) {
        graph->device = device;
        for (step *s = graph->steps; s < graph->steps_end; s++)
            set_device(s, device);
    }
    return TORNADO_OK;
}

tornado_status tornado_plan_with_task_device_(tornado_plan *plan, const char *name, tornado_device *device,
                                              const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    TRY(plan_change_steps(plan, name, set_device, device, where));
    choice_end(plan);
    return TORNADO_OK;
}

tornado_device *tornado_plan_get_device(tornado_plan *plan, int graph)
{
    ENTER_OR_RETURN(NULL, plan_enter(plan, TO_READ, __func__));
    if (plan_check_graph(plan, graph) != TORNADO_OK)
        return NULL;
    const plan_graph *g = &plan->graphs[graph];
    return (g->steps < g->steps_end ? g->steps->device : g->device) ?: tornado_device_default();
}

/* Splits */

/* A device that is named twice counts once. */
static tornado_status collect(device_set *set, tornado_device *const *devices, size_t count)
{
    if (!devices)
        return fail_null("list of devices", NULL);
    for (size_t i = 0; i < count; i++) {
        TRY(plan_check_device(devices[i]));
        int at = 0;
        while (at < set->count && set->items[at] != devices[i])
            at++;
        if (at == MAX_WORKERS)
            return fail(TORNADO_ERROR_ARGUMENT, "a task can be split among at most %d devices", MAX_WORKERS);
        set->items[at] = devices[i];
        set->count += at == set->count;
    }
    return count ? TORNADO_OK : fail(TORNADO_ERROR_ARGUMENT, "a split needs a device");
}

static tornado_status split_selected(tornado_plan *plan, tornado_device *const *devices, size_t count)
{
    device_set set = {0};
    TRY(collect(&set, devices, count));
    TRY(workers_create(plan));
    choice_end(plan);
    for (plan_graph *graph = plan->selected.begin; graph < plan->selected.end; graph++) {
        graph->device = set.items[0];
        for (step *s = graph->steps; s < graph->steps_end; s++)
            TRY(split_begin(s, &set));
    }
    return TORNADO_OK;
}

tornado_status tornado_plan_with_split_(tornado_plan *plan, tornado_device *const *devices, size_t count,
                                        const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    return plan_keep_error(plan, split_selected(plan, devices, count), where);
}

tornado_status tornado_plan_without_split(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    for (step *s = first_selected(plan); s != end_of_selected(plan); s++)
        split_end(s);
    return TORNADO_OK;
}

double tornado_plan_get_share(tornado_plan *plan, const char *name, const tornado_device *device)
{
    ENTER_OR_RETURN(-1, plan_enter(plan, TO_READ, __func__));
    step **found, **end;
    if (plan_find_steps(plan, name, &found, &end) != TORNADO_OK || plan_check_device(device) != TORNADO_OK)
        return -1;
    const step *s = *found;
    if (!s->shared || plan->context.streams)
        return device == (s->device ?: tornado_device_default());
    for (int i = 0; i < s->share_count; i++)
        if (s->shares[i].device == device)
            return s->split->balance.fractions[i];
    return 0;
}

/* TORNADO_TASK_DEVICES, as in "s0.t0=0:1,s0.t1=cpu" */

/* A name may hold ',' and '=', unless a ',' follows an '='. */
static tornado_status parse(char *text, const task_settings_reader *reader)
{
    while (text && *(text += strspn(text, ", \t\r\n"))) {
        char *name = text;
        text = strchr(name, '=');
        if (!text)
            return fail(TORNADO_ERROR_ARGUMENT, "\"%s\" should be GRAPH.TASK=DEVICE, as in \"s0.t0=0:1\"",
                        name);
        char *device = strrchr(strsep(&text, ","), '=') + 1;
        name[trim(name, device - 1 - name).length] = '\0';
        TRY(task_settings_take(reader, (task_setting){name, device, device}));
    }
    return TORNADO_OK;
}

static tornado_status put_on_device(tornado_plan *plan, const task_setting *setting, tornado_device *device)
{
    step **s, **end;
    for (plan_steps_named(plan, setting->name, &s, &end); s < end; s++) {
        (*s)->device = device;
        (*s)->has_fixed_device = true;
    }
    return TORNADO_OK;
}

static const task_variable variable = {"TORNADO_TASK_DEVICES", "device", parse, put_on_device};

tornado_status plan_read_task_devices(tornado_plan *plan)
{
    return task_settings_apply(&variable, plan);
}

__attribute__((destructor)) static void report_unmatched(void)
{
    task_settings_warn(&variable);
}
