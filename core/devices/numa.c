#include "core/devices/numa.h"

#include <stdio.h>
#include <string.h>

static hwloc_topology_t
    machine; /* NULL if there is one node, or nobody knows. It lasts as long as the process. */

/* Most machines have one node, and needn't wait milliseconds for hwloc to say so. */
static bool has_several_nodes(void)
{
    char list[16] = "";
    FILE *file = fopen("/sys/devices/system/node/online", "re");
    if (!file)
        return false;
    bool has_several = fgets(list, sizeof list, file) && strpbrk(list, "-,");
    fclose(file);
    return has_several;
}

static void read_machine(void)
{
    hwloc_topology_t topology;
    if (!has_several_nodes() || hwloc_topology_init(&topology) != 0)
        return;
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    if (hwloc_topology_load(topology) == 0)
        machine = topology;
    else
        hwloc_topology_destroy(topology);
}

hwloc_const_nodeset_t numa_nodes_near(hwloc_topology_t topology, const tornado_device *device)
{
    hwloc_obj_t card = hwloc_get_pcidev_by_busidstring(topology, device->info.pci_address);
    hwloc_const_nodeset_t near = card ? hwloc_get_non_io_ancestor_obj(topology, card)->nodeset : NULL;
    bool tells = near && !hwloc_bitmap_iszero(near) &&
                 !hwloc_bitmap_isequal(near, hwloc_topology_get_topology_nodeset(topology));
    return tells ? near : NULL;
}

/* False if the user has placed the memory or the thread, with numactl or mbind. */
static bool has_default_policy(const void *memory, size_t bytes, hwloc_nodeset_t nodes)
{
    hwloc_membind_policy_t of_thread, of_memory;
    return hwloc_get_membind(machine, nodes, &of_thread, HWLOC_MEMBIND_THREAD | HWLOC_MEMBIND_BYNODESET) ==
               0 &&
           hwloc_get_area_membind(machine, memory, bytes, nodes, &of_memory, HWLOC_MEMBIND_BYNODESET) == 0 &&
           of_thread == HWLOC_MEMBIND_FIRSTTOUCH && of_memory == HWLOC_MEMBIND_FIRSTTOUCH;
}

bool numa_is_far(const tornado_device *device, const void *memory, size_t bytes)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_machine);
    hwloc_const_nodeset_t near = machine ? numa_nodes_near(machine, device) : NULL;
    hwloc_nodeset_t nodes = near ? hwloc_bitmap_alloc() : NULL;
    bool is_far = nodes && has_default_policy(memory, bytes, nodes) &&
                  hwloc_get_area_memlocation(machine, memory, bytes, nodes, HWLOC_MEMBIND_BYNODESET) == 0 &&
                  !hwloc_bitmap_isincluded(nodes, near);
    hwloc_bitmap_free(nodes);
    return is_far;
}

bool numa_move_near(const tornado_device *device, const void *memory, size_t bytes)
{
    hwloc_const_nodeset_t near = numa_nodes_near(machine, device);
    bool has_moved = hwloc_set_area_membind(machine, memory, bytes, near, HWLOC_MEMBIND_BIND,
                                            HWLOC_MEMBIND_BYNODESET | HWLOC_MEMBIND_MIGRATE) == 0;
    /* The pages stay where they are, and the addresses' next user inherits no policy. */
    hwloc_set_area_membind(machine, memory, bytes, near, HWLOC_MEMBIND_DEFAULT, HWLOC_MEMBIND_BYNODESET);
    return has_moved;
}
