/* Walks a task once, to give each access its scope. */
#include "compiler/analysis/model.h"

typedef struct walk {
    model *model;
    ir_module *module;
    ir_map current;  /* a variable to its version */
    ir_map original; /* and back */
    ir_map sizes;    /* a VLA to its bytes */
} walk;

array_facts *facts_of_array(model *m, ir_array *array)
{
    ir_module *module = m->world.module;
    array_facts *facts = ir_get(&m->facts.arrays, array);
    if (!facts) {
        span nothing = empty_span(module);
        facts = IR_NEW(module, array_facts);
        *facts = (array_facts){.array = array,
                               .before = ir_i64(module, 0),
                               .after = ir_i64(module, array->bytes),
                               .read = nothing,
                               .written = nothing,
                               .overwritten = ir_bool(module, false)};
        ir_put(module, &m->facts.arrays, array, facts);
    }
    return facts;
}

static ir_expr *renew(walk *w, ir_expr *var)
{
    ir_expr *version = ir_fresh(var);
    ir_put(w->module, &w->current, var, version);
    ir_put(w->module, &w->original, version, var);
    IR_PUSH(w->module, &w->model->versions, version);
    return version;
}

static void renew_assigned(walk *w, ir_list list)
{
    IR_EACH (entry, ir_assigned_vars(list).entries)
        renew(w, entry.key);
}

static ir_expr *versioned(walk *w, ir_expr *a)
{
    return ir_substitute(a, &w->current);
}

static bool is_safe_divisor(scope *s, ir_expr *divisor)
{
    ir_expr *lowest = ir_like(divisor, ir_is_signed(divisor->type) ? -1 : 0), *zero = ir_like(divisor, 0);
    ir_expr *traps = ir_and(ir_le(lowest, divisor), ir_le(divisor, zero));
    if (is_known(s->world->known, traps))
        return !holds(s->world->known, traps);
    return set_is_occupied(s->world->solver, set_copy(s->world->solver, scope_where(s, traps)->domain)) == NO;
}

static void check_divisions(walk *w, ir_stmt *stmt, ir_expr *a, scope *s)
{
    if (!ir_may_trap(a))
        return;
    for (int i = 0; i < a->count; i++)
        check_divisions(w, stmt, a->operands[i], s);
    if (!ir_is_integer_division(a) || is_safe_divisor(s, versioned(w, a->operands[1])))
        return;
    ir_map *divisions = &w->model->facts.divisions;
    if (!ir_get(divisions, stmt))
        ir_put(w->module, divisions, stmt, IR_NEW(w->module, ir_exprs));
    IR_PUSH(w->module, (ir_exprs *)ir_get(divisions, stmt), a);
}

static void add_access(walk *w, ir_stmt *stmt, scope *s)
{
    ir_expr *after = ir_get(&w->sizes, stmt->array) ?: (void *)facts_of_array(w->model, stmt->array)->after;
    model_access access = {stmt, s, scope_offset(s, versioned(w, stmt->offset)), after, NULL, {0}};
    stmt->offset = ir_substitute(access.offset, &w->original);
    IR_PUSH(w->module, &w->model->accesses, access);
}

/* A VLA gets the most room that it ever needs. */
static void size_variable_array(walk *w, ir_stmt *declaration, scope *s)
{
    ir_expr *bytes = scope_offset(s, versioned(w, declaration->value));
    range r = scope_range(s, bytes);
    ir_expr *zero = ir_i64(w->module, 0), *most = r.highest ? ir_select(r.occupied, r.highest, zero) : NULL;
    if (!most || !r.is_tight || !is_known(s->world->known, most))
        ir_fail(w->module, IR_UNSUPPORTED,
                "%s:%d: the size of array '%s' must follow from the task's arguments", declaration->at.file,
                declaration->at.line, declaration->array->name);
    array_facts *facts = facts_of_array(w->model, declaration->array);
    facts->after = ir_max(facts->after, most);
    ir_put(w->module, &w->sizes, declaration->array, ir_max(most, zero));
}

static scope *walk_list(walk *w, ir_list list, scope *s);

/* An unsigned i + 1 that is proven not to wrap becomes plain arithmetic, which shows a triangle for what it
 * is. */
