/* Which values selectors can have together. */
#ifndef TORNADO_NORMALISE_FEASIBLE_H
#define TORNADO_NORMALISE_FEASIBLE_H

#include "compiler/normalise/pass.h"

typedef struct norm_site {
    ir_exprs selectors;
    IR_VECTOR(ir_exprs) cases; /* a constant for each selector */
    bool is_unknown;
} norm_site;

/* `sites` maps statements to sites, whose cases this fills in: all that can occur just before the statement,
 * and as few others as it can. */
void norm_find_cases(normaliser *n, const ir_map *sites);

#endif
