/* The ways in which users get a device: by name, by default, or by what it is like. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/devices/backend.h"
#include "core/devices/placement.h"

/* One too large for a size_t becomes SIZE_MAX, which is no device's. */
static bool read_number(excerpt text, size_t *number)
{
    *number = strtoul(text.start, NULL, 10);
    return text.length && strspn(text.start, "0123456789") == text.length;
}

/* With `by_rank`, a name that has no index leaves the choice to placement_default. */
static tornado_device *find(excerpt name, bool by_rank)
{
    const char *colon = memchr(name.start, ':', name.length);
    excerpt first = colon ? trim(name.start, colon - name.start) : name;
    size_t position, index = 0;
    if (!first.length ||
        (colon && !read_number(trim(colon + 1, name.start + name.length - colon - 1), &index))) {
        fail(TORNADO_ERROR_NO_DEVICE,
             "write it as BACKEND or BACKEND:INDEX, as in \"cpu\", \"opencl:1\" or \"0:1\"");
        return NULL;
    }
    char backend_name[64];
    snprintf(backend_name, sizeof backend_name, "%.*s", (int)first.length, first.start);
    const backend *entry = read_number(first, &position) ? backend_at(position) : backend_named(backend_name);
    if (entry && index >= entry->device_count) {
        fail(TORNADO_ERROR_NO_DEVICE, "the %s back end has %u device%s, numbered from 0", entry->name,
             entry->device_count, entry->device_count == 1 ? "" : "s");
        return NULL;
    }
    if (entry && by_rank && !colon)
        index = placement_default(entry->devices, entry->device_count);
    return entry ? &entry->devices[index] : NULL;
}

tornado_device *tornado_device_find(const char *name)
{
    if (!name) {
        fail(TORNADO_ERROR_ARGUMENT, "tornado_device_find: the name is NULL");
        return NULL;
    }
    tornado_device *device = find(trim(name, strlen(name)), false);
    if (!device)
        fail_within(TORNADO_ERROR_NO_DEVICE, "no device \"%.100s\"", name);
    return device;
}

tornado_device *tornado_device_default(void)
{
    static tornado_device *_Atomic known;
    tornado_device *device = known;
    /* A forked child may name another. */
    if (device && !device->is_orphaned)
        return device;
    excerpt name = environment("TORNADO_DEVICE");
    device = find(name.length ? name : (excerpt){"0", 1}, true);
    if (device)
        known = device;
    else if (name.length)
        fail_within(TORNADO_ERROR_NO_DEVICE, "no device \"%.*s\", which TORNADO_DEVICE names",
                    name.length < 100 ? (int)name.length : 100, name.start);
    else
        fail_within(TORNADO_ERROR_NO_DEVICE, "no default device");
    return device;
}

size_t tornado_device_select(tornado_device_filter *filter, const void *context, tornado_device **devices,
                             size_t capacity)
{
    size_t count = 0;
    for (size_t position = 0; position < tornado_backend_count(); position++)
        for (size_t i = 0; i < tornado_device_count(position); i++) {
            tornado_device *device = tornado_device_get(position, i);
            if (filter && !filter(tornado_device_get_info(device), context))
                continue;
            if (devices && count < capacity)
                devices[count] = device;
            count++;
        }
    return count;
}

static bool has_in_name(const tornado_device_info *info, const void *part)
{
    size_t length = part ? strlen(part) : 0;
    for (const char *at = info->name; part && strlen(at) >= length; at++)
        if (is_word((excerpt){at, length}, part))
            return true;
    return false;
}

size_t tornado_device_select_by_name(const char *part, tornado_device **devices, size_t capacity)
{
    return tornado_device_select(has_in_name, part, devices, capacity);
}

static bool is_of_kind(const tornado_device_info *info, const void *kind)
{
    return info->kind == *(const tornado_device_kind *)kind;
}

size_t tornado_device_select_by_kind(tornado_device_kind kind, tornado_device **devices, size_t capacity)
{
    return tornado_device_select(is_of_kind, &kind, devices, capacity);
}
