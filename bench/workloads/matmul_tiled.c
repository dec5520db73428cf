/* A product tiled by hand with the kernel API, beside the same kernel in CUDA C. */
#include "bench/product.h"

enum {
    TILE = 16
};

TORNADO_TASK static void matmul_tiled(tornado_context *ctx, const float *a, const float *b, float *c, int n)
{
    TORNADO_LOCAL float from_a[TILE][TILE], from_b[TILE][TILE];
    int x = ctx->local_id[0], y = ctx->local_id[1], column = ctx->global_id[0], row = ctx->global_id[1];
    float sum = 0;
    for (int start = 0; start < n; start += TILE) {
        from_a[y][x] = a[row * n + start + x];
        from_b[y][x] = b[(start + y) * n + column];
        tornado_barrier(ctx);
        for (int k = 0; k < TILE; k++)
            sum += from_a[y][k] * from_b[k][x];
        tornado_barrier(ctx);
    }
    c[row * n + column] = sum;
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, matmul_tiled, TORNADO_CONTEXT, array[0], array[1], array[2], size[0]);
}

static void prepare(bench_problem *problem)
{
    int n = problem->size[0];
    if (n % TILE)
        bench_die("the size of matmul_tiled must be a multiple of %d", TILE);
    square_prepare(problem);
    problem->grid = (tornado_grid){.global = {n, n}, .local = {TILE, TILE}};
}

WORKLOAD = {
    .name = "matmul_tiled",
    .group = OWN_TARGETS_ONLY,
    .dimensions = "n",
    .arrays = "a b c",
    .gpu = {.large = "4096"},
    .tiny = "32",
    .targets = {{"ptx", "cuda", 1 / 1.1}},
    .is_work_item = true,
    .prepare = prepare,
    .call = call,
    .expected = square_expected,
    .cuda =
        "__global__ void tiled(const float *a, const float *b, float *c) {\n"
        "    __shared__ float from_a[16][16], from_b[16][16];\n"
        "    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;\n"
        "    float sum = 0;\n"
        "    for (int start = 0; start < n; start += 16) {\n"
        "        from_a[y][x] = a[row * n + start + x];\n"
        "        from_b[y][x] = b[(start + y) * n + column];\n"
        "        __syncthreads();\n"
        "        for (int k = 0; k < 16; k++)\n"
        "            sum += from_a[y][k] * from_b[k][x];\n"
        "        __syncthreads();\n"
        "    }\n"
        "    c[row * n + column] = sum;\n"
        "}\n"
        "static void call(bench_run *, const bench_pointer *array, const int *) {\n"
        "    tiled<<<dim3(n / 16, n / 16), dim3(16, 16)>>>(array[0], array[1], array[2]);\n"
        "}\n",
};
