/* Arrays that a loop only accumulates into, as in bins[key[i]] += w. Its iterations may then meet at an
 * element, provided that each update is made whole. */
#ifndef TORNADO_ANALYSIS_BINS_H
#define TORNADO_ANALYSIS_BINS_H

#include "compiler/analysis/reduction.h"

typedef struct bins {
    ir_array *array;
    reduction update; /* of kind REDUCE_OPERATOR or REDUCE_BEST; its variable gives the elements' type */
} bins;
typedef IR_VECTOR(bins) bins_list;

/* Whether each load of the array in `body` only feeds one kind of update, stored to the same place.
 * `outliving` are the loop's other reductions. */
bool find_bins(ir_list body, ir_array *array, reductions outliving, bins *found);

#endif
