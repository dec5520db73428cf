/* Many steps of a five-point stencil with a fixed boundary, as two plain sweeps in a time loop. */
#include "bench/workload.h"

/* It copies `start` first, so that each run gives the same. */
TORNADO_TASK static void jacobi_steps(const float *start, float *a, float *b, int n, int steps)
{
    for (TORNADO_PARALLEL int i = 0; i < n * n; i++)
        a[i] = b[i] = start[i];
    for (int t = 0; t < steps; t += 2) {
        for (TORNADO_PARALLEL int i = 1; i < n - 1; i++)
            for (TORNADO_PARALLEL int j = 1; j < n - 1; j++)
                b[i * n + j] = 0.2F * (a[i * n + j] + a[i * n + j - 1] + a[i * n + j + 1] +
                                       a[(i - 1) * n + j] + a[(i + 1) * n + j]);
        for (TORNADO_PARALLEL int i = 1; i < n - 1; i++)
            for (TORNADO_PARALLEL int j = 1; j < n - 1; j++)
                a[i * n + j] = 0.2F * (b[i * n + j] + b[i * n + j - 1] + b[i * n + j + 1] +
                                       b[(i - 1) * n + j] + b[(i + 1) * n + j]);
    }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, jacobi_steps, array[0], array[1], array[2], size[0], size[1]);
}

/* The start is a constant and a standing wave, which each step shrinks by the same factor. This is its angle
 * from one cell to the next, down or across. */
static double angle(int n, bool is_across)
{
    int half_waves = is_across ? 1 + n / 50 : 2 + n / 20;
    return half_waves * M_PI / (n - 1);
}

static void prepare(bench_problem *problem)
{
    int n = problem->size[0], steps = problem->size[1];
    if (steps % 2)
        bench_die("jacobi_steps needs an even number of steps");
    size_t count = (size_t)n * n;
    float *start = add_input(problem, FLOATS, count, 0, 1);
    for (int j = 0; j < n; j++)
        start[j] = (float)sin(angle(n, true) * j);
    for (int i = n - 1; i >= 0; i--) {
        double down = sin(angle(n, false) * i);
        for (int j = 0; j < n; j++)
            start[(size_t)i * n + j] = (float)(1 + down * start[j]);
    }
    add_output(problem, FLOATS, count);
    add_output(problem, FLOATS, count);
    problem->tolerance = 4 * FLT_EPSILON * (steps + 1);
    problem->operations = 5.0 * count * steps;
}

static double expected(const bench_problem *problem, int index)
{
    int n = problem->size[0], i = index / n % n, j = index % n, steps = problem->size[1] - index / n / n;
    double down = angle(n, false), across = angle(n, true);
    return 1 + pow(0.2 * (1 + 2 * cos(down) + 2 * cos(across)), steps) * sin(down * i) * sin(across * j);
}

WORKLOAD = {
    .name = "jacobi_steps",
    .group = OWN_TARGETS_ONLY,
    .dimensions = "n steps",
    .arrays = "start a b",
    .gpu = {.large = "8192x96"},
    .cpu = {.large = "8192x96"},
    .tiny = "37x6",
    /* The best one-step kernel is 1.41 times as fast as direct CUDA. */
    .targets = {{"ptx", "cuda", 2 * 1.41}, {"cpu", "openmp", 2}},
    .needs_host_clock = true,
    .prepare = prepare,
    .call = call,
    .expected = expected,
};
