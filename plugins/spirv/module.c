/* Drivers trust a module: given one that is cut short, or a graphics shader, some end the process. This is no
 * validator. It catches the wrong files that people are likely to have. */
#include "plugins/spirv/module.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

enum {
    HEADER_WORDS = 5
};

typedef struct module {
    const char *bytes;
    size_t word_count;
} module;

/* 0 past the end. */
static uint32_t word(module m, size_t at)
{
    uint32_t value = 0;
    if (at < m.word_count)
        memcpy(&value, m.bytes + at * sizeof value, sizeof value);
    return value;
}

static SpvOp opcode(module m, size_t at)
{
    return word(m, at) & SpvOpCodeMask;
}

static size_t next(module m, size_t at)
{
    return at + (word(m, at) >> SpvWordCountShift);
}

/* The functions below walk the instructions only if this holds. */
static bool ends_with_a_function(module m)
{
    size_t at = HEADER_WORDS;
    while (next(m, at) > at && next(m, at) < m.word_count)
        at = next(m, at);
    return next(m, at) == m.word_count && opcode(m, at) == SpvOpFunctionEnd;
}

static bool has_function(module m, uint32_t id)
{
    for (size_t at = HEADER_WORDS; at < m.word_count; at = next(m, at))
        if (opcode(m, at) == SpvOpFunction && word(m, at + 2) == id)
            return true;
    return false;
}

static bool has_every_function(module m)
{
    for (size_t at = HEADER_WORDS; at < m.word_count; at = next(m, at))
        if ((opcode(m, at) == SpvOpEntryPoint && !has_function(m, word(m, at + 2))) ||
            (opcode(m, at) == SpvOpFunctionCall && !has_function(m, word(m, at + 3))))
            return false;
    return true;
}

static bool has_our_memory_model(module m)
{
    for (size_t at = HEADER_WORDS; at < m.word_count; at = next(m, at))
        if (opcode(m, at) == SpvOpMemoryModel)
            return word(m, at + 1) == SpvAddressingModelPhysical64 && word(m, at + 2) == SpvMemoryModelOpenCL;
    return false;
}

tornado_pl_status spirv_module_check(const void *bytes, size_t byte_count, tornado_pl_error *error)
{
    module m = {bytes, byte_count / sizeof(uint32_t)};
    const char *fault = NULL;
    if (word(m, 0) == __builtin_bswap32(SpvMagicNumber))
        fault = "the SPIR-V module isn't in this machine's byte order";
    else if (word(m, 0) != SpvMagicNumber)
        fault = "this is no SPIR-V module: it lacks the magic number (spirv-as makes a module from text)";
    else if (byte_count % sizeof(uint32_t) || !ends_with_a_function(m) || !has_every_function(m))
        fault = "the SPIR-V module is cut short or damaged, or has no function";
    else if (!has_our_memory_model(m))
        fault = "the SPIR-V module isn't for OpenCL with 64-bit addresses: it may be a shader, or for spir32";
    return fault ? pl_fail(error, TORNADO_PL_COMPILE_FAILED, "%s", fault) : TORNADO_PL_OK;
}
