/* The textbook product of two square matrices. */
#include "bench/product.h"

TORNADO_TASK static void matmul(const float *a, const float *b, float *c, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, matmul, array[0], array[1], array[2], size[0]);
}

WORKLOAD = {
    .name = "matmul",
    .group = BASELINE,
    .dimensions = "n",
    .arrays = "a b c",
    .gpu = {"256", "4096", "4099"},
    .cpu = {"64", "1024", "1021"},
    .tiny = "37",
    .targets = {{"ptx", "cublas", 1 / 1.2}, {"cpu", "openblas", 0.8}},
    .prepare = square_prepare,
    .call = call,
    .expected = square_expected,
    .openblas = square_openblas,
    .cublas = SQUARE_CUBLAS,
};
