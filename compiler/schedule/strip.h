/* Lets one work-item run a few neighbouring iterations side by side, so that their accesses become one wide
 * access, and what they both load is loaded once. A GPU needs such accesses to be aligned to their width. */
#ifndef TORNADO_SCHEDULE_STRIP_H
#define TORNADO_SCHEDULE_STRIP_H

#include "compiler/schedule/nest.h"

enum {
    WIDE_BYTES = 16
};

/* Whether `lanes` iterations can make this access as one, when they start at `origin` plus a multiple of
 * `lanes`. Nothing else in its offset may vary with the counter. */
bool can_widen(scheduler *s, const ir_stmt *access, ir_expr *counter, ir_expr *origin, int lanes);

/* How many iterations to run side by side; 1 if nothing would be gained. */
int choose_lanes(scheduler *s, ir_list body, ir_expr *counter, ir_expr *origin);

typedef struct strip {
    ir_list body;
    const axis *axis;
    ir_expr *origin;
    ir_expr *first; /* an i64 variable: `origin` plus a multiple of `lanes` */
    int lanes;
    ir_expr *lane;           /* an i32 variable that the body may read: which of them it is */
    const ir_map *lane_vars; /* for each lane, its own of the variables that outlive an iteration; or NULL */
} strip;

/* Runs those of the iterations that are within the axis. */
void emit_strip(scheduler *s, ir_list *list, const strip *iterations);

#endif
