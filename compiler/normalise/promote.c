/* Keeps a place that a loop updates, such as c[i * n + j] in the loop over k, in a variable while the loop
 * runs. The loop then holds a reduction into a variable, and no dependence through memory. */
#include "compiler/normalise/pass.h"

enum {
    MAX_ACCESSES = 256, /* in a loop */
    NEIGHBOURHOOD = 16, /* statements */
};

/* An access runs only if the invariant `condition` holds; if it `is_certain`, it then does. */
typedef struct occurrence {
    ir_stmt *stmt;
    ir_expr *condition;
    bool is_certain;
} occurrence;

typedef struct promoter {
    normaliser *n;
    ir_stmt *loop;
    ir_map varying; /* variables, and declared arrays */
    IR_VECTOR(occurrence) accesses;
    bool has_fence;
    ir_list before, after;
} promoter;

static occurrence within(const promoter *p, occurrence outer, ir_expr *condition)
{
    if (ir_uses_any(condition, &p->varying) || ir_may_trap(condition))
        outer.is_certain = false;
    else
        outer.condition = ir_and(outer.condition, norm_simplify_root(p->n, condition));
    return outer;
}

static void survey(promoter *p, ir_list list, occurrence here)
{
    IR_EACH (stmt, list) {
        p->has_fence |= norm_is_fence(stmt);
        if (stmt->kind == IR_DECLARE)
            ir_insert(stmt->module, &p->varying, stmt->array);
        if (ir_is_access(stmt))
            IR_PUSH(stmt->module, &p->accesses, {stmt, here.condition, here.is_certain});
        if (stmt->kind == IR_IF) {
            survey(p, stmt->body, within(p, here, stmt->condition));
            survey(p, stmt->otherwise, within(p, here, ir_not(stmt->condition)));
        } else {
            survey(p, stmt->body,
                   stmt->kind == IR_FOR ? within(p, here, ir_lt(stmt->lower, stmt->upper)) : here);
        }
        if (here.is_certain && stmt->body.count && ir_escapes(ir_only(stmt)).count)
            here.is_certain = false;
    }
}

static bool implies(ir_expr *a, ir_expr *b)
{
    return a == b || ir_equals(b, true) || (a->op == IR_AND && implies(a->operands[0], b));
}

/* An invariant condition under which, and only under which, the loop reaches the place; or NULL. */
static ir_expr *exact_condition(const promoter *p, const ir_stmt *place)
{
    IR_EACH (a, p->accesses) {
        /* Other work-items could notice a store that only puts the old value back. */
        bool is_exact = a.is_certain && ir_same_place(a.stmt, place) &&
                        (a.stmt->kind == IR_STORE || !p->n->task->context);
        IR_EACH (b, p->accesses)
            is_exact = is_exact && (!ir_same_place(b.stmt, place) || implies(b.condition, a.condition));
        if (is_exact)
            return a.condition;
    }
    return NULL;
}

/* Whether a statement near the loop, which runs whenever that does, accesses the place. */
static bool has_neighbour(const promoter *p, ir_list list, int at, const ir_stmt *place)
{
    for (int direction = -1; direction <= 1; direction += 2)
        for (int i = at + direction, left = NEIGHBOURHOOD; i >= 0 && i < list.count && left--;
             i += direction) {
            ir_stmt *stmt = list.items[i];
            if (norm_is_fence(stmt) || ir_synchronises(ir_only(stmt)) || ir_escapes(ir_only(stmt)).count)
                break;
            if (ir_same_place(stmt, place) && (stmt->kind == IR_STORE || !p->n->task->context))
                return true;
        }
    return false;
}

/* NULL unless it can be told from the inputs. */
static ir_expr *is_in_bounds(const promoter *p, const ir_stmt *place)
{
    const input *in = norm_input_of(p->n, place->array);
    if (!in || p->n->task->context || place->offset->op != IR_CONST || place->offset->value.u > INT32_MAX)
        return NULL;
    return ir_le(ir_plus(place->offset, ir_bytes(ir_access_type(place))), in->after);
}

static void copy_under(ir_list *list, ir_expr *condition, const ir_stmt *model, ir_kind kind, ir_expr *var)
{
    list = &ir_if(list, condition)->body;
    ir_stmt *copy = kind == IR_LOAD ? ir_load(list, var, model->array, model->offset)
                                    : ir_store(list, model->array, model->offset, var);
    copy->at = model->at;
    copy->text = model->text;
}

