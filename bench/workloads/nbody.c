/* One step of bodies under gravity. Every thread reads all of them. A body is x, y, z and its mass. */
#include "bench/workload.h"

#define STEP 0.005F
#define SOFTENING 0.01F

TORNADO_TASK static void nbody(const float *bodies, const float *speeds, float *new_speeds, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        float pull[3] = {0, 0, 0};
        for (int j = 0; j < n; j++) {
            float offset[3], squared = SOFTENING;
            for (int k = 0; k < 3; k++) {
                offset[k] = bodies[4 * j + k] - bodies[4 * i + k];
                squared += offset[k] * offset[k];
            }
            float inverse = 1 / sqrtf(squared);
            float strength = bodies[4 * j + 3] * inverse * inverse * inverse;
            for (int k = 0; k < 3; k++)
                pull[k] += strength * offset[k];
        }
        for (int k = 0; k < 3; k++)
            new_speeds[3 * i + k] = speeds[3 * i + k] + pull[k] * STEP;
    }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, nbody, array[0], array[1], array[2], size[0]);
}

static void prepare(bench_problem *problem)
{
    size_t n = problem->size[0];
    add_input(problem, FLOATS, 4 * n, 0, 1);
    add_input(problem, FLOATS, 3 * n, -1, 1);
    add_output(problem, FLOATS, 3 * n);
    problem->tolerance = 4 * FLT_EPSILON * (1 + STEP * n * sqrt(n));
    problem->operations = 20.0 * n * n;
}

static double expected(const bench_problem *problem, int index)
{
    const float *bodies = problem->array[0], *speeds = problem->array[1], *body = bodies + index / 3 * 4;
    double pull = 0;
    for (const float *other = bodies; other < bodies + 4 * problem->size[0]; other += 4) {
        double squared = SOFTENING;
        for (int k = 0; k < 3; k++)
            squared += pow((double)other[k] - body[k], 2);
        pull += other[3] * ((double)other[index % 3] - body[index % 3]) / (squared * sqrt(squared));
    }
    return speeds[index] + pull * STEP;
}

WORKLOAD = {
    .name = "nbody",
    .dimensions = "n",
    .arrays = "bodies speeds new_speeds",
    .gpu = {"1024", "16384", "16381"},
    .cpu = {"128", "4096", "4093"},
    .tiny = "37",
    .prepare = prepare,
    .call = call,
    .expected = expected,
};
