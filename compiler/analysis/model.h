/* A task's accesses and loops with their scopes, for the files of this folder.
 *
 * Expressions here are in single-assignment form: each variable is replaced by a version, a new variable for
 * each place where its value may change. Equal expressions then have equal values within one iteration. */
#ifndef TORNADO_ANALYSIS_MODEL_H
#define TORNADO_ANALYSIS_MODEL_H

#include "compiler/analysis/analysis.h"
#include "compiler/analysis/scope.h"

typedef struct model_access {
    ir_stmt *stmt;
    scope *scope;
    ir_expr *offset;
    ir_expr *after;  /* of its array; for a VLA, as declared here */
    ir_expr *result; /* the version that it assigns, if any */
    span touched;    /* over the whole task, if it is proven in bounds; otherwise NULLs */
} model_access;

typedef struct model_loop {
    ir_stmt *stmt;
    ir_expr *counter, *lower;
    scope *scope;                   /* of its body */
    int first_access, end_access;   /* those inside it */
    int first_version, end_version; /* those that may differ between its iterations */
} model_loop;

struct model {
    world world;
    const normal_task *task;
    bool strict_math;
    task_facts facts;
    IR_VECTOR(model_access) accesses;
    IR_VECTOR(model_loop) loops;
    ir_exprs versions;
    ir_map twins; /* see order.h: a counter to its twin */
};

/* The steps, in order. */
void build_model(model *m);
void check_bounds(model *m);
void find_overwrites(model *m);
void find_parallel_loops(model *m);

/* The neutral element for a hull of spans. */
span empty_span(ir_module *module);
array_facts *facts_of_array(model *m, ir_array *array);
/* What a load from a table's entries gives, or NULL if only the device can tell. */
ir_expr *entry_value(const model *m, const ir_stmt *load);
/* If the access is to gathered rows: does what check_bounds would, and returns true. */
bool check_gathered_access(model *m, const model_access *access);
/* NULL if no two iterations can touch one byte, with one of them writing, bins aside; otherwise why they may.
 */
const char *memory_obstacle(model *m, const model_loop *loop, loop_facts *facts);

/* Two points of a task, which are in one run of `loop` as far as they are inside it. */
typedef struct question {
    model *model;
    solver *solver;
    const model_loop *loop;
    ir_map primes;  /* each version that varies with the loop, to its twin at the second point */
    ir_map varying; /* both of each */
    ir_map loose;   /* both of each inner counter whose bounds depend on data */
    isl_set *pairs; /* of points to consider; at first, those in different iterations */
} question;

question question_about(model *m, const model_loop *loop);
/* Whether `a` at the first point and `b` at the second are proven to share no byte. */
bool stay_apart(const question *q, const model_access *a, const model_access *b);
/* Whether the two give the same answer to any question. */
bool is_same_place(const model_access *a, const model_access *b);

#endif
