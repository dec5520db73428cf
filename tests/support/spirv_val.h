/* Drivers run modules that break SPIR-V's rules, and other drivers wouldn't. */
#ifndef TORNADO_TESTS_SPIRV_VAL_H
#define TORNADO_TESTS_SPIRV_VAL_H

#include "core/devices/device.h"

/* Runs spirv-val. TORNADO_PL_UNAVAILABLE if it isn't installed. */
tornado_pl_status spirv_validate(const void *bytes, size_t byte_count, tornado_pl_error *error);
/* For a SUITE_SETUP. Notes a skip if not. */
bool has_spirv_val(void);
/* From now on, a module that the device builds and spirv-val rejects fails to build. */
void spirv_validate_modules_of(tornado_device *device);

#endif
