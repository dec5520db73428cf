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

/* A constant and two standing waves. Each step shrinks a wave by a factor of its own. */
static double after_steps(int n, int index, int steps)
{
    double value = 1, angle = M_PI / (n - 1);
    int i = index / n, j = index % n;
    for (int wave = 1; wave <= 2; wave++) {
        int down = wave + n / (20 * wave), across = 1 + n * wave / 50;
        double factor = 0.2 * (1 + 2 * cos(down * angle) + 2 * cos(across * angle));
        value += (steps ? pow(factor, steps) : 1) * sin(down * angle * i) * sin(across * angle * j);
    }
    return value;
}

static void prepare(bench_problem *problem)
{
    int n = problem->size[0], steps = problem->size[1];
    if (steps % 2)
        bench_die("jacobi_steps needs an even number of steps");
    size_t count = (size_t)n * n;
    float *start = add_input(problem, FLOATS, count, 0, 1);
    for (size_t i = 0; i < count; i++)
        start[i] = (float)after_steps(n, (int)i, 0);
    add_output(problem, FLOATS, count);
    add_output(problem, FLOATS, count);
    problem->tolerance = 4 * FLT_EPSILON * (steps + 1);
    problem->operations = 5.0 * count * steps;
}

static double expected(const bench_problem *problem, int index)
{
    int n = problem->size[0];
    return after_steps(n, index % (n * n), problem->size[1] - index / (n * n));
}

WORKLOAD = {
    .name = "jacobi_steps",
    .group = OWN_TARGETS_ONLY,
    .dimensions = "n steps",
    .arrays = "start a b",
    .gpu = {.large = "8192x96"},
    .cpu = {.large = "8192x96"},
    .tiny = "37x6",
    .targets = {{"ptx", "cuda", 2}, {"cpu", "openmp", 2}},
    .needs_host_clock = true,
    .prepare = prepare,
    .call = call,
    .expected = expected,
};
