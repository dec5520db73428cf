/* A reduction into bins that the data chooses. */
#include "bench/workload.h"

enum {
    BINS = 256
};

TORNADO_TASK static void histogram(const float *x, int *counts, int n)
{
    for (int bin = 0; bin < BINS; bin++)
        counts[bin] = 0;
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        counts[(int)(x[i] * BINS)]++;
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, histogram, array[0], array[1], size[0]);
}

static void prepare(bench_problem *problem)
{
    int n = problem->size[0];
    const float *x = add_input(problem, FLOATS, n, 0, 1);
    add_output(problem, INTS, BINS);
    problem->answers = bench_allocate(BINS, sizeof(double));
    for (int i = 0; i < n; i++)
        problem->answers[(int)(x[i] * BINS)]++;
    problem->operations = n;
}

WORKLOAD = {
    .name = "histogram",
    .group = BASELINE,
    .dimensions = "n",
    .arrays = "x counts",
    .gpu = {"65536", "67108864", "67108859"},
    .cpu = {"4096", "16777216", "16777213"},
    .tiny = "99",
    .targets = {{"ptx", "cub", 1 / 1.15}},
    .prepare = prepare,
    .call = call,
    .openmp_clauses = "reduction(+: counts[:BINS])",
    .cuda = "static void call(bench_run *, const bench_pointer *array, const int *) {\n"
            "    const float *x = array[0];\n"
            "    int *counts = array[1];\n"
            "    cudaMemsetAsync(counts, 0, 256 * sizeof *counts);\n"
            "    launch({0, n}, [=] __device__ (int i) { atomicAdd(&counts[(int)(x[i] * 256)], 1); });\n"
            "}\n",
    .cub_header = "device_histogram.cuh",
    .cub = "cub::DeviceHistogram::HistogramEven(scratch, scratch_bytes, (const float *)x, (int *)counts, "
           "257, 0.f, 1.f, n)",
};
