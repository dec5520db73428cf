/* Memory and commands. A buffer is the device's pointer itself. A queue is an immediate command list, which
 * starts each command at once but keeps no order, so a barrier goes between any two. */
#include <inttypes.h>
#include <stdlib.h>

#include "plugins/common/arguments.h"
#include "plugins/spirv/level_zero/level_zero.h"

enum {
    BUFFER_ALIGNMENT = 128
};

/* Buffers */

tornado_pl_status level_zero_buffer_alloc(tornado_pl_device *device, uint64_t bytes, uint32_t bank,
                                          tornado_pl_buffer **buffer, tornado_pl_error *error)
{
    (void)bank;
    uint64_t limit = device->found->info.max_buffer_bytes;
    if (bytes > limit)
        return pl_fail(error, TORNADO_PL_OUT_OF_MEMORY,
                       "a buffer of %" PRIu64 " bytes is over the device's limit of %" PRIu64, bytes, limit);
    ze_device_mem_alloc_desc_t description = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    void *memory;
    PL_TRY(ZE_CALL(device->api, error, zeMemAllocDevice, device->context, &description, bytes,
                   BUFFER_ALIGNMENT, device->found->handle, &memory));
    /* Otherwise a driver may find only at first use that there is no room, when the core can make none. */
    tornado_pl_status status = ZE_CALL(device->api, error, zeContextMakeMemoryResident, device->context,
                                       device->found->handle, memory, bytes);
    if (status == TORNADO_PL_OK)
        *buffer = memory;
    else
        level_zero_buffer_free(device, memory);
    return status;
}

void level_zero_buffer_free(tornado_pl_device *device, tornado_pl_buffer *buffer)
{
    device->api->zeMemFree(device->context, buffer);
}

/* Queues */

static tornado_pl_status create_parts(tornado_pl_queue *queue, tornado_pl_error *error)
{
    const tornado_pl_device *device = queue->device;
    ze_device_handle_t handle = device->found->handle;
    ze_command_queue_desc_t list = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                    .ordinal = device->found->queue_group,
                                    .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    ze_event_pool_desc_t pool = {
        .stype = ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, .flags = ZE_EVENT_POOL_FLAG_HOST_VISIBLE, .count = 1};
    /* The host's scope flushes the device's caches, so that the host sees what was read. */
    ze_event_desc_t event = {.stype = ZE_STRUCTURE_TYPE_EVENT_DESC,
                             .signal = ZE_EVENT_SCOPE_FLAG_HOST,
                             .wait = ZE_EVENT_SCOPE_FLAG_HOST};
    PL_TRY(ZE_CALL(device->api, error, zeCommandListCreateImmediate, device->context, handle, &list,
                   &queue->list));
    PL_TRY(ZE_CALL(device->api, error, zeEventPoolCreate, device->context, &pool, 1, &handle, &queue->pool));
    return ZE_CALL(device->api, error, zeEventCreate, queue->pool, &event, &queue->finished);
}

tornado_pl_status level_zero_queue_create(tornado_pl_device *device, tornado_pl_queue **out,
                                          tornado_pl_error *error)
{
    tornado_pl_queue *queue = malloc(sizeof *queue);
    if (!queue)
        return pl_out_of_memory(error);
    *queue = (tornado_pl_queue){.base = device->base, .device = device};
    tornado_pl_status status = create_parts(queue, error);
    if (status == TORNADO_PL_OK)
        *out = queue;
    else
        level_zero_queue_destroy(queue);
    return status;
}

void level_zero_queue_destroy(tornado_pl_queue *queue)
{
    const level_zero_api *api = queue->device->api;
    level_zero_queue_finish(queue, &(tornado_pl_error){0});
    if (queue->list)
        api->zeCommandListDestroy(queue->list);
    if (queue->finished)
        api->zeEventDestroy(queue->finished);
    if (queue->pool)
        api->zeEventPoolDestroy(queue->pool);
    free(queue->native_arguments.memory);
    free(queue);
}

tornado_pl_status level_zero_queue_finish(tornado_pl_queue *queue, tornado_pl_error *error)
{
    if (!queue->is_busy)
        return TORNADO_PL_OK;
    const level_zero_api *api = queue->device->api;
    PL_TRY(ZE_CALL(api, error, zeEventHostReset, queue->finished));
    PL_TRY(ZE_CALL(api, error, zeCommandListAppendBarrier, queue->list, queue->finished, 0, NULL));
    PL_TRY(ZE_CALL(api, error, zeEventHostSynchronize, queue->finished, UINT64_MAX));
    queue->is_busy = false;
    /* Intel's driver may keep the caller's pages mapped until a reset, and the caller may now free them. */
    if (queue->holds_host_memory)
        PL_TRY(ZE_CALL(api, error, zeCommandListReset, queue->list));
    queue->holds_host_memory = false;
    return TORNADO_PL_OK;
}

