/* What a SPIR-V module must say that no result shows. Those that run are in kernels.c and operations.c. */
#include <stdlib.h>

#include "core/devices/backend.h"
#include "core/report/listing.h"
#include "tests/emit/runner.h"

static const char *plugin_folder = PLUGIN_FOLDER;

const char *backend_own_folder(void)
{
    return plugin_folder;
}

static const char *assembly_of(ir_function *kernel, jit_target target, bool strict_math)
{
    emit_output output = emit_program(kernel->module, (ir_functions){&kernel, 1, 0},
                                      &(emit_options){.target = &target, .strict_math = strict_math});
    assert_valid_spirv(output);
    char *text = listing_of(&(jit_code){.source = output.bytes, .source_bytes = output.size}, JIT_SPIRV);
    const char *copy = ir_format(kernel->module, "%s", text);
    free(text);
    return copy;
}

IR_TEST(has_names_sizes_and_promises)
{
    ir_function *kernel = saxpy(module, IR_F32);
    const char *text = assembly_of(kernel, full_target(JIT_SPIRV), true);
    assert_contains(text, "OpEntryPoint Kernel %saxpy \"saxpy\"");
    assert_contains(text, "OpExecutionMode %saxpy LocalSize 64 1 1");
    assert_contains(text, "OpInBoundsPtrAccessChain %_ptr_CrossWorkgroup_float %x ");
    assert_contains(text, "%y_buffer FuncParamAttr NoAlias");
    assert_contains(text, "%x_buffer FuncParamAttr NoWrite");
    assert_lacks(text, "%y_buffer FuncParamAttr NoWrite");
    assert_lacks(text, "Float64");
    ck_assert_str_eq(assembly_of(saxpy(module, IR_F32), full_target(JIT_SPIRV), true), text);

    IR_EACH (parameter, kernel->parameters)
        if (parameter.array)
            parameter.array->may_overlap = true;
    assert_lacks(assembly_of(kernel, full_target(JIT_SPIRV), true), "NoAlias");
}

IR_TEST(says_why_it_cannot_be_shown)
{
    plugin_folder = "/dev/null";
    const char *text = assembly_of(saxpy(module, IR_F32), full_target(JIT_SPIRV), true);
    plugin_folder = PLUGIN_FOLDER;
    assert_contains(text, "built with SPIRV-Tools: /dev/null/spirv-disassembler.module");
}

IR_TEST(fuses_unless_math_is_strict)
{
    const char *strict = assembly_of(saxpy(module, IR_F32), full_target(JIT_SPIRV), true);
    assert_contains(strict, "ContractionOff");
    assert_lacks(strict, " mad ");
    const char *usual = assembly_of(saxpy(module, IR_F32), full_target(JIT_SPIRV), false);
    assert_lacks(usual, "ContractionOff");
    assert_contains(usual, " mad ");
}

IR_TEST(passes_on_hints)
{
    ir_function *kernel = saxpy(module, IR_F32);
    ir_stmt *loop = kernel->body.items[0];
    loop->hint = IR_NO_UNROLL;
    assert_contains(assembly_of(kernel, full_target(JIT_SPIRV), true),
                    "OpLoopMerge %end_for %next DontUnroll");
    loop->hint = IR_UNROLL;
    loop->lower = ir_like(loop->var, 0);
    loop->upper = ir_like(loop->var, 4);
    assert_contains(assembly_of(kernel, full_target(JIT_SPIRV), true), "OpLoopMerge %end_for %next Unroll");
}

IR_TEST(keeps_a_faulty_vectoriser_to_independent_loops)
{
    ir_function *kernel = saxpy(module, IR_F32);
    jit_target spirv = full_target(JIT_SPIRV), opencl = full_target(JIT_OPENCL_C);
    assert_lacks(assembly_of(kernel, spirv, true), "Volatile");
    assert_lacks(source_of(kernel, &opencl), "vectorize(disable)");
    spirv.has_faulty_vectoriser = opencl.has_faulty_vectoriser = true;
    assert_contains(assembly_of(kernel, spirv, true), "Volatile");
    assert_contains(source_of(kernel, &opencl), "vectorize(disable)");
    kernel->body.items[0]->hint = IR_VECTORISE;
    assert_lacks(assembly_of(kernel, spirv, true), "Volatile");
    assert_lacks(source_of(kernel, &opencl), "vectorize(disable)");
}

IR_TEST(writes_no_code_after_an_exit)
{
    ir_function *kernel = saxpy(module, IR_F32);
    ir_list rest = kernel->body;
    kernel->body = (ir_list){0};
    ir_stmt *block = ir_emit(module, &kernel->body, IR_BLOCK);
    ir_stmt *choice = ir_if(&block->body, ir_cast(IR_BOOL, ir_position(module, IR_GROUP_ID, 0)));
    ir_exit(&choice->body, block);
    ir_exit(&choice->otherwise, block);
    ir_extend(&block->body, rest);
    assert_lacks(assembly_of(kernel, full_target(JIT_SPIRV), true), "OpFMul");
}
