/* All that the compiler knows of a device. */
#ifndef TORNADO_COMPILER_TARGET_H
#define TORNADO_COMPILER_TARGET_H

#include <stdbool.h>
#include <stdint.h>

typedef enum jit_dialect {
    JIT_HOST_C,
    JIT_OPENCL_C,
    JIT_CUDA_C,
    JIT_SPIRV,
    JIT_HLS_C, /* for an FPGA: a task is one kernel of one work-item, and a build takes hours */
} jit_dialect;

typedef enum jit_when {
    JIT_WHERE_IT_PAYS,
    JIT_NEVER,
    JIT_ALWAYS, /* wherever it is right, for tests */
} jit_when;

typedef struct jit_target {
    const char *name; /* for messages */
    jit_dialect dialect;
    /* Many light work-items that share local memory. Otherwise a work-group is one item on one core. */
    bool gpu_schedules;
    jit_when time_tiling;
    bool has_fp64;
    bool has_atomics_64;
    bool has_exact_fp32;
    bool refuses_fp32;          /* it flushes denormals, and the user has not accepted that */
    bool has_faulty_vectoriser; /* its compiler may only vectorise the loops that we say are independent */
    uint32_t compute_units;
    uint32_t subgroup_size; /* 0 without hardware shuffles */
    uint32_t max_group_items;
    uint32_t max_local_size[3];
    uint64_t max_groups[3];
    uint64_t local_memory_bytes;
    uint32_t vector_bytes; /* these three describe a CPU core */
    uint32_t vector_registers;
    uint64_t cache_bytes;
} jit_target;

#endif
