/* Emits kernels and runs them through the plugins, with no schedule and no core in between. */
#ifndef TORNADO_TESTS_EMIT_RUNNER_H
#define TORNADO_TESTS_EMIT_RUNNER_H

#include "compiler/emit/emit.h"
#include "tests/support/ir_test.h"

/* A device and how to emit for it. An OpenCL CPU appears twice: with and without GPU schedules. CUDA appears
 * even with no GPU, if there is NVRTC; then kernels are only compiled. SPIR-V always appears, to be
 * validated. */
typedef struct runner {
    const struct test_rig *rig; /* NULL to only compile */
    jit_target target;
} runner;

const runner *runners_next(const runner *previous);
#define EACH_RUNNER(name) for (const runner *(name) = runners_next(NULL); name; (name) = runners_next(name))

/* One for each parameter. A buffer's content is copied back. */
typedef struct argument {
    void *bytes;
    size_t size;
} argument;
#define ARGUMENT(variable) ((argument){&(variable), sizeof(variable)})

/* With strict math, on `groups` along x. Returns whether it ran. */
bool run_kernel(const runner *on, ir_function *kernel, int groups, const argument *arguments);

/* y[i] += a * x[i], from the group's number up to n. */
ir_function *saxpy(ir_module *module, ir_type type);
void assert_valid_spirv(emit_output output);

/* A device with every feature. */
jit_target full_target(jit_dialect dialect);
const char *source_of(ir_function *kernel, const jit_target *target);
/* NULL without NVRTC. */
const char *ptx_of(ir_function *kernel);

#endif
