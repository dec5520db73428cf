/* Prints kernels in a dialect of C. */
#ifndef TORNADO_EMIT_H
#define TORNADO_EMIT_H

#include "compiler/ir/ir.h"
#include "compiler/target.h"

typedef struct emit_options {
    const jit_target *target;
    bool strict_math;
} emit_options;

/* One source text, in the module, with each kernel under its own name. Equal kernels give equal text,
 * whatever their ids. Fails with IR_UNSUPPORTED for a type or an atomic that the target lacks.
 *
 * Kernels have vector variables on every target, but vector arithmetic only without `gpu_schedules`. */
const char *emit_source(ir_module *module, ir_functions kernels, const emit_options *options);

/* A kernel's name is printed as it is. This makes one that every dialect takes from any text, such as a
 * task's name. Different numbers give different names. */
const char *emit_kernel_name(ir_module *module, const char *wanted, int number);

/* The `local_bytes` of a launch: room for the IR_LOCAL arrays of a host C kernel. Allocates in its module. */
uint64_t emit_local_bytes(const ir_function *kernel);

#endif
