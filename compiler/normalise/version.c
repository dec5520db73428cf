/* Gives an array to each access whose pointer has several targets. A loop in which the choice is invariant
 * gets one copy for each combination that can occur: a copy in which the two buffers of a time step were the
 * same one would show a dependence that the task doesn't have. Any other access gets a branch of its own. */
#include "compiler/normalise/feasible.h"

enum {
    MAX_COPIES = 8,
    MAX_COPIED_STATEMENTS = 4000, /* for one loop */
};

typedef struct versioner {
    ir_map sites;
    bool changed;
} versioner;

static ir_expr *selector_of(const ir_stmt *stmt)
{
    return ir_is_access(stmt) && !stmt->array ? stmt->arguments.items[0] : NULL;
}

static void add_site(versioner *v, ir_stmt *stmt, ir_exprs selectors)
{
    norm_site *site = IR_NEW(stmt->module, norm_site);
    site->selectors = selectors;
    ir_put(stmt->module, &v->sites, stmt, site);
}

static void find_loops(versioner *v, ir_list list)
{
    IR_EACH (stmt, list) {
        ir_exprs selectors = {0};
        /* Work-items that disagree on the choice would wait at different barriers. */
        if (ir_is_loop(stmt) && !ir_synchronises(stmt->body)) {
            ir_map assigned = ir_assigned_vars(ir_only(stmt)), seen = {0};
            IR_EACH_NESTED (access, stmt->body) {
                ir_expr *selector = selector_of(access);
                if (selector && !ir_uses_any(selector, &assigned) && !ir_may_trap(selector) &&
                    ir_insert(stmt->module, &seen, selector))
                    IR_PUSH(stmt->module, &selectors, selector);
            }
        }
        if (selectors.count) {
            add_site(v, stmt, selectors);
        } else {
            find_loops(v, stmt->body);
            find_loops(v, stmt->otherwise);
        }
    }
}

/* With the conditions that the value implies, as sizes may be chosen along with pointers. */
static void note_value(ir_map *values, ir_expr *selector, ir_expr *value)
{
    ir_module *module = selector->module;
    ir_put(module, values, selector, value);
    for (int arm = 1; arm <= 2 && selector->op == IR_SELECT; arm++) {
        ir_expr *other = selector->operands[3 - arm];
        if (other->op == IR_CONST && other != value) {
            ir_put(module, values, selector->operands[0], ir_bool(module, arm == 1));
            ir_put(module, values, ir_not(selector->operands[0]), ir_bool(module, arm != 1));
        }
    }
}

static void copy_for_cases(versioner *v, ir_stmt *stmt, const norm_site *site, ir_list *out)
{
    for (int i = 0; i < site->cases.count; i++) {
        ir_map values = {0};
        ir_expr *condition = ir_bool(stmt->module, true);
        for (int j = 0; j < site->selectors.count; j++) {
            ir_expr *selector = site->selectors.items[j], *value = site->cases.items[i].items[j];
            note_value(&values, selector, value);
            bool tells_apart = false;
            for (int later = i + 1; later < site->cases.count; later++)
                tells_apart |= site->cases.items[later].items[j] != value;
            if (tells_apart)
                condition = ir_and(condition, ir_eq(selector, value));
        }
        ir_stmt *choice = ir_if(out, condition);
        ir_clone_apart(&choice->body, ir_only(stmt), &values);
        out = &choice->otherwise;
    }
    v->changed = true;
}

static void version_loop(void *context, ir_stmt *stmt, ir_list *out)
{
    versioner *v = context;
    const norm_site *site = ir_get(&v->sites, stmt);
    if (site && !site->is_unknown && site->cases.count <= MAX_COPIES &&
        site->cases.count * ir_flatten(stmt->body).count <= MAX_COPIED_STATEMENTS)
        copy_for_cases(v, stmt, site, out);
    else
        ir_append(out, stmt);
}

static bool has_selectors(ir_list list)
{
    IR_EACH (stmt, list)
        if (selector_of(stmt) || has_selectors(stmt->body) || has_selectors(stmt->otherwise))
            return true;
    return false;
}

bool norm_version_loops(normaliser *n)
{
    versioner v = {0};
    if (has_selectors(n->function->body))
        find_loops(&v, n->function->body);
    if (!v.sites.entries.count)
        return false;
    norm_find_cases(n, &v.sites);
    norm_expand(&n->function->body, version_loop, &v);
    return v.changed;
}

/* Every constant that is ever copied into the selector. */
static void collect_cases(ir_expr *selector, ir_list all, ir_map *seen, norm_site *site)
{
    if (!ir_insert(selector->module, seen, selector))
        return;
    if (selector->op == IR_CONST) {
        ir_exprs value = {0};
        IR_PUSH(selector->module, &value, selector);
        IR_PUSH(selector->module, &site->cases, value);
    }
    for (int i = selector->op == IR_SELECT; i < selector->count; i++)
        collect_cases(selector->operands[i], all, seen, site);
    IR_EACH (stmt, selector->op == IR_VAR ? all : (ir_list){0})
        if (stmt->var == selector && stmt->kind == IR_ASSIGN)
            collect_cases(stmt->value, all, seen, site);
}

static void dispatch_access(void *context, ir_stmt *stmt, ir_list *out)
{
    versioner *v = context;
    const norm_site *site = ir_get(&v->sites, stmt);
    if (site)
        copy_for_cases(v, stmt, site, out);
    else
        ir_append(out, stmt);
}

bool norm_dispatch_accesses(normaliser *n)
{
    versioner v = {0};
    ir_list all = ir_flatten(n->function->body);
    IR_EACH (stmt, all)
        if (selector_of(stmt))
            add_site(&v, stmt, stmt->arguments);
    if (!v.sites.entries.count)
        return false;
    norm_find_cases(n, &v.sites);
    IR_EACH (entry, v.sites.entries) {
        norm_site *site = entry.value;
        if (site->is_unknown) {
            site->cases.count = 0;
            collect_cases(site->selectors.items[0], all, &(ir_map){0}, site);
        }
    }
    norm_expand(&n->function->body, dispatch_access, &v);
    return true;
}
