/* The IR as text, for people and for tests. It is never parsed.
 *
 *   function scale(ptr a, i32 n) -> i32 count {
 *       for i in 0 .. n {
 *           x = f32 a[i64(i) * 4]
 *           a[i64(i) * 4] = x * 2.0f
 *       }
 *   }
 *
 * Offsets are in bytes; an access without an array is `[pointer]`. Conversions are `f32(x)`. Constants show
 * no type but for the `f` of an f32. Variables and arrays that share a name are told apart as `i`, `i.1`,
 * `i.2`, and blocks are `b1`, `b2`, in order of appearance within one call. So the text depends on neither
 * ids nor addresses. Each result is in the module. */
#ifndef TORNADO_IR_PRINT_H
#define TORNADO_IR_PRINT_H

#include "compiler/ir/ir.h"

const char *ir_print_expr(ir_expr *a);
/* One line for each statement. */
const char *ir_print_list(ir_module *module, ir_list list);
const char *ir_print_function(const ir_function *function);
/* The function, then all that it calls or launches. */
const char *ir_print_program(ir_function *function);

#endif
