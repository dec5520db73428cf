/* Which of a node's devices each rank of a parallel job takes by default. Ranks don't talk to each other
 * here, so each works it out from its number and from the processors that it is bound to. */
#ifndef TORNADO_CORE_DEVICES_PLACEMENT_H
#define TORNADO_CORE_DEVICES_PLACEMENT_H

#include <hwloc.h>

#include "core/devices/device.h"

/* Among the ranks on this node. */
typedef struct local_rank {
    unsigned number, count;
} local_rank;

/* Picks among a back end's devices, for this process. It is the first, except under a launcher such as
 * mpirun. */
size_t placement_default(const tornado_device *devices, size_t count);

/* The same for any rank and machine. All of the devices are candidates. */
size_t placement_choose(const tornado_device *devices, size_t count, local_rank rank,
                        hwloc_topology_t topology, hwloc_const_cpuset_t binding);

#endif
