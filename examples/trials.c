/* Dynamic reconfiguration: the plan tries every device, and a plain call, and runs on the fastest. It chooses
 * again when the size changes.
 *
 *   tornado-cc -O2 trials.c -o trials -lm && ./trials [COUNT] */
#include <math.h>

#include "example.h"

/* Sums a Fourier series at n points. */
TORNADO_TASK static void sawtooth(float *y, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        float sum = 0;
        for (int k = 1; k <= 16; k++)
            sum += sinf(6.2831853F * k * i / n) / k;
        y[i] = sum;
    }
}

static void run_at_size(tornado_plan *plan, const float *y, float *expected, int n)
{
    tornado_plan_set_arg(plan, "s0.t0", 1, n);
    execute_twice(plan);
    TIMED("direct call", sawtooth(expected, n));
    for (int i = 0; i < n; i++)
        require(fabsf(y[i] - expected[i]) <= 1e-4F, "An element is wrong");
    printf("For a count of %d, the choice is %s\n", n, tornado_plan_get_choice(plan));
}

int main(int argc, char **argv)
{
    int n = size_from(argc > 1 ? argv[1] : NULL, 1 << 20, 1 << 30);
    float *y = tornado_array_new(float, n), *expected = tornado_array_new(float, n);
    must(y && expected);

    tornado_graph *graph = tornado_graph_new("s0");
    tornado_task(graph, "t0", sawtooth, y, n);
    tornado_plan *plan = plan_of(graph);
    tornado_plan_with_dynamic_reconfiguration(plan, TORNADO_POLICY_PERFORMANCE, TORNADO_TRIALS_PARALLEL);
    run_at_size(plan, y, expected, 1);
    run_at_size(plan, y, expected, n);

    tornado_plan_free(plan);
    tornado_array_free(y);
    tornado_array_free(expected);
}
