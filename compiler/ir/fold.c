/* What each operation means, on values. Constant folding and the host's part of a task both use this. */
#include <math.h>

#include "compiler/ir/expr.h"

const ir_op_info ir_ops[IR_OP_COUNT] = {
#define OP(name, text, operands, form) {text, operands, form},
#define MATH(name, function, operands) {#function, operands, IR_MATH},
#include "compiler/ir/ops.def"
};

/* Wraps an integer, or rounds a float, to its type. */
static ir_value narrowed(ir_type type, ir_value value)
{
    if (type == IR_BOOL)
        return (ir_value){.u = value.u & 1};
    if (type == IR_I64 || type == IR_F64)
        return value;
    if (type == IR_I32)
        return (ir_value){.i = (int32_t)value.i};
    uint64_t memory;
    ir_value_write(type, value, &memory);
    return ir_value_read(type, &memory);
}

static ir_value converted(ir_type to, ir_type from, ir_value value)
{
    if (to == IR_BOOL)
        return (ir_value){.u = ir_is_float(from) ? value.f != 0 : value.u != 0};
    if (ir_is_float(to) == ir_is_float(from))
        return value;
    /* Going through a double would round twice. */
    if (to == IR_F32)
        return (ir_value){.f = ir_is_signed(from) ? (float)value.i : (float)value.u};
    if (ir_is_float(to))
        return (ir_value){.f = ir_is_signed(from) ? (double)value.i : (double)value.u};
    /* Undefined; but wrapping would take a NaN or an infinity for 0, which passes a task's own range check.
     */
    if (to == IR_I32 && !(fabs(value.f) < 0x1p31))
        return (ir_value){.i = INT32_MIN};
    if (value.f >= 0 && value.f < 0x1p64)
        return (ir_value){.u = (uint64_t)value.f};
    return (ir_value){.i = value.f >= -0x1p63 && value.f < 0 ? (int64_t)value.f : INT64_MIN};
}

static bool is_less(ir_type type, ir_value a, ir_value b)
{
    return ir_is_float(type) ? a.f < b.f : ir_is_signed(type) ? a.i < b.i : a.u < b.u;
}

static bool is_equal(ir_type type, ir_value a, ir_value b)
{
    return ir_is_float(type) ? a.f == b.f : a.u == b.u;
}

static uint64_t divided(ir_op op, ir_type type, ir_value a, ir_value b)
{
    if (!ir_is_signed(type))
        return op == IR_DIV ? a.u / b.u : a.u % b.u;
    if (b.i == -1)
        return op == IR_DIV ? -a.u : 0;
    return op == IR_DIV ? a.i / b.i : a.i % b.i;
}

static uint64_t integer_result(ir_op op, ir_type type, const ir_value *x)
{
    int width = 8 * ir_bytes(type);
    uint64_t bits = x[0].u & UINT64_MAX >> (64 - width);
    switch (op) {
    case IR_ADD:
        return x[0].u + x[1].u;
    case IR_SUB:
        return x[0].u - x[1].u;
    case IR_MUL:
        return x[0].u * x[1].u;
    case IR_DIV:
    case IR_REM:
        return divided(op, type, x[0], x[1]);
    case IR_NEG:
        return -x[0].u;
    case IR_AND:
        return x[0].u & x[1].u;
    case IR_OR:
        return x[0].u | x[1].u;
    case IR_XOR:
        return x[0].u ^ x[1].u;
    case IR_NOT:
        return ~x[0].u;
    case IR_SHL:
        return x[0].u << (x[1].u & (width - 1));
    case IR_SHR:
        return ir_is_signed(type) ? (uint64_t)(x[0].i >> (x[1].u & (width - 1)))
                                  : x[0].u >> (x[1].u & (width - 1));
    case IR_MIN:
        return x[is_less(type, x[1], x[0])].u;
    case IR_MAX:
        return x[is_less(type, x[0], x[1])].u;
    case IR_POPCOUNT:
        return __builtin_popcountll(bits);
    case IR_CLZ:
        return bits ? __builtin_clzll(bits) - (64 - width) : width;
    default:
        return bits ? __builtin_ctzll(bits) : width;
    }
}

#define OPERANDS_1(type) (type) x[0].f
#define OPERANDS_2(type) OPERANDS_1(type), (type)x[1].f
#define OPERANDS_3(type) OPERANDS_2(type), (type)x[2].f

