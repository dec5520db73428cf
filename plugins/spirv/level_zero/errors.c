/* Level Zero has no call that names an error. */
#include "plugins/spirv/level_zero/level_zero.h"

#define RESULT(name, status) {"ZE_RESULT_ERROR_" #name, ZE_RESULT_ERROR_##name, TORNADO_PL_##status}

static const struct {
    const char *name;
    ze_result_t result;
    tornado_pl_status status;
} results[] = {
    RESULT(UNINITIALIZED, UNAVAILABLE),
    RESULT(DEPENDENCY_UNAVAILABLE, UNAVAILABLE), /* such as the driver's compiler */
    RESULT(INSUFFICIENT_PERMISSIONS, UNAVAILABLE),
    RESULT(NOT_AVAILABLE, UNAVAILABLE),
    RESULT(OUT_OF_HOST_MEMORY, OUT_OF_MEMORY),
    RESULT(OUT_OF_DEVICE_MEMORY, OUT_OF_MEMORY),
    RESULT(MODULE_BUILD_FAILURE, COMPILE_FAILED),
    RESULT(MODULE_LINK_FAILURE, COMPILE_FAILED),
    RESULT(INVALID_MODULE_UNLINKED, COMPILE_FAILED),
    RESULT(INVALID_NATIVE_BINARY, COMPILE_FAILED),
    RESULT(DEVICE_LOST, DEVICE_LOST),
    RESULT(DEVICE_REQUIRES_RESET, DEVICE_LOST),
    RESULT(UNSUPPORTED_VERSION, FAILED),
    RESULT(UNSUPPORTED_FEATURE, FAILED),
    RESULT(UNSUPPORTED_SIZE, FAILED),
    RESULT(INVALID_ARGUMENT, FAILED),
    RESULT(INVALID_SIZE, FAILED),
    RESULT(INVALID_GROUP_SIZE_DIMENSION, FAILED),
    RESULT(INVALID_GLOBAL_WIDTH_DIMENSION, FAILED),
    RESULT(INVALID_KERNEL_ARGUMENT_INDEX, FAILED),
    RESULT(INVALID_KERNEL_ARGUMENT_SIZE, FAILED),
    RESULT(UNKNOWN, FAILED),
};

tornado_pl_status level_zero_check(ze_result_t result, const char *call, tornado_pl_error *error)
{
    if (result == ZE_RESULT_SUCCESS)
        return TORNADO_PL_OK;
    for (size_t i = 0; i < PL_COUNT(results); i++)
        if (results[i].result == result)
            return pl_fail(error, results[i].status, "%s: %s", call, results[i].name);
    return pl_fail(error, TORNADO_PL_FAILED, "%s: error %#x", call, (unsigned)result);
}
