/* The parallel part of trials. Each thread binds copies of the steps in a workspace of its own, and runs
 * nothing. */
#include <stdlib.h>

#include "core/error.h"
#include "core/trial.h"

typedef struct worker {
    const tornado_plan *plan;
    candidate *candidate;
    pthread_t thread;
    bool started;
} worker;

static tornado_status bind_copy(step *copy, const step *s, const candidate *c, step_context *context)
{
    TRY(step_init(copy, s->node, s->graph));
    arguments_destroy(&copy->arguments);
    copy->arguments = (arguments){0};
    TRY(arguments_copy(&copy->arguments, &s->arguments));
    copy->grid = s->grid;
    copy->device = c->device;
    copy->direct = c->direct;
    return step_bind(copy, context);
}

static void *work(void *argument)
{
    const worker *self = argument;
    uint64_t start_ns = now_ns(), unseen[METRIC_COUNT] = {0};
    workspace w = {.metrics = unseen};
    residents all = {.workspace = &w};
    step_context context = self->plan->context;
    context.residents = &all;
    context.kernel_printer = (kernel_printer){0};
    /* The content is the plan's, so a step that must read some is left for the trial. */
    context.running = false;
    context.writes_unknown = true;

    tornado_status status = TORNADO_OK;
    for (const step *s = first_selected(self->plan); s != end_of_selected(self->plan) && !status; s++) {
        if (s->pinned)
            continue;
        step copy = {0};
        status = bind_copy(&copy, s, self->candidate, &context);
        step_destroy(&copy);
    }
    residents_destroy(&all);
    workspace_destroy(&w);
    self->candidate->ready_ns = now_ns() - start_ns;
    return NULL;
}

void ready_candidates(const tornado_plan *plan, candidate *candidates, size_t count)
{
    worker *workers = calloc(count + 1, sizeof *workers);
    if (!workers)
        return;
    for (size_t i = 0; i < count; i++) {
        workers[i] = (worker){.plan = plan, .candidate = &candidates[i]};
        workers[i].started = pthread_create(&workers[i].thread, NULL, work, &workers[i]) == 0;
    }
    for (size_t i = 0; i < count; i++)
        if (workers[i].started)
            pthread_join(workers[i].thread, NULL);
    free(workers);
}
