/* A sparse matrix times a vector. No access in its inner loop can be proven in bounds, so it shows what
 * guards cost. */
#include "bench/workload.h"

TORNADO_TASK static void spmv(const int *starts, const int *columns, const float *values, const float *x,
                              float *y, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        float sum = 0;
        for (int k = starts[i]; k < starts[i + 1]; k++)
            sum += values[k] * x[columns[k]];
        y[i] = sum;
    }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, spmv, array[0], array[1], array[2], array[3], array[4], size[0]);
}

static void prepare(bench_problem *problem)
{
    int n = problem->size[0], mean = problem->size[1];
    size_t count = (size_t)n * mean;
    /* Rows have from 0 to twice the mean, in a band beside the diagonal. */
    int *starts = add_input(problem, INTS, (size_t)n + 1, 0, mean + 1.0);
    int *columns = add_input(problem, INTS, count, 0, 4096);
    starts[0] = starts[n] = 0;
    for (int i = 0; i < n; i++) {
        starts[i + 1] = (i + 1) * mean - starts[i + 1];
        for (int k = starts[i]; k < starts[i + 1]; k++)
            columns[k] = (i + columns[k]) % n;
    }
    add_input(problem, FLOATS, count, -1, 1);
    add_input(problem, FLOATS, n, -1, 1);
    add_output(problem, FLOATS, n);
    problem->tolerance = 8.0 * FLT_EPSILON * mean;
    problem->operations = 2.0 * count;
}

static double expected(const bench_problem *problem, int index)
{
    const int *starts = problem->array[0], *columns = problem->array[1];
    const float *values = problem->array[2], *x = problem->array[3];
    double sum = 0;
    for (int k = starts[index]; k < starts[index + 1]; k++)
        sum += (double)values[k] * x[columns[k]];
    return sum;
}

WORKLOAD = {
    .name = "spmv",
    .dimensions = "n mean",
    .arrays = "starts columns values x y",
    .gpu = {"8192x8", "1048576x32", "1048573x31"},
    .cpu = {"512x8", "262144x32", "262139x31"},
    .tiny = "50x3",
    .targets = {{"ptx", "unguarded", 1 / 1.1}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
};
