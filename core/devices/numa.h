/* Brings host memory to the NUMA node that a device hangs from, so that its copies don't cross sockets. */
#ifndef TORNADO_CORE_DEVICES_NUMA_H
#define TORNADO_CORE_DEVICES_NUMA_H

#include <hwloc.h>

#include "core/devices/device.h"

/* The nodes nearest to the device, or NULL if it is equally near to all, or unknown. */
hwloc_const_nodeset_t numa_nodes_near(hwloc_topology_t topology, const tornado_device *device);

/* Whether some of the memory is far from the device, and the user has given it no place. */
bool numa_is_far(const tornado_device *device, const void *memory, size_t bytes);
/* For memory that numa_is_far has found far. The memory must not be pinned. Returns whether it moved. */
bool numa_move_near(const tornado_device *device, const void *memory, size_t bytes);

#endif
