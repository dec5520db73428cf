#include "compiler/schedule/edges.h"

#include "compiler/analysis/polynomial.h"

static bool is_index(ir_type type)
{
    return ir_is_integer(type) && ir_bytes(type) >= 4;
}

/* The same arithmetic in i64. It equals `a` if none of the `margins` that this adds is negative. */
static ir_expr *in_i64(ir_expr *a, ir_exprs *margins);

/* Only right in the low bits, as many as `a` has. */
static ir_expr *low_bits_in_i64(ir_expr *a, ir_exprs *margins)
{
    if (a->op == IR_ADD || a->op == IR_SUB || a->op == IR_MUL)
        return ir_binary(a->op, low_bits_in_i64(a->operands[0], margins),
                         low_bits_in_i64(a->operands[1], margins));
    if (a->op == IR_NEG)
        return ir_unary(IR_NEG, low_bits_in_i64(a->operands[0], margins));
    if (a->op == IR_CAST && is_index(a->operands[0]->type))
        return (ir_bytes(a->operands[0]->type) < ir_bytes(a->type) ? in_i64 : low_bits_in_i64)(a->operands[0],
                                                                                               margins);
    return ir_cast(IR_I64, a->op == IR_CONST ? ir_cast(ir_integer_type(ir_bytes(a->type), true), a) : a);
}

static ir_expr *in_i64(ir_expr *a, ir_exprs *margins)
{
    ir_expr *wide = poly_simplify(low_bits_in_i64(a, margins));
    if (ir_bytes(a->type) == 8 || wide != ir_cast(IR_I64, a)) {
        IR_PUSH(a->module, margins, ir_plus(wide, ir_is_signed(a->type) ? -(int64_t)INT32_MIN : 0));
        IR_PUSH(a->module, margins, ir_sub(ir_like(wide, INT32_MAX), wide));
    }
    return wide;
}

/* Its least value over the loops around it, or NULL. */
static ir_expr *least_of(const edges *in, ir_expr *margin, ir_exprs *margins)
{
    for (int i = in->loops.count - 1; i >= 0; i--) {
        const ir_stmt *loop = in->loops.items[i];
        ir_expr *stride = poly_fixed_stride(margin, loop->var);
        if (!stride)
            return NULL;
        if (ir_equals(stride, 0))
            continue;
        ir_expr *end =
            stride->value.i > 0 ? in_i64(loop->lower, margins) : ir_plus(in_i64(loop->upper, margins), -1);
        margin = poly_simplify(ir_replace(margin, ir_cast(IR_I64, loop->var), end));
    }
    return ir_uses_any(margin, &in->varying) || ir_may_trap(margin) ? NULL : margin;
}

/* Assumes that none is negative, if that can be tested ahead of the block. */
static bool assume(edges *in, ir_exprs margins)
{
    for (int i = 0; i < margins.count; i++) {
        ir_expr *least = least_of(in, margins.items[i], &margins);
        if (!least || (least->op == IR_CONST && least->value.i < 0))
            return false;
        margins.items[i] = least;
    }
    IR_EACH (margin, margins) {
        ir_expr *bound = ir_unary(IR_NEG, ir_like(margin, poly_constant(poly_of(margin))));
        ir_expr *varying = poly_simplify(ir_add(margin, bound)), *earlier = ir_get(&in->least, varying);
        if (varying->op != IR_CONST)
            ir_put(margin->module, &in->least, varying, earlier ? ir_max(earlier, bound) : bound);
    }
    return true;
}

