/* Questions about the order of a task's accesses, which tell whether its loops may be rearranged. They are
 * about the statements as they were analysed. */
#ifndef TORNADO_ANALYSIS_ORDER_H
#define TORNADO_ANALYSIS_ORDER_H

#include "compiler/analysis/analysis.h"

/* A variable that stands for a loop's counter at the second of two points. */
ir_expr *twin_of(model *m, ir_expr *counter);

/* Whether an access in `first` and one in `second` may touch the same byte, with one of them writing, at two
 * points for which `when` holds. The second point is anywhere in `loop`, and both are in the same iteration
 * of the loops around that. `when` joins comparisons of counters and twins with && and ||.
 *
 * An array that both lists declare is taken to be another one at each point. No mark is trusted. */
bool may_meet(model *m, const ir_stmt *loop, ir_list first, ir_list second, ir_expr *when);

/* The bytes that an access touches in the whole task; NULLs unless it is proven in bounds. */
span span_of_access(const model *m, const ir_stmt *access);
/* Likewise, the values of a loop's counter; NULLs if the inputs don't bound them. */
span span_of_counter(const model *m, const ir_stmt *loop);
/* The greatest number of iterations of one run of a loop, as a known i64; or NULL. */
ir_expr *most_trips(const model *m, const ir_stmt *loop);

#endif
