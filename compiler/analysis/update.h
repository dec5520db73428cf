/* Recognises an expression as one update of a reduction. */
#ifndef TORNADO_ANALYSIS_UPDATE_H
#define TORNADO_ANALYSIS_UPDATE_H

#include "compiler/analysis/reduction.h"

/* Which expressions depend on the old value of a reduced variable. */
typedef struct taint {
    ir_map sources; /* a variable, to the reduced one to blame for it */
    ir_map answers;
} taint;

bool is_tainted(taint *t, ir_expr *a);

/* Whether `a` is r->var after any number of updates of one kind, which must be the kind that `r` has, if it
 * has one yet. `values` holds what the other variables have become meanwhile. */
bool match_update(taint *t, const ir_map *values, ir_expr *a, reduction *r);

#endif
