/* Tests against the edges of a domain, and clamps to them, come out one way for nearly all of its points. For
 * that interior, a copy of the body does without them, so its accesses are regular and need no masks. */
#ifndef TORNADO_SCHEDULE_INTERIOR_H
#define TORNADO_SCHEDULE_INTERIOR_H

#include "compiler/schedule/nest.h"

/* `body` does what the loop's does, for counters from `lower` up to `upper`. Those can be evaluated before
 * the loop. */
typedef struct interior {
    ir_list body;
    ir_expr *lower, *upper; /* i64, or NULL for no limit */
    bool has_edges;         /* false if it is the whole loop */
} interior;

/* `n`, if any, is the nest along whose last axis the loop runs. Leaves the loop as it is. */
interior find_interior(scheduler *s, const ir_stmt *loop, const nest *n);

/* A signed integer as i64 arithmetic on its leaves, since it doesn't wrap. */
ir_expr *in_64_bits(ir_expr *a);

#endif
