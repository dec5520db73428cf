/* One loop in value form, for the files that recognise counting loops. */
#ifndef TORNADO_NORMALISE_LOOP_H
#define TORNADO_NORMALISE_LOOP_H

#include "compiler/normalise/pass.h"

/* A variable that advances by a fixed amount in each iteration. */
typedef struct norm_induction {
    ir_expr *var, *start;
    ir_expr *step; /* i64 */
    bool wraps;    /* otherwise it can't leave its type */
} norm_induction;

typedef struct norm_loop {
    normaliser *n;
    ir_stmt *stmt;
    const ir_map *starts; /* of carried variables */
    ir_map assigned;
    IR_VECTOR(norm_induction) inductions;
    bool has_other_exits; /* than the one that is being counted */
} norm_loop;

/* induction.c */

norm_loop norm_study_loop(normaliser *n, ir_stmt *stmt, const ir_map *starts);
bool norm_is_invariant(const norm_loop *loop, ir_expr *a);
/* Of a FOR: puts its carried variables in terms of the counter where it can, and appends their last values to
 * `after`. */
bool norm_close_inductions(norm_loop *loop, ir_list *after);

/* trips.c */

/* A comparison holds in as many iterations as there are from `lower` up to `upper`, which are i64, and not in
 * the next. That is so wherever `is_valid` holds. */
typedef struct norm_trips {
    ir_expr *lower, *upper, *is_valid;
} norm_trips;

bool norm_count_trips(const norm_loop *loop, ir_expr *comparison, norm_trips *trips);
/* Makes `trips` the fewer of the two, if it can. */
bool norm_merge_trips(normaliser *n, norm_trips *trips, norm_trips other);
/* The value in the first iteration. */
ir_expr *norm_at_start(const norm_loop *loop, ir_expr *a);

#endif
