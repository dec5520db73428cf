/* The least and greatest value of an expression over a scope, as expressions of the inputs.
 *
 * i * n + j is not affine while n is free, so each stride's share is bounded on its own. */
#include "compiler/analysis/polynomial.h"
#include "compiler/analysis/scope.h"

static ir_expr *occupancy(scope *s)
{
    world *w = s->world;
    if (!s->occupied)
        s->occupied = set_occupancy(w->solver, set_copy(w->solver, s->domain));
    if (!s->occupied) {
        s->occupied = ir_bool(w->module, true);
        s->is_exact = false;
    }
    return s->occupied;
}

/* `a` is a sum of multiples of single unknown leaves. */
static range affine_range(scope *s, ir_expr *a)
{
    world *w = s->world;
    range *found = ir_get(&s->ranges, a);
    if (!found) {
        ir_map unknowns = {0};
        found = IR_NEW(w->module, range);
        if (!set_extremes(w->solver, scope_set(s, a, &unknowns), a, &found->lowest, &found->highest))
            found->lowest = NULL;
        found->is_tight = !unknowns.entries.count;
        ir_put(w->module, &s->ranges, a, found);
    }
    return *found;
}

/* Divides `p` by the number that leaves it with no common factor and a positive first term. */
static int64_t take_content(polynomial *p)
{
    int64_t content = 0;
    IR_EACH (t, p->terms) {
        if (t.coefficient == INT64_MIN)
            return 1;
        content = ir_gcd(t.coefficient < 0 ? -t.coefficient : t.coefficient, content);
    }
    if (!content)
        return 1;
    content *= p->terms.items[0].coefficient < 0 ? -1 : 1;
    for (int i = 0; i < p->terms.count; i++)
        p->terms.items[i].coefficient /= content;
    return content;
}

/* Maps each known stride to the affine expression that it multiplies, and returns the known rest. */
static ir_expr *split_by_stride(world *w, ir_expr *a, ir_map *shares)
{
    ir_map strides = {0};
    ir_expr *rest = poly_split(w->known, a, &strides);
    IR_EACH (entry, strides.entries) {
        polynomial stride = poly_of(entry.value);
        int64_t content = take_content(&stride);
        poly_accumulate(shares, poly_expr(stride), ir_times(entry.key, content));
    }
    return rest;
}

/* Constants would wrap as they are folded, where no evaluation could notice. NULL if so, or if `b` is. */
static ir_expr *exactly(ir_op op, ir_expr *a, ir_expr *b)
{
    bool wraps =
        b && a->op == IR_CONST && b->op == IR_CONST && overflows(op, (ir_value[]){a->value, b->value});
    return b && !wraps ? ir_binary(op, a, b) : NULL;
}

range scope_range(scope *s, ir_expr *a)
{
    world *w = s->world;
    ir_map shares = {0};
    ir_expr *rest = split_by_stride(w, a, &shares);
    range whole = {occupancy(s), rest, rest, shares.entries.count <= 1};
    for (int i = 0; i < shares.entries.count && !ir_equals(whole.occupied, 0); i++) {
        ir_expr *stride = shares.entries.items[i].key;
        range share = affine_range(s, poly_simplify(shares.entries.items[i].value));
        if (!share.lowest || !is_known(w->known, stride))
            return (range){.occupied = whole.occupied};
        bool rises = holds(w->known, ir_le(ir_like(stride, 0), stride));
        whole.lowest =
            exactly(IR_ADD, whole.lowest, exactly(IR_MUL, stride, rises ? share.lowest : share.highest));
        whole.highest =
            exactly(IR_ADD, whole.highest, exactly(IR_MUL, stride, rises ? share.highest : share.lowest));
        if (!whole.lowest || !whole.highest)
            return (range){.occupied = whole.occupied};
        whole.is_tight &= share.is_tight;
    }
    return whole;
}

static bool is_inside(precondition *known, range *r, ir_expr *lowest, ir_expr *highest)
{
    if (!r->lowest)
        return holds(known, ir_not(r->occupied));
    ir_expr *inside = ir_and(ir_le(lowest, r->lowest), ir_le(r->highest, highest));
    inside = ir_select(r->occupied, inside, ir_bool(lowest->module, true));
    if (!is_known(known, inside))
        r->lowest = r->highest = NULL;
    return holds(known, inside);
}

bool scope_is_within(scope *s, ir_expr *a, ir_expr *lowest, ir_expr *highest, range *found)
{
    *found = scope_range(s, a);
    if (is_inside(s->world->known, found, lowest, highest))
        return true;
    /* With the strides' values it is one affine expression, whose range is exact. That is no help if a
     * leaf is unknown, and it would tie the proof to these sizes. */
    ir_map unknowns = {0};
    set_drop(s->world->solver, scope_set(s, a, &unknowns));
    if (found->is_tight || unknowns.entries.count)
        return false;
    *found = scope_range(s, pin_factors(s->world, a));
    return is_inside(s->world->known, found, lowest, highest);
}
