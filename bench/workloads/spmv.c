/* A sparse matrix of N rows, with K elements in each on average, times a vector. No access in its inner loop
 * can be proven in bounds, so it shows what guards cost. */
#include <float.h>
#include <stdlib.h>

#include "bench/workload.h"

enum {
    BAND = 4096
};

TORNADO_TASK static void spmv(const int *starts, const int *columns, const float *values, const float *x,
                              float *y, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        float sum = 0;
        for (int k = starts[i]; k < starts[i + 1]; k++)
            sum += values[k] * x[columns[k]];
        y[i] = sum;
    }
}

static void prepare(bench_problem *problem)
{
    int n = problem->size[0], mean = problem->size[1];
    unsigned short seed[3] = {3, 2, 1};
    int *starts = problem_add_indices(problem, (size_t)n + 1),
        *columns = problem_add_indices(problem, (size_t)n * mean);
    /* Rows have from 0 to twice the mean. */
    for (int i = 1; i <= n; i++)
        starts[i] = i * mean - (i < n ? (int)(nrand48(seed) % (mean + 1)) : 0);
    const float *values = problem_add_input(problem, (size_t)n * mean), *x = problem_add_input(problem, n);
    problem_add_output(problem, n);
    problem->expected = bench_allocate(n, sizeof(double));
    for (int i = 0; i < n; i++) {
        for (int k = starts[i]; k < starts[i + 1]; k++) {
            columns[k] = (int)((i + nrand48(seed) % BAND) % n);
            problem->expected[i] += (double)values[k] * x[columns[k]];
        }
    }
    problem->tolerance = 8.0 * FLT_EPSILON * mean;
    problem->operations = 2.0 * n * mean;
    problem->parallel[0] = 1;
    problem->parallel[1] = n;
}

static tornado_status call(const bench_problem *problem, tornado_graph *graph)
{
    const bench_array *arrays = problem->arrays;
    return CALL_TASK(graph, spmv, arrays[0].host, arrays[1].host, arrays[2].host, arrays[3].host,
                     problem->output, problem->size[0]);
}

WORKLOAD = {
    .name = "spmv",
    .dimensions = "NK",
    .targets = {{"2000000x32", "ptx", "unguarded", 1 / 1.1}, {"8000000x5", "ptx", "unguarded", 1 / 1.1}},
    .prepare = prepare,
    .call = call,
    .has_guards = true,
    .loops = "(const int *starts, const int *columns, const float *values, const float *x, float *y) {"
             "    PARALLEL(once, i) {"
             "        float sum = 0;"
             "        for (int k = starts[i]; k < starts[i + 1]; k++)"
             "            sum += values[k] * x[columns[k]];"
             "        y[i] = sum;"
             "    }"
             "}",
};
