/* Linear forms answer questions about differences. Signed arithmetic is not reassociated in the task itself,
 * as that could make it overflow.
 *
 * Unlike the polynomials of the analysis, which wrap in 64 bits, these are exact for integers of any type. */
#include <stdlib.h>

#include "compiler/normalise/pass.h"

static int64_t times(norm_linear *sum, int64_t a, int64_t b)
{
    int64_t result;
    sum->failed |= __builtin_mul_overflow(a, b, &result) || result == INT64_MIN;
    return result;
}

static void accumulate(norm_linear *sum, int64_t *total, int64_t more)
{
    sum->failed |= __builtin_add_overflow(*total, more, total) || *total == INT64_MIN;
}

static void add_term(norm_linear *sum, ir_expr *atom, int64_t factor)
{
    int at = 0;
    while (at < sum->count && sum->terms[at].atom != atom)
        at++;
    if (at == NORM_MAX_TERMS) {
        sum->failed = true;
        return;
    }
    if (at == sum->count) {
        sum->terms[sum->count].atom = atom;
        sum->terms[sum->count++].factor = 0;
    }
    accumulate(sum, &sum->terms[at].factor, factor);
    if (sum->terms[at].factor)
        return;
    sum->cancelled = true;
    for (sum->count--; at < sum->count; at++)
        sum->terms[at] = sum->terms[at + 1];
}

static bool is_i64_constant(ir_expr *a)
{
    return a->op == IR_CONST && (a->type != IR_U64 || a->value.i >= 0);
}

void norm_add_linear(normaliser *n, norm_linear *sum, ir_expr *a, int64_t factor)
{
    if (sum->failed || !factor)
        return;
    bool is_scaled = a->count == 2 && is_i64_constant(a->operands[1]) &&
                     (a->op == IR_MUL || (a->op == IR_SHL && a->operands[1]->value.u < 62));
    bool is_sum = a->op == IR_ADD || a->op == IR_SUB || a->op == IR_NEG || norm_is_integer_cast(a);
    if (is_i64_constant(a)) {
        accumulate(sum, &sum->constant, times(sum, a->value.i, factor));
    } else if (!(is_scaled || is_sum) || !norm_is_exact(n, a)) {
        add_term(sum, a, factor);
    } else if (is_scaled) {
        int64_t by = a->operands[1]->value.i;
        norm_add_linear(n, sum, a->operands[0], times(sum, factor, a->op == IR_MUL ? by : (int64_t)1 << by));
    } else {
        norm_add_linear(n, sum, a->operands[0], a->op == IR_NEG ? -factor : factor);
        if (a->count == 2)
            norm_add_linear(n, sum, a->operands[1], a->op == IR_SUB ? -factor : factor);
    }
}

norm_linear norm_difference(normaliser *n, ir_expr *a, ir_expr *b)
{
    norm_linear sum = {0};
    norm_add_linear(n, &sum, a, 1);
    norm_add_linear(n, &sum, b, -1);
    return sum;
}

norm_interval norm_linear_range(normaliser *n, const norm_linear *sum)
{
    const __int128 huge = (__int128)1 << 120;
    norm_interval total = {sum->constant, sum->constant};
    for (int i = 0; i < sum->count; i++) {
        norm_interval range = norm_range(n, sum->terms[i].atom);
        int64_t factor = sum->terms[i].factor;
        if (sum->failed || llabs(factor) > (int64_t)1 << 48)
            return (norm_interval){-huge, huge};
        total.low += factor * (factor > 0 ? range.low : range.high);
        total.high += factor * (factor > 0 ? range.high : range.low);
    }
    return sum->failed ? (norm_interval){-huge, huge} : total;
}

bool norm_is_one_safe_term(normaliser *n, const norm_linear *sum, ir_expr *a, ir_expr *b)
{
    if (sum->failed || sum->count != 1 || sum->terms[0].factor <= 0)
        return false;
    norm_linear term = {.count = 1, .terms = {sum->terms[0]}};
    norm_interval range = norm_linear_range(n, &term);
    ir_expr *product = norm_linear_expr(n, &term);
    return (range.low >= INT64_MIN && range.high <= INT64_MAX) || ir_uses(a, product) || ir_uses(b, product);
}

int64_t norm_linear_stride(const norm_linear *sum)
{
    int64_t divisor = sum->failed;
    for (int i = 0; i < sum->count && !sum->failed; i++)
        divisor = ir_gcd(divisor, llabs(sum->terms[i].factor));
    return divisor;
}

ir_expr *norm_linear_expr(normaliser *n, const norm_linear *sum)
{
    ir_expr *total = ir_i64(n->module, 0);
    for (int i = 0; i < sum->count; i++)
        if (sum->terms[i].factor > 0)
            total = ir_add(total, ir_times(ir_cast(IR_I64, sum->terms[i].atom), sum->terms[i].factor));
    total = ir_plus(total, sum->constant);
    for (int i = 0; i < sum->count; i++)
        if (sum->terms[i].factor < 0)
            total = ir_sub(total, ir_times(ir_cast(IR_I64, sum->terms[i].atom), -sum->terms[i].factor));
    return total;
}