/* Commands */

tornado_pl_status level_zero_order(tornado_pl_queue *queue, tornado_pl_error *error)
{
    if (queue->is_busy)
        return ZE_CALL(queue->device->api, error, zeCommandListAppendBarrier, queue->list, NULL, 0, NULL);
    queue->is_busy = true;
    return TORNADO_PL_OK;
}

static tornado_pl_status append_copy(tornado_pl_queue *queue, void *to, const void *from, uint64_t bytes,
                                     tornado_pl_error *error)
{
    return bytes ? ZE_APPEND(queue, error, zeCommandListAppendMemoryCopy, to, from, bytes) : TORNADO_PL_OK;
}

tornado_pl_status level_zero_write(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                   const void *from, uint64_t bytes, tornado_pl_error *error)
{
    queue->holds_host_memory = true;
    return append_copy(queue, pl_address_in(to, offset), from, bytes, error);
}

tornado_pl_status level_zero_read(tornado_pl_queue *queue, void *to, tornado_pl_buffer *from, uint64_t offset,
                                  uint64_t bytes, tornado_pl_error *error)
{
    queue->holds_host_memory = true;
    return append_copy(queue, to, pl_address_in(from, offset), bytes, error);
}

tornado_pl_status level_zero_copy(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t to_offset,
                                  tornado_pl_buffer *from, uint64_t from_offset, uint64_t bytes,
                                  tornado_pl_error *error)
{
    return append_copy(queue, pl_address_in(to, to_offset), pl_address_in(from, from_offset), bytes, error);
}

tornado_pl_status level_zero_fill(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                  uint8_t byte, uint64_t bytes, tornado_pl_error *error)
{
    if (!bytes)
        return TORNADO_PL_OK;
    return ZE_APPEND(queue, error, zeCommandListAppendMemoryFill, pl_address_in(to, offset),
                     &queue->device->patterns[byte], 1, bytes);
}

/* Otherwise a missing argument would keep its last value, and a count would be cut to 32 bits. */
static tornado_pl_status check_launch(const tornado_pl_kernel *kernel, const tornado_pl_launch *launch,
                                      tornado_pl_error *error)
{
    if (launch->argument_count != kernel->info.parameter_count)
        return pl_fail(error, TORNADO_PL_FAILED, "the kernel \"%s\" takes %u arguments, not %u", kernel->name,
                       kernel->info.parameter_count, launch->argument_count);
    return pl_check_32_bit_grid(launch, error);
}

static tornado_pl_status set_argument(const level_zero_api *api, ze_kernel_handle_t kernel, uint32_t index,
                                      const tornado_pl_argument *argument, tornado_pl_error *error)
{
    if (argument->value)
        return ZE_CALL(api, error, zeKernelSetArgumentValue, kernel, index, argument->bytes, argument->value);
    void *address = pl_address_in(argument->buffer, argument->offset);
    return ZE_CALL(api, error, zeKernelSetArgumentValue, kernel, index, sizeof address,
                   address ? &address : NULL);
}

static tornado_pl_status launch_locked(tornado_pl_queue *queue, ze_kernel_handle_t kernel,
                                       const tornado_pl_launch *launch, tornado_pl_error *error)
{
    const level_zero_api *api = queue->device->api;
    const uint32_t *local = launch->local_size;
    PL_TRY(ZE_CALL(api, error, zeKernelSetGroupSize, kernel, local[0], local[1], local[2]));
    for (uint32_t i = 0; i < launch->argument_count; i++)
        PL_TRY(set_argument(api, kernel, i, &launch->arguments[i], error));
    ze_group_count_t groups = {launch->groups[0], launch->groups[1], launch->groups[2]};
    return ZE_APPEND(queue, error, zeCommandListAppendLaunchKernel, kernel, &groups);
}

tornado_pl_status level_zero_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                    const tornado_pl_launch *launch, tornado_pl_error *error)
{
    PL_TRY(check_launch(kernel, launch, error));
    pthread_mutex_lock(&kernel->lock);
    tornado_pl_status status = launch_locked(queue, kernel->handle, launch, error);
    pthread_mutex_unlock(&kernel->lock);
    return status;
}

tornado_pl_status level_zero_call_native(tornado_pl_queue *queue, const tornado_pl_argument *arguments,
                                         uint32_t count, tornado_pl_native_function *function, void *data,
                                         tornado_pl_error *error)
{
    if (!pl_arguments_for_native(&queue->native_arguments, arguments, count, pl_address_in))
        return pl_out_of_memory(error);
    PL_TRY(level_zero_order(queue, error));
    queue->holds_host_memory = true; /* for all that we know */
    function(data, queue->list, queue->device->context, queue->native_arguments.memory);
    return TORNADO_PL_OK;
}
