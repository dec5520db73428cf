/* Runs the body of a time loop on paper until the same sweeps come again. Swapped pointers and tests of the
 * counter's parity are thereby gone, and all ways to alternate between buffers look alike. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/time/loop.h"

enum {
    MAX_PERIOD = 4,
    MAX_SWEEPS = 24,
    MAX_STATEMENTS = 1000
};

typedef struct walk {
    time_loop *time_loop;
    scheduler *scheduler;
    ir_map values;    /* of the variables that the loop sets between its sweeps */
    ir_list loads;    /* between them, of what the loop doesn't write */
    ir_list accesses; /* the other ones since the last sweep */
    ir_map fleeting;  /* the variables that those load, which no later sweep may read */
    ir_map written;
    int64_t phase; /* the counter, modulo the period */
    bool uses_phase;
} walk;

/* Boxes */

const ir_stmt *first_store(const stencil *sweep)
{
    IR_EACH_NESTED (stmt, sweep->nest.body)
        if (stmt->kind == IR_STORE)
            return stmt;
    return NULL;
}

static int64_t stride_of(const time_loop *t, const ir_stmt *store, const axis *a)
{
    ir_expr *stride = poly_stride(store->offset, a->counter);
    return stride && is_known(t->scheduler->known, stride) ? glance(t->scheduler->known, stride) : 0;
}

/* As its subscripts are, whichever way the loops are nested. */
static void order_axes(const time_loop *t, stencil *sweep)
{
    const ir_stmt *store = first_store(sweep);
    axis *axes = sweep->nest.axes;
    for (int i = 1; store && i < sweep->nest.axis_count; i++) {
        axis next = axes[i];
        int at = i;
        for (; at > 0 && stride_of(t, store, &axes[at - 1]) < stride_of(t, store, &next); at--)
            axes[at] = axes[at - 1];
        axes[at] = next;
    }
}

/* Takes a comparison of a counter with a bound into the box, if it is one. */
static bool narrow_box(time_loop *t, stencil *sweep, ir_expr *test)
{
    if ((test->op != IR_LT && test->op != IR_LE && test->op != IR_NE) ||
        (test->operands[0]->type != IR_I32 && test->operands[0]->type != IR_I64))
        return false;
    ir_expr *gap = ir_sub(in_64_bits(test->operands[1]), in_64_bits(test->operands[0]));
    for (int i = 0; i < sweep->nest.axis_count; i++) {
        ir_expr *counter = sweep->nest.axes[i].counter, *stride = poly_stride(gap, counter);
        if (!stride || !(ir_equals(stride, 1) || ir_equals(stride, -1)))
            continue;
        ir_expr *tie = poly_simplify(ir_sub(ir_cast(IR_I64, counter), ir_mul(stride, gap)));
        ir_expr **lower = &sweep->box.lower[i], **upper = &sweep->box.upper[i];
        bool is_first = tie == *lower, is_last = poly_simplify(ir_plus(tie, 1)) == *upper;
        if (!is_known(t->scheduler->known, tie) || (test->op == IR_NE && !is_first && !is_last))
            return false;
        if (test->op == IR_NE ? is_first : ir_equals(stride, 1))
            *lower = rely_on_extreme(t, IR_MAX, *lower, poly_simplify(ir_plus(tie, test->op != IR_LE)));
        else
            *upper = rely_on_extreme(t, IR_MIN, *upper, poly_simplify(ir_plus(tie, test->op == IR_LE)));
        return true;
    }
    return false;
}

/* Returns the part of the condition that the box can't stand for. */
static ir_expr *narrow_by(time_loop *t, stencil *sweep, ir_expr *condition)
{
    if (condition->op == IR_NOT && condition->operands[0]->op == IR_OR) {
        ir_expr *either = condition->operands[0];
        condition = ir_and(ir_not(either->operands[0]), ir_not(either->operands[1]));
    }
    if (condition->op != IR_AND)
        return narrow_box(t, sweep, condition) ? ir_bool(condition->module, true) : condition;
    ir_expr *first = narrow_by(t, sweep, condition->operands[0]);
    return ir_and(first, narrow_by(t, sweep, condition->operands[1]));
}

