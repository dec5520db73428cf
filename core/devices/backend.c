/* The process's back ends. Opening a driver can take hundreds of milliseconds, so each question opens only
 * those that its answer depends on. None is ever closed: at exit, a driver may be gone before us. */
#include "core/devices/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/process/exit.h"
#include "core/process/fork.h"
#include "core/process/orphan.h"
#include "core/process/shelter.h"
#include "support/basics.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static backend *backends;
static bool discovered;
static bool has_driver; /* that a fork would orphan */

static tornado_status discover(void *unused)
{
    (void)unused;
    return backend_discover(&backends);
}

/* Takes the lock, whether or not discovery succeeds. */
static bool lock_and_discover(void)
{
    lock_take(&lock);
    if (!discovered)
        discovered = call_sheltered(discover, NULL) == TORNADO_OK;
    return discovered;
}

/* GPUs go first, so that 0:0 is one. A device that can't describe itself is left out. */
static void list_devices(backend *entry, tornado_pl_backend *handle, uint32_t count, tornado_pl_error *error)
{
    for (uint32_t index = 0; index < count; index++) {
        tornado_device device = {.plugin = entry->plugin,
                                 .info.size = sizeof device.info,
                                 .backend = handle,
                                 .plugin_index = index};
        if (entry->plugin.device_info(handle, index, &device.info, error) != TORNADO_PL_OK)
            continue;
        uint32_t place = device.info.kind == TORNADO_PL_GPU ? entry->gpu_count++ : entry->device_count;
        memmove(&entry->devices[place + 1], &entry->devices[place],
                (entry->device_count - place) * sizeof device);
        entry->devices[place] = device;
        entry->device_count++;
    }
    for (uint32_t position = 0; position < entry->device_count; position++)
        device_describe(&entry->devices[position], position);
}

static bool survives_fork(const backend *entry)
{
    return entry->plugin.traits & TORNADO_PL_SURVIVES_FORK;
}

/* A failure is the back end's reason, and not the thread's. */
static tornado_status settle(void *argument)
{
    backend *entry = argument;
    entry->settled = true;
    entry->reason[0] = '\0';
    has_driver |= !survives_fork(entry);

    char cause[sizeof entry->reason] = "";
    tornado_pl_error error = {cause, sizeof cause};
    tornado_pl_backend *handle = NULL;
    uint32_t count = 0;
    tornado_pl_status status = entry->plugin.open(&handle, &count, &error);
    entry->lacked_memory = status == TORNADO_PL_OUT_OF_MEMORY;
    if (status != TORNADO_PL_OK) {
        backend_refuse(entry, "%s", cause[0] ? cause : "its driver failed to open");
        return TORNADO_OK;
    }
    snprintf(cause, sizeof cause, "%s", count ? "out of memory" : "its driver has no device");
    entry->devices = count ? calloc(count, sizeof *entry->devices) : NULL;
    entry->lacked_memory = count && !entry->devices;
    if (entry->devices)
        list_devices(entry, handle, count, &error);
    if (entry->device_count) {
        exit_watch_driver(entry->devices);
        return TORNADO_OK;
    }
    backend_refuse(entry, "%s", cause);
    entry->plugin.close(handle);
    return TORNADO_OK;
}

static bool has_devices(backend *entry)
{
    if (!entry->settled)
        call_sheltered(settle, entry);
    return entry->device_count > 0;
}

/* Back ends share drivers, so those that haven't been opened go with one that has. */
void backends_note_fork(void)
{
    for (backend *entry = backends; entry && has_driver; entry = entry->next) {
        if (survives_fork(entry))
            continue;
        orphan_plugin(&entry->plugin);
        for (tornado_device *d = entry->devices; d < entry->devices + entry->device_count; d++) {
            orphan_plugin(&d->plugin);
            d->is_orphaned = true;
        }
    }
}

typedef enum rank {
    WITH_GPU,
    HOST,
    OTHER,
    ABSENT,
} rank;

