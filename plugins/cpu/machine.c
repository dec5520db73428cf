#include "plugins/cpu/machine.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>
#ifdef __x86_64__
#include <cpuid.h>
#endif

/* The processors' worth of time that one cgroup allows, rounded up. Its cpu.max is "QUOTA PERIOD", or
 * "max PERIOD" for no limit. */
static unsigned quota_of(const char *cgroup)
{
    char path[PATH_MAX + 32], line[64] = "";
    snprintf(path, sizeof path, "/sys/fs/cgroup%s/cpu.max", cgroup);
    FILE *file = fopen(path, "re");
    if (!file)
        return UINT_MAX;
    char *rest = fgets(line, sizeof line, file);
    fclose(file);
    unsigned long quota = strtoul(line, &rest, 10), period = strtoul(rest, NULL, 10);
    return quota && period ? (unsigned)((quota + period - 1) / period) : UINT_MAX;
}

/* The tightest quota of our cgroup and its ancestors. More threads than that would only be throttled. */
static unsigned cgroup_quota(void)
{
    FILE *file = fopen("/proc/self/cgroup", "re");
    if (!file)
        return UINT_MAX;
    char line[PATH_MAX];
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, "0::/", 4) == 0;
    fclose(file);
    if (!found)
        return UINT_MAX;

    char *cgroup = line + 3;
    unsigned tightest = UINT_MAX;
    for (char *end = strchrnul(cgroup, '\n'); end; end = strrchr(cgroup, '/')) {
        *end = '\0';
        unsigned quota = quota_of(cgroup);
        tightest = quota < tightest ? quota : tightest;
    }
    return tightest;
}

/* Takes one hardware thread from each core in turn, until `allowed` is empty. */
static void list_processors(cpu_machine *machine, hwloc_bitmap_t allowed)
{
    hwloc_topology_t topology = machine->topology;
    int core_depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
    for (bool progress = true; progress;) {
        progress = false;
        for (hwloc_obj_t core = NULL; (core = hwloc_get_next_obj_by_depth(topology, core_depth, core));) {
            int index = hwloc_bitmap_first(core->cpuset);
            while (index >= 0 && !hwloc_bitmap_isset(allowed, index))
                index = hwloc_bitmap_next(core->cpuset, index);
            if (index < 0)
                continue;
            hwloc_bitmap_clr(allowed, index);
            machine->processors[machine->processor_count++] = hwloc_get_pu_obj_by_os_index(topology, index);
            progress = true;
        }
    }
}

/* With OMP_PROC_BIND, GCC's OpenMP binds the main thread as it is loaded, and only its places still tell what
 * the process was given. Other runtimes bind later, along with threads that cover the rest. */
static void add_openmp_places(hwloc_bitmap_t allowed)
{
    void *openmp = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
    if (!openmp)
        return;
    int (*count_places)(void) = dlsym(openmp, "omp_get_num_places");
    int (*count_processors)(int place) = dlsym(openmp, "omp_get_place_num_procs");
    void (*get_processors)(int place, int *ids) = dlsym(openmp, "omp_get_place_proc_ids");
    for (int place = count_places && count_processors && get_processors ? count_places() : 0; place-- > 0;) {
        int count = count_processors(place), *ids = calloc(count + 1, sizeof *ids);
        if (ids)
            get_processors(place, ids);
        for (int i = 0; ids && i < count; i++)
            hwloc_bitmap_set(allowed, ids[i]);
        free(ids);
    }
    dlclose(openmp);
}

