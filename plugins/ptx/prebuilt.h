/* What only the user's own modules need. */
#ifndef TORNADO_PTX_PREBUILT_H
#define TORNADO_PTX_PREBUILT_H

#include "plugins/common/support.h"
#include "plugins/ptx/cuda_api.h"

/* The driver is given no length, so this refuses all but a whole cubin or fatbin. */
tornado_pl_status ptx_binary_check(const tornado_pl_source *source, tornado_pl_error *error);

/* These need a driver for CUDA 12.4, and a current context. */

/* The symbol of the one C++ kernel with this name outside any namespace, or NULL. The module owns it. */
const char *ptx_mangled_name(const cuda_api *api, cuda_module module, const char *name);
void ptx_describe_kernel(const cuda_api *api, cuda_function function, tornado_pl_kernel_info *info);
/* 0 past the last. */
size_t ptx_parameter_bytes(const cuda_api *api, cuda_function function, uint32_t index);

#endif
