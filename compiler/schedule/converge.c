/* A device hangs, or goes wrong, if only some of a group's work-items reach a barrier. People write that all
 * the time, as an early return or a sub-group's own loop. Where it can't be ruled out, every work-item walks
 * through all the control flow that holds barriers, and those that would have been elsewhere skip the rest.
 */
#include "compiler/schedule/work_group.h"

static bool has_barrier(ir_stmt *stmt)
{
    return ir_contains(ir_only(stmt), IR_BARRIER);
}

/* What may differ between work-items: variables, and the statements within which control does. */
typedef struct divergence {
    ir_map vars, stmts;
    ir_list enclosing;
    bool has_grown;
} divergence;

static bool reads_varying(const divergence *d, ir_stmt *stmt)
{
    IR_EACH_OPERAND (operand, stmt)
        if (ir_uses_any(*operand, &d->vars))
            return true;
    return stmt->kind == IR_ATOMIC || stmt->kind == IR_SUBGROUP ||
           (stmt->kind == IR_LOAD && stmt->array->space == IR_PRIVATE);
}

/* An exit that only some take parts them from the others, all the way out to its block. */
static void spread_exit(divergence *d, const ir_stmt *escape)
{
    int first = d->enclosing.count - 1;
    bool is_divergent = false;
    for (; first >= 0 && d->enclosing.items[first] != escape->target; first--)
        is_divergent |= ir_get(&d->stmts, d->enclosing.items[first]) != NULL;
    for (int i = first < 0 ? 0 : first; i < d->enclosing.count && is_divergent; i++)
        d->has_grown |= ir_insert(escape->module, &d->stmts, d->enclosing.items[i]);
}

static void spread(divergence *d, ir_list list, bool is_divergent)
{
    IR_EACH (stmt, list) {
        bool varies = reads_varying(d, stmt);
        /* A counter is the same for all who are in its loop. */
        if (stmt->var && (varies || (is_divergent && stmt->kind != IR_FOR)))
            d->has_grown |= ir_insert(stmt->module, &d->vars, stmt->var);
        if (varies || (is_divergent && stmt->kind == IR_BARRIER))
            d->has_grown |= ir_insert(stmt->module, &d->stmts, stmt);
        if (stmt->kind == IR_EXIT)
            spread_exit(d, stmt);
        ir_append(&d->enclosing, stmt);
        spread(d, stmt->body, is_divergent || ir_get(&d->stmts, stmt));
        spread(d, stmt->otherwise, is_divergent || ir_get(&d->stmts, stmt));
        d->enclosing.count--;
    }
}

typedef struct convergence {
    ir_module *module;
    ir_map unsteady; /* the variables that a waiting work-item may hold another value of */
    ir_expr *item;
    ir_expr *waiting; /* 0 while a work-item is active; otherwise the number of the place where it wakes */
    ir_map places;    /* a BLOCK to the number of its end */
    int place_count;
    ir_array *vote;
} convergence;

static ir_expr *new_place(convergence *c)
{
    return ir_like(c->waiting, ++c->place_count);
}

static ir_expr *is_active(const convergence *c)
{
    return ir_eq(c->waiting, ir_like(c->waiting, 0));
}

static void wait_if(const convergence *c, ir_list *list, ir_expr *condition, ir_expr *place)
{
    ir_assign(&ir_if(&ir_if(list, is_active(c))->body, condition)->body, c->waiting, place);
}

static void wake_at(const convergence *c, ir_list *list, ir_expr *place)
{
    ir_assign(list, c->waiting, ir_select(ir_eq(c->waiting, place), ir_like(place, 0), c->waiting));
}

static void emit_run(const convergence *c, ir_list *list, ir_list *run)
{
    if (!run->count)
        return;
    ir_stmt *end = ir_emit(c->module, &ir_if(list, is_active(c))->body, IR_BLOCK);
    end->body = *run;
    IR_EACH (escape, ir_escapes(*run))
        set_and_exit(escape, c->waiting, ir_get(&c->places, escape->target), end);
    *run = (ir_list){0};
}

