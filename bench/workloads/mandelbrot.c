/* A loop whose count differs from one pixel to the next. */
#include "bench/workload.h"

enum {
    MAX_STEPS = 1000
};

static inline int escape_time(int i, int j, int n)
{
    float c_real = 2.0F * j / n - 1.5F, c_imaginary = 2.0F * i / n - 1, real = 0, imaginary = 0;
    int steps = 0;
    while (steps < MAX_STEPS && real * real + imaginary * imaginary <= 4) {
        float next_real = real * real - imaginary * imaginary + c_real;
        imaginary = 2 * real * imaginary + c_imaginary;
        real = next_real;
        steps++;
    }
    return steps;
}

TORNADO_TASK static void mandelbrot(int *image, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++)
            image[i * n + j] = escape_time(i, j, n);
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, mandelbrot, array[0], size[0]);
}

static void prepare(bench_problem *problem)
{
    size_t count = (size_t)problem->size[0] * problem->size[0];
    add_output(problem, INTS, count);
    problem->chaotic_share = 0.02;
    /* Nearly two pixels in five never escape. */
    problem->operations = 0.39 * count * MAX_STEPS * 8;
}

static double expected(const bench_problem *problem, int index)
{
    int n = problem->size[0];
    return escape_time(index / n, index % n, n);
}

WORKLOAD = {
    .name = "mandelbrot",
    .dimensions = "n",
    .arrays = "image",
    .gpu = {"512", "4096", "4093"},
    .cpu = {"32", "512", "509"},
    .tiny = "37",
    .prepare = prepare,
    .call = call,
    .expected = expected,
    .openmp_clauses = "schedule(dynamic)",
};
