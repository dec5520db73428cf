/* A user's program, for the launcher's tests. It prints its arguments, and its status is 1 after a failure.
 */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <tornado.h>
#include <unistd.h>

TORNADO_TASK static void bump(int *x, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[i] += 1;
}

static int finish_late(const tornado_library_call *call)
{
    (void)call;
    usleep(50 * 1000);
    return puts("finished") < 0;
}

static int leave_while_executing(void)
{
    static tornado_plan *volatile plan; /* so that it is no leak */
    tornado_graph *graph = tornado_graph_new("s0");
    tornado_library_task(graph, "t0", NULL, finish_late, NULL);
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    plan = tornado_plan_new(snapshot);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    return tornado_plan_execute_async(plan);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "leave") == 0)
        return leave_while_executing();
    for (int i = 1; i < argc; i++)
        printf("<%s>", argv[i]);
    if (chdir("/") != 0)
        return 1;
    int *x = tornado_array_new(int, 10);
    tornado_graph *graph = tornado_graph_new("s0");
    tornado_task(graph, "t0", bump, x, 10);
    tornado_task(graph, "a, b=c", bump, x, 10);
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    tornado_plan_with_device(plan, tornado_device_default());
    if (argc > 1 && strcmp(argv[1], "settings") == 0)
        tornado_plan_print_trace(plan);
    bool failed = tornado_plan_execute(plan) != TORNADO_OK || tornado_run(bump, x, 10) != TORNADO_OK;
    if (failed)
        puts(tornado_error());
    else
        printf("x[9] = %d\n", x[9]);
    tornado_plan_free(plan);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    tornado_array_free(x);
    return failed;
}
