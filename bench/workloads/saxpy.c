/* A map that runs at the speed of memory. */
#include <float.h>

#include "bench/workload.h"

TORNADO_TASK static void saxpy(float scale, const float *x, const float *y, float *z, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        z[i] = scale * x[i] + y[i];
}

static void prepare(bench_problem *problem)
{
    int n = problem->size[0];
    const float *x = problem_add_input(problem, n), *y = problem_add_input(problem, n);
    problem_add_output(problem, n);
    problem->expected = bench_allocate(n, sizeof(double));
    for (int i = 0; i < n; i++)
        problem->expected[i] = 2.5 * x[i] + y[i];
    problem->tolerance = 4 * FLT_EPSILON;
    problem->operations = 2.0 * n;
    problem->parallel[0] = 1;
    problem->parallel[1] = n;
}

static tornado_status call(const bench_problem *problem, tornado_graph *graph)
{
    const bench_array *arrays = problem->arrays;
    return CALL_TASK(graph, saxpy, 2.5F, arrays[0].host, arrays[1].host, problem->output, problem->size[0]);
}

WORKLOAD = {
    .name = "saxpy",
    .dimensions = "N",
    .targets = {{"67108864", "ptx", "cuda", 1}},
    .prepare = prepare,
    .call = call,
    .loops = "(const float *x, const float *y, float *z) { PARALLEL(once, i) z[i] = 2.5f * x[i] + y[i]; }",
};
