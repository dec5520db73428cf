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

static void prepare(bench_problem *problem)
{
    product_prepare(problem, false);
}

static tornado_status call(const bench_problem *problem, tornado_graph *graph)
{
    const bench_array *arrays = problem->arrays;
    const int *size = problem->size;
    return CALL_TASK(graph, matmul, arrays[0].host, arrays[1].host, problem->output, size[0]);
}

static void openblas(const bench_problem *problem)
{
    product_openblas(problem, false);
}

static unsigned cublas(const bench_problem *problem, const bench_cublas *library, void *const *arrays)
{
    return product_cublas(problem, library, arrays, false);
}

WORKLOAD = {
    .name = "matmul",
    .dimensions = "N",
    .targets =
        {
            {"4096", "ptx", "cublas", 0.75},
            {"4096", "opencl", "cuda", 5},
            {"4099", "ptx", "cuda", 5},
            {"1000", "cpu", "openblas", 0.6},
            {"1024", "cpu", "openblas", 0.6},
        },
    .prepare = prepare,
    .call = call,
    .loops = "(const float *a, const float *b, float *c) {"
             "    PARALLEL(i, j) {"
             "        float sum = 0;"
             "        for (int k = 0; k < N; k++)"
             "            sum += a[i * N + k] * b[k * N + j];"
             "        c[i * N + j] = sum;"
             "    }"
             "}",
    .openblas = openblas,
    .cublas = cublas,
};
