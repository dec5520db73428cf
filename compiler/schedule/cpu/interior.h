/* The iterations of a loop that are away from all edges (edges.h). Their accesses are regular, and need no
 * masks. */
#ifndef TORNADO_SCHEDULE_INTERIOR_H
#define TORNADO_SCHEDULE_INTERIOR_H

#include "compiler/schedule/nest.h"

/* `body` does what the loop's does, for counters from `lower` up to `upper`. Those can be evaluated before
 * the loop. */
typedef struct interior {
    ir_list body;
    ir_expr *lower, *upper; /* i64 */
    bool has_edges;         /* false if it is the whole loop */
} interior;

/* The loop runs over some or all of `along`. Leaves it as it is. */
interior find_interior(scheduler *s, const ir_stmt *loop, const axis *along);

#endif