/* Its sign in the middle of the nest, if it moves along one axis and is far from zero there; otherwise 0. */
static int usual_sign(const edges *in, ir_expr *difference)
{
    ir_expr *first = NULL;
    IR_EACH (entry, in->axes.entries) {
        if (ir_uses(difference, entry.key) && first)
            return 0;
        first = ir_uses(difference, entry.key) ? entry.key : first;
    }
    ir_expr *low = first ? least_of(in, difference, &(ir_exprs){0}) : NULL;
    ir_expr *stride = low ? poly_fixed_stride(low, first) : NULL;
    if (!stride)
        return 0;
    const axis *a = ir_get(&in->axes, first);
    ir_expr *middle = ir_replace(low, first, ir_add(a->lower, ir_div(a->count, ir_like(first, 2))));
    ir_expr *far = ir_div(a->count, ir_like(first, 4));
    /* Without sizes, an edge at a constant is at the start of the axis, and any other is at its end. */
    bool is_at_start = poly_simplify(ir_replace(low, first, ir_like(first, 0)))->op == IR_CONST;
    int likely = is_at_start == (stride->value.i > 0) ? 1 : -1;
    for (int sign = likely, tries = 0; tries < 2; sign = -sign, tries++)
        if (guess_typical(in->scheduler, ir_lt(far, ir_times(middle, sign)), sign == likely))
            return sign;

    return 0;
}

static ir_expr *fold_comparison(edges *in, ir_expr *a)
{
    ir_exprs margins = {0};
    ir_expr *left = in_i64(a->operands[0], &margins);
    ir_expr *gap = poly_simplify(ir_sub(in_i64(a->operands[1], &margins), left));
    int sign = usual_sign(in, gap);
    bool takes_ties = a->op == IR_MIN || a->op == IR_MAX || a->op == (sign > 0 ? IR_LE : IR_LT);
    IR_PUSH(a->module, &margins, ir_plus(ir_times(gap, sign), takes_ties ? 0 : -1));
    if (!sign || !assume(in, margins))
        return a;
    if (a->op == IR_MIN || a->op == IR_MAX)
        return a->operands[(a->op == IR_MIN) != (sign > 0)];
    return ir_bool(a->module, a->op == IR_NE || (a->op != IR_EQ && sign > 0));
}

/* As in (i + 1) % n, or (i + n - 1) % n. */
static ir_expr *fold_wrap(edges *in, ir_expr *a)
{
    ir_exprs margins = {0};
    ir_expr *rest = in_i64(a->operands[0], &margins), *period = in_i64(a->operands[1], &margins);
    for (int turns = 0; turns < 2; turns++, rest = poly_simplify(ir_sub(rest, period))) {
        ir_expr *room = poly_simplify(ir_plus(ir_sub(period, rest), -1));
        if (usual_sign(in, rest) <= 0 || usual_sign(in, room) <= 0)
            continue;
        IR_PUSH(a->module, &margins, rest);
        IR_PUSH(a->module, &margins, room);
        return assume(in, margins) ? ir_cast(a->type, rest) : a;
    }
    return a;
}

static ir_expr *fold_widening(edges *in, ir_expr *a)
{
    ir_exprs margins = {0};
    ir_expr *wide = in_i64(a->operands[0], &margins);
    /* A hash wraps everywhere. */
    IR_EACH (t, poly_of(wide).terms)
        if (t.degree && (t.coefficient > INT16_MAX || t.coefficient < INT16_MIN))
            return a;
    return assume(in, margins) ? ir_cast(a->type, wide) : a;
}

ir_expr *fold_edges(edges *in, ir_expr *a)
{
    if (!a->count || !ir_uses_any(a, &in->axes))
        return a;
    ir_expr *operands[IR_MAX_LANES];
    for (int i = 0; i < a->count; i++)
        operands[i] = fold_edges(in, a->operands[i]);
    a = ir_rebuild(a, operands);
    if (!a->count || !is_index(a->operands[0]->type))
        return a;
    if (ir_ops[a->op].form == IR_COMPARISON || a->op == IR_MIN || a->op == IR_MAX)
        return fold_comparison(in, a);
    if (a->op == IR_REM)
        return fold_wrap(in, a);
    bool widens = a->op == IR_CAST && is_index(a->type) && ir_bytes(a->operands[0]->type) < ir_bytes(a->type);
    return widens ? fold_widening(in, a) : a;
}

ir_expr *is_interior(const edges *in)
{
    ir_expr *all = ir_bool(in->scheduler->module, true);
    IR_EACH (entry, in->least.entries)
        all = ir_and(all, ir_le(entry.value, entry.key));
    return all;
}
