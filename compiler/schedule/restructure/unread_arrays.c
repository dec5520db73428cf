/* Once its readers take their values from registers or from an array of their own, a temporary array is only
 * written. Its stores and its declaration can go. */
#include "compiler/schedule/restructure/restructurer.h"

bool drop_unread_arrays(ir_list body, const ir_map *spent)
{
    ir_list all = ir_flatten(body);
    ir_map read = {0};
    IR_EACH (stmt, all)
        if (stmt->kind == IR_LOAD || stmt->kind == IR_ATOMIC)
            ir_insert(stmt->module, &read, stmt->array);
    bool changed = false;
    IR_EACH (stmt, all) {
        if (!stmt->array || (stmt->array->space != IR_PRIVATE && !ir_get(spent, stmt->array)) ||
            ir_get(&read, stmt->array))
            continue;
        ir_become_block(stmt, (ir_list){0});
        changed = true;
    }
    return changed;
}
