/* Modules, build logs and kernels. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "tests/level_zero/objects.h"

enum {
    MAX_ARGUMENTS = 256,
    MAX_LOG_BYTES = 4096,
};

typedef struct module {
    object base;
    cl_program handle;
} module;

typedef struct build_log {
    object base;
    char text[MAX_LOG_BYTES];
} build_log;

typedef struct kernel {
    object base;
    cl_kernel handle;
    cl_uint argument_count;
    size_t group_size[3];
    struct {
        pthread_t setter;
        const void *address; /* in an allocation, or NULL */
    } arguments[MAX_ARGUMENTS];
} kernel;

static _Thread_local char last_flags[1024];

const char *test_driver_build_flags(void)
{
    return last_flags;
}

static bool rounds_correctly(cl_device_id device)
{
    cl_device_fp_config fp32;
    CL(clGetDeviceInfo(device, CL_DEVICE_SINGLE_FP_CONFIG, sizeof fp32, &fp32, NULL));
    return fp32 & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
}

static bool has_unknown_flag(const char *flags)
{
    flags += strspn(flags, " ");
    bool is_known = strstr(flags, "-ze-") == flags || strstr(flags, "-D") == flags;
    return is_known ? has_unknown_flag(flags + strcspn(flags, " ")) : *flags;
}

static ze_result_t build(cl_context context, const ze_module_desc_t *description, cl_program *program,
                         char *log)
{
    MAY_FAIL(zeModuleCreate);
    if (has_unknown_flag(last_flags))
        return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    cl_device_id device = opencl_device();
    const uint8_t *bytes = description->pInputModule;
    bool is_native = description->format == ZE_MODULE_FORMAT_NATIVE;
    *program = is_native ? clCreateProgramWithBinary(context, 1, &device, &description->inputSize, &bytes,
                                                     NULL, NULL)
                         : clCreateProgramWithIL(context, bytes, description->inputSize, NULL);
    if (!*program)
        return is_native ? ZE_RESULT_ERROR_INVALID_NATIVE_BINARY : ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    bool exact = strstr(last_flags, "-ze-fp32-correctly-rounded-divide-sqrt") && rounds_correctly(device);
    if (clBuildProgram(*program, 1, &device, exact ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w", NULL,
                       NULL) == CL_SUCCESS)
        return ZE_RESULT_SUCCESS;
    clGetProgramBuildInfo(*program, device, CL_PROGRAM_BUILD_LOG, MAX_LOG_BYTES, log, NULL);
    CL(clReleaseProgram(*program));
    return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
}

static ze_result_t module_create(ze_context_handle_t context, ze_device_handle_t device,
                                 const ze_module_desc_t *description, ze_module_handle_t *out,
                                 ze_module_build_log_handle_t *log_out)
{
    RULE_STYPE(description, MODULE_DESC);
    live(CONTEXT, context);
    check_device(device);
    snprintf(last_flags, sizeof last_flags, "%s", description->pBuildFlags ? description->pBuildFlags : "");
    char text[MAX_LOG_BYTES] = "the test driver's build log";
    cl_program program = NULL;
    ze_result_t result = build(context->handle, description, &program, text);
    if (log_out) {
        build_log *log = object_new(BUILD_LOG, sizeof *log, context);
        memcpy(log->text, text, sizeof text);
        *log_out = (ze_module_build_log_handle_t)log;
    }
    if (result == ZE_RESULT_SUCCESS) {
        module *m = object_new(MODULE, sizeof *m, context);
        m->handle = program;
        *out = (ze_module_handle_t)m;
    }
    return result;
}

