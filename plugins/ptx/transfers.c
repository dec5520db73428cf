/* Copies between the host and a GPU, and what lets them run fast and beside kernels. */
#include "plugins/ptx/ptx.h"

tornado_pl_status ptx_host_pin(tornado_pl_device *device, void *memory, uint64_t bytes,
                               tornado_pl_error *error)
{
    return CALL_IN_CONTEXT(device, error, cuMemHostRegister_v2, memory, bytes, PIN_FOR_ALL_CONTEXTS);
}

void ptx_host_unpin(tornado_pl_device *device, void *memory)
{
    CALL_IN_CONTEXT(device, NULL, cuMemHostUnregister, memory);
}

/* A wait keeps to what the event stood for at the time, so one event serves them all. */
tornado_pl_status ptx_queue_follow(tornado_pl_queue *queue, tornado_pl_queue *leader, tornado_pl_error *error)
{
    const cuda_api *api = queue->device->api;
    return IN_CONTEXT(queue->device, error,
                      (leader->mark ? TORNADO_PL_OK : CALL(api, error, cuEventCreate, &leader->mark, EVENT_WITHOUT_TIME))
                          ?: CALL(api, error, cuEventRecord, leader->mark, leader->stream)
                          ?: CALL(api, error, cuStreamWaitEvent, queue->stream, leader->mark, 0));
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

tornado_pl_status ptx_queue_write(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                  const void *from, uint64_t bytes, tornado_pl_error *error)
{
    return IN_CONTEXT(queue->device, error,
                      ptx_check(queue->device->api,
                                copy_with_host(queue, false, (char *)from, to->address + offset, bytes),
                                "cuMemcpyHtoDAsync", error));
}

tornado_pl_status ptx_queue_read(tornado_pl_queue *queue, void *to, tornado_pl_buffer *from, uint64_t offset,
                                 uint64_t bytes, tornado_pl_error *error)
{
    return IN_CONTEXT(queue->device, error,
                      ptx_check(queue->device->api,
                                copy_with_host(queue, true, to, from->address + offset, bytes),
                                "cuMemcpyDtoHAsync", error));
}
