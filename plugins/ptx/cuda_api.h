/* The parts of the CUDA Driver API, NVRTC and NVML that we use, declared here so that the plugin builds with
 * no toolkit. Their enums are `unsigned`. A test compares every line with NVIDIA's headers. */
#ifndef TORNADO_PTX_CUDA_API_H
#define TORNADO_PTX_CUDA_API_H

#include <stdbool.h>
#include <stddef.h>

typedef unsigned long long cuda_address;
typedef struct CUctx_st *cuda_context;
typedef struct CUmod_st *cuda_module;
typedef struct CUfunc_st *cuda_function;
typedef struct CUstream_st *cuda_stream;
typedef struct CUevent_st *cuda_event;
typedef struct CUgraph_st *cuda_graph;
typedef struct CUgraphNode_st *cuda_node;
typedef struct CUgraphExec_st *cuda_executable;
typedef struct CUDA_KERNEL_NODE_PARAMS_v2_st cuda_node_parameters; /* laid out as a cuda_launch */
typedef struct nvmlDevice_st *nvml_device;
/* NOLINTNEXTLINE(bugprone-reserved-identifier): the tag is NVRTC's */
typedef struct _nvrtcProgram *nvrtc_program;

typedef struct cuda_launch {
    cuda_function function;
    unsigned groups[3], local_size[3], local_bytes;
    void **arguments, **extra;
    void *unused_kernel, *unused_context;
} cuda_launch;

