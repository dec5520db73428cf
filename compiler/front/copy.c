/* The IR has no statement for blocks of memory. Copies and fills become accesses of each scalar in its own
 * type, so that later passes can keep small structs in variables and follow the pointers in them. */
#include "compiler/front/lower.h"

enum {
    MAX_UNROLLED_BYTES = 256,
    MAX_UNROLLED_ELEMENTS = 16,
};

typedef struct transfer {
    c_place to, from;
    ir_expr *fill; /* a u8, in place of `from` */
    bool has_padding, is_backwards;
} transfer;

static void run(c_function *f, transfer t);

static c_place viewed_as(c_function *f, c_place place, c_type *type, ir_expr *offset)
{
    int64_t alignments = place.type->align | (offset->op == IR_CONST ? offset->value.i : type->align);
    return (c_place){.type = c_loosened(f, type, alignments & -alignments),
                     .address = ir_binary(IR_OFFSET, place.address, offset),
                     .text = place.text};
}

static transfer part(c_function *f, transfer t, c_type *type, ir_expr *offset)
{
    t.to = viewed_as(f, t.to, type, offset);
    if (!t.fill)
        t.from = viewed_as(f, t.from, type, offset);
    return t;
}

static void run_element(c_function *f, transfer t, ir_expr *count, ir_expr *index)
{
    if (t.is_backwards)
        index = ir_sub(ir_plus(count, -1), index);
    ir_expr *offset = ir_mul(index, c_size(f, t.to.type));
    t.to.address = ir_binary(IR_OFFSET, t.to.address, offset);
    if (!t.fill)
        t.from.address = ir_binary(IR_OFFSET, t.from.address, offset);
    run(f, t);
}

/* Repeats the transfer on `count` consecutive objects. */
static void run_many(c_function *f, transfer t, ir_expr *count)
{
    int64_t known = count->value.i;
    if (count->op == IR_CONST && known <= MAX_UNROLLED_ELEMENTS &&
        (known <= 1 || known * c_constant_size(f, t.to.type) <= MAX_UNROLLED_BYTES)) {
        for (int i = 0; i < known; i++)
            run_element(f, t, count, ir_i64(f->module, i));
        return;
    }
    ir_expr *index = ir_var(f->module, IR_I64, "element");
    ir_assign(f->list, index, ir_like(index, 0));
    ir_stmt *done = ir_emit(f->module, f->list, IR_BLOCK), *loop = ir_emit(f->module, &done->body, IR_LOOP);
    ir_list *outer = c_switch_list(f, &loop->body);
    ir_exit(&ir_if(f->list, ir_le(count, index))->body, done);
    run_element(f, t, count, index);
    ir_assign(f->list, index, ir_plus(index, 1));
    c_switch_list(f, outer);
}

static void run_as(c_function *f, transfer t, int64_t begin, int64_t end, ir_type unit)
{
    run_many(f, part(f, t, c_number_type(f, unit), ir_i64(f->module, begin)),
             ir_i64(f->module, (end - begin) / ir_bytes(unit)));
}

static const char *member_text(c_function *f, const char *whole, const char *name)
{
    return whole && name ? ir_format(f->module, *whole == '*' ? "(%s).%s" : "%s.%s", whole, name) : whole;
}

static void run_struct(c_function *f, transfer t)
{
    int64_t done = 0;
    IR_EACH (field, c_fields_of(f, t.to.type)) {
        int64_t begin = field.bit_offset / 8;
        if (t.has_padding && done < begin)
            run_as(f, t, done, begin, IR_U8);
        if (field.bit_width) {
            int64_t end = (field.bit_offset + field.bit_width + 7) / 8;
            run_as(f, t, begin > done ? begin : done, end, IR_U8);
            done = end;
        } else if (field.type->bytes) {
            transfer member = part(f, t, field.type, ir_i64(f->module, begin));
            member.to.text = member_text(f, t.to.text, field.name);
            member.from.text = member_text(f, t.from.text, field.name);
            run(f, member);
            done = begin + c_constant_size(f, field.type);
        } else {
            done = begin; /* a flexible array member */
        }
    }
    if (t.has_padding)
        run_as(f, t, done, c_constant_size(f, t.to.type), IR_U8);
}

