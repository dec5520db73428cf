/* A matrix times a vector: a reduction along each row. */
#include "bench/product.h"

TORNADO_TASK static void matvec(const float *a, const float *x, float *y, int rows, int columns)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        float sum = 0;
        for (int j = 0; j < columns; j++)
            sum += a[i * columns + j] * x[j];
        y[i] = sum;
    }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, matvec, array[0], array[1], array[2], size[0], size[1]);
}

static void prepare(bench_problem *problem)
{
    product_prepare(problem, FLOATS, 1, problem->size[0], 1, problem->size[1]);
}

static double expected(const bench_problem *problem, int index)
{
    const float *a = problem->array[0];
    int columns = problem->size[1];
    return product_dot(a + index * columns, 1, problem->array[1], 1, columns);
}

static void openblas(const bench_pointer *array, const int *size)
{
    cblas_sgemv(CblasRowMajor, CblasNoTrans, size[0], size[1], 1, array[0], size[1], array[1], 1, 0, array[2],
                1);
}

WORKLOAD = {
    .name = "matvec",
    .group = BASELINE,
    .dimensions = "rows columns",
    .arrays = "a x y",
    .gpu = {"256", "8192", "8191"},
    .cpu = {"64", "4096", "4093"},
    .tiny = "37",
    .targets = {{"ptx", "torch", 1 / 1.15}, {"cpu", "openblas", 0.8}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
    .openblas = openblas,
    .cublas = "cublasSgemv(handle, CUBLAS_OP_T, columns, rows, one, a, columns, x, 1, zero, y, 1)",
    .torch = "y = (a.view(rows, columns) * x).sum(1)",
};
