/* Turns each LOOP that counts into a FOR, however its test is spelt and wherever in the body that stands. */
#include "compiler/normalise/loop.h"

enum {
    /* In statements: of what runs before a test and is repeated after the loop, and of a loop that gets a
     * second copy for the arguments that defeat its count. */
    MAX_HEAD = 32,
    MAX_COPIED = 200,
};

/* Marks that second copy, so that it doesn't get one in turn. */
static const ir_hint is_fallback = IR_NO_UNROLL;

/* Moves the loads and assignments that give the first test its bound, as in `k < starts[i + 1]`, to `out`. */
static bool hoist_bounds(norm_loop *loop, ir_list *out)
{
    ir_list *body = &loop->stmt->body, writes = {0};
    int test = 0;
    while (test < body->count && (body->items[test]->kind == IR_LOAD || body->items[test]->kind == IR_ASSIGN))
        test++;
    if (!test || test == body->count || !norm_is_exit_test(body->items[test]) || !loop->inductions.count)
        return false;
    bool has_fence = false;

    IR_EACH_NESTED (stmt, *body) {
        /* An atomic is a write like another to a task that is one thread. */
        has_fence |= norm_is_fence(stmt) && loop->n->task->context;
        if (ir_writes_memory(stmt))
            ir_append(&writes, stmt);
    }
    ir_map needed = {0};
    ir_collect_vars(body->items[test]->condition, &needed);
    for (int i = test - 1; i >= 0; i--)
        if (ir_get(&needed, body->items[i]->var))
            ir_collect_reads(body->items[i], &needed);

    ir_list kept = {0};
    IR_EACH (stmt, ir_slice(*body, 0, test)) {
        bool moves =
            ir_get(&needed, stmt->var) && !stmt->arguments.count &&
            norm_is_invariant(loop, stmt->kind == IR_LOAD ? stmt->offset : stmt->value) &&
            (stmt->kind == IR_ASSIGN || (!has_fence && norm_keep_apart(loop->n, loop->stmt, stmt, writes)));
        ir_append(moves ? out : &kept, stmt);
        if (moves)
            ir_put(stmt->module, &loop->assigned, stmt->var, NULL);
    }
    bool changed = kept.count < test;
    ir_extend(&kept, ir_slice(*body, test, body->count));
    *body = kept;
    return changed;
}

static void split_conjunction(ir_expr *a, ir_exprs *terms)
{
    bool is_negated = a->op == IR_NOT;
    ir_expr *inner = is_negated ? a->operands[0] : a;
    if (inner->op != (is_negated ? IR_OR : IR_AND)) {
        IR_PUSH(a->module, terms, a);
        return;
    }
    for (int i = 0; i < 2; i++)
        split_conjunction(is_negated ? ir_not(inner->operands[i]) : inner->operands[i], terms);
}

/* The loop is `head; if (!(counted && uncounted)) leaving; tail`. */
typedef struct counted_loop {
    ir_list head, leaving, tail;
    norm_trips trips;
    ir_expr *counted, *uncounted;
    bool tests_last;
} counted_loop;

static bool count_test(norm_loop loop, const ir_stmt *test, counted_loop *c)
{
    ir_exprs terms = {0};
    split_conjunction(ir_not(test->condition), &terms);
    loop.has_other_exits |= terms.count > 1;
    c->counted = c->uncounted = ir_bool(test->module, true);
    IR_EACH (term, terms) {
        norm_trips trips;
        bool is_counted = norm_count_trips(&loop, term, &trips) &&
                          !(ir_may_trap(term) && ir_escapes(c->head).count) &&
                          (ir_equals(trips.is_valid, true) || !loop.has_other_exits);
        if (is_counted && !c->trips.upper)
            c->trips = trips;
        else if (is_counted)
            is_counted = norm_merge_trips(loop.n, &c->trips, trips);
        *(is_counted ? &c->counted : &c->uncounted) = ir_and(is_counted ? c->counted : c->uncounted, term);
    }
    return c->trips.upper != NULL;
}

static bool only_assigns_safely(ir_list list)
{
    IR_EACH (stmt, list)
        if (stmt->kind != IR_ASSIGN || ir_may_trap(stmt->value))
            return false;
    return true;
}

static bool can_repeat(ir_list head, bool allows_stores)
{
    ir_list all = ir_flatten(head);
    IR_EACH (stmt, all)
        if (ir_is_loop(stmt) || norm_is_fence(stmt) || stmt->kind == IR_DECLARE ||
            (stmt->kind == IR_STORE && !allows_stores))
            return false;
    return all.count <= MAX_HEAD;
}

static bool step_may_trap(const norm_loop *loop, ir_expr *counted)
{
    IR_EACH (x, loop->inductions)
        if (ir_may_trap(x.step) && ir_uses(counted, x.var))
            return true;
    return false;
}

