#include "tests/plugins/stand_in/stand_in.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr):
 * the signatures are NVIDIA's, and a device address is a host address here */

stand_in_state stand_in = {.first_major = 8};

static char contexts[2];
static _Thread_local CUcontext stack[8];
static _Thread_local int depth;
static _Thread_local CUstreamCaptureMode capture_mode;

/* Every object starts with the context that made it, and works only in that one. */
typedef struct object {
    CUcontext context;
    char bytes[];
} object;

static CUresult create(void *handle, size_t bytes)
{
    if (!depth)
        return CUDA_ERROR_INVALID_CONTEXT;
    if (stand_in.is_capturing && capture_mode == CU_STREAM_CAPTURE_MODE_GLOBAL)
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    object *made = bytes < 1 << 30 ? calloc(1, sizeof *made + bytes) : NULL;
    if (!made)
        return CUDA_ERROR_OUT_OF_MEMORY;
    made->context = stack[depth - 1];
    char *start = made->bytes;
    memcpy(handle, &start, sizeof start);
    stand_in.live_objects++;
    return CUDA_SUCCESS; /* NOLINT(clang-analyzer-unix.Malloc): `handle` points into it */
}

static CUresult use(const void *handle)
{
    return depth && ((const object *)handle - 1)->context == stack[depth - 1] ? CUDA_SUCCESS
                                                                              : CUDA_ERROR_INVALID_CONTEXT;
}

static CUresult destroy(void *handle)
{
    CUresult result = use(handle);
    if (result == CUDA_SUCCESS) {
        free((object *)handle - 1);
        stand_in.live_objects--;
    }
    return result;
}

CUresult cuInit(unsigned flags)
{
    return stand_in.init_result;
}

