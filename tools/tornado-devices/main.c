/* Lists the devices that Tornado can use, and says why each other back end offers none. */
#include <ctype.h>
#include <getopt.h>
#include <hwloc.h>
#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tornado/device.h>

#include "support/json.h"
#include "tools/output.h"

static const char usage[] =
    "Usage: tornado-devices [--json]\n"
    "Lists the devices that Tornado can use, and why each absent back end is absent.\n"
    "\n"
    "  --json     print JSON\n"
    "  --help     print this text\n"
    "  --version  print the version\n"
    "\n"
    "TORNADO_DEVICE names the default device, and TORNADO_PLUGIN_PATH lists more plugin folders.\n"
    "The exit status is 1 if there is no default device, and 2 for a wrong command line.\n";

typedef struct host {
    hwloc_topology_t topology; /* NULL if hwloc failed */
    const tornado_device *default_device;
} host;

static hwloc_topology_t load_topology(void)
{
    hwloc_topology_t topology;
    if (hwloc_topology_init(&topology) != 0)
        return NULL;
    hwloc_topology_set_type_filter(topology, HWLOC_OBJ_PCI_DEVICE, HWLOC_TYPE_FILTER_KEEP_ALL);
    if (hwloc_topology_load(topology) == 0)
        return topology;
    hwloc_topology_destroy(topology);
    return NULL;
}

/* The nodes nearest to the device: all of them for a CPU, and none if they are unknown. */
static json_t *numa_nodes(const host *machine, const tornado_device_info *info)
{
    json_t *nodes = json_array();
    hwloc_topology_t topology = machine->topology;
    if (!topology)
        return nodes;
    hwloc_obj_t place =
        info->pci_address[0] ? hwloc_get_pcidev_by_busidstring(topology, info->pci_address) : NULL;
    if (place)
        place = hwloc_get_non_io_ancestor_obj(topology, place);
    else if (info->kind == TORNADO_DEVICE_CPU || hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_NUMANODE) == 1)
        place = hwloc_get_root_obj(topology);
    for (int node = -1; place && (node = hwloc_bitmap_next(place->nodeset, node)) >= 0;)
        json_array_append_new(nodes, json_integer(node));
    return nodes;
}

/* Text, in TornadoVM's layout */

static void print_size(const char *label, uint64_t bytes)
{
    static const char *const units[] = {"B", "KB", "MB", "GB", "TB"};
    double amount = (double)bytes;
    size_t unit = 0;
    for (; amount >= 1024 && unit + 1 < sizeof units / sizeof *units; unit++)
        amount /= 1024;
    printf("        %s: %.1f %s\n", label, amount, units[unit]);
}

static void print_device(const host *machine, size_t backend, size_t index)
{
    const tornado_device *device = tornado_device_get(backend, index);
    const tornado_device_info *info = tornado_device_get_info(device);
    printf("  Tornado device=%zu:%zu%s\n    ", backend, index,
           device == machine->default_device ? "  (DEFAULT)" : "");
    for (const char *letter = info->backend; *letter; letter++)
        putchar(toupper((unsigned char)*letter));
    printf(" -- [%s] -- %s\n", info->platform, info->name);
    print_size("Global Memory Size", info->global_memory_bytes);
    print_size("Local Memory Size", info->local_memory_bytes);
    printf("        Workgroup Dimensions: 3\n"
           "        Total Number of Block Threads: [%u]\n"
           "        Max WorkGroup Configuration: [%u, %u, %u]\n"
           "        Device OpenCL C version: %s\n"
           "        Compute Units: %u\n"
           "        NUMA Node: ",
           info->max_group_items, info->max_local_size[0], info->max_local_size[1], info->max_local_size[2],
           info->opencl_c_version[0] ? info->opencl_c_version : "N/A", info->compute_units);
    json_t *nodes = numa_nodes(machine, info);
    for (size_t i = 0; i < json_array_size(nodes); i++)
        printf("%s%lld", i ? ", " : "", json_integer_value(json_array_get(nodes, i)));
    printf("%s\n\n", json_array_size(nodes) ? "" : "N/A");
    json_decref(nodes);
}

