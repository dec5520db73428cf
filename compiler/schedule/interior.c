#include "compiler/schedule/interior.h"

#include "compiler/analysis/polynomial.h"

typedef struct range {
    ir_expr *least, *most; /* i64 */
} range;

typedef struct search {
    scheduler *scheduler;
    ir_expr *counter;
    ir_map samples[2]; /* the values of all counters, at two points well inside */
    ir_map assigned;   /* in the loop */
    ir_map ranges;     /* of the inner loops around this place, by their counters in 64 bits */
    ir_map demands;    /* the expressions that must not be negative */
    interior found;
} search;

ir_expr *in_64_bits(ir_expr *a)
{
    if (a->op == IR_CAST && a->type == IR_I64 && a->operands[0]->type == IR_I32)
        return in_64_bits(a->operands[0]);
    if (a->op != IR_ADD && a->op != IR_SUB && a->op != IR_MUL && a->op != IR_NEG)
        return ir_cast(IR_I64, a);
    ir_expr *operands[] = {in_64_bits(a->operands[0]), in_64_bits(a->operands[a->count - 1])};
    return ir_rebuild(a, operands);
}

/* Its least value over the inner loops, or NULL. */
static ir_expr *least_of(const search *f, ir_expr *a)
{
    ir_expr *least = ir_like(a, 0);
    IR_EACH (t, poly_of(a).terms) {
        ir_expr *product = poly_monomial(a->module, t);
        const range *r = ir_get(&f->ranges, product);
        if (r)
            product = t.coefficient > 0 ? r->least : r->most;
        if (ir_uses_any(product, &f->assigned) || ir_may_trap(product))
            return NULL;
        least = ir_add(least, ir_times(product, t.coefficient));
    }
    return poly_simplify(least);
}

/* Narrows the interior to where `a` is not negative, if that leaves most of it. */
static bool demand(search *f, ir_expr *a)
{
    ir_expr *least = least_of(f, a), *stride = least ? poly_stride(least, f->counter) : NULL;
    if (!stride || !(ir_equals(stride, 1) || ir_equals(stride, -1)))
        return false;
    ir_expr *zero = ir_like(a, 0), *holds_inside = ir_bool(a->module, true);
    for (int i = 0; i < 2; i++)
        holds_inside = ir_and(holds_inside, ir_le(zero, ir_substitute(least, &f->samples[i])));
    if (!guess(f->scheduler->known, holds_inside, false))
        return false;
    if (!ir_insert(a->module, &f->demands, least))
        return true;
    interior *in = &f->found;
    ir_expr *rest = ir_replace(least, f->counter, ir_like(f->counter, 0));
    if (ir_equals(stride, 1))
        in->lower = ir_max(in->lower ?: ir_unary(IR_NEG, rest), ir_unary(IR_NEG, rest));
    else
        in->upper = ir_min(in->upper ?: ir_plus(rest, 1), ir_plus(rest, 1));
    in->has_edges = true;
    return true;
}

static ir_expr *decide(search *f, ir_expr *a)
{
    ir_expr *x = a->operands[0], *y = a->operands[1];
    ir_expr *rise = ir_sub(in_64_bits(y), in_64_bits(x)), *fall = ir_unary(IR_NEG, rise);
    if (a->op == IR_MIN || a->op == IR_MAX)
        return demand(f, rise) ? (a->op == IR_MIN ? x : y) : demand(f, fall) ? (a->op == IR_MIN ? y : x) : a;
    bool tests_equality = a->op == IR_EQ || a->op == IR_NE;
    if (demand(f, ir_plus(rise, a->op == IR_LE ? 0 : -1)))
        return ir_bool(a->module, a->op != IR_EQ);
    if (demand(f, ir_plus(fall, a->op == IR_LE || tests_equality ? -1 : 0)))
        return ir_bool(a->module, a->op == IR_NE);
    return a;
}

/* A wrap around a period, which leaves the interior as it is, or shifts all of it. */
static ir_expr *unwrap(search *f, ir_expr *a)
{
    ir_expr *period = in_64_bits(a->operands[1]);
    for (int turns = 0; turns < 2; turns++) {
        ir_expr *rest = turns ? ir_sub(a->operands[0], a->operands[1]) : a->operands[0];
        search tried = *f;
        tried.demands = ir_map_copy(a->module, &f->demands);
        if (demand(&tried, in_64_bits(rest)) &&
            demand(&tried, ir_plus(ir_sub(period, in_64_bits(rest)), -1))) {
            *f = tried;
            return rest;
        }
    }
    return a;
}

