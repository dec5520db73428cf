/* Device buffers. Allocating one can cost more than a launch, so idle ones wait in a bounded pool that all
 * threads share. When a device runs out of memory, the pool is emptied and the allocation tried again. */
#ifndef TORNADO_CORE_DEVICES_POOL_H
#define TORNADO_CORE_DEVICES_POOL_H

#include "core/devices/device.h"

typedef struct buffer {
    tornado_pl_buffer *handle; /* NULL for none */
    uint64_t bytes;
} buffer;

/* At least `bytes`, which isn't 0, with any content; if `exact`, no more than a word over. The device must be
 * open. */
tornado_status pool_take(tornado_device *device, uint64_t bytes, bool exact, buffer *taken);
/* No queued command may use the buffer. Without an `owner`, it goes straight back to the driver. */
void pool_give(tornado_device *device, buffer idle, const void *owner);
/* Frees what `owner` gave; or everything, for NULL. Returns whether there was any. */
bool pool_drain(const void *owner);

#endif
