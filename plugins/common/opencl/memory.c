/* Buffers, and the copies between them and the host. */
#include "plugins/common/opencl/opencl.h"

/* A GPU's driver allocates at first use. A failure then would come too late for the core to make room. */
static cl_int use_once(const tornado_pl_device *device, cl_mem memory)
{
    const opencl_api *api = device->api;
    cl_event event;
    cl_int result = api->clEnqueueFillBuffer(device->first_use, memory, "", 1, 0, 1, 0, NULL, &event);
    if (result != CL_SUCCESS)
        return result;
    result = api->clWaitForEvents(1, &event);
    return opencl_outcome(api, event) ?: result;
}

tornado_pl_status opencl_buffer_alloc(tornado_pl_device *device, uint64_t bytes, uint32_t bank,
                                      tornado_pl_buffer **out, tornado_pl_error *error)
{
    (void)bank;
    /* NVIDIA's driver accepts any size. */
    if (bytes > device->max_buffer_bytes)
        return opencl_check(CL_INVALID_BUFFER_SIZE, "clCreateBuffer", error);
    tornado_pl_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer)
        return pl_out_of_memory(error);
    cl_int result;
    *buffer = (tornado_pl_buffer){
        device->api->clCreateBuffer(device->context, CL_MEM_READ_WRITE, bytes, NULL, &result), bytes};
    if (result == CL_SUCCESS && device->first_use)
        result = use_once(device, buffer->memory);
    if (result == CL_SUCCESS) {
        *out = buffer;
        return TORNADO_PL_OK;
    }
    opencl_buffer_free(device, buffer);
    tornado_pl_status status = opencl_check(result, "clCreateBuffer", error);
    return result == CL_OUT_OF_RESOURCES ? TORNADO_PL_OUT_OF_MEMORY : status;
}

void opencl_buffer_free(tornado_pl_device *device, tornado_pl_buffer *buffer)
{
    if (buffer->memory)
        device->api->clReleaseMemObject(buffer->memory);
    free(buffer);
}

/* OpenCL 1.2 refuses an empty transfer, which the ABI allows. */
#define TRANSFER(queue, bytes, error, function, ...)                                                         \
    ((bytes) ? opencl_queued(queue, OPENCL_ENQUEUE(queue, function, __VA_ARGS__), #function, error)          \
             : TORNADO_PL_OK)

tornado_pl_status opencl_write(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                               const void *from, uint64_t bytes, tornado_pl_error *error)
{
    return TRANSFER(queue, bytes, error, clEnqueueWriteBuffer, to->memory, CL_FALSE, offset, bytes, from);
}

tornado_pl_status opencl_read(tornado_pl_queue *queue, void *to, tornado_pl_buffer *from, uint64_t offset,
                              uint64_t bytes, tornado_pl_error *error)
{
    return TRANSFER(queue, bytes, error, clEnqueueReadBuffer, from->memory, CL_FALSE, offset, bytes, to);
}

tornado_pl_status opencl_copy(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t to_offset,
                              tornado_pl_buffer *from, uint64_t from_offset, uint64_t bytes,
                              tornado_pl_error *error)
{
    return TRANSFER(queue, bytes, error, clEnqueueCopyBuffer, from->memory, to->memory, from_offset,
                    to_offset, bytes);
}

tornado_pl_status opencl_fill(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset, uint8_t byte,
                              uint64_t bytes, tornado_pl_error *error)
{
    return TRANSFER(queue, bytes, error, clEnqueueFillBuffer, to->memory, &byte, 1, offset, bytes);
}
