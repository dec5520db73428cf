/* The constructors of operations. Every rule here is exact for all operands that C defines. */
#include <math.h>

#include "compiler/ir/module.h"

static bool is_const(ir_expr *a)
{
    return a->op == IR_CONST;
}

/* Folds the operation if its operands are constants. */
static ir_expr *make(ir_op op, ir_type type, ir_expr *const *operands, int count)
{
    ir_module *module = operands[0]->module;
    ir_expr *a = ir_intern(module, op, type, (ir_value){0}, NULL, operands, count);
    ir_value values[3], result;
    for (int i = 0; i < count; i++) {
        if (!is_const(operands[i]))
            return a;
        values[i] = operands[i]->value;
    }
    /* A signalling NaN would not survive being held as a double. */
    if (!ir_fold(a, values, &result) || (op == IR_BITCAST && ir_is_float(type) && isnan(result.f)))
        return a;
    return ir_const(module, type, result);
}

ir_expr *ir_unary(ir_op op, ir_expr *a)
{
    if ((op == IR_NOT || op == IR_NEG) && a->op == op)
        return a->operands[0];
    if (op == IR_NOT && ir_ops[a->op].form == IR_COMPARISON) {
        ir_expr *x = a->operands[0], *y = a->operands[1];
        if (a->op == IR_EQ || a->op == IR_NE)
            return ir_binary(a->op == IR_EQ ? IR_NE : IR_EQ, x, y);
        if (!ir_is_float(x->type))
            return ir_binary(a->op == IR_LT ? IR_LE : IR_LT, y, x);
    }
    if (op == IR_ANY)
        return make(op, IR_BOOL, &a, 1);
    return make(op, op == IR_BYTES_LEFT ? IR_I64 : a->type, &a, 1);
}

static bool commutes(ir_op op)
{
    return op == IR_ADD || op == IR_MUL || op == IR_AND || op == IR_OR || op == IR_XOR || op == IR_MIN ||
           op == IR_MAX || op == IR_EQ || op == IR_NE;
}

/* Of (x op c) op k, into x op (c op k), unless that overflows where the original need not. */
static ir_expr *merge_constants(ir_op op, ir_expr *a, ir_expr *k)
{
    if (a->op != op || !is_const(a->operands[1]))
        return NULL;
    ir_expr *merged = ir_binary(op, a->operands[1], k);
    __int128 c = a->operands[1]->value.i, exact = op == IR_ADD ? c + k->value.i : c * k->value.i;
    if (ir_is_signed(a->type) && (op == IR_ADD || op == IR_MUL) && exact != merged->value.i)
        return NULL;
    return ir_binary(op, a->operands[0], merged);
}

/* `a` is an integer or a bool, and `k` a constant. */
static ir_expr *with_constant(ir_op op, ir_expr *a, ir_expr *k)
{
    bool zero = k->value.u == 0, one = k->value.u == 1, ones = k == ir_not(ir_like(k, 0));
    switch (op) {
    case IR_SUB:
        return ir_is_signed(a->type) && k->value.i == ir_lowest(a->type).i ? NULL
                                                                           : ir_add(a, ir_unary(IR_NEG, k));
    case IR_ADD:
    case IR_XOR:
        return zero ? a : merge_constants(op, a, k);
    case IR_MUL:
        return zero ? k : one ? a : merge_constants(op, a, k);
    case IR_AND:
        return zero ? k : ones ? a : merge_constants(op, a, k);
    case IR_OR:
        return zero ? a : ones ? k : merge_constants(op, a, k);
    case IR_MIN:
    case IR_MAX:
        return merge_constants(op, a, k);
    case IR_DIV:
        return one ? a : NULL;
    case IR_REM:
        return one ? ir_like(a, 0) : NULL;
    case IR_SHL:
    case IR_SHR:
        return zero ? a : NULL;
    case IR_EQ:
    case IR_NE:
        if (!zero || !(a->type == IR_BOOL || (a->op == IR_CAST && a->operands[0]->type == IR_BOOL)))
            return NULL;
        a = a->type == IR_BOOL ? a : a->operands[0];
        return op == IR_NE ? a : ir_not(a);
    default:
        return NULL;
    }
}

static ir_expr *with_itself(ir_op op, ir_expr *a)
{
    if (op == IR_AND || op == IR_OR || op == IR_MIN || op == IR_MAX)
        return a;
    if (op == IR_SUB || op == IR_XOR)
        return ir_like(a, 0);
    return ir_ops[op].form == IR_COMPARISON ? ir_bool(a->module, op == IR_EQ || op == IR_LE) : NULL;
}

