#include "compiler/ir/export.h"

#include "compiler/ir/module.h"

ir_expr *ir_export(ir_module *module, ir_expr *a, ir_map *copies)
{
    ir_expr *copy = a ? ir_get(copies, a) : NULL;
    if (!a || copy)
        return copy;
    ir_expr *operands[a->count + 1];
    for (int i = 0; i < a->count; i++)
        operands[i] = ir_export(module, a->operands[i], copies);
    copy = a->op == IR_VAR ? ir_int(module, a->type, 0)
                           : ir_intern(module, a->op, a->type, a->value, NULL, operands, a->count);
    ir_put(a->module, copies, a, copy);
    return copy;
}
