/* Prints kernels in a dialect of C, or writes them as SPIR-V. */
#ifndef TORNADO_EMIT_H
#define TORNADO_EMIT_H

#include "compiler/ir/ir.h"
#include "compiler/target.h"

typedef struct emit_options {
    const jit_target *target;
    bool strict_math;
    bool plain_pointers; /* for HLS: a buffer is one parameter, with no offset beside it */
} emit_options;

/* In the module. Text has a NUL after its `size` bytes. */
typedef struct emit_output {
    const char *bytes;
    size_t size;
} emit_output;

/* One program in the target's dialect, with each kernel under its name as it is. Equal kernels give equal
 * bytes, whatever their ids. Fails with IR_UNSUPPORTED for a type or an atomic that the target lacks.
 *
 * Kernels have vector variables on every target, but vector arithmetic only without `gpu_schedules`. */
emit_output emit_program(ir_module *module, ir_functions kernels, const emit_options *options);
/* Its two halves. */
emit_output emit_spirv(ir_module *module, ir_functions kernels, const emit_options *options);
const char *emit_source(ir_module *module, ir_functions kernels, const emit_options *options);

/* The `local_bytes` of a launch: room for the IR_LOCAL arrays of a host C kernel. Allocates in its module. */
uint64_t emit_local_bytes(const ir_function *kernel);

/* For the emitters themselves. */

int emit_group_items(const ir_function *kernel);
/* Whether the device's compiler must be kept from vectorising this FOR or LOOP. */
bool emit_stays_scalar(const jit_target *target, const ir_stmt *loop);
/* Letters, digits and underscores, from any text. */
const char *emit_identifier(ir_module *module, const char *wanted);
/* Fails if the target can't compute with this scalar type as it must. */
void emit_check_type(ir_module *module, const jit_target *target, bool strict_math, ir_location at,
                     ir_type type);
/* Fails, and says that the target has no `lack`. */
_Noreturn void emit_refuse(ir_module *module, const jit_target *target, ir_location at, const char *lack);

#endif
