/* Runs a loop's body on symbols. That gives each variable's new value as one expression of the old ones,
 * however many statements, temporaries and branches the user spread the update over. */
#include "compiler/analysis/reduction.h"

#include "compiler/analysis/update.h"

typedef struct trace {
    ir_module *module;
    const ir_map *risky;
    reductions *found;
    taint taint;
    ir_map values;
    ir_map ever_tainted;
    int *changes; /* for each reduction, the checks at which it had changed */
    ir_expr *culprit;
} trace;

static ir_expr *value_of(trace *t, ir_expr *a)
{
    return ir_substitute(a, &t->values);
}

static void set_value(trace *t, ir_expr *var, ir_expr *value)
{
    ir_put(t->module, &t->values, var, value);
    if (is_tainted(&t->taint, value))
        ir_insert(t->module, &t->ever_tainted, var);
}

static ir_expr *anything(ir_expr *like)
{
    return ir_var(like->module, like->type, NULL);
}

/* Blames the reduced variable that `a` depends on. */
static void blame(trace *t, ir_expr *a)
{
    for (int i = 0; i < a->count; i++) {
        if (is_tainted(&t->taint, a->operands[i])) {
            blame(t, a->operands[i]);
            return;
        }
    }
    if (!t->culprit)
        t->culprit = ir_get(&t->taint.sources, a);
}

static void demand_untainted(trace *t, ir_expr *a)
{
    if (is_tainted(&t->taint, value_of(t, a)))
        blame(t, value_of(t, a));
}

/* Control may leave here, so each variable must be in a state that it could end in. */
static void check_updates(trace *t)
{
    for (int i = 0; i < t->found->count && !t->culprit; i++) {
        reduction *r = &t->found->items[i];
        t->changes[i] += value_of(t, r->var) != r->var;
        if (!match_update(&t->taint, &t->values, value_of(t, r->var), r))
            t->culprit = r->var;
    }
}

static void trace_list(trace *t, ir_list list);

static trace trace_paths(const ir_list *paths, int count, ir_exprs vars, const ir_map *risky,
                         reductions *found)
{
    trace t = {.module = vars.items[0]->module, .risky = risky, .found = found};
    t.changes = ir_alloc(t.module, vars.count * sizeof(int));
    IR_EACH (var, vars) {
        IR_PUSH(t.module, found, (reduction){.var = var});
        ir_insert(t.module, &t.taint.sources, var);
    }
    for (int i = 0; i < count; i++) {
        t.values = (ir_map){0};
        trace_list(&t, paths[i]);
        check_updates(&t);
    }
    /* A follower that stays as it is while its key changes is none. */
    for (int i = 0; i < vars.count; i++)
        for (int k = 0; k < vars.count; k++)
            if (found->items[i].key == vars.items[k] && t.changes[i] != t.changes[k] && !t.culprit)
                t.culprit = vars.items[i];
    return t;
}

/* One update that stands for any number of them. */
static ir_expr *summarise(trace *t, const reduction *r, ir_map *challengers)
{
    ir_expr *old = value_of(t, r->var), *owner = r->key ? r->key : r->var;
    if (!ir_get(challengers, owner))
        ir_put(t->module, challengers, owner, anything(owner));
    ir_expr *x = ir_get(challengers, owner);
    switch (r->kind) {
    case REDUCE_NOTHING:
        return old;
    case REDUCE_OPERATOR:
    case REDUCE_BEST:
        return merge_values(r, old, x);
    case REDUCE_TRUTH:
        return ir_cast(old->type, ir_binary(r->op, ir_cast(IR_BOOL, old), ir_cast(IR_BOOL, x)));
    default:
        return ir_select(r->key ? improves(r, x, value_of(t, r->key)) : ir_var(t->module, IR_BOOL, NULL),
                         anything(old), old);
    }
}