static ze_result_t module_destroy(ze_module_handle_t handle)
{
    object_retire(MODULE, handle);
    CL(clReleaseProgram(((module *)handle)->handle));
    free(handle);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t log_get_string(ze_module_build_log_handle_t handle, size_t *size, char *text)
{
    const build_log *log = live(BUILD_LOG, handle);
    size_t bytes = strlen(log->text) + 1;
    if (text) {
        RULE(*size >= bytes, "there is no room for the build log");
        memcpy(text, log->text, bytes);
    }
    *size = bytes;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t log_destroy(ze_module_build_log_handle_t handle)
{
    object_retire(BUILD_LOG, handle);
    free(handle);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t kernel_create(ze_module_handle_t handle, const ze_kernel_desc_t *description,
                                 ze_kernel_handle_t *out)
{
    MAY_FAIL(zeKernelCreate);
    RULE_STYPE(description, KERNEL_DESC);
    module *m = live(MODULE, handle);
    cl_kernel made = clCreateKernel(m->handle, description->pKernelName, NULL);
    if (!made)
        return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    kernel *k = object_new(KERNEL, sizeof *k, m);
    k->handle = made;
    CL(clGetKernelInfo(made, CL_KERNEL_NUM_ARGS, sizeof k->argument_count, &k->argument_count, NULL));
    RULE(k->argument_count <= MAX_ARGUMENTS, "a kernel has too many arguments for this driver");
    *out = (ze_kernel_handle_t)k;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t kernel_destroy(ze_kernel_handle_t handle)
{
    object_retire(KERNEL, handle);
    CL(clReleaseKernel(((kernel *)handle)->handle));
    free(handle);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t kernel_properties(ze_kernel_handle_t handle, ze_kernel_properties_t *properties)
{
    MAY_FAIL(zeKernelGetProperties);
    RULE_STYPE(properties, KERNEL_PROPERTIES);
    const kernel *k = live(KERNEL, handle);
    *properties = (ze_kernel_properties_t){.stype = properties->stype, .numKernelArgs = k->argument_count};
    return ZE_RESULT_SUCCESS;
}

static ze_result_t kernel_set_group_size(ze_kernel_handle_t handle, uint32_t x, uint32_t y, uint32_t z)
{
    MAY_FAIL(zeKernelSetGroupSize);
    EXCLUSIVE(KERNEL, handle);
    uint64_t items = (uint64_t)x * y * z;
    if (!items || items > device_limits().maxTotalGroupSize)
        return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
    kernel *k = (kernel *)handle;
    memcpy(k->group_size, (size_t[]){x, y, z}, sizeof k->group_size);
    return ZE_RESULT_SUCCESS;
}

/* Level Zero doesn't say which values are pointers. Those that point into an allocation are taken to be. */
static ze_result_t kernel_set_argument(ze_kernel_handle_t handle, uint32_t index, size_t bytes,
                                       const void *value)
{
    MAY_FAIL(zeKernelSetArgumentValue);
    EXCLUSIVE(KERNEL, handle);
    kernel *k = (kernel *)handle;
    if (index >= k->argument_count)
        return ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_INDEX;
    void *address = NULL;
    if (value && bytes == sizeof address)
        memcpy(&address, value, sizeof address);
    bool is_pointer = !value || allocation_at(address);
    k->arguments[index].setter = pthread_self();
    k->arguments[index].address = is_pointer ? address : NULL;
    cl_int result = is_pointer ? clSetKernelArgSVMPointer(k->handle, index, address)
                               : clSetKernelArg(k->handle, index, bytes, value);
    return result == CL_SUCCESS ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE;
}

ze_result_t kernel_enqueue(ze_kernel_handle_t handle, const ze_group_count_t *groups,
                           ze_command_list_handle_t list, cl_command_queue queue)
{
    EXCLUSIVE(KERNEL, handle);
    kernel *k = (kernel *)handle;
    RULE(k->group_size[0], "a kernel is launched with no group size");
    list_hold(list, &k->base);
    for (cl_uint i = 0; i < k->argument_count; i++) {
        RULE(pthread_equal(k->arguments[i].setter, pthread_self()),
             "argument %u is unset, or another thread set it", i);
        if (!k->arguments[i].address)
            continue;
        allocation *a = allocation_at(k->arguments[i].address);
        RULE(a, "argument %u has been freed", i);
        list_hold(list, &a->base);
    }
    const size_t *local = k->group_size;
    size_t global[] = {groups->groupCountX * local[0], groups->groupCountY * local[1],
                       groups->groupCountZ * local[2]};
    cl_int result = clEnqueueNDRangeKernel(queue, k->handle, 3, NULL, global, local, 0, NULL, NULL);
    return result == CL_SUCCESS ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

ze_result_t zeGetModuleProcAddrTable(ze_api_version_t version, ze_module_dditable_t *pDdiTable)
{
    pDdiTable->pfnCreate = module_create;
    pDdiTable->pfnDestroy = module_destroy;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetModuleBuildLogProcAddrTable(ze_api_version_t version,
                                             ze_module_build_log_dditable_t *pDdiTable)
{
    pDdiTable->pfnGetString = log_get_string;
    pDdiTable->pfnDestroy = log_destroy;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetKernelProcAddrTable(ze_api_version_t version, ze_kernel_dditable_t *pDdiTable)
{
    pDdiTable->pfnCreate = kernel_create;
    pDdiTable->pfnDestroy = kernel_destroy;
    pDdiTable->pfnGetProperties = kernel_properties;
    pDdiTable->pfnSetGroupSize = kernel_set_group_size;
    pDdiTable->pfnSetArgumentValue = kernel_set_argument;
    return ZE_RESULT_SUCCESS;
}
