/* A 7x7 filter over an image that is padded already. */
#include "bench/product.h"

enum {
    WIDTH = 7
};

TORNADO_TASK static void convolution(const float *image, const float *filter, float *out, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            float sum = 0;
            for (int u = 0; u < WIDTH; u++)
                for (int v = 0; v < WIDTH; v++)
                    sum += image[(i + u) * (n + WIDTH - 1) + j + v] * filter[u * WIDTH + v];
            out[i * n + j] = sum;
        }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, convolution, array[0], array[1], array[2], size[0]);
}

static void prepare(bench_problem *problem)
{
    size_t n = problem->size[0], padded = n + WIDTH - 1;
    add_input(problem, FLOATS, padded * padded, -1, 1);
    add_input(problem, FLOATS, WIDTH * WIDTH, -1, 1);
    add_output(problem, FLOATS, n * n);
    problem->tolerance = 4 * FLT_EPSILON * WIDTH * WIDTH;
    problem->operations = 2.0 * n * n * WIDTH * WIDTH;
}

static double expected(const bench_problem *problem, int index)
{
    const float *image = problem->array[0], *filter = problem->array[1];
    int n = problem->size[0], i = index / n, j = index % n;
    double sum = 0;
    for (int u = 0; u < WIDTH; u++)
        sum += product_dot(image + (i + u) * (n + WIDTH - 1) + j, 1, filter + u * WIDTH, 1, WIDTH);
    return sum;
}

WORKLOAD = {
    .name = "convolution",
    .group = BASELINE,
    .dimensions = "n",
    .arrays = "image filter out",
    .gpu = {"256", "8192", "8191"},
    .cpu = {"64", "2048", "2039"},
    .tiny = "37",

    /* No library is good at this. On an H100, a kernel tuned by hand is 3.18 times as fast as direct CUDA. */
    .targets = {{"ptx", "cuda", 3.18 / 1.15}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
    .torch = "out = torch.conv2d(image.view(1, 1, n + 6, n + 6), filter.view(1, 1, 7, 7))",
};
