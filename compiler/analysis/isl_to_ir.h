/* isl's answers as IR, so that they can be evaluated for other arguments without it. Both consume their
 * argument, and give NULL for a NULL or a number too large to add up safely. */
#ifndef TORNADO_ANALYSIS_ISL_TO_IR_H
#define TORNADO_ANALYSIS_ISL_TO_IR_H

#include <isl/ast.h>

#include "compiler/ir/expr.h"

ir_expr *isl_val_to_ir(ir_module *module, isl_val *value);
/* Each identifier's user pointer is its i64 expression. */
ir_expr *isl_to_ir(ir_module *module, isl_ast_expr *expr);

#endif
