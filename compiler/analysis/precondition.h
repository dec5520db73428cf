/* A proof must not outlive its arguments. The compiler learns about the real arguments only by asking here,
 * and each answer is kept as a term that later arguments must satisfy to use the same variant. */
#ifndef TORNADO_ANALYSIS_PRECONDITION_H
#define TORNADO_ANALYSIS_PRECONDITION_H

#include "compiler/ir/expr.h"

typedef struct precondition {
    ir_map inputs;    /* the variables that the host knows before the task runs */
    ir_value *values; /* theirs, by id */
    ir_map terms;     /* bool expressions of them, all true */
    bool is_last;     /* the variant must serve all sizes, so guesses about speed may add no term */
    bool is_large;    /* but none is small, so a tile that suits the present ones will do */
} precondition;

/* Whether it is a ring operation that overflows on these i64 operands. */
bool overflows(ir_op op, const ir_value *operands);
/* Like ir_fold and ir_evaluate, but false where i64 arithmetic overflows, or an integer can't hold a float.
 */
bool fold_exactly(ir_expr *a, const ir_value *operands, ir_value *result);
bool evaluate_exactly(ir_expr *a, const ir_value *variables, ir_value *result);

/* Whether `a` is made of inputs, and has a value. */
bool is_known(const precondition *known, ir_expr *a);
/* Its value, for a choice that is right either way: no term is kept. `a` is known. */
int64_t glance(const precondition *known, ir_expr *a);

/* Whether the condition is known and true. */
bool holds(precondition *known, ir_expr *condition);
/* `a` is a known integer. Returns it as a constant. */
ir_expr *pin(precondition *known, ir_expr *a);
/* Like `holds`, for a choice that affects only speed. Without an answer, gives `otherwise`. */
bool guess(precondition *known, ir_expr *condition, bool otherwise);
/* Like `pin`, for such a choice. Without an answer, gives `a`. */
ir_expr *prefer_constant(precondition *known, ir_expr *a);

#endif
