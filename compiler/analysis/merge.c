/* How the partial results of a reduction are combined: on a device, or by the host after a split. */
#include "compiler/analysis/reduction.h"

static ir_expr *computable(ir_expr *a)
{
    return a->type == IR_F16 ? ir_cast(IR_F32, a) : a;
}

ir_expr *improves(const reduction *r, ir_expr *x, ir_expr *best)
{
    bool wants_least = r->op == IR_MIN || r->op == IR_FMIN;
    return ir_binary(r->takes_ties ? IR_LE : IR_LT, computable(wants_least ? x : best),
                     computable(wants_least ? best : x));
}

ir_expr *merge_values(const reduction *r, ir_expr *a, ir_expr *b)
{
    if (r->kind == REDUCE_BEST)
        return ir_select(improves(r, b, a), b, a);
    return ir_cast(a->type, ir_binary(r->op, computable(a), computable(b)));
}

/* The initial value will do where counting it many times is harmless. */
ir_expr *neutral_value(const reduction *r, ir_expr *initial)
{
    if (r->kind != REDUCE_OPERATOR || (r->op != IR_ADD && r->op != IR_MUL && r->op != IR_XOR))
        return initial;
    return r->op == IR_ADD && ir_is_float(r->var->type) ? ir_float(r->var->module, r->var->type, -0.0)
                                                        : ir_like(r->var, r->op == IR_MUL);
}

ir_expr *merge_results(const reduction *r, ir_expr *initial, ir_expr *a, ir_expr *b)
{
    if (r->kind == REDUCE_TRUTH) /* Each is 0, 1, or untouched. */
        return ir_select(ir_eq(b, initial), a, ir_select(ir_eq(a, initial), b, ir_binary(r->op, a, b)));
    return r->kind == REDUCE_NOTHING ? a : merge_values(r, a, b);
}