static bool is_plain_number(c_type *type)
{
    return type->kind == C_NUMBER && type->scalar != IR_BOOL;
}

/* The type of all the numbers in it, or IR_VOID if it holds anything else. */
static ir_type sole_number(c_function *f, c_type *type)
{
    if (type->kind == C_ARRAY || type->kind == C_VECTOR)
        return sole_number(f, type->element);
    if (!c_is_record(type))
        return is_plain_number(type) ? type->scalar : IR_VOID;
    ir_type common = IR_VOID;
    IR_EACH (field, c_fields_of(f, type)) {
        ir_type own = field.bit_width ? IR_VOID : sole_number(f, field.type);
        if (!own || (common && own != common))
            return IR_VOID;
        common = own;
    }
    return common;
}

/* Any member may be the live one, so all bytes count. They travel as integers, unless they are pointers, or
 * all members agree on their type, as in a vector with both names and indices for its lanes. */
static void run_untyped(c_function *f, transfer t)
{
    c_type *type = t.to.type;
    if (type->kind == C_UNION)
        IR_EACH (field, c_fields_of(f, type))
            if (field.type->bytes == type->bytes && c_holds_pointer(f, field.type)) {
                t.has_padding = true;
                run(f, part(f, t, field.type, ir_i64(f->module, 0)));
                return;
            }
    int64_t bytes = c_constant_size(f, type), units = bytes | type->align | 8;
    ir_type number = sole_number(f, type);
    if (!number || bytes % ir_bytes(number))
        number = ir_integer_type((int)(units & -units), false);
    run_as(f, t, 0, bytes, number);
}

static void fill_scalar(c_function *f, c_place to, ir_expr *byte)
{
    ir_type type = to.type->scalar;
    ir_expr *value = ir_int(f->module, type, 0);
    if (type == IR_PTR && !ir_equals(byte, 0))
        c_fail(f, "a task can only fill pointers with zeros");
    if (type == IR_BOOL) {
        value = ir_cast(IR_BOOL, byte);
    } else if (type != IR_PTR) {
        ir_expr *wide = ir_cast(ir_integer_type(ir_bytes(type), false), byte);
        value = ir_bitcast(type, ir_times(wide, 0x0101010101010101));
    }
    c_store(f, to, (c_value){.type = to.type, .expr = value});
}

static void run(c_function *f, transfer t)
{
    c_type *type = t.to.type;
    if (type->scalar && t.fill) {
        fill_scalar(f, t.to, t.fill);
    } else if (type->scalar) {
        c_store(f, t.to, (c_value){.type = type, .expr = ir_bitcast(type->scalar, c_load(f, t.from).expr)});
    } else if (type->kind == C_STRUCT) {
        run_struct(f, t);
    } else if (type->kind == C_ARRAY || type->kind == C_VECTOR) {
        run_many(f, part(f, t, type->element, ir_i64(f->module, 0)), ir_i64(f->module, type->count));
    } else {
        run_untyped(f, t);
    }
}

void c_copy(c_function *f, c_place to, c_place from)
{
    run(f, (transfer){.to = to, .from = from});
}

void c_clear(c_function *f, c_place place)
{
    ir_expr *zero = ir_int(f->module, IR_U8, 0);
    if (c_size(f, place.type)->op == IR_CONST)
        run(f, (transfer){.to = place, .fill = zero});
    else
        c_memset(f, c_load(f, place), zero, place.type->bytes);
}

