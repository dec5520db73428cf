/* The range of a loop in 64 bits, and how its counter moves through memory. Restructuring and schedules
 * both reason in these terms. */
#ifndef TORNADO_SCHEDULE_AXIS_H
#define TORNADO_SCHEDULE_AXIS_H

#include "compiler/ir/ir.h"

typedef struct axis {
    ir_stmt *loop;
    ir_expr *counter;
    ir_expr *lower, *count; /* i64, known to the host; count is not negative */
} axis;

/* The ends of an empty loop may be further apart than an i64 holds, as LONG_MAX and LONG_MIN are. */
bool may_trips_overflow(const ir_stmt *loop);
axis axis_of(ir_stmt *loop);
ir_expr *axis_upper(const axis *a);
/* Counts, from 0, the tiles of `extent` points that cover it. The result has no loop. */
axis axis_of_tiles(const axis *a, const char *name, ir_expr *extent);
/* The least (IR_MIN) or greatest value of `a` over the axes; NULL unless it is monotone in each counter. */
ir_expr *extreme_over(ir_expr *a, const axis *axes, int count, ir_op op);
/* Sets their counters to point number `index`, in whose type it computes. */
void locate_point(ir_list *list, ir_expr *index, const axis *axes, int count);

/* Records that a counter has an i64 value, for ir_substitute. */
void bind_counter(ir_map *replacements, ir_expr *counter, ir_expr *value);
/* New replacements that do only that. */
ir_map *with_counter(ir_expr *counter, ir_expr *value);

/* Counts cache lines, roughly, for a step along `counter`. */
double traffic(ir_list list, ir_expr *counter);

#endif
