#include "compiler/analysis/bins.h"

typedef struct pairing {
    ir_array *array;
    ir_exprs elements; /* a variable for each pair of a load and a store, which stands for their element */
} pairing;

/* The one store that follows a load in `rest`, with the same offset and value of it; or NULL. */
static ir_stmt *partner_of(const ir_stmt *load, ir_list rest)
{
    for (int i = 0; i < rest.count; i++) {
        ir_list stmt = ir_slice(rest, i, i + 1), accesses = {0};
        IR_EACH_NESTED (inner, stmt)
            if (inner->array == load->array)
                ir_append(&accesses, inner);
        if (!accesses.count)
            continue;
        ir_stmt *store = accesses.items[0];
        ir_map assigned = ir_assigned_vars(ir_slice(rest, 0, i + 1));
        bool is_partner = accesses.count == 1 && store->kind == IR_STORE && store->offset == load->offset &&
                          store->value->type == load->var->type && !ir_has_loops(stmt);
        return is_partner && !ir_uses(load->offset, load->var) && !ir_uses_any(load->offset, &assigned)
                   ? store
                   : NULL;
    }
    return NULL;
}

/* Each pair leaves a load whose result is unused, so that its offset is seen to depend on no element. */
static bool pair_up(pairing *p, ir_list *into)
{
    ir_list list = *into;
    *into = (ir_list){0};
    for (int i = 0; i < list.count; i++) {
        ir_stmt *stmt = list.items[i];
        if (stmt->array == p->array) {
            ir_stmt *store =
                stmt->kind == IR_LOAD ? partner_of(stmt, ir_slice(list, i + 1, list.count)) : NULL;
            if (!store)
                return false;
            ir_expr *element = ir_var(stmt->module, stmt->var->type, NULL);
            IR_PUSH(stmt->module, &p->elements, element);
            ir_load(into, ir_fresh(element), stmt->array, stmt->offset);
            ir_become_assignment(stmt, stmt->var, element);
            ir_become_assignment(store, element, store->value);
        }
        ir_append(into, stmt);
        if (!pair_up(p, &stmt->body) || !pair_up(p, &stmt->otherwise))
            return false;
    }
    return true;
}

bool find_bins(ir_list body, ir_array *array, reductions outliving, bins *found)
{
    ir_list copy = {0};
    ir_clone(&copy, body, NULL);
    pairing p = {.array = array};
    if (array->may_overlap || !pair_up(&p, &copy) || !p.elements.count)
        return false;
    int pairs = p.elements.count;
    IR_EACH (r, outliving)
        IR_PUSH(r.var->module, &p.elements, r.var);
    reductions updates = {0};
    if (find_reductions(copy, p.elements, &(ir_map){0}, &updates))
        return false;
    const reduction *first = &updates.items[0];
    for (const reduction *r = first; r < first + updates.count; r++) {
        bool differs = r->kind != first->kind || r->op != first->op || r->var->type != first->var->type;
        if (r < first + pairs && differs)
            return false;
        for (const reduction *element = first; element < first + pairs; element++)
            if (r->key == element->var)
                return false;
    }
    *found = (bins){array, *first};
    return first->kind == REDUCE_OPERATOR || first->kind == REDUCE_BEST;
}
