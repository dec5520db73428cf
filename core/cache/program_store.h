/* Keeps built programs on disk, for plugins that can save one, so that later processes compile nothing. */
#ifndef TORNADO_CORE_CACHE_PROGRAM_STORE_H
#define TORNADO_CORE_CACHE_PROGRAM_STORE_H

#include <tornado/status.h>

#include "core/cache/disk_store.h"
#include "core/devices/device.h"

/* Adds all but the source's bytes: its options, the device, which must be open, and its compiler. False if
 * the plugin can't tell which compiler that is. */
bool program_store_add_compiler(disk_key *key, tornado_device *device, const tornado_pl_source *source);

/* Creates the program from the binary that the same source gave before, or else compiles and keeps it, and
 * sets `compiled`. The device must be open. A binary that is damaged or refused only costs the compilation.
 */
tornado_status program_store_create(tornado_device *device, const tornado_pl_source *source,
                                    tornado_pl_program **program, bool *compiled);

#endif
