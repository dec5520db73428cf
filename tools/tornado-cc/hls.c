/* No arguments are known here, so nothing is analysed and no loop is called independent. What such a kernel
 * does assume, the library checks for the real arguments whenever it stands in for its task. */
#include "tools/tornado-cc/hls.h"

#include "compiler/emit/emit.h"
#include "compiler/ir/verify.h"
#include "compiler/normalise/normalise.h"

static const char preface[] =
    "/* Kernels for Vitis HLS, written by tornado-cc. Each assumes that its accesses stay in bounds, and "
    "that\n"
    " * no pointer reaches what another writes. Tornado checks both where one stands in for its task. */\n";

static _Noreturn void refuse(const ir_function *task, const char *reason)
{
    ir_fail(
        task->module, IR_UNSUPPORTED,
        "%s:%d: task '%s' can't be a kernel with plain arguments, as it %s. Choose another with --task=NAME, "
        "or leave it to the fpga back end to build",
        task->at.file, task->at.line, task->name, reason);
}

#define refuse_for(task, format, name) refuse(task, ir_format((task)->module, format, name))

static void check_signature(ir_function *task)
{
    IR_EACH (parameter, task->parameters) {
        if (parameter.role == IR_CONTEXT)
            refuse(task, "takes a tornado_context");
        if (parameter.role == IR_AGGREGATE)
            refuse_for(task, "takes the struct '%s' by value", parameter.var->name);
    }
    if (task->result || (task->parameters.count && task->parameters.items[0].role == IR_RESULT))
        refuse(task, "returns a value");
    IR_EACH (function, ir_reachable(task))
        if (function->imported)
            refuse_for(task, "calls '%s', which is defined in another file", function->name);
}

static void check_inputs(const ir_function *task, const normal_task *normal)
{
    ir_map read = ir_read_vars(normal->function->body);
    IR_EACH (in, normal->inputs) {
        if (in.source == INPUT_VARIABLE)
            refuse_for(task, "uses the file-scope variable '%s'", in.name);
        if (in.source != INPUT_PARAMETER)
            refuse_for(task, "follows a pointer that is in memory, at '%s'", in.name);
        if (in.array && (ir_get(&read, in.before) || ir_get(&read, in.after)))
            refuse_for(task, "asks for the length of '%s'", in.name);
        if (in.array && ir_get(&read, in.value))
            refuse_for(task, "tests or compares the pointer '%s'", in.name);
    }
    IR_EACH_NESTED (stmt, normal->function->body) {
        if (stmt->kind == IR_DECLARE && stmt->value)
            refuse_for(task, "declares '%s' with a length that varies", stmt->array->name);
        if (stmt->array && stmt->array == normal->null_array)
            refuse(task, "may follow a null pointer");
    }
}

static ir_parameter parameter_for(const ir_function *task, const normal_task *normal, int index)
{
    ir_expr *var = task->parameters.items[index].var;
    /* One that the task never uses is no input. */
    input found = {.value = var, .array = ir_array_new(task->module, IR_GLOBAL, var->name, 0, 1)};
    IR_EACH (in, normal->inputs)
        if (in.index == index)
            found = in;
    if (var->type == IR_PTR)
        return (ir_parameter){.role = IR_BUFFER, .array = found.array};
    return (ir_parameter){.role = IR_BY_VALUE, .var = found.value};
}

static ir_function *kernel_of(ir_function *task)
{
    check_signature(task);
    normal_task normal = normalise(task, true);
    check_inputs(task, &normal);
    ir_function *kernel = ir_function_new(task->module, task->name);
    kernel->at = task->at;
    kernel->local_size[0] = kernel->local_size[1] = kernel->local_size[2] = 1;
    for (int i = 0; i < task->parameters.count; i++)
        IR_PUSH(task->module, &kernel->parameters, parameter_for(task, &normal, i));
    kernel->body = normal.function->body;
    return kernel;
}

const char *hls_print_tasks(ir_module *module, ir_functions tasks)
{
    static const jit_target target = {
        .name = "Vitis HLS", .dialect = JIT_HLS_C, .has_fp64 = true, .has_atomics_64 = true};
    ir_functions kernels = {0};
    IR_EACH (task, tasks)
        IR_PUSH(module, &kernels, kernel_of(task));
    return ir_format(
        module, "%s%s", preface,
        emit_source(module, kernels, &(emit_options){.target = &target, .plain_pointers = true}));
}