static ir_expr *plain_bound(walk *w, ir_expr **bound, scope *s)
{
    ir_expr *a = versioned(w, *bound);
    ir_expr *plain = a->type == IR_I64 && ir_uses_any(a, &s->world->counters) ? scope_value(s, a) : NULL;
    if (!plain)
        return a;
    *bound = ir_substitute(plain, &w->original);
    return plain;
}

static void walk_for(walk *w, ir_stmt *stmt, scope *s)
{
    model *m = w->model;
    ir_expr *lower = plain_bound(w, &stmt->lower, s), *upper = plain_bound(w, &stmt->upper, s);
    model_loop loop = {
        .stmt = stmt, .lower = lower, .first_access = m->accesses.count, .first_version = m->versions.count};
    loop.counter = renew(w, stmt->var);
    renew_assigned(w, stmt->body);
    scope *inner = loop.scope = scope_of_loop(s, loop.counter, lower, upper);
    int position = m->loops.count;
    IR_PUSH(w->module, &m->loops, loop);
    walk_list(w, stmt->body, ir_escapes(stmt->body).count ? scope_inexact(inner) : inner);
    m->loops.items[position].end_access = m->accesses.count;
    m->loops.items[position].end_version = m->versions.count;
}

static bool ends_in_exit(ir_list list)
{
    return list.count && ir_last(list)->kind == IR_EXIT;
}

/* Returns the scope of what follows. */
static scope *walk_if(walk *w, ir_stmt *stmt, scope *s)
{
    ir_expr *condition = versioned(w, stmt->condition);
    ir_list branches[2] = {stmt->body, stmt->otherwise};
    ir_map assigned = ir_assigned_vars(stmt->body), before = {0};
    IR_EACH (entry, assigned.entries)
        ir_put(w->module, &before, entry.key, ir_get(&w->current, entry.key));
    scope *ends[2] = {s, s};
    for (int i = 0; i < 2; i++) {
        if (branches[i].count || ends_in_exit(branches[!i]))
            ends[i] = walk_list(w, branches[i], scope_where(s, i ? ir_not(condition) : condition));
        for (int k = 0; k < before.entries.count && i == 0; k++)
            ir_put(w->module, &w->current, before.entries.items[k].key, before.entries.items[k].value);
    }
    if (ends_in_exit(branches[0]) || ends_in_exit(branches[1]))
        return ends[ends_in_exit(branches[0])];
    return ir_escapes(ir_only(stmt)).count ? scope_inexact(s) : s;
}

static scope *walk_stmt(walk *w, ir_stmt *stmt, scope *s)
{
    IR_EACH_OPERAND (operand, stmt)
        check_divisions(w, stmt, *operand, s);
    if (ir_is_access(stmt))
        add_access(w, stmt, s);
    switch (stmt->kind) {
    case IR_DECLARE:
        facts_of_array(w->model, stmt->array);
        if (stmt->value)
            size_variable_array(w, stmt, s);
        return s;
    case IR_IF:
        s = walk_if(w, stmt, s);
        renew_assigned(w, ir_only(stmt));
        return s;
    case IR_FOR:
        walk_for(w, stmt, s);
        break;
    case IR_LOOP:
        renew_assigned(w, stmt->body);
        walk_list(w, stmt->body, scope_inexact(s));
        break;
    case IR_BLOCK:
        walk_list(w, stmt->body, s);
        break;
    default:
        if (stmt->var)
            renew(w, stmt->var);
        if (stmt->var && ir_is_access(stmt))
            w->model->accesses.items[w->model->accesses.count - 1].result = ir_get(&w->current, stmt->var);
        return stmt->kind == IR_EXIT ? scope_where(s, ir_bool(w->module, false)) : s;
    }
    renew_assigned(w, stmt->body);
    return ir_escapes(ir_only(stmt)).count ? scope_inexact(s) : s;
}

static scope *walk_list(walk *w, ir_list list, scope *s)
{
    IR_EACH (stmt, list)
        s = walk_stmt(w, stmt, s);
    return s;
}

void build_model(model *m)
{
    IR_EACH (in, m->task->inputs) {
        if (!in.array)
            continue;
        array_facts *facts = facts_of_array(m, in.array);
        in.array->may_overlap = false;
        facts->address = in.value;
        facts->before = in.before;
        facts->after = in.after;
    }
    walk w = {.model = m, .module = m->world.module};
    walk_list(&w, m->task->function->body, scope_of_task(&m->world));
}
