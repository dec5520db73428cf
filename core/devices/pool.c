#include "core/devices/pool.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/util.h"
#include "core/process/fork.h"

enum {
    MAX_ENTRIES = 256,
    MEMORY_SHARE = 4,  /* the pool holds at most a quarter of a device's memory */
    SLACK_BYTES = 4096 /* a buffer serves requests down to half its size, less this */
};

typedef struct entry {
    tornado_device *device;
    buffer buffer;
    const void *owner;
} entry;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry entries[MAX_ENTRIES]; /* the oldest first */
static size_t entry_count;

static entry remove_locked(size_t i)
{
    entry removed = entries[i];
    memmove(entries + i, entries + i + 1, (--entry_count - i) * sizeof *entries);
    return removed;
}

static void destroy(entry e)
{
    e.device->plugin.buffer_free(e.device->handle, e.buffer.handle);
}

static bool reuse(const tornado_device *device, uint64_t bytes, buffer *taken)
{
    lock_take(&lock);
    size_t best = entry_count;
    uint64_t best_bytes = 2 * bytes + SLACK_BYTES;
    for (size_t i = entry_count; i-- > 0 && best_bytes != bytes;) {
        uint64_t size = entries[i].buffer.bytes;
        if (entries[i].device == device && size >= bytes && size < best_bytes) {
            best = i;
            best_bytes = size;
        }
    }
    bool found = best < entry_count;
    if (found)
        *taken = remove_locked(best).buffer;
    lock_drop(&lock);
    return found;
}

tornado_status pool_take(tornado_device *device, uint64_t bytes, bool exact, buffer *taken)
{
    /* An atomic update of a narrow element takes in the rest of its word. */
    bytes = round_up(bytes, sizeof(uint32_t));
    uint64_t limit = device->info.max_buffer_bytes;
    if (limit > 0 && bytes > limit)
        return fail(TORNADO_ERROR_OUT_OF_MEMORY,
                    "%s: a buffer of %" PRIu64 " bytes is over the device's limit of %" PRIu64, device->id,
                    bytes, limit);
    if (!exact && reuse(device, bytes, taken))
        return TORNADO_OK;

    tornado_pl_buffer *handle;
    tornado_pl_status status = device->plugin.buffer_alloc(device->handle, bytes, 0, &handle, plugin_error());
    if (status == TORNADO_PL_OUT_OF_MEMORY) {
        pool_drain(NULL);
        status = device->plugin.buffer_alloc(device->handle, bytes, 0, &handle, plugin_error());
    }
    if (status != TORNADO_PL_OK)
        return fail_within(device_check(device, status), "allocating %" PRIu64 " bytes", bytes);
    *taken = (buffer){handle, bytes};
    return TORNADO_OK;
}

void pool_give(tornado_device *device, buffer idle, const void *owner)
{
    entry given = {device, idle, owner};
    uint64_t limit = device->info.global_memory_bytes / MEMORY_SHARE;
    if (!owner || idle.bytes > limit) {
        destroy(given);
        return;
    }
    lock_take(&lock);
    uint64_t held = idle.bytes;
    for (size_t i = entry_count; i-- > 0;) {
        if (entries[i].device != device)
            continue;
        if (held + entries[i].buffer.bytes > limit)
            destroy(remove_locked(i));
        else
            held += entries[i].buffer.bytes;
    }
    if (entry_count == MAX_ENTRIES)
        destroy(remove_locked(0));
    entries[entry_count++] = given;
    lock_drop(&lock);
}

bool pool_drain(const void *owner)
{
    lock_take(&lock);
    size_t before = entry_count;
    for (size_t i = entry_count; i-- > 0;)
        if (!owner || entries[i].owner == owner)
            destroy(remove_locked(i));
    bool has_freed = entry_count < before;
    lock_drop(&lock);
    return has_freed;
}
