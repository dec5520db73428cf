/* Reads and writes that disagree on the axis. */
#include "bench/workload.h"

TORNADO_TASK static void transpose(const float *a, float *b, int rows, int columns)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++)
        for (TORNADO_PARALLEL int j = 0; j < columns; j++)
            b[j * rows + i] = a[i * columns + j];
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, transpose, array[0], array[1], size[0], size[1]);
}

static void prepare(bench_problem *problem)
{
    size_t count = (size_t)problem->size[0] * problem->size[1];
    add_input(problem, FLOATS, count, -1, 1);
    add_output(problem, FLOATS, count);
    problem->operations = count;
}

static double expected(const bench_problem *problem, int index)
{
    const float *a = problem->array[0];
    int rows = problem->size[0], columns = problem->size[1];
    return a[index % rows * columns + index / rows];
}

WORKLOAD = {
    .name = "transpose",
    .group = BASELINE,
    .dimensions = "rows columns",
    .arrays = "a b",
    .gpu = {"256", "8192", "8191"},
    .cpu = {"64", "4096", "4093"},
    .tiny = "37",
    .targets = {{"ptx", "cublas", 1 / 1.15}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
    .cublas = "cublasSgeam(handle, CUBLAS_OP_T, CUBLAS_OP_N, rows, columns, one, a, columns, zero, b, rows, "
              "b, rows)",
    .torch = "b = a.view(rows, columns).t().contiguous()",
};
