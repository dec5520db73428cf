/* What the parts of the benchmark share. Workloads need only workload.h. */
#ifndef TORNADO_BENCH_H
#define TORNADO_BENCH_H

#include <stdio.h>

#include "bench/workload.h"

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

enum {
    MAX_WORKLOADS = 128,
    MAX_CASES = 512,
    MAX_DEVICES = 8,
    MAX_COLUMNS = 20,
};

/* GPUs and CPUs each have their own sizes, peers and table. */
typedef enum bench_side {
    GPU,
    CPU,
    SIDES
} bench_side;

typedef enum bench_scale {
    SMALL,
    LARGE,
    UNEVEN,
    TINY,
    GIVEN, /* as numbers on the command line */
} bench_scale;

typedef struct bench_device {
    char id[32], backend[32], name[128];
    bench_side side;
} bench_device;

typedef struct bench_machine {
    bench_device devices[MAX_DEVICES];
    int device_count;
    int cuda_architecture; /* as 90, or 0 without an NVIDIA GPU */
    int threads;           /* for the CPU's peers */
    uint64_t least_memory_bytes;
} bench_machine;

typedef struct bench_column {
    const char *name;
    const struct contender_kind *kind;
    const bench_device *device;
} bench_column;

typedef struct bench_result {
    double seconds; /* 0 unless it was right, and was timed */
    double scratch_bytes;
    bool failed;
} bench_result;

/* A workload at one size: a row of a table. */
typedef struct bench_case {
    const bench_workload *workload;
    bench_side side;
    bench_scale scale;
    int size[MAX_DIMENSIONS];
    int round; /* the cases of a round share a process */

    /* By column. A library is the open file of a peer's code, or 0. */
    int libraries[MAX_COLUMNS];
    bench_result results[MAX_COLUMNS];
    double operations, data_bytes;
    bool done;
} bench_case;

typedef struct bench_options {
    const char *devices[MAX_DEVICES];
    int device_count;
    unsigned with, without; /* a bit for each of peer_kinds */
    double seconds[SIDES];
    int jobs;
    bool in_sequence, host_clock;
    const char *markdown, *chart;
    const struct contender_kind *shown;
} bench_options;

/* All of a run. It lies in memory that child processes share. */
typedef struct bench_session {
    bench_options options;
    bench_machine machine;
    bench_column columns[SIDES][MAX_COLUMNS]; /* Tornado's plans come first */
    int column_count[SIDES];
    bench_case cases[MAX_CASES];
    int case_count;
} bench_session;

/* support.c */

double bench_clock(void);
/* Sorts them. */
double bench_median(double *times, int count);
/* From a counter, so that a loop of them has no chain. */
uint32_t bench_random(uint32_t counter);
/* Calls `work` with each index below `count`, on up to `jobs` threads. */
void bench_in_parallel(int jobs, int count, void (*work)(void *context, int index), void *context);
/* As open_memstream and asprintf, but they don't fail. */
FILE *bench_open_text(char **text, size_t *length);
char *bench_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Word `index` of a list with spaces between, as a workload's dimensions. Empty past the end. */
typedef struct bench_word {
    char text[32];
} bench_word;
bench_word word_at(const char *list, int index);
int word_count(const char *list);

/* options.c */

extern const char *const scale_names[GIVEN];

/* Sets the options, and adds cases for both sides. */
void options_read(bench_session *session, int argc, char **argv);
const char *workload_text(const bench_workload *workload);

/* problem.c */

void problem_begin(bench_problem *problem, const bench_case *from);
void problem_end(bench_problem *problem);
void problem_clear_outputs(const bench_problem *problem);
/* NULL if the outputs are right; otherwise what is wrong, which the caller frees. */
char *problem_check(const bench_problem *problem);

/* round.c */

/* Measures `count` cases of one side in this process, `jobs` at a time, and prints their rows. */
void run_round(const bench_session *session, bench_case *cases, int count, int jobs);

/* table.c, summary.c and chart.c */

/* As "matmul 4096". */
typedef struct bench_label {
    char text[80];
} bench_label;
bench_label case_label(const bench_case *of);
/* `name` is a peer or a back end. 0 if it wasn't measured. */
double case_seconds(const bench_session *session, const bench_case *of, const char *name);
/* How many times as fast `name` is as `peer`, or 0. */
double case_speedup(const bench_session *session, const bench_case *of, const char *name, const char *peer);

void table_print_head(FILE *file, const bench_session *session, bench_side side);
void table_print_row(FILE *file, const bench_session *session, const bench_case *row);
/* False if a target was measured and missed. */
bool summary_print(FILE *file, const bench_session *session);
void chart_print(FILE *file, const bench_session *session);

#endif
