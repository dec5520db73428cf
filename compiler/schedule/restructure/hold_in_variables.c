/* Keeps a[i][j] in a variable while a loop does a[i][j] -= a[i][k] * a[k][j]. Normalisation does that where
 * the offsets alone show that nothing else touches the place; this takes the dependence analysis. */
#include "compiler/schedule/restructure/restructurer.h"

static bool hold(restructurer *r, ir_stmt *loop, ir_stmt *store, ir_list *out)
{
    ir_list own = {0}, others = {0};
    IR_EACH_NESTED (stmt, loop->body) {
        if (stmt->kind == IR_DECLARE && stmt->array == store->array)
            return false;
        if (ir_is_access(stmt))
            ir_append(ir_same_place(stmt, store) && stmt->kind != IR_ATOMIC ? &own : &others, stmt);
    }
    if (!ir_contains(own, IR_LOAD) ||
        may_meet(r->model, loop, ir_only(store), others, ir_bool(r->module, true)))
        return false;

    ir_expr *var = ir_var(r->module, store->value->type, store->array->name);
    ir_stmt before = *store, after = *store;
    before.kind = IR_LOAD;
    before.value = NULL;
    before.var = after.value = var;
    IR_EACH (stmt, own)
        ir_become_assignment(stmt, stmt->var ?: var, stmt->value ?: var);
    out = &ir_if(out, ir_lt(loop->lower, loop->upper))->body;
    ir_clone(out, ir_only(&before), NULL);
    ir_append(out, loop);
    ir_clone(out, ir_only(&after), NULL);
    return true;
}

bool hold_in_variables(restructurer *r, ir_stmt *loop, ir_list *out)
{
    if (!meets_in_memory(r, loop))
        return false;
    ir_map varying = ir_assigned_vars(ir_only(loop));
    IR_EACH (stmt, loop->body)
        if (stmt->kind == IR_STORE && stmt->value->op != IR_CONST && !ir_uses_any(stmt->offset, &varying) &&
            !ir_may_trap(stmt->offset) && !ir_get(&r->facts->unproven, stmt) && hold(r, loop, stmt, out))
            return true;
    return false;
}
