#include "tests/ir/sample.h"

#include "tests/support/ir_test.h"

const char sample_text[] = "function sample(context ctx, ptr a, i32 n) -> i32 i {\n"
                           "    declare local tile[16]\n"
                           "    declare vla[i64(n)]\n"
                           "    i.1 = -1\n"
                           "    block b1 {\n"
                           "        loop parallel {\n"
                           "            block b2 {\n"
                           "                if n <= i.1 {\n"
                           "                    exit b1\n"
                           "                } else {\n"
                           "                    i.1 = i.1 + 1\n"
                           "                }\n"
                           "                x = f32 [offset(a, i64(i.1) * 4)]\n"
                           "                x = call half_root(x)\n"
                           "                [offset(a, i64(i.1) * 4)] = select(x != x, -0.0f, x)\n"
                           "            }\n"
                           "        }\n"
                           "    }\n"
                           "    barrier\n"
                           "    call far(&tile, &table)\n"
                           "    atomic_compare_exchange([&counter], bitcast.i32(x), n)\n"
                           "    i = subgroup_shuffle_down(i.1, i.1)\n"
                           "}\n"
                           "\n"
                           "function half_root(f32 x) -> f32 r {\n"
                           "    r = sqrt(x) * 0.5f\n"
                           "}\n"
                           "\n"
                           "function far(result[16] out, aggregate[4] in) imported(2)\n";

static ir_function *imported_helper(ir_module *module)
{
    ir_function *helper = ir_function_new(module, "far");
    helper->imported = true;
    helper->import_index = 2;
    IR_PUSH(module, &helper->parameters,
            (ir_parameter){IR_RESULT, ir_var(module, IR_PTR, "out"), NULL, 16, 8});
    IR_PUSH(module, &helper->parameters,
            (ir_parameter){IR_AGGREGATE, ir_var(module, IR_PTR, "in"), NULL, 4, 4});
    return helper;
}

static ir_function *local_helper(ir_module *module)
{
    ir_function *helper = ir_function_new(module, "half_root");
    ir_expr *x = add_parameter(helper, IR_F32, "x");
    helper->result = ir_let(&helper->body, "r", ir_mul(ir_unary(IR_SQRT, x), ir_float(module, IR_F32, 0.5)));
    return helper;
}

static void add_call(ir_list *list, ir_function *callee, ir_expr *var, ir_expr *first, ir_expr *second)
{
    ir_stmt *call = ir_emit(callee->module, list, IR_CALL);
    call->callee = callee;
    call->var = var;
    IR_PUSH(callee->module, &call->arguments, first);
    if (second)
        IR_PUSH(callee->module, &call->arguments, second);
}

ir_function *sample_task(ir_module *module)
{
    ir_function *task = ir_function_new(module, "sample");
    task->at = (ir_location){.file = "a.c", .line = 3};
    IR_PUSH(module, &task->parameters,
            (ir_parameter){.role = IR_CONTEXT, .var = ir_var(module, IR_PTR, "ctx")});
    ir_expr *a = add_parameter(task, IR_PTR, "a"), *n = add_parameter(task, IR_I32, "n");
    ir_array *tile = ir_array_new(module, IR_LOCAL, "tile", 16, 8);
    ir_array *table = ir_array_new(module, IR_CONSTANT, "table", 4, 4);
    table->data = (const unsigned char *)"\1\0\2\377";
    ir_array *counter = ir_array_new(module, IR_EXTERNAL, "counter", 4, 4);
    counter->index = 5;

    ir_declare(module, &task->body, tile);
    ir_declare(module, &task->body, ir_array_new(module, IR_PRIVATE, "vla", 0, 1))->value =
        ir_cast(IR_I64, n);
    ir_expr *i = ir_assign(&task->body, ir_var(module, IR_I32, "i"), ir_int(module, IR_I32, -1))->var;
    ir_stmt *done = ir_emit(module, &task->body, IR_BLOCK), *loop = ir_emit(module, &done->body, IR_LOOP);
    loop->at = (ir_location){.file = "b.h", .line = 300};
    loop->text = "i";
    loop->mark = IR_MARK_PARALLEL;
    ir_stmt *pass = ir_emit(module, &loop->body, IR_BLOCK), *test = ir_if(&pass->body, ir_le(n, i));
    ir_exit(&test->body, done);
    ir_assign(&test->otherwise, i, ir_plus(i, 1));
    ir_expr *place = ir_binary(IR_OFFSET, a, ir_times(ir_cast(IR_I64, i), 4));
    ir_expr *x = loaded(&pass->body, IR_F32, NULL, place);
    add_call(&pass->body, local_helper(module), x, x, NULL);
    ir_store(&pass->body, NULL, place, ir_select(ir_ne(x, x), ir_float(module, IR_F32, -0.0), x));

    ir_emit(module, &task->body, IR_BARRIER);
    add_call(&task->body, imported_helper(module), NULL, ir_address(module, tile), ir_address(module, table));
    ir_stmt *atomic = ir_emit(module, &task->body, IR_ATOMIC);
    atomic->atomic = IR_ATOMIC_COMPARE_EXCHANGE;
    atomic->offset = ir_address(module, counter);
    atomic->value = ir_bitcast(IR_I32, x);
    atomic->other = n;
    ir_stmt *shuffle = ir_emit(module, &task->body, IR_SUBGROUP);
    shuffle->subgroup = IR_SUBGROUP_SHUFFLE_DOWN;
    shuffle->var = task->result = ir_var(module, IR_I32, "i");
    shuffle->value = shuffle->other = i;
    return task;
}
