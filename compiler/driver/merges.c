/* Parts of a loop that run at the same time can't pass variables on. Each starts from a seed instead, and the
 * host merges what they leave, in the order of the iterations. */
#include "compiler/driver/parts.h"

/* The analysis comes later, so all that might fail counts. */
static ir_map risky_statements(const ir_stmt *loop)
{
    ir_map risky = {0};
    IR_EACH_NESTED (stmt, loop->body) {
        bool is_risky = ir_is_access(stmt);
        IR_EACH_OPERAND (operand, stmt)
            is_risky |= ir_may_trap(*operand);
        if (is_risky)
            ir_insert(loop->module, &risky, stmt);
    }
    return risky;
}

static bool is_set_by_each_iteration(const ir_stmt *loop, ir_expr *var)
{
    ir_list probe = {0};
    ir_extend(&probe, loop->body);
    ir_let(&probe, "last", var);
    ir_map exposed = ir_exposed_vars(probe);
    return !ir_get(&exposed, var);
}

/* Whether `a` is `var` or `*constant`, which the first constant sets. */
static bool keeps_or_sets(ir_expr *a, ir_expr *var, ir_expr **constant)
{
    if (a->op == IR_SELECT)
        return keeps_or_sets(a->operands[1], var, constant) && keeps_or_sets(a->operands[2], var, constant);
    if (a->op == IR_CONST && !*constant)
        *constant = a;
    return a == var || a == *constant;
}

/* Iterations only ever give it one value, so a part that leaves it unchanged can be ignored. */
static bool is_flag(const ir_stmt *loop, ir_expr *var)
{
    ir_expr *constant = NULL;
    IR_EACH_NESTED (stmt, loop->body)
        if (stmt->var == var && (stmt->kind != IR_ASSIGN || !keeps_or_sets(stmt->value, var, &constant)))
            return false;
    return !ir_is_float(var->type);
}

static const char *obstacle_to(const reduction *r, const ir_stmt *loop, bool strict_math)
{
    const char *name = r->var->name ?: "a temporary";
    if (r->kind == REDUCE_FOLLOWER &&
        (r->key ? r->takes_ties : !is_set_by_each_iteration(loop, r->var) && !is_flag(loop, r->var)))
        return ir_format(loop->module, "the last iteration to set '%s' may be anywhere", name);
    if (r->kind != REDUCE_FOLLOWER && strict_math && ir_is_float(r->var->type))
        return ir_format(loop->module, "strict math keeps the order of the reduction into '%s'", name);
    return NULL;
}

static int place_of(ir_exprs vars, ir_expr *var)
{
    int place = 0;
    while (vars.items[place] != var)
        place++;
    return place;
}

void describe_merges(compiled *c, ir_stmt *loop, ir_exprs carried, bool strict_math)
{
    ir_module *module = loop->module;
    ir_map assigned = ir_assigned_vars(loop->body), risky = risky_statements(loop);
    ir_exprs changed = {0};
    IR_EACH (var, carried)
        if (ir_get(&assigned, var))
            IR_PUSH(module, &changed, var);
    reductions found = {0};
    ir_expr *culprit = find_reductions(loop->body, changed, &risky, &found);
    if (culprit) {
        c->sweep.obstacle = ir_format(module, "'%s' carries a value from one iteration to the next",
                                      culprit->name ?: "a temporary");
        return;
    }
    IR_EACH (r, found) {
        c->sweep.obstacle = c->sweep.obstacle ?: obstacle_to(&r, loop, strict_math);
        IR_PUSH(module, &c->sweep.merges,
                (merge){.offset = place_of(carried, r.var) * CARRIED_BYTES,
                        .start = ir_var(module, r.var->type, NULL),
                        .earlier = ir_var(module, r.var->type, NULL),
                        .later = ir_var(module, r.var->type, NULL)});
    }
    for (int i = 0; i < found.count; i++) {
        const reduction *r = &found.items[i];
        merge *m = &c->sweep.merges.items[i];
        const merge *key = r->key ? &c->sweep.merges.items[place_of(changed, r->key)] : NULL;
        m->seed = neutral_value(r, m->start);
        if (r->kind != REDUCE_FOLLOWER)
            m->merged = merge_results(r, m->start, m->earlier, m->later);
        else if (key)
            m->merged = ir_select(improves(r, key->later, key->earlier), m->later, m->earlier);
        else if (is_flag(loop, r->var))
            m->merged = ir_select(ir_eq(m->later, m->start), m->earlier, m->later);
        else
            m->merged = m->later;
    }
}
