/* What differs between neighbouring iterations of a loop, if they run in step in the lanes of a vector. */
#ifndef TORNADO_SCHEDULE_DIVERGENCE_H
#define TORNADO_SCHEDULE_DIVERGENCE_H

#include "compiler/schedule/scheduler.h"

typedef struct divergence {
    ir_expr *counter;
    ir_map varying;   /* the variables, and the arrays declared inside, of which each lane needs its own */
    ir_map divergent; /* each IF, FOR and BLOCK in which some lanes may wait for the others */
    ir_map blended;   /* the statements that set a variable whose old value a waiting lane still needs */
} divergence;

/* `state` are the only variables that outlive an iteration. Each lane has its own. */
divergence find_divergence(const scheduler *s, ir_list body, ir_expr *counter, ir_exprs state);

bool varies(const divergence *d, ir_expr *a);
/* Whether the lanes' elements follow each other in memory. */
bool is_consecutive(const divergence *d, const ir_stmt *access);
/* If they are 2 to 4 elements apart, as the fields of small records are, that number; otherwise 0. */
int near_stride(const divergence *d, const ir_stmt *access);

#endif
