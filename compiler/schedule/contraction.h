/* A nest with an inner loop whose loads are shared along two of its axes: some by a whole row of points, some
 * by a whole column. Tiles of such points load far less than the points would alone. What the loop computes
 * doesn't matter, and each point still takes its steps in order, so results are unchanged. */
#ifndef TORNADO_SCHEDULE_CONTRACTION_H
#define TORNADO_SCHEDULE_CONTRACTION_H

#include "compiler/schedule/nest.h"

enum {
    ROWS,
    COLUMNS
};

typedef struct contraction {
    axis sides[2];
    axis batch[MAX_AXES]; /* the other axes */
    int batch_count;
    axis depth; /* the inner loop */

    ir_list prologue;
    ir_list step; /* only assignments and loads */
    ir_list epilogue;
    ir_list operands[2];   /* the loads in `step` that vary with the depth and with that side only */
    ir_exprs kept;         /* the variables that each point needs from step to step, or after the last */
    bool repeats_prologue; /* the epilogue needs more of its values, and computes them again */

    /* See triangles.c. If it is ragged, each tile works out its own `depth`. */
    ir_expr *condition;   /* of the tests around the inner loop */
    bool is_seen_outside; /* what follows those tests reads a variable of the steps */
    bool is_ragged;
    ir_list plain_step; /* `step` for when it is every point's own; empty if it always is */
    axis whole_depth;
    ir_expr *skipped;
} contraction;

bool find_contraction(scheduler *s, const nest *n, contraction *c);

/* For the schedules that tile it */

/* The launch of one group for each tile of `extents`. Sets the batch's counters, and `origins` to the tile's
 * first point, counted from the lower bounds. */
ir_function *launch_tiles(scheduler *s, const contraction *c, ir_list *host, ir_expr *const extents[2],
                          int group_items, ir_expr *origins[2]);
/* The value of an axis's counter at `position` from its lower bound. Past the end, the last `lanes` points
 * stand in, so that a tile at the edge loads only what the task would. */
ir_expr *clamped(const axis *a, ir_expr *position, int lanes);
/* An operand's offset, for i64 values of the counters of its side and of the depth. */
ir_expr *operand_offset(const contraction *c, int side, const ir_stmt *load, ir_expr *across, ir_expr *deep);
/* Whether an operand's neighbours in memory lie along the depth, not along its side. */
bool runs_deep(const contraction *c, int side, const ir_stmt *load);

/* Gives a point its first values; zeros, if it is past the edge. `arrays` hold the kept variables. */
void emit_prologue(const contraction *c, ir_list *list, ir_expr *is_inside, ir_arrays arrays, ir_expr *point);
/* The epilogue, for the point whose variables are there. */
ir_list epilogue_from(const contraction *c, ir_arrays arrays, ir_expr *point);
void note_contraction(scheduler *s, const contraction *c, const char *how);

/* triangles.c */

/* Makes the depth span those of all points, if it can. */
bool widen_depth(contraction *c);
/* Lets each point of a ragged contraction take every step, if the loads allow that. */
bool fill_box(scheduler *s, const nest *n, contraction *c);
/* Values of the depth's counter, for a block of points. Either may be empty or inverted. */
typedef struct needed_steps {
    span by_some, by_all;
} needed_steps;

needed_steps steps_for(const contraction *c, ir_expr *const origins[2], ir_expr *const extents[2]);
/* Appends what gives a tile its depth. */
void trim_depth(const contraction *c, ir_list *list, ir_expr *const origins[2], ir_expr *const extents[2]);

#endif
