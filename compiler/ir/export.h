/* Takes expressions out of a compilation's module, so that they outlive it. */
#ifndef TORNADO_IR_EXPORT_H
#define TORNADO_IR_EXPORT_H

#include "compiler/ir/expr.h"

/* A copy in `module`, or NULL for NULL. `copies` grows in the module of `a`, and starts with the variables.
 * Any other variable becomes zero, as one that nothing assigns may hold anything. `a` holds no address. */
ir_expr *ir_export(ir_module *module, ir_expr *a, ir_map *copies);

#endif
