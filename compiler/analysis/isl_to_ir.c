#include "compiler/analysis/isl_to_ir.h"

#include <isl/id.h>
#include <isl/val.h>

static const long largest_number = 1L << 58;

ir_expr *isl_val_to_ir(ir_module *module, isl_val *value)
{
    bool fits = isl_val_is_int(value) == isl_bool_true && isl_val_cmp_si(value, largest_number) <= 0 &&
                isl_val_cmp_si(value, -largest_number) >= 0;
    long number = fits ? isl_val_get_num_si(value) : 0;
    isl_val_free(value);
    return fits ? ir_i64(module, number) : NULL;
}

static ir_expr *combined(enum isl_ast_expr_op_type op, ir_expr *a, ir_expr *b)
{
    switch (op) {
    case isl_ast_expr_op_and:
    case isl_ast_expr_op_and_then:
        return ir_and(ir_cast(IR_BOOL, a), ir_cast(IR_BOOL, b));
    case isl_ast_expr_op_or:
    case isl_ast_expr_op_or_else:
        return ir_or(ir_cast(IR_BOOL, a), ir_cast(IR_BOOL, b));
    case isl_ast_expr_op_max:
        return ir_max(a, b);
    case isl_ast_expr_op_min:
        return ir_min(a, b);
    case isl_ast_expr_op_add:
        return ir_add(a, b);
    case isl_ast_expr_op_sub:
        return ir_sub(a, b);
    case isl_ast_expr_op_mul:
        return ir_mul(a, b);
    case isl_ast_expr_op_div:
    case isl_ast_expr_op_pdiv_q:
        return ir_div(a, b);
    case isl_ast_expr_op_fdiv_q: /* rounds down; the divisor is positive */
        return ir_sub(ir_div(a, b), ir_cast(IR_I64, ir_lt(ir_rem(a, b), ir_like(a, 0))));
    case isl_ast_expr_op_pdiv_r:
    case isl_ast_expr_op_zdiv_r:
        return ir_rem(a, b);
    case isl_ast_expr_op_eq:
        return ir_eq(a, b);
    case isl_ast_expr_op_le:
        return ir_le(a, b);
    case isl_ast_expr_op_lt:
        return ir_lt(a, b);
    case isl_ast_expr_op_ge:
        return ir_le(b, a);
    case isl_ast_expr_op_gt:
        return ir_lt(b, a);
    default:
        return NULL;
    }
}

static ir_expr *operation(ir_module *module, isl_ast_expr *expr)
{
    enum isl_ast_expr_op_type op = isl_ast_expr_op_get_type(expr);
    ir_expr *result = isl_to_ir(module, isl_ast_expr_op_get_arg(expr, 0));
    if (result && op == isl_ast_expr_op_minus)
        return ir_unary(IR_NEG, result);
    if (result && (op == isl_ast_expr_op_cond || op == isl_ast_expr_op_select)) {
        ir_expr *a = isl_to_ir(module, isl_ast_expr_op_get_arg(expr, 1));
        ir_expr *b = isl_to_ir(module, isl_ast_expr_op_get_arg(expr, 2));
        return a && b ? ir_select(ir_cast(IR_BOOL, result), a, b) : NULL;
    }
    for (int i = 1; result && i < isl_ast_expr_op_get_n_arg(expr); i++) {
        ir_expr *next = isl_to_ir(module, isl_ast_expr_op_get_arg(expr, i));
        result = next ? combined(op, result, next) : NULL;
    }
    return result;
}

ir_expr *isl_to_ir(ir_module *module, isl_ast_expr *expr)
{
    ir_expr *result = NULL;
    enum isl_ast_expr_type type = isl_ast_expr_get_type(expr);
    if (type == isl_ast_expr_int) {
        result = isl_val_to_ir(module, isl_ast_expr_int_get_val(expr));
    } else if (type == isl_ast_expr_id) {
        isl_id *id = isl_ast_expr_id_get_id(expr);
        result = isl_id_get_user(id);
        isl_id_free(id);
    } else if (type == isl_ast_expr_op) {
        result = operation(module, expr);
    }
    isl_ast_expr_free(expr);
    return result;
}
