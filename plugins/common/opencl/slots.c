/* Buffers, queues and events on an open OpenCL device, and the table of all slots. */
#include <stdlib.h>

#include "plugins/common/opencl/opencl.h"

struct tornado_pl_buffer {
    cl_mem memory;
    uint64_t bytes;
};

struct tornado_pl_queue {
    pl_handle base;
    const opencl_api *api;
    cl_context context;
    cl_command_queue handle;
    pl_scratch sub_buffers;
};

struct tornado_pl_event {
    pl_handle base;
    const opencl_api *api;
    cl_event handle;
};

/* Buffers */

static tornado_pl_status buffer_alloc(tornado_pl_device *device, uint64_t bytes, uint32_t bank,
                                      tornado_pl_buffer **out, tornado_pl_error *error)
{
    (void)bank;
    /* NVIDIA's driver allocates at first use, and accepts any size until then. */
    if (bytes > device->max_buffer_bytes)
        return opencl_check(CL_MEM_OBJECT_ALLOCATION_FAILURE, "clCreateBuffer", error);
    tornado_pl_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer)
        return pl_out_of_memory(error);
    cl_int result;
    buffer->memory = device->api->clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &result);
    buffer->bytes = bytes;
    if (result == CL_SUCCESS)
        *out = buffer;
    else
        free(buffer);
    return opencl_check(result, "clCreateBuffer", error);
}

static void buffer_free(tornado_pl_device *device, tornado_pl_buffer *buffer)
{
    device->api->clReleaseMemObject(buffer->memory);
    free(buffer);
}

/* Queues */

static tornado_pl_status queue_create(tornado_pl_device *device, tornado_pl_queue **out,
                                      tornado_pl_error *error)
{
    tornado_pl_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return pl_out_of_memory(error);
    cl_int result;
    queue->base = device->base;
    queue->api = device->api;
    queue->context = device->context;
    queue->handle =
        device->api->clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &result);
    if (result == CL_SUCCESS)
        *out = queue;
    else
        free(queue);
    return opencl_check(result, "clCreateCommandQueue", error);
}

static void queue_destroy(tornado_pl_queue *queue)
{
    queue->api->clReleaseCommandQueue(queue->handle);
    free(queue->sub_buffers.memory);
    free(queue);
}

static tornado_pl_status queue_finish(tornado_pl_queue *queue, tornado_pl_error *error)
{
    return OPENCL_CALL(queue->api, error, clFinish, queue->handle);
}

/* OpenCL 1.2 refuses an empty transfer, which the ABI allows. */
#define TRANSFER(queue, bytes, error, function, ...)                                                         \
    ((bytes) ? OPENCL_CALL((queue)->api, error, function, (queue)->handle, __VA_ARGS__, 0, NULL, NULL)       \
             : TORNADO_PL_OK)

static tornado_pl_status queue_write(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                     const void *from, uint64_t bytes, tornado_pl_error *error)
{
    return TRANSFER(queue, bytes, error, clEnqueueWriteBuffer, to->memory, CL_FALSE, offset, bytes, from);
}

static tornado_pl_status queue_read(tornado_pl_queue *queue, void *to, tornado_pl_buffer *from,
                                    uint64_t offset, uint64_t bytes, tornado_pl_error *error)
{
    return TRANSFER(queue, bytes, error, clEnqueueReadBuffer, from->memory, CL_FALSE, offset, bytes, to);
}

static tornado_pl_status queue_copy(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t to_offset,
                                    tornado_pl_buffer *from, uint64_t from_offset, uint64_t bytes,
                                    tornado_pl_error *error)
{
    return TRANSFER(queue, bytes, error, clEnqueueCopyBuffer, from->memory, to->memory, from_offset,
                    to_offset, bytes);
}

static tornado_pl_status queue_fill(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                    uint8_t byte, uint64_t bytes, tornado_pl_error *error)
{
    return TRANSFER(queue, bytes, error, clEnqueueFillBuffer, to->memory, &byte, 1, offset, bytes);
}

/* OpenCL has no pointer into a buffer, so an offset needs a sub-buffer, which the caller releases. */
static tornado_pl_status memory_at(const opencl_api *api, const tornado_pl_argument *argument, cl_mem *memory,
                                   cl_mem *sub_buffer, tornado_pl_error *error)
{
    *sub_buffer = NULL;
    *memory = argument->buffer && !argument->value ? argument->buffer->memory : NULL;
    if (!*memory || !argument->offset)
        return TORNADO_PL_OK;
    /* No sub-buffer is empty. */
    if (argument->offset == argument->buffer->bytes) {
        *memory = NULL;
        return TORNADO_PL_OK;
    }
    cl_buffer_region region = {argument->offset, argument->buffer->bytes - argument->offset};
    cl_int result;
    *memory = *sub_buffer =
        api->clCreateSubBuffer(*memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &result);
    return opencl_check(result, "clCreateSubBuffer", error);
}

/* The driver keeps each until the commands that use it have ended. */
static void release_sub_buffers(const opencl_api *api, const cl_mem *sub_buffers, cl_uint count)
{
    for (cl_uint i = 0; i < count; i++)
        if (sub_buffers[i])
            api->clReleaseMemObject(sub_buffers[i]);
}

