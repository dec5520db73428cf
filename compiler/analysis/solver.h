/* Integer sets, on isl, under a deadline.
 *
 * Every dimension is an isl parameter named by an i64 leaf of a polynomial, so sets combine with no spaces to
 * match. Leaves that the precondition knows stay free, and answers come back as expressions of them. A NULL
 * set stands for any failure, a time-out included, and flows through isl to an answer of "unknown". */
#ifndef TORNADO_ANALYSIS_SOLVER_H
#define TORNADO_ANALYSIS_SOLVER_H

#include <isl/set.h>

#include "compiler/analysis/precondition.h"

typedef struct solver solver;

typedef enum answer {
    NO,
    YES,
    UNKNOWN
} answer;

/* Calls `work` with a solver. It is released, with all sets that are left, even if the work fails. */
void solver_run(ir_module *module, precondition *known, void (*work)(solver *s, void *context),
                void *context);
/* For a set that serves several questions: the work on it counts for none of them. Returns it. */
isl_set *solver_keep(solver *s, isl_set *set);

/* These return a new set. A product of leaves counts as one more leaf. */
isl_set *set_copy(solver *s, isl_set *set);
isl_set *set_everything(solver *s);
isl_set *set_nothing(solver *s);
isl_set *set_le(solver *s, ir_expr *a, ir_expr *b);
isl_set *set_eq(solver *s, ir_expr *a, ir_expr *b);
isl_set *set_between(solver *s, ir_expr *lowest, ir_expr *a, ir_expr *highest);

/* The rest consume their sets. No function of isl's own may. */

void set_drop(solver *s, isl_set *set);
isl_set *set_and(solver *s, isl_set *a, isl_set *b);
isl_set *set_or(solver *s, isl_set *a, isl_set *b);
isl_set *set_not(solver *s, isl_set *set);
/* The same points, in fewer pieces. */
isl_set *set_coalesce(solver *s, isl_set *set);
isl_set *set_forget(solver *s, isl_set *set, ir_expr *leaf);
/* Applies the replacements, of variables by new ones, to each leaf. */
isl_set *set_rename(solver *s, isl_set *set, const ir_map *replacements);
/* Fixes each known leaf at its value. */
isl_set *set_pin(solver *s, isl_set *set);

/* Where a formula for all arguments is too hard, these three pin the inputs that the set depends on. */

/* When it has a point, as an expression of inputs; or NULL. */
ir_expr *set_occupancy(solver *s, isl_set *set);
/* Whether it has one at the real arguments. */
answer set_is_occupied(solver *s, isl_set *set);
/* The least and greatest value of `a`, wherever the set has a point. False if unbounded or unknown. */
bool set_extremes(solver *s, isl_set *set, ir_expr *a, ir_expr **lowest, ir_expr **highest);

#endif
