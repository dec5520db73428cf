/* An M x K matrix times the transpose of an N x K one. */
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

static void prepare(bench_problem *problem)
{
    product_prepare(problem, true);
}

static tornado_status call(const bench_problem *problem, tornado_graph *graph)
{
    const bench_array *arrays = problem->arrays;
    const int *size = problem->size;
    return CALL_TASK(graph, matmul_bt, arrays[0].host, arrays[1].host, problem->output, size[0], size[1],
                     size[2]);
}

static void openblas(const bench_problem *problem)
{
    product_openblas(problem, true);
}

static unsigned cublas(const bench_problem *problem, const bench_cublas *library, void *const *arrays)
{
    return product_cublas(problem, library, arrays, true);
}

WORKLOAD = {
    .name = "matmul_bt",
    .dimensions = "MNK",
    .targets = {{"3000x5000x1000", "ptx", "cuda", 5}},
    .prepare = prepare,
    .call = call,
    .loops = "(const float *a, const float *b, float *c) {"
             "    PARALLEL(i, j) {"
             "        float sum = 0;"
             "        for (int k = 0; k < K; k++)"
             "            sum += a[i * K + k] * b[j * K + k];"
             "        c[i * N + j] = sum;"
             "    }"
             "}",
    .openblas = openblas,
    .cublas = cublas,
};
