/* Many small products. */
#include "bench/product.h"

TORNADO_TASK static void matmul_batched(const float *a, const float *b, float *c, int count, int n)
{
    for (TORNADO_PARALLEL int p = 0; p < count; p++)
        for (TORNADO_PARALLEL int i = 0; i < n; i++)
            for (TORNADO_PARALLEL int j = 0; j < n; j++) {
                float sum = 0;
                for (int k = 0; k < n; k++)
                    sum += a[(p * n + i) * n + k] * b[(p * n + k) * n + j];
                c[(p * n + i) * n + j] = sum;
            }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, matmul_batched, array[0], array[1], array[2], size[0], size[1]);
}

static void prepare(bench_problem *problem)
{
    int n = problem->size[1];
    product_prepare(problem, FLOATS, problem->size[0], n, n, n);
}

static double expected(const bench_problem *problem, int index)
{
    const float *a = problem->array[0], *b = problem->array[1];
    int n = problem->size[1];
    return product_dot(a + index / n * n, 1, b + index - index % (n * n) + index % n, n, n);
}

static void openblas(const bench_pointer *array, const int *size)
{
    const float *a = array[0], *b = array[1];
    float *c = array[2];
    int n = size[1];
    for (int at = 0; at < size[0] * n * n; at += n * n)
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a + at, n, b + at, n, 0, c + at,
                    n);
}

WORKLOAD = {
    .name = "matmul_batched",
    .dimensions = "count n",
    .arrays = "a b c",
    .gpu = {"16x32", "1024x128", "1021x127"},
    .cpu = {"4x32", "128x128", "127x127"},
    .tiny = "3x13",
    .targets = {{"cpu", "openblas", 0.8}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
    .openblas = openblas,
    .cublas =
        "cublasSgemmStridedBatched(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, one, b, n, n * n, a, n, n * n,"
        " zero, c, n, n * n, count)",
};
