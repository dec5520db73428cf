#include "core/foreign/spirv.h"

#include <spirv/unified1/spirv.h>
#include <string.h>

enum {
    HEADER_WORDS = 5
};

/* An instruction. One that wasn't found has no words, and any word past an instruction's end reads as 0. */
typedef struct instruction {
    const char *start;
    uint32_t word_count;
} instruction;

static uint32_t word(instruction i, uint32_t index)
{
    uint32_t value = 0;
    if (index < i.word_count)
        memcpy(&value, i.start + index * sizeof value, sizeof value);
    return value;
}

static SpvOp opcode(instruction i)
{
    return word(i, 0) & SpvOpCodeMask;
}

bool spirv_has_magic(const void *bytes, size_t count)
{
    uint32_t magic = word((instruction){bytes, count >= sizeof magic}, 0);
    return magic == SpvMagicNumber || magic == __builtin_bswap32(SpvMagicNumber);
}

static instruction next(const jit_code *module, instruction i)
{
    size_t offset = i.start - module->source + i.word_count * sizeof(uint32_t);
    if (offset + sizeof(uint32_t) > module->source_bytes)
        return (instruction){0};
    i = (instruction){module->source + offset, 1};
    i.word_count = word(i, 0) >> SpvWordCountShift;
    return offset + i.word_count * sizeof(uint32_t) <= module->source_bytes ? i : (instruction){0};
}

#define EACH_INSTRUCTION(i, module)                                                                          \
    for (instruction i = next(module, (instruction){(module)->source, HEADER_WORDS}); (i).word_count;        \
         (i) = next(module, i))

static instruction find_type(const jit_code *module, uint32_t id)
{
    EACH_INSTRUCTION (i, module)
        if (opcode(i) >= SpvOpTypeVoid && opcode(i) <= SpvOpTypePipe && word(i, 1) == id)
            return i;
    return (instruction){0};
}

static instruction find_function(const jit_code *module, const char *entry)
{
    uint32_t id = 0;
    size_t name_offset = 3 * sizeof id, name_bytes = strlen(entry) + 1;
    EACH_INSTRUCTION (i, module) {
        if (opcode(i) == SpvOpEntryPoint && name_offset + name_bytes <= i.word_count * sizeof id &&
            memcmp(i.start + name_offset, entry, name_bytes) == 0)
            id = word(i, 2);
        if (opcode(i) == SpvOpFunction && id && word(i, 2) == id)
            return i;
    }
    return (instruction){0};
}

bool spirv_kernel_info(const jit_code *module, const char *entry, tornado_pl_kernel_info *info)
{
    instruction function = find_function(module, entry), type = find_type(module, word(function, 4));
    if (type.word_count < 3)
        return false;
    info->parameter_count = type.word_count - 3;
    EACH_INSTRUCTION (i, module)
        if (opcode(i) == SpvOpExecutionMode && word(i, 1) == word(function, 2) &&
            word(i, 2) == SpvExecutionModeLocalSize)
            for (uint32_t axis = 0; axis < 3; axis++)
                info->local_size[axis] = word(i, 3 + axis);
    return true;
}

static tornado_pl_parameter_kind kind_of_pointer(SpvStorageClass storage)
{
    if (storage == SpvStorageClassCrossWorkgroup || storage == SpvStorageClassUniformConstant)
        return TORNADO_PL_BUFFER;
    /* That is how a struct is passed by value. */
    return storage == SpvStorageClassFunction ? TORNADO_PL_SCALAR : TORNADO_PL_SPECIAL;
}

void spirv_kernel_parameter(const jit_code *module, const char *entry, uint32_t index,
                            tornado_pl_parameter *parameter)
{
    instruction signature = find_type(module, word(find_function(module, entry), 4));
    instruction type = find_type(module, word(signature, 3 + index));
    switch (opcode(type)) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        parameter->kind = opcode(type) == SpvOpTypeInt ? TORNADO_PL_INTEGER : TORNADO_PL_FLOAT;
        parameter->bytes = word(type, 2) / 8;
        break;
    case SpvOpTypeVector:
    case SpvOpTypeStruct:
        parameter->kind = TORNADO_PL_SCALAR;
        break;
    case SpvOpTypePointer:
        parameter->kind = kind_of_pointer(word(type, 2));
        break;
    default:
        parameter->kind = TORNADO_PL_SPECIAL;
    }
}
