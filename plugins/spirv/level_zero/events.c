/* An event is a word of host memory to which the device writes its clock. That clock may have more bits than
 * the timestamps of Level Zero's own events, and so wraps less often. Such memory is slow to allocate, so
 * events come in blocks and are reused. */
#include <stdlib.h>

#include "plugins/spirv/level_zero/level_zero.h"

enum {
    BLOCK_EVENTS = 512
};

struct tornado_pl_event {
    pl_handle base;
    tornado_pl_device *device;
    uint64_t *ticks;
    tornado_pl_event *next_spare;
};

typedef struct event_block {
    struct event_block *next;
    void *memory;
    tornado_pl_event events[BLOCK_EVENTS];
} event_block;

static tornado_pl_status add_block(tornado_pl_device *device, tornado_pl_error *error)
{
    event_block *block = malloc(sizeof *block);
    if (!block)
        return pl_out_of_memory(error);
    ze_host_mem_alloc_desc_t description = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    tornado_pl_status status = ZE_CALL(device->api, error, zeMemAllocHost, device->context, &description,
                                       BLOCK_EVENTS * sizeof(uint64_t), sizeof(uint64_t), &block->memory);
    if (status != TORNADO_PL_OK) {
        free(block);
        return status;
    }
    for (int i = 0; i < BLOCK_EVENTS; i++) {
        block->events[i] =
            (tornado_pl_event){device->base, device, (uint64_t *)block->memory + i, device->spare_events};
        device->spare_events = &block->events[i];
    }
    block->next = device->event_blocks;
    device->event_blocks = block;
    return TORNADO_PL_OK;
}

static tornado_pl_status take_event(tornado_pl_device *device, tornado_pl_event **event,
                                    tornado_pl_error *error)
{
    pthread_mutex_lock(&device->events_lock);
    tornado_pl_status status = device->spare_events ? TORNADO_PL_OK : add_block(device, error);
    *event = device->spare_events;
    if (*event)
        device->spare_events = (*event)->next_spare;
    pthread_mutex_unlock(&device->events_lock);
    return status;
}

tornado_pl_status level_zero_event_record(tornado_pl_queue *queue, tornado_pl_event **out,
                                          tornado_pl_error *error)
{
    tornado_pl_event *event;
    PL_TRY(take_event(queue->device, &event, error));
    tornado_pl_status status = ZE_APPEND(queue, error, zeCommandListAppendWriteGlobalTimestamp, event->ticks);
    if (status == TORNADO_PL_OK)
        *out = event;
    else
        level_zero_event_destroy(event);
    return status;
}

tornado_pl_status level_zero_event_elapsed(tornado_pl_event *start, tornado_pl_event *end,
                                           uint64_t *nanoseconds, tornado_pl_error *error)
{
    (void)error;
    const level_zero_found *device = start->device->found;
    /* Right even if the clock wrapped in between. */
    uint64_t ticks = (*end->ticks - *start->ticks) & device->tick_mask;
    *nanoseconds = (uint64_t)((double)ticks * device->tick_ns);
    return TORNADO_PL_OK;
}

void level_zero_event_destroy(tornado_pl_event *event)
{
    tornado_pl_device *device = event->device;
    pthread_mutex_lock(&device->events_lock);
    event->next_spare = device->spare_events;
    device->spare_events = event;
    pthread_mutex_unlock(&device->events_lock);
}

void level_zero_free_events(tornado_pl_device *device)
{
    while (device->event_blocks) {
        event_block *block = device->event_blocks;
        device->event_blocks = block->next;
        device->api->zeMemFree(device->context, block->memory);
        free(block);
    }
}
