/* Picks devices from all back ends. */
#include <string.h>
#include <tornado/device.h>

#include "core/environment.h"

size_t tornado_device_select(tornado_device_filter *filter, const void *context, tornado_device **devices,
                             size_t capacity)
{
    size_t count = 0;
    for (size_t backend = 0; backend < tornado_backend_count(); backend++)
        for (size_t i = 0; i < tornado_device_count(backend); i++) {
            tornado_device *device = tornado_device_get(backend, i);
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
