/* A few points with a very long reduction each can't fill a device, even with a whole group each. So the loop
 * is cut into pieces that count as points of their own, and a second nest merges their results. */
#ifndef TORNADO_SCHEDULE_SPLIT_REDUCTION_H
#define TORNADO_SCHEDULE_SPLIT_REDUCTION_H

#include "compiler/schedule/nest.h"

bool can_split(scheduler *s, const nest *n, const ir_stmt *loop);
/* Turns the nest into one that stores the result of each piece, and one that merges them and goes on. */
void split_reduction(scheduler *s, const nest *n, ir_stmt *loop, int count, nest halves[2]);

#endif
