/* math.h in both precisions. Most functions are operations of the IR; the rest are exact combinations of
 * them. */
#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "compiler/front/lower.h"

typedef struct maths_call {
    c_function *f;
    c_values arguments;
    ir_expr *x, *y; /* the first two arguments, in variables */
    ir_op op;
} maths_call;

static ir_expr *number(ir_expr *model, double value)
{
    return ir_float(model->module, model->type, value);
}

static ir_expr *integer(ir_expr *model, int value)
{
    return ir_int(model->module, IR_I32, value);
}

static ir_expr *magnitude(ir_expr *x)
{
    return ir_unary(IR_FABS, x);
}

static ir_expr *is_nan(const maths_call *call)
{
    return ir_ne(call->x, call->x);
}

static ir_expr *is_infinite(const maths_call *call)
{
    return ir_eq(magnitude(call->x), number(call->x, INFINITY));
}

static ir_expr *is_finite(const maths_call *call)
{
    return ir_lt(magnitude(call->x), number(call->x, INFINITY));
}

static ir_expr *is_zero(const maths_call *call)
{
    return ir_eq(call->x, number(call->x, 0));
}

static ir_expr *is_normal(const maths_call *call)
{
    ir_type type = call->arguments.items[call->arguments.count - 1].type->scalar;
    double least = type == IR_F16 ? 0x1p-14 : type == IR_F32 ? FLT_MIN : DBL_MIN;
    return ir_and(is_finite(call), ir_le(number(call->x, least), magnitude(call->x)));
}

static ir_expr *sign_bit(const maths_call *call)
{
    ir_expr *bits = ir_bitcast(ir_integer_type(ir_bytes(call->x->type), true), call->x);
    return ir_lt(bits, ir_like(bits, 0));
}

static ir_expr *infinite_sign(const maths_call *call)
{
    ir_expr *x = call->x;
    return ir_select(is_infinite(call), ir_select(sign_bit(call), integer(x, -1), integer(x, 1)),
                     integer(x, 0));
}

/* Its arguments are the results for NaN, infinite, normal, subnormal and zero, and then the number. */
static ir_expr *classify(const maths_call *call)
{
    const c_value *results = call->arguments.items;
    ir_expr *small = ir_select(is_zero(call), results[4].expr, results[3].expr);
    ir_expr *finite = ir_select(is_normal(call), results[2].expr, small);
    return ir_select(is_nan(call), results[0].expr, ir_select(is_infinite(call), results[1].expr, finite));
}

static ir_expr *unary(const maths_call *call)
{
    return ir_unary(call->op, call->x);
}

static ir_expr *binary(const maths_call *call)
{
    return ir_binary(call->op, call->x, call->y);
}

static ir_expr *swapped(const maths_call *call)
{
    return ir_binary(call->op, call->y, call->x);
}

static ir_expr *less_or_greater(const maths_call *call)
{
    return ir_or(binary(call), swapped(call));
}

static ir_expr *unordered(const maths_call *call)
{
    return ir_not(less_or_greater(call));
}

static ir_expr *scale(const maths_call *call)
{
    ir_expr *exponent = call->y;
    if (exponent->type != IR_I32)
        exponent = ir_max(ir_min(exponent, ir_like(exponent, INT_MAX)), ir_like(exponent, INT_MIN));
    return ir_binary(IR_LDEXP, call->x, ir_cast(IR_I32, exponent));
}

static void store_result(const maths_call *call, int index, ir_expr *value)
{
    c_value pointer = call->arguments.items[index];
    c_place place = {.type = c_number_type(call->f, value->type), .address = pointer.expr};
    c_store(call->f, place, c_number(call->f, value));
}

/* -1 for zero, infinity and NaN. */
static ir_expr *exponent_of(const maths_call *call)
{
    ir_expr *has_one = ir_and(is_finite(call), ir_not(is_zero(call)));
    return ir_cast(IR_I32, ir_select(has_one, ir_unary(IR_LOGB, call->x), number(call->x, -1)));
}

static ir_expr *integer_exponent(const maths_call *call)
{
    ir_expr *x = call->x, *finite = ir_select(is_zero(call), integer(x, FP_ILOGB0), exponent_of(call));
    return ir_select(is_finite(call), finite,
                     ir_select(is_nan(call), integer(x, FP_ILOGBNAN), integer(x, INT_MAX)));
}

static ir_expr *split_exponent(const maths_call *call)
{
    ir_expr *exponent = ir_let(call->f->list, "exponent", ir_plus(exponent_of(call), 1));
    store_result(call, 1, exponent);
    return ir_binary(IR_LDEXP, call->x, ir_unary(IR_NEG, exponent));
}

static ir_expr *split_fraction(const maths_call *call)
{
    ir_expr *x = call->x, *whole = ir_unary(IR_TRUNC, x);
    store_result(call, 1, whole);
    return ir_binary(IR_COPYSIGN, ir_select(is_infinite(call), number(x, 0), ir_sub(x, whole)), x);
}

static ir_expr *sine_and_cosine(const maths_call *call)
{
    store_result(call, 1, ir_unary(IR_SIN, call->x));
    store_result(call, 2, ir_unary(IR_COS, call->x));
    return call->x;
}

