#include "tests/ir/sample.h"

#include "tests/support/ir_test.h"

static void add_plain_operations(ir_list *body, ir_expr *const *of_type, ir_expr *const *others)
{
    for (ir_op op = 0; op <= IR_LDEXP; op++) {
        if (ir_ops[op].form == IR_SPECIAL)
            continue;
        ir_type type = ir_ops[op].form == IR_MATH ? IR_F64 : IR_I32;
        ir_expr *a = of_type[type], *b = others[type];
        int count = ir_ops[op].operands;
        ir_let(body, "r",
               count == 1   ? ir_unary(op, a)
               : count == 2 ? ir_binary(op, a, b)
                            : ir_ternary(op, a, b, a));
    }
}

static void add_special_operations(ir_list *body, ir_expr *const *of_type, ir_expr *const *others)
{
    ir_module *module = of_type[IR_PTR]->module;
    ir_expr *pair = ir_let(body, "pair", ir_pack((ir_expr *[]){of_type[IR_F32], others[IR_F32]}, 2));
    ir_expr *const results[] = {
        ir_select(of_type[IR_BOOL], of_type[IR_U8], others[IR_U8]),
        ir_cast(IR_F16, of_type[IR_U64]),
        ir_bitcast(IR_U32, of_type[IR_F32]),
        ir_address(module, ir_array_new(module, IR_EXTERNAL, "outside", 8, 8)),
        ir_binary(IR_OFFSET, of_type[IR_PTR], of_type[IR_I64]),
        ir_binary(IR_DISTANCE, of_type[IR_PTR], others[IR_PTR]),
        ir_unary(IR_BYTES_LEFT, of_type[IR_PTR]),
        ir_splat(of_type[IR_I16], 4),
        ir_lane(pair, 1),
        ir_binary(IR_LDEXP, of_type[IR_F32], of_type[IR_I32]),
    };
    for (int i = 0; i < COUNT_OF(results); i++)
        ir_let(body, "r", results[i]);
}

static void add_constants(ir_list *body, ir_expr *var)
{
    ir_module *module = var->module;
    ir_type type = var->type;
    if (type == IR_PTR || type == IR_BOOL) {
        ir_assign(body, var, ir_like(var, type == IR_BOOL));
        return;
    }
    ir_assign(body, var,
              ir_is_float(type) ? ir_float(module, type, -0.1) : ir_const(module, type, ir_lowest(type)));
    ir_assign(body, var,
              ir_is_float(type) ? ir_float(module, type, __builtin_inf())
                                : ir_const(module, type, ir_highest(type)));
}

static void add_variants(ir_module *module, ir_list *body, ir_expr *place, ir_expr *value)
{
    for (ir_atomic atomic = 0; atomic <= IR_ATOMIC_COMPARE_EXCHANGE; atomic++) {
        ir_stmt *stmt = ir_emit(module, body, IR_ATOMIC);
        stmt->atomic = atomic;
        stmt->offset = place;
        stmt->var = stmt->value = value;
        stmt->other = atomic == IR_ATOMIC_COMPARE_EXCHANGE ? value : NULL;
    }
    for (ir_subgroup subgroup = 0; subgroup <= IR_SUBGROUP_SHUFFLE_DOWN; subgroup++) {
        ir_stmt *stmt = ir_emit(module, body, IR_SUBGROUP);
        stmt->subgroup = subgroup;
        stmt->var = stmt->value = value;
        stmt->other = subgroup == IR_SUBGROUP_SUM ? NULL : value;
    }
    for (ir_mark mark = 0; mark <= IR_MARK_INDEPENDENT; mark++) {
        ir_stmt *done = ir_emit(module, body, IR_BLOCK), *loop = ir_emit(module, &done->body, IR_LOOP);
        loop->mark = mark;
        ir_exit(&loop->body, done);
    }
}

ir_function *catalogue_task(ir_module *module)
{
    ir_function *task = ir_function_new(module, "catalogue");
    ir_expr *of_type[IR_PTR + 1] = {0}, *others[IR_PTR + 1] = {0};
    for (ir_type type = IR_BOOL; type <= IR_PTR; type++) {
        of_type[type] = add_parameter(task, type, "a");
        others[type] = ir_var(module, type, "b");
        add_constants(&task->body, others[type]);
    }
    add_plain_operations(&task->body, of_type, others);
    add_special_operations(&task->body, of_type, others);
    add_variants(module, &task->body, of_type[IR_PTR], of_type[IR_I32]);
    return task;
}
