#include "compiler/ir/verify.h"

#include "tests/ir/sample.h"
#include "tests/support/ir_test.h"

typedef struct attempt {
    ir_function *function;
    ir_stage form;
} attempt;

static void verify(void *context)
{
    const attempt *a = context;
    ir_verify(a->function, a->form);
}

#define assert_invalid(function, form, part)                                                                 \
    assert_ir_fails((function)->module, verify, (&(attempt){function, form}), IR_INVALID, part)

static ir_stmt *first_of(ir_function *function, ir_kind kind)
{
    IR_EACH_NESTED (stmt, function->body)
        if (stmt->kind == kind)
            return stmt;
    ck_abort_msg("no statement of kind %d", kind);
}

IR_TEST(takes_each_form_only_for_itself)
{
    ir_function *task = sample_task(module);
    ir_verify(task, IR_SOURCE_FORM);
    assert_invalid(task, IR_NORMAL_FORM, "no parameters");
    assert_invalid(task, IR_PROGRAM_FORM, "a pointer is left");
}

IR_TEST(says_what_and_where)
{
    ir_function *task = sample_task(module);
    ir_stmt *test = first_of(task, IR_IF);
    test->condition = ir_var(module, IR_I32, "flag");
    test->at = (ir_location){.file = "user.c", .line = 12};
    assert_invalid(task, IR_SOURCE_FORM, "in sample (user.c:12): a condition is not a bool: if flag");
}

IR_TEST(finds_wrong_types_and_parts)
{
    ir_function *task = sample_task(module);
    ir_stmt *assign = first_of(task, IR_ASSIGN);
    ir_expr *wide = ir_var(module, IR_I64, "wide");
    assign->value = wide;
    assert_invalid(task, IR_SOURCE_FORM, "a value of another type");
    assign->value = ir_add(assign->var, wide);
    assert_invalid(task, IR_SOURCE_FORM, "wrong types");
    assign->value = NULL;
    assert_invalid(task, IR_SOURCE_FORM, "lacks a part");
    assign->value = assign->offset = assign->var;
    assert_invalid(task, IR_SOURCE_FORM, "a part too many");
    assign->offset = NULL;
    ir_append(&task->body, assign);
    assert_invalid(task, IR_SOURCE_FORM, "two places");
}

IR_TEST(finds_stray_exits_and_wrong_calls)
{
    ir_function *task = sample_task(module);
    ir_exit(&task->body, first_of(task, IR_BLOCK));
    assert_invalid(task, IR_SOURCE_FORM, "not an enclosing block");

    task = sample_task(module);
    ir_stmt *call = first_of(task, IR_CALL);
    call->arguments.items[0] = ir_i64(module, 1);
    assert_invalid(task, IR_SOURCE_FORM, "an argument has the wrong type");
    call->arguments.count = 0;
    assert_invalid(task, IR_SOURCE_FORM, "number of arguments");
    call->callee = task;
    assert_invalid(task, IR_SOURCE_FORM, "recursive");
}

IR_TEST(holds_counted_loops_to_their_rules)
{
    ir_function *task = ir_function_new(module, "f");
    ir_expr *i = ir_var(module, IR_I32, "i"), *n = ir_var(module, IR_I32, "n");
    ir_stmt *loop = ir_for(&task->body, i, ir_like(i, 0), ir_plus(n, 1));
    ir_verify(task, IR_NORMAL_FORM);
    assert_invalid(task, IR_SOURCE_FORM, "doesn't belong");
    loop->step = ir_like(i, 0);
    assert_invalid(task, IR_NORMAL_FORM, "not positive");
    loop->step = ir_i64(module, 1);
    assert_invalid(task, IR_NORMAL_FORM, "all i32 or all i64");
    loop->step = ir_like(i, 1);
    ir_stmt *change = ir_assign(&loop->body, n, i);
    assert_invalid(task, IR_NORMAL_FORM, "its own bounds");
    change->var = i;
    assert_invalid(task, IR_NORMAL_FORM, "assigns its counter");
}

IR_TEST(follows_launches_into_kernels)
{
    ir_function *host = ir_function_new(module, "host"), *kernel = ir_function_new(module, "kernel");
    ir_array *out = add_buffer(kernel, "out");
    ir_stmt *store = ir_store(&kernel->body, out, ir_position(module, IR_GROUP_ID, 0), ir_bool(module, true));
    ir_stmt *launch = ir_emit(module, &host->body, IR_LAUNCH);
    launch->callee = kernel;
    launch->groups[0] = launch->groups[1] = launch->groups[2] = ir_i64(module, 1);
    IR_PUSH(module, &launch->arguments, ir_address(module, out));
    ir_verify(host, IR_PROGRAM_FORM);

    store->array = ir_array_new(module, IR_GLOBAL, "other", 0, 1);
    assert_invalid(host, IR_PROGRAM_FORM, "in kernel (generated:0): a kernel's array is neither");
    launch->groups[1] = store->offset;
    assert_invalid(host, IR_PROGRAM_FORM, "outside a kernel");
}
