/* Steps run in waves. A wave has the steps that depend on none that is still to run. */
#include "core/plans/concurrency.h"

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/plans/workers.h"
#include "core/steps/footprint.h"

enum {
    WINDOW = 64 /* steps among which independent ones are looked for */
};

static bool steps_conflict(const step *a, const step *b)
{
    return footprint_conflict(a->binding, b->binding, a->lane == b->lane);
}

static bool share_a_replica(const step *a, const step *b)
{
    for (int i = 0; a->lane == b->lane && i < a->binding->slot_count; i++)
        if (a->binding->slots[i].array.handle &&
            footprint_slot_of(b->binding, a->binding->slots[i].array.handle) >= 0)
            return true;
    return false;
}

/* What two of them read from one replica must be there before either starts. */
static void add_job(job *jobs, int *count, step *s, const step_context *context)
{
    job added = {.step = s, .uploads = true, .downloads = !context->may_fail};
    for (int i = 0; i < *count; i++)
        if (share_a_replica(jobs[i].step, s))
            jobs[i].uploads = added.uploads = false;
    jobs[(*count)++] = added;
}

/* Sets of steps have a bit for each place in the window. */
static uint64_t bit(ptrdiff_t place_in_window)
{
    return UINT64_C(1) << place_in_window;
}

tornado_status concurrency_run(tornado_plan *plan, const plan_graph *graph, step **next)
{
    step *steps = *next;
    uint64_t waiting = 0, needs[WINDOW] = {0};
    int count = 0;
    for (; count < WINDOW && steps + count < graph->steps_end && concurrency_takes(plan, &steps[count]);
         count++) {
        waiting |= bit(count);
        for (int earlier = 0; earlier < count; earlier++)
            needs[count] |= steps_conflict(&steps[earlier], &steps[count]) ? bit(earlier) : 0;
    }

    tornado_status first_failure = TORNADO_OK;
    while (waiting) {
        job jobs[MAX_WORKERS];
        int job_count = 0;
        for (int i = 0; i < count && job_count < MAX_WORKERS; i++)
            if (waiting & bit(i) && !(needs[i] & waiting))
                add_job(jobs, &job_count, &steps[i], &plan->context);
        for (int i = 0; i < job_count; i++)
            waiting &= ~bit(jobs[i].step - steps);
        wave_failure failure;
        tornado_status status = workers_run(plan, graph, jobs, job_count, &failure);
        if (status == TORNADO_OK)
            continue;
        first_failure = status;
        *next = jobs[failure.job].step;
        /* The steps before it go on, as one of them may have the error that the program would meet first. */
        waiting &= failure.others_ran ? bit(*next - steps) - 1 : 0;
    }
    if (first_failure == TORNADO_OK)
        *next = steps + count;
    return first_failure;
}

tornado_status concurrency_read_environment(tornado_plan *plan)
{
    bool is_on;
    TRY(environment_switch("TORNADO_CONCURRENT_DEVICES", &is_on));
    return is_on ? tornado_plan_with_concurrent_devices(plan) : TORNADO_OK;
}

tornado_status tornado_plan_with_concurrent_devices(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    TRY(plan_keep_error(plan, workers_create(plan), __func__));
    plan->context.rebound |= !plan->is_concurrent;
    plan->is_concurrent = true;
    return TORNADO_OK;
}

tornado_status tornado_plan_without_concurrent_devices(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    plan->context.rebound |= plan->is_concurrent;
    plan->is_concurrent = false;
    return TORNADO_OK;
}