tornado_pl_status cpu_machine_open(cpu_machine *machine, tornado_pl_error *error)
{
    *machine = (cpu_machine){0};
    /* Without the flag, hwloc moves the calling thread over every processor to ask each about itself. */
    if (hwloc_topology_init(&machine->topology) != 0 ||
        hwloc_topology_set_flags(machine->topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING) != 0 ||
        hwloc_topology_load(machine->topology) != 0)
        return pl_fail(error, TORNADO_PL_FAILED, "hwloc can't read this machine's layout: %s",
                       strerror(errno));

    hwloc_const_bitmap_t all = hwloc_topology_get_topology_cpuset(machine->topology);
    hwloc_bitmap_t allowed = machine->allowed = hwloc_bitmap_alloc();
    machine->processors = calloc(hwloc_bitmap_weight(all), sizeof *machine->processors);
    if (!allowed || !machine->processors)
        return pl_out_of_memory(error);
    if (hwloc_get_cpubind(machine->topology, allowed, HWLOC_CPUBIND_PROCESS) != 0 ||
        !hwloc_bitmap_intersects(allowed, all))
        hwloc_bitmap_copy(allowed, all);
    add_openmp_places(allowed);
    hwloc_bitmap_t unlisted = hwloc_bitmap_dup(allowed);
    if (!unlisted)
        return pl_out_of_memory(error);
    list_processors(machine, unlisted);
    hwloc_bitmap_free(unlisted);
    if (!machine->processor_count)
        return pl_fail(error, TORNADO_PL_FAILED, "hwloc finds no processor that this process may use");

    unsigned quota = cgroup_quota();
    machine->thread_count = quota < machine->processor_count ? quota : machine->processor_count;
    return TORNADO_PL_OK;
}

void cpu_machine_close(cpu_machine *machine)
{
    hwloc_bitmap_free(machine->allowed);
    free(machine->processors);
    if (machine->topology)
        hwloc_topology_destroy(machine->topology);
}

/* A virtual machine may claim a shared third level for each core, so only the first two count. */
static uint64_t private_cache_bytes(hwloc_obj_t processor)
{
    uint64_t bytes = 0;
    for (hwloc_obj_t object = processor; object; object = object->parent)
        if (object->type == HWLOC_OBJ_L1CACHE || object->type == HWLOC_OBJ_L2CACHE)
            bytes = object->attr->cache.size;
    long from_libc = sysconf(_SC_LEVEL2_CACHE_SIZE); /* sandboxes hide the files that hwloc reads */
    return bytes || from_libc < 0 ? bytes : (uint64_t)from_libc;
}

static void describe_vectors(tornado_pl_device_info *info)
{
#ifdef __x86_64__
    info->vector_bytes = __builtin_cpu_supports("avx512f") ? 64 : __builtin_cpu_supports("avx") ? 32 : 16;
    info->vector_registers = info->vector_bytes == 64 ? 32 : 16;
#else
    info->vector_bytes = 16;
    info->vector_registers = 32;
#endif
}

void cpu_machine_describe(const cpu_machine *machine, tornado_pl_device_info *info)
{
    const char *model = NULL;
    for (hwloc_obj_t object = machine->processors[0]; object && !model; object = object->parent)
        model = hwloc_obj_get_info_by_name(object, "CPUModel");
    snprintf(info->name, sizeof info->name, "%s", model ? model : "CPU");
    info->global_memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    info->max_buffer_bytes = info->global_memory_bytes;
    info->compute_units = machine->thread_count;
    info->cache_bytes = private_cache_bytes(machine->processors[0]);
    describe_vectors(info);
}

void cpu_machine_identify(const tornado_pl_sink *to)
{
    unsigned long capabilities[] = {getauxval(AT_HWCAP), getauxval(AT_HWCAP2)};
    to->put(to->context, capabilities, sizeof capabilities);
#ifdef __x86_64__
    static const unsigned leaves[][2] = {{1, 0}, {7, 0}, {7, 1}, {0xd, 0}, {0x80000001, 0}};
    for (size_t i = 0; i < PL_COUNT(leaves); i++) {
        unsigned words[4] = {0};
        __get_cpuid_count(leaves[i][0], leaves[i][1], &words[0], &words[1], &words[2], &words[3]);
        if (leaves[i][0] == 1)
            words[1] = 0; /* it numbers the core that asks */
        to->put(to->context, words, sizeof words);
    }
#endif
}
