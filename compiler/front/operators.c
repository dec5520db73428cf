/* C's conversions and operators, on numbers, pointers and GNU vectors. */
#include "compiler/front/lower.h"

typedef struct c_operator {
    ir_op op;
    bool is_swapped;
} c_operator;

static const c_operator operators[] = {
    [CXBinaryOperator_Mul] = {.op = IR_MUL}, [CXBinaryOperator_MulAssign] = {.op = IR_MUL},
    [CXBinaryOperator_Div] = {.op = IR_DIV}, [CXBinaryOperator_DivAssign] = {.op = IR_DIV},
    [CXBinaryOperator_Rem] = {.op = IR_REM}, [CXBinaryOperator_RemAssign] = {.op = IR_REM},
    [CXBinaryOperator_Add] = {.op = IR_ADD}, [CXBinaryOperator_AddAssign] = {.op = IR_ADD},
    [CXBinaryOperator_Sub] = {.op = IR_SUB}, [CXBinaryOperator_SubAssign] = {.op = IR_SUB},
    [CXBinaryOperator_Shl] = {.op = IR_SHL}, [CXBinaryOperator_ShlAssign] = {.op = IR_SHL},
    [CXBinaryOperator_Shr] = {.op = IR_SHR}, [CXBinaryOperator_ShrAssign] = {.op = IR_SHR},
    [CXBinaryOperator_And] = {.op = IR_AND}, [CXBinaryOperator_AndAssign] = {.op = IR_AND},
    [CXBinaryOperator_Xor] = {.op = IR_XOR}, [CXBinaryOperator_XorAssign] = {.op = IR_XOR},
    [CXBinaryOperator_Or] = {.op = IR_OR},   [CXBinaryOperator_OrAssign] = {.op = IR_OR},
    [CXBinaryOperator_LT] = {.op = IR_LT},   [CXBinaryOperator_GT] = {IR_LT, true},
    [CXBinaryOperator_LE] = {.op = IR_LE},   [CXBinaryOperator_GE] = {IR_LE, true},
    [CXBinaryOperator_EQ] = {.op = IR_EQ},   [CXBinaryOperator_NE] = {.op = IR_NE},
};

c_value c_number(c_function *f, ir_expr *expr)
{
    return (c_value){.type = c_number_type(f, expr->type), .expr = expr};
}

c_value c_void(c_function *f)
{
    struct c_type *type = IR_NEW(f->module, struct c_type);
    *type = (struct c_type){.kind = C_VOID, .bytes = ir_i64(f->module, 1), .align = 1};
    return (c_value){.type = type};
}

/* The IR doesn't compute in f16. clang keeps the wider result only for further arithmetic. */
static ir_expr *widened(c_function *f, c_value value, bool for_arithmetic)
{
    if (value.type->scalar != IR_F16)
        return value.expr;
    bool rounds = f->source->host.has_half_arithmetic || (f->source->host.is_clang && !for_arithmetic);
    return ir_cast(IR_F32, rounds ? ir_cast(IR_F16, value.expr) : value.expr);
}

ir_expr *c_truth(c_function *f, c_value value)
{
    if (!value.type->scalar)
        c_fail(f, "a condition in a task must be a number or a pointer");
    return ir_cast(IR_BOOL, widened(f, value, false));
}

static c_place lane_of(c_function *f, c_place vector, int lane)
{
    return c_element(f, vector, ir_i64(f->module, lane));
}

static c_value to_vector(c_function *f, c_value value, c_type *type)
{
    if (value.type->kind == C_VECTOR)
        return (c_value){c_loosened(f, type, value.type->align), value.expr, value.text};
    if (value.type->scalar != type->element->scalar)
        c_fail(f, "a task can't cast a number to a vector; use memcpy");
    c_place vector = c_new_object(f, type, IR_PRIVATE, NULL);
    for (int lane = 0; lane < type->count; lane++)
        c_store(f, lane_of(f, vector, lane), value);
    return c_load(f, vector);
}