typedef struct replacement {
    ir_stmt place;
    ir_expr *var, *is_written;
} replacement;

static void replace_access(void *context, ir_stmt *stmt, ir_list *out)
{
    const replacement *r = context;
    ir_append(out, stmt);
    if (!ir_same_place(stmt, &r->place))
        return;
    if (stmt->kind == IR_LOAD) {
        ir_become_assignment(stmt, stmt->var, r->var);
        return;
    }
    ir_become_assignment(stmt, r->var, stmt->value);
    if (r->is_written)
        ir_assign(out, r->is_written, ir_like(r->is_written, true));
}

/* Returns whether the new accesses may only run if the loop does. */
static bool promote(promoter *p, ir_list list, int at, const ir_stmt *store)
{
    ir_module *module = p->n->module;
    ir_list others = {0};
    bool is_loaded = false, stores_constants = true;
    IR_EACH (a, p->accesses) {
        if (ir_same_place(a.stmt, store)) {
            is_loaded |= a.stmt->kind == IR_LOAD;
            stores_constants &= a.stmt->kind == IR_LOAD || a.stmt->value->op == IR_CONST;
        } else if (ir_is_access(a.stmt)) {
            ir_append(&others, a.stmt);
        }
    }
    /* A flag that iterations raise is no dependence while it stays in memory. */
    if (stores_constants)
        return false;
    bool is_near = has_neighbour(p, list, at, store);
    ir_expr *condition = is_near ? ir_bool(module, true) : exact_condition(p, store);
    ir_expr *may_load = condition ? condition : is_in_bounds(p, store);
    bool is_always_stored = false;
    IR_EACH (a, p->accesses)
        is_always_stored |= a.is_certain && a.condition == condition && ir_same_place(a.stmt, store);
    if (!may_load || !(is_loaded || is_always_stored) || !norm_keep_apart(p->n, p->loop, store, others))
        return false;

    replacement r = {*store, ir_var(module, store->value->type, store->array->name), NULL};
    ir_assign(&p->before, r.var, ir_like(r.var, 0));
    if (is_loaded || is_near)
        copy_under(&p->before, may_load, store, IR_LOAD, r.var);
    /* Where no test tells whether the loop touches the place, the loop does. */
    if (!condition) {
        condition = r.is_written = ir_var(module, IR_BOOL, "is_written");
        ir_assign(&p->before, r.is_written, ir_bool(module, false));
    }
    copy_under(&p->after, condition, store, IR_STORE, r.var);
    norm_expand(&p->loop->body, replace_access, &r);
    return !is_near && !r.is_written;
}

static bool promote_in_loop(normaliser *n, ir_list list, int at, ir_list *out)
{
    ir_stmt *loop = list.items[at];
    if (!ir_contains(loop->body, IR_STORE) || ir_escapes(loop->body).count)
        return false;
    promoter p = {.n = n, .loop = loop, .varying = ir_assigned_vars(ir_only(loop))};
    survey(&p, loop->body, (occurrence){.condition = ir_bool(n->module, true), .is_certain = true});
    if (p.has_fence || p.accesses.count > MAX_ACCESSES)
        return false;
    bool needs_guard = false;
    IR_EACH (a, p.accesses)
        if (a.stmt->kind == IR_STORE && a.stmt->array && !ir_get(&p.varying, a.stmt->array) &&
            !ir_uses_any(a.stmt->offset, &p.varying))
            needs_guard |= promote(&p, list, at, a.stmt);
    if (!p.before.count)
        return false;
    if (needs_guard)
        out = &ir_if(out, ir_lt(loop->lower, loop->upper))->body;
    ir_extend(out, p.before);
    ir_append(out, loop);
    ir_extend(out, p.after);
    return true;
}

/* Outer loops go first, so that a place leaves a whole nest at once. */
static bool promote_in_list(normaliser *n, ir_list *list)
{
    ir_list out = {0};
    bool changed = false;
    for (int i = 0; i < list->count; i++) {
        ir_stmt *stmt = list->items[i];
        if (stmt->kind == IR_FOR && promote_in_loop(n, *list, i, &out)) {
            changed = true;
            continue;
        }
        changed |= promote_in_list(n, &stmt->body);
        changed |= promote_in_list(n, &stmt->otherwise);
        ir_append(&out, stmt);
    }
    *list = out;
    return changed;
}

bool norm_promote(normaliser *n)
{
    return promote_in_list(n, &n->function->body);
}
