/* Gives steps their splits, takes them away, and tells of them. */
#include <stdlib.h>

#include "core/error.h"
#include "core/parts/split.h"
#include "core/trials/choice.h"
#include "core/workers.h"

typedef struct device_set {
    tornado_device *items[MAX_WORKERS];
    int count;
} device_set;

/* A device that is named twice counts once. */
static tornado_status collect(device_set *set, tornado_device *const *devices, size_t count)
{
    if (!devices && count)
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

static bool is_split_among(const step *s, const device_set *set)
{
    bool is_same = s->share_count == set->count;
    for (int i = 0; i < set->count && is_same; i++)
        is_same = s->shares[i].device == set->items[i];
    return is_same;
}

void split_end(step *s)
{
    if (!s->split)
        return;
    step_reset(s);
    for (int i = 0; i < s->share_count; i++)
        step_destroy(&s->shares[i]);
    free(s->split);
    s->split = NULL;
    s->shares = NULL;
    s->share_count = 0;
}

static tornado_status begin(step *s, const device_set *set)
{
    if (s->pinned || is_split_among(s, set))
        return TORNADO_OK;
    split_end(s);
    step_reset(s);
    s->device = set->items[0];
    if (set->count == 1)
        return TORNADO_OK;
    s->split = calloc(1, sizeof *s->split + set->count * sizeof *s->split->shares);
    if (!s->split)
        return fail_out_of_memory();
    s->split->balance = balance_new(set->count);
    s->shares = s->split->shares;
    s->share_count = set->count;
    for (int i = 0; i < set->count; i++)
        s->shares[i] =
            (step){.node = node_retain(s->node), .graph = s->graph, .device = set->items[i], .whole = s};
    return TORNADO_OK;
}

static tornado_status split_selected(tornado_plan *plan, tornado_device *const *devices, size_t count)
{
    device_set set = {0};
    TRY(collect(&set, devices, count));
    TRY(workers_hire(plan));
    choice_end(plan);
    for (plan_graph *graph = plan->selected.begin; graph < plan->selected.end; graph++) {
        graph->device = set.items[0];
        for (step *s = graph->steps; s < graph->steps_end; s++)
            TRY(begin(s, &set));
    }
    return TORNADO_OK;
}

tornado_status tornado_plan_with_split_(tornado_plan *plan, tornado_device *const *devices, size_t count,
                                        const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    return plan_keep_error(
        plan, devices ? split_selected(plan, devices, count) : fail_null("list of devices", NULL), where);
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

void split_print(FILE *out, const step *s)
{
    fprintf(out, " -> with_split(\"%s\"", s->node->name);
    for (int i = 0; i < s->share_count; i++)
        fprintf(out, ", %s", s->shares[i].device->id);
    fputs(")\n", out);
}
