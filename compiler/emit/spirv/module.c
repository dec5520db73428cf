/* The binary format: words, ids, and the types and constants that all kernels of a module share. */
#include <string.h>

#include "compiler/emit/spirv/writer.h"

enum {
    VERSION_1_0 = 0x10000,
    MAX_LANES = 16,
};

void spirv_unsupported(const spirv_writer *w, const char *lack)
{
    emit_refuse(w->module, w->target, w->kernel.at, lack);
}

/* Ids */

SpvId spirv_new_id(spirv_writer *w)
{
    return ++w->last_id;
}

SpvId spirv_get(const ir_map *map, const void *key)
{
    const SpvId *id = ir_get(map, key);
    return id ? *id : 0;
}

SpvId spirv_put(spirv_writer *w, ir_map *map, const void *key, SpvId id)
{
    SpvId *kept = IR_NEW(w->module, SpvId);
    ir_put(w->module, map, key, kept);
    return *kept = id;
}

/* Instructions */

static void append(spirv_writer *w, spirv_words *to, spirv_words more)
{
    IR_EACH (word, more)
        IR_PUSH(w->module, to, word);
}

spirv_words spirv_join(spirv_writer *w, spirv_words first, spirv_words second)
{
    spirv_words both = {0};
    append(w, &both, first);
    append(w, &both, second);
    return both;
}

spirv_words spirv_string(spirv_writer *w, const char *text)
{
    int length = (int)strlen(text);
    spirv_words words = {.count = length / 4 + 1};
    words.items = ir_alloc(w->module, words.count * sizeof *words.items);
    for (int i = 0; i < length; i++)
        words.items[i / 4] |= (uint32_t)(unsigned char)text[i] << i % 4 * 8;
    return words;
}

static void add_parts(spirv_writer *w, spirv_section section, SpvOp op, spirv_words head, spirv_words rest)
{
    uint32_t count = 1 + head.count + rest.count;
    if (count > UINT16_MAX)
        spirv_unsupported(w, "room in a SPIR-V instruction for so many operands");
    IR_PUSH(w->module, &w->sections[section], count << SpvWordCountShift | op);
    append(w, &w->sections[section], head);
    append(w, &w->sections[section], rest);
}

void spirv_add(spirv_writer *w, spirv_section section, SpvOp op, spirv_words operands)
{
    add_parts(w, section, op, NO_WORDS, operands);
}

SpvId spirv_define(spirv_writer *w, spirv_section section, SpvOp op, SpvId type, spirv_words operands)
{
    SpvId id = spirv_new_id(w);
    add_parts(w, section, op, type ? WORDS(type, id) : WORDS(id), operands);
    return id;
}

SpvId spirv_compute(spirv_writer *w, SpvOp op, ir_type type, spirv_words operands)
{
    return spirv_define(w, CODE, op, spirv_type(w, type), operands);
}

void spirv_move(spirv_writer *w, spirv_section to, spirv_section from)
{
    append(w, &w->sections[to], w->sections[from]);
    w->sections[from].count = 0;
}

void spirv_require(spirv_writer *w, SpvCapability capability)
{
    spirv_words declared = w->sections[CAPABILITIES];
    for (int i = 1; i < declared.count; i += 2)
        if (declared.items[i] == capability)
            return;
    spirv_add(w, CAPABILITIES, SpvOpCapability, WORDS(capability));
}

SpvId spirv_name(spirv_writer *w, SpvId id, const char *wanted)
{
    add_parts(w, NAMES, SpvOpName, WORDS(id), spirv_string(w, wanted));
    return id;
}

/* Types */

SpvId spirv_declare_type(spirv_writer *w, SpvOp op, spirv_words operands)
{
    IR_EACH (known, w->types)
        if (known.op == op && known.operands.count == operands.count &&
            (!operands.count ||
             !memcmp(known.operands.items, operands.items, operands.count * sizeof(uint32_t))))
            return known.id;
    SpvId id = spirv_define(w, DECLARATIONS, op, 0, operands);
    IR_PUSH(w->module, &w->types, (spirv_declared_type){op, spirv_join(w, operands, NO_WORDS), id});
    return id;
}

