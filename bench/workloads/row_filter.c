/* A recursive filter along each row: the loop that walks memory is the one that must stay in order. */
#include "bench/workload.h"

#define DECAY 0.75F

TORNADO_TASK static void row_filter(const float *x, float *y, int rows, int columns)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        float level = 0;
        for (int j = 0; j < columns; j++) {
            level = DECAY * level + x[i * columns + j];
            y[i * columns + j] = level;
        }
    }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, row_filter, array[0], array[1], size[0], size[1]);
}

static void prepare(bench_problem *problem)
{
    size_t count = (size_t)problem->size[0] * problem->size[1];
    add_input(problem, FLOATS, count, -1, 1);
    add_output(problem, FLOATS, count);
    problem->tolerance = 16 * FLT_EPSILON;
    problem->operations = 2.0 * count;
}

static double expected(const bench_problem *problem, int index)
{
    const float *x = problem->array[0];
    double level = 0;
    for (int j = index - index % problem->size[1]; j <= index; j++)
        level = DECAY * level + x[j];
    return level;
}

WORKLOAD = {
    .name = "row_filter",
    .group = OWN_TARGETS_ONLY,
    .dimensions = "rows columns",
    .arrays = "x y",
    .gpu = {"256x256", "65536x1024", "65521x1021"},
    .cpu = {"32x128", "8192x1024", "8191x1021"},
    .tiny = "7x37",
    .targets = {{"ptx", "cuda", 0.95}, {"cpu", "openmp", 0.95}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
};
