/* An m x depth matrix times the transpose of an n x depth one. */
#include "bench/product.h"

TORNADO_TASK static void matmul_bt(const float *a, const float *b, float *c, int m, int n, int depth)
{
    for (TORNADO_PARALLEL int i = 0; i < m; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < depth; k++)
                sum += a[i * depth + k] * b[j * depth + k];
            c[i * n + j] = sum;
        }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, matmul_bt, array[0], array[1], array[2], size[0], size[1], size[2]);
}

static void prepare(bench_problem *problem)
{
    product_prepare(problem, FLOATS, 1, problem->size[0], problem->size[1], problem->size[2]);
}

static double expected(const bench_problem *problem, int index)
{
    const float *a = problem->array[0], *b = problem->array[1];
    int n = problem->size[1], depth = problem->size[2];
    return product_dot(a + index / n * depth, 1, b + index % n * depth, 1, depth);
}

static void openblas(const bench_pointer *array, const int *size)
{
    int m = size[0], n = size[1], depth = size[2];
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, m, n, depth, 1, array[0], depth, array[1], depth, 0,
                array[2], n);
}

WORKLOAD = {
    .name = "matmul_bt",
    .group = OWN_TARGETS_ONLY,
    .dimensions = "m n depth",
    .arrays = "a b c",
    .gpu = {.large = "3000x5000x1000"},
    .cpu = {.large = "600x1000x500"},
    .tiny = "5x70x33",
    .targets = {{"ptx", "cuda", 5}, {"cpu", "openblas", 0.8}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
    .openblas = openblas,
    .cublas =
        "cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, n, m, depth, one, b, depth, a, depth, zero, c, n)",
};
