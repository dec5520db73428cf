#include "core/arrays/pinning.h"

#include <stdio.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/size.h"
#include "core/devices/numa.h"
#include "core/process/fork.h"

enum {
    MEMORY_SHARE =
        4, /* unless the user says otherwise, at most a quarter of the machine's memory is pinned */
    /* Sizes in a device's efficient copies. Pinning has a fixed cost, which a small array takes time to earn.
     */
    SMALLEST_COPY_SHARE = 4,
    COPIES_BEFORE_PINNING = 16,
    WRAPPED_COPIES_BEFORE_PINNING = 64,
    SMALLEST_FOOTPRINT_SHARE = 16, /* of the array, all of whose pages pinning makes real */
    /* Moving pages takes as long as dozens of copies of them. */
    PASSES_BEFORE_MOVING = 256
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of what follows, and of each array's `pinning` */
static array *first_pinned;
static uint64_t pinned_bytes, limit;

/* Held for reading while commands may be using pinned memory. Nobody waits to write. */
static pthread_rwlock_t in_use = PTHREAD_RWLOCK_INITIALIZER;

void pinning_enter(void)
{
    pthread_rwlock_rdlock(&in_use);
}

void pinning_leave(void)
{
    pthread_rwlock_unlock(&in_use);
}

static void unpin(array *a)
{
    tornado_device *device = a->pinning.device;
    device->plugin.host_unpin(device->handle, a->start);
    array **link = &first_pinned;
    while (*link != a)
        link = &(*link)->pinning.next;
    *link = a->pinning.next;
    a->pinning.device = NULL;
    pinned_bytes -= a->bytes;
}

/* A driver may keep pinned pages from the child, and before Linux 5.9, the parent's next write to one would
 * leave the device with the old page. The arrays are pinned again when they are next copied. */
static void before_fork(void)
{
    if (forks_are_held_off())
        return;
    lock_take(&lock);
    if (pthread_rwlock_trywrlock(&in_use) == 0) {
        while (first_pinned)
            unpin(first_pinned);
        pthread_rwlock_unlock(&in_use);
    }
    lock_drop(&lock);
}

/* What is still pinned is the parent's. */
static void after_fork_in_child(void)
{
    for (; first_pinned; first_pinned = first_pinned->pinning.next)
        first_pinned->pinning.device = NULL;
    pinned_bytes = 0;
    in_use = (pthread_rwlock_t)PTHREAD_RWLOCK_INITIALIZER;
}

static uint64_t read_limit(void)
{
    uint64_t bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) / MEMORY_SHARE * sysconf(_SC_PAGESIZE);
    if (size_from_environment("TORNADO_PIN_LIMIT", &bytes) != TORNADO_OK)
        fprintf(stderr, "tornado: TORNADO_PIN_LIMIT is ignored: %s\n", tornado_error());
    return bytes;
}

/* The driver is loaded by now, so it still works when before_fork runs: later handlers come first. */
static void start(void)
{
    if (pthread_atfork(before_fork, NULL, after_fork_in_child) == 0)
        limit = read_limit();
}

static const char *refuse(array *a, const char *words)
{
    a->pinning.is_refused = true;
    return words;
}

static const char *pin(array *a, tornado_device *device)
{
    /* There may be room later. */
    if (a->bytes > limit - pinned_bytes) {
        bool was_told = a->pinning.has_waited;
        a->pinning.has_waited = true;
        return was_told ? NULL : "is not pinned: that would exceed TORNADO_PIN_LIMIT";
    }
    if (!array_is_writable(a, 0, a->bytes))
        return refuse(a, "is not pinned: it is read-only");
    if (device->plugin.host_pin(device->handle, a->start, a->bytes, plugin_error()) != TORNADO_PL_OK)
        return refuse(a, "is not pinned: the driver refuses, as it does if the program has pinned it itself");
    a->pinning.device = device;
    a->pinning.next = first_pinned;
    first_pinned = a;
    pinned_bytes += a->bytes;
    return "is pinned";
}

/* Pinned pages can't move. */
static const char *move_near(array *a, tornado_device *device)
{
    if (!numa_is_far(device, a->start, a->bytes) || pthread_rwlock_trywrlock(&in_use) != 0)
        return NULL;
    unpin(a);
    pthread_rwlock_unlock(&in_use);
    bool has_moved = numa_move_near(device, a->start, a->bytes);
    const char *outcome = pin(a, device);
    return has_moved && a->pinning.device ? "is pinned again, on the NUMA node of its device" : outcome;
}

/* Our own large arrays have huge pages, which are pinned in less time than one copy saves. Others take about
 * two. */
static bool has_earned_it(const array *a, uint64_t unit, uint64_t bytes)
{
    uint64_t copied = a->pinning.copied_bytes;
    if (!a->allocation)
        return copied >= WRAPPED_COPIES_BEFORE_PINNING * unit && copied / 2 >= a->bytes;
    return copied >= COPIES_BEFORE_PINNING * unit && (bytes >= a->bytes / 2 || copied / 2 >= a->bytes);
}

static const char *note_copy(array *a, tornado_device *device, uint64_t bytes)
{
    uint64_t before = a->pinning.copied_bytes, far = PASSES_BEFORE_MOVING * (uint64_t)a->bytes;
    a->pinning.copied_bytes += bytes;
    if (a->pinning.device)
        return before < far && far <= a->pinning.copied_bytes ? move_near(a, device) : NULL;
    bool pays = has_earned_it(a, device->info.efficient_copy_bytes, bytes);
    return pays && !a->pinning.is_refused && !a->freed ? pin(a, device) : NULL;
}

const char *pinning_note_copy(array *a, tornado_device *device, uint64_t bytes)
{
    /* Nobody tells when a file-scope variable goes. */
    uint64_t unit = device->info.efficient_copy_bytes;
    if (!unit || bytes < unit / SMALLEST_COPY_SHARE || bytes < a->bytes / SMALLEST_FOOTPRINT_SHARE ||
        !device->plugin.host_pin || a->implicit)
        return NULL;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    lock_take(&lock);
    const char *outcome = note_copy(a, device, bytes);
    lock_drop(&lock);
    return outcome;
}

void pinning_forget(array *a)
{
    if (!a->pinning.copied_bytes)
        return;
    lock_take(&lock);
    if (a->pinning.device)
        unpin(a);
    lock_drop(&lock);
}
