/* Several devices: first each task on a device of its own, at the same time, and then each loop shared
 * between the two. They are the default device and cpu, unless you name others.
 *
 *   tornado-cc -O2 devices.c -o devices && ./devices [COUNT [DEVICE DEVICE]] */
#include <string.h>

#include "example.h"

/* Takes each of n random-number generators 1000 steps on. */
TORNADO_TASK static void scramble(unsigned *out, unsigned seed, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        unsigned x = seed + i;
        for (int step = 0; step < 1000; step++)
            x = (x ^ x >> 15) * 2654435761U + 1;
        out[i] = x;
    }
}

static void execute_and_check(tornado_plan *plan, unsigned *a, unsigned *b, const unsigned *expected, int n)
{
    tornado_array_clear(a);
    tornado_array_clear(b);
    /* A split learns the devices' speeds in its first two runs. */
    TIMED("compiling and warming up", must(tornado_plan_with_warm_up_iterations(plan, 2) == TORNADO_OK));
    TIMED("executing", must(tornado_plan_execute(plan) == TORNADO_OK));
    require(memcmp(a, expected, n * sizeof *a) == 0 && memcmp(b, expected + n, n * sizeof *b) == 0,
            "The numbers are wrong");
}

int main(int argc, char **argv)
{
    require(argc <= 2 || argc == 4, "Usage: devices [COUNT [DEVICE DEVICE]]");
    int n = size_from(argc > 1 ? argv[1] : NULL, 1 << 18, 1 << 29);
    tornado_device *first = argc == 4 ? tornado_device_find(argv[2]) : tornado_device_default();
    must(first);
    tornado_device *second = tornado_device_find(argc == 4 ? argv[3] : "cpu");
    unsigned *a = tornado_array_new(unsigned, n), *b = tornado_array_new(unsigned, n);
    unsigned *expected = tornado_array_new(unsigned, 2 * n);
    must(second && a && b && expected);
    TIMED("direct call", scramble(expected, 0, 2 * n));

    tornado_graph *graph = tornado_graph_new("s0");
    tornado_task(graph, "a", scramble, a, 0, n);
    tornado_task(graph, "b", scramble, b, n, n);
    tornado_plan *plan = plan_of(graph);

    const char *first_id = tornado_device_get_info(first)->id;
    printf("One task on %s, and one on %s\n", first_id, tornado_device_get_info(second)->id);
    tornado_plan_with_task_device(plan, "s0.a", first);
    tornado_plan_with_task_device(plan, "s0.b", second);
    tornado_plan_with_concurrent_devices(plan);
    execute_and_check(plan, a, b, expected, n);

    puts("Each task on both");
    tornado_plan_without_concurrent_devices(plan);
    tornado_plan_with_split(plan, first, second);
    execute_and_check(plan, a, b, expected, n);
    printf("%s takes %.0f%% of a loop\n", first_id, 100 * tornado_plan_get_share(plan, "s0.a", first));

    tornado_plan_free(plan);
    tornado_array_free(a);
    tornado_array_free(b);
    tornado_array_free(expected);
}
