/* Identities that the constructors of expressions can't apply, because they need ranges. */
#include "compiler/normalise/pass.h"

/* Whether rebuilding the sum in any order is safe from overflow. */
static bool is_small(normaliser *n, const norm_linear *sum)
{
    __int128 magnitude = sum->constant < 0 ? -(__int128)sum->constant : sum->constant;
    for (int i = 0; i < sum->count; i++) {
        norm_linear term = {.count = 1, .terms = {sum->terms[i]}};
        norm_interval range = norm_linear_range(n, &term);
        magnitude += range.high > -range.low ? range.high : -range.low;
    }
    return !sum->failed && magnitude <= INT64_MAX;
}

/* For a sum whose value is known to be an i64. */
static bool can_rebuild(normaliser *n, const norm_linear *sum)
{
    bool is_one_term = sum->count == 1 && !sum->constant && sum->terms[0].factor > 0;
    return (is_one_term && !sum->failed) || is_small(n, sum);
}

static ir_expr *simpler_comparison(normaliser *n, ir_expr *a)
{
    ir_expr *x = a->operands[0], *y = a->operands[1];
    if (y->op == IR_CONST && x->op == IR_SELECT && x->operands[1]->op == IR_CONST &&
        x->operands[2]->op == IR_CONST)
        return ir_select(x->operands[0], ir_binary(a->op, x->operands[1], y),
                         ir_binary(a->op, x->operands[2], y));
    norm_interval left = norm_range(n, x), right = norm_range(n, y);
    norm_interval gap = {left.low - right.high, left.high - right.low};
    norm_linear difference = norm_difference(n, x, y);
    if (difference.cancelled)
        gap = norm_linear_range(n, &difference);
    if (gap.high < 0 || (a->op == IR_LE && gap.high == 0))
        return ir_bool(n->module, a->op != IR_EQ);
    if (gap.low > 0 || (a->op == IR_LT && gap.low == 0))
        return ir_bool(n->module, a->op == IR_NE);
    if (gap.low == gap.high)
        return ir_bool(n->module, a->op == IR_EQ);
    /* Pointers into one array share its address. The task never computes this difference, which might
     * overflow. */
    if (x->type == IR_I64 && difference.cancelled &&
        (is_small(n, &difference) || (!difference.constant && norm_is_one_safe_term(n, &difference, x, y))))
        return ir_binary(a->op, norm_linear_expr(n, &difference), ir_like(x, 0));
    return a;
}

static bool has_term(ir_expr *a, ir_op op, ir_expr *term)
{
    return a == term ||
           (a->op == op && (has_term(a->operands[0], op, term) || has_term(a->operands[1], op, term)));
}

static ir_expr *simpler_bool(normaliser *n, ir_expr *a)
{
    ir_expr *const *x = a->operands;
    if (ir_ops[a->op].form == IR_COMPARISON && ir_is_integer(x[0]->type))
        return simpler_comparison(n, a);
    if (a->op == IR_SELECT && ir_equals(x[1], false))
        return ir_and(ir_not(x[0]), x[2]);
    if (a->op == IR_SELECT && ir_equals(x[2], true))
        return ir_or(ir_not(x[0]), x[1]);
    if (a->op != IR_AND && a->op != IR_OR)
        return a;
    if (x[0] == ir_not(x[1]))
        return ir_bool(n->module, a->op == IR_OR);
    return has_term(x[0], a->op, x[1]) ? x[0] : has_term(x[1], a->op, x[0]) ? x[1] : a;
}

static ir_expr *simpler_cast(normaliser *n, ir_expr *a)
{
    ir_expr *from = a->operands[0];
    if (norm_is_integer_cast(from) && norm_is_exact(n, from))
        return ir_cast(a->type, from->operands[0]);
    return a;
}

/* As many low bits as its form shows to be zero. */
static int zero_bits(ir_expr *a)
{
    ir_expr *const *x = a->operands;
    if (a->op == IR_CONST)
        return a->value.u ? __builtin_ctzll(a->value.u) : 64;
    if (a->op == IR_SHL && x[1]->op == IR_CONST && x[1]->value.u < 8 * (uint64_t)ir_bytes(a->type))
        return zero_bits(x[0]) + (int)x[1]->value.i;
    if (a->op != IR_MUL && a->op != IR_ADD)
        return norm_is_integer_cast(a) ? zero_bits(x[0]) : 0;
    int first = zero_bits(x[0]), second = zero_bits(x[1]);
    return a->op == IR_MUL ? first + second : first < second ? first : second;
}

/* Whether `low` only has bits below those of `high`, as in (row << 4) | column. */
static bool fits_below(normaliser *n, ir_expr *low, ir_expr *high)
{
    norm_interval range = norm_range(n, low);
    int bits = range.low >= 0 && range.high <= INT32_MAX ? zero_bits(high) : 0;
    return bits && (bits > 31 || !(range.high >> bits));
}

static ir_expr *simpler_integer(normaliser *n, ir_expr *a)
{
    norm_interval range = norm_range(n, a);
    if (range.low == range.high && !ir_may_trap(a))
        return ir_like(a, (int64_t)range.low);
    ir_expr *const *x = a->operands;
    if (a->op == IR_CAST)
        return simpler_cast(n, a);
    if (a->op == IR_OR && (fits_below(n, x[1], x[0]) || fits_below(n, x[0], x[1])))
        return ir_add(x[0], x[1]);
    if (a->op == IR_MIN || a->op == IR_MAX) {
        if (norm_range(n, x[0]).high <= norm_range(n, x[1]).low)
            return x[a->op == IR_MAX];
        if (norm_range(n, x[1]).high <= norm_range(n, x[0]).low)
            return x[a->op == IR_MIN];
    }
    if (a->type == IR_I64 && a->op == IR_SUB) {
        norm_linear difference = norm_difference(n, x[0], x[1]);
        if (difference.cancelled && can_rebuild(n, &difference))
            return norm_linear_expr(n, &difference);
    }
    /* The difference of two pointers, in elements. */
    if (a->type == IR_I64 && a->op == IR_DIV && x[1]->op == IR_CONST && x[1]->value.i > 0) {
        norm_linear sum = {0};
        int64_t divisor = x[1]->value.i;
        norm_add_linear(n, &sum, x[0], 1);
        if (norm_linear_stride(&sum) % divisor || sum.constant % divisor)
            return a;
        sum.constant /= divisor;
        for (int i = 0; i < sum.count; i++)
            sum.terms[i].factor /= divisor;
        return can_rebuild(n, &sum) ? norm_linear_expr(n, &sum) : a;
    }
    return a;
}

ir_expr *norm_simplify_root(normaliser *n, ir_expr *a)
{
    if (!a->count || ir_lanes(a->type) > 1)
        return a;
    return a->type == IR_BOOL ? simpler_bool(n, a) : ir_is_integer(a->type) ? simpler_integer(n, a) : a;
}

ir_expr *norm_simplify(normaliser *n, ir_expr *a)
{
    ir_expr *operands[a->count + 1];
    for (int i = 0; i < a->count; i++)
        operands[i] = norm_simplify(n, a->operands[i]);
    return norm_simplify_root(n, ir_rebuild(a, operands));
}