static SpvId vector_type(spirv_writer *w, ir_type type)
{
    int lanes = ir_lanes(type);
    if (lanes > MAX_LANES || (lanes & (lanes - 1) && lanes != 3))
        spirv_unsupported(w, ir_format(w->module, "vectors of %d lanes", lanes));
    if (lanes > 4)
        spirv_require(w, SpvCapabilityVector16);
    SpvId element = spirv_type(w, ir_element(type));
    return spirv_declare_type(w, SpvOpTypeVector, WORDS(element, lanes));
}

SpvId spirv_type(spirv_writer *w, ir_type type)
{
    if (ir_lanes(type) > 1)
        return vector_type(w, type);
    if (type == IR_VOID || type == IR_BOOL)
        return spirv_declare_type(w, type == IR_VOID ? SpvOpTypeVoid : SpvOpTypeBool, NO_WORDS);
    int bits = 8 * ir_bytes(type);
    emit_check_type(w->module, w->target, w->strict_math, w->kernel.at, type);
    if (type == IR_F64)
        spirv_require(w, SpvCapabilityFloat64);
    if (type == IR_F32 || type == IR_F64)
        return spirv_declare_type(w, SpvOpTypeFloat, WORDS(bits));
    if (bits != 32)
        spirv_require(w, bits == 8    ? SpvCapabilityInt8
                         : bits == 16 ? SpvCapabilityInt16
                                      : SpvCapabilityInt64);
    /* A kernel's integers have no sign: its operations do. */
    return spirv_declare_type(w, SpvOpTypeInt, WORDS(bits, 0));
}

SpvId spirv_pointer_type(spirv_writer *w, SpvStorageClass storage, SpvId pointee)
{
    return spirv_declare_type(w, SpvOpTypePointer, WORDS(storage, pointee));
}

/* Constants */

static SpvId new_constant(spirv_writer *w, ir_expr *a)
{
    SpvId type = spirv_type(w, a->type);
    if (a->op == IR_SPLAT) {
        spirv_words lanes = {0};
        for (int i = 0; i < ir_lanes(a->type); i++)
            IR_PUSH(w->module, &lanes, spirv_constant(w, a->operands[0]));
        return spirv_define(w, DECLARATIONS, SpvOpConstantComposite, type, lanes);
    }
    if (a->type == IR_BOOL)
        return spirv_define(w, DECLARATIONS, a->value.u ? SpvOpConstantTrue : SpvOpConstantFalse, type,
                            NO_WORDS);
    uint64_t bits = 0;
    ir_value_write(a->type, a->value, &bits);
    return spirv_define(w, DECLARATIONS, SpvOpConstant, type,
                        ir_bytes(a->type) == 8 ? WORDS(bits, bits >> 32) : WORDS(bits));
}

SpvId spirv_constant(spirv_writer *w, ir_expr *a)
{
    if (a->op == IR_CONST && ir_is_signed(a->type))
        a = ir_cast(ir_integer_type(ir_bytes(a->type), false), a);
    SpvId id = spirv_get(&w->constants, a);
    return id ? id : spirv_put(w, &w->constants, a, new_constant(w, a));
}

SpvId spirv_u32(spirv_writer *w, uint32_t value)
{
    return spirv_constant(w, ir_int(w->module, IR_U32, value));
}

/* The whole */

void spirv_begin(spirv_writer *w)
{
    spirv_require(w, SpvCapabilityAddresses);
    spirv_require(w, SpvCapabilityKernel);
    w->maths = spirv_define(w, PREAMBLE, SpvOpExtInstImport, 0, spirv_string(w, "OpenCL.std"));
    spirv_add(w, PREAMBLE, SpvOpMemoryModel, WORDS(SpvAddressingModelPhysical64, SpvMemoryModelOpenCL));
    /* Drivers choose their built-in functions by this version. */
    spirv_add(w, NAMES, SpvOpSource, WORDS(SpvSourceLanguageOpenCL_C, 102000));
}

emit_output spirv_finish(spirv_writer *w)
{
    spirv_words all = {0};
    append(w, &all, WORDS(SpvMagicNumber, VERSION_1_0, 0, w->last_id + 1, 0));
    for (spirv_section section = 0; section <= FUNCTIONS; section++)
        append(w, &all, w->sections[section]);
    return (emit_output){(const char *)all.items, all.count * sizeof *all.items};
}