/* A double holds more than twice a float's digits, so arithmetic in it rounds to the same float. */
static double float_result(ir_op op, ir_type type, const ir_value *x)
{
    switch (op) {
    case IR_ADD:
        return x[0].f + x[1].f;
    case IR_SUB:
        return x[0].f - x[1].f;
    case IR_MUL:
        return x[0].f * x[1].f;
    case IR_DIV:
        return x[0].f / x[1].f;
    case IR_LDEXP:
        return ldexp(x[0].f, (int)x[1].i);
#define OP(name, text, operands, form)
#define MATH(name, function, operands)                                                                       \
    case IR_##name:                                                                                          \
        return type == IR_F32 ? function##f(OPERANDS_##operands(float))                                      \
                              : function(OPERANDS_##operands(double));
#include "compiler/ir/ops.def"
    default:
        return -x[0].f;
    }
}

static bool fold_any(ir_expr *a, const ir_value *x, ir_value *result)
{
    ir_type type = ir_element(a->type), from = a->count ? ir_element(a->operands[0]->type) : IR_VOID;
    ir_value value;
    uint64_t memory;
    switch (a->op) {
    case IR_CONST:
        value = a->value;
        break;
    case IR_SELECT:
        value = x[x[0].u ? 1 : 2];
        break;
    case IR_CAST:
        value = converted(type, from, x[0]);
        break;
    case IR_BITCAST:
        ir_value_write(from, x[0], &memory);
        value = ir_value_read(type, &memory);
        break;
    case IR_EQ:
    case IR_NE:
        value.u = is_equal(from, x[0], x[1]) == (a->op == IR_EQ);
        break;
    case IR_LT:
    case IR_LE:
        value.u = is_less(from, x[0], x[1]) || (a->op == IR_LE && is_equal(from, x[0], x[1]));
        break;
    default:
        if (ir_ops[a->op].form == IR_SPECIAL && a->op != IR_LDEXP)
            return false;
        if (ir_is_float(type))
            value.f = float_result(a->op, type, x);
        else if ((a->op == IR_DIV || a->op == IR_REM) && x[1].u == 0)
            return false;
        else
            value.u = integer_result(a->op, type, x);
    }
    *result = narrowed(type, value);
    return true;
}

/* Footprints and grids are mostly made of these, and are evaluated at each change of an argument. */
static bool fold_quickly(ir_expr *a, const ir_value *x, ir_value *result)
{
    if (a->type != IR_I64 && a->type != IR_I32)
        return false;
    ir_value value;
    switch (a->op) {
    case IR_ADD:
        value.u = x[0].u + x[1].u;
        break;
    case IR_SUB:
        value.u = x[0].u - x[1].u;
        break;
    case IR_MUL:
        value.u = x[0].u * x[1].u;
        break;
    case IR_MIN:
    case IR_MAX:
        value = x[(x[0].i < x[1].i) == (a->op == IR_MAX)];
        break;
    case IR_CAST:
        if (!ir_is_integer(a->operands[0]->type))
            return false;
        value = x[0];
        break;
    default:
        return false;
    }
    result->i = a->type == IR_I32 ? (int32_t)value.i : value.i;
    return true;
}

bool ir_fold(ir_expr *a, const ir_value *x, ir_value *result)
{
    return fold_quickly(a, x, result) || fold_any(a, x, result);
}

static bool evaluate_operation(ir_expr *a, const ir_value *variables, ir_value *result);

static inline bool evaluate(ir_expr *a, const ir_value *variables, ir_value *result)
{
    if (a->op != IR_CONST && a->op != IR_VAR)
        return evaluate_operation(a, variables, result);
    *result = a->op == IR_CONST ? a->value : variables[a->id];
    return true;
}

static bool evaluate_operation(ir_expr *a, const ir_value *variables, ir_value *result)
{
    ir_value operands[3] = {0};
    if (a->op == IR_SELECT)
        return evaluate(a->operands[0], variables, operands) &&
               evaluate(a->operands[operands[0].u ? 1 : 2], variables, result);
    if (ir_lanes(a->type) > 1)
        return false;
    for (int i = 0; i < a->count; i++)
        if (!evaluate(a->operands[i], variables, &operands[i]))
            return false;
    return ir_fold(a, operands, result);
}

bool ir_evaluate(ir_expr *a, const ir_value *variables, ir_value *result)
{
    return evaluate(a, variables, result);
}

int64_t ir_gcd(int64_t a, int64_t b)
{
    return b ? ir_gcd(b, a % b) : a;
}
