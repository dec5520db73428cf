/* The processors that this process may use, as hwloc sees them. */
#ifndef TORNADO_CPU_MACHINE_H
#define TORNADO_CPU_MACHINE_H

#include <hwloc.h>

#include "plugins/common/support.h"

typedef struct cpu_machine {
    hwloc_topology_t topology;
    hwloc_bitmap_t allowed; /* the process's affinity mask */
    /* The hardware threads in it: one of each core first, then their siblings. */
    hwloc_obj_t *processors;
    unsigned processor_count;
    unsigned thread_count; /* fewer than the processors only under a cgroup's CPU quota */
} cpu_machine;

/* Whether or not it succeeds, cpu_machine_close follows. */
tornado_pl_status cpu_machine_open(cpu_machine *machine, tornado_pl_error *error);
void cpu_machine_close(cpu_machine *machine);
void cpu_machine_describe(const cpu_machine *machine, tornado_pl_device_info *info);
/* Puts which instructions it has. The model's name doesn't say: a virtual machine may hide some. */
void cpu_machine_identify(const tornado_pl_sink *to);

#endif