/* A test that skips the boundary is the same as bounds that leave it out. */
static void absorb_tests(time_loop *t, stencil *sweep)
{
    ir_list *body = &sweep->nest.body;
    while (body->count) {
        ir_stmt *last = ir_last(*body);
        if (last->kind != IR_IF || last->otherwise.count ||
            ir_contains(ir_slice(*body, 0, body->count - 1), IR_STORE))
            return;
        last->condition = narrow_by(t, sweep, last->condition);
        if (!ir_equals(last->condition, 1))
            return;
        body->count--;
        ir_extend(body, last->body);
    }
}

static bool find_box(time_loop *t, stencil *sweep)
{
    order_axes(t, sweep);
    for (int i = 0; i < sweep->nest.axis_count; i++) {
        const axis *a = &sweep->nest.axes[i];
        sweep->box.lower[i] = poly_simplify(in_64_bits(a->loop->lower));
        sweep->box.upper[i] = poly_simplify(in_64_bits(a->loop->upper));
        if (!is_known(t->scheduler->known, sweep->box.lower[i]) ||
            !is_known(t->scheduler->known, sweep->box.upper[i]))
            return false;
    }
    absorb_tests(t, sweep);
    for (int i = 0; i < sweep->nest.axis_count; i++) {
        if (rely_on_order(t, ir_plus(sweep->box.lower[i], 1), sweep->box.upper[i]))
            continue;
        /* So that larger sizes get another look. */
        holds(t->scheduler->known, ir_lt(sweep->box.lower[i], sweep->box.upper[i]));
        return false;
    }
    return true;
}

/* Walking through a period */

/* The counter, plus a small constant that isn't negative. */
static bool follows_counter(const walk *w, ir_expr *a)
{
    if (a->op == IR_ADD && a->operands[1]->op == IR_CONST && a->operands[1]->value.u <= INT16_MAX)
        return follows_counter(w, a->operands[0]);
    if (a->op == IR_CAST && ir_is_integer(a->type) && ir_bytes(a->type) >= 4)
        return follows_counter(w, a->operands[0]);
    return a == w->time_loop->loop->var;
}

static ir_expr *with_phase(walk *w, ir_expr *a)
{
    const time_loop *t = w->time_loop;
    if (!a->count || !ir_uses(a, t->loop->var))
        return a;
    if ((a->op == IR_REM || a->op == IR_AND) && a->operands[1]->op == IR_CONST &&
        a->operands[1]->value.u <= MAX_PERIOD && follows_counter(w, a->operands[0])) {
        int64_t modulus = a->operands[1]->value.i + (a->op == IR_AND);
        if (modulus && t->period % modulus == 0 && (a->op == IR_REM || !(modulus & (modulus - 1)))) {
            w->uses_phase = true;
            return ir_replace(a, t->loop->var, ir_like(t->loop->var, w->phase));
        }
    }
    ir_expr *operands[IR_MAX_LANES];
    for (int i = 0; i < a->count; i++)
        operands[i] = with_phase(w, a->operands[i]);
    return ir_rebuild(a, operands);
}

static ir_expr *value_now(walk *w, ir_expr *a)
{
    return ir_substitute(with_phase(w, a), &w->values);
}

/* The copy's loops have the facts of the original's. */
static ir_stmt *copy_now(walk *w, ir_stmt *stmt)
{
    scheduler *s = w->scheduler;
    ir_list copy = {0};
    ir_clone(&copy, ir_only(stmt), NULL);
    ir_list originals = ir_flatten(ir_only(stmt)), copies = ir_flatten(copy);
    for (int i = 0; i < copies.count; i++) {
        IR_EACH_OPERAND (operand, copies.items[i])
            *operand = value_now(w, *operand);
        if (copies.items[i]->kind == IR_FOR)
            ir_put(s->module, &s->facts->loops, copies.items[i],
                   ir_get(&s->facts->loops, originals.items[i]));
    }
    return copy.items[0];
}

