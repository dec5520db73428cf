/* Puts parallel loops outside the loops that run in order.
 *
 * for k { for j { c[j] += ... } } passes over c once for each k, and needs a launch each time. With the loops
 * exchanged, each element is summed in a register, and j joins the parallel loops around it. */
#include "compiler/schedule/restructure/restructurer.h"

/* A body that ends in a loop, perhaps under tests. */
typedef struct ending {
    ir_list prefix; /* all that stands before it, but the tests */
    ir_stmt *test;  /* the innermost, or NULL */
    ir_stmt *inner;
} ending;

static ending ending_of(ir_list body)
{
    ending e = {0};
    for (;; body = e.inner->body, e.test = e.inner) {
        ir_extend(&e.prefix, ir_slice(body, 0, body.count - 1));
        e.inner = ir_last(body);
        if (!e.inner || e.inner->kind != IR_IF || e.inner->otherwise.count)
            return e;
    }
}

/* 0 or 1 if the bound is so far past the outer counter, and otherwise -1. */
static int distance_from(ir_expr *bound, const ir_stmt *outer)
{
    return bound == outer->var ? 0 : bound == ir_plus(outer->var, 1) ? 1 : -1;
}

static bool is_triangular(const ir_stmt *outer, const ir_stmt *inner)
{
    return ir_uses(inner->lower, outer->var) || ir_uses(inner->upper, outer->var);
}

/* A box will do, and so will a triangle. */
static bool has_simple_bounds(const ir_stmt *outer, ending e)
{
    const ir_stmt *inner = e.inner;
    ir_map varying = ir_assigned_vars(e.prefix);
    int diagonals = 0;
    for (int i = 0; i < 2; i++) {
        ir_expr *bound = inner->operands[i];
        bool is_diagonal = distance_from(bound, outer) >= 0;
        diagonals += is_diagonal;
        if (ir_may_trap(bound) || ir_may_trap(outer->operands[i]) || ir_uses_any(bound, &varying) ||
            (!is_diagonal && ir_uses(bound, outer->var)))
            return false;
    }
    return diagonals < 2;
}

/* Whether the inner loop is parallel even around `outer`. So must those inside it be, or they would be shut
 * in where they were launched before. `when` holds the loops between them still. */
static bool goes_outside(restructurer *r, const ir_stmt *outer, ending e, ir_expr *when)
{
    ir_stmt *inner = e.inner;
    if (!is_plainly_parallel(r, inner) || !may_repeat(r, outer, e.prefix, inner->body) ||
        may_meet(r->model, outer, inner->body, inner->body, ir_and(when, differs(r, inner))))
        return false;
    bool has_more = false;
    IR_EACH_NESTED (stmt, inner->body)
        has_more = has_more || is_wide(r, stmt);
    return !has_more || is_inside_parallel(r) ||
           goes_outside(r, outer, ending_of(inner->body),
                        ir_and(when, ir_eq(inner->var, twin_of(r->model, inner->var))));
}

static bool pays(restructurer *r, const ir_stmt *outer, ir_list body, ending e)
{
    ir_map varying = ir_assigned_vars(e.prefix);
    ir_insert(r->module, &varying, outer->var);
    bool accumulates = true, has_bins = facts_of(r, outer)->is_parallel;
    IR_EACH_NESTED (stmt, body)
        if (ir_writes_memory(stmt))
            accumulates &= !ir_uses_any(stmt->offset, &varying) && !ir_get(&r->facts->unproven, stmt);
    bool is_straight = !e.test && !ir_contains(body, IR_LOOP) && !ir_contains(body, IR_BLOCK);
    if (accumulates && is_straight && is_side_of_product(r, body, outer, e.inner, NULL))
        return true;
    if (r->options->target->gpu_schedules)
        return (accumulates || !has_bins) && (!is_inside_parallel(r) || is_wide(r, e.inner));
    /* A core walks whole rows well. It only gains the other cores, and then walks strips of the rows. */
    return !has_bins && !e.test && !is_inside_parallel(r) && !is_triangular(outer, e.inner) &&
           is_wide(r, e.inner);
}

