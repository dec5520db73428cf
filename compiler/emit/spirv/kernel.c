/* Whole kernels, which take the same arguments as those in OpenCL C. */
#include "compiler/emit/spirv/writer.h"
#include "compiler/ir/verify.h"

enum {
    HINT_OF_FLOAT4 = 4 << 16 | 5
};

static SpvId function_type(spirv_writer *w)
{
    spirv_words types = {0};
    IR_PUSH(w->module, &types, spirv_type(w, IR_VOID));
    IR_EACH (parameter, w->kernel.function->parameters) {
        bool is_buffer = parameter.role == IR_BUFFER;
        if (is_buffer)
            IR_PUSH(w->module, &types, spirv_buffer_type(w));
        IR_PUSH(w->module, &types, spirv_type(w, is_buffer ? IR_I64 : emit_memory_type(parameter.var->type)));
    }
    return spirv_declare_type(w, SpvOpTypeFunction, types);
}

static SpvId add_parameter(spirv_writer *w, SpvId type, const char *name, const char *suffix)
{
    SpvId id = spirv_define(w, FUNCTIONS, SpvOpFunctionParameter, type, NO_WORDS);
    return spirv_name(w, id, ir_format(w->module, "%s_%s", name, suffix));
}

static void add_buffer(spirv_writer *w, const array_view *view)
{
    SpvId buffer = add_parameter(w, spirv_buffer_type(w), view->name, "buffer");
    SpvId offset = add_parameter(w, spirv_type(w, IR_I64), view->name, "offset");
    if (view->is_exclusive)
        spirv_add(w, DECORATIONS, SpvOpDecorate,
                  WORDS(buffer, SpvDecorationFuncParamAttr, SpvFunctionParameterAttributeNoAlias));
    if (!view->written)
        spirv_add(w, DECORATIONS, SpvOpDecorate,
                  WORDS(buffer, SpvDecorationFuncParamAttr, SpvFunctionParameterAttributeNoWrite));
    spirv_open_buffer(w, view, buffer, offset);
}

static void add_scalar(spirv_writer *w, ir_expr *var)
{
    ir_type type = emit_memory_type(var->type);
    SpvId id = add_parameter(w, spirv_type(w, type), emit_identifier(w->module, var->name), "argument");
    spirv_assign(w, var, ir_cast(var->type, spirv_stand_in(w, type, id)));
}

static void add_inputs(spirv_writer *w)
{
    const ir_function *kernel = w->kernel.function;
    uint64_t local_bytes;
    IR_EACH (view, emit_view_arrays(kernel, &local_bytes)) {
        view->name = emit_identifier(w->module, view->array->name);
        ir_put(w->module, &w->kernel.views, view->array, view);
        if (view->array->space != IR_GLOBAL)
            spirv_declare_array(w, view);
    }
    IR_EACH (parameter, kernel->parameters) {
        if (parameter.role == IR_BUFFER)
            add_buffer(w, ir_get(&w->kernel.views, parameter.array));
        else
            add_scalar(w, parameter.var);
    }
    /* The IR may read a variable that was never assigned, and a branch on one would be undefined. */
    IR_EACH (entry, ir_exposed_vars(kernel->body).entries)
        if (!spirv_get(&w->kernel.variables, entry.key))
            spirv_assign(w, entry.key, ir_like(entry.key, 0));
}

static void add_entry_point(spirv_writer *w, SpvId id)
{
    const ir_function *kernel = w->kernel.function;
    spirv_words operands = spirv_join(w, WORDS(SpvExecutionModelKernel, id), spirv_string(w, kernel->name));
    for (size_t i = 0; i < sizeof w->positions / sizeof *w->positions; i++)
        if (w->positions[i])
            IR_PUSH(w->module, &operands, w->positions[i]);
    spirv_add(w, ENTRY_POINTS, SpvOpEntryPoint, operands);
    const int *size = kernel->local_size;
    spirv_add(w, EXECUTION_MODES, SpvOpExecutionMode,
              WORDS(id, SpvExecutionModeLocalSize, size[0], size[1], size[2]));
    /* A kernel that says that it has vectors isn't vectorised across its work-items. */
    if (w->target->has_faulty_vectoriser)
        spirv_add(w, EXECUTION_MODES, SpvOpExecutionMode,
                  WORDS(id, SpvExecutionModeVecTypeHint, HINT_OF_FLOAT4));
    if (w->strict_math)
        spirv_add(w, EXECUTION_MODES, SpvOpExecutionMode, WORDS(id, SpvExecutionModeContractionOff));
}

static void add_kernel(spirv_writer *w, ir_function *kernel)
{
    ir_verify(kernel, IR_KERNEL_FORM);
    /* SPIR-V has more atomics than OpenCL C, but a driver needn't. */
    kernel = lower_kernel(kernel, emit_dialects[JIT_OPENCL_C]);
    w->kernel = (struct spirv_kernel_state){.function = kernel, .at = kernel->at, .in_block = true};
    SpvId type = function_type(w);
    SpvId id = spirv_define(w, FUNCTIONS, SpvOpFunction, spirv_type(w, IR_VOID),
                            WORDS(SpvFunctionControlMaskNone, type));
    spirv_name(w, id, kernel->name);
    spirv_name(w, spirv_define(w, VARIABLES, SpvOpLabel, 0, NO_WORDS), "entry");
    add_inputs(w);
    spirv_statements(w, kernel->body);
    if (w->kernel.in_block)
        spirv_add(w, CODE, SpvOpReturn, NO_WORDS);
    spirv_add(w, CODE, SpvOpFunctionEnd, NO_WORDS);
    spirv_move(w, FUNCTIONS, VARIABLES);
    spirv_move(w, FUNCTIONS, CODE);
    add_entry_point(w, id);
}

emit_output emit_spirv(ir_module *module, ir_functions kernels, const emit_options *options)
{
    spirv_writer w = {.module = module, .target = options->target, .strict_math = options->strict_math};
    spirv_begin(&w);
    IR_EACH (kernel, kernels)
        add_kernel(&w, kernel);
    return spirv_finish(&w);
}
