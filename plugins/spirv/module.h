#ifndef TORNADO_SPIRV_MODULE_H
#define TORNADO_SPIRV_MODULE_H

#include "plugins/common/support.h"

/* TORNADO_PL_COMPILE_FAILED unless the bytes are a whole SPIR-V module of 64-bit OpenCL kernels. They need no
 * alignment. */
tornado_pl_status spirv_module_check(const void *bytes, size_t byte_count, tornado_pl_error *error);

#endif
