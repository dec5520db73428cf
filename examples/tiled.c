/* A matrix product as a kernel task, with work-groups, local memory and barriers. The plain loops of matmul.c
 * are tiled for you, and run faster; write a kernel when you need this control.
 *
 *   tornado-cc -O2 tiled.c -o tiled && ./tiled [SIDE] */
#include <string.h>

#include "example.h"

enum {
    TILE = 16
};

/* One work-item, for one element of c. Those beyond the edge only help to load the tiles. */
TORNADO_TASK static void multiply(tornado_context *ctx, const float *a, const float *b, float *c, int n)
{
    TORNADO_LOCAL float a_tile[TILE][TILE], b_tile[TILE][TILE];
    int column = ctx->global_id[0], row = ctx->global_id[1], x = ctx->local_id[0], y = ctx->local_id[1];
    float sum = 0;
    for (int first = 0; first < n; first += TILE) {
        a_tile[y][x] = row < n && first + x < n ? a[row * n + first + x] : 0;
        b_tile[y][x] = column < n && first + y < n ? b[(first + y) * n + column] : 0;
        tornado_barrier(ctx);
        for (int k = 0; k < TILE; k++)
            sum += a_tile[y][k] * b_tile[k][x];
        tornado_barrier(ctx);
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}

static void add_product(const float *a, const float *b, float *c, int n)
{
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(int argc, char **argv)
{
    int n = size_from(argc > 1 ? argv[1] : NULL, 1000, 40000), count = n * n;
    float *a = tornado_array_new(float, count), *b = tornado_array_new(float, count);
    float *c = tornado_array_new(float, count), *expected = tornado_array_new(float, count);
    must(a && b && c && expected);
    /* Small integers, so that the product is exact. */
    for (int i = 0; i < count; i++) {
        a[i] = (float)(i % 7 + 1);
        b[i] = (float)(i % 11 + 1);
    }

    tornado_graph *graph = tornado_graph_new("s0");
    tornado_transfer_to_device(graph, TORNADO_FIRST_EXECUTION, a, b);
    tornado_task(graph, "t0", multiply, TORNADO_CONTEXT, a, b, c, n);
    tornado_plan *plan = plan_of(graph);
    int side = (n + TILE - 1) / TILE * TILE; /* whole work-groups */
    tornado_plan_with_grid(plan, "s0.t0", (tornado_grid){.global = {side, side}, .local = {TILE, TILE}});
    execute_twice(plan);

    TIMED("plain loops", add_product(a, b, expected, n));
    require(memcmp(c, expected, tornado_array_bytes(c)) == 0, "The product is wrong");

    tornado_plan_free(plan);
    tornado_array_free(a);
    tornado_array_free(b);
    tornado_array_free(c);
    tornado_array_free(expected);
}