/* NVRTC asks the driver for its cache this way. */
CUresult cuGetExportTable(const void **table, const CUuuid *id)
{
    *table = NULL;
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDriverGetVersion(int *version)
{
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **text)
{
    *text = "STAND_IN_ERROR";
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult error, const char **text)
{
    *text = NULL;
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int *count)
{
    *count = 2;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int index)
{
    *device = 10 + index;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int capacity, CUdevice device)
{
    snprintf(name, capacity, "Stand-in %d", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *bytes, CUdevice device)
{
    *bytes = (size_t)80 << 30;
    return CUDA_SUCCESS;
}

/* The second GPU is newer than any NVRTC. */
CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    const int values[CU_DEVICE_ATTRIBUTE_MAX] = {
        [CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X] = 1024,
        [CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z] = 64,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X] = INT32_MAX,
        [CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y] = 65535,
        [CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK] = 49152,
        [CU_DEVICE_ATTRIBUTE_WARP_SIZE] = 32,
        [CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT] = 132,
        [CU_DEVICE_ATTRIBUTE_PCI_BUS_ID] = 0x3b,
        [CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = device == 10 ? stand_in.first_major : 99,
    };
    *value = values[attribute];
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    *context = (CUcontext)&contexts[device - 10];
    stand_in.live_objects++;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease(CUdevice device)
{
    stand_in.live_objects--;
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext context)
{
    stack[depth++] = context;
    return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent(CUcontext *context)
{
    if (!depth)
        return CUDA_ERROR_INVALID_CONTEXT;
    *context = stack[--depth];
    return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    CUstreamCaptureMode before = capture_mode;
    capture_mode = *mode;
    *mode = before;
    return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t bytes)
{
    return create(address, bytes);
}

CUresult cuMemFree(CUdeviceptr address)
{
    return destroy((void *)address);
}

static const char *pinned, *pinned_end;

CUresult cuMemHostRegister(void *memory, size_t bytes, unsigned flags)
{
    if (pinned)
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    pinned = memory;
    pinned_end = pinned + bytes;
    return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *memory)
{
    if (memory != pinned)
        return CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED;
    pinned = pinned_end = NULL;
    return CUDA_SUCCESS;
}

static bool is_partly_pinned(const char *start, size_t bytes)
{
    return (start < pinned && pinned < start + bytes) || (start < pinned_end && pinned_end < start + bytes);
}

CUresult cuMemcpyHtoDAsync(CUdeviceptr to, const void *from, size_t bytes, CUstream stream)
{
    if (is_partly_pinned(from, bytes))
        return CUDA_ERROR_INVALID_VALUE;
    memcpy((void *)to, from, bytes);
    return use(stream);
}

CUresult cuMemcpyDtoHAsync(void *to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    if (is_partly_pinned(to, bytes))
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(to, (void *)from, bytes);
    return use(stream);
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream)
{
    memcpy((void *)to, (void *)from, bytes);
    return use(stream);
}

CUresult cuMemsetD8Async(CUdeviceptr to, unsigned char byte, size_t bytes, CUstream stream)
{
    memset((void *)to, byte, bytes);
    return use(stream);
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options,
                            void **values)
{
    memcpy(stand_in.image, image, 4);
    if (memcmp(image, "\177ELF", 4) == 0 || strstr(image, ".target"))
        return create(module, 1);
    if (count == 2 && options[0] == CU_JIT_ERROR_LOG_BUFFER &&
        options[1] == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)
        snprintf(values[0], (size_t)values[1], "line 1: not PTX");
    return CUDA_ERROR_INVALID_PTX;
}

CUresult cuModuleUnload(CUmodule module)
{
    return destroy(module);
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    *function = (CUfunction)module;
    return use(module);
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    return create(stream, 1);
}

CUresult cuStreamDestroy(CUstream stream)
{
    return destroy(stream);
}

CUresult cuStreamSynchronize(CUstream stream)
{
    return stand_in.next_wait_result ? stand_in.next_wait_result : use(stream);
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x,
                        unsigned y, unsigned z, unsigned shared_bytes, CUstream stream, void **arguments,
                        void **extra)
{
    memcpy(stand_in.grid, (unsigned[]){grid_x, grid_y, grid_z}, sizeof stand_in.grid);
    memcpy(stand_in.block, (unsigned[]){x, y, z}, sizeof stand_in.block);
    stand_in.pointer = *(const char **)arguments[0];
    stand_in.scalar = *(int *)arguments[1];
    return use(function) ? use(function) : use(stream);
}

#if CUDA_VERSION >= 12000
CUresult cuCtxGetId(CUcontext context, unsigned long long *id)
{
    *id = (uintptr_t)context + stand_in.resets;
    return CUDA_SUCCESS;
}

/* A graph is a chain, and only its last node is remembered. A node is its number, from 1. */
typedef struct chain {
    uintptr_t length;
    CUDA_KERNEL_NODE_PARAMS last;
    const char *pointer;
    int scalar;
} chain;

static void remember(chain *to, const CUDA_KERNEL_NODE_PARAMS *node)
{
    to->last = *node;
    to->pointer = *(const char **)node->kernelParams[0];
    to->scalar = *(int *)node->kernelParams[1];
}

CUresult cuGraphCreate(CUgraph *graph, unsigned flags)
{
    return create(graph, sizeof(chain));
}

CUresult cuGraphDestroy(CUgraph graph)
{
    return destroy(graph);
}

CUresult cuGraphAddKernelNode(CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count,
                              const CUDA_KERNEL_NODE_PARAMS *parameters)
{
    chain *c = (chain *)graph;
    if (count != (c->length > 0) || (count && (uintptr_t)*after != c->length))
        return CUDA_ERROR_INVALID_VALUE;
    *node = (CUgraphNode)++c->length;
    remember(c, parameters);
    return use(parameters->func);
}

CUresult cuGraphInstantiate(CUgraphExec *executable, CUgraph graph, unsigned long long flags)
{
    CUresult result = create(executable, sizeof(chain));
    if (result == CUDA_SUCCESS)
        memcpy(*executable, graph, sizeof(chain));
    return result;
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS *parameters)
{
    if ((uintptr_t)node == ((chain *)executable)->length)
        remember((chain *)executable, parameters);
    return use(executable);
}

CUresult cuGraphExecDestroy(CUgraphExec executable)
{
    return destroy(executable);
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream stream)
{
    chain *c = (chain *)executable;
    const CUDA_KERNEL_NODE_PARAMS *n = &c->last;
    return cuLaunchKernel(n->func, n->gridDimX, n->gridDimY, n->gridDimZ, n->blockDimX, n->blockDimY,
                          n->blockDimZ, 0, stream, (void *[]){&c->pointer, &c->scalar}, NULL);
}
#endif

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    return create(event, 1);
}

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    return use(event) ? use(event) : use(stream);
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    return use(event) ? use(event) : use(stream);
}

CUresult cuEventDestroy(CUevent event)
{
    return destroy(event);
}

/* CUDA 13's header renames it, but every driver has the first name. */
#undef cuEventElapsedTime
CUresult
cuEventElapsedTime(float *milliseconds, CUevent start,
                   CUevent end); /* NOLINT(readability-redundant-declaration): not after the renaming */
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    *milliseconds = 1.5F;
    return use(start);
}

/* NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name,performance-no-int-to-ptr)
 */
