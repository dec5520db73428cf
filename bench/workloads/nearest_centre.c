/* The assignment step of k-means: a search for the least of many short sums. */
#include "bench/workload.h"

TORNADO_TASK static void nearest_centre(const float *points, const float *centres, int *labels, int n, int k,
                                        int dimensions)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        float least = INFINITY;
        int label = 0;
        for (int c = 0; c < k; c++) {
            float distance = 0;
            for (int d = 0; d < dimensions; d++) {
                float step = points[i * dimensions + d] - centres[c * dimensions + d];
                distance += step * step;
            }
            if (distance < least) {
                least = distance;
                label = c;
            }
        }
        labels[i] = label;
    }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, nearest_centre, array[0], array[1], array[2], size[0], size[1], size[2]);
}

static void prepare(bench_problem *problem)
{
    size_t n = problem->size[0], k = problem->size[1], dimensions = problem->size[2];
    add_input(problem, FLOATS, n * dimensions, -1, 1);
    add_input(problem, FLOATS, k * dimensions, -1, 1);
    add_output(problem, INTS, n);
    problem->chaotic_share = 0.001;
    problem->operations = 3.0 * n * k * dimensions;
}

static double expected(const bench_problem *problem, int index)
{
    const float *points = problem->array[0], *centres = problem->array[1];
    int dimensions = problem->size[2], label = 0;
    double least = INFINITY;
    for (int c = 0; c < problem->size[1]; c++) {
        double distance = 0;
        for (int d = 0; d < dimensions; d++)
            distance += pow((double)points[index * dimensions + d] - centres[c * dimensions + d], 2);
        label = distance < least ? c : label;
        least = fmin(distance, least);
    }
    return label;
}

WORKLOAD = {
    .name = "nearest_centre",
    .group = OWN_TARGETS_ONLY,
    .dimensions = "n k dimensions",
    .arrays = "points centres labels",
    .gpu = {"4096x16x8", "1048576x128x32", "1048573x127x31"},
    .cpu = {"512x16x8", "65536x128x32", "65521x127x31"},
    .tiny = "37x5x3",
    .targets = {{"ptx", "cuda", 0.95}, {"cpu", "openmp", 0.95}},
    .prepare = prepare,
    .call = call,
    .expected = expected,
};
