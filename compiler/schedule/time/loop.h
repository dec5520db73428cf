/* Time tiling: a loop that runs in order around stencil sweeps takes several of them in each pass over
 * memory.
 *
 * The tiles run whole periods from the loop's start, and leave the rest to the loop as it was written. This
 * folder finds what any target needs to know of such a loop. cpu/time_bands.c and gpu/time/ make the tiles.
 */
#ifndef TORNADO_SCHEDULE_TIME_LOOP_H
#define TORNADO_SCHEDULE_TIME_LOOP_H

#include "compiler/schedule/nest.h"

enum {
    MAX_RANK = 3
};

/* From `lower` up to `upper` on each axis, as i64. */
typedef struct box {
    ir_expr *lower[MAX_RANK], *upper[MAX_RANK];
} box;

/* An array that stands for the part of another from `origin` on. */
typedef struct plane {
    ir_array *array, *whole;
    ir_expr *origin;
} plane;

/* An array that the sweeps write. The offset of a cell is the sum of its subscripts times the pitches. */
typedef struct field {
    ir_array *array;
    plane place;
    ir_type type;
    ir_expr *pitch[MAX_RANK];
    box touched; /* holds the subscripts of all accesses, and no two of its cells share an offset */
} field;

/* A nest whose counters are the subscripts of all that it stores. */
typedef struct stencil {
    nest nest;
    box box;             /* of its points; not empty */
    int reach[MAX_RANK]; /* how far from a point it loads the cells of fields */
    bool is_side;        /* it had fewer loops than the others */
} stencil;
typedef IR_VECTOR(stencil *) stencils;

/* An access to a field. */
typedef struct footprint {
    ir_exprs subscripts;
    box range; /* of those; all NULL if it is never reached */
} footprint;

typedef struct time_loop {
    scheduler *scheduler;
    ir_stmt *loop;
    int period;          /* the iterations after which the same sweeps come again */
    bool sets_variables; /* that a later period doesn't read, but the code after the loop may */
    ir_expr *time;       /* an i64 variable that the sweeps may read: the counter as their period starts */
    ir_expr *applies;    /* the host tests this before the loop */

    stencils sweeps; /* of one period */
    int full_sweeps; /* those that are no sides */
    int rank;
    box hull;             /* of their boxes */
    bool wraps[MAX_RANK]; /* the two ends of the hull are neighbours, and no access leaves it */
    ir_map fields;        /* each written array to its field */
    ir_map footprints;    /* by access */
    IR_VECTOR(plane) planes;
} time_loop;

/* loop.c */

/* If the condition is true of these arguments, makes it part of `applies`. */
bool rely_on(time_loop *t, ir_expr *condition);
bool rely_on_order(time_loop *t, ir_expr *less, ir_expr *more);
/* IR_MIN or IR_MAX of two known values, as the one that it is for these arguments. */
ir_expr *rely_on_extreme(time_loop *t, ir_op op, ir_expr *a, ir_expr *b);
ir_expr *extent_of(const box *b, int dim);
ir_expr *points_of(const time_loop *t, const box *b);
/* These two rely on a true answer. */
bool covers(time_loop *t, const box *outer, const box *inner);
bool are_apart(time_loop *t, const box *a, const box *b);
/* Appends a loop that shares `periods` evenly among `passes`, and returns it. Its body sets `time`, and how
 * many periods the pass takes. */
ir_stmt *for_each_pass(const time_loop *t, ir_list *host, ir_expr *periods, ir_expr *passes, ir_expr **taken);
/* The value of `time` so many periods later. */
ir_expr *time_after(const time_loop *t, ir_expr *periods);

/* period.c */

/* Finds the period, its sweeps and their rank. Leaves the loop as it is. */
bool find_period(time_loop *t);
/* Or NULL. */
const ir_stmt *first_store(const stencil *sweep);

/* sides.c */

/* Tells the sides from the full sweeps, and gives each of their stores a sweep of its own. */
bool separate_sides(time_loop *t);
/* Gives it the axes of the field that it stores to at `offset`. */
bool complete_side(const time_loop *t, stencil *side, const field *f, ir_expr *offset);

/* planes.c */

void split_planes(time_loop *t);
/* Once the reach is known. */
bool are_planes_apart(time_loop *t);
/* Any other array is all of itself. */
plane plane_of(const time_loop *t, ir_array *array);
/* Makes accesses to planes name their whole arrays again. */
void join_planes(const time_loop *t, ir_list list);

/* reach.c */

/* Finds the fields and the hull, and proves how far each sweep reaches. */
bool find_reach(time_loop *t);
/* None, unless the offset is that of a whole cell. */
ir_exprs subscripts_of(const time_loop *t, const field *f, ir_expr *offset);
ir_expr *offset_of_cell(const time_loop *t, const field *f, ir_expr *const *subscripts);
/* From a sweep's point to the cell of one of its accesses, by the shorter way if the axis wraps. */
ir_expr *distance_of(const time_loop *t, const stencil *sweep, const ir_stmt *access, int dim);

/* The schedules. Each appends launches for so many periods, and returns words for how; or NULL. */

#endif
