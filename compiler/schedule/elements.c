#include "compiler/schedule/elements.h"

ir_expr *element_offset(ir_expr *index, ir_type type)
{
    return ir_times(ir_cast(IR_I64, index), ir_bytes(type));
}

ir_expr *in_64_bits(ir_expr *a)
{
    if (a->op == IR_CAST && a->type == IR_I64 && a->operands[0]->type == IR_I32)
        return in_64_bits(a->operands[0]);
    if (!ir_is_ring_operation(a))
        return ir_cast(IR_I64, a);
    ir_expr *operands[] = {in_64_bits(a->operands[0]), in_64_bits(a->operands[a->count - 1])};
    return ir_rebuild(a, operands);
}

ir_expr *divide_up(ir_expr *a, ir_expr *b)
{
    return ir_div(ir_add(a, ir_plus(b, -1)), b);
}

int64_t pad_to(int64_t amount, int64_t multiple)
{
    return (amount + multiple - 1) / multiple * multiple;
}

ir_expr *floor_power_of_two(ir_expr *a)
{
    return ir_binary(IR_SHL, ir_like(a, 1), ir_sub(ir_like(a, 63), ir_unary(IR_CLZ, a)));
}

ir_list *only_if(ir_list *list, ir_expr *condition)
{
    return ir_equals(condition, 1) ? list : &ir_if(list, condition)->body;
}

ir_stmt *counted_loop(ir_list *list, const char *name, ir_expr *count, ir_hint hint)
{
    ir_stmt *loop = ir_for(list, ir_var(count->module, IR_I32, name), ir_like(count, 0), count);
    loop->hint = hint;
    return loop;
}

portion for_each_portion(ir_list *list, ir_expr *lower, ir_expr *upper, int size)
{
    ir_expr *length = ir_let(list, "length", ir_sub(ir_max(upper, lower), lower));
    ir_stmt *loop = ir_for(list, ir_var(lower->module, IR_I64, "done"), ir_like(length, 0), length);
    loop->step = ir_like(length, size);
    ir_expr *first = ir_let(&loop->body, "first", ir_add(lower, loop->var));
    return (portion){&loop->body, first, ir_min(ir_sub(length, loop->var), loop->step)};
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

ir_map assigned_data(ir_list list)
{
    ir_map data = {0};
    IR_EACH_NESTED (stmt, list)
        if (stmt->var && stmt->kind != IR_FOR)
            ir_insert(stmt->module, &data, stmt->var);
    return data;
}
