#include "core/plans/workers.h"

#include <stdlib.h>

#include "core/base/error.h"
#include "core/parts/overlap.h"

typedef struct worker {
    workspace workspace; /* for its queues; the buffers are the plan's */
    journal journal;
    uint64_t metrics[METRIC_COUNT];
    job *job;
    lane *lane;
    deferred_copies deferred;
    first_error failure;
    pthread_t thread;
    bool has_thread;
} worker;

static tornado_status do_job(worker *self)
{
    step *s = self->job->step;
    TRY(step_run_deferred(s, &self->deferred, false, self->lane));
    TRY(step_run_part(s, s->call, self->lane, self->job->carried));
    TRY(step_run_deferred(s, &self->deferred, true, self->lane));
    return workspace_wait(&self->workspace);
}

static void *work(void *argument)
{
    worker *self = argument;
    uint64_t start_ns = now_ns();
    first_error_keep(&self->failure, do_job(self), NULL);
    workspace_abandon(&self->workspace);
    self->job->ns = now_ns() - start_ns;
    return NULL;
}

static tornado_status brief(worker *self, job *j, const plan_graph *graph)
{
    step *s = j->step;
    self->job = j;
    self->deferred.count = 0;
    TRY(workspace_lane(&self->workspace, s->lane->device, &self->lane));
    TRY(step_provide(s, graph, j->uploads ? &self->deferred : NULL));
    if (j->downloads)
        TRY(overlap_give_back(s, &self->deferred));
    const journal *plans = s->lane->workspace->journal;
    self->workspace.journal = plans ? &self->journal : NULL;
    if (plans)
        journal_branch(&self->journal, plans);
    return workspace_wait(s->lane->workspace);
}

static tornado_status debrief(worker *self, workspace *plans)
{
    for (int i = 0; i < METRIC_COUNT; i++) {
        plans->metrics[i] += self->metrics[i];
        self->metrics[i] = 0;
    }
    tornado_status status = plans->journal ? journal_merge(plans->journal, &self->journal) : TORNADO_OK;
    return first_error_take(&self->failure) ?: status;
}

tornado_status workers_run(tornado_plan *plan, const plan_graph *graph, job *jobs, int count,
                           wave_failure *failure)
{
    worker *workers = plan->workers;
    for (int i = 0; i < count; i++) {
        *failure = (wave_failure){i, false};
        TRY(brief(&workers[i], &jobs[i], graph));
    }
    for (worker *w = workers + 1; w < workers + count; w++)
        w->has_thread = thread_start(&w->thread, work, w) == 0;
    for (worker *w = workers; w < workers + count; w++)
        if (w->has_thread)
            pthread_join(w->thread, NULL);
        else
            work(w);

    tornado_status first = TORNADO_OK;
    for (int i = count; i-- > 0;) {
        tornado_status status = debrief(&workers[i], plan->residents.workspace);
        if (status != TORNADO_OK) {
            first = status;
            *failure = (wave_failure){i, true};
        }
    }
    return first;
}

tornado_status workers_create(tornado_plan *plan)
{
    if (plan->workers)
        return TORNADO_OK;
    plan->workers = calloc(MAX_WORKERS, sizeof *plan->workers);
    if (!plan->workers)
        return fail_out_of_memory();
    for (int i = 0; i < MAX_WORKERS; i++)
        plan->workers[i].workspace = (workspace){.number = i + 1, .metrics = plan->workers[i].metrics};
    return TORNADO_OK;
}

void workers_destroy(tornado_plan *plan)
{
    for (int i = 0; plan->workers && i < MAX_WORKERS; i++) {
        worker *w = &plan->workers[i];
        workspace_destroy(&w->workspace);
        free(w->journal.activities);
        free(w->deferred.items);
    }
    free(plan->workers);
}
