/* Gives each point of a nest a team of work-items, and spreads the parallel loops within the point over the
 * team. That pays where those loops walk along memory and the points don't, or where points are too few to
 * fill the device. All members run the code between the loops, and the leader alone makes its writes. */
#ifndef TORNADO_SCHEDULE_SPREAD_H
#define TORNADO_SCHEDULE_SPREAD_H

#include "compiler/schedule/gpu/items.h"
#include "compiler/schedule/gpu/nest_kernel.h"

typedef struct spread_plan {
    ir_map loops;        /* the set of those to spread */
    ir_map varying;      /* the variables that may differ among the work-items of a group */
    ir_expr *team_size;  /* i64, of inputs */
    bool is_interleaved; /* neighbouring work-items belong to neighbouring points */
    int group_items, most_teams;
    int64_t local_bytes; /* that exchanges, and the points' own arrays, may need */
    int pieces;          /* into which the one loop had better be cut, for groups of their own */
} spread_plan;

/* Changes nothing. False if teams would gain nothing. */
bool plan_spread(scheduler *s, const nest *n, spread_plan *plan);
bool holds_spread_loop(const spread_plan *plan, ir_stmt *stmt);
void spread_over_teams(scheduler *s, nest *n, const spread_plan *plan, ir_list *host);

/* Steps that are each too narrow to be worth a launch can share one group, as a nest of a single point. */
bool plan_one_group(scheduler *s, const nest *n, spread_plan *plan);
void spread_over_one_group(scheduler *s, nest *n, const spread_plan *plan, ir_list *host);

/* Into how many pieces a contraction with few tiles had better be cut; otherwise 1. */
int count_pieces_of_depth(scheduler *s, const nest *n, const axis *depth);

/* Rows in registers */

/* How a loop must be run, for its body to find the elements that earlier loops kept. */
typedef struct kept_row {
    ir_expr *step, *lane; /* i32 variables that the body reads: the member's item, and the point in it */
    item_shape shape;
} kept_row;

/* Among the spread loops that stand in `list` itself. Adds a kept_row to `kept` for each one that it changes.
 */
void keep_rows(scheduler *s, const spread_plan *plan, ir_list *list, ir_map *kept);

/* Operands that all work-items share */

/* Whether every team walks the same long stretch of memory in this loop, and no other. */
bool has_shared_operands(scheduler *s, const nest *n, const spread_plan *plan, const ir_stmt *loop);
int64_t staging_bytes(const ir_stmt *loop);
/* Appends a loop that brings the operands of `inner` into local memory, a chunk at a time, and returns its
 * body. `inner` becomes the nest of one chunk. */
ir_list *stage_shared_operands(const team *t, nest *inner, ir_list *list);

#endif
