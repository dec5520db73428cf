/* Variables that pass from one iteration to the next in such a way that partial results can be combined. */
#ifndef TORNADO_ANALYSIS_REDUCTION_H
#define TORNADO_ANALYSIS_REDUCTION_H

#include "compiler/ir/ir.h"

typedef enum reduction_kind {
    REDUCE_NOTHING,  /* it keeps its value */
    REDUCE_OPERATOR, /* var = var op x, for IR_ADD, IR_MUL, the bitwise operations, and minima and maxima */
    REDUCE_TRUTH,    /* var = var && x, or ||, where var need not be 0 or 1 at first */
    REDUCE_BEST,     /* if (x < var) var = x, for IR_FMIN; or >, for IR_FMAX. A NaN never wins or loses. */
    REDUCE_FOLLOWER, /* set when `key` improves; with no key, it ends with the last value that it was given */
} reduction_kind;

typedef struct reduction {
    ir_expr *var;
    reduction_kind kind;
    ir_op op;        /* for a follower, its key's */
    ir_expr *key;    /* another reduction's variable */
    bool takes_ties; /* an equal x counts as better */
} reduction;
typedef IR_VECTOR(reduction) reductions;

/* Finds how one pass through `body` changes each of `vars`. Returns NULL, or one that is no reduction.
 * `risky` holds the statements that must not run unless the task would have run them. */
ir_expr *find_reductions(ir_list body, ir_exprs vars, const ir_map *risky, reductions *found);

bool has_followers(reductions all);
/* merge.c */

/* Whether x should replace `best`. */
ir_expr *improves(const reduction *r, ir_expr *x, ir_expr *best);
/* Combines two partial results of a REDUCE_OPERATOR or a REDUCE_BEST. */
ir_expr *merge_values(const reduction *r, ir_expr *a, ir_expr *b);
/* The partial result of no iterations. `initial` is the variable's value before the loop. */
ir_expr *neutral_value(const reduction *r, ir_expr *initial);
/* Combines two partial results that started from that. For any kind but followers. */
ir_expr *merge_results(const reduction *r, ir_expr *initial, ir_expr *a, ir_expr *b);

#endif
