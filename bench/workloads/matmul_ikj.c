/* The product as it is written for a CPU's caches: row by row, with its own zeroing loop. */
#include "bench/product.h"

TORNADO_TASK static void matmul_ikj(const float *a, const float *b, float *c, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            c[i * n + j] = 0;
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, matmul_ikj, array[0], array[1], array[2], size[0]);
}

WORKLOAD = {
    .name = "matmul_ikj",
    .dimensions = "n",
    .arrays = "a b c",
    .gpu = {"128", "1024", "1021"},
    .cpu = {"64", "1024", "1021"},
    .tiny = "37",
    .targets = {{"cpu", "openblas", 0.8}},
    .prepare = square_prepare,
    .call = call,
    .expected = square_expected,
    .openblas = square_openblas,
    .cublas = SQUARE_CUBLAS,
};
