/* What a task does with the real arguments: which accesses stay in bounds, which bytes it touches, and which
 * loops are parallel. Whatever it relies on joins the precondition. */
#ifndef TORNADO_ANALYSIS_H
#define TORNADO_ANALYSIS_H

#include "compiler/analysis/bins.h"
#include "compiler/analysis/precondition.h"
#include "compiler/analysis/reduction.h"
#include "compiler/normalise/normalise.h"

/* Bytes from where a pointer points, as i64 expressions of inputs. Empty if begin >= end. */
typedef struct span {
    ir_expr *begin, *end;
} span;

typedef struct array_facts {
    ir_array *array;
    ir_expr *address;        /* on the host; NULL unless it is an input's */
    ir_expr *before, *after; /* it may be accessed from -before up to after */
    span read, written;
    ir_expr *overwritten; /* bool: all of `written` is written */
    ir_expr *row_pitch;   /* only for gathered rows, whose offsets and spans are in made-up addresses */
} array_facts;

/* An access that might meet another iteration's, were its loop not marked TORNADO_INDEPENDENT. It is
 * described as the user wrote it, which all its copies share. */
typedef struct promise {
    int loop_line, line;
    ir_kind kind;
    const char *text, *array;
} promise;
typedef IR_VECTOR(promise) promises;

promise promise_of(int loop_line, const ir_stmt *access);
bool has_promise(promises all, promise wanted);

typedef struct loop_facts {
    bool is_parallel;
    const char *obstacle;      /* if it isn't */
    reductions reductions;     /* all the variables that pass between iterations, or out of the last */
    bins_list bins;            /* the arrays in which iterations may meet */
    bool is_blocked_by_memory; /* neither its exits nor its variables are the obstacle */
    promises promises;
} loop_facts;

typedef struct task_facts {
    ir_map arrays;    /* each array, used or an input's, to its array_facts */
    ir_map loops;     /* each FOR to its loop_facts */
    ir_map unproven;  /* the accesses that may leave their array */
    ir_map divisions; /* a statement to the ir_exprs in it that may divide by zero or overflow, inner first */
    ir_map entries;   /* a load from a table's entries, proven in bounds, to its value if that is known */
} task_facts;

/* NULL for an array that was made after the analysis. */
array_facts *array_facts_of(const task_facts *facts, const ir_array *array);
/* NULL unless it is a parallel loop. Takes NULL. */
const loop_facts *parallel_facts(const task_facts *facts, const ir_stmt *stmt);
/* Whether the statement itself has an access or a division that isn't proven safe. */
bool may_fail(const task_facts *facts, const ir_stmt *stmt);

typedef struct model model;
/* May ask the questions of order.h, for as long as it runs. */
typedef void inquiry(model *m, const task_facts *facts, void *context);

/* Rewrites each offset, and some bounds, as i64 arithmetic on its leaves, which is what the proofs are about,
 * and sets `may_overlap`. Fails with IR_OUT_OF_BOUNDS for an access that is certain to leave its array. Ends
 * by calling `inquire`. */
task_facts analyse(const normal_task *task, precondition *known, bool strict_math, inquiry *inquire,
                   void *context);
/* Whether the pairs of arrays that normalisation assumed apart are so. */
bool are_assumptions_true(const normal_task *task, const task_facts *facts, precondition *known);

/* Whether it is empty whatever the inputs are. */
bool is_untouched(span s);
/* Whether one array's writes may reach bytes that the other accesses. */
bool arrays_collide(precondition *known, const array_facts *a, const array_facts *b);
/* As a condition: whether a span of `a` meets one of `b`. */
ir_expr *spans_meet(const array_facts *a, span of_a, const array_facts *b, span of_b);

/* Splits a made-up offset into the number of a gathered row, and a place near it. */
void split_row_offset(ir_expr *offset, ir_expr **number, ir_expr **place);

/* The words for an access, of `bytes` at `offset`, outside its array. */
void describe_out_of_bounds(char *message, size_t capacity, const char *text, const char *array,
                            int64_t offset, int bytes, int64_t before, int64_t after);

#endif
