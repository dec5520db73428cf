/* A transposed matrix times a vector: a reduction down each column. */
#include "bench/product.h"

TORNADO_TASK static void matvec_transposed(const float *a, const float *x, float *y, int rows, int columns)
{
    for (TORNADO_PARALLEL int j = 0; j < columns; j++) {
        float sum = 0;
        for (int i = 0; i < rows; i++)
            sum += a[i * columns + j] * x[i];
        y[j] = sum;
    }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, matvec_transposed, array[0], array[1], array[2], size[0], size[1]);
}

static void prepare(bench_problem *problem)
{
    product_prepare(problem, FLOATS, 1, problem->size[1], 1, problem->size[0]);
}

static double expected(const bench_problem *problem, int index)
{
    const float *a = problem->array[0];
    return product_dot(a + index, problem->size[1], problem->array[1], 1, problem->size[0]);
}

static void openblas(const bench_pointer *array, const int *size)
{
    cblas_sgemv(CblasRowMajor, CblasTrans, size[0], size[1], 1, array[0], size[1], array[1], 1, 0, array[2],
                1);
}

WORKLOAD = {
    .name = "matvec_transposed",
    .dimensions = "rows columns",
    .arrays = "a x y",
    .gpu = {"256", "8192", "8191"},
    .cpu = {"64", "4096", "4093"},
    .tiny = "37",
    .targets = {{"cpu", "openblas", 0.8}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
    .openblas = openblas,
    .cublas = "cublasSgemv(handle, CUBLAS_OP_N, columns, rows, one, a, columns, x, 1, zero, y, 1)",
    .torch = "y = (a.view(rows, columns) * x[:, None]).sum(0)",
};
