/* Contexts, and allocations, which are OpenCL's shared virtual memory. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "tests/level_zero/objects.h"

enum {
    GARBAGE = 0xa5,
    MAX_GARBAGE_BYTES = 1 << 20,
};

static ze_result_t context_create(ze_driver_handle_t driver, const ze_context_desc_t *description,
                                  ze_context_handle_t *out)
{
    MAY_FAIL(zeContextCreate);
    RULE_STYPE(description, CONTEXT_DESC);
    cl_device_id device = opencl_device();
    cl_int result;
    *out = object_new(CONTEXT, sizeof **out, NULL);
    (*out)->handle = clCreateContext(NULL, 1, &device, NULL, NULL, &result);
    CL(result);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t context_destroy(ze_context_handle_t context)
{
    object_retire(CONTEXT, context);
    CL(clReleaseContext(context->handle));
    free(context);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t allocate(object_kind kind, ze_context_handle_t context, size_t bytes, size_t alignment,
                            void **out)
{
    live(CONTEXT, context);
    cl_mem_flags flags = CL_MEM_READ_WRITE | (kind == HOST_MEMORY ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0);
    /* With a byte to spare, so that no allocation starts where another ends. */
    *out = clSVMAlloc(context->handle, flags, bytes + 1, alignment);
    if (!*out)
        return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    memset(*out, GARBAGE, MIN(bytes, MAX_GARBAGE_BYTES));
    allocation *a = object_new(kind, sizeof *a, context);
    a->bytes = bytes;
    a->start = *out;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t alloc_device(ze_context_handle_t context, const ze_device_mem_alloc_desc_t *description,
                                size_t bytes, size_t alignment, ze_device_handle_t device, void **out)
{
    MAY_FAIL(zeMemAllocDevice);
    RULE_STYPE(description, DEVICE_MEM_ALLOC_DESC);
    check_device(device);
    RULE(bytes < max_allocation_bytes(), "an allocation isn't less than maxMemAllocSize");
    return allocate(DEVICE_MEMORY, context, bytes, alignment, out);
}

static ze_result_t alloc_host(ze_context_handle_t context, const ze_host_mem_alloc_desc_t *description,
                              size_t bytes, size_t alignment, void **out)
{
    MAY_FAIL(zeMemAllocHost);
    RULE_STYPE(description, HOST_MEM_ALLOC_DESC);
    return allocate(HOST_MEMORY, context, bytes, alignment, out);
}

static ze_result_t make_resident(ze_context_handle_t context, ze_device_handle_t device, void *address,
                                 size_t bytes)
{
    MAY_FAIL(zeContextMakeMemoryResident);
    live(CONTEXT, context);
    check_device(device);
    const allocation *a = allocation_at(address);
    RULE(a && a->start == address && bytes <= a->bytes, "%p starts no allocation of that size", address);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t memory_free(ze_context_handle_t context, void *address)
{
    allocation *a = allocation_at(address);
    RULE(a && a->start == address && a->base.parent == live(CONTEXT, context),
         "%p is no allocation of this context", address);
    object_retire(a->base.kind, a);
    clSVMFree(context->handle, address);
    free(a);
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetContextProcAddrTable(ze_api_version_t version, ze_context_dditable_t *pDdiTable)
{
    pDdiTable->pfnCreate = context_create;
    pDdiTable->pfnDestroy = context_destroy;
    pDdiTable->pfnMakeMemoryResident = make_resident;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetMemProcAddrTable(ze_api_version_t version, ze_mem_dditable_t *pDdiTable)
{
    pDdiTable->pfnAllocDevice = alloc_device;
    pDdiTable->pfnAllocHost = alloc_host;
    pDdiTable->pfnFree = memory_free;
    return ZE_RESULT_SUCCESS;
}
