#include "compiler/analysis/polynomial.h"

/* A product that would have more terms stays a leaf. */
enum {
    MAX_TERMS = 128
};

static int compare(const term *a, const term *b)
{
    if (a->degree != b->degree)
        return b->degree - a->degree;
    for (int i = 0; i < a->degree; i++)
        if (a->leaves[i] != b->leaves[i])
            return b->leaves[i]->id - a->leaves[i]->id;
    return 0;
}

static int64_t wrapping_product(int64_t a, int64_t b)
{
    return (int64_t)((uint64_t)a * (uint64_t)b);
}

static void add_term(polynomial *p, term t)
{
    int at = 0;
    while (at < p->terms.count && compare(&p->terms.items[at], &t) < 0)
        at++;
    if (at == p->terms.count || compare(&p->terms.items[at], &t) != 0) {
        IR_PUSH(p->module, &p->terms, t);
        for (int i = p->terms.count - 1; i > at; i--)
            p->terms.items[i] = p->terms.items[i - 1];
        p->terms.items[at] = t;
    } else {
        term *same = &p->terms.items[at];
        same->coefficient = (int64_t)((uint64_t)same->coefficient + (uint64_t)t.coefficient);
    }
    if (p->terms.items[at].coefficient != 0)
        return;
    for (p->terms.count--; at < p->terms.count; at++)
        p->terms.items[at] = p->terms.items[at + 1];
}

static term term_product(term a, term b)
{
    term product = {.coefficient = wrapping_product(a.coefficient, b.coefficient)};
    for (int i = 0, j = 0; i < a.degree || j < b.degree; product.degree++) {
        bool from_a = j == b.degree || (i < a.degree && a.leaves[i]->id > b.leaves[j]->id);
        product.leaves[product.degree] = from_a ? a.leaves[i++] : b.leaves[j++];
    }
    return product;
}

static bool term_quotient(term a, term b, term *quotient)
{
    if (b.coefficient == -1 || a.coefficient % b.coefficient != 0)
        return false;
    *quotient = (term){.coefficient = a.coefficient / b.coefficient};
    int matched = 0;
    for (int i = 0; i < a.degree; i++) {
        if (matched < b.degree && a.leaves[i] == b.leaves[matched])
            matched++;
        else
            quotient->leaves[quotient->degree++] = a.leaves[i];
    }
    return matched == b.degree;
}

static int degree_of(polynomial p)
{
    return p.terms.count ? p.terms.items[0].degree : 0;
}

static bool add_product(polynomial *sum, ir_expr *product, int64_t factor)
{
    polynomial a = poly_of(product->operands[0]), b = poly_of(product->operands[1]);
    if (degree_of(a) + degree_of(b) > POLY_MAX_DEGREE || a.terms.count * b.terms.count > MAX_TERMS)
        return false;
    IR_EACH (x, a.terms) {
        x.coefficient = wrapping_product(x.coefficient, factor);
        IR_EACH (y, b.terms)
            add_term(sum, term_product(x, y));
    }
    return true;
}

static void add_multiple(polynomial *sum, ir_expr *a, int64_t factor)
{
    if (a->op == IR_CONST) {
        add_term(sum, (term){.coefficient = wrapping_product(a->value.i, factor)});
    } else if (a->op == IR_ADD || a->op == IR_SUB) {
        add_multiple(sum, a->operands[0], factor);
        add_multiple(sum, a->operands[1], wrapping_product(factor, a->op == IR_ADD ? 1 : -1));
    } else if (a->op == IR_NEG) {
        add_multiple(sum, a->operands[0], wrapping_product(factor, -1));
    } else if (a->op != IR_MUL || !add_product(sum, a, factor)) {
        add_term(sum, (term){.coefficient = factor, .degree = 1, .leaves = {a}});
    }
}

polynomial poly_of(ir_expr *a)
{
    polynomial p = {.module = a->module};
    add_multiple(&p, a, 1);
    return p;
}

