/* Each test has a process of its own, so its threads are the first to use the library. */
#include <stdio.h>

#include "tests/threads/helpers.h"

enum {
    THREADS = 16
};

typedef struct worker {
    pthread_t thread;
    int number;
    bool (*work)(struct worker *);
    const void *shared;
    uint64_t compiles;
    char failure[256];
} worker;

static void *start(void *argument)
{
    worker *w = argument;
    if (!w->work(w))
        snprintf(w->failure, sizeof w->failure, "thread %d: %.200s", w->number, tornado_error());
    return NULL;
}

/* Gives the total of the workers' `compiles`. */
static uint64_t run_workers(bool (*work)(worker *), const void *shared)
{
    worker workers[THREADS];
    uint64_t compiles = 0;
    for (int t = 0; t < THREADS; t++) {
        workers[t] = (worker){.number = t, .work = work, .shared = shared};
        ck_assert_int_eq(pthread_create(&workers[t].thread, NULL, start, &workers[t]), 0);
    }
    for (int t = 0; t < THREADS; t++)
        pthread_join(workers[t].thread, NULL);
    for (int t = 0; t < THREADS; t++) {
        ck_assert_str_eq(workers[t].failure, "");
        compiles += workers[t].compiles;
    }
    return compiles;
}

static bool create_run_destroy(worker *w)
{
    bool right = true;
    for (int i = 0; i < 100 && right; i++) {
        int *out = tornado_array_new(int, N);
        tornado_graph *g = tornado_graph_new("g");
        tornado_task(g, "t", fill, out, w->number, N);
        tornado_plan *plan = plan_of(g);
        right = tornado_plan_execute(plan) == TORNADO_OK && all_are(out, N, w->number);
        tornado_plan_free(plan);
        tornado_array_free(out);
    }
    return right;
}

TEST(threads_make_their_own_plans)
{
    run_workers(create_run_destroy, NULL);
}

static bool bind_own_arrays(worker *w)
{
    int *x = tornado_array_new(int, N), *y = tornado_array_new(int, N);
    tornado_array_fill(x, w->number);
    tornado_plan *plan = tornado_plan_new(w->shared);
    tornado_plan_set_arg(plan, "g.t", 0, y);
    tornado_plan_set_arg(plan, "g.t", 1, x);
    bool right = tornado_plan_execute(plan) == TORNADO_OK && all_are(y, N, w->number + 100);
    w->compiles = metric_of(plan, TORNADO_COMPILES);
    tornado_plan_free(plan);
    return right;
}

TEST(threads_share_a_snapshot_and_one_compilation)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", add_arrays, NULL, NULL, ints(N, 100), N);
    tornado_snapshot *snapshot = tornado_graph_snapshot(g);
    ck_assert_uint_eq(run_workers(bind_own_arrays, snapshot), 1);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(g);
}

static bool run_and_fail(worker *w)
{
    bool right = true;
    char own[32];
    snprintf(own, sizeof own, "%d elements", -1 - w->number);
    for (int i = 0; i < 100 && right; i++) {
        int *out = tornado_array_new(int, N);
        right = !tornado_array_new(int, -1 - w->number) &&
                tornado_run(add, out, w->shared, w->number, N) == TORNADO_OK &&
                all_are(out, N, w->number + 7) && strstr(tornado_error(), own);
        tornado_array_free(out);
    }
    return right;
}

TEST(threads_run_tasks_and_keep_their_own_errors)
{
    run_workers(run_and_fail, ints(N, 7));
    ck_assert_str_eq(tornado_error(), "");
}
