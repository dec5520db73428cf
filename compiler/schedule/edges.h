/* Stencils test, clamp or wrap their subscripts at the edges. Away from the edges each of those goes one way,
 * so a block of points there can run without them, and its loads become plain neighbours of each other. */
#ifndef TORNADO_SCHEDULE_EDGES_H
#define TORNADO_SCHEDULE_EDGES_H

#include "compiler/schedule/nest.h"

typedef struct edges {
    scheduler *scheduler;
    ir_map axes;    /* each i64 variable that holds where the block starts, to its axis */
    ir_list loops;  /* those that stand around the next expression, outermost first */
    ir_map varying; /* the other variables that change within the block */
    ir_map least;   /* what is assumed so far: an expression, to the least value that it may have */
} edges;

/* An expression that equals `a` wherever `is_interior` is true. */
ir_expr *fold_edges(edges *in, ir_expr *a);
/* Covers all that has been folded. It can be evaluated ahead of the block. */
ir_expr *is_interior(const edges *in);

#endif
