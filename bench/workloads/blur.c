/* A wide filter over a channel of whole numbers, with its edges clamped. */
#include "bench/workload.h"

static inline int clamp(int value, int last)
{
    return value < 0 ? 0 : value > last ? last : value;
}

TORNADO_TASK static void blur(const int *channel, const float *filter, int *blurred, int n, int width)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            float sum = 0;
            for (int u = 0; u < width; u++)
                for (int v = 0; v < width; v++) {
                    int row = clamp(i + u - width / 2, n - 1), column = clamp(j + v - width / 2, n - 1);
                    sum += channel[row * n + column] * filter[u * width + v];
                }
            blurred[i * n + j] = sum > 255 ? 255 : (int)sum;
        }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, blur, array[0], array[1], array[2], size[0], size[1]);
}

static void prepare(bench_problem *problem)
{
    size_t n = problem->size[0], taps = (size_t)problem->size[1] * problem->size[1];
    add_input(problem, INTS, n * n, 0, 256);
    add_input(problem, FLOATS, taps, 0, 2.0 / taps);
    add_output(problem, INTS, n * n);
    /* A sum next to a whole number may fall either way. */
    problem->chaotic_share = 0.02;
    problem->operations = 2.0 * n * n * taps;
}

static double expected(const bench_problem *problem, int index)
{
    const int *channel = problem->array[0];
    const float *filter = problem->array[1];
    int n = problem->size[0], width = problem->size[1];
    int top = index / n - width / 2, left = index % n - width / 2;
    double sum = 0;
    for (int tap = 0; tap < width * width; tap++)
        sum += (double)filter[tap] *
               channel[clamp(top + tap / width, n - 1) * n + clamp(left + tap % width, n - 1)];
    return fmin(floor(sum), 255);
}

WORKLOAD = {
    .name = "blur",
    .dimensions = "n width",
    .arrays = "channel filter blurred",
    .gpu = {"256x9", "2048x31", "2039x31"},
    .cpu = {"32x9", "512x31", "509x31"},
    .tiny = "37x5",
    .prepare = prepare,
    .call = call,
    .expected = expected,
};
