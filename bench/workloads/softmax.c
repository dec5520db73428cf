/* Three passes over each row. */
#include "bench/workload.h"

TORNADO_TASK static void softmax(const float *x, float *y, int rows, int columns)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        float largest = -INFINITY;
        for (int j = 0; j < columns; j++)
            largest = fmaxf(largest, x[i * columns + j]);
        float sum = 0;
        for (int j = 0; j < columns; j++)
            sum += expf(x[i * columns + j] - largest);
        for (int j = 0; j < columns; j++)
            y[i * columns + j] = expf(x[i * columns + j] - largest) / sum;
    }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, softmax, array[0], array[1], size[0], size[1]);
}

static void prepare(bench_problem *problem)
{
    size_t count = (size_t)problem->size[0] * problem->size[1];
    add_input(problem, FLOATS, count, -4, 4);
    add_output(problem, FLOATS, count);
    problem->relative_tolerance = FLT_EPSILON * (16 + 4 * sqrt(problem->size[1]));
    problem->operations = 5.0 * count;
}

static double expected(const bench_problem *problem, int index)
{
    const float *x = problem->array[0];
    int columns = problem->size[1];
    double sum = 0;
    for (int j = 0; j < columns; j++)
        sum += exp((double)x[index - index % columns + j] - x[index]);
    return 1 / sum;
}

WORKLOAD = {
    .name = "softmax",
    .group = BASELINE,
    .dimensions = "rows columns",
    .arrays = "x y",
    .gpu = {"256x256", "65536x1024", "65521x1021"},
    .cpu = {"32x128", "8192x1024", "8191x1021"},
    .tiny = "7x37",
    .targets = {{"ptx", "torch", 1 / 1.15}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
    .torch = "y = x.view(rows, columns).softmax(1)",
};
