/* Walks a SPIR-V module that may be damaged, and never reads past its end. All of it is inline, as both the
 * library and a plugin read modules. */
#ifndef TORNADO_SUPPORT_SPIRV_READER_H
#define TORNADO_SUPPORT_SPIRV_READER_H

#include <spirv/unified1/spirv.h>
#include <stdint.h>
#include <string.h>

enum {
    SPIRV_HEADER_WORDS = 5
};

/* A module, or one of its instructions. An instruction that wasn't found has no words. */
typedef struct spirv_span {
    const char *start;
    size_t word_count;
} spirv_span;

static inline spirv_span spirv_span_of(const void *bytes, size_t count)
{
    return (spirv_span){bytes, count / sizeof(uint32_t)};
}

static inline const char *spirv_end(spirv_span span)
{
    return span.start + span.word_count * sizeof(uint32_t);
}

/* 0 past the end. */
static inline uint32_t spirv_word(spirv_span span, size_t index)
{
    uint32_t value = 0;
    if (index < span.word_count)
        memcpy(&value, span.start + index * sizeof value, sizeof value);
    return value;
}

static inline SpvOp spirv_opcode(spirv_span instruction)
{
    return spirv_word(instruction, 0) & SpvOpCodeMask;
}

/* The instruction after `before`. One that is cut short isn't found. */
static inline spirv_span spirv_next(spirv_span module, spirv_span before)
{
    size_t at = (before.start - module.start) / sizeof(uint32_t) + before.word_count;
    size_t word_count = spirv_word(module, at) >> SpvWordCountShift;
    if (at + word_count > module.word_count)
        return (spirv_span){0};
    return (spirv_span){spirv_end(before), word_count};
}

#define SPIRV_EACH_INSTRUCTION(i, module)                                                                    \
    for (spirv_span i = spirv_next(module, (spirv_span){(module).start, SPIRV_HEADER_WORDS});                \
         (i).word_count; (i) = spirv_next(module, i))

#endif
