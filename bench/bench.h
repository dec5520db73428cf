/* What the parts of the benchmark share. Workloads need only workload.h. */
#ifndef TORNADO_BENCH_H
#define TORNADO_BENCH_H

#include "bench/workload.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* One contender's result. Times are medians in seconds, and 0 where they weren't measured. */
typedef struct bench_row {
    char name[48];
    char note[64];
    bool on_gpu;
    bool wrong;
    double error;
    double first_time, host_time, device_time;
} bench_row;

/* One problem, and every contender on it. */
typedef struct bench_trial {
    bench_problem problem;
    float *initial_output;
    size_t output_count;
    double seconds; /* to spend on each measurement */
    bench_row rows[64];
    int row_count;
    bool failed;
} bench_trial;

/* trial.c */

_Noreturn void bench_die(const char *format, ...) __attribute__((format(printf, 1, 2)));
double bench_clock(void);

void trial_begin(bench_trial *trial, const bench_workload *workload, const int *size, double seconds);
void trial_end(bench_trial *trial);

typedef struct bench_contender {
    void *context;
    /* Runs once, and waits. Returns the device's time, or 0 if it has no clock, or -1 after trial_fail. */
    double (*run)(void *context);
    /* Brings the output to the host. NULL if it's there already. */
    bool (*fetch)(void *context);
} bench_contender;

/* Restores the output, and adds a row. */
bench_row *trial_add_row(bench_trial *trial, const char *name, bool on_gpu);
/* Checks the first run's output, and times the runs after it. */
bool trial_measure(bench_trial *trial, bench_row *row, const bench_contender *contender);
/* Only times: sets each of the two that isn't NULL. */
bool trial_time(const bench_trial *trial, const bench_contender *contender, double *host_time,
                double *device_time);
void trial_fail(bench_trial *trial, const char *name, const char *reason);
void trial_skip(const char *name, const char *reason);
/* The workload's `loops` as a function "loops", between `before` and `after`. The caller frees it. */
char *trial_source(const bench_trial *trial, const char *before, const char *after);

/* tornado.c, cpu_peers.c and gpu_peers.c */

void measure_plan(bench_trial *trial, tornado_device *device);
void measure_unguarded(bench_trial *trial, tornado_device *device);
void measure_tornado_run(bench_trial *trial, tornado_device *default_device);
void measure_openblas(bench_trial *trial, int threads);
void measure_openmp(bench_trial *trial, int threads);
void measure_direct_cuda(bench_trial *trial);
void measure_cublas(bench_trial *trial);

/* report.c */

void report_rows(const bench_trial *trial);
/* False if it was measured and missed. */
bool report_target(const bench_trial *trial, const bench_target *target);

#endif