static tornado_pl_status set_argument(const opencl_api *api, cl_kernel kernel, cl_uint index,
                                      const tornado_pl_argument *argument, cl_mem *sub_buffer,
                                      tornado_pl_error *error)
{
    cl_mem memory;
    tornado_pl_status status = memory_at(api, argument, &memory, sub_buffer, error);
    if (status != TORNADO_PL_OK)
        return status;
    if (argument->value)
        return OPENCL_CALL(api, error, clSetKernelArg, kernel, index, argument->bytes, argument->value);
    return OPENCL_CALL(api, error, clSetKernelArg, kernel, index, sizeof memory, &memory);
}

static tornado_pl_status queue_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                      const tornado_pl_launch *launch, tornado_pl_error *error)
{
    const opencl_api *api = queue->api;
    size_t global[3], local[3];
    for (int axis = 0; axis < 3; axis++) {
        local[axis] = launch->local_size[axis];
        global[axis] = launch->groups[axis] * local[axis];
    }
    if (!pl_scratch_reserve(&queue->sub_buffers, launch->argument_count * sizeof(cl_mem)))
        return pl_out_of_memory(error);
    cl_mem *sub_buffers = queue->sub_buffers.memory;

    tornado_pl_status status = TORNADO_PL_OK;
    cl_uint set = 0;
    pthread_mutex_lock(&kernel->lock);
    for (; set < launch->argument_count && status == TORNADO_PL_OK; set++)
        status = set_argument(api, kernel->handle, set, &launch->arguments[set], &sub_buffers[set], error);
    if (status == TORNADO_PL_OK)
        status = OPENCL_CALL(api, error, clEnqueueNDRangeKernel, queue->handle, kernel->handle, 3, NULL,
                             global, local, 0, NULL, NULL);
    pthread_mutex_unlock(&kernel->lock);

    release_sub_buffers(api, sub_buffers, set);
    return status;
}

static tornado_pl_status call_native(tornado_pl_queue *queue, const tornado_pl_argument *arguments,
                                     uint32_t count, tornado_pl_native_function *function, void *data,
                                     tornado_pl_error *error)
{
    if (!pl_scratch_reserve(&queue->sub_buffers, count * (sizeof(cl_mem) + sizeof(void *))))
        return pl_out_of_memory(error);
    cl_mem *sub_buffers = queue->sub_buffers.memory;
    void **values = count ? (void **)(sub_buffers + count) : NULL;

    tornado_pl_status status = TORNADO_PL_OK;
    cl_uint made = 0;
    for (; made < count && status == TORNADO_PL_OK; made++) {
        cl_mem memory;
        status = memory_at(queue->api, &arguments[made], &memory, &sub_buffers[made], error);
        values[made] = arguments[made].value ? (void *)arguments[made].value : memory;
    }
    if (status == TORNADO_PL_OK)
        function(data, queue->handle, queue->context, values);
    release_sub_buffers(queue->api, sub_buffers, made);
    return status;
}

/* Events */

static tornado_pl_status event_record(tornado_pl_queue *queue, tornado_pl_event **out,
                                      tornado_pl_error *error)
{
    tornado_pl_event *event = malloc(sizeof *event);
    if (!event)
        return pl_out_of_memory(error);
    event->base = queue->base;
    event->api = queue->api;
    tornado_pl_status status =
        OPENCL_CALL(queue->api, error, clEnqueueMarkerWithWaitList, queue->handle, 0, NULL, &event->handle);
    if (status == TORNADO_PL_OK)
        *out = event;
    else
        free(event);
    return status;
}

static tornado_pl_status event_time(const tornado_pl_event *event, cl_ulong *time, tornado_pl_error *error)
{
    /* With other threads at work, NVIDIA's driver may have no time for a marker yet when clFinish returns. */
    tornado_pl_status status = OPENCL_CALL(event->api, error, clWaitForEvents, 1, &event->handle);
    if (status != TORNADO_PL_OK)
        return status;
    return OPENCL_CALL(event->api, error, clGetEventProfilingInfo, event->handle, CL_PROFILING_COMMAND_END,
                       sizeof *time, time, NULL);
}

static tornado_pl_status event_elapsed(tornado_pl_event *start, tornado_pl_event *end, uint64_t *nanoseconds,
                                       tornado_pl_error *error)
{
    cl_ulong from = 0, to = 0;
    tornado_pl_status status = event_time(start, &from, error);
    if (status == TORNADO_PL_OK)
        status = event_time(end, &to, error);
    *nanoseconds = to > from ? to - from : 0;
    return status;
}

static void event_destroy(tornado_pl_event *event)
{
    event->api->clReleaseEvent(event->handle);
    free(event);
}

const tornado_plugin opencl_table = {
    .size = sizeof opencl_table,
    .abi_major = TORNADO_PLUGIN_ABI_MAJOR,
    .abi_minor = TORNADO_PLUGIN_ABI_MINOR,
    .name = "opencl",
    .priority = 100,
    .open = opencl_open,
    .close = opencl_close,
    .device_info = opencl_device_info,
    .device_open = opencl_device_open,
    .device_close = opencl_device_close,
    .buffer_alloc = buffer_alloc,
    .buffer_free = buffer_free,
    .program_create = opencl_program_create,
    .program_destroy = opencl_program_destroy,
    .kernel_get = opencl_kernel_get,
    .queue_create = queue_create,
    .queue_destroy = queue_destroy,
    .queue_finish = queue_finish,
    .write = queue_write,
    .read = queue_read,
    .launch = queue_launch,
    .event_record = event_record,
    .event_elapsed = event_elapsed,
    .event_destroy = event_destroy,
    .copy = queue_copy,
    .fill = queue_fill,
    .kernel_info = opencl_kernel_info,
    .kernel_parameter = opencl_kernel_parameter,
    .call_native = call_native,
};
