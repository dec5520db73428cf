/* A whole-array reduction. It has no direct form, so it only shows its time. */
#include <float.h>

#include "bench/workload.h"

TORNADO_TASK static void sum(const float *x, float *total, int n)
{
    float so_far = 0;
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        so_far += x[i];
    total[0] = so_far;
}

static void prepare(bench_problem *problem)
{
    int n = problem->size[0];
    const float *x = problem_add_input(problem, n);
    problem_add_output(problem, 1);
    problem->expected = bench_allocate(1, sizeof(double));
    for (int i = 0; i < n; i++)
        problem->expected[0] += x[i];
    /* n roundings of sums near sqrt(n), at random. */
    problem->tolerance = FLT_EPSILON * (n + 16.0);
    problem->operations = n;
}

static tornado_status call(const bench_problem *problem, tornado_graph *graph)
{
    return CALL_TASK(graph, sum, problem->arrays[0].host, problem->output, problem->size[0]);
}

WORKLOAD = {.name = "sum", .dimensions = "N", .prepare = prepare, .call = call};
