/* isl's answers as IR, so that they can be evaluated for other arguments without it. Each consumes its
 * argument, which isn't held, and gives NULL for a NULL or a number too large to add up safely. All
 * dimensions are parameters, whose user pointers are their i64 expressions.
 *
 * isl's own builder of expressions is no use here: in 0.25 it frees memory twice when its quota runs out. */
#ifndef TORNADO_ANALYSIS_ISL_TO_IR_H
#define TORNADO_ANALYSIS_ISL_TO_IR_H

#include "compiler/analysis/holdings.h"
#include "compiler/ir/expr.h"

ir_expr *isl_val_to_ir(ir_module *module, isl_val *value);
/* Whether the parameters lie in it. */
ir_expr *isl_set_to_ir(holdings *held, isl_set *set);
/* Outside its domain, any value. */
ir_expr *isl_pw_aff_to_ir(holdings *held, isl_pw_aff *value);

#endif
