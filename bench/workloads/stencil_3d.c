/* One step of heat flow in a cube: a seven-point stencil. */
#include "bench/workload.h"

TORNADO_TASK static void stencil_3d(const float *a, float *b, int n)
{
    for (TORNADO_PARALLEL int i = 1; i < n - 1; i++)
        for (TORNADO_PARALLEL int j = 1; j < n - 1; j++)
            for (TORNADO_PARALLEL int k = 1; k < n - 1; k++) {
                int at = (i * n + j) * n + k;
                b[at] = 0.4F * a[at] + 0.1F * (a[at - 1] + a[at + 1] + a[at - n] + a[at + n] + a[at - n * n] +
                                               a[at + n * n]);
            }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, stencil_3d, array[0], array[1], size[0]);
}

static void prepare(bench_problem *problem)
{
    size_t n = problem->size[0];
    add_input(problem, FLOATS, n * n * n, -1, 1);
    add_output(problem, FLOATS, n * n * n);
    problem->tolerance = 4 * FLT_EPSILON;
    problem->operations = 8.0 * n * n * n;
}

static double expected(const bench_problem *problem, int index)
{
    const float *at = (const float *)problem->array[0] + index;
    int n = problem->size[0];
    double sum = 0.4 * at[0];
    for (int axis = 0, stride = 1; axis < 3; axis++, stride *= n) {
        int place = index / stride % n;
        if (place == 0 || place == n - 1)
            return NAN;
        sum += 0.1 * at[-stride] + 0.1 * at[stride];
    }
    return sum;
}

WORKLOAD = {
    .name = "stencil_3d",
    .dimensions = "n",
    .arrays = "a b",
    .gpu = {"32", "384", "383"},
    .cpu = {"16", "256", "251"},
    .tiny = "13",
    .prepare = prepare,
    .call = call,
    .expected = expected,
};
