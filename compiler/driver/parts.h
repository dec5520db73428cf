/* A task can be run in parts, each a range of the iterations of one of its sweeps. */
#ifndef TORNADO_DRIVER_PARTS_H
#define TORNADO_DRIVER_PARTS_H

#include "compiler/driver/variant.h"

/* All parts of one run must agree on what normalisation assumed, as that decides which variables they pass
 * on. PART_ASSUMES is 1 or 0 to say which, or PART_MAY_CHOOSE. */
enum {
    PART_BEGIN,
    PART_END,
    PART_ASSUMES,
    PART_CUT,
    PART_SWEEP,
    PART_ROUND,
    PART_INPUTS,
    PART_MAY_CHOOSE = 2
};

/* Adds the inputs, which only a task that is cut into parts uses. */
void add_part_inputs(normal_task *task);
/* The number of one of them. */
int part_input(const inputs *all, int which);

/* Makes the task run only the part that its inputs give, or fails with the reason why it can't. A task with
 * a context is left for cut_grid, once it has its loops. */
void cut_into_parts(compiled *c, bool strict_math);
void cut_grid(compiled *c, const grid_loops *grid);
/* After analysis: tells in `c->uses` how each array is accessed. It may yet refuse the task. */
void describe_uses(compiled *c);

/* Says in `c->sweep` how the variables that the loop changes are merged, or why they can't be. */
void describe_merges(compiled *c, ir_stmt *loop, ir_exprs carried, bool strict_math);

enum {
    CARRIED_BYTES = 8 /* for each variable */
};

#endif
