/* Runs several independent points in one thread, statement by statement, so that what they all load is loaded
 * once. Short inner loops are unrolled to bring such loads together, and longer ones are shared. */
#ifndef TORNADO_SCHEDULE_JAM_H
#define TORNADO_SCHEDULE_JAM_H

#include "compiler/schedule/edges.h"

typedef struct jam_point {
    ir_map values; /* of its counters */
    ir_map own;    /* what stands for each variable that outlives a point */
} jam_point;

/* Appends the points' code, which is only right in the interior, and consumes their maps. Returns false if
 * that has a loop for each point, and so gains nothing. */
bool jam(edges *in, ir_list *list, ir_list body, jam_point *points, int count);

/* Merges accesses to neighbouring elements, where they are aligned to their joint width, as a GPU needs.
 * `multiples` maps variables to expressions that tell their alignment. */
void widen_accesses(scheduler *s, ir_list *list, const ir_map *multiples);

#endif
