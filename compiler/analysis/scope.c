/* From C's integers and conditions to sets. */
#include "compiler/analysis/scope.h"

#include "compiler/analysis/polynomial.h"

/* A condition is left out if it would split a domain into more pieces, or if the domain has more leaves. */
enum {
    MAX_PIECES = 32,
    MAX_LEAVES = 64
};

/* Values */

static ir_expr *value_of(scope *s, ir_expr *a, bool trusts_signed);

static bool is_integer_cast(ir_expr *a)
{
    return a->op == IR_CAST && ir_is_integer(a->operands[0]->type);
}

static bool is_shift_by_constant(ir_expr *a)
{
    return a->operands[1]->op == IR_CONST && a->operands[1]->value.u < 48 &&
           a->operands[1]->value.i < 8 * (int64_t)ir_bytes(a->type);
}

static bool may_wrap(ir_expr *a)
{
    return ir_is_ring_operation(a) || is_integer_cast(a) || a->op == IR_NOT ||
           (a->op == IR_SHL && is_shift_by_constant(a));
}

/* Equal to `a` modulo the size of its type. */
static ir_expr *congruent(scope *s, ir_expr *a, bool trusts_signed)
{
    if (a->op == IR_CONST)
        return ir_cast(IR_I64, ir_cast(ir_integer_type(ir_bytes(a->type), true), a));
    if (!may_wrap(a))
        return ir_cast(IR_I64, a);
    if (a->op == IR_CAST && ir_bytes(a->operands[0]->type) < ir_bytes(a->type))
        return value_of(s, a->operands[0], trusts_signed);
    ir_expr *first = congruent(s, a->operands[0], trusts_signed);
    switch (a->op) {
    case IR_CAST:
        return first;
    case IR_NEG:
        return ir_unary(IR_NEG, first);
    case IR_NOT:
        return ir_sub(ir_like(first, -1), first);
    case IR_SHL:
        return ir_times(first, (int64_t)1 << a->operands[1]->value.i);
    default:
        return ir_binary(a->op, first, congruent(s, a->operands[1], trusts_signed));
    }
}

static bool fits(scope *s, ir_expr *a, ir_type type)
{
    ir_type widest = type == IR_U64 ? IR_I64 : type;
    return scope_is_within(s, a, ir_like(a, ir_lowest(type).i), ir_like(a, ir_highest(widest).i),
                           &(range){0});
}

/* Only a 64-bit expression can fail: a narrower one can stand as a leaf. */
static ir_expr *value_of(scope *s, ir_expr *a, bool trusts_signed)
{
    if (!may_wrap(a) && a->type != IR_U64)
        return ir_cast(IR_I64, a);
    if (trusts_signed && a->type == IR_I32 && ir_is_ring_operation(a)) {
        ir_expr *first = value_of(s, a->operands[0], true);
        return a->op == IR_NEG ? ir_unary(IR_NEG, first)
                               : ir_binary(a->op, first, value_of(s, a->operands[1], true));
    }
    ir_expr *wide = congruent(s, a, trusts_signed);
    bool only_widens = ir_is_widening(a) || (a->op == IR_CAST && a->operands[0]->type == IR_BOOL);
    if (only_widens || fits(s, wide, a->type))
        return wide;
    return ir_bytes(a->type) < 8 ? ir_cast(IR_I64, a) : NULL;
}

ir_expr *scope_value(scope *s, ir_expr *a)
{
    return value_of(s, a, false);
}

ir_expr *scope_offset(scope *s, ir_expr *offset)
{
    return congruent(s, offset, true);
}

ir_expr *pin_factors(world *w, ir_expr *a)
{
    ir_map values = {0};
    IR_EACH (t, poly_of(a).terms)
        for (int i = 0; i < t.degree && !is_known(w->known, poly_monomial(w->module, t)); i++)
            if (is_known(w->known, t.leaves[i]))
                ir_put(w->module, &values, t.leaves[i], pin(w->known, t.leaves[i]));
    if (!values.entries.count)
        return a;
    /* Only whole leaves: one that holds a pinned input keeps its name. */
    ir_expr *sum = ir_i64(w->module, 0);
    IR_EACH (t, poly_of(a).terms) {
        for (int i = 0; i < t.degree; i++)
            t.leaves[i] = ir_get(&values, t.leaves[i]) ?: (void *)t.leaves[i];
        sum = ir_add(sum, ir_times(poly_monomial(w->module, t), t.coefficient));
    }
    return sum;
}