static bool add_nest(walk *w, nest n)
{
    time_loop *t = w->time_loop;
    stencil *sweep = IR_NEW(w->scheduler->module, stencil);
    sweep->nest = n;
    sweep->nest.body = (ir_list){0};
    ir_clone(&sweep->nest.body, w->loads, NULL);
    ir_extend(&sweep->nest.body, n.body);
    IR_EACH (entry, ir_exposed_vars(sweep->nest.body).entries)
        if (ir_get(&w->fleeting, entry.key))
            return false;
    /* A longer period may settle it. */
    IR_EACH_NESTED (stmt, n.body)
        if (stmt->kind == IR_STORE && ir_uses(stmt->offset, t->time))
            return false;
    IR_PUSH(w->scheduler->module, &t->sweeps, sweep);
    t->rank = n.axis_count > t->rank ? n.axis_count : t->rank;
    return t->rank <= MAX_RANK && t->sweeps.count <= MAX_SWEEPS && find_box(t, sweep);
}

/* They are a sweep of one point. */
static bool flush_accesses(walk *w)
{
    nest point = {.body = w->accesses};
    w->accesses = (ir_list){0};
    return !point.body.count || add_nest(w, point);
}

/* A row's loop may stand between the stores to its ends. Where no variable crosses, each gets a copy of the
 * parallel loop around them. */
static ir_list cut_at_loops(scheduler *s, ir_stmt *loop)
{
    ir_list body = loop->body, pieces = {0};
    ir_map assigned = ir_assigned_vars(body);
    for (int begin = 0, end = 1; end <= body.count; end++) {
        ir_list piece = ir_slice(body, begin, end), rest = ir_slice(body, end, body.count);
        bool is_cut = ir_contains(piece, IR_STORE) && ir_contains(rest, IR_STORE) &&
                      (body.items[end - 1]->kind == IR_FOR || body.items[end]->kind == IR_FOR);
        IR_EACH (entry, is_cut ? ir_exposed_vars(rest).entries : (ir_map){0}.entries)
            is_cut &= !ir_get(&assigned, entry.key);
        if (!is_cut && rest.count)
            continue;
        ir_stmt *copy = ir_for(&pieces, loop->var, loop->lower, loop->upper);
        ir_extend(&copy->body, piece);
        ir_put(s->module, &s->facts->loops, copy, ir_get(&s->facts->loops, loop));
        begin = end;
    }
    return pieces;
}

static bool add_sweep(walk *w, ir_stmt *loop)
{
    const loop_facts *facts = parallel_facts(w->scheduler->facts, loop);
    if (!facts || facts->reductions.count || facts->bins.count)
        return false;
    IR_EACH (entry, ir_assigned_vars(ir_only(loop)).entries)
        if (ir_get(&w->values, entry.key))
            return false;
    bool is_added = flush_accesses(w);
    IR_EACH (piece, cut_at_loops(w->scheduler, copy_now(w, loop)))
        is_added = is_added && add_nest(w, form_nest(w->scheduler, piece));
    return is_added;
}

static bool add_load(walk *w, const ir_stmt *load)
{
    ir_expr *value = ir_fresh(load->var), *offset = value_now(w, load->offset);
    bool is_steady = ir_is_steady_load(load, &w->written);
    ir_load(is_steady ? &w->loads : &w->accesses, value, load->array, offset);
    if (!is_steady)
        ir_insert(load->module, &w->fleeting, value);
    ir_put(load->module, &w->values, load->var, value);
    return !ir_uses_any(offset, &w->fleeting);
}

