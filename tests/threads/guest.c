/* A shared object with tasks, as a program's plugin would be. It uses the library as it comes and goes. */
#include <stdlib.h>
#include <tornado.h>

enum {
    COUNT = 100
};

static int step = 1;
bool guest_has_started;

bool guest_run(void);
void guest_add_task(tornado_graph *graph, int *x, int n);

TORNADO_TASK static void advance(int *x, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[i] += step;
}

TORNADO_TASK static void triple(int *x, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[i] *= 3;
}

void guest_add_task(tornado_graph *graph, int *x, int n)
{
    step = 1;
    tornado_task(graph, "t", advance, x, n);
}

/* Two programs to build, and in the background: all of that wants threads. */
bool guest_run(void)
{
    int *x = tornado_array_new(int, COUNT);
    tornado_graph *graph = tornado_graph_new("guest");
    guest_add_task(graph, x, COUNT);
    tornado_task(graph, "u", triple, x, COUNT);
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    tornado_plan_without_fusion(plan);
    tornado_plan_execute_async(plan);
    bool is_right = tornado_plan_wait(plan) == TORNADO_OK && tornado_run(triple, x, COUNT) == TORNADO_OK &&
                    x[COUNT - 1] == 9;
    tornado_plan_free(plan);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    tornado_array_free(x);
    return is_right;
}

__attribute__((constructor)) static void start(void)
{
    guest_has_started = getenv("GUEST_RUNS_IN_LOADER") && guest_run();
}

__attribute__((destructor)) static void end(void)
{
    if (guest_has_started && !guest_run())
        abort();
}