/* X(our name, NVIDIA's name, value) */
#define CUDA_CONSTANTS(X)                                                                                    \
    X(DRIVER_INVALID_VALUE, CUDA_ERROR_INVALID_VALUE, 1)                                                     \
    X(DRIVER_OUT_OF_MEMORY, CUDA_ERROR_OUT_OF_MEMORY, 2)                                                     \
    X(DRIVER_NOT_INITIALIZED, CUDA_ERROR_NOT_INITIALIZED, 3)                                                 \
    X(DRIVER_DEINITIALIZED, CUDA_ERROR_DEINITIALIZED, 4)                                                     \
    X(DRIVER_IS_A_STUB, CUDA_ERROR_STUB_LIBRARY, 34)                                                         \
    X(DRIVER_ECC_UNCORRECTABLE, CUDA_ERROR_ECC_UNCORRECTABLE, 214)                                           \
    X(DRIVER_ILLEGAL_ADDRESS, CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                               \
    X(DRIVER_LAUNCH_TIMEOUT, CUDA_ERROR_LAUNCH_TIMEOUT, 702)                                                 \
    X(DRIVER_CONTEXT_IS_DESTROYED, CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)                                     \
    X(DRIVER_ASSERT, CUDA_ERROR_ASSERT, 710)                                                                 \
    X(DRIVER_HARDWARE_STACK_ERROR, CUDA_ERROR_HARDWARE_STACK_ERROR, 714)                                     \
    X(DRIVER_LAUNCH_FAILED, CUDA_ERROR_LAUNCH_FAILED, 719)                                                   \
    X(ATTRIBUTE_GROUP_ITEMS, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1)                                   \
    X(ATTRIBUTE_LOCAL_SIZE_X, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 2)                                        \
    X(ATTRIBUTE_LOCAL_SIZE_Y, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 3)                                        \
    X(ATTRIBUTE_LOCAL_SIZE_Z, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 4)                                        \
    X(ATTRIBUTE_GROUPS_X, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 5)                                             \
    X(ATTRIBUTE_GROUPS_Y, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 6)                                             \
    X(ATTRIBUTE_GROUPS_Z, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 7)                                             \
    X(ATTRIBUTE_LOCAL_MEMORY, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 8)                            \
    X(ATTRIBUTE_WARP_SIZE, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 10)                                                \
    X(ATTRIBUTE_MULTIPROCESSORS, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                               \
    X(ATTRIBUTE_PCI_BUS, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID, 33)                                                 \
    X(ATTRIBUTE_PCI_DEVICE, CU_DEVICE_ATTRIBUTE_PCI_DEVICE_ID, 34)                                           \
    X(ATTRIBUTE_PCI_DOMAIN, CU_DEVICE_ATTRIBUTE_PCI_DOMAIN_ID, 50)                                           \
    X(ATTRIBUTE_MAJOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                     \
    X(ATTRIBUTE_MINOR, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)                                     \
    X(FUNCTION_GROUP_ITEMS, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 0)                                      \
    X(LOAD_ERROR_LOG, CU_JIT_ERROR_LOG_BUFFER, 5)                                                            \
    X(LOAD_ERROR_LOG_BYTES, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, 6)                                           \
    X(PIN_FOR_ALL_CONTEXTS, CU_MEMHOSTREGISTER_PORTABLE, 1)                                                  \
    X(EVENT_WITHOUT_TIME, CU_EVENT_DISABLE_TIMING, 2)                                                        \
    X(STREAM_NON_BLOCKING, CU_STREAM_NON_BLOCKING, 1)                                                        \
    X(CAPTURE_RELAXED, CU_STREAM_CAPTURE_MODE_RELAXED, 2)                                                    \
    X(COMPILER_OUT_OF_MEMORY, NVRTC_ERROR_OUT_OF_MEMORY, 1)

/* Those that older headers lack. */
#define CUDA_13_CONSTANTS(X)                                                                                 \
    X(DRIVER_DEVICE_UNAVAILABLE, CUDA_ERROR_DEVICE_UNAVAILABLE, 46)                                          \
    X(DRIVER_CONTAINED, CUDA_ERROR_CONTAINED, 226)                                                           \
    X(DRIVER_TENSOR_MEMORY_LEAK, CUDA_ERROR_TENSOR_MEMORY_LEAK, 721)                                         \
    X(DRIVER_MPS_CLIENT_TERMINATED, CUDA_ERROR_MPS_CLIENT_TERMINATED, 810)                                   \
    X(DRIVER_EXTERNAL_DEVICE, CUDA_ERROR_EXTERNAL_DEVICE, 911)

/* X(result, exported name, parameters...) */
#define CUDA_FUNCTIONS(X)                                                                                    \
    X(unsigned, cuInit, unsigned)                                                                            \
    X(unsigned, cuDriverGetVersion, int *)                                                                   \
    X(unsigned, cuGetErrorName, unsigned, const char **)                                                     \
    X(unsigned, cuGetErrorString, unsigned, const char **)                                                   \
    X(unsigned, cuDeviceGetCount, int *)                                                                     \
    X(unsigned, cuDeviceGet, int *, int)                                                                     \
    X(unsigned, cuDeviceGetName, char *, int, int)                                                           \
    X(unsigned, cuDeviceGetAttribute, int *, unsigned, int)                                                  \
    X(unsigned, cuDeviceTotalMem_v2, size_t *, int)                                                          \
    X(unsigned, cuDevicePrimaryCtxRetain, cuda_context *, int)                                               \
    X(unsigned, cuDevicePrimaryCtxRelease_v2, int)                                                           \
    X(unsigned, cuCtxPushCurrent_v2, cuda_context)                                                           \
    X(unsigned, cuCtxPopCurrent_v2, cuda_context *)                                                          \
    X(unsigned, cuThreadExchangeStreamCaptureMode, unsigned *)                                               \
    X(unsigned, cuMemAlloc_v2, cuda_address *, size_t)                                                       \
    X(unsigned, cuMemFree_v2, cuda_address)                                                                  \
    X(unsigned, cuMemHostRegister_v2, void *, size_t, unsigned)                                              \
    X(unsigned, cuMemHostUnregister, void *)                                                                 \
    X(unsigned, cuMemcpyHtoDAsync_v2, cuda_address, const void *, size_t, cuda_stream)                       \
    X(unsigned, cuMemcpyDtoHAsync_v2, void *, cuda_address, size_t, cuda_stream)                             \
    X(unsigned, cuMemcpyDtoDAsync_v2, cuda_address, cuda_address, size_t, cuda_stream)                       \
    X(unsigned, cuMemsetD8Async, cuda_address, unsigned char, size_t, cuda_stream)                           \
    X(unsigned, cuModuleLoadDataEx, cuda_module *, const void *, unsigned, unsigned *, void **)              \
    X(unsigned, cuModuleUnload, cuda_module)                                                                 \
    X(unsigned, cuModuleGetFunction, cuda_function *, cuda_module, const char *)                             \
    X(unsigned, cuStreamCreate, cuda_stream *, unsigned)                                                     \
    X(unsigned, cuStreamDestroy_v2, cuda_stream)                                                             \
    X(unsigned, cuStreamWaitEvent, cuda_stream, cuda_event, unsigned)                                        \
    X(unsigned, cuStreamSynchronize, cuda_stream)                                                            \
    X(unsigned, cuLaunchKernel, cuda_function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,   \
      unsigned, cuda_stream, void **, void **)                                                               \
    X(unsigned, cuEventCreate, cuda_event *, unsigned)                                                       \
    X(unsigned, cuEventRecord, cuda_event, cuda_stream)                                                      \
    X(unsigned, cuEventElapsedTime, float *, cuda_event, cuda_event)                                         \
    X(unsigned, cuEventDestroy_v2, cuda_event)

/* Those that older drivers lack. */
#define CUDA_12_0_FUNCTIONS(X)                                                                               \
    X(unsigned, cuCtxGetId, cuda_context, unsigned long long *)                                              \
    X(unsigned, cuGraphCreate, cuda_graph *, unsigned)                                                       \
    X(unsigned, cuGraphDestroy, cuda_graph)                                                                  \
    X(unsigned, cuGraphAddKernelNode_v2, cuda_node *, cuda_graph, const cuda_node *, size_t,                 \
      const cuda_node_parameters *)                                                                          \
    X(unsigned, cuGraphInstantiateWithFlags, cuda_executable *, cuda_graph, unsigned long long)              \
    X(unsigned, cuGraphExecKernelNodeSetParams_v2, cuda_executable, cuda_node, const cuda_node_parameters *) \
    X(unsigned, cuGraphExecDestroy, cuda_executable)                                                         \
    X(unsigned, cuGraphLaunch, cuda_executable, cuda_stream)

#define CUDA_12_4_FUNCTIONS(X)                                                                               \
    X(unsigned, cuModuleGetFunctionCount, unsigned *, cuda_module)                                           \
    X(unsigned, cuModuleEnumerateFunctions, cuda_function *, unsigned, cuda_module)                          \
    X(unsigned, cuFuncGetName, const char **, cuda_function)                                                 \
    X(unsigned, cuFuncGetAttribute, int *, unsigned, cuda_function)                                          \
    X(unsigned, cuFuncGetParamInfo, cuda_function, size_t, size_t *, size_t *)

#define NVRTC_FUNCTIONS(X)                                                                                   \
    X(unsigned, nvrtcVersion, int *, int *)                                                                  \
    X(const char *, nvrtcGetErrorString, unsigned)                                                           \
    X(unsigned, nvrtcGetNumSupportedArchs, int *)                                                            \
    X(unsigned, nvrtcGetSupportedArchs, int *)                                                               \
    X(unsigned, nvrtcCreateProgram, nvrtc_program *, const char *, const char *, int, const char *const *,   \
      const char *const *)                                                                                   \
    X(unsigned, nvrtcDestroyProgram, nvrtc_program *)                                                        \
    X(unsigned, nvrtcCompileProgram, nvrtc_program, int, const char *const *)                                \
    X(unsigned, nvrtcGetProgramLogSize, nvrtc_program, size_t *)                                             \
    X(unsigned, nvrtcGetProgramLog, nvrtc_program, char *)                                                   \
    X(unsigned, nvrtcGetPTXSize, nvrtc_program, size_t *)                                                    \
    X(unsigned, nvrtcGetPTX, nvrtc_program, char *)                                                          \
    X(unsigned, nvrtcGetCUBINSize, nvrtc_program, size_t *)                                                  \
    X(unsigned, nvrtcGetCUBIN, nvrtc_program, char *)

#define NVML_FUNCTIONS(X)                                                                                    \
    X(unsigned, nvmlInit_v2, void)                                                                           \
    X(unsigned, nvmlShutdown, void)                                                                          \
    X(unsigned, nvmlDeviceGetHandleByPciBusId_v2, const char *, nvml_device *)                               \
    X(unsigned, nvmlDeviceGetPowerUsage, nvml_device, unsigned *)

#define CUDA_ENUMERATOR(ours, theirs, value) ours = (value),
enum {
    CUDA_CONSTANTS(CUDA_ENUMERATOR) CUDA_13_CONSTANTS(CUDA_ENUMERATOR)
};

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define CUDA_SLOT(result, name, ...) result (*name)(__VA_ARGS__);
typedef struct cuda_api {
    CUDA_FUNCTIONS(CUDA_SLOT)
    CUDA_12_0_FUNCTIONS(CUDA_SLOT)
    CUDA_12_4_FUNCTIONS(CUDA_SLOT)
    bool has_12_0, has_12_4;
} cuda_api;
typedef struct nvrtc_api {
    NVRTC_FUNCTIONS(CUDA_SLOT)
} nvrtc_api;
typedef struct nvml_api {
    NVML_FUNCTIONS(CUDA_SLOT)
} nvml_api;

#endif
