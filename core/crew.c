/* Steps run in waves. A wave has the steps that depend on none that is still to run. The plan's thread first
 * moves their data, so that coherence stays with one thread. Then workers launch their kernels, each with a
 * thread and queues of its own, as some drivers only work while they are waited for. */
#include "core/crew.h"

#include <stdlib.h>

#include "core/error.h"

enum {
    WINDOW = 64 /* steps among which independent ones are looked for */
};

typedef struct worker {
    workspace workspace; /* for its queues; the buffers are the plan's */
    journal journal;
    uint64_t metrics[METRIC_COUNT];
    step *step;
    lane *lane;
    first_error failure;
    pthread_t thread;
    bool has_thread;
} worker;

typedef struct crew {
    worker workers[MAX_WORKERS];
} crew;

/* Dependences */

static bool slots_conflict(const jit_slot *a, const jit_slot *b, bool share_buffer)
{
    if (!a->array.handle || a->array.handle != b->array.handle)
        return false;
    /* OpenCL lets no queue use a buffer while another writes any part of it. */
    if (share_buffer)
        return !range_is_empty(a->written) || !range_is_empty(b->written);
    return ranges_overlap(a->written, b->read) || ranges_overlap(a->read, b->written) ||
           ranges_overlap(a->written, b->written);
}

static bool steps_conflict(const step *a, const step *b)
{
    for (int i = 0; i < a->binding->slot_count; i++)
        for (int k = 0; k < b->binding->slot_count; k++)
            if (slots_conflict(&a->binding->slots[i], &b->binding->slots[k], a->lane == b->lane))
                return true;
    return false;
}

/* Workers */

static void *work(void *argument)
{
    worker *self = argument;
    tornado_status status = step_launch(self->step, self->step->call, self->lane);
    status = status ?: step_check(self->step, self->step->call, self->lane);
    status = status ?: workspace_wait(&self->workspace);
    workspace_abandon(&self->workspace);
    first_error_keep(&self->failure, status, NULL);
    return NULL;
}

static tornado_status brief(worker *self, step *s, const plan_graph *graph)
{
    const journal *plans = s->lane->workspace->journal;
    TRY(workspace_lane(&self->workspace, s->lane->device, &self->lane));
    TRY(step_provide(s, graph));
    self->step = s;
    self->workspace.journal = plans ? &self->journal : NULL;
    if (plans)
        journal_branch(&self->journal, plans);
    return workspace_wait(s->lane->workspace);
}

static tornado_status debrief(worker *self)
{
    workspace *w = self->step->lane->workspace;
    w->metrics[TORNADO_LAUNCHES] += self->metrics[TORNADO_LAUNCHES];
    self->metrics[TORNADO_LAUNCHES] = 0;
    tornado_status status = w->journal ? journal_merge(w->journal, &self->journal) : TORNADO_OK;
    status = first_error_raise(&self->failure) ?: status;
    free(self->failure.message);
    self->failure = (first_error){0};
    return status;
}

/* On failure, gives the first step that failed. */
static tornado_status run_wave(worker *workers, int count, step **failed)
{
    for (worker *w = workers + 1; w < workers + count; w++)
        w->has_thread = pthread_create(&w->thread, NULL, work, w) == 0;
    for (worker *w = workers; w < workers + count; w++)
        if (w->has_thread)
            pthread_join(w->thread, NULL);
        else
            work(w);

    tornado_status first = TORNADO_OK;
    for (int i = count; i-- > 0;) {
        tornado_status status = debrief(&workers[i]);
        if (status != TORNADO_OK) {
            first = status;
            *failed = workers[i].step;
        }
    }
    return first;
}

/* Sets of steps have a bit for each place in the window. */
static uint64_t bit(ptrdiff_t place_in_window)
{
    return UINT64_C(1) << place_in_window;
}

tornado_status crew_run(tornado_plan *plan, const plan_graph *graph, step **next)
{
    step *steps = *next;
    uint64_t waiting = 0, needs[WINDOW] = {0};
    int count = 0;
    for (; count < WINDOW && steps + count < graph->steps_end && crew_takes(plan, &steps[count]); count++) {
        waiting |= bit(count);
        for (int earlier = 0; earlier < count; earlier++)
            needs[count] |= steps_conflict(&steps[earlier], &steps[count]) ? bit(earlier) : 0;
    }

    tornado_status failure = TORNADO_OK;
    worker *workers = plan->crew->workers;
    while (waiting) {
        uint64_t wave = 0;
        int busy = 0;
        for (int i = 0; i < count && busy < MAX_WORKERS; i++) {
            if (!(waiting & bit(i)) || needs[i] & waiting)
                continue;
            tornado_status status = brief(&workers[busy++], &steps[i], graph);
            if (status != TORNADO_OK) {
                *next = &steps[i];
                return status;
            }
            wave |= bit(i);
        }
        waiting &= ~wave;
        tornado_status status = run_wave(workers, busy, next);
        /* The steps before it go on, as one of them may have the error that the program would meet first. */
        if (status != TORNADO_OK) {
            failure = status;
            waiting &= bit(*next - steps) - 1;
        }
    }
    if (failure == TORNADO_OK)
        *next = steps + count;
    return failure;
}

void crew_dismiss(tornado_plan *plan)
{
    if (!plan->crew)
        return;
    for (int i = 0; i < MAX_WORKERS; i++) {
        worker *w = &plan->crew->workers[i];
        workspace_destroy(&w->workspace);
        free(w->journal.activities);
        plan->reporter.named_rows[w->workspace.number] = 0;
    }
    free(plan->crew);
    plan->crew = NULL;
}

tornado_status tornado_plan_with_concurrent_devices(tornado_plan *plan)
{
    TRY(plan_enter(plan, __func__));
    if (plan->crew)
        return TORNADO_OK;
    plan->crew = calloc(1, sizeof *plan->crew);
    if (!plan->crew)
        return first_error_keep(&plan->error, fail_out_of_memory(), __func__);
    for (int i = 0; i < MAX_WORKERS; i++) {
        worker *w = &plan->crew->workers[i];
        w->workspace = (workspace){.number = i + 1, .metrics = w->metrics};
    }
    return TORNADO_OK;
}

tornado_status tornado_plan_without_concurrent_devices(tornado_plan *plan)
{
    TRY(plan_enter(plan, __func__));
    crew_dismiss(plan);
    return TORNADO_OK;
}