static ir_expr *simplified(search *f, ir_expr *a)
{
    if (!a->count || !ir_uses(a, f->counter))
        return a;
    ir_expr *operands[3] = {a, a, a};
    for (int i = 0; i < a->count; i++)
        operands[i] = simplified(f, a->operands[i]);
    ir_expr *rebuilt = ir_rebuild(a, operands);
    if (rebuilt->op == IR_CAST && rebuilt->type == IR_I64 && rebuilt->operands[0]->type == IR_I32)
        return in_64_bits(rebuilt);
    if (rebuilt->count != 2 || (rebuilt->operands[0]->type != IR_I32 && rebuilt->operands[0]->type != IR_I64))
        return rebuilt;
    if (ir_ops[rebuilt->op].form == IR_COMPARISON || rebuilt->op == IR_MIN || rebuilt->op == IR_MAX)
        return decide(f, rebuilt);
    return rebuilt->op == IR_REM && ir_uses(rebuilt->operands[0], f->counter) ? unwrap(f, rebuilt) : rebuilt;
}

/* A window that moves with the counter is counted from its own start, so that all lanes agree on it. */
static void count_from_start(search *f, ir_stmt *loop)
{
    ir_expr *length = poly_simplify(ir_sub(in_64_bits(loop->upper), in_64_bits(loop->lower)));
    if (!ir_uses(loop->lower, f->counter) || ir_uses(length, f->counter) || ir_may_trap(loop->lower) ||
        length->op != IR_CONST || length->value.i != (int32_t)length->value.i)
        return;
    ir_expr *step = ir_var(loop->module, loop->var->type, loop->var->name);
    ir_map moved = {0};
    ir_put(loop->module, &moved, loop->var, ir_add(loop->lower, step));
    ir_rewrite(loop->body, &moved);
    ir_insert(loop->module, &f->assigned, step);
    loop->var = step;
    loop->lower = ir_like(step, 0);
    loop->upper = ir_cast(step->type, length);
}

static void enter_loop(search *f, ir_stmt *loop)
{
    count_from_start(f, loop);
    ir_expr *least = least_of(f, in_64_bits(loop->lower));
    ir_expr *opposite = least_of(f, ir_sub(ir_i64(loop->module, 1), in_64_bits(loop->upper)));
    range *r = NULL;
    if (least && opposite) {
        r = IR_NEW(loop->module, range);
        *r = (range){least, ir_unary(IR_NEG, opposite)};
    }
    ir_put(loop->module, &f->ranges, ir_cast(IR_I64, loop->var), r);
}

static void simplify_list(search *f, ir_list *list)
{
    ir_list kept = {0};
    IR_EACH (stmt, *list) {
        IR_EACH_OPERAND (operand, stmt)
            *operand = simplified(f, *operand);
        if (stmt->kind == IR_IF && stmt->condition->op == IR_CONST) {
            ir_list arm = stmt->condition->value.u ? stmt->body : stmt->otherwise;
            simplify_list(f, &arm);
            ir_extend(&kept, arm);
            continue;
        }
        if (stmt->kind == IR_FOR)
            enter_loop(f, stmt);
        simplify_list(f, &stmt->body);
        simplify_list(f, &stmt->otherwise);
        ir_append(&kept, stmt);
    }
    *list = kept;
}

static void sample_axis(search *f, const axis *a)
{
    ir_expr *quarter = ir_div(a->count, ir_like(a->count, 4));
    ir_expr *places[] = {ir_add(a->lower, quarter), ir_plus(ir_sub(axis_upper(a), quarter), -1)};
    for (int i = 0; i < 2; i++)
        bind_counter(&f->samples[i], a->counter, ir_substitute(places[i], &f->samples[i]));
}

interior find_interior(scheduler *s, const ir_stmt *loop, const nest *n)
{
    search f = {.scheduler = s,
                .counter = loop->var,
                .samples = {ir_map_copy(s->module, &s->typical), ir_map_copy(s->module, &s->typical)},
                .assigned = ir_assigned_vars(loop->body)};
    axis own = axis_of((ir_stmt *)loop);
    for (int i = 0; i < (n ? n->axis_count : 1); i++)
        sample_axis(&f, n ? &n->axes[i] : &own);
    ir_list body = {0};
    ir_clone(&body, loop->body, NULL);
    simplify_list(&f, &body);
    f.found.body = body;
    return f.found;
}
