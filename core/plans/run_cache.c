#include "core/plans/run_cache.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/trials/autotune.h"

enum {
    CACHED_PLANS = 64
};

typedef struct entry {
    task *task;
    tornado_device *device;
    tornado_plan *plan;
} entry;

struct run_cache {
    workspace workspace;         /* one queue for each device serves all the plans */
    entry entries[CACHED_PLANS]; /* the latest first */
    size_t count;
};

static tornado_status new_plan(run_cache *cache, entry *e, const void *const *values)
{
    node *n;
    TRY(node_new(NULL, e->task->record->name, NULL, e->task, values, &n));
    const tornado_snapshot *snapshot =
        &(tornado_snapshot){.name = (char[]){"tornado_run"}, .nodes = &n, .node_count = 1};
    e->plan = plan_new(&snapshot, 1, &cache->workspace, NULL);
    node_release(n);
    if (!e->plan)
        return TORNADO_ERROR_OUT_OF_MEMORY;
    tornado_status status = tornado_plan_with_device_(e->plan, e->device, NULL);
    if (status == TORNADO_OK)
        status = first_error_raise(&e->plan->error);
    if (status != TORNADO_OK)
        tornado_plan_free(e->plan);
    return status;
}

/* Finds or makes the entry, and moves it to the front. */
static tornado_status bring_forward(run_cache *cache, entry wanted, const void *const *values)
{
    entry *entries = cache->entries;
    size_t i = 0;
    while (i < cache->count && (entries[i].task != wanted.task || entries[i].device != wanted.device))
        i++;
    if (i < cache->count) {
        wanted = entries[i];
    } else {
        TRY(new_plan(cache, &wanted, values));
        if (cache->count == CACHED_PLANS)
            tornado_plan_free(entries[--i].plan);
        else
            cache->count++;
    }
    memmove(entries + 1, entries, i * sizeof *entries);
    entries[0] = wanted;
    return TORNADO_OK;
}

tornado_status run_task(run_cache **cache, task *t, const void *const *values)
{
    tornado_device *device = tornado_device_default();
    if (!device)
        return TORNADO_ERROR_NO_DEVICE;
    if (!*cache)
        *cache = calloc(1, sizeof **cache);
    if (!*cache)
        return fail_out_of_memory();
    TRY(bring_forward(*cache, (entry){.task = t, .device = device}, values));

    tornado_plan *plan = (*cache)->entries[0].plan;
    ENTER(plan_enter(plan, TO_USE, NULL));
    arguments_set_all(&plan->steps[0].arguments, values);
    if (plan->autotunes)
        TRY(autotune_update(plan));
    report_begin(plan, FOR_EXECUTION);
    tornado_status status = plan_execute(plan);
    /* In the pool, the memory serves other tasks, and can be taken back when a device runs out. */
    residents_vacate(&plan->residents);
    residents_end_leases(&plan->residents);
    step_vacate(&plan->steps[0]);
    report_end(&plan->result, FOR_EXECUTION);
    free(plan->result.log);
    return status;
}

void run_cache_free(run_cache *cache)
{
    if (!cache)
        return;
    cache->workspace.closing = true;
    for (size_t i = 0; i < cache->count; i++)
        tornado_plan_free(cache->entries[i].plan);
    workspace_destroy(&cache->workspace);
    free(cache);
}