static void print_text(const host *machine)
{
    printf("Number of Tornado drivers: %zu\n", tornado_backend_count());
    const char *name;
    for (size_t backend = 0; (name = tornado_backend_name(backend)); backend++) {
        size_t count = tornado_device_count(backend);
        printf("Driver: %s\n  Total number of %s devices  : %zu\n", name, name, count);
        for (size_t index = 0; index < count; index++)
            print_device(machine, backend, index);
    }
    const tornado_absent_backend *absent;
    for (size_t i = 0; (absent = tornado_backend_absent(i)); i++)
        printf("Absent: %s\n  Path: %s\n  Reason: %s\n", absent->name, absent->path, absent->reason);
}

/* JSON */

static json_t *device_json(const host *machine, size_t backend, size_t index)
{
    static const char *const kinds[] = {"cpu", "gpu", "fpga", "accelerator"};
    const tornado_device *device = tornado_device_get(backend, index);
    const tornado_device_info *info = tornado_device_get_info(device);
    const uint32_t *local = info->max_local_size;
    const struct {
        const char *key;
        json_t *value;
    } fields[] = {
        {"id", json_text(info->id)},
        {"number", json_sprintf("%zu:%zu", backend, index)},
        {"default", json_boolean(device == machine->default_device)},
        {"kind", json_text(kinds[info->kind])},
        {"name", json_text(info->name)},
        {"platform", json_text(info->platform)},
        {"driver_version", json_text(info->driver_version)},
        {"opencl_c_version", info->opencl_c_version[0] ? json_text(info->opencl_c_version) : json_null()},
        {"pci_address", info->pci_address[0] ? json_text(info->pci_address) : json_null()},
        {"numa_nodes", numa_nodes(machine, info)},
        {"compute_units", json_integer(info->compute_units)},
        {"global_memory_bytes", json_integer((json_int_t)info->global_memory_bytes)},
        {"max_buffer_bytes", json_integer((json_int_t)info->max_buffer_bytes)},
        {"local_memory_bytes", json_integer((json_int_t)info->local_memory_bytes)},
        {"max_group_items", json_integer(info->max_group_items)},
        {"max_local_size",
         json_pack("[III]", (json_int_t)local[0], (json_int_t)local[1], (json_int_t)local[2])},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        json_object_set_new(object, fields[i].key, fields[i].value);
    return object;
}

static bool print_json(const host *machine)
{
    json_t *backends = json_array(), *absentees = json_array();
    const char *name;
    for (size_t backend = 0; (name = tornado_backend_name(backend)); backend++) {
        json_t *devices = json_array();
        for (size_t index = 0; index < tornado_device_count(backend); index++)
            json_array_append_new(devices, device_json(machine, backend, index));
        json_array_append_new(backends, json_pack("{ss so}", "name", name, "devices", devices));
    }
    const tornado_absent_backend *absent;
    for (size_t i = 0; (absent = tornado_backend_absent(i)); i++)
        json_array_append_new(absentees,
                              json_pack("{so so so}", "name", json_text(absent->name), "path",
                                        json_text(absent->path), "reason", json_text(absent->reason)));
    json_t *root =
        json_pack("{ss so so}", "version", TORNADO_VERSION, "backends", backends, "absent", absentees);
    bool ok = json_dumpf(root, stdout, JSON_INDENT(2)) == 0 && putchar('\n') != EOF;
    json_decref(root);
    return ok;
}

static int list(bool json)
{
    host machine = {.topology = load_topology(), .default_device = tornado_device_default()};
    bool ok = true;
    if (json)
        ok = print_json(&machine);
    else
        print_text(&machine);
    if (machine.topology)
        hwloc_topology_destroy(machine.topology);

    if (!ok) {
        perror("tornado-devices: can't write the list");
        return 1;
    }
    if (!tornado_device_default()) {
        fprintf(stderr, "tornado-devices: %s\n", tornado_error());
        return 1;
    }
    return 0;
}

static int run(int argc, char **argv)
{
    static const struct option options[] = {
        {"json", no_argument, NULL, 'j'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    bool json = false;
    for (int option; (option = getopt_long(argc, argv, "h", options, NULL)) != -1;) {
        switch (option) {
        case 'j':
            json = true;
            break;
        case 'h':
            fputs(usage, stdout);
            return 0;
        case 'v':
            puts("tornado-devices " TORNADO_VERSION);
            return 0;
        default:
            fputs(usage, stderr);
            return 2;
        }
    }
    if (optind < argc) {
        fprintf(stderr, "tornado-devices: unexpected argument \"%s\"\n%s", argv[optind], usage);
        return 2;
    }
    return list(json);
}

int main(int argc, char **argv)
{
    int status = run(argc, argv);
    return is_output_written("tornado-devices") ? status : EXIT_FAILURE;
}
