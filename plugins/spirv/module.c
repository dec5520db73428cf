/* Drivers trust a module: given one that is cut short, or a graphics shader, some end the process. This is no
 * validator. It catches the wrong files that people are likely to have. */
#include "plugins/spirv/module.h"

#include "support/spirv_reader.h"

static bool ends_with_a_function(spirv_span module)
{
    SPIRV_EACH_INSTRUCTION (i, module)
        if (spirv_end(i) == spirv_end(module))
            return spirv_opcode(i) == SpvOpFunctionEnd;
    return false;
}

static bool has_function(spirv_span module, uint32_t id)
{
    SPIRV_EACH_INSTRUCTION (i, module)
        if (spirv_opcode(i) == SpvOpFunction && spirv_word(i, 2) == id)
            return true;
    return false;
}

static bool has_every_function(spirv_span module)
{
    SPIRV_EACH_INSTRUCTION (i, module)
        if ((spirv_opcode(i) == SpvOpEntryPoint && !has_function(module, spirv_word(i, 2))) ||
            (spirv_opcode(i) == SpvOpFunctionCall && !has_function(module, spirv_word(i, 3))))
            return false;
    return true;
}

static bool has_our_memory_model(spirv_span module)
{
    SPIRV_EACH_INSTRUCTION (i, module)
        if (spirv_opcode(i) == SpvOpMemoryModel)
            return spirv_word(i, 1) == SpvAddressingModelPhysical64 &&
                   spirv_word(i, 2) == SpvMemoryModelOpenCL;
    return false;
}

tornado_pl_status spirv_module_check(const void *bytes, size_t byte_count, tornado_pl_error *error)
{
    spirv_span m = spirv_span_of(bytes, byte_count);
    const char *fault = NULL;
    if (spirv_word(m, 0) == __builtin_bswap32(SpvMagicNumber))
        fault = "the SPIR-V module isn't in this machine's byte order";
    else if (spirv_word(m, 0) != SpvMagicNumber)
        fault = "this is no SPIR-V module: it lacks the magic number (spirv-as makes a module from text)";
    else if (byte_count % sizeof(uint32_t) || !ends_with_a_function(m) || !has_every_function(m))
        fault = "the SPIR-V module is cut short or damaged, or has no function";
    else if (!has_our_memory_model(m))
        fault = "the SPIR-V module isn't for OpenCL with 64-bit addresses: it may be a shader, or for spir32";
    return fault ? pl_fail(error, TORNADO_PL_COMPILE_FAILED, "%s", fault) : TORNADO_PL_OK;
}
