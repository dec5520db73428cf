/* Runs neighbouring iterations of any loop body in step, in the lanes of a few vectors.
 *
 * What all lanes agree on stays scalar, control flow included. Where they part ways, each path runs under a
 * mask, unless no lane takes it. So scalar code only ever runs if an iteration would have run it. */
#ifndef TORNADO_SCHEDULE_WIDEN_H
#define TORNADO_SCHEDULE_WIDEN_H

#include "compiler/schedule/cpu/divergence.h"
#include "compiler/schedule/cpu/vectorise.h"

enum {
    MAX_VECTORS = 8
};

/* Consecutive iterations. More vectors than one hide the latency of each other's operations. */
typedef struct bundle {
    int lanes, vectors;
    ir_expr *first;       /* i64: the counter in the first lane */
    ir_expr *count;       /* i64: how many of a single vector's lanes have an iteration; NULL for all */
    const ir_map *state;  /* for each vector: the variables that outlive an iteration, to its own */
    const ir_map *stream; /* the arrays whose stores should bypass the caches, or NULL */
} bundle;

/* Whether it has only statements and types that `widen` takes, and few enough of them. */
bool can_widen_body(const scheduler *s, ir_list body);
/* Appends the code for one bundle. Leaves `body` as it is. */
void widen(scheduler *s, ir_list *list, ir_list body, const divergence *d, const bundle *b);

/* Between widen.c and widen_access.c */

/* One vector of a bundle. */
typedef struct slice {
    scheduler *scheduler;
    const divergence *divergence;
    vectoriser values; /* also maps a declared array to the one for all lanes */
    ir_expr *first;
    ir_expr *mask; /* NULL if all lanes run */
} slice;

/* 0, 1, 2 and so on. */
ir_expr *lane_numbers(ir_module *module, ir_type type, int lanes);
/* A vector or a scalar. Lanes that don't run divide by one. */
ir_expr *widen_expr(const slice *v, ir_expr *a);
/* The scalar that `a` is in the first lane that runs. */
ir_expr *in_first_lane(const slice *v, ir_expr *a);
/* Returns the variable that it loads, a vector or a scalar. */
ir_expr *widen_load(const slice *v, ir_list *list, const ir_stmt *load);
void widen_store(const slice *v, ir_list *list, const ir_stmt *store, bool streams);

#endif