static ir_expr *integer_identity(ir_op op, ir_expr *a, ir_expr *b)
{
    if (is_const(b))
        return is_const(a) ? NULL : with_constant(op, a, b);
    if (is_const(a) && commutes(op))
        return ir_binary(op, b, a);
    if (a == b)
        return with_itself(op, a);
    /* A short circuit, once its branch is merged, tests its first operand twice. */
    if ((op == IR_AND || op == IR_OR) && b->op == op && b->operands[0] == a)
        return b;
    if (op == IR_OR && a->type == IR_BOOL && b->op == IR_AND && b->operands[0] == ir_not(a))
        return ir_or(a, b->operands[1]);
    if (op == IR_SUB && a->op == IR_ADD && (a->operands[0] == b || a->operands[1] == b))
        return a->operands[a->operands[0] == b];
    if (op == IR_ADD && b->op == IR_SUB && b->operands[1] == a)
        return b->operands[0];
    return NULL;
}

bool ir_is_widening(ir_expr *a)
{
    ir_type from = a->op == IR_CAST ? a->operands[0]->type : IR_VOID, to = a->type;
    if (ir_is_float(from))
        return ir_is_float(to) && ir_bytes(to) > ir_bytes(from);
    return ir_is_integer(from) && ir_is_integer(to) && ir_bytes(to) > ir_bytes(from) &&
           (ir_is_signed(to) || !ir_is_signed(from));
}

static bool is_widened_from(ir_expr *a, ir_type type)
{
    return ir_is_widening(a) && a->operands[0]->type == type;
}

ir_expr *ir_binary(ir_op op, ir_expr *a, ir_expr *b)
{
    if (ir_ops[op].form == IR_COMPARISON && ir_is_widening(a) && is_widened_from(b, a->operands[0]->type) &&
        ir_element(a->operands[0]->type) != IR_F16)
        return ir_binary(op, a->operands[0], b->operands[0]);
    if (op == IR_OFFSET && ir_equals(b, 0))
        return a;
    if (op == IR_OFFSET && a->op == IR_OFFSET)
        return ir_binary(IR_OFFSET, a->operands[0], ir_add(a->operands[1], b));
    bool is_exact = ir_lanes(a->type) == 1 && (ir_is_integer(a->type) || a->type == IR_BOOL);
    ir_expr *simpler = is_exact ? integer_identity(op, a, b) : NULL;
    if (simpler)
        return simpler;
    ir_type type = op == IR_DISTANCE ? IR_I64 : op == IR_PICK ? ir_element(b->type) : a->type;
    if (ir_ops[op].form == IR_COMPARISON)
        type = ir_vector_of(IR_BOOL, ir_lanes(a->type));
    return make(op, type, (ir_expr *[]){a, b}, 2);
}

static ir_expr *simpler_select(ir_expr *condition, ir_expr *a, ir_expr *b)
{
    if (is_const(condition))
        return condition->value.u ? a : b;
    if (a == b)
        return a;
    if (condition->op == IR_NOT)
        return ir_select(condition->operands[0], b, a);
    if (a->op == IR_SELECT && a->operands[0] == condition)
        return ir_select(condition, a->operands[1], b);
    if (b->op == IR_SELECT && b->operands[0] == condition)
        return ir_select(condition, a, b->operands[2]);
    if (a->type == IR_BOOL && (ir_equals(b, 0) || b == condition))
        return ir_and(condition, a);
    if (a->type == IR_BOOL && (ir_equals(a, 1) || a == condition))
        return ir_or(condition, b);
    if ((condition->op == IR_LT || condition->op == IR_LE) && ir_is_integer(a->type)) {
        if (condition->operands[0] == a && condition->operands[1] == b)
            return ir_min(a, b);
        if (condition->operands[0] == b && condition->operands[1] == a)
            return ir_max(b, a);
    }
    return NULL;
}

ir_expr *ir_ternary(ir_op op, ir_expr *a, ir_expr *b, ir_expr *c)
{
    ir_expr *simpler = op == IR_SELECT ? simpler_select(a, b, c) : NULL;
    return simpler ? simpler : make(op, b->type, (ir_expr *[]){a, b, c}, 3);
}