/* Sets. Each function adds to `unknowns` what makes its set larger than the truth. */

static isl_set *with_definitions(scope *s, isl_set *set, ir_expr *a, ir_map *unknowns);

static isl_set *unknown(scope *s, ir_expr *a, ir_map *unknowns)
{
    ir_insert(a->module, unknowns, a);
    return set_everything(s->world->solver);
}

/* The value of `a` as a sum of single leaves, whose definitions are added to `set`; or NULL. */
static ir_expr *operand(scope *s, ir_expr *a, isl_set **set, ir_map *unknowns)
{
    ir_expr *value = scope_value(s, a);
    if (!value)
        return NULL;
    value = pin_factors(s->world, value);
    *set = with_definitions(s, *set, value, unknowns);
    return value;
}

static isl_set *comparison_set(scope *s, ir_expr *condition, ir_map *unknowns)
{
    solver *isl = s->world->solver;
    isl_set *set = set_everything(isl);
    ir_expr *a = operand(s, condition->operands[0], &set, unknowns);
    ir_expr *b = a ? operand(s, condition->operands[1], &set, unknowns) : NULL;
    if (!b)
        return set_and(isl, set, unknown(s, condition, unknowns));
    if (condition->op == IR_EQ)
        return set_and(isl, set, set_eq(isl, a, b));
    if (condition->op == IR_LE)
        return set_and(isl, set, set_le(isl, a, b));
    isl_set *unequal = set_not(isl, set_le(isl, b, a));
    if (condition->op == IR_NE)
        unequal = set_or(isl, unequal, set_not(isl, set_le(isl, a, b)));
    return set_and(isl, set, unequal);
}

/* i < min(a, b) is two constraints, where a leaf for the minimum would split the set in two. */
static ir_expr *without_extremes(ir_expr *condition)
{
    for (int side = 0; side < 2 && (condition->op == IR_LT || condition->op == IR_LE); side++) {
        ir_expr *extreme = condition->operands[side], *parts[2];
        if (extreme->op != (side ? IR_MIN : IR_MAX))
            continue;
        for (int i = 0; i < 2; i++)
            parts[i] = ir_binary(condition->op, side ? condition->operands[0] : extreme->operands[i],
                                 side ? extreme->operands[i] : condition->operands[1]);
        return ir_and(parts[0], parts[1]);
    }
    return condition;
}

static isl_set *condition_set(scope *s, ir_expr *condition, ir_map *unknowns)
{
    condition = without_extremes(condition);
    if (condition->op == IR_CONST)
        return (condition->value.u ? set_everything : set_nothing)(s->world->solver);
    bool is_negated = condition->op == IR_NOT;
    ir_expr *inner = is_negated ? condition->operands[0] : condition;
    if (ir_ops[inner->op].form == IR_COMPARISON && ir_is_integer(inner->operands[0]->type))
        return comparison_set(s, condition, unknowns);
    if (is_known(s->world->known, condition))
        return set_eq(s->world->solver, ir_cast(IR_I64, inner), ir_i64(inner->module, !is_negated));
    if (inner->op == IR_SELECT) {
        ir_expr *choice = inner->operands[0], *a = inner->operands[1], *b = inner->operands[2];
        ir_expr *first = ir_and(choice, is_negated ? ir_not(a) : a);
        return condition_set(s, ir_or(first, ir_and(ir_not(choice), is_negated ? ir_not(b) : b)), unknowns);
    }
    if (inner->op != IR_AND && inner->op != IR_OR)
        return unknown(s, condition, unknowns);
    isl_set *sides[2];
    for (int i = 0; i < 2; i++)
        sides[i] = condition_set(s, is_negated ? ir_not(inner->operands[i]) : inner->operands[i], unknowns);
    return ((inner->op == IR_AND) != is_negated ? set_and : set_or)(s->world->solver, sides[0], sides[1]);
}

static isl_set *choice_set(scope *s, ir_expr *leaf, ir_expr *condition, ir_expr *const *values,
                           ir_map *unknowns)
{
    isl_set *cases[2];
    for (int i = 0; i < 2; i++) {
        cases[i] = condition_set(s, i ? ir_not(condition) : condition, unknowns);
        ir_expr *value = operand(s, values[i], &cases[i], unknowns);
        cases[i] = set_and(s->world->solver, cases[i],
                           value ? set_eq(s->world->solver, leaf, value) : unknown(s, leaf, unknowns));
    }
    return set_or(s->world->solver, cases[0], cases[1]);
}

