/* Each row is brought to a mean of 0 and a variance of 1, and then scaled and shifted by column. */
#include "bench/workload.h"

TORNADO_TASK static void layer_norm(const float *x, const float *gain, const float *bias, float *y, int rows,
                                    int columns)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++) {
        float mean = 0;
        for (int j = 0; j < columns; j++)
            mean += x[i * columns + j];
        mean /= columns;
        float variance = 0;
        for (int j = 0; j < columns; j++)
            variance += (x[i * columns + j] - mean) * (x[i * columns + j] - mean);
        float scale = 1 / sqrtf(variance / columns + 1e-5F);
        for (int j = 0; j < columns; j++)
            y[i * columns + j] = (x[i * columns + j] - mean) * scale * gain[j] + bias[j];
    }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, layer_norm, array[0], array[1], array[2], array[3], size[0], size[1]);
}

static void prepare(bench_problem *problem)
{
    size_t columns = problem->size[1], count = problem->size[0] * columns;
    add_input(problem, FLOATS, count, -1, 3);
    add_input(problem, FLOATS, columns, -1, 1);
    add_input(problem, FLOATS, columns, -1, 1);
    add_output(problem, FLOATS, count);
    problem->tolerance = FLT_EPSILON * (16 + 4 * sqrt(columns));
    problem->operations = 8.0 * count;
}

static double expected(const bench_problem *problem, int index)
{
    const float *gain = problem->array[1], *bias = problem->array[2];
    int columns = problem->size[1], j = index % columns;
    const float *row = (const float *)problem->array[0] + index - j;
    double mean = 0, mean_square = 0;
    for (int k = 0; k < columns; k++) {
        mean += (double)row[k] / columns;
        mean_square += (double)row[k] * row[k] / columns;
    }
    return (row[j] - mean) / sqrt(mean_square - mean * mean + 1e-5) * gain[j] + bias[j];
}

WORKLOAD = {
    .name = "layer_norm",
    .dimensions = "rows columns",
    .arrays = "x gain bias y",
    .gpu = {"256x256", "65536x1024", "65521x1021"},
    .cpu = {"32x128", "8192x1024", "8191x1021"},
    .tiny = "7x37",
    .prepare = prepare,
    .call = call,
    .expected = expected,
    .torch = "y = torch.layer_norm(x.view(rows, columns), (columns,), gain, bias)",
};
