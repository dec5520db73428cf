/* Reads and writes objects. The IR's accesses are aligned, so bit-fields and the members of packed structs go
 * byte by byte; that also keeps a store off the neighbouring members. */
#include "compiler/front/lower.h"

c_place c_place_at(c_value aggregate)
{
    return (c_place){.type = aggregate.type, .address = aggregate.expr, .text = aggregate.text};
}

static ir_expr *byte_address(c_function *f, ir_expr *address, int64_t offset)
{
    return ir_binary(IR_OFFSET, address, ir_i64(f->module, offset));
}

c_place c_member(c_function *f, c_place record, c_field field)
{
    int64_t offset = field.bit_offset / 8, alignments = offset | record.type->align;
    return (c_place){
        .type = c_loosened(f, field.type, alignments & -alignments),
        .address = byte_address(f, record.address, offset),
        .bit_offset = (int)(field.bit_offset % 8),
        .bit_width = field.bit_width,
        .text = record.text,
    };
}

c_place c_element(c_function *f, c_place array, ir_expr *index)
{
    c_value first = {.type = c_pointer_to(f, array.type->element), .expr = array.address};
    return (c_place){
        .type = array.type->element, .address = c_pointer_add(f, first, index).expr, .text = array.text};
}

c_place c_new_object(c_function *f, c_type *type, ir_space space, const char *name)
{
    ir_expr *bytes = c_size(f, type);
    bool is_fixed = bytes->op == IR_CONST;
    int64_t fixed_bytes = bytes->value.i > 0 ? bytes->value.i : 1; /* GNU C has empty structs */
    ir_array *array =
        ir_array_new(f->module, space, name ? name : "temporary", is_fixed ? fixed_bytes : 0, type->align);
    ir_stmt *declaration = ir_declare(f->module, is_fixed ? f->scope : f->list, array);
    declaration->value = is_fixed ? NULL : bytes;
    declaration->at = c_location(f->source, f->position);
    return (c_place){.type = type, .address = ir_address(f->module, array), .text = name};
}

/* NULL unless the address is a fixed place in a constant. */
static ir_expr *constant_at(ir_expr *address, ir_type type)
{
    int64_t offset = 0;
    if (address->op == IR_OFFSET && address->operands[1]->op == IR_CONST) {
        offset = address->operands[1]->value.i;
        address = address->operands[0];
    }
    if (address->op != IR_ADDRESS || address->array->space != IR_CONSTANT || type == IR_PTR || offset < 0 ||
        offset > address->array->bytes - ir_bytes(type))
        return NULL;
    ir_value value = ir_value_read(type, address->array->data + offset);
    /* A constant would lose a NaN's payload. */
    return ir_is_float(type) && __builtin_isnan(value.f) ? NULL : ir_const(address->module, type, value);
}

static ir_expr *load(c_function *f, ir_type type, ir_expr *address, const char *text)
{
    ir_expr *constant = constant_at(address, type);
    if (constant)
        return constant;
    ir_stmt *stmt = ir_load(f->list, ir_var(f->module, type, "t"), NULL, address);
    stmt->text = text;
    return stmt->var;
}

static void store(c_function *f, ir_expr *address, ir_expr *value, const char *text)
{
    ir_store(f->list, NULL, address, value)->text = text;
}

static bool is_bytewise(c_function *f, c_place place)
{
    bool is_unaligned = place.type->align < ir_bytes(place.type->scalar);
    if (is_unaligned && place.type->kind == C_POINTER)
        c_fail(f, "a task can't reach a pointer that isn't aligned, as in a packed struct or a byte buffer");
    return place.bit_width || is_unaligned;
}

static int width_of(c_place place)
{
    return place.bit_width ? place.bit_width : 8 * ir_bytes(place.type->scalar);
}

static ir_type bits_type(c_place place)
{
    return ir_bytes(place.type->scalar) == 8 ? IR_U64 : IR_U32;
}

static ir_expr *shifted_left(ir_expr *bits, int count)
{
    return count >= 0 ? ir_binary(IR_SHL, bits, ir_like(bits, count))
                      : ir_binary(IR_SHR, bits, ir_like(bits, -count));
}

/* The value that the low bits stand for. */
static ir_expr *from_bits(c_place place, ir_expr *bits)
{
    ir_type type = place.type->scalar;
    if (ir_is_float(type))
        return ir_bitcast(type, ir_cast(ir_integer_type(ir_bytes(type), false), bits));
    int spare = 8 * ir_bytes(bits->type) - width_of(place);
    ir_type extended = ir_integer_type(ir_bytes(bits->type), ir_is_signed(type));
    return ir_cast(type, shifted_left(ir_cast(extended, shifted_left(bits, spare)), -spare));
}

static ir_expr *load_bytewise(c_function *f, c_place place)
{
    ir_expr *bits = ir_int(f->module, bits_type(place), 0);
    for (int bit = 0; bit < place.bit_offset + width_of(place); bit += 8) {
        ir_expr *byte = load(f, IR_U8, byte_address(f, place.address, bit / 8), place.text);
        bits = ir_or(bits, shifted_left(ir_cast(bits->type, byte), bit - place.bit_offset));
    }
    return from_bits(place, bits);
}

static ir_expr *store_bytewise(c_function *f, c_place place, ir_expr *value)
{
    if (ir_is_float(value->type))
        value = ir_bitcast(ir_integer_type(ir_bytes(value->type), false), value);
    ir_expr *bits = ir_let(f->list, "bits", ir_cast(bits_type(place), value));
    int end = place.bit_offset + width_of(place);
    for (int bit = 0; bit < end; bit += 8) {
        ir_expr *address = byte_address(f, place.address, bit / 8);
        ir_expr *byte = ir_cast(IR_U8, shifted_left(bits, place.bit_offset - bit));
        int mask = 0;
        for (int i = 0; i < 8; i++)
            mask |= (place.bit_offset <= bit + i && bit + i < end) << i;
        if (mask != 0xff)
            byte = ir_or(ir_and(load(f, IR_U8, address, place.text), ir_like(byte, ~mask)),
                         ir_and(byte, ir_like(byte, mask)));
        store(f, address, byte, place.text);
    }
    return from_bits(place, bits);
}

c_value c_load(c_function *f, c_place place)
{
    c_type *type = place.type;
    c_require_values(f, type);
    if (type->kind == C_VOID)
        return c_void(f);
    if (place.var)
        return (c_value){.type = type, .expr = place.var};
    if (c_is_aggregate(type))
        return (c_value){type->kind == C_ARRAY ? c_pointer_to(f, type->element) : type, place.address,
                         place.text};
    return (c_value){.type = type,
                     .expr = is_bytewise(f, place) ? load_bytewise(f, place)
                                                   : load(f, type->scalar, place.address, place.text)};
}

c_value c_store(c_function *f, c_place place, c_value value)
{
    value = c_convert(f, value, place.type);
    if (c_is_aggregate(place.type)) {
        c_copy(f, place, c_place_at(value));
        return c_load(f, place);
    }
    if (place.var)
        value.expr = ir_assign(f->list, place.var, value.expr)->var;
    else if (is_bytewise(f, place))
        value.expr = store_bytewise(f, place, value.expr);
    else
        store(f, place.address, value.expr, place.text);
    return value;
}
