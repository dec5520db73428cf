/* Runs the groups of a launch on the machine's hardware threads. */
#ifndef TORNADO_CPU_POOL_H
#define TORNADO_CPU_POOL_H

#include "plugins/cpu/machine.h"

typedef struct cpu_pool cpu_pool;

typedef struct cpu_job {
    tornado_pl_host_kernel *kernel;
    void *const *arguments;
    const uint64_t *groups; /* three, whose product is group_count */
    uint64_t group_count;
    uint64_t local_bytes;
} cpu_job;

/* Threads start when a launch first needs them. NULL if memory ran out. */
cpu_pool *cpu_pool_new(const cpu_machine *machine);
void cpu_pool_free(cpu_pool *pool);

/* Returns when every group has run. Any threads may call it at once. The caller takes part, with its own
 * `local_memory`, and runs whatever the workers can't, so this never fails. */
void cpu_pool_run(cpu_pool *pool, const cpu_job *job, void *local_memory);

#endif