ir_expr *poly_monomial(ir_module *module, term t)
{
    ir_expr *product = ir_i64(module, 1);
    for (int i = 0; i < t.degree; i++)
        product = ir_mul(product, t.leaves[i]);
    return product;
}

ir_expr *poly_expr(polynomial p)
{
    ir_expr *sum = ir_i64(p.module, 0);
    IR_EACH (t, p.terms)
        sum = ir_add(sum, ir_times(poly_monomial(p.module, t), t.coefficient));
    return sum;
}

int64_t poly_constant(polynomial p)
{
    const term *last = p.terms.count ? &p.terms.items[p.terms.count - 1] : NULL;
    return last && last->degree == 0 ? last->coefficient : 0;
}

ir_expr *poly_simplify(ir_expr *a)
{
    return poly_expr(poly_of(a));
}

void poly_divide(polynomial dividend, polynomial divisor, polynomial *quotient, polynomial *remainder)
{
    *quotient = *remainder = (polynomial){.module = dividend.module};
    IR_EACH (t, dividend.terms)
        add_term(remainder, t);
    /* Each step replaces one term by lower ones. */
    for (int at = 0; at < remainder->terms.count && divisor.terms.count;) {
        term factor;
        if (!term_quotient(remainder->terms.items[at], divisor.terms.items[0], &factor)) {
            at++;
            continue;
        }
        add_term(quotient, factor);
        factor.coefficient = wrapping_product(factor.coefficient, -1);
        IR_EACH (t, divisor.terms)
            add_term(remainder, term_product(factor, t));
    }
}

ir_expr *poly_divide_exactly(ir_expr *dividend, ir_expr *divisor)
{
    polynomial quotient, remainder;
    poly_divide(poly_of(dividend), poly_of(divisor), &quotient, &remainder);
    return remainder.terms.count ? NULL : poly_expr(quotient);
}

ir_expr *poly_stride(ir_expr *offset, ir_expr *counter)
{
    polynomial stride, rest;
    poly_divide(poly_of(offset), poly_of(ir_cast(IR_I64, counter)), &stride, &rest);
    ir_expr *result = poly_expr(stride);
    return ir_uses(result, counter) || ir_uses(poly_expr(rest), counter) ? NULL : result;
}

ir_expr *poly_fixed_stride(ir_expr *offset, ir_expr *counter)
{
    ir_expr *stride = poly_stride(offset, counter);
    return stride && stride->op == IR_CONST ? stride : NULL;
}

bool poly_has_stride(ir_expr *offset, ir_expr *counter, int64_t stride)
{
    ir_expr *found = poly_stride(offset, counter);
    return found && ir_equals(found, stride);
}

void poly_accumulate(ir_map *sums, ir_expr *key, ir_expr *more)
{
    ir_expr *sum = ir_get(sums, key);
    ir_put(key->module, sums, key, sum ? ir_add(sum, more) : more);
}

ir_expr *poly_split(const precondition *known, ir_expr *a, ir_map *strides)
{
    ir_expr *rest = ir_like(a, 0);
    IR_EACH (t, poly_of(a).terms) {
        ir_expr *stride = ir_like(a, t.coefficient), *varying = ir_like(a, 1);
        for (int i = 0; i < t.degree; i++) {
            ir_expr **product = is_known(known, t.leaves[i]) ? &stride : &varying;
            *product = ir_mul(*product, t.leaves[i]);
        }
        if (varying->op == IR_CONST)
            rest = ir_add(rest, stride);
        else
            poly_accumulate(strides, varying, stride);
    }
    return rest;
}

ir_expr *poly_is_multiple(const precondition *known, ir_expr *a, int64_t power_of_two)
{
    ir_map strides = {0};
    ir_expr *mask = ir_like(a, power_of_two - 1), *low_bits = ir_and(poly_split(known, a, &strides), mask);
    IR_EACH (entry, strides.entries)
        low_bits = ir_or(low_bits, ir_and(entry.value, mask));
    return ir_eq(low_bits, ir_like(a, 0));
}