bool would_exchange(restructurer *r, const ir_stmt *loop, ir_list body)
{
    ending e = ending_of(body);
    if (!is_plainly_parallel(r, e.inner) || !has_simple_bounds(loop, e))
        return false;
    ir_map assigned = ir_assigned_vars(body);
    IR_EACH (outliving, facts_of(r, loop)->reductions)
        if (ir_get(&assigned, outliving.var))
            return false;
    return pays(r, loop, body, e) && goes_outside(r, loop, e, ir_bool(r->module, true));
}

static void note_exchange(restructurer *r, ir_stmt *outer, ir_stmt *inner)
{
    ir_note_change(inner, ir_format(r->module, "moved outside %s", name_of_loop(outer)));
    ir_note_change(outer, ir_format(r->module, "moved inside %s", name_of_loop(inner)));
}

/* Makes the diagonal bound the outer loop's. It rests on that loop running at all, so this returns the list,
 * under a test, where the nest belongs. */
static ir_list *turn_triangle(ir_stmt *outer, ir_stmt *inner, ir_list *out)
{
    out = &ir_if(out, ir_lt(outer->lower, outer->upper))->body;
    int from = distance_from(inner->lower, outer), to = distance_from(inner->upper, outer);
    if (from >= 0) {
        inner->lower = ir_plus(outer->lower, from);
        outer->upper = ir_min(outer->upper, ir_plus(inner->var, 1 - from));
    } else {
        inner->upper = ir_plus(outer->upper, to - 1);
        outer->lower = ir_max(outer->lower, ir_plus(inner->var, 1 - to));
    }
    return out;
}

bool exchange_loops(restructurer *r, ir_stmt *outer, ir_list *out)
{
    if (!meets_in_memory(r, outer) || !would_exchange(r, outer, outer->body))
        return false;
    ending e = ending_of(outer->body);
    ir_stmt *inner = e.inner, *holder = e.test ?: outer;
    note_exchange(r, outer, inner);
    if (is_triangular(outer, inner))
        out = turn_triangle(outer, inner, out);
    holder->body.count--;
    ir_extend(&holder->body, inner->body);
    inner->body = ir_only(outer);
    ir_append(out, inner);
    return true;
}

/* Where each row of a triangle needs those above it, and each element those to its left, neither loop is
 * parallel. But the elements of a column may be, below the diagonal. What ends row i then starts column i:
 *
 *   for i { for j < i { A(i, j) }  B(i) }   becomes   for j { B(j)  for i > j { A(i, j) } } */
bool exchange_triangle(restructurer *r, ir_stmt *outer, ir_list *out)
{
    ir_stmt *inner = outer->body.count ? outer->body.items[0] : NULL;
    if (!meets_in_memory(r, outer) || !meets_in_memory(r, inner) || is_inside_parallel(r) ||
        facts_of(r, outer)->reductions.count || facts_of(r, inner)->reductions.count)
        return false;
    ir_list a = inner->body, b = ir_slice(outer->body, 1, outer->body.count);
    int past = distance_from(inner->upper, outer);
    if (past < 0 || (past && b.count) || inner->lower != outer->lower || ir_may_trap(outer->upper))
        return false;
    ir_expr *i = outer->var, *j = inner->var, *later_j = twin_of(r->model, j);
    ir_expr *would_pass = ir_or(ir_lt(later_j, j), ir_and(ir_eq(later_j, j), ir_lt(j, i)));
    if (may_meet(r->model, outer, a, a, ir_and(advances(r, outer), would_pass)) ||
        may_meet(r->model, outer, b, a, ir_and(advances(r, outer), ir_lt(later_j, i))))
        return false;

    note_exchange(r, outer, inner);
    /* The user vouched for the iterations of a row, and for whole rows. */
    ir_stmt *both[] = {outer, inner};
    for (int k = 0; k < 2; k++)
        both[k]->mark = both[k]->mark == IR_MARK_INDEPENDENT ? IR_MARK_PARALLEL : both[k]->mark;

    inner->upper = outer->upper;
    inner->body = (ir_list){0};
    ir_clone(&inner->body, b, ir_replacing(i, j));
    outer->lower = ir_plus(j, 1 - past);
    outer->body = a;
    ir_append(&inner->body, outer);
    ir_append(out, inner);
    return true;
}
