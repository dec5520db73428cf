#include <string.h>

#include "compiler/ir/expr.h"

static const struct {
    const char *name;
    int bytes;
} scalars[IR_SCALAR_COUNT] = {
    [IR_VOID] = {"void", 0}, [IR_BOOL] = {"bool", 1}, [IR_I8] = {"i8", 1},   [IR_U8] = {"u8", 1},
    [IR_I16] = {"i16", 2},   [IR_U16] = {"u16", 2},   [IR_I32] = {"i32", 4}, [IR_U32] = {"u32", 4},
    [IR_I64] = {"i64", 8},   [IR_U64] = {"u64", 8},   [IR_F16] = {"f16", 2}, [IR_F32] = {"f32", 4},
    [IR_F64] = {"f64", 8},   [IR_PTR] = {"ptr", 8},
};

ir_type ir_vector_of(ir_type element, int lanes)
{
    return ir_element(element) | (ir_type)(lanes - 1) << IR_LANE_SHIFT;
}

int ir_bytes(ir_type type)
{
    return scalars[ir_element(type)].bytes * ir_lanes(type);
}

const char *ir_type_name(ir_type type)
{
    return scalars[ir_element(type)].name;
}

ir_type ir_integer_type(int bytes, bool is_signed)
{
    return IR_I8 + 2 * __builtin_ctz(bytes) + !is_signed;
}

ir_value ir_highest(ir_type integer)
{
    if (integer == IR_BOOL)
        return (ir_value){.u = 1};
    return (ir_value){.u = UINT64_MAX >> (64 - 8 * ir_bytes(integer) + ir_is_signed(integer))};
}

ir_value ir_lowest(ir_type integer)
{
    return (ir_value){.u = ir_is_signed(integer) ? ~ir_highest(integer).u : 0};
}

/* Each scalar as it lies in memory. */
typedef union stored {
    uint64_t bits;
    _Float16 f16;
    float f32;
} stored;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "narrow values are the first bytes of wide ones");

/* With a constant size, each copy is one instruction. */
static void copy_scalar(void *to, const void *from, int bytes)
{
    if (bytes == 4)
        memcpy(to, from, 4);
    else if (bytes == 8)
        memcpy(to, from, 8);
    else
        memcpy(to, from, bytes);
}

ir_value ir_value_read(ir_type type, const void *memory)
{
    stored from = {0};
    if (type == IR_F32)
        return (ir_value){.f = *(float *)memcpy(&from.f32, memory, sizeof from.f32)};
    copy_scalar(&from, memory, ir_bytes(type));
    if (type == IR_F16)
        return (ir_value){.f = (double)from.f16};
    if (type == IR_BOOL)
        return (ir_value){.u = from.bits != 0};
    if (ir_is_signed(type) && from.bits > ir_highest(type).u)
        from.bits |= ir_lowest(type).u;
    return (ir_value){.u = from.bits};
}

void ir_value_write(ir_type type, ir_value value, void *memory)
{
    stored to = {.bits = value.u};
    if (type == IR_F16)
        to.f16 = (_Float16)value.f;
    else if (type == IR_F32)
        to.f32 = (float)value.f;
    copy_scalar(memory, &to, ir_bytes(type));
}
