/* What is known of integers at one place in a task: the loops and conditions around it, as a set.
 *
 * C's integers wrap and isl's don't, so an expression enters a set only as an i64 expression of its leaves
 * that is proven to have the same value here. Expressions are in single-assignment form (model.h). */
#ifndef TORNADO_ANALYSIS_SCOPE_H
#define TORNADO_ANALYSIS_SCOPE_H

#include "compiler/analysis/solver.h"

/* What the scopes of one task share. */
typedef struct world {
    ir_module *module;
    solver *solver;
    precondition *known;
    ir_map counters;
    ir_map loose_counters; /* those with a bound that depends on data */
} world;

typedef struct scope {
    world *world;
    isl_set *domain;   /* holds each point at which the place is reached */
    bool is_exact;     /* and no other */
    ir_expr *occupied; /* memos */
    ir_map definitions, ranges;
} scope;

scope *scope_of_task(world *w);
scope *scope_where(scope *outer, ir_expr *condition);
scope *scope_of_loop(scope *outer, ir_expr *counter, ir_expr *lower, ir_expr *upper);
/* The same domain, where some points may be skipped. */
scope *scope_inexact(scope *outer);

/* An i64 expression with the value of an integer, or NULL. */
ir_expr *scope_value(scope *s, ir_expr *a);
/* The same for a byte offset, except where signed arithmetic overflows. To be used in its place. */
ir_expr *scope_offset(scope *s, ir_expr *offset);

/* A new set: the domain, with all that is known of the leaves of `a`. Leaves that it can't define are added
 * to `unknowns`, which may be NULL. */
isl_set *scope_set(scope *s, ir_expr *a, ir_map *unknowns);
/* Replaces each known factor of an unknown one by its value. */
ir_expr *pin_factors(world *w, ir_expr *a);

/* Expressions of inputs. The bounds, if any, hold where `occupied` does. */
typedef struct range {
    ir_expr *occupied, *lowest, *highest;
    bool is_tight; /* both are reached at points of the domain */
} range;

range scope_range(scope *s, ir_expr *a);
/* Whether lowest <= a <= highest throughout, at the real arguments. Gives the best range that it found. */
bool scope_is_within(scope *s, ir_expr *a, ir_expr *lowest, ir_expr *highest, range *found);

#endif