/* A statement that loops or jumps is traced on its own, for the variables that enter it tainted. */
static void trace_region(trace *t, ir_stmt *region)
{
    IR_EACH_OPERAND (operand, region)
        demand_untainted(t, *operand);
    ir_list whole = ir_only(region);
    ir_map assigned = ir_assigned_vars(whole), exposed = ir_exposed_vars(whole);
    ir_exprs entering = {0};
    IR_EACH (entry, assigned.entries)
        if (is_tainted(&t->taint, value_of(t, entry.key)))
            IR_PUSH(t->module, &entering, entry.key);
    IR_EACH (entry, exposed.entries)
        if (!ir_get(&assigned, entry.key))
            demand_untainted(t, entry.key);

    reductions found = {0};
    trace inner = {0};
    if (entering.count)
        inner = trace_paths((ir_list[]){region->body, region->otherwise}, 2, entering, t->risky, &found);
    if (inner.culprit)
        blame(t, value_of(t, inner.culprit));
    ir_map summaries = {0}, challengers = {0};
    IR_EACH (r, found)
        ir_put(t->module, &summaries, r.var, summarise(t, &r, &challengers));
    IR_EACH (entry, assigned.entries) {
        ir_expr *var = entry.key, *value = ir_get(&summaries, var) ?: (void *)anything(var);
        if (!ir_get(&summaries, var) && ir_get(&inner.ever_tainted, var)) {
            /* It holds some partial result, which nothing may use. */
            ir_put(t->module, &t->taint.sources, value, t->found->items[0].var);
            if (ir_get(&exposed, var))
                blame(t, value);
        }
        set_value(t, var, value);
    }
}

/* A partial result takes a branch more often than the whole would. */
static bool is_harmless(const trace *t, ir_stmt *branch)
{
    IR_EACH_NESTED (stmt, ir_only(branch))
        if (ir_writes_memory(stmt) || stmt->kind == IR_LOOP || ir_get(t->risky, stmt))
            return false;
    return true;
}

static void trace_branch(trace *t, ir_stmt *branch)
{
    if (!is_harmless(t, branch))
        demand_untainted(t, branch->condition);
    ir_expr *condition = value_of(t, branch->condition);
    ir_map assigned = ir_assigned_vars(ir_only(branch)), other = {0};
    IR_EACH (entry, assigned.entries)
        ir_put(t->module, &other, entry.key, value_of(t, entry.key));
    trace_list(t, branch->body);
    IR_EACH (entry, assigned.entries) {
        ir_expr *taken = value_of(t, entry.key);
        ir_put(t->module, &t->values, entry.key, ir_get(&other, entry.key));
        ir_put(t->module, &other, entry.key, taken);
    }
    trace_list(t, branch->otherwise);
    IR_EACH (entry, assigned.entries)
        set_value(t, entry.key, ir_select(condition, ir_get(&other, entry.key), value_of(t, entry.key)));
}

static void trace_list(trace *t, ir_list list)
{
    for (int i = 0; i < list.count && !t->culprit; i++) {
        ir_stmt *stmt = list.items[i];
        bool leaves = ir_escapes(ir_only(stmt)).count;
        if (leaves)
            check_updates(t);
        if (stmt->kind == IR_IF && !leaves) {
            trace_branch(t, stmt);
        } else if (stmt->kind == IR_ASSIGN) {
            set_value(t, stmt->var, value_of(t, stmt->value));
        } else if (stmt->body.count || stmt->otherwise.count) {
            trace_region(t, stmt);
        } else {
            IR_EACH_OPERAND (operand, stmt)
                demand_untainted(t, *operand);
            if (stmt->var)
                set_value(t, stmt->var, anything(stmt->var));
        }
        if (leaves)
            check_updates(t);
    }
}

ir_expr *find_reductions(ir_list body, ir_exprs vars, const ir_map *risky, reductions *found)
{
    return vars.count ? trace_paths(&body, 1, vars, risky, found).culprit : NULL;
}

bool has_followers(reductions all)
{
    IR_EACH (r, all)
        if (r.kind == REDUCE_FOLLOWER)
            return true;
    return false;
}
