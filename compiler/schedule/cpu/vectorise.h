/* Runs neighbouring iterations of straight-line code in the lanes of vectors. */
#ifndef TORNADO_SCHEDULE_VECTORISE_H
#define TORNADO_SCHEDULE_VECTORISE_H

#include "compiler/ir/ir.h"

typedef struct vectoriser {
    int lanes;
    ir_map values; /* what stands for a variable: a vector, or a scalar if all lanes agree */
} vectoriser;

/* A vector, or a scalar if all lanes agree. */
ir_expr *vectorise_expr(const vectoriser *v, ir_expr *a);
/* Appends an assignment or a load for all lanes, to a new variable, and records it in `values`. */
void vectorise_stmt(vectoriser *v, ir_list *list, const ir_stmt *stmt);
/* As a vector in any case. */
ir_expr *in_all_lanes(const vectoriser *v, ir_expr *a);

#endif
