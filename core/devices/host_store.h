/* Host memory of the library's own, dressed as a device that runs nothing. Content that must leave a device,
 * but mustn't show in the user's array yet, waits here as one more replica. */
#ifndef TORNADO_CORE_DEVICES_HOST_STORE_H
#define TORNADO_CORE_DEVICES_HOST_STORE_H

#include "core/devices/device.h"

tornado_device *host_store(void);

#endif
