/* What a workload gives the benchmark. Each is one file in workloads/, listed in meson.build.
 *
 * A file starts with its tasks and a function `call`. That text also becomes the OpenMP and direct CUDA peers
 * (translate.c), so it must be valid C++ too, and keep to these forms:
 *   - a parallel loop reads `for (TORNADO_PARALLEL int i = FIRST; i < END; i++)`;
 *   - only parallel loops touch arrays;
 *   - a parameter with a dimension's name holds that dimension;
 *   - helpers are `static inline`. */
#ifndef TORNADO_BENCH_WORKLOAD_H
#define TORNADO_BENCH_WORKLOAD_H

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <tornado.h>

enum {
    MAX_DIMENSIONS = 4,
    MAX_ARRAYS = 24,
    MAX_TARGETS = 4,
};

typedef enum bench_type {
    FLOATS,
    DOUBLES,
    INTS,
} bench_type;

/* Converts to any pointer, in the peers' C++ as well. */
typedef void *bench_pointer;

typedef struct bench_layout {
    bench_type type;
    size_t count, bytes;
    bool is_output, is_scratch;
} bench_layout;

/* A workload at one size. */
typedef struct bench_problem {
    const struct bench_workload *workload;
    int size[MAX_DIMENSIONS];

    bench_pointer array[MAX_ARRAYS];
    bench_layout layout[MAX_ARRAYS];
    int array_count;

    /* Set by `prepare`. */
    double operations;
    double tolerance, relative_tolerance; /* they add up */
    double chaotic_share;                 /* of the outputs, which rounding may change beyond that */
    double *answers;                      /* from bench_allocate, in place of the workload's `expected` */
    tornado_grid grid;                    /* for tasks that are one work-item */
} bench_problem;

/* Each adds the next array. Inputs are seeded random numbers from `low` up to `high`, which is excluded. */
void *add_input(bench_problem *problem, bench_type type, size_t count, double low, double high);
/* All its bits are set before each contender runs: NaN, or -1. */
void *add_output(bench_problem *problem, bench_type type, size_t count);
/* One that only passes between tasks, so that no transfer names it. */
void add_scratch(bench_problem *problem, bench_type type, size_t count);

/* Zeroed. The benchmark ends if there is no memory. */
void *bench_allocate(size_t count, size_t element_bytes);
/* For a size that a workload can't take, and the like. */
_Noreturn void bench_die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Where `call` sends its tasks: into a graph, or straight to tornado_run. */
typedef struct bench_run {
    tornado_graph *graph;
    int task_count;
    char task_name[48];
    tornado_status status;
} bench_run;

#define TASK(run, function, ...)                                                                             \
    ((run)->status = (run)->status != TORNADO_OK ? (run)->status                                             \
                     : (run)->graph                                                                          \
                         ? tornado_task((run)->graph, name_task(run, #function), function, __VA_ARGS__)      \
                         : tornado_run(function, __VA_ARGS__))
const char *name_task(bench_run *run, const char *function);

/* The summary's figures cover the first two. */
typedef enum bench_group {
    COMMON,
    BASELINE,
    OWN_TARGETS_ONLY,
} bench_group;

/* At the large size, Tornado on the back end `device` must be `ratio` times as fast as `peer`. */
typedef struct bench_target {
    const char *device;
    const char *peer;
    double ratio;
} bench_target;

/* Each as "1000" or "300x500", or NULL to leave it out. No tile divides an uneven size. */
typedef struct bench_sizes {
    const char *small, *large, *uneven;
} bench_sizes;

typedef struct bench_workload {
    const char *name;
    bench_group group;
    const char *dimensions, *arrays; /* names, between spaces */
    bench_sizes gpu, cpu;
    const char *tiny;
    bench_target targets[MAX_TARGETS + 1]; /* the last stays empty */
    /* For many launches in a row, whose gaps the device's clock would count for peers and not for Tornado. */
    bool needs_host_clock;
    bool is_work_item;

    void (*prepare)(bench_problem *problem);
    /* Is repeated for timing, so it must not depend on what it wrote. */
    void (*call)(bench_run *run, const bench_pointer *array, const int *size);
    /* One element, in double precision. `index` counts through all outputs. NaN if it isn't written. */
    double (*expected)(const bench_problem *problem, int index);

    /* Peers. Each may be NULL. In the texts, arrays and dimensions go by their names. */
    const char *openmp_clauses; /* of the last parallel loop */
    void (*openblas)(const bench_pointer *array, const int *size);
    /* For loops with no thread-for-each-iteration form: CUDA C++ that defines `call` anew. */
    const char *cuda;
    const char *cublas; /* a call, which may use `handle`, and pointers to constants: `one`, `zero` */
    const char *cub_header;
    const char *cub;   /* a call, which may use `scratch` and `scratch_bytes` */
    const char *torch; /* "PLACE = EXPRESSION" of flat tensors. Only the expression is timed. */
} bench_workload;

/* Defines the symbol `name` as the text of a file, whose path is from the build directory. */
#define EMBED(name, path)                                                                                    \
    __asm__(".pushsection .rodata\n" #name ": .incbin \"" path "\"\n.byte 0\n.popsection");                  \
    extern const char name[] __attribute__((visibility("hidden"))) /* NOLINT(bugprone-macro-parentheses) */

/* WORKLOAD = {...}; defines the file's workload. */
#define WORKLOAD                                                                                             \
    EMBED(this_file, __FILE__);                                                                              \
    static const bench_workload this_workload;                                                               \
    __attribute__((constructor)) static void register_workload(void)                                         \
    {                                                                                                        \
        workload_register(&this_workload, this_file);                                                        \
    }                                                                                                        \
    static const bench_workload this_workload
void workload_register(const bench_workload *workload, const char *text);

#endif
