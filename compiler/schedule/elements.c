#include "compiler/schedule/elements.h"

ir_expr *element_offset(ir_expr *index, ir_type type)
{
    return ir_times(ir_cast(IR_I64, index), ir_bytes(type));
}

ir_expr *divide_up(ir_expr *a, ir_expr *b)
{
    return ir_div(ir_add(a, ir_plus(b, -1)), b);
}

ir_stmt *counted_loop(ir_list *list, const char *name, ir_expr *count, ir_hint hint)
{
    ir_stmt *loop = ir_for(list, ir_var(count->module, IR_I32, name), ir_like(count, 0), count);
    loop->hint = hint;
    return loop;
}

ir_arrays new_arrays_for(ir_exprs vars, ir_list *list, ir_space space, int64_t count)
{
    ir_arrays arrays = {0};
    IR_EACH (var, vars) {
        int bytes = ir_bytes(var->type);
        ir_array *array =
            ir_array_new(var->module, space, var->name ? var->name : "kept", count * bytes, bytes);
        IR_PUSH(var->module, &arrays, ir_declare(var->module, list, array)->array);
    }
    return arrays;
}

void load_elements(ir_list *list, ir_exprs vars, ir_arrays arrays, ir_expr *index)
{
    for (int i = 0; i < vars.count; i++)
        ir_load(list, vars.items[i], arrays.items[i], element_offset(index, vars.items[i]->type));
}

void store_elements(ir_list *list, ir_exprs vars, ir_arrays arrays, ir_expr *index)
{
    for (int i = 0; i < vars.count; i++)
        ir_store(list, arrays.items[i], element_offset(index, vars.items[i]->type), vars.items[i]);
}