/* Whether converting the operand of this conversion directly gives the same. */
static bool is_needless_step(ir_expr *step, ir_type onwards)
{
    ir_type from = step->operands[0]->type;
    if (ir_element(from) == IR_BOOL)
        return true;
    if (ir_is_float(from))
        return ir_is_widening(step) && ir_is_float(onwards);
    return ir_is_widening(step) || (ir_is_integer(from) && ir_is_integer(step->type) &&
                                    ir_is_integer(onwards) && ir_bytes(onwards) <= ir_bytes(step->type));
}

ir_expr *ir_cast(ir_type type, ir_expr *a)
{
    type = ir_vector_of(type, ir_lanes(a->type));
    if (a->type == type)
        return a;
    if (ir_element(type) == IR_BOOL && ir_element(a->type) != IR_F16)
        return ir_ne(a, ir_like(a, 0));
    if (a->op == IR_CAST && is_needless_step(a, type))
        return ir_cast(type, a->operands[0]);
    /* Undoes C's promotions around a choice. */
    ir_expr *const *x = a->operands;
    if (a->op == IR_SELECT && (is_widened_from(x[1], type) || is_widened_from(x[2], type)))
        return ir_select(x[0], ir_cast(type, x[1]), ir_cast(type, x[2]));
    if ((a->op == IR_MIN || a->op == IR_MAX) && is_widened_from(x[0], type) && is_widened_from(x[1], type))
        return ir_binary(a->op, x[0]->operands[0], x[1]->operands[0]);
    return make(IR_CAST, type, &a, 1);
}

ir_expr *ir_bitcast(ir_type type, ir_expr *a)
{
    type = ir_vector_of(type, ir_lanes(a->type));
    if (a->type == type || (ir_is_integer(type) && ir_is_integer(a->type)))
        return ir_cast(type, a);
    return a->op == IR_BITCAST ? ir_bitcast(type, a->operands[0]) : make(IR_BITCAST, type, &a, 1);
}

ir_expr *ir_splat(ir_expr *a, int lanes)
{
    if (lanes == 1)
        return a;
    return ir_intern(a->module, IR_SPLAT, ir_vector_of(a->type, lanes), (ir_value){0}, NULL, &a, 1);
}

ir_expr *ir_pack(ir_expr *const *lanes, int count)
{
    ir_expr *first = lanes[0], *whole = first->op == IR_LANE ? first->operands[0] : NULL;
    bool all_same = true, in_order = whole && ir_lanes(whole->type) == count;
    for (int i = 0; i < count; i++) {
        all_same &= lanes[i] == first;
        in_order &= lanes[i]->op == IR_LANE && lanes[i]->operands[0] == whole && lanes[i]->value.i == i;
    }
    if (all_same || in_order)
        return all_same ? ir_splat(first, count) : whole;
    return ir_intern(first->module, IR_PACK, ir_vector_of(first->type, count), (ir_value){0}, NULL, lanes,
                     count);
}

ir_expr *ir_lane(ir_expr *a, int lane)
{
    if (ir_lanes(a->type) == 1)
        return a;
    if (a->op == IR_SPLAT || a->op == IR_PACK)
        return a->operands[a->op == IR_PACK ? lane : 0];
    if (a->op == IR_VAR)
        return ir_intern(a->module, IR_LANE, ir_element(a->type), (ir_value){.i = lane}, NULL, &a, 1);
    ir_expr *operands[3] = {a, a, a};
    for (int i = 0; i < a->count; i++)
        operands[i] = ir_lane(a->operands[i], lane);
    return ir_rebuild(a, operands);
}

ir_expr *ir_rebuild(ir_expr *model, ir_expr *const *operands)
{
    switch (model->op) {
    case IR_CAST:
        return ir_cast(model->type, operands[0]);
    case IR_BITCAST:
        return ir_bitcast(model->type, operands[0]);
    case IR_SPLAT:
        return ir_splat(operands[0], ir_lanes(model->type));
    case IR_PACK:
        return ir_pack(operands, model->count);
    case IR_LANE:
        return ir_lane(operands[0], (int)model->value.i);
    default:
        break;
    }
    switch (model->count) {
    case 0:
        return model;
    case 1:
        return ir_unary(model->op, operands[0]);
    case 2:
        return ir_binary(model->op, operands[0], operands[1]);
    default:
        return ir_ternary(model->op, operands[0], operands[1], operands[2]);
    }
}