/* bytes / size as an i64, if the form of the expression shows that nothing remains; else NULL. */
static ir_expr *exact_quotient(ir_expr *bytes, int64_t size)
{
    if (size == 1)
        return ir_cast(IR_I64, bytes);
    if (bytes->op == IR_CONST)
        return bytes->value.i % size ? NULL : ir_i64(bytes->module, bytes->value.i / size);
    if (bytes->op == IR_CAST && ir_is_integer(bytes->operands[0]->type) && ir_bytes(bytes->type) == 8 &&
        (ir_is_signed(bytes->operands[0]->type) || ir_bytes(bytes->operands[0]->type) == 8))
        return exact_quotient(bytes->operands[0], size);
    for (int i = 0; i < 2 && bytes->op == IR_MUL; i++) {
        ir_expr *quotient = exact_quotient(bytes->operands[i], size);
        if (quotient)
            return ir_mul(ir_cast(IR_I64, bytes->operands[1 - i]), quotient);
    }
    return NULL;
}

/* Whole objects of the places' type, and then single bytes. */
static void run_bytes(c_function *f, transfer t, ir_expr *bytes)
{
    int64_t size = c_constant_size(f, t.to.type);
    ir_expr *count = exact_quotient(bytes, size), *rest = ir_i64(f->module, 0);
    if (!count) {
        bytes = ir_cast(IR_I64, bytes);
        count = ir_div(bytes, ir_like(bytes, size));
        rest = ir_rem(bytes, ir_like(bytes, size));
    }
    transfer tail = part(f, t, c_number_type(f, IR_U8), ir_times(count, size));
    t.has_padding = true;
    run_many(f, t.is_backwards ? tail : t, t.is_backwards ? rest : count);
    run_many(f, t.is_backwards ? t : tail, t.is_backwards ? count : rest);
}

static c_place pointee(c_function *f, c_value pointer, ir_expr *bytes)
{
    c_type *type = c_innermost(pointer.type->element);
    bool is_sized = type->kind != C_VOID && type->bytes && c_constant_size(f, type) > 0;
    /* Part of a struct is reached through its first member. */
    while (is_sized && type->kind == C_STRUCT && bytes->op == IR_CONST &&
           bytes->value.i < type->bytes->value.i && c_fields_of(f, type).count &&
           !c_fields_of(f, type).items[0].bit_width) {
        type = c_loosened(f, c_innermost(c_fields_of(f, type).items[0].type), type->align);
        is_sized = type->bytes && c_constant_size(f, type) > 0;
    }
    return (c_place){
        .type = is_sized ? type : c_number_type(f, IR_U8), .address = pointer.expr, .text = pointer.text};
}

void c_memcpy(c_function *f, c_value to, c_value from, ir_expr *bytes, bool may_overlap)
{
    transfer t = {.to = pointee(f, to, bytes), .from = pointee(f, from, bytes)};
    c_type *a = t.to.type, *b = t.from.type;
    if (!c_same_type(a, b) && !(is_plain_number(a) && is_plain_number(b) && a->bytes == b->bytes)) {
        c_type *common = ir_equals(a->bytes, 1) ? b : a;
        if (ir_equals(common->bytes, 1) || (may_overlap && c_is_aggregate(common)))
            common = c_number_type(f, IR_U8);
        t = part(f, t, common, ir_i64(f->module, 0));
    }
    if (!may_overlap) {
        run_bytes(f, t, bytes);
        return;
    }
    ir_stmt *choice = ir_if(f->list, ir_le(to.expr, from.expr));
    ir_list *outer = c_switch_list(f, &choice->body);
    run_bytes(f, t, bytes);
    c_switch_list(f, &choice->otherwise);
    t.is_backwards = true;
    run_bytes(f, t, bytes);
    c_switch_list(f, outer);
}

void c_memset(c_function *f, c_value to, ir_expr *byte, ir_expr *bytes)
{
    run_bytes(f, (transfer){.to = pointee(f, to, bytes), .fill = ir_cast(IR_U8, byte)}, bytes);
}
