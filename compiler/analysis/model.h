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
    ir_expr *counter;
    int first_access, end_access;   /* those inside it */
    int first_version, end_version; /* those that may differ between its iterations */
} model_loop;

typedef struct model {
    world world;
    const normal_task *task;
    bool strict_math;
    task_facts facts;
    IR_VECTOR(model_access) accesses;
    IR_VECTOR(model_loop) loops;
    ir_exprs versions;
} model;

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
/* Whether iterations of `inner` with different counters stay apart, even in different iterations of `outer`.
 */
bool is_apart_throughout(model *m, const model_loop *outer, const model_loop *inner);

#endif
