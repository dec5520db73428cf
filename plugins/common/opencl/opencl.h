/* What the files that drive OpenCL share. Plugins need only table.h. */
#ifndef TORNADO_OPENCL_H
#define TORNADO_OPENCL_H

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "plugins/common/kernel_list.h"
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
    X(clGetEventInfo)                                                                                        \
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
    cl_command_queue first_use;   /* of new buffers; NULL on a CPU */
    uint64_t max_buffer_bytes;
    bool takes_any_binary; /* from the user. Drivers for CPUs and GPUs may crash on one that isn't theirs. */
    bool understates_groups;
    bool finish_tells_failures; /* as NVIDIA's does, where events would triple the cost of a launch */
    bool counts_in_32_bits;     /* the work-items along an axis */
    bool builds_one_at_a_time;
    bool rounds_correctly; /* can, if asked to, in fp32 division and square root */
    _Atomic bool is_lost; /* as some queue has found; NVIDIA's driver then tells the others of no resources */
};

struct tornado_pl_buffer {
    cl_mem memory;
    uint64_t bytes;
};

enum {
    MAX_PENDING_COMMANDS = 1024
};

/* Kept until its queue is next finished. OpenCL lets it go sooner, but PoCL 7.1 may then crash. */
typedef struct opencl_sub_buffer {
    struct opencl_sub_buffer *next;
    cl_mem handle;
} opencl_sub_buffer;

struct tornado_pl_queue {
    pl_handle base;
    tornado_pl_device *device;
    cl_command_queue handle;
    opencl_sub_buffer *sub_buffers;
    pl_scratch native_values;
    /* clFinish may succeed after a command has failed, and then only the command's event tells. */
    cl_event pending[MAX_PENDING_COMMANDS];
    cl_uint pending_count;
};

tornado_pl_status opencl_check(cl_int result, const char *call, tornado_pl_error *error);
#define OPENCL_CALL(api, error, function, ...) opencl_check((api)->function(__VA_ARGS__), #function, error)

/* Releases the event of a command that has ended, and returns its failure or CL_SUCCESS. */
cl_int opencl_outcome(const opencl_api *api, cl_event event);

static inline cl_event *opencl_next_event(tornado_pl_queue *queue)
{
    return queue->device->finish_tells_failures ? NULL : &queue->pending[queue->pending_count];
}

/* Calls one of the clEnqueue functions. */
#define OPENCL_ENQUEUE(queue, function, ...)                                                                 \
    (queue)->device->api->function((queue)->handle, __VA_ARGS__, 0, NULL, opencl_next_event(queue))
/* Follows it, with its result. It may wait for the queue. */
tornado_pl_status opencl_queued(tornado_pl_queue *queue, cl_int result, const char *call,
                                tornado_pl_error *error);

/* describe.c */
void opencl_describe_kernel(const tornado_pl_device *device, cl_kernel kernel, tornado_pl_kernel_info *info);
void opencl_describe_parameter(const opencl_api *api, cl_kernel kernel, cl_uint index,
                               tornado_pl_parameter *parameter);

/* The slots, by file: devices.c, programs.c, memory.c, queues.c and launches.c. */
PL_SLOT(opencl, open);
PL_SLOT(opencl, close);
PL_SLOT(opencl, device_info);
PL_SLOT(opencl, device_open);
PL_SLOT(opencl, device_close);

PL_SLOT(opencl, program_create);
PL_SLOT(opencl, program_destroy);
PL_SLOT(opencl, kernel_get);
PL_SLOT(opencl, kernel_parameter);

PL_SLOT(opencl, buffer_alloc);
PL_SLOT(opencl, buffer_free);
PL_SLOT(opencl, write);
PL_SLOT(opencl, read);
PL_SLOT(opencl, copy);
PL_SLOT(opencl, fill);

PL_SLOT(opencl, queue_create);
PL_SLOT(opencl, queue_destroy);
PL_SLOT(opencl, queue_finish);
PL_SLOT(opencl, event_record);
PL_SLOT(opencl, event_elapsed);
PL_SLOT(opencl, event_destroy);

PL_SLOT(opencl, launch);
PL_SLOT(opencl, call_native);

#endif
