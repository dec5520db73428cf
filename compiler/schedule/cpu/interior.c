#include "compiler/schedule/cpu/interior.h"

#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/edges.h"

typedef struct search {
    edges edges;
    ir_expr *counter; /* i64: stands in for the loop's */
} search;

/* Whether each assumption is at most a limit on the counter, and holds in the middle of the nest. */
static bool is_usable(const search *f)
{
    scheduler *s = f->edges.scheduler;
    const axis *a = ir_get(&f->edges.axes, f->counter);
    ir_expr *middle = ir_add(a->lower, ir_div(a->count, ir_like(a->count, 2)));
    IR_EACH (entry, f->edges.least.entries) {
        ir_expr *stride = poly_fixed_stride(entry.key, f->counter);
        if (!stride || stride->value.i == INT64_MIN)
            return false;
        ir_expr *holds_there = ir_le(entry.value, ir_replace(entry.key, f->counter, middle));
        if (!guess_typical(s, holds_there, true))
            return false;
    }
    return true;
}

static ir_expr *folded(search *f, ir_expr *a)
{
    if (!ir_uses(a, f->counter))
        return a;
    search tried = *f;
    tried.edges.least = ir_map_copy(a->module, &f->edges.least);
    ir_expr *simpler = fold_edges(&tried.edges, a);
    if (!is_usable(&tried))
        return a;
    *f = tried;
    return simpler;
}

/* A window that moves with the counter is counted from its own start, so that all lanes agree on it. */
static void count_from_start(const search *f, ir_stmt *loop)
{
    ir_expr *length = poly_simplify(ir_sub(in_64_bits(loop->upper), in_64_bits(loop->lower)));
    if (!ir_uses(loop->lower, f->counter) || ir_may_trap(loop->lower) || length->op != IR_CONST ||
        length->value.i != (int32_t)length->value.i)
        return;
    ir_expr *step = ir_fresh(loop->var);
    ir_rewrite(loop->body, ir_replacing(loop->var, ir_add(loop->lower, step)));
    loop->var = step;
    loop->lower = ir_like(step, 0);
    loop->upper = ir_cast(step->type, length);
}

static void fold_list(search *f, ir_list *list)
{
    ir_list kept = {0};
    IR_EACH (stmt, *list) {
        IR_EACH_OPERAND (operand, stmt)
            *operand = folded(f, *operand);
        if (stmt->kind == IR_IF && stmt->condition->op == IR_CONST) {
            ir_list arm = stmt->condition->value.u ? stmt->body : stmt->otherwise;
            fold_list(f, &arm);
            ir_extend(&kept, arm);
            continue;
        }
        if (stmt->kind == IR_FOR) {
            count_from_start(f, stmt);
            ir_append(&f->edges.loops, stmt);
        }
        fold_list(f, &stmt->body);
        fold_list(f, &stmt->otherwise);
        f->edges.loops.count -= stmt->kind == IR_FOR;
        ir_append(&kept, stmt);
    }
    *list = kept;
}

/* Narrows it to the counters for which `a` is at least `least`. */
static void narrow(interior *in, ir_expr *counter, ir_expr *a, ir_expr *least)
{
    int64_t stride = poly_stride(a, counter)->value.i;
    ir_expr *zero = ir_like(a, 0), *room = ir_sub(ir_replace(a, counter, zero), least);
    if (stride > 0)
        in->lower = ir_max(in->lower, ir_unary(IR_NEG, ir_divide_down(room, ir_like(room, stride))));
    else if (stride < 0)
        in->upper = ir_min(in->upper, ir_plus(ir_divide_down(room, ir_like(room, -stride)), 1));
    else
        in->upper =
            ir_min(in->upper, ir_select(ir_le(zero, room), ir_like(a, INT64_MAX), ir_like(a, INT64_MIN)));
}

interior find_interior(scheduler *s, const ir_stmt *loop, const axis *along)
{
    search f = {{.scheduler = s, .varying = ir_assigned_vars(loop->body)},
                ir_var(s->module, IR_I64, loop->var->name)};
    ir_put(s->module, &f.edges.axes, f.counter, along);

    interior in = {.lower = ir_i64(s->module, INT64_MIN), .upper = ir_i64(s->module, INT64_MAX)};
    ir_clone(&in.body, loop->body, with_counter(loop->var, f.counter));
    fold_list(&f, &in.body);
    ir_rewrite(in.body, ir_replacing(f.counter, ir_cast(IR_I64, loop->var)));
    IR_EACH (entry, f.edges.least.entries)
        narrow(&in, f.counter, entry.key, entry.value);
    in.has_edges = f.edges.least.entries.count > 0;
    return in;
}
