/* A map that runs at the speed of memory. */
#include "bench/workload.h"

TORNADO_TASK static void saxpy(float scale, const float *x, const float *y, float *z, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        z[i] = scale * x[i] + y[i];
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, saxpy, 2.5F, array[0], array[1], array[2], size[0]);
}

static void prepare(bench_problem *problem)
{
    int n = problem->size[0];
    add_input(problem, FLOATS, n, -1, 1);
    add_input(problem, FLOATS, n, -1, 1);
    add_output(problem, FLOATS, n);
    problem->tolerance = 4 * FLT_EPSILON;
    problem->operations = 2.0 * n;
}

static double expected(const bench_problem *problem, int index)
{
    const float *x = problem->array[0], *y = problem->array[1];
    return 2.5 * x[index] + y[index];
}

WORKLOAD = {
    .name = "saxpy",
    .group = BASELINE,
    .dimensions = "n",
    .arrays = "x y z",
    .gpu = {"65536", "67108864", "67108859"},
    .cpu = {"4096", "16777216", "16777213"},
    .tiny = "99",
    .targets = {{"ptx", "torch", 1 / 1.15}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
    .torch = "z = 2.5 * x + y",
};
