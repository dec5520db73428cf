/* Data larger than the device. Tornado runs such a task in batches by itself. To show that on any machine,
 * this plan may hold only a quarter of its data.
 *
 *   tornado-cc -O2 batches.c -o batches && ./batches [MEGABYTES] */
#include "example.h"

/* Batches overlap by the neighbours that they read, and the sum passes from each to the next. */
TORNADO_TASK static long smooth(int *out, const int *in, long n)
{
    long sum = 0;
    for (TORNADO_PARALLEL long i = 1; i < n - 1; i++) {
        out[i] = (in[i - 1] + 2 * in[i] + in[i + 1]) / 4;
        sum += out[i];
    }
    return sum;
}

int main(int argc, char **argv)
{
    int megabytes = size_from(argc > 1 ? argv[1] : NULL, 256, 1000000);
    long n = megabytes * 1000000L / (2 * sizeof(int)), sum, expected_sum;
    int *in = tornado_array_new(int, n), *out = tornado_array_new(int, n);
    int *expected = tornado_array_new(int, n);
    must(in && out && expected);
    for (long i = 0; i < n; i++)
        in[i] = expected[i] = out[i] = (int)(i * 7919 % 1000);

    tornado_graph *graph = tornado_graph_new("s0");
    tornado_task(graph, "t0", smooth, out, in, n);
    tornado_plan *plan = plan_of(graph);
    char limit[32];
    snprintf(limit, sizeof limit, "%d kB", megabytes * 250);
    tornado_plan_with_memory_limit(plan, limit);
    execute_twice(plan);
    tornado_result *result = tornado_plan_result(plan);
    must(tornado_result_value(result, "s0.t0", &sum) == TORNADO_OK);

    TIMED("direct call", expected_sum = smooth(expected, in, n));
    require(sum == expected_sum, "The sum is wrong");
    for (long i = 0; i < n; i++)
        require(out[i] == expected[i], "An element is wrong");
    printf("%d MB went through %s in %d launches\n", megabytes, limit,
           (int)tornado_result_metric(result, TORNADO_LAUNCHES));

    tornado_plan_free(plan);
    tornado_array_free(in);
    tornado_array_free(out);
    tornado_array_free(expected);
}
