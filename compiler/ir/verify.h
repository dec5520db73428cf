/* Checks the rules that ir.h, expr.h and ops.def state. */
#ifndef TORNADO_IR_VERIFY_H
#define TORNADO_IR_VERIFY_H

#include "compiler/ir/ir.h"

typedef enum ir_stage {
    IR_SOURCE_FORM,
    IR_NORMAL_FORM,
    IR_PROGRAM_FORM, /* a host function */
    IR_KERNEL_FORM,  /* one of its kernels, alone */
} ir_stage;

/* Checks the function and all that it calls or launches. Fails with IR_INVALID, and says what is wrong and
 * where. */
void ir_verify(ir_function *function, ir_stage form);

/* Why `op` can't give `type` from these operands, or NULL if it can. `index` is its axis or lane, if any. */
const char *ir_type_error(ir_op op, ir_type type, int64_t index, ir_expr *const *operands, int count);

/* `function` first, then all that it calls or launches at any depth, each once. Recursion is invalid. */
ir_functions ir_reachable(ir_function *function);

#endif
