/* How large a task would be with its calls inlined, found without inlining them. */
#ifndef TORNADO_IR_EXTENT_H
#define TORNADO_IR_EXTENT_H

#include "compiler/ir/ir.h"

/* Which limit of compiler/limits.h the task exceeds, as a message, or NULL. It takes time in proportion to
 * the functions as they are written. Imported and recursive calls count as empty. */
const char *ir_exceeded_limit(ir_function *task);

#endif