/* `leaf` is a quotient or a remainder of the first operand of `a`. */
static isl_set *division_set(scope *s, ir_expr *leaf, ir_expr *a, int64_t divisor, ir_map *unknowns)
{
    solver *isl = s->world->solver;
    isl_set *set = set_everything(isl);
    ir_expr *dividend = operand(s, a->operands[0], &set, unknowns);
    if (!dividend) {
        dividend = ir_var(a->module, IR_I64, "dividend");
        set = set_and(isl, set, unknown(s, leaf, unknowns));
        /* It may be 2^63 or more, and only a real division makes that a positive i64. */
        if (a->type == IR_U64 && divisor > 1)
            set = set_and(isl, set, set_le(isl, ir_like(leaf, 0), dividend));
    }
    bool is_quotient = a->op == IR_DIV || a->op == IR_SHR;
    ir_expr *quotient = is_quotient ? leaf : ir_var(a->module, IR_I64, "quotient"), *zero = ir_like(leaf, 0);
    ir_expr *remainder = ir_sub(dividend, ir_times(quotient, divisor));
    isl_set *rule = set_between(isl, zero, remainder, ir_like(leaf, divisor - 1));
    if ((a->op == IR_DIV || a->op == IR_REM) && ir_is_signed(a->type)) {
        isl_set *negative = set_between(isl, ir_like(leaf, 1 - divisor), remainder, zero);
        rule = set_or(isl, set_and(isl, rule, set_le(isl, zero, dividend)),
                      set_and(isl, negative, set_le(isl, dividend, ir_like(leaf, -1))));
    }
    if (!is_quotient)
        rule = set_forget(isl, set_and(isl, rule, set_eq(isl, leaf, remainder)), quotient);
    set = set_and(isl, set, rule);
    return dividend->op == IR_VAR && !ir_uses(a, dividend) ? set_forget(isl, set, dividend) : set;
}

/* The second operand, if it is known, positive and small enough to multiply by. Otherwise 0. */
static int64_t positive_operand(scope *s, ir_expr *a)
{
    precondition *known = s->world->known;
    int64_t value = is_known(known, a->operands[1]) ? glance(known, a->operands[1]) : 0;
    return value > 0 && value < (int64_t)1 << 48 ? pin(known, a->operands[1])->value.i : 0;
}

/* `leaf` is `a` with its lowest bit flipped: the other of two buffers, or of a pair of elements. */
static isl_set *partner_set(scope *s, ir_expr *leaf, ir_expr *a, ir_map *unknowns)
{
    ir_expr *is_even = ir_eq(ir_and(a, ir_like(a, 1)), ir_like(a, 0)), *wide = ir_cast(IR_I64, a);
    return choice_set(s, leaf, is_even, (ir_expr *[]){ir_plus(wide, 1), ir_plus(wide, -1)}, unknowns);
}

static isl_set *leaf_set(scope *s, ir_expr *leaf, ir_map *unknowns)
{
    solver *isl = s->world->solver;
    ir_expr *a = leaf->op == IR_CAST && !ir_is_float(leaf->operands[0]->type) ? leaf->operands[0] : leaf;
    if (ir_get(&s->world->counters, a) || is_known(s->world->known, leaf))
        return set_everything(isl);
    if (a->type == IR_BOOL)
        return choice_set(s, leaf, a, (ir_expr *[]){ir_like(leaf, 1), ir_like(leaf, 0)}, unknowns);
    if (a->op == IR_SELECT)
        return choice_set(s, leaf, a->operands[0], a->operands + 1, unknowns);
    if (a->op == IR_MIN || a->op == IR_MAX)
        return choice_set(s, leaf, ir_lt(a->operands[a->op == IR_MAX], a->operands[a->op == IR_MIN]),
                          a->operands, unknowns);

    if (a->op == IR_XOR && ir_equals(a->operands[1], 1))
        return partner_set(s, leaf, a->operands[0], unknowns);

    bool divides = a->op == IR_DIV || a->op == IR_REM || a->op == IR_SHR || a->op == IR_AND;
    int64_t by = divides ? positive_operand(s, a) : 0;
    if (by && (a->op == IR_DIV || a->op == IR_REM))
        return division_set(s, leaf, a, by, unknowns);
    if (by && a->op == IR_SHR && by < 48 && by < 8 * (int64_t)ir_bytes(a->type))
        return division_set(s, leaf, a, (int64_t)1 << by, unknowns);
    if (by && a->op == IR_AND && (by & (by + 1)) == 0)
        return division_set(s, leaf, a, by + 1, unknowns);

    isl_set *set = unknown(s, leaf, unknowns);
    if (by && a->op == IR_AND)
        return set_and(isl, set, set_between(isl, ir_like(leaf, 0), leaf, ir_like(leaf, by)));
    if (ir_bytes(a->type) == 8)
        return set;
    ir_expr *lowest = ir_like(leaf, ir_lowest(a->type).i), *highest = ir_like(leaf, ir_highest(a->type).i);
    return set_and(isl, set, set_between(isl, lowest, leaf, highest));
}

