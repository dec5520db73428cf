#include "compiler/emit/emit.h"

#include <string.h>

emit_output emit_program(ir_module *module, ir_functions kernels, const emit_options *options)
{
    if (options->target->dialect == JIT_SPIRV)
        return emit_spirv(module, kernels, options);
    const char *text = emit_source(module, kernels, options);
    return (emit_output){text, strlen(text)};
}

int emit_group_items(const ir_function *kernel)
{
    return kernel->local_size[0] * kernel->local_size[1] * kernel->local_size[2];
}

bool emit_stays_scalar(const jit_target *target, const ir_stmt *loop)
{
    return target->has_faulty_vectoriser && loop->hint != IR_VECTORISE && loop->hint != IR_UNROLL;
}

void emit_check_type(ir_module *module, const jit_target *target, bool strict_math, ir_location at,
                     ir_type type)
{
    if (type == IR_F64 && !target->has_fp64)
        emit_refuse(module, target, at, "double precision");
    if (type == IR_F32 && target->refuses_fp32)
        emit_refuse(module, target, at,
                    "denormal floats: choose another device, or set TORNADO_ALLOW_FLUSH_TO_ZERO=1");
    /* Of an FPGA's operators, nothing is known either way. */
    if (type == IR_F32 && strict_math && !target->has_exact_fp32 && target->dialect != JIT_HLS_C)
        emit_refuse(module, target, at, "floats with denormals and exact division, which strict math needs");
}

void emit_refuse(ir_module *module, const jit_target *target, ir_location at, const char *lack)
{
    ir_fail(module, IR_UNSUPPORTED, "%s%s has no %s",
            at.file ? ir_format(module, "%s:%d: ", at.file, at.line) : "", target->name, lack);
}
