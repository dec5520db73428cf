/* Prepares a problem, and checks and times contenders on it, all in the same way. */
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench/bench.h"

enum {
    MAX_SAMPLES = 20001,
};

void bench_die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    fputs("tornado-bench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(2);
}

void *bench_allocate(size_t count, size_t element_bytes)
{
    void *memory = calloc(count, element_bytes);
    if (!memory)
        bench_die("no memory for %zu elements", count);
    return memory;
}

double bench_clock(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* Problems */

/* Of 4-byte elements. */
static float *add_array(bench_problem *problem, size_t count)
{
    if (count > INT32_MAX)
        bench_die("that size is too large: the workloads index with int");
    float *array = tornado_array_new(float, count);
    if (!array || problem->array_count == MAX_ARRAYS)
        bench_die("can't add an array: %s", array ? "there are too many" : tornado_error());
    problem->arrays[problem->array_count++] = (bench_array){array, count * sizeof *array};
    return array;
}

float *problem_add_input(bench_problem *problem, size_t count)
{
    unsigned short seed[3] = {1, 2, (unsigned short)problem->array_count};
    float *array = add_array(problem, count);
    for (size_t i = 0; i < count; i++)
        array[i] = (float)(2 * erand48(seed) - 1);
    return array;
}

int *problem_add_indices(bench_problem *problem, size_t count)
{
    return (void *)add_array(problem, count);
}

float *problem_add_output(bench_problem *problem, size_t count)
{
    problem->output = add_array(problem, count);
    tornado_array_fill(problem->output, NAN);
    return problem->output;
}

void trial_begin(bench_trial *trial, const bench_workload *workload, const int *size, double seconds)
{
    *trial = (bench_trial){.problem.workload = workload, .seconds = seconds};
    memcpy(trial->problem.size, size, sizeof trial->problem.size);
    workload->prepare(&trial->problem);
    trial->output_count = tornado_array_length(trial->problem.output);
    trial->initial_output = bench_allocate(trial->output_count, sizeof(float));
    memcpy(trial->initial_output, trial->problem.output, trial->output_count * sizeof(float));
}

void trial_end(bench_trial *trial)
{
    for (int i = 0; i < trial->problem.array_count; i++)
        tornado_array_free(trial->problem.arrays[i].host);
    free(trial->problem.expected);
    free(trial->initial_output);
}

char *trial_source(const bench_trial *trial, const char *before, const char *after)
{
    const bench_problem *problem = &trial->problem;
    char *text;
    size_t length;
    FILE *stream = open_memstream(&text, &length);
    if (!stream)
        bench_die("out of memory");
    for (int i = 0; problem->workload->dimensions[i]; i++)
        fprintf(stream, "#define %c %d\n", problem->workload->dimensions[i], problem->size[i]);
    fprintf(stream, "#define OUTER %d\n#define INNER %d\n%s void loops%s\n%s\n", problem->parallel[0],
            problem->parallel[1], before, problem->workload->loops, after);
    fclose(stream);
    return text;
}

/* Contenders */

void trial_fail(bench_trial *trial, const char *name, const char *reason)
{
    printf("  FAILED %s: %s\n", name, reason);
    trial->failed = true;
}

void trial_skip(const char *name, const char *reason)
{
    printf("  skipped %s: %s\n", name, reason);
}

bench_row *trial_add_row(bench_trial *trial, const char *name, bool on_gpu)
{
    if (trial->row_count == COUNT_OF(trial->rows))
        bench_die("too many devices: name some with --device");
    bench_row *row = &trial->rows[trial->row_count++];
    *row = (bench_row){.on_gpu = on_gpu};
    snprintf(row->name, sizeof row->name, "%s", name);
    memcpy(trial->problem.output, trial->initial_output, trial->output_count * sizeof(float));
    /* The last contender's threads spin for a while before they sleep. */
    double pause = fmin(trial->seconds / 2, 0.25);
    nanosleep(&(struct timespec){.tv_nsec = (long)(pause * 1e9)}, NULL);
    return row;
}

static void check_output(bench_trial *trial, bench_row *row)
{
    const bench_problem *problem = &trial->problem;
    for (size_t i = 0; i < trial->output_count; i++) {
        double error = fabs(problem->output[i] - problem->expected[i]);
        row->error = fmax(row->error, isnan(error) ? INFINITY : error);
        if (row->error > problem->tolerance && !row->wrong) {
            char reason[128];
            snprintf(reason, sizeof reason, "element %zu is %.9g, not %.9g", i, problem->output[i],
                     problem->expected[i]);
            trial_fail(trial, row->name, reason);
            row->wrong = true;
        }
    }
}

static int compare_times(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;
    return (x > y) - (x < y);
}

static void store_median(double *median, double *times, int count)
{
    qsort(times, count, sizeof *times, compare_times);
    if (median)
        *median = times[count / 2];
}

bool trial_time(const bench_trial *trial, const bench_contender *contender, double *host_time,
                double *device_time)
{
    static double host[MAX_SAMPLES], device[MAX_SAMPLES];
    int count = 0;
    double spent = 0;
    /* Five samples at least, unless they would take very long. */
    do {
        double start = bench_clock();
        device[count] = contender->run(contender->context);
        if (device[count] < 0)
            return false;
        spent += host[count++] = bench_clock() - start;
    } while (count < MAX_SAMPLES && spent < trial->seconds * (count < 5 ? 5 : 1));
    store_median(host_time, host, count);
    store_median(device_time, device, count);
    return true;
}

bool trial_measure(bench_trial *trial, bench_row *row, const bench_contender *contender)
{
    double start = bench_clock();
    if (contender->run(contender->context) < 0)
        return false;
    row->first_time = bench_clock() - start;
    if (contender->fetch && !contender->fetch(contender->context))
        return false;
    check_output(trial, row);
    return trial_time(trial, contender, &row->host_time, &row->device_time);
}
