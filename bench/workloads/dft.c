/* The discrete Fourier transform by its definition: few outputs, with a long reduction for each. */
#include "bench/workload.h"

TORNADO_TASK static void dft(const float *real, const float *imaginary, float *out_real, float *out_imaginary,
                             int n)
{
    for (TORNADO_PARALLEL int k = 0; k < n; k++) {
        float sum_real = 0, sum_imaginary = 0;
        for (int t = 0; t < n; t++) {
            float angle = 2 * (float)M_PI * t * k / n;
            sum_real += real[t] * cosf(angle) + imaginary[t] * sinf(angle);
            sum_imaginary += imaginary[t] * cosf(angle) - real[t] * sinf(angle);
        }
        out_real[k] = sum_real;
        out_imaginary[k] = sum_imaginary;
    }
}

static void call(bench_run *run, const bench_pointer *array, const int *size)
{
    TASK(run, dft, array[0], array[1], array[2], array[3], size[0]);
}

static void prepare(bench_problem *problem)
{
    int n = problem->size[0];
    add_input(problem, FLOATS, n, -1, 1);
    add_input(problem, FLOATS, n, -1, 1);
    add_output(problem, FLOATS, n);
    add_output(problem, FLOATS, n);
    /* Angles reach 2 pi n, and their rounding errors add up at random. */
    problem->tolerance = 4 * M_PI * n * FLT_EPSILON * sqrt(n);
    problem->operations = 12.0 * n * n;
}

static double expected(const bench_problem *problem, int index)
{
    const float *real = problem->array[0], *imaginary = problem->array[1];
    int n = problem->size[0];
    double sum = 0;
    for (int t = 0; t < n; t++) {
        /* A quarter turn more gives the imaginary part. */
        double angle = 2 * M_PI * t * (index % n) / n + (index < n ? 0 : M_PI_2);
        sum += real[t] * cos(angle) + imaginary[t] * sin(angle);
    }
    return sum;
}

WORKLOAD = {
    .name = "dft",
    .dimensions = "n",
    .arrays = "real imaginary out_real out_imaginary",
    .gpu = {"512", "8192", "8191"},
    .cpu = {"64", "2048", "2039"},
    .tiny = "37",
    .prepare = prepare,
    .call = call,
    .expected = expected,
};
