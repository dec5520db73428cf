/* Estimates of pi, each from a generator of its own: a long chain of 64-bit arithmetic, and no memory. */
#include "bench/workload.h"

/* Steps the generator of drand48, and gives a number in [0, 1). */
static inline float draw(uint64_t *state)
{
    *state = (*state * 0x5DEECE66D + 0xB) & 0xFFFFFFFFFFFF;
    return (float)(int)(*state >> 24) / (1 << 24);
}

static inline float estimate_pi(uint64_t state, int samples)
{
    int inside = 0;
    for (int j = 0; j < samples; j++) {
        float x = draw(&state);
        float y = draw(&state);
        if (sqrtf(x * x + y * y) <= 1)
            inside++;
    }
    return 4.0F * inside / samples;
}

TORNADO_TASK static void monte_carlo(float *estimates, int n, int samples)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        estimates[i] = estimate_pi(i, samples);
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, monte_carlo, array[0], size[0], size[1]);
}

static void prepare(bench_problem *problem)
{
    add_output(problem, FLOATS, problem->size[0]);
    problem->tolerance = 8 * FLT_EPSILON;
    /* A point on the circle may fall either way. */
    problem->chaotic_share = 0.02;
    problem->operations = 16.0 * problem->size[0] * problem->size[1];
}

static double expected(const bench_problem *problem, int index)
{
    return estimate_pi(index, problem->size[1]);
}

WORKLOAD = {
    .name = "monte_carlo",
    .dimensions = "n samples",
    .arrays = "estimates",
    .gpu = {"8192x256", "262144x4096", "262139x4093"},
    .cpu = {"128x128", "16384x1024", "16381x1021"},
    .tiny = "99x37",
    .prepare = prepare,
    .call = call,
    .expected = expected,
};
