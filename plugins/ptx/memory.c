/* Buffers, pinned memory, and the copies between them. */
#include "plugins/ptx/ptx.h"

tornado_pl_status ptx_buffer_alloc(tornado_pl_device *device, uint64_t bytes, uint32_t bank,
                                   tornado_pl_buffer **buffer, tornado_pl_error *error)
{
    (void)bank;
    cuda_address address = 0;
    PL_TRY(CALL_IN_CONTEXT(device, error, cuMemAlloc_v2, &address, bytes));
    *buffer = (tornado_pl_buffer *)address; /* NOLINT(performance-no-int-to-ptr): nothing follows it */
    return TORNADO_PL_OK;
}

void ptx_buffer_free(tornado_pl_device *device, tornado_pl_buffer *buffer)
{
    CALL_IN_CONTEXT(device, NULL, cuMemFree_v2, ptx_address(buffer, 0));
}

tornado_pl_status ptx_host_pin(tornado_pl_device *device, void *memory, uint64_t bytes,
                               tornado_pl_error *error)
{
    return CALL_IN_CONTEXT(device, error, cuMemHostRegister_v2, memory, bytes, PIN_FOR_ALL_CONTEXTS);
}

void ptx_host_unpin(tornado_pl_device *device, void *memory)
{
    CALL_IN_CONTEXT(device, NULL, cuMemHostUnregister, memory);
}

/* The driver refuses a copy that lies only partly in pinned memory, and the host program may have pinned any
 * part of an array. Halving finds the edge. */
static unsigned copy_with_host(const tornado_pl_queue *queue, bool to_host, char *on_host,
                               cuda_address on_device, uint64_t bytes)
{
    const cuda_api *api = queue->device->api;
    unsigned result = to_host ? api->cuMemcpyDtoHAsync_v2(on_host, on_device, bytes, queue->stream)
                              : api->cuMemcpyHtoDAsync_v2(on_device, on_host, bytes, queue->stream);
    uint64_t half = bytes / 2;
    if (result != DRIVER_INVALID_VALUE || half == 0)
        return result;
    return copy_with_host(queue, to_host, on_host, on_device, half)
               ?: copy_with_host(queue, to_host, on_host + half, on_device + half, bytes - half);
}

tornado_pl_status ptx_write(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset, const void *from,
                            uint64_t bytes, tornado_pl_error *error)
{
    return IN_CONTEXT(queue->device, error,
                      ptx_check(queue->device->api,
                                copy_with_host(queue, false, (char *)from, ptx_address(to, offset), bytes),
                                "cuMemcpyHtoDAsync", error));
}

tornado_pl_status ptx_read(tornado_pl_queue *queue, void *to, tornado_pl_buffer *from, uint64_t offset,
                           uint64_t bytes, tornado_pl_error *error)
{
    return IN_CONTEXT(queue->device, error,
                      ptx_check(queue->device->api,
                                copy_with_host(queue, true, to, ptx_address(from, offset), bytes),
                                "cuMemcpyDtoHAsync", error));
}

tornado_pl_status ptx_copy(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t to_offset,
                           tornado_pl_buffer *from, uint64_t from_offset, uint64_t bytes,
                           tornado_pl_error *error)
{
    return CALL_IN_CONTEXT(queue->device, error, cuMemcpyDtoDAsync_v2, ptx_address(to, to_offset),
                           ptx_address(from, from_offset), bytes, queue->stream);
}

tornado_pl_status ptx_fill(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset, uint8_t byte,
                           uint64_t bytes, tornado_pl_error *error)
{
    return CALL_IN_CONTEXT(queue->device, error, cuMemsetD8Async, ptx_address(to, offset), byte, bytes,
                           queue->stream);
}
