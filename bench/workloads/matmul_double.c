/* The textbook product in double precision. */
#include "bench/product.h"

TORNADO_TASK static void matmul_double(const double *a, const double *b, double *c, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, matmul_double, array[0], array[1], array[2], size[0]);
}

static void prepare(bench_problem *problem)
{
    int n = problem->size[0];
    product_prepare(problem, DOUBLES, 1, n, n, n);
}

static double expected(const bench_problem *problem, int index)
{
    const double *a = problem->array[0], *b = problem->array[1];
    int n = problem->size[0];
    long double sum = 0;
    for (int k = 0; k < n; k++)
        sum += (long double)a[index / n * n + k] * b[k * n + index % n];
    return (double)sum;
}

static void openblas(const bench_pointer *array, const int *size)
{
    int n = size[0];
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, array[0], n, array[1], n, 0, array[2],
                n);
}

WORKLOAD = {
    .name = "matmul_double",
    .dimensions = "n",
    .arrays = "a b c",
    .gpu = {"256", "2048", "2039"},
    .cpu = {"64", "768", "761"},
    .tiny = "37",
    .targets = {{"cpu", "openblas", 0.8}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
    .openblas = openblas,
    .cublas = "cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &(double){1}, b, n, a, n, "
              "&(double){0}, c, n)",
};
