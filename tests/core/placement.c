/* Ranks over devices, on the machine of two_sockets.xml. Each socket has four processors and four cards:
 * those with odd bus numbers are on the first. The "remote" devices claim to be cards 0 and 1. */
#include "core/devices/placement.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/devices/numa.h"
#include "tests/support/suite.h"

enum {
    CARDS = 8,
    SOCKET_SIZE = 4
};

typedef enum layout {
    SOCKETS_IN_TURN,
    SOCKETS_IN_BLOCKS,
    CORES_IN_TURN,
    CORES_IN_BLOCKS,
    CORES_IN_ORDER, /* which fills the first socket first */
    UNBOUND,
    LAYOUTS
} layout;

/* Gives the rank's socket, or -1 if the layout doesn't let all ranks be near their devices. */
static int bind_rank(hwloc_bitmap_t binding, layout how, local_rank rank)
{
    int number = rank.number, half = (rank.count + 1) / 2;
    bool in_turn = how == SOCKETS_IN_TURN || how == CORES_IN_TURN;
    int socket = in_turn ? number % 2 : number / half, first = socket * SOCKET_SIZE;
    hwloc_bitmap_zero(binding);
    if (how == UNBOUND)
        hwloc_bitmap_set_range(binding, 0, 2 * SOCKET_SIZE - 1);
    else if (how == CORES_IN_ORDER)
        hwloc_bitmap_set(binding, number);
    else if (how >= CORES_IN_TURN)
        hwloc_bitmap_set(binding, first + (in_turn ? number / 2 : number % half));
    else
        hwloc_bitmap_set_range(binding, first, first + SOCKET_SIZE - 1);
    return how < CORES_IN_ORDER ? socket : -1;
}

static void check_job(hwloc_topology_t topology, const tornado_device *devices, unsigned cards, layout how,
                      unsigned ranks)
{
    hwloc_bitmap_t binding = hwloc_bitmap_alloc();
    unsigned users[CARDS] = {0};
    for (local_rank rank = {0, ranks}; rank.number < ranks; rank.number++) {
        int socket = bind_rank(binding, how, rank);
        size_t card = placement_choose(devices, cards, rank, topology, binding);
        ck_assert_uint_lt(card, cards);
        ck_assert_msg(++users[card] <= (ranks + cards - 1) / cards, "%u ranks crowd one of %u cards", ranks,
                      cards);
        if (socket >= 0 && cards % 2 == 0)
            ck_assert_msg(card % 2 != (size_t)socket, "rank %u of %u is far from its card", rank.number,
                          ranks);
    }
    hwloc_bitmap_free(binding);
}

TEST_LOOP(ranks_spread_evenly_and_stay_near, LAYOUTS)
{
    static tornado_device devices[CARDS];
    for (int i = 0; i < CARDS; i++)
        snprintf(devices[i].info.pci_address, sizeof devices[i].info.pci_address, "00ee:%02x:00.0", i);
    hwloc_topology_t topology;
    hwloc_topology_init(&topology);
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
    ck_assert_int_eq(hwloc_topology_set_xml(topology, getenv("HWLOC_XMLFILE")), 0);
    ck_assert_int_eq(hwloc_topology_load(topology), 0);
    for (unsigned cards = 1; cards <= CARDS; cards++)
        for (unsigned ranks = 1; ranks <= 2 * SOCKET_SIZE; ranks++)
            check_job(topology, devices, cards, _i, ranks);
    hwloc_topology_destroy(topology);
}

static const struct {
    const char *device, *rank, *expected;
} launches[] = {
    {"remote", "0", "remote:1"}, {"remote", "1", "remote:0"}, {"remote:0", "0", "remote:0"},
    {"remote", "2", "remote:0"}, {"remote", "", "remote:0"},  {"cpu", "1", "cpu:0"},
};

/* Each runs in a process of its own. */
TEST_LOOP(the_default_follows_the_rank_unless_it_is_named, COUNT_OF(launches))
{
    setenv("TORNADO_DEVICE", launches[_i].device, true);
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", launches[_i].rank, true);
    setenv("OMPI_COMM_WORLD_LOCAL_SIZE", "2", true);
    ck_assert_ptr_nonnull(tornado_device_default());
    ck_assert_str_eq(tornado_device_get_info(tornado_device_default())->id, launches[_i].expected);
    ck_assert_str_eq(tornado_device_get_info(tornado_device_find("remote"))->id, "remote:0");
}

TEST(memory_belongs_on_the_node_of_the_card)
{
    hwloc_topology_t topology;
    ck_assert_int_eq(hwloc_topology_init(&topology), 0);
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
    ck_assert_int_eq(hwloc_topology_load(topology), 0);
    tornado_device device = {0};
    ck_assert_ptr_null(numa_nodes_near(topology, &device));
    for (int card = 0; card < CARDS; card++) {
        snprintf(device.info.pci_address, sizeof device.info.pci_address, "00ee:%02x:00.0", card);
        ck_assert_uint_eq(hwloc_bitmap_to_ulong(numa_nodes_near(topology, &device)), card % 2 ? 1 : 2);
    }
    hwloc_topology_destroy(topology);
}
