/* The plugin ABI over Level Zero. Its objects open with a pl_handle. */
#ifndef TORNADO_SPIRV_LEVEL_ZERO_TABLE_H
#define TORNADO_SPIRV_LEVEL_ZERO_TABLE_H

#include "plugins/common/support.h"

extern const tornado_plugin level_zero_table;

/* The table's `open`. */
tornado_pl_status level_zero_open(tornado_pl_backend **out, uint32_t *device_count, tornado_pl_error *error);

#endif
