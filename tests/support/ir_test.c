#include "tests/support/ir_test.h"

typedef struct run {
    void (*body)(ir_module *module, int iteration);
    ir_module *module;
    int iteration;
} run;

static void run_body(void *context)
{
    const run *test = context;
    test->body(test->module, test->iteration);
}

void ir_test_run(void (*body)(ir_module *module, int iteration), int iteration)
{
    run test = {body, ir_module_new(), iteration};
    ck_assert_ptr_nonnull(test.module);
    ck_assert_msg(ir_try(test.module, run_body, &test) == IR_NO_FAILURE, "%s",
                  ir_failure_message(test.module));
    ir_module_free(test.module);
}

ir_expr *add_parameter(ir_function *function, ir_type type, const char *name)
{
    ir_expr *var = ir_var(function->module, type, name);
    IR_PUSH(function->module, &function->parameters, (ir_parameter){.role = IR_BY_VALUE, .var = var});
    return var;
}

ir_array *add_buffer(ir_function *kernel, const char *name)
{
    ir_array *array = ir_array_new(kernel->module, IR_GLOBAL, name, 0, 1);
    IR_PUSH(kernel->module, &kernel->parameters, (ir_parameter){.role = IR_BUFFER, .array = array});
    return array;
}

ir_expr *loaded(ir_list *list, ir_type type, ir_array *array, ir_expr *offset)
{
    return ir_load(list, ir_var(offset->module, type, "x"), array, offset)->var;
}
