/* What a workload gives the benchmark. Each is one file in workloads/, listed in meson.build. */
#ifndef TORNADO_BENCH_WORKLOAD_H
#define TORNADO_BENCH_WORKLOAD_H

#include <stdbool.h>
#include <tornado.h>

enum {
    MAX_DIMENSIONS = 3,
    MAX_ARRAYS = 8,
    MAX_TARGETS = 8,
};

typedef struct bench_array {
    void *host;
    size_t bytes;
} bench_array;

/* A workload at one size. */
typedef struct bench_problem {
    const struct bench_workload *workload;
    int size[MAX_DIMENSIONS];
    bench_array arrays[MAX_ARRAYS];
    int array_count;

    /* Set by `prepare`. */
    float *output;    /* one of the arrays. Each contender starts from the content that `prepare` left. */
    double *expected; /* from malloc: the output, computed with more precision */
    double tolerance; /* absolute */
    double operations;
    int parallel[2];   /* the extents of PARALLEL's outer and inner loops */
    tornado_grid grid; /* for a task that is one work-item */
} bench_problem;

/* On `device`, at `size`, Tornado must be `ratio` times as fast as `peer`. */
typedef struct bench_target {
    const char *size;
    const char *device;
    const char *peer;
    double ratio;
} bench_target;

/* cuBLAS is opened at run time, so that one binary runs with and without it. Its matrices are column-major.
 */
typedef struct bench_cublas {
    void *handle;
    unsigned (*create)(void **handle);
    unsigned (*destroy)(void *handle);
    unsigned (*sgemm)(void *handle, unsigned transpose_a, unsigned transpose_b, int m, int n, int k,
                      const float *alpha, const float *a, int lda, const float *b, int ldb, const float *beta,
                      float *c, int ldc);
} bench_cublas;

typedef struct bench_workload {
    const char *name;
    const char *dimensions;                /* a capital letter for each, as "MNK" */
    bench_target targets[MAX_TARGETS + 1]; /* the last stays empty */

    void (*prepare)(bench_problem *problem);
    /* With a graph, adds the tasks to it. With NULL, runs them through tornado_run. See CALL_TASK. */
    tornado_status (*call)(const bench_problem *problem, tornado_graph *graph);

    /* The same loops for direct CUDA and OpenMP, as "(parameters) { body }". The parameters are the arrays,
     * the letters of `dimensions` are constants, and PARALLEL(i, j) stands for the two parallel loops.
     * NULL leaves both peers out. */
    const char *loops;
    /* If the workload is one work-item, `loops` is the same kernel in CUDA C. */
    bool is_work_item;
    /* Adds the peer "unguarded": the first device's plan, without its bounds guards. */
    bool has_guards;
    /* Each may be NULL. `arrays` are device addresses. */
    void (*openblas)(const bench_problem *problem);
    unsigned (*cublas)(const bench_problem *problem, const bench_cublas *cublas, void *const *arrays);
} bench_workload;

#define CALL_TASK(graph, function, ...)                                                                      \
    ((graph) ? tornado_task(graph, #function, function, __VA_ARGS__) : tornado_run(function, __VA_ARGS__))

/* WORKLOAD = {...}; defines the file's workload. */
#define WORKLOAD                                                                                             \
    static const bench_workload this_workload;                                                               \
    __attribute__((constructor)) static void register_workload(void)                                         \
    {                                                                                                        \
        workload_register(&this_workload);                                                                   \
    }                                                                                                        \
    static const bench_workload this_workload
void workload_register(const bench_workload *workload);

/* Each adds an array: of seeded random numbers in [-1, 1), or the output, which starts as NaNs. */
float *problem_add_input(bench_problem *problem, size_t count);
float *problem_add_output(bench_problem *problem, size_t count);
/* And one of zeros, to fill in. */
int *problem_add_indices(bench_problem *problem, size_t count);

/* Zeroed. The benchmark ends if there is no memory. */
void *bench_allocate(size_t count, size_t element_bytes);

#endif
