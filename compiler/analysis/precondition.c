#include "compiler/analysis/precondition.h"

#include <math.h>

bool overflows(ir_op op, const ir_value *operands)
{
    const ir_value *x = operands;
    int64_t result;
    return (op == IR_ADD && __builtin_add_overflow(x[0].i, x[1].i, &result)) ||
           (op == IR_SUB && __builtin_sub_overflow(x[0].i, x[1].i, &result)) ||
           (op == IR_MUL && __builtin_mul_overflow(x[0].i, x[1].i, &result)) ||
           (op == IR_NEG && x[0].i == INT64_MIN);
}

/* C leaves that undefined, and devices differ. */
static bool converts_out_of_range(ir_expr *a, const ir_value *x)
{
    if (a->op != IR_CAST || !ir_is_float(a->operands[0]->type) || !ir_is_integer(a->type))
        return false;
    double whole = trunc(x->f);
    return !(whole >= (double)ir_lowest(a->type).i && whole < (double)ir_highest(a->type).u + 1);
}

bool fold_exactly(ir_expr *a, const ir_value *operands, ir_value *result)
{
    return !(a->type == IR_I64 && overflows(a->op, operands)) && !converts_out_of_range(a, operands) &&
           ir_fold(a, operands, result);
}

bool evaluate_exactly(ir_expr *a, const ir_value *variables, ir_value *result)
{
    if (a->count == 0)
        return ir_evaluate(a, variables, result);
    ir_value operands[3] = {0};
    if (a->op == IR_SELECT)
        return evaluate_exactly(a->operands[0], variables, operands) &&
               evaluate_exactly(a->operands[operands[0].u ? 1 : 2], variables, result);
    for (int i = 0; i < a->count; i++)
        if (!evaluate_exactly(a->operands[i], variables, &operands[i]))
            return false;
    return fold_exactly(a, operands, result);
}

static bool is_made_of_inputs(const precondition *known, ir_expr *a)
{
    for (int i = 0; i < a->count; i++)
        if (!is_made_of_inputs(known, a->operands[i]))
            return false;
    return a->count || a->op == IR_CONST || ir_get(&known->inputs, a);
}

bool is_known(const precondition *known, ir_expr *a)
{
    ir_value value;
    return is_made_of_inputs(known, a) && evaluate_exactly(a, known->values, &value);
}

int64_t glance(const precondition *known, ir_expr *a)
{
    ir_value value = {0};
    evaluate_exactly(a, known->values, &value);
    return value.i;
}

bool holds(precondition *known, ir_expr *condition)
{
    if (!is_known(known, condition))
        return false;
    bool answer = glance(known, condition);
    if (condition->op != IR_CONST)
        ir_insert(condition->module, &known->terms, answer ? condition : ir_not(condition));
    return answer;
}

ir_expr *pin(precondition *known, ir_expr *a)
{
    ir_expr *value = ir_like(a, glance(known, a));
    holds(known, ir_eq(a, value));
    return value;
}

bool guess(precondition *known, ir_expr *condition, bool otherwise)
{
    bool may_ask = condition->op == IR_CONST || (!known->is_last && is_known(known, condition));
    return may_ask ? holds(known, condition) : otherwise;
}

ir_expr *prefer_constant(precondition *known, ir_expr *a)
{
    return !known->is_last && is_known(known, a) ? pin(known, a) : a;
}