static bool walk_through(walk *w, ir_list list)
{
    IR_EACH (stmt, list) {
        if (stmt->kind == IR_ASSIGN) {
            ir_put(stmt->module, &w->values, stmt->var, value_now(w, stmt->value));
        } else if (stmt->kind == IR_LOAD) {
            if (!add_load(w, stmt))
                return false;
        } else if (stmt->kind == IR_STORE) {
            ir_append(&w->accesses, copy_now(w, stmt));
        } else if (stmt->kind == IR_IF) {
            ir_expr *condition = value_now(w, stmt->condition);
            if (condition->op != IR_CONST ||
                !walk_through(w, condition->value.u ? stmt->body : stmt->otherwise))
                return false;
        } else if (stmt->kind != IR_FOR || !add_sweep(w, stmt)) {
            return false;
        }
    }
    return true;
}

/* Only a guess at the value that it has as the loop starts. */
static ir_expr *first_value(const scheduler *s, ir_expr *var)
{
    IR_EACH_NESTED (stmt, s->program.host->body)
        if (stmt->var == var)
            return stmt->kind == IR_ASSIGN && !ir_is_float(var->type) && is_known(s->known, stmt->value)
                       ? stmt->value
                       : NULL;
    return NULL;
}

static bool try_period(time_loop *t, const ir_map *carried)
{
    scheduler *s = t->scheduler;
    const ir_stmt *loop = t->loop;
    ir_expr *first = ir_cast(IR_I64, loop->lower);
    int64_t phase = is_known(s->known, first) ? glance(s->known, first) % t->period : 0;
    walk w = {t, s, ir_map_copy(s->module, carried), .written = ir_written_arrays(loop->body)};
    for (int i = 0; i < t->period; i++) {
        w.phase = phase + i;
        bind_counter(&w.values, loop->var, ir_plus(t->time, i));
        if (!walk_through(&w, loop->body))
            return false;
    }
    IR_EACH (entry, carried->entries) {
        if (ir_get(&w.values, entry.key) != entry.value)
            return false;
        t->applies = ir_and(t->applies, ir_eq(entry.key, entry.value));
    }
    IR_EACH (entry, w.values.entries)
        t->sets_variables |= !ir_uses(entry.key, loop->var) && !ir_get(carried, entry.key);
    if (w.uses_phase) {
        ir_expr *stays_small = ir_and(ir_le(ir_like(first, 0), first),
                                      ir_le(ir_cast(IR_I64, loop->upper), ir_like(first, INT32_MAX / 2)));
        ir_expr *is_in_phase = ir_eq(ir_rem(first, ir_like(first, t->period)), ir_like(first, phase));
        t->applies = ir_and(t->applies, ir_and(stays_small, is_in_phase));
    }
    return flush_accesses(&w) && t->rank > 0;
}

/* Nothing may fail in it, even with the guards off: a halo computes on wrong values. */
static bool is_plain(const scheduler *s, ir_list body)
{
    IR_EACH_NESTED (stmt, body)
        if (may_fail(s->facts, stmt))
            return false;
    return ir_flatten(body).count <= MAX_STATEMENTS && !ir_escapes(body).count && !has_guards(s, body) &&
           !ir_contains(body, IR_ATOMIC) && !ir_contains(body, IR_DECLARE);
}

bool find_period(time_loop *t)
{
    scheduler *s = t->scheduler;
    if (!is_plain(s, t->loop->body))
        return false;
    ir_map assigned = ir_assigned_vars(t->loop->body), carried = {0};
    IR_EACH (entry, ir_exposed_vars(t->loop->body).entries) {
        if (!ir_get(&assigned, entry.key))
            continue;
        ir_put(s->module, &carried, entry.key, first_value(s, entry.key));
        if (!ir_get(&carried, entry.key))
            return false;
    }
    for (int period = 1; period <= MAX_PERIOD; period++) {
        time_loop tried = *t;
        tried.period = period;
        if (try_period(&tried, &carried)) {
            *t = tried;
            return true;
        }
    }
    return false;
}
