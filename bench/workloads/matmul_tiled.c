/* A product tiled by hand with the kernel API, beside the same kernel in CUDA C. */
#include "bench/bench.h"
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

static void prepare(bench_problem *problem)
{
    int n = problem->size[0];
    if (n % TILE)
        bench_die("the size of matmul_tiled must be a multiple of %d", TILE);
    product_prepare(problem, false);
    problem->grid = (tornado_grid){.global = {n, n}, .local = {TILE, TILE}};
}

static tornado_status call(const bench_problem *problem, tornado_graph *graph)
{
    const bench_array *arrays = problem->arrays;
    return CALL_TASK(graph, matmul_tiled, TORNADO_CONTEXT, arrays[0].host, arrays[1].host, problem->output,
                     problem->size[0]);
}

WORKLOAD = {
    .name = "matmul_tiled",
    .dimensions = "N",
    .targets = {{"4096", "ptx", "cuda", 1 / 1.1}},
    .prepare = prepare,
    .call = call,
    .is_work_item = true,
    .loops =
        "(const float *a, const float *b, float *c) {"
        "    __shared__ float from_a[16][16], from_b[16][16];"
        "    int x = threadIdx.x, y = threadIdx.y, column = blockIdx.x * 16 + x, row = blockIdx.y * 16 + y;"
        "    float sum = 0;"
        "    for (int start = 0; start < N; start += 16) {"
        "        from_a[y][x] = a[row * N + start + x];"
        "        from_b[y][x] = b[(start + y) * N + column];"
        "        __syncthreads();"
        "        for (int k = 0; k < 16; k++)"
        "            sum += from_a[y][k] * from_b[k][x];"
        "        __syncthreads();"
        "    }"
        "    c[row * N + column] = sum;"
        "}",
};
