/* A device as the rest of the core sees it. <tornado/device.h> finds one, and gives the default. */
#ifndef TORNADO_CORE_DEVICES_DEVICE_H
#define TORNADO_CORE_DEVICES_DEVICE_H

#include <pthread.h>
#include <tornado/device.h>
#include <tornado/plugin.h>

#include "compiler/jit.h"

/* Lives as long as the process. Once it has been found, only opening and losing it change it. */
struct tornado_device {
    /* Full size, whatever the plugin's version: a slot that it lacks is NULL. The event slots are all there
     * or all NULL, and buffer_import is NULL without TORNADO_PL_HOST_MEMORY. */
    tornado_plugin plugin;
    tornado_pl_device_info info;
    jit_target target;
    /* As "opencl:1". The numeric form would mean opening every driver that may come before this one. */
    char id[64];
    tornado_pl_device *handle; /* read it only after device_open has succeeded */

    tornado_device_info public_info;
    tornado_pl_backend *backend;
    pthread_mutex_t open_lock;
    uint32_t plugin_index;
    bool is_open;
    bool is_orphaned;        /* by a fork; see process/orphan.h */
    _Atomic unsigned losses; /* how often its driver has said that it is lost */
};

/* Sets `handle` on the first call that succeeds. Any thread may call it. A failure sets tornado_error. */
tornado_status device_open(tornado_device *device);

static inline bool device_survives_fork(const tornado_device *device)
{
    return device->plugin.traits & TORNADO_PL_SURVIVES_FORK;
}

/* Fails if the device is orphaned. */
tornado_status device_check_fork(const tornado_device *device);

tornado_status device_fail(tornado_device *device, tornado_pl_status status);

/* As plugin_check, and counts a loss. */
static inline tornado_status device_check(tornado_device *device, tornado_pl_status status)
{
    return status == TORNADO_PL_OK ? TORNADO_OK : device_fail(device, status);
}

/* Only counts a loss, for where an earlier failure's message must stand. */
void device_note(tornado_device *device, tornado_pl_status status);

/* For discovery: fills in a zeroed device from its `plugin`, `info`, and place in its back end. */
void device_describe(tornado_device *device, uint32_t position);

#endif
