/* Lets one work-item run a small block of neighbouring points. Along memory their accesses become wide ones,
 * and across it, what a stencil loads for one row serves the next from registers. */
#ifndef TORNADO_SCHEDULE_BLOCK_H
#define TORNADO_SCHEDULE_BLOCK_H

#include "compiler/schedule/nest.h"

enum {
    WIDE_BYTES = 16,
    MAX_BLOCK_POINTS = 32
};

typedef struct block_side {
    const axis *axis; /* the rows may have none */
    int extent;
    ir_expr *origin;
    ir_expr *first; /* an i64 variable: `origin` plus a multiple of `extent` */
} block_side;

typedef struct block {
    ir_list body;
    block_side rows, lanes;
    bool meets_nest; /* at least one of its points is within the axes */
    ir_expr *lane;   /* an i32 variable that the body may read, or NULL: the point's place among the lanes */
    const ir_map *point_vars; /* for each point, its own of the variables that outlive one; or NULL */
} block;

/* Runs those of its points that are within the axes. */
void emit_block(scheduler *s, ir_list *list, const block *b);
/* The same, but only for a block that is clear of the edges. Returns the condition under which that leaves
 * nothing to do, in terms of the sides' `first` and of other axes' counters. */
ir_expr *emit_whole_block(scheduler *s, ir_list *list, const block *b);
/* What its accesses cost for each point, to compare shapes by; infinite if it can't run as one. */
double block_cost(scheduler *s, const block *b);
/* The same for a body as it stands, where neighbouring work-items have neighbouring values of `counter`. */
double plain_cost(ir_list body, ir_expr *counter);

/* Whether `lanes` iterations can make this access as one, when they start at `origin` plus a multiple of
 * `lanes`. Nothing else in its offset may vary with the counter. */
bool can_widen(scheduler *s, const ir_stmt *access, ir_expr *counter, ir_expr *origin, int lanes);
/* To a power of two, whatever the unknown leaves of `offset` are. */
bool is_aligned(scheduler *s, ir_array *array, ir_expr *offset, int bytes);

#endif