typedef struct definition {
    isl_set *set;
    ir_map unknowns;
} definition;

/* Intersects, unless `more` has failed or would make too many pieces. */
static isl_set *narrow(solver *isl, isl_set *set, isl_set *more, ir_expr *source, ir_map *unknowns)
{
    if (more && isl_set_n_basic_set(set) * isl_set_n_basic_set(more) <= MAX_PIECES)
        return set_and(isl, set, more);
    set_drop(isl, more);
    ir_insert(source->module, unknowns, source);
    return set;
}

static isl_set *with_definitions(scope *s, isl_set *set, ir_expr *a, ir_map *unknowns)
{
    world *w = s->world;
    ir_map seen = {0};
    IR_EACH (t, poly_of(a).terms) {
        int unknown_factors = 0;
        for (int i = 0; i < t.degree; i++) {
            ir_expr *leaf = t.leaves[i];
            unknown_factors += !is_known(w->known, leaf);
            if (!ir_insert(w->module, &seen, leaf))
                continue;
            definition *found = ir_get(&s->definitions, leaf);
            if (!found) {
                found = IR_NEW(w->module, definition);
                found->set = solver_keep(w->solver, leaf_set(s, leaf, &found->unknowns));
                ir_put(w->module, &s->definitions, leaf, found);
            }
            IR_EACH (entry, found->unknowns.entries)
                ir_insert(w->module, unknowns, entry.key);
            /* The leaf itself is unknown if any part of it is. */
            if (found->unknowns.entries.count)
                ir_insert(w->module, unknowns, leaf);
            set = narrow(w->solver, set, set_copy(w->solver, found->set), leaf, unknowns);
        }
        if (unknown_factors > 1)
            ir_insert(w->module, unknowns, poly_monomial(w->module, t));
    }
    return set;
}

isl_set *scope_set(scope *s, ir_expr *a, ir_map *unknowns)
{
    return with_definitions(s, set_copy(s->world->solver, s->domain), a, unknowns ? unknowns : &(ir_map){0});
}

/* Scopes */

static scope *new_scope(world *w, isl_set *domain, bool is_exact)
{
    scope *s = IR_NEW(w->module, scope);
    *s = (scope){.world = w, .domain = solver_keep(w->solver, domain), .is_exact = is_exact};
    return s;
}

scope *scope_of_task(world *w)
{
    return new_scope(w, set_everything(w->solver), true);
}

scope *scope_inexact(scope *outer)
{
    return outer->is_exact ? new_scope(outer->world, set_copy(outer->world->solver, outer->domain), false)
                           : outer;
}

static scope *narrowed(scope *outer, ir_expr *condition, ir_map *unknowns)
{
    solver *isl = outer->world->solver;
    isl_set *set = set_coalesce(isl, condition_set(outer, condition, unknowns));
    isl_set *domain = narrow(isl, set_copy(isl, outer->domain), set, condition, unknowns);
    return new_scope(outer->world, domain, outer->is_exact && !unknowns->entries.count);
}

scope *scope_where(scope *outer, ir_expr *condition)
{
    if (condition->op != IR_CONST && isl_set_dim(outer->domain, isl_dim_param) > MAX_LEAVES)
        return scope_inexact(outer);
    return narrowed(outer, condition, &(ir_map){0});
}

scope *scope_of_loop(scope *outer, ir_expr *counter, ir_expr *lower, ir_expr *upper)
{
    world *w = outer->world;
    ir_insert(w->module, &w->counters, counter);
    ir_map unknowns = {0};
    ir_expr *running = ir_and(ir_le(lower, counter), ir_lt(counter, upper));
    scope *inner = narrowed(outer, running, &unknowns);
    if (unknowns.entries.count || ir_uses_any(running, &w->loose_counters))
        ir_insert(w->module, &w->loose_counters, counter);
    return inner;
}
