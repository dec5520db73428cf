/* One step of a five-point stencil, which leaves the boundary alone. */
#include "bench/workload.h"

TORNADO_TASK static void jacobi(const float *a, float *b, int n)
{
    for (TORNADO_PARALLEL int i = 1; i < n - 1; i++)
        for (TORNADO_PARALLEL int j = 1; j < n - 1; j++)
            b[i * n + j] = 0.2F * (a[i * n + j] + a[i * n + j - 1] + a[i * n + j + 1] + a[(i - 1) * n + j] +
                                   a[(i + 1) * n + j]);
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, jacobi, array[0], array[1], size[0]);
}

static void prepare(bench_problem *problem)
{
    size_t count = (size_t)problem->size[0] * problem->size[0];
    add_input(problem, FLOATS, count, -1, 1);
    add_output(problem, FLOATS, count);
    problem->tolerance = 4 * FLT_EPSILON;
    problem->operations = 5.0 * count;
}

static double expected(const bench_problem *problem, int index)
{
    int n = problem->size[0], i = index / n, j = index % n;
    if (i == 0 || j == 0 || i == n - 1 || j == n - 1)
        return NAN;
    const float *at = (const float *)problem->array[0] + index;
    return 0.2 * ((double)at[0] + at[-1] + at[1] + at[-n] + at[n]);
}

WORKLOAD = {
    .name = "jacobi",
    .group = BASELINE,
    .dimensions = "n",
    .arrays = "a b",
    .gpu = {"256", "8192", "8191"},
    .cpu = {"64", "4096", "4093"},
    .tiny = "37",
    .targets = {{"ptx", "torch", 1 / 1.15}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
    .torch = "b.view(n, n)[1:-1, 1:-1] = (lambda g: 0.2 * (g[1:-1, 1:-1] + g[1:-1, :-2] + g[1:-1, 2:]"
             " + g[:-2, 1:-1] + g[2:, 1:-1]))(a.view(n, n))",
};
