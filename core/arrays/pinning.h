/* Pins the arrays that keep crossing a bus, which makes their copies several times faster and lets them run
 * while the host goes on. An array is pinned whole, once for the process, and until it is freed. Nothing here
 * fails: an array that can't be pinned is copied as it is. Any thread may call. */
#ifndef TORNADO_CORE_ARRAYS_PINNING_H
#define TORNADO_CORE_ARRAYS_PINNING_H

#include "core/arrays/array.h"
#include "core/devices/device.h"

/* Tells that `bytes` of the array are about to be copied to or from the open device. Returns what that made
 * it do, in words that follow the array's name, or NULL for nothing. */
const char *pinning_note_copy(array *a, tornado_device *device, uint64_t bytes);
/* Before the array's memory goes away. */
void pinning_forget(array *a);

/* These stand around the time in which a device that can pin has unfinished commands, on one thread. */
void pinning_enter(void);
void pinning_leave(void);

#endif