static rank rank_of(backend *entry)
{
    if (!has_devices(entry))
        return ABSENT;
    if (entry->gpu_count)
        return WITH_GPU;
    return strcmp(entry->name, "cpu") == 0 ? HOST : OTHER;
}

/* Counts through the ranks from `first` to `last`. Past their end, `position` is left less their number. */
static backend *find_ranked(rank first, rank last, size_t *position)
{
    for (rank wanted = first; wanted <= last; wanted++)
        for (backend *entry = backends; entry; entry = entry->next)
            if (rank_of(entry) == wanted && (*position)-- == 0)
                return entry;
    return NULL;
}

/* Says what there is, for a request that matches nothing. */
static void fail_with_listing(const char *problem)
{
    fail(TORNADO_ERROR_NO_DEVICE, "%s%s", problem, backends ? "" : "; no plugin is installed");
    for (const backend *entry = backends; entry; entry = entry->next)
        if (entry->reason[0])
            fail(TORNADO_ERROR_NO_DEVICE, "%s; %s is absent (%s)", tornado_error(), entry->name,
                 entry->reason);
        else
            fail(TORNADO_ERROR_NO_DEVICE, "%s; %s is installed", tornado_error(), entry->name);
}

const backend *backend_at(size_t position)
{
    const backend *found = NULL;
    if (lock_and_discover()) {
        size_t remaining = position;
        found = find_ranked(WITH_GPU, OTHER, &remaining);
        if (!found) {
            char problem[64];
            snprintf(problem, sizeof problem, "the number of back ends is %zu", position - remaining);
            fail_with_listing(problem);
        }
    }
    lock_drop(&lock);
    return found;
}

static backend *find_named(const char *name)
{
    /* A file that was refused counts only if no plugin has the name. */
    backend *match = NULL;
    for (backend *entry = backends; entry; entry = entry->next)
        if (pl_is_word(entry->name, name) && (!match || entry->plugin.name))
            match = entry;
    if (!match)
        fail_with_listing("no back end has that name");
    return match;
}

static const backend *open_named(const char *name)
{
    backend *match = find_named(name);
    if (match && match->lacked_memory)
        match->settled = false;
    if (match && has_devices(match))
        return match;
    if (match)
        fail(TORNADO_ERROR_NO_DEVICE, "the %s back end is absent: %s", match->name, match->reason);
    return NULL;
}

const backend *backend_named(const char *name)
{
    const backend *found = lock_and_discover() ? open_named(name) : NULL;
    lock_drop(&lock);
    return found;
}

const backend *backend_installed(const char *name)
{
    char word[sizeof backends->name] = "", extra;
    if (sscanf(name, "%255s %c", word, &extra) != 1)
        word[0] = '\0';
    const backend *found = lock_and_discover() ? find_named(word) : NULL;
    lock_drop(&lock);
    return found;
}

/* Enumeration leaves tornado_error alone: running off the end is how a loop stops. */
static const backend *enumerate(rank first, rank last, size_t *position)
{
    const backend *found = lock_and_discover() ? find_ranked(first, last, position) : NULL;
    lock_drop(&lock);
    return found;
}

size_t tornado_backend_count(void)
{
    size_t remaining = SIZE_MAX;
    enumerate(WITH_GPU, OTHER, &remaining);
    return SIZE_MAX - remaining;
}

const char *tornado_backend_name(size_t position)
{
    const backend *entry = enumerate(WITH_GPU, OTHER, &position);
    return entry ? entry->name : NULL;
}

size_t tornado_device_count(size_t position)
{
    const backend *entry = enumerate(WITH_GPU, OTHER, &position);
    return entry ? entry->device_count : 0;
}

tornado_device *tornado_device_get(size_t position, size_t index)
{
    const backend *entry = enumerate(WITH_GPU, OTHER, &position);
    return entry && index < entry->device_count ? &entry->devices[index] : NULL;
}

const tornado_absent_backend *tornado_backend_absent(size_t index)
{
    const backend *entry = enumerate(ABSENT, ABSENT, &index);
    return entry ? &entry->about : NULL;
}