c_value c_convert(c_function *f, c_value value, c_type *type)
{
    c_require_values(f, type);
    if (type->kind == C_VOID)
        return c_void(f);
    if (type->kind == C_VECTOR)
        return to_vector(f, value, type);
    if (c_is_aggregate(type) && c_same_type(value.type, type))
        return value;
    if (!type->scalar || !value.type->scalar)
        c_fail(f, "a task can't convert between a number and a struct, union or vector; use memcpy");

    ir_expr *expr = type->scalar == IR_F16 ? value.expr : widened(f, value, false);
    if (type->kind == C_POINTER && expr->type != IR_PTR) {
        if (!ir_equals(expr, 0))
            c_fail(f, "a task can't make a pointer from an integer, as a device has other addresses");
        expr = ir_int(f->module, IR_PTR, 0);
    } else if (expr->type == IR_PTR && ir_is_integer(type->scalar)) {
        expr = ir_cast(IR_U64, expr);
    }
    return (c_value){.type = type, .expr = ir_cast(type->scalar, expr)};
}

c_value c_pointer_add(c_function *f, c_value pointer, ir_expr *index)
{
    ir_expr *offset = ir_mul(ir_cast(IR_I64, index), c_size(f, pointer.type->element));
    return (c_value){.type = pointer.type, .expr = ir_binary(IR_OFFSET, pointer.expr, offset)};
}

static c_value pointer_arithmetic(c_function *f, ir_op op, c_value a, c_value b)
{
    if (a.type->kind != C_POINTER)
        return c_pointer_add(f, b, a.expr);
    if (b.type->kind == C_POINTER)
        return c_number(f, ir_div(ir_binary(IR_DISTANCE, a.expr, b.expr), c_size(f, a.type->element)));
    return c_pointer_add(f, a, op == IR_SUB ? ir_unary(IR_NEG, ir_cast(IR_I64, b.expr)) : b.expr);
}

/* Later passes assume that signed arithmetic doesn't overflow, so under -fwrapv it is done unsigned. The
 * steps of loops are spared, or no loop would count. */
static ir_expr *wrapping(c_function *f, ir_op op, ir_expr *a)
{
    bool overflows = op == IR_ADD || op == IR_SUB || op == IR_MUL || op == IR_NEG || op == IR_SHL;
    if (!f->source->host.wraps_signed || f->is_in_step || !overflows || !ir_is_integer(a->type))
        return a;
    return ir_cast(ir_integer_type(ir_bytes(a->type), false), a);
}

/* A comparison gives a bool. */
static c_value scalar_operation(c_function *f, c_operator how, c_value a, c_value b)
{
    bool compares = ir_ops[how.op].form == IR_COMPARISON;
    if (!compares && (a.type->kind == C_POINTER || b.type->kind == C_POINTER))
        return pointer_arithmetic(f, how.op, a, b);
    ir_expr *x = widened(f, a, !compares), *y = ir_cast(x->type, widened(f, b, !compares));
    if (compares)
        return c_number(f, how.is_swapped ? ir_binary(how.op, y, x) : ir_binary(how.op, x, y));
    ir_expr *result = ir_binary(how.op, wrapping(f, how.op, x), wrapping(f, how.op, y));
    return (c_value){.type = a.type, .expr = ir_cast(x->type, result)};
}

static c_value lane_value(c_function *f, c_value value, int lane)
{
    return value.type->kind == C_VECTOR ? c_load(f, lane_of(f, c_place_at(value), lane)) : value;
}

/* `type` is that of the result. */
static c_value operation(c_function *f, c_operator how, c_value a, c_value b, c_type *type)
{
    if (type->kind != C_VECTOR) {
        c_value result = scalar_operation(f, how, a, b);
        return result.expr->type == IR_BOOL ? c_number(f, ir_cast(IR_I32, result.expr)) : result;
    }
    c_place vector = c_new_object(f, type, IR_PRIVATE, NULL);
    for (int lane = 0; lane < type->count; lane++) {
        c_value x = lane_value(f, a, lane), y = lane_value(f, b, lane);
        c_value result = scalar_operation(f, how, x, y);
        if (result.expr->type == IR_BOOL)
            result = c_number(f, ir_unary(IR_NEG, ir_cast(type->element->scalar, result.expr)));
        c_store(f, lane_of(f, vector, lane), result);
    }
    return c_load(f, vector);
}

static c_value promoted(c_function *f, c_value value, int bit_width)
{
    ir_type type = value.type->scalar;
    bool is_narrow =
        type == IR_BOOL || (ir_is_integer(type) && (ir_bytes(type) < 4 || (bit_width && bit_width < 32)));
    return is_narrow ? c_number(f, ir_cast(IR_I32, value.expr)) : value;
}

