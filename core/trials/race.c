/* Each thread binds copies of the steps in a workspace of its own, and runs nothing. */
#include "core/trials/race.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/foreign/stand_in.h"
#include "core/process/caller.h"
#include "core/process/stragglers.h"

typedef struct entrant {
    race *race;
    step_context context;
    step *steps;
    size_t step_count;
    uint64_t ready_ns; /* 0 until it is ready */
    bool is_reported;
} entrant;

struct race {
    uint64_t start_ns;
    int references;
    int count;
    entrant entrants[];
};

/* For all races. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t news = PTHREAD_COND_INITIALIZER;

/* A forked child has none of the entrants' threads, and no race that it would come back to. */
static void forget_races(void)
{
    pthread_mutex_init(&lock, NULL);
    pthread_cond_init(&news, NULL);
}

__attribute__((constructor)) static void watch_for_forks(void)
{
    pthread_atfork(NULL, NULL, forget_races);
}

static void drop_steps(entrant *self)
{
    while (self->step_count > 0)
        step_destroy(&self->steps[--self->step_count]);
    free(self->steps);
    free(self->context.flags);
}

static void release_locked(race *r)
{
    if (--r->references == 0)
        free(r);
}

static void *work(void *argument)
{
    entrant *self = argument;
    uint64_t unseen[METRIC_COUNT] = {0};
    workspace w = {.metrics = unseen};
    residents all = {.workspace = &w};
    self->context.residents = &all;
    for (size_t i = 0; i < self->step_count && step_bind(&self->steps[i], &self->context) == TORNADO_OK; i++)
        continue;
    drop_steps(self);
    residents_destroy(&all);
    workspace_destroy(&w);

    pthread_mutex_lock(&lock);
    self->ready_ns = now_ns() - self->race->start_ns + 1;
    release_locked(self->race);
    pthread_cond_broadcast(&news);
    pthread_mutex_unlock(&lock);
    straggler_finish(STRAGGLER_TRIAL);
    return NULL;
}

static tornado_status copy_context(entrant *self, const step_context *from, const tornado_device *device)
{
    self->context = (step_context){
        .strict_math = from->strict_math,
        .no_guards = from->no_guards,
        .explain = from->explain,
        .print_ir = from->print_ir,
        .batch_bytes = from->batch_bytes,
        .memory_limit = from->memory_limit,
        /* The content is the plan's, so a step that must read some is left for the trial. */
        .writes_unknown = true,
    };
    self->context.flags = compiler_flags_new(device->plugin.name, compiler_flags_for(from, device));
    return self->context.flags ? TORNADO_OK : fail_out_of_memory();
}

static tornado_status copy_steps(entrant *self, const tornado_plan *plan, const candidate *c)
{
    TRY(copy_context(self, &plan->context, c->device));
    self->steps = calloc(end_of_selected(plan) - first_selected(plan) + 1, sizeof *self->steps);
    if (!self->steps)
        return fail_out_of_memory();
    for (const step *s = first_selected(plan); s != end_of_selected(plan); s++) {
        if (s->has_fixed_device || stand_in_for(plan->context.stand_ins, s->node, c->device))
            continue;
        step *copy = &self->steps[self->step_count++];
        *copy = (step){.node = node_retain(s->node),
                       .graph = s->graph,
                       .device = c->device,
                       .grid = s->grid,
                       .tuning = s->tuning};
        TRY(arguments_copy(&copy->arguments, &s->arguments));
    }
    return TORNADO_OK;
}

static void enter(entrant *self, const tornado_plan *plan, const candidate *c)
{
    pthread_t thread;
    bool is_copied = !caller_is_in_loader() && copy_steps(self, plan, c) == TORNADO_OK;
    pthread_mutex_lock(&lock);
    bool has_thread = is_copied && straggler_start(STRAGGLER_TRIAL, &thread, work, self) == 0;
    if (has_thread) {
        pthread_detach(thread);
        self->race->references++;
    } else {
        self->ready_ns = 1;
    }
    pthread_mutex_unlock(&lock);
    if (!has_thread)
        drop_steps(self);
}

race *race_start(const tornado_plan *plan, const candidate *candidates, int count)
{
    race *r = calloc(1, sizeof *r + count * sizeof *r->entrants);
    if (!r)
        return NULL;
    *r = (race){.start_ns = now_ns(), .references = 1, .count = count};
    for (int i = 0; i < count; i++) {
        r->entrants[i].race = r;
        enter(&r->entrants[i], plan, &candidates[i]);
    }
    return r;
}

/* Returns false once the limit has passed. */
static bool await_news(const race *r, uint64_t limit_ns)
{
    if (limit_ns == UINT64_MAX)
        return pthread_cond_wait(&news, &lock) == 0;
    uint64_t end_ns = r->start_ns + limit_ns;
    struct timespec end = {(time_t)(end_ns / 1000000000), (long)(end_ns % 1000000000)};
    return pthread_cond_clockwait(&news, &lock, CLOCK_MONOTONIC, &end) == 0;
}

int race_next(race *r, uint64_t limit_ns, uint64_t *ready_ns)
{
    entrant *next = NULL;
    bool any_runs;
    pthread_mutex_lock(&lock);
    do {
        any_runs = false;
        for (entrant *e = r->entrants; e < r->entrants + r->count; e++) {
            any_runs |= !e->ready_ns;
            if (e->ready_ns && !e->is_reported && e->ready_ns < (next ? next->ready_ns : limit_ns))
                next = e;
        }
    } while (!next && any_runs && await_news(r, limit_ns));
    pthread_mutex_unlock(&lock);
    if (!next)
        return -1;
    next->is_reported = true;
    *ready_ns = next->ready_ns;
    return (int)(next - r->entrants);
}

void race_leave(race *r)
{
    pthread_mutex_lock(&lock);
    release_locked(r);
    pthread_mutex_unlock(&lock);
}
