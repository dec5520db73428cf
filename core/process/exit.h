/* A driver's compiler crashes once exit has run its destructors, and a program's own exit handlers and
 * destructors may come after those. What is built already goes on working for as long as its driver does. */
#ifndef TORNADO_CORE_PROCESS_EXIT_H
#define TORNADO_CORE_PROCESS_EXIT_H

#include "core/devices/device.h"

/* Tells that the device's driver has been at work, and may have registered destructors. */
void exit_watch_driver(const tornado_device *device);
/* Before opening the device, or building for it: fails if its driver's destructors may have run. */
tornado_status exit_check_driver(const tornado_device *device);

#endif
