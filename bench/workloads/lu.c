/* LU factorisation without pivoting: a sequential loop around nests that shrink. */
#include "bench/product.h"

TORNADO_TASK static void lu(const float *a, float *factors, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n * n; i++)
        factors[i] = a[i];
    for (int k = 0; k < n - 1; k++) {
        for (TORNADO_PARALLEL int i = k + 1; i < n; i++)
            factors[i * n + k] /= factors[k * n + k];
        for (TORNADO_PARALLEL int i = k + 1; i < n; i++)
            for (TORNADO_PARALLEL int j = k + 1; j < n; j++)
                factors[i * n + j] -= factors[i * n + k] * factors[k * n + j];
    }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, lu, array[0], array[1], size[0]);
}

static void prepare(bench_problem *problem)
{
    size_t n = problem->size[0];
    float *a = add_input(problem, FLOATS, n * n, -1, 1);
    /* A heavy diagonal needs no pivots. */
    for (size_t i = 0; i < n; i++)
        a[i * n + i] += n + 1;
    add_output(problem, FLOATS, n * n);
    problem->tolerance = problem->relative_tolerance = 4 * FLT_EPSILON * sqrt(n);
    problem->operations = 2.0 / 3 * n * n * n;
}

static double expected(const bench_problem *problem, int index)
{
    /* Each factor follows from those above it and to its left, which saves factorising again. */
    const float *a = problem->array[0], *factors = problem->array[1];
    int n = problem->size[0], i = index / n, j = index % n;
    double rest = a[index] - product_dot(factors + i * n, 1, factors + j, n, i < j ? i : j);
    return i > j ? rest / factors[j * n + j] : rest;
}

WORKLOAD = {
    .name = "lu",
    .dimensions = "n",
    .arrays = "a factors",
    .gpu = {"128", "2048", "2039"},
    .cpu = {"64", "1024", "1021"},
    .tiny = "21",
    .needs_host_clock = true,
    .prepare = prepare,
    .call = call,
    .expected = expected,
};
