/* What targets lack, said in the IR, so that the C printer and the SPIR-V writer share it. */
#ifndef TORNADO_EMIT_LOWER_H
#define TORNADO_EMIT_LOWER_H

#include "compiler/emit/dialect.h"

/* A copy of the kernel that the dialect's compilers can take: it has only the atomics that they have. */
ir_function *lower_kernel(const ir_function *kernel, const dialect *native);
/* Whether it is an atomic that leaves memory as it is. */
bool is_atomic_read(const ir_stmt *atomic);
/* The type that an atomic works on: unsigned bits, unless their meaning matters. */
ir_type atomic_working_type(const ir_stmt *atomic);

/* Whether it is a signed division or remainder whose divisor may be -1. */
bool division_may_overflow(ir_expr *a);
/* Its result, given `usual`, which is that for any other divisor. */
ir_expr *lower_division(ir_expr *division, ir_expr *usual);
/* A shift may be evaluated where the task would have skipped it, so any distance must be defined. */
ir_expr *lower_shift_distance(ir_expr *shift);
/* An f32 that rounds to the same f16 as this f64 does. */
ir_expr *lower_to_odd_float(ir_expr *wide);

#endif
