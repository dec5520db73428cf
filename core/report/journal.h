/* What happens during one execution, for those who asked to see it. A workspace has a journal only while some
 * such option is on, so that otherwise each call here costs one test. */
#ifndef TORNADO_CORE_REPORT_JOURNAL_H
#define TORNADO_CORE_REPORT_JOURNAL_H

#include "compiler/jit.h"
#include "core/devices/lane.h"

struct resident;
struct step;

typedef enum activity_kind {
    /* On a queue */
    ACTIVITY_COPY_IN,
    ACTIVITY_COPY_OUT,
    ACTIVITY_LAUNCH,
    /* On the host */
    ACTIVITY_GRAPH, /* a stretch of time spent on one graph; it contains the others */
    ACTIVITY_BIND,
    ACTIVITY_COMPILE,
    ACTIVITY_GENERATE, /* within ACTIVITY_COMPILE */
    ACTIVITY_DRIVER_COMPILE,
    ACTIVITY_ALLOCATE, /* takes no time */
} activity_kind;

/* What activities are for. The pointers may be NULL. */
typedef struct subject {
    size_t graph; /* its index in the plan */
    const struct step *step;
    const char *name; /* of the array or the kernel */
} subject;

typedef struct activity {
    activity_kind kind;
    subject subject;
    const lane *lane;
    uint64_t start_ns; /* on the clock of now_ns */
    uint64_t ns;
    uint64_t dispatch_ns; /* that the host spent in queueing it */
    uint64_t bytes;
} activity;

typedef struct journal {
    bool timed, prints_steps, prints_threads;
    subject subject;
    const struct resident *array; /* the subject's, if it is one */
    bool array_moved;
    uint64_t graph_start_ns, dispatch_start_ns;
    activity *activities; /* only if `timed` */
    size_t count, capacity;
} journal;

/* Fills in the subject. The activity's times may be set later, through `activities`. */
tornado_status journal_add(journal *j, activity a);
/* Ends the stretch of the subject's graph. */
tornado_status journal_end_graph(journal *j);

/* Starts `branch` afresh on the subject of `j`, for another thread. It keeps its own memory. */
void journal_branch(journal *branch, const journal *j);
/* Once the branch's lanes are idle. */
tornado_status journal_merge(journal *j, const journal *branch);

tornado_status journal_change_subject(workspace *w, size_t graph, const struct step *s,
                                      const struct resident *r);

/* Says whom the next activities serve. `s` and `r` may be NULL. */
static inline tornado_status journal_turn_to(workspace *w, size_t graph, const struct step *s,
                                             const struct resident *r)
{
    return w->journal ? journal_change_subject(w, graph, s, r) : TORNADO_OK;
}

/* For the host's work, from `start_ns` to `end_ns`. */
static inline tornado_status journal_add_work(workspace *w, activity_kind kind, uint64_t start_ns,
                                              uint64_t end_ns)
{
    if (!w->journal)
        return TORNADO_OK;
    return journal_add(w->journal, (activity){.kind = kind, .start_ns = start_ns, .ns = end_ns - start_ns});
}

/* Before a step is freed: what has been noted of it counts for `heir`. */
void journal_replace_step(journal *j, const struct step *gone, const struct step *heir);

void journal_release(const journal *j, const lane *l, uint64_t bytes);
/* The subject's array is ready for its step. */
void journal_array_ready(const journal *j);
/* The subject's step is about to launch a kernel. */
void journal_launching(journal *j, const char *kernel, const jit_launch *launch);
/* The step's plain function has run since `start_ns`, which counts as a kernel's time. */
tornado_status journal_add_call(journal *j, const struct step *s, uint64_t start_ns);

#endif
