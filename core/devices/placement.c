/* Devices that are near the same processors form a domain. Launchers deal ranks to domains in blocks or in
 * turn, and a rank's binding tells which, unless both would put it in the same domain. Such ranks take a
 * domain's first devices, so they needn't know, and under either layout no two ranks share a device while
 * another idles. */
#include "core/devices/placement.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_DEVICES = 64,
    MAX_RANKS = 1 << 16
};

typedef struct domain_map {
    hwloc_const_cpuset_t near[MAX_DEVICES]; /* rising */
    size_t devices[MAX_DEVICES];            /* in the same order */
    unsigned domain_count, domain_size;
} domain_map;

/* False unless every device is found, and all domains have as many. */
static bool find_domains(domain_map *map, const tornado_device *devices, size_t count,
                         hwloc_topology_t topology)
{
    for (size_t i = 0; i < count; i++) {
        hwloc_obj_t card = hwloc_get_pcidev_by_busidstring(topology, devices[i].info.pci_address);
        if (!card)
            return false;
        hwloc_const_cpuset_t near = hwloc_get_non_io_ancestor_obj(topology, card)->cpuset;
        size_t at = i;
        for (; at > 0 && hwloc_bitmap_compare(map->near[at - 1], near) > 0; at--) {
            map->near[at] = map->near[at - 1];
            map->devices[at] = map->devices[at - 1];
        }
        map->near[at] = near;
        map->devices[at] = i;
    }
    map->domain_size = 1;
    while (map->domain_size < count && hwloc_bitmap_isequal(map->near[0], map->near[map->domain_size]))
        map->domain_size++;
    for (size_t i = 1; i < count; i++)
        if (hwloc_bitmap_isequal(map->near[i - 1], map->near[i]) != (i % map->domain_size != 0))
            return false;
    map->domain_count = count / map->domain_size;
    return map->domain_count > 0 && count % map->domain_size == 0;
}

static unsigned domain_of(const domain_map *map, local_rank rank, bool in_turn)
{
    return in_turn ? rank.number % map->domain_count : rank.number * map->domain_count / rank.count;
}

/* Whether the binding is one that dealing in turn gives: the rank's domain, or the rank's own share of it. */
static bool was_dealt_in_turn(const domain_map *map, local_rank rank, hwloc_topology_t topology,
                              hwloc_const_cpuset_t binding)
{
    hwloc_const_cpuset_t near = map->near[domain_of(map, rank, true) * map->domain_size];
    if (hwloc_bitmap_iszero(binding) || !hwloc_bitmap_isincluded(binding, near))
        return false;
    unsigned before = 0;
    hwloc_obj_t unit = NULL;
    while ((unit = hwloc_get_next_obj_inside_cpuset_by_type(topology, near, HWLOC_OBJ_PU, unit)) &&
           !hwloc_bitmap_isset(binding, unit->os_index))
        before++;
    return hwloc_bitmap_isequal(binding, near) ||
           before == rank.number / map->domain_count * hwloc_bitmap_weight(binding);
}

static bool layouts_agree(const domain_map *map, local_rank rank)
{
    return domain_of(map, rank, true) == domain_of(map, rank, false);
}

size_t placement_choose(const tornado_device *devices, size_t count, local_rank rank,
                        hwloc_topology_t topology, hwloc_const_cpuset_t binding)
{
    domain_map map = {0};
    if (count > MAX_DEVICES || !find_domains(&map, devices, count, topology))
        return rank.number % count;
    bool in_turn = was_dealt_in_turn(&map, rank, topology, binding), agreed = layouts_agree(&map, rank);
    unsigned domain = domain_of(&map, rank, in_turn), ahead = 0;
    for (local_rank other = {0, rank.count}; other.number < rank.count; other.number++)
        if (domain_of(&map, other, in_turn) == domain)
            ahead += layouts_agree(&map, other) == agreed ? other.number < rank.number : !agreed;
    return map.devices[domain * map.domain_size + ahead % map.domain_size];
}

static bool read_variable(const char *name, unsigned *number)
{
    const char *text = getenv(name);
    if (!text)
        return false;
    char *end;
    unsigned long value = strtoul(text, &end, 10);
    *number = value;
    return end != text && !*end && value <= MAX_RANKS;
}

static bool find_rank(local_rank *rank)
{
    return read_variable("OMPI_COMM_WORLD_LOCAL_RANK", &rank->number) &&
           read_variable("OMPI_COMM_WORLD_LOCAL_SIZE", &rank->count) && rank->number < rank->count;
}

/* Of the devices at the start that are like the first. CPU devices all use the same cores, so one is enough.
 */
static size_t count_candidates(const tornado_device *devices, size_t count)
{
    const tornado_pl_device_info *first = &devices->info;
    size_t alike = 1;
    while (alike < count && first->kind != TORNADO_PL_CPU && devices[alike].info.kind == first->kind &&
           strcmp(devices[alike].info.platform, first->platform) == 0)
        alike++;
    return alike;
}

size_t placement_default(const tornado_device *devices, size_t count)
{
    local_rank rank;
    count = count_candidates(devices, count);
    if (count == 1 || !find_rank(&rank))
        return 0;
    size_t chosen = rank.number % count;
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return chosen;
    hwloc_bitmap_t binding = hwloc_bitmap_alloc();
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
    /* All ranks must see the same machine, whatever cgroups they are in. */
    hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING |
                                           HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED);
    if (binding && hwloc_topology_load(topology) == 0 &&
        hwloc_get_cpubind(topology, binding, HWLOC_CPUBIND_PROCESS) == 0)
        chosen = placement_choose(devices, count, rank, topology, binding);
    hwloc_bitmap_free(binding);
    hwloc_topology_destroy(topology);
    return chosen;
}
