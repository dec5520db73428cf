/* Splits a nest's reductions: each work-item reduces its own points, and the partial results are combined, in
 * an order that depends only on the sizes. */
#ifndef TORNADO_SCHEDULE_PARTIALS_H
#define TORNADO_SCHEDULE_PARTIALS_H

#include "compiler/schedule/nest.h"

typedef struct partials {
    reductions reductions;
    /* A partial result: the reductions' variables in their order, then for each follower, the number of the
     * point that last set it. */
    ir_exprs state;
    ir_exprs initial; /* the reductions' values before the nest */
} partials;

/* Appends to `host` what comes before the launch, and makes the nest's body keep the whole state. */
partials begin_partials(nest *n, ir_list *host);
/* Other variables for the same state. */
ir_exprs copy_state(const partials *p);
/* Sets a state to that of no points. */
void clear_state(const partials *p, ir_list *list, ir_exprs state);
/* Makes `state` the result of its own points and those of `other`. */
void merge_state(const partials *p, ir_list *list, ir_exprs state, ir_exprs other);
/* Turns the state of all the points into the reductions' values after the nest. */
void finish_state(const partials *p, ir_list *list);
/* Into new scratch with room for `places` states, an expression of inputs. */
ir_arrays store_partials(scheduler *s, const partials *p, ir_list *list, ir_expr *place, ir_expr *places);
void merge_stored(const partials *p, ir_list *list, ir_arrays results, ir_expr *place);
/* `in_group` stores the state as its group's, and `host` gets the code that combines all the groups'. */
void end_partials(scheduler *s, const partials *p, ir_list *in_group, ir_list *host, ir_expr *groups,
                  int64_t most_groups);

#endif
