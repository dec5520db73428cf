/* Reads a kernel's parameters from a SPIR-V module, because drivers tell little or nothing of them. */
#ifndef TORNADO_CORE_FOREIGN_SPIRV_H
#define TORNADO_CORE_FOREIGN_SPIRV_H

#include <stdbool.h>
#include <tornado/plugin.h>

#include "compiler/jit.h"

/* In either byte order. */
bool spirv_has_magic(const void *bytes, size_t count);

/* As the plugin's slots. The bytes may be anything; false if they have no such kernel. */
bool spirv_kernel_info(const jit_code *code, const char *entry, tornado_pl_kernel_info *info);
void spirv_kernel_parameter(const jit_code *code, const char *entry, uint32_t index,
                            tornado_pl_parameter *parameter);

#endif
