#include "core/devices/host_store.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/util.h"

static tornado_pl_status allocate(tornado_pl_device *device UNUSED, uint64_t bytes, uint32_t bank UNUSED,
                                  tornado_pl_buffer **made, tornado_pl_error *error)
{
    *made = malloc(bytes);
    if (*made)
        return TORNADO_PL_OK;
    snprintf(error->message, error->capacity, "out of memory");
    return TORNADO_PL_OUT_OF_MEMORY;
}

static void release(tornado_pl_device *device UNUSED, tornado_pl_buffer *memory)
{
    free(memory);
}

static tornado_pl_status create_queue(tornado_pl_device *device UNUSED, tornado_pl_queue **queue,
                                      tornado_pl_error *error UNUSED)
{
    *queue = NULL;
    return TORNADO_PL_OK;
}

static void destroy_queue(tornado_pl_queue *queue UNUSED)
{
}

static tornado_pl_status finish(tornado_pl_queue *queue UNUSED, tornado_pl_error *error UNUSED)
{
    return TORNADO_PL_OK;
}

static tornado_pl_status store(tornado_pl_queue *queue UNUSED, tornado_pl_buffer *to, uint64_t offset,
                               const void *from, uint64_t bytes, tornado_pl_error *error UNUSED)
{
    memcpy((char *)to + offset, from, bytes);
    return TORNADO_PL_OK;
}

static tornado_pl_status load(tornado_pl_queue *queue UNUSED, void *to, tornado_pl_buffer *from,
                              uint64_t offset, uint64_t bytes, tornado_pl_error *error UNUSED)
{
    memcpy(to, (const char *)from + offset, bytes);
    return TORNADO_PL_OK;
}

tornado_device *host_store(void)
{
    static tornado_device device = {
        .plugin =
            {
                .name = "host",
                .buffer_alloc = allocate,
                .buffer_free = release,
                .queue_create = create_queue,
                .queue_destroy = destroy_queue,
                .queue_finish = finish,
                .write = store,
                .read = load,
            },
        .id = "host",
        .open_lock = PTHREAD_MUTEX_INITIALIZER,
        .is_open = true,
    };
    return &device;
}
