/* What the files that drive OpenCL share. Plugins need only table.h. */
#ifndef TORNADO_OPENCL_H
#define TORNADO_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <pthread.h>

#include "plugins/common/opencl/table.h"

/* The loader is opened at run time, so that a program that never asks for OpenCL doesn't load it. */
#define OPENCL_FUNCTIONS(X)                                                                                  \
    X(clGetPlatformIDs)                                                                                      \
    X(clGetPlatformInfo)                                                                                     \
    X(clGetExtensionFunctionAddressForPlatform)                                                              \
    X(clGetDeviceIDs)                                                                                        \
    X(clGetDeviceInfo)                                                                                       \
    X(clCreateContext)                                                                                       \
    X(clReleaseContext)                                                                                      \
    X(clCreateBuffer)                                                                                        \
    X(clCreateSubBuffer)                                                                                     \
    X(clReleaseMemObject)                                                                                    \
    X(clCreateProgramWithSource)                                                                             \
    X(clCreateProgramWithBinary)                                                                             \
    X(clBuildProgram)                                                                                        \
    X(clGetProgramBuildInfo)                                                                                 \
    X(clReleaseProgram)                                                                                      \
    X(clCreateKernel)                                                                                        \
    X(clGetKernelInfo)                                                                                       \
    X(clGetKernelArgInfo)                                                                                    \
    X(clGetKernelWorkGroupInfo)                                                                              \
    X(clSetKernelArg)                                                                                        \
    X(clReleaseKernel)                                                                                       \
    X(clCreateCommandQueue)                                                                                  \
    X(clReleaseCommandQueue)                                                                                 \
    X(clFinish)                                                                                              \
    X(clEnqueueWriteBuffer)                                                                                  \
    X(clEnqueueReadBuffer)                                                                                   \
    X(clEnqueueCopyBuffer)                                                                                   \
    X(clEnqueueFillBuffer)                                                                                   \
    X(clEnqueueNDRangeKernel)                                                                                \
    X(clEnqueueMarkerWithWaitList)                                                                           \
    X(clWaitForEvents)                                                                                       \
    X(clGetEventProfilingInfo)                                                                               \
    X(clReleaseEvent)

typedef struct opencl_api {
    OPENCL_FUNCTIONS(PL_FUNCTION_POINTER)
} opencl_api;

typedef cl_program opencl_il_loader(cl_context context, const void *il, size_t bytes, cl_int *result);

struct tornado_pl_device {
    pl_handle base;
    const opencl_api *api;
    cl_device_id id;
    cl_context context;
    opencl_il_loader *load_spirv; /* NULL if the back end was opened for OpenCL C */
    uint64_t max_buffer_bytes;
    bool takes_any_binary; /* from the user. Drivers for CPUs and GPUs may crash on one that isn't theirs. */
    bool understates_groups;
    bool builds_one_at_a_time;
    bool rounds_correctly; /* can, if asked to, in fp32 division and square root */
};

struct tornado_pl_kernel {
    pl_handle base;
    tornado_pl_kernel *next;
    cl_kernel handle;
    pthread_mutex_t lock; /* arguments are state of the kernel, from being set until the launch is queued */
    char name[];
};

tornado_pl_status opencl_check(cl_int result, const char *call, tornado_pl_error *error);
#define OPENCL_CALL(api, error, function, ...) opencl_check((api)->function(__VA_ARGS__), #function, error)

/* For kernel_info and kernel_parameter. */
tornado_pl_status opencl_describe_kernel(const tornado_pl_device *device, cl_kernel kernel,
                                         tornado_pl_kernel_info *info, tornado_pl_error *error);
void opencl_describe_parameter(const opencl_api *api, cl_kernel kernel, cl_uint index,
                               tornado_pl_parameter *parameter);

/* The slots in devices.c. */
tornado_pl_status opencl_open(tornado_pl_backend **out, uint32_t *device_count, tornado_pl_error *error);
void opencl_close(tornado_pl_backend *backend);
tornado_pl_status opencl_device_info(tornado_pl_backend *backend, uint32_t index, tornado_pl_device_info *out,
                                     tornado_pl_error *error);
tornado_pl_status opencl_device_open(tornado_pl_backend *backend, uint32_t index, tornado_pl_device **out,
                                     tornado_pl_error *error);
void opencl_device_close(tornado_pl_device *device);

/* Those in programs.c. */
tornado_pl_status opencl_program_create(tornado_pl_device *device, const tornado_pl_source *source,
                                        tornado_pl_program **out, tornado_pl_error *error);
void opencl_program_destroy(tornado_pl_program *program);
tornado_pl_status opencl_kernel_get(tornado_pl_program *program, const char *name, tornado_pl_kernel **kernel,
                                    tornado_pl_error *error);
tornado_pl_status opencl_kernel_info(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                     tornado_pl_kernel_info *info, tornado_pl_error *error);
tornado_pl_status opencl_kernel_parameter(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                          uint32_t index, tornado_pl_parameter *parameter,
                                          tornado_pl_error *error);

#endif