/* C asks for the quotient's sign and its low three bits, which survive a reduction modulo 8y. */
static ir_expr *remainder_and_quotient(const maths_call *call)
{
    ir_expr *x = call->x, *y = magnitude(call->y);
    ir_expr *reduced =
        ir_let(call->f->list, "reduced", ir_binary(IR_FMOD, magnitude(x), ir_mul(y, number(x, 8))));
    ir_expr *quotient = ir_sub(ir_div(reduced, y), ir_div(ir_binary(IR_REMAINDER, reduced, y), y));
    quotient = ir_cast(IR_I32, ir_unary(IR_RINT, ir_binary(IR_FMAX, quotient, number(x, 0))));
    ir_expr *is_negative = ir_binary(IR_XOR, ir_lt(x, number(x, 0)), ir_lt(call->y, number(x, 0)));
    store_result(call, 2, ir_select(is_negative, ir_unary(IR_NEG, quotient), quotient));
    return ir_binary(IR_REMAINDER, x, call->y);
}

/* By their double names. */
static const struct {
    const char *name;
    ir_expr *(*lower)(const maths_call *call);
    int arguments;
    ir_op op;
} combinations[] = {
    {"isnan", is_nan, 1, 0},
    {"isinf", infinite_sign, 1, 0},
    {"isinf_sign", infinite_sign, 1, 0},
    {"isfinite", is_finite, 1, 0},
    {"finite", is_finite, 1, 0},
    {"isnormal", is_normal, 1, 0},
    {"signbit", sign_bit, 1, 0},
    {"fpclassify", classify, 6, 0},
    {"isless", binary, 2, IR_LT},
    {"islessequal", binary, 2, IR_LE},
    {"isgreater", swapped, 2, IR_LT},
    {"isgreaterequal", swapped, 2, IR_LE},
    {"islessgreater", less_or_greater, 2, IR_LT},
    {"isunordered", unordered, 2, IR_LE},
    {"lround", unary, 1, IR_ROUND},
    {"llround", unary, 1, IR_ROUND},
    {"lrint", unary, 1, IR_RINT},
    {"llrint", unary, 1, IR_RINT},
    {"nearbyint", unary, 1, IR_RINT},
    {"roundeven", unary, 1, IR_RINT},
    {"drem", binary, 2, IR_REMAINDER},
    {"ldexp", scale, 2, IR_LDEXP},
    {"scalbn", scale, 2, IR_LDEXP},
    {"scalbln", scale, 2, IR_LDEXP},
    {"ilogb", integer_exponent, 1, 0},
    {"frexp", split_exponent, 2, 0},
    {"modf", split_fraction, 2, 0},
    {"sincos", sine_and_cosine, 3, 0},
    {"remquo", remainder_and_quotient, 3, 0},
};

/* The long double forms match too, and then fail for their type. */
static bool is_form_of(const char *name, const char *function)
{
    size_t length = strlen(function);
    return !strncmp(name, function, length) &&
           (!name[length] || (strchr("fl", name[length]) && !name[length + 1]));
}

static ir_expr *held(c_function *f, c_value value)
{
    if (value.type->scalar == IR_F16)
        value = c_number(f, ir_cast(IR_F32, ir_cast(IR_F16, value.expr)));
    return ir_let(f->list, "x", value.expr);
}

static ir_expr *combination(c_function *f, int row, c_cursors cursors)
{
    maths_call call = {.f = f, .arguments = c_arguments(f, cursors), .op = combinations[row].op};
    call.x = held(f, call.arguments.items[combinations[row].lower == classify ? cursors.count - 1 : 0]);
    if (cursors.count > 1)
        call.y = held(f, call.arguments.items[1]);
    if (!ir_is_float(call.x->type))
        c_fail(f, "'%s' needs a floating-point argument; is <math.h> included?", combinations[row].name);
    return combinations[row].lower(&call);
}

static ir_expr *operation(c_function *f, ir_op op, c_type *type, c_cursors cursors)
{
    c_values arguments = c_arguments(f, cursors);
    ir_expr *x[3] = {0};
    for (int i = 0; i < arguments.count; i++)
        x[i] = c_convert(f, arguments.items[i], type).expr;
    return arguments.count == 1   ? ir_unary(op, x[0])
           : arguments.count == 2 ? ir_binary(op, x[0], x[1])
                                  : ir_ternary(op, x[0], x[1], x[2]);
}

/* NULL if the name is unknown. */
static ir_expr *lower(c_function *f, const char *name, c_type *type, c_cursors cursors)
{
    if (!cursors.count && (is_form_of(name, "inf") || is_form_of(name, "huge_val")))
        return ir_float(f->module, IR_F64, INFINITY);
    if (cursors.count == 1 && is_form_of(name, "nan")) {
        if (strcmp(c_text(f, cursors.items[0]), "\"\"") != 0)
            c_fail(f, "a task can't give a NaN a payload with '%s'", name);
        return ir_float(f->module, IR_F64, NAN);
    }
    for (int row = 0; row < C_COUNT(combinations); row++)
        if (is_form_of(name, combinations[row].name) && cursors.count == combinations[row].arguments)
            return combination(f, row, cursors);
    for (ir_op op = 0; op < IR_OP_COUNT; op++)
        if (ir_ops[op].form == IR_MATH && is_form_of(name, ir_ops[op].text) &&
            cursors.count == ir_ops[op].operands && (type->kind == C_OPAQUE || ir_is_float(type->scalar)))
            return operation(f, op, type, cursors);
    return NULL;
}

bool c_maths_call(c_function *f, CXCursor call, const char *name, c_value *result)
{
    c_type *type = c_type_of(f, call);
    ir_expr *value = lower(f, name, type, c_argument_cursors(f, call));
    if (value)
        *result = c_convert(f, c_number(f, value), type);
    return value != NULL;
}
