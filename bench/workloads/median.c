/* A 3x3 median filter, which sorts each window in a local array. */
#include "bench/workload.h"

TORNADO_TASK static void median(const float *image, float *out, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            float window[9];
            for (int k = 0; k < 9; k++)
                window[k] = image[(i + k / 3) * (n + 2) + j + k % 3];
            for (int first = 0; first < 5; first++)
                for (int k = first + 1; k < 9; k++) {
                    float low = fminf(window[first], window[k]);
                    window[k] = fmaxf(window[first], window[k]);
                    window[first] = low;
                }
            out[i * n + j] = window[4];
        }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, median, array[0], array[1], size[0]);
}

static void prepare(bench_problem *problem)
{
    size_t n = problem->size[0];
    add_input(problem, FLOATS, (n + 2) * (n + 2), 0, 1);
    add_output(problem, FLOATS, n * n);
    problem->operations = 60.0 * n * n;
}

/* The largest that no more than four are below. */
static double expected(const bench_problem *problem, int index)
{
    int n = problem->size[0];
    const float *corner = (const float *)problem->array[0] + index / n * (n + 2) + index % n;
    double middle = 0;
    for (int k = 0; k < 9; k++) {
        float value = corner[k / 3 * (n + 2) + k % 3];
        int below = 0;
        for (int other = 0; other < 9; other++)
            below += corner[other / 3 * (n + 2) + other % 3] < value;
        middle = below <= 4 ? fmax(middle, value) : middle;
    }
    return middle;
}

WORKLOAD = {
    .name = "median",
    .group = OWN_TARGETS_ONLY,
    .dimensions = "n",
    .arrays = "image out",
    .gpu = {"256", "8192", "8191"},
    .cpu = {"64", "2048", "2039"},
    .tiny = "37",
    .targets = {{"ptx", "cuda", 0.95}, {"cpu", "openmp", 0.95}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
};
