#include "core/foreign/spirv.h"

#include "support/spirv_reader.h"

bool spirv_has_magic(const void *bytes, size_t count)
{
    uint32_t magic = spirv_word(spirv_span_of(bytes, count), 0);
    return magic == SpvMagicNumber || magic == __builtin_bswap32(SpvMagicNumber);
}

static spirv_span find_type(spirv_span module, uint32_t id)
{
    SPIRV_EACH_INSTRUCTION (i, module)
        if (spirv_opcode(i) >= SpvOpTypeVoid && spirv_opcode(i) <= SpvOpTypePipe && spirv_word(i, 1) == id)
            return i;
    return (spirv_span){0};
}

static spirv_span find_function(spirv_span module, const char *entry)
{
    uint32_t id = 0;
    size_t name_offset = 3 * sizeof id, name_bytes = strlen(entry) + 1;
    SPIRV_EACH_INSTRUCTION (i, module) {
        if (spirv_opcode(i) == SpvOpEntryPoint && name_offset + name_bytes <= i.word_count * sizeof id &&
            memcmp(i.start + name_offset, entry, name_bytes) == 0)
            id = spirv_word(i, 2);
        if (spirv_opcode(i) == SpvOpFunction && id && spirv_word(i, 2) == id)
            return i;
    }
    return (spirv_span){0};
}

bool spirv_kernel_info(const jit_code *code, const char *entry, tornado_pl_kernel_info *info)
{
    spirv_span module = spirv_span_of(code->source, code->source_bytes);
    spirv_span function = find_function(module, entry), type = find_type(module, spirv_word(function, 4));
    if (type.word_count < 3)
        return false;
    info->parameter_count = type.word_count - 3;
    SPIRV_EACH_INSTRUCTION (i, module)
        if (spirv_opcode(i) == SpvOpExecutionMode && spirv_word(i, 1) == spirv_word(function, 2) &&
            spirv_word(i, 2) == SpvExecutionModeLocalSize)
            for (uint32_t axis = 0; axis < 3; axis++)
                info->local_size[axis] = spirv_word(i, 3 + axis);
    return true;
}

static tornado_pl_parameter_kind kind_of_pointer(SpvStorageClass storage)
{
    if (storage == SpvStorageClassCrossWorkgroup || storage == SpvStorageClassUniformConstant)
        return TORNADO_PL_BUFFER;
    /* That is how a struct is passed by value. */
    return storage == SpvStorageClassFunction ? TORNADO_PL_SCALAR : TORNADO_PL_SPECIAL;
}

void spirv_kernel_parameter(const jit_code *code, const char *entry, uint32_t index,
                            tornado_pl_parameter *parameter)
{
    spirv_span module = spirv_span_of(code->source, code->source_bytes);
    spirv_span signature = find_type(module, spirv_word(find_function(module, entry), 4));
    spirv_span type = find_type(module, spirv_word(signature, 3 + index));
    switch (spirv_opcode(type)) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        parameter->kind = spirv_opcode(type) == SpvOpTypeInt ? TORNADO_PL_INTEGER : TORNADO_PL_FLOAT;
        parameter->bytes = spirv_word(type, 2) / 8;
        break;
    case SpvOpTypeVector:
    case SpvOpTypeStruct:
        parameter->kind = TORNADO_PL_SCALAR;
        break;
    case SpvOpTypePointer:
        parameter->kind = kind_of_pointer(spirv_word(type, 2));
        break;
    default:
        parameter->kind = TORNADO_PL_SPECIAL;
    }
}