static c_value assignment(c_function *f, CXCursor cursor, c_operator how)
{
    c_value value = c_rvalue(f, c_operand(f, cursor, 1));
    int since = f->list->count;
    c_place place = c_lvalue(f, c_operand(f, cursor, 0));
    value.expr = c_keep(f, value.expr, since);
    if (cursor.kind == CXCursor_CompoundAssignOperator) {
        /* libclang has converted only the right side to the type of the computation. */
        c_value old = c_load(f, place);
        if (how.op == IR_SHL || how.op == IR_SHR)
            old = promoted(f, old, place.bit_width);
        else if (old.type->kind == C_NUMBER)
            old = c_convert(f, old, value.type);
        value = operation(f, how, old, value, place.type);
    }
    return c_store(f, place, value);
}

c_value c_binary(c_function *f, CXCursor cursor)
{
    enum CXBinaryOperatorKind kind = clang_getCursorBinaryOperatorKind(cursor);
    CXCursor left = c_operand(f, cursor, 0), right = c_operand(f, cursor, 1);
    if (kind == CXBinaryOperator_LAnd || kind == CXBinaryOperator_LOr)
        return c_logical(f, left, right, kind == CXBinaryOperator_LAnd);
    if (kind == CXBinaryOperator_Comma) {
        c_discard(f, left);
        return c_rvalue(f, right);
    }
    if (kind == CXBinaryOperator_Assign || cursor.kind == CXCursor_CompoundAssignOperator)
        return assignment(f, cursor, operators[kind]);
    c_value a = c_rvalue(f, left);
    int since = f->list->count;
    c_value b = c_rvalue(f, right);
    a.expr = c_keep(f, a.expr, since);
    return operation(f, operators[kind], a, b, c_type_of(f, cursor));
}

static c_value increment(c_function *f, CXCursor operand, ir_op op, bool gives_old)
{
    c_place place = c_lvalue(f, operand);
    c_value old = c_load(f, place);
    if (!old.type->scalar)
        c_fail(f, "a task can't increment or decrement a vector; use += or -=");
    if (gives_old && place.var)
        old.expr = ir_let(f->list, "old", old.expr);
    c_value one = c_number(f, ir_int(f->module, IR_I32, 1));
    c_value stored = c_store(
        f, place, scalar_operation(f, (c_operator){.op = op}, promoted(f, old, place.bit_width), one));
    return gives_old ? old : stored;
}

static c_value negation(c_function *f, ir_op op, c_value value)
{
    if (value.type->kind == C_VECTOR) {
        c_place vector = c_new_object(f, value.type, IR_PRIVATE, NULL);
        for (int lane = 0; lane < value.type->count; lane++)
            c_store(f, lane_of(f, vector, lane), negation(f, op, lane_value(f, value, lane)));
        return c_load(f, vector);
    }
    ir_expr *a = widened(f, value, true);
    return (c_value){.type = value.type, .expr = ir_cast(a->type, ir_unary(op, wrapping(f, op, a)))};
}

c_value c_unary(c_function *f, CXCursor cursor, bool is_used)
{
    enum CXUnaryOperatorKind kind = clang_getCursorUnaryOperatorKind(cursor);
    CXCursor operand = c_operand(f, cursor, 0);
    switch (kind) {
    case CXUnaryOperator_PreInc:
    case CXUnaryOperator_PostInc:
        return increment(f, operand, IR_ADD, is_used && kind == CXUnaryOperator_PostInc);
    case CXUnaryOperator_PreDec:
    case CXUnaryOperator_PostDec:
        return increment(f, operand, IR_SUB, is_used && kind == CXUnaryOperator_PostDec);
    case CXUnaryOperator_AddrOf: {
        c_place place = c_lvalue(f, operand);
        if (!place.address)
            c_fail(f, "a task can't take the address of this kind of expression");
        return (c_value){.type = c_pointer_to(f, place.type), .expr = place.address};
    }
    case CXUnaryOperator_Plus:
        return c_rvalue(f, operand);
    case CXUnaryOperator_Minus:
    case CXUnaryOperator_Not:
        return negation(f, kind == CXUnaryOperator_Minus ? IR_NEG : IR_NOT, c_rvalue(f, operand));
    case CXUnaryOperator_LNot:
        return c_number(f, ir_cast(IR_I32, ir_not(c_condition(f, operand))));
    default:
        c_fail(f, "a task can't use complex numbers");
    }
}
