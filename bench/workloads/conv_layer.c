/* A layer of a convolutional network: 3x3 filters over all channels of a padded image, and a rectifier. */
#include "bench/product.h"

TORNADO_TASK static void conv_layer(const float *image, const float *filters, float *out, int channels, int n)
{
    for (TORNADO_PARALLEL int o = 0; o < channels; o++)
        for (TORNADO_PARALLEL int y = 0; y < n; y++)
            for (TORNADO_PARALLEL int x = 0; x < n; x++) {
                float sum = 0;
                for (int c = 0; c < channels; c++)
                    for (int u = 0; u < 3; u++)
                        for (int v = 0; v < 3; v++)
                            sum += image[(c * (n + 2) + y + u) * (n + 2) + x + v] *
                                   filters[((o * channels + c) * 3 + u) * 3 + v];
                out[(o * n + y) * n + x] = fmaxf(sum, 0);
            }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, conv_layer, array[0], array[1], array[2], size[0], size[1]);
}

static void prepare(bench_problem *problem)
{
    size_t channels = problem->size[0], n = problem->size[1];
    add_input(problem, FLOATS, channels * (n + 2) * (n + 2), -1, 1);
    add_input(problem, FLOATS, channels * channels * 9, -1, 1);
    add_output(problem, FLOATS, channels * n * n);
    problem->tolerance = 18 * FLT_EPSILON * channels;
    problem->operations = 18.0 * channels * channels * n * n;
}

static double expected(const bench_problem *problem, int index)
{
    const float *image = problem->array[0], *filters = problem->array[1];
    int channels = problem->size[0], n = problem->size[1], o = index / (n * n), y = index / n % n,
        x = index % n;
    double sum = 0;
    for (int tap = 0; tap < 9; tap++)
        sum += product_dot(image + (y + tap / 3) * (n + 2) + x + tap % 3, (n + 2) * (n + 2),
                           filters + o * channels * 9 + tap, 9, channels);
    return fmax(sum, 0);
}

WORKLOAD = {
    .name = "conv_layer",
    .group = OWN_TARGETS_ONLY,
    .dimensions = "channels n",
    .arrays = "image filters out",
    .gpu = {"16x32", "128x256", "127x253"},
    .cpu = {"8x16", "64x128", "63x127"},
    .tiny = "3x9",
    .targets = {{"ptx", "cuda", 0.95}, {"cpu", "openmp", 0.95}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
};