static void leave_when_all_wait(const convergence *c, ir_list *list, ir_stmt *end)
{
    ir_expr *offset = ir_i64(c->module, 0), *any = ir_var(c->module, IR_I32, "any");
    ir_emit(c->module, list, IR_BARRIER);
    ir_store(&ir_if(list, ir_eq(c->item, ir_like(any, 0)))->body, c->vote, offset, ir_like(any, 0));
    ir_emit(c->module, list, IR_BARRIER);
    ir_store(&ir_if(list, is_active(c))->body, c->vote, offset, ir_like(any, 1));
    ir_emit(c->module, list, IR_BARRIER);
    ir_load(list, any, c->vote, offset);
    ir_exit(&ir_if(list, ir_eq(any, ir_like(any, 0)))->body, end);
}

static void predicate(convergence *c, ir_list *list, ir_list from);

static void predicate_loop(convergence *c, ir_list *list, ir_stmt *loop)
{
    bool counts = loop->kind == IR_FOR;
    ir_expr *runs = counts ? ir_lt(loop->lower, loop->upper) : NULL;
    if (runs && !ir_uses_any(runs, &c->unsteady) && !ir_may_trap(runs)) {
        ir_put(c->module, &c->unsteady, loop->var, NULL);
        ir_list body = loop->body;
        loop->body = (ir_list){0};
        predicate(c, &loop->body, body);
        ir_append(list, loop);
        return;
    }
    ir_expr *after = new_place(c);
    if (counts)
        ir_assign(&ir_if(list, is_active(c))->body, loop->var, loop->lower);
    ir_stmt *end = ir_emit(c->module, list, IR_BLOCK);
    ir_list *body = &ir_emit(c->module, &end->body, IR_LOOP)->body;
    if (counts)
        wait_if(c, body, ir_le(loop->upper, loop->var), after);
    leave_when_all_wait(c, body, end);
    predicate(c, body, loop->body);
    if (counts)
        ir_assign(&ir_if(body, is_active(c))->body, loop->var, ir_plus(loop->var, 1));
    wake_at(c, list, after);
}

static void predicate_control(convergence *c, ir_list *list, ir_stmt *stmt)
{
    if (ir_is_loop(stmt)) {
        predicate_loop(c, list, stmt);
        return;
    }
    ir_expr *end = new_place(c);
    ir_put(c->module, &c->places, stmt, end);
    ir_expr *otherwise = stmt->kind == IR_IF ? new_place(c) : NULL;
    if (otherwise)
        wait_if(c, list, ir_not(stmt->condition), otherwise);
    predicate(c, list, stmt->body);
    if (otherwise) {
        wait_if(c, list, ir_bool(c->module, true), end);
        wake_at(c, list, otherwise);
        predicate(c, list, stmt->otherwise);
    }
    wake_at(c, list, end);
}

static void predicate(convergence *c, ir_list *list, ir_list from)
{
    ir_list run = {0};
    IR_EACH (stmt, from) {
        if (!has_barrier(stmt)) {
            ir_append(&run, stmt);
            continue;
        }
        emit_run(c, list, &run);
        if (stmt->kind == IR_BARRIER)
            ir_append(list, stmt);
        else
            predicate_control(c, list, stmt);
    }
    emit_run(c, list, &run);
}

void converge_barriers(scheduler *s, work_group *g)
{
    divergence d = {.has_grown = true};
    for (int i = 0; i < g->axis_count; i++)
        ir_insert(s->module, &d.vars, g->axes[i].counter);
    while (d.has_grown) {
        d.has_grown = false;
        spread(&d, g->body, false);
    }
    bool diverges = false;
    IR_EACH (entry, d.stmts.entries)
        diverges |= ((ir_stmt *)entry.key)->kind == IR_BARRIER;
    if (!diverges)
        return;

    convergence c = {.module = s->module,
                     .unsteady = ir_assigned_vars(g->body),
                     .item = g->item,
                     .waiting = ir_var(s->module, IR_I32, "waiting"),
                     .vote = ir_array_new(s->module, IR_LOCAL, "vote", 4, 4)};
    for (int i = 0; i < g->axis_count; i++)
        ir_insert(s->module, &c.unsteady, g->axes[i].counter);
    ir_list body = {0};
    ir_declare(s->module, &body, c.vote);
    ir_assign(&body, c.waiting, ir_like(c.waiting, 0));
    predicate(&c, &body, g->body);
    g->body = body;
}
