/* The ways to run a problem, which round.c checks and times alike. */
#ifndef TORNADO_BENCH_CONTENDER_H
#define TORNADO_BENCH_CONTENDER_H

#include "bench/bench.h"
#include "support/words.h"

/* One column of one case. */
typedef struct contender {
    const bench_session *session;
    const bench_case *of;
    const bench_column *column;
    bench_problem *problem;
    bench_result *result;
    bool by_device_clock;
    bool is_out; /* it failed, or was skipped */

    /* A peer that is compiled is this function. It returns NULL, or what went wrong. */
    const char *(*entry)(const bench_pointer *array, const int *size, int shape);
    int shape; /* of its launches */
    void *state;
} contender;

typedef struct contender_kind {
    const char *name;
    bool on[SIDES];
    /* Without --with, it runs nowhere; or only where a target names it. */
    bool on_request, for_targets;
    /* Its time holds copies, so it is by the host's clock, and no match for the others. */
    bool copies;
    int shape_count;

    /* All but `run` may be NULL. After a call of contender_fail or contender_skip, only `close` follows. */
    bool (*suits)(const bench_workload *workload);
    /* Why it can't run on this machine, or NULL. */
    const char *(*obstacle)(const bench_machine *machine);
    /* Writes the source of `entry`, and starts the command that makes a library of it. */
    void (*write)(FILE *source, pl_words *command, const bench_machine *machine, const bench_case *of);
    void (*open)(contender *self);
    /* Runs once, and waits. If `by_device_clock`, returns the seconds. */
    double (*run)(contender *self);
    /* Brings the outputs to the host. */
    void (*fetch)(contender *self);
    void (*close)(contender *self);
} contender_kind;

extern const contender_kind plan_kind, unguarded_kind, autotuned_kind, tornado_run_kind;
extern const contender_kind cuda_kind, cublas_kind, cub_kind, torch_kind;
extern const contender_kind openmp_kind, fast_math_kind, openblas_kind;

/* columns.c */

extern const contender_kind *const peer_kinds[]; /* ends with NULL */

/* Opens drivers, so it is for a child process. */
void machine_survey(bench_machine *machine, const bench_options *options);
void columns_choose(bench_session *session);
bool column_takes_part(const bench_session *session, const bench_column *column, const bench_case *in);

/* round.c */

void contender_fail(contender *self, const char *reason);
void contender_skip(contender *self, const char *reason);
/* Says so in the table, and marks the result. */
void result_fail(bench_result *result, const bench_case *of, const char *name, const char *reason);

/* libraries.c */

/* Compiles every case's peers, in parallel. */
void libraries_build(bench_session *session, int jobs);
void library_show(const bench_session *session, const contender_kind *kind, const bench_case *of);
/* Sets `entry`. */
void library_load(contender *self, int library);
/* Writes `entry`, which has the workload's arrays and dimensions by name around `statements`. */
void library_write_entry(FILE *source, const bench_workload *workload, const char *statements);

/* translate.c: each writes the dimensions as constants, and the workload's tasks and `call`. */

void translate_to_openmp(FILE *source, const bench_case *of, int threads);
void translate_to_cuda(FILE *source, const bench_case *of);

/* tornado.c */

/* Whether its tasks are loops, and not one work-item. */
bool has_loops(const bench_workload *workload);

/* gpu_peers.c */

/* Of the first NVIDIA GPU, or 0. */
int cuda_find_architecture(void);
const char *cuda_obstacle(const bench_machine *machine);

#endif
