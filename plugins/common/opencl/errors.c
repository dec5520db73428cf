/* OpenCL has no call that names an error. */
#include "plugins/common/opencl/opencl.h"

static const char *error_name(cl_int result)
{
#define NAME(code) [-(code)] = #code
    static const char *const names[] = {
        NAME(CL_DEVICE_NOT_FOUND),
        NAME(CL_DEVICE_NOT_AVAILABLE),
        NAME(CL_COMPILER_NOT_AVAILABLE),
        NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAME(CL_OUT_OF_RESOURCES),
        NAME(CL_OUT_OF_HOST_MEMORY),
        NAME(CL_PROFILING_INFO_NOT_AVAILABLE),
        NAME(CL_MEM_COPY_OVERLAP),
        NAME(CL_BUILD_PROGRAM_FAILURE),
        NAME(CL_MISALIGNED_SUB_BUFFER_OFFSET),
        NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAME(CL_INVALID_VALUE),
        NAME(CL_INVALID_DEVICE),
        NAME(CL_INVALID_CONTEXT),
        NAME(CL_INVALID_COMMAND_QUEUE),
        NAME(CL_INVALID_MEM_OBJECT),
        NAME(CL_INVALID_BINARY),
        NAME(CL_INVALID_BUILD_OPTIONS),
        NAME(CL_INVALID_PROGRAM_EXECUTABLE),
        NAME(CL_INVALID_KERNEL_NAME),
        NAME(CL_INVALID_ARG_INDEX),
        NAME(CL_INVALID_ARG_VALUE),
        NAME(CL_INVALID_ARG_SIZE),
        NAME(CL_INVALID_KERNEL_ARGS),
        NAME(CL_INVALID_WORK_GROUP_SIZE),
        NAME(CL_INVALID_WORK_ITEM_SIZE),
        NAME(CL_INVALID_OPERATION),
        NAME(CL_INVALID_BUFFER_SIZE),
        NAME(CL_INVALID_GLOBAL_WORK_SIZE),
    };
    return result < 0 && result > -(cl_int)PL_COUNT(names) && names[-result] ? names[-result] : "error";
}

static tornado_pl_status status_of(cl_int result)
{
    switch (result) {
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_OUT_OF_HOST_MEMORY:
    case CL_INVALID_BUFFER_SIZE: /* larger than the device allows */
        return TORNADO_PL_OUT_OF_MEMORY;
    case CL_DEVICE_NOT_AVAILABLE:
    case CL_COMPILER_NOT_AVAILABLE:
        return TORNADO_PL_UNAVAILABLE;
    case CL_INVALID_COMMAND_QUEUE: /* ours are valid until a kernel faults */
        return TORNADO_PL_DEVICE_LOST;
    default:
        return TORNADO_PL_FAILED;
    }
}

tornado_pl_status opencl_check(cl_int result, const char *call, tornado_pl_error *error)
{
    if (result == CL_SUCCESS)
        return TORNADO_PL_OK;
    return pl_fail(error, status_of(result), "%s: %s (%d)", call, error_name(result), result);
}
