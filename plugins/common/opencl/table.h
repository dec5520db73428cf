/* The plugin ABI over OpenCL, for the opencl and spirv plugins. Its objects open with a pl_handle. */
#ifndef TORNADO_PLUGINS_OPENCL_TABLE_H
#define TORNADO_PLUGINS_OPENCL_TABLE_H

#include "plugins/common/support.h"

extern const tornado_plugin opencl_table;

/* In place of the table's `open`: finds only devices that take SPIR-V, and offers that instead of OpenCL C.
 */
tornado_pl_status opencl_open_for_spirv(tornado_pl_backend **out, uint32_t *device_count,
                                        tornado_pl_error *error);

#endif
