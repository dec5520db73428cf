/* A whole-array reduction. */
#include "bench/workload.h"

TORNADO_TASK static void sum(const float *x, float *result, int n)
{
    float total = 0;
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        total += x[i];
    result[0] = total;
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, sum, array[0], array[1], size[0]);
}

static void prepare(bench_problem *problem)
{
    int n = problem->size[0];
    float *x = add_input(problem, FLOATS, n, -8, 8);
    add_output(problem, FLOATS, 1);
    /* Whole numbers add up exactly in any order, so one that is missed shows. */
    problem->answers = bench_allocate(1, sizeof(double));
    for (int i = 0; i < n; i++) {
        x[i] = (float)(int)x[i];
        problem->answers[0] += x[i];
    }
    problem->operations = n;
}

WORKLOAD = {
    .name = "sum",
    .group = BASELINE,
    .dimensions = "n",
    .arrays = "x result",
    .gpu = {"65536", "67108864", "67108859"},
    .cpu = {"4096", "16777216", "16777213"},
    .tiny = "99",
    .targets = {{"ptx", "cub", 1 / 1.15}},
    .prepare = prepare,
    .call = call,
    .openmp_clauses = "reduction(+: total)",
    /* A tree in each block, as TornadoVM generates. */
    .cuda = "__global__ void add_blocks(const float *x, int count, float *sums) {\n"
            "    __shared__ float tree[256];\n"
            "    int t = threadIdx.x, i = blockIdx.x * 256 + t;\n"
            "    tree[t] = i < count ? x[i] : 0;\n"
            "    for (int half = 128; half > 0; half /= 2) {\n"
            "        __syncthreads();\n"
            "        if (t < half) tree[t] += tree[t + half];\n"
            "    }\n"
            "    if (t == 0) sums[blockIdx.x] = tree[0];\n"
            "}\n"
            "static void call(bench_run *, const bench_pointer *array, const int *) {\n"
            "    static float *spare = (float *)allocate((n / 128 + 8) * sizeof(float));\n"
            "    float *from = array[0], *to = spare;\n"
            "    for (int count = n, blocks = 0; blocks != 1; count = blocks, from = to, to += blocks) {\n"
            "        blocks = (count + 255) / 256;\n"
            "        add_blocks<<<blocks, 256>>>(from, count, blocks > 1 ? to : (float *)array[1]);\n"
            "    }\n"
            "}\n",
    .cub_header = "device_reduce.cuh",
    .cub = "cub::DeviceReduce::Sum(scratch, scratch_bytes, (const float *)x, (float *)result, n)",
    .torch = "result = x.sum()",
};