static bool find_count(const norm_loop *loop, counted_loop *c)
{
    ir_list body = loop->stmt->body;
    for (int i = 0; i < body.count; i++) {
        const ir_stmt *test = body.items[i];
        if (!norm_is_exit_test(test))
            continue;
        *c = (counted_loop){ir_slice(body, 0, i), test->body, ir_slice(body, i + 1, body.count),
                            .tests_last = false};
        c->tests_last = i > 0 && only_assigns_safely(c->tail) &&
                        only_assigns_safely(ir_slice(c->leaving, 0, c->leaving.count - 1));

        if ((!c->tests_last && !can_repeat(c->head, true)) || !count_test(*loop, test, c))
            continue;
        /* The loads of a search, as in `i < n && a[i] != key`, are part of a test that comes first. */
        if (c->tests_last && !ir_equals(c->uncounted, true) && can_repeat(c->head, false))
            c->tests_last = false;
        bool needs_copy = !ir_equals(c->trips.is_valid, true);
        if (needs_copy &&
            (loop->stmt->hint == is_fallback || ir_synchronises(body) || ir_flatten(body).count > MAX_COPIED))
            continue;
        if (c->tests_last && norm_range(loop->n, c->trips.upper).high == INT64_MAX && loop->has_other_exits)
            continue;
        if (!step_may_trap(loop, c->counted) || !(c->tests_last || needs_copy))
            return true;
    }
    return false;
}

/* The last iteration runs to its end, so what leaving would read there is kept for after the loop. */
static ir_list leave_after_tail(counted_loop *c, ir_list *body)
{
    ir_list leaving = {0};
    ir_clone(&leaving, c->leaving, NULL);
    ir_map own = ir_assigned_vars(leaving);
    IR_EACH (stmt, ir_slice(leaving, 0, leaving.count - 1)) {
        ir_expr *kept = NULL;
        IR_EACH (update, c->tail)
            if (update->value == stmt->value)
                kept = update->var;
        if (ir_uses_any(stmt->value, &own))
            stmt->value = ir_substitute(stmt->value, &own);
        kept = kept ? kept : ir_let(body, stmt->var->name, stmt->value);
        ir_put(stmt->module, &own, stmt->var, stmt->value);
        stmt->value = kept;
    }
    return leaving;
}

static void make_counter(norm_loop *loop, const counted_loop *c)
{
    normaliser *n = loop->n;
    ir_stmt *stmt = loop->stmt;
    ir_expr *lower = c->trips.lower, *upper = c->trips.upper, *own = NULL;
    if (c->tests_last)
        upper = norm_simplify(n, ir_plus(ir_max(upper, lower), 1));
    IR_EACH (x, loop->inductions)
        if (!own && ir_uses(c->counted, x.var))
            own = x.var;
    bool is_narrow =
        own && ir_bytes(own->type) < 8 && norm_fits(n, lower, IR_I32) && norm_fits(n, upper, IR_I32);
    if (!stmt->text && own)
        stmt->text = own->name;
    stmt->kind = IR_FOR;
    stmt->hint = IR_NO_HINT;
    stmt->var = ir_var(n->module, is_narrow ? IR_I32 : IR_I64, own ? own->name : "i");
    stmt->lower = is_narrow ? norm_narrow(n, lower) : lower;
    stmt->upper = is_narrow ? norm_narrow(n, upper) : upper;
    stmt->step = ir_like(stmt->var, 1);
    norm_set_counter_range(n, stmt);
    ir_insert(n->module, &loop->assigned, stmt->var);
}

static void make_for(norm_loop *loop, counted_loop *c, ir_list *out)
{
    ir_stmt *stmt = loop->stmt;
    if (!ir_equals(c->trips.is_valid, true)) {
        ir_stmt *choice = ir_if(out, c->trips.is_valid);
        stmt->hint = is_fallback;
        ir_clone_apart(&choice->otherwise, ir_only(stmt), &(ir_map){0});
        out = &choice->body;
    }
    ir_list body = {0}, leaving = {0};
    ir_extend(&body, c->head);
    if (!ir_equals(c->uncounted, true))
        ir_clone_apart(&ir_if(&body, ir_not(c->uncounted))->body, c->leaving, &(ir_map){0});
    if (c->tests_last) {
        leaving = leave_after_tail(c, &body);
    } else {
        ir_clone(&leaving, c->head, NULL);
        ir_extend(&leaving, c->leaving);
    }
    ir_extend(&body, c->tail);
    stmt->body = body;
    make_counter(loop, c);

    ir_list *place =
        step_may_trap(loop, c->counted) ? &ir_if(out, norm_at_start(loop, c->counted))->body : out;
    ir_append(place, stmt);
    norm_close_inductions(loop, place);
    ir_extend(out, leaving);
}

static bool rewrite_loop(norm_loop loop, ir_list *out)
{
    if (loop.stmt->kind == IR_FOR) {
        ir_append(out, loop.stmt);
        return norm_close_inductions(&loop, out);
    }
    counted_loop c;
    bool has_hoisted = hoist_bounds(&loop, out), counts = find_count(&loop, &c);
    if (counts)
        make_for(&loop, &c, out);
    else
        ir_append(out, loop.stmt);
    return has_hoisted || counts;
}

static void recognise(norm_edit *r, ir_list *list)
{
    ir_list out = {0};
    ir_map starts = {0};
    IR_EACH (stmt, *list) {
        if (stmt->kind == IR_ASSIGN)
            ir_put(stmt->module, &starts, stmt->var, stmt->value);
        if (ir_is_loop(stmt))
            r->changed |= rewrite_loop(norm_study_loop(r->n, stmt, &starts), &out);
        else
            ir_append(&out, stmt);
        /* Outer loops go first, so that inner ones know the range of their counters. */
        recognise(r, &stmt->body);
        recognise(r, &stmt->otherwise);
    }
    *list = out;
}

bool norm_recognise_loops(normaliser *n)
{
    norm_edit r = {.n = n};
    recognise(&r, &n->function->body);
    return r.changed;
}
