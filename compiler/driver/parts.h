/* A task can be run in parts, each a range of the iterations of its main loop. */
#ifndef TORNADO_DRIVER_PARTS_H
#define TORNADO_DRIVER_PARTS_H

#include "compiler/driver/variant.h"

/* All parts of one run must agree on what normalisation assumed, as that decides which variables they pass
 * on. PART_ASSUMES is 1 or 0 to say which, or PART_MAY_CHOOSE. */
enum {
    PART_BEGIN,
    PART_END,
    PART_ASSUMES,
    PART_INPUTS,
    PART_MAY_CHOOSE = 2
};

/* Adds the inputs, which only a task that is cut into parts uses. */
void add_part_inputs(normal_task *task);
/* The number of one of them. */
int part_input(const inputs *all, int which);

/* Makes the task run only the part that its inputs give, or fails with the reason why it can't. */
void cut_into_parts(compiled *c);
/* After analysis: tells in `c->uses` how each array is accessed. */
void describe_uses(compiled *c);

#endif
