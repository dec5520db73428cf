/* Describes devices to the compiler and to users, opens them, and counts their losses. */
#include "core/devices/device.h"

#include <stdio.h>
#include <string.h>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/process/caller.h"
#include "core/process/exit.h"
#include "core/process/fork.h"
#include "core/process/orphan.h"
#include "core/process/shelter.h"

/* Describing */

static jit_dialect dialect_of(uint32_t formats)
{
    if (formats & TORNADO_PL_CUDA_C)
        return JIT_CUDA_C;
    if (formats & TORNADO_PL_OPENCL_C)
        return JIT_OPENCL_C;
    if (formats & TORNADO_PL_HLS_C)
        return JIT_HLS_C;
    return formats & TORNADO_PL_SPIRV ? JIT_SPIRV : JIT_HOST_C;
}

static jit_target target_of(const tornado_device *device)
{
    const tornado_pl_device_info *info = &device->info;
    jit_dialect dialect = dialect_of(info->formats);
    bool forced = is_word(environment("TORNADO_SCHEDULE"), "gpu");
    excerpt tiling = environment("TORNADO_TIME_TILING");
    jit_target target = {
        .name = device->id,
        .dialect = dialect,
        .gpu_schedules =
            dialect != JIT_HOST_C && dialect != JIT_HLS_C && (info->kind == TORNADO_PL_GPU || forced),
        .time_tiling = says(tiling, false)         ? JIT_NEVER
                       : is_word(tiling, "always") ? JIT_ALWAYS
                                                   : JIT_WHERE_IT_PAYS,
        .has_fp64 = info->features & TORNADO_PL_FP64,
        .has_atomics_64 = info->features & TORNADO_PL_ATOMICS_64,
        .has_exact_fp32 = info->features & TORNADO_PL_EXACT_FP32,
        .refuses_fp32 = info->features & TORNADO_PL_FLUSHES_DENORMALS &&
                        !says(environment("TORNADO_ALLOW_FLUSH_TO_ZERO"), true),
        .has_faulty_vectoriser = info->features & TORNADO_PL_FAULTY_VECTORISER,
        .compute_units = info->compute_units ? info->compute_units : 1,
        .subgroup_size = dialect == JIT_CUDA_C ? info->subgroup_size : 0, /* no other has shuffles */
        .max_group_items = info->max_group_items,
        .local_memory_bytes = info->local_memory_bytes,
    };
    memcpy(target.max_local_size, info->max_local_size, sizeof target.max_local_size);
    memcpy(target.max_groups, info->max_groups, sizeof target.max_groups);

    /* OpenCL tells neither registers nor private caches. Assume the least that such a core has. */
    target.vector_bytes = info->vector_bytes < 16 ? 16 : info->vector_bytes;
    uint32_t usual_registers = target.vector_bytes >= 64 ? 32 : 16;
    target.vector_registers = info->vector_registers ? info->vector_registers : usual_registers;
    target.cache_bytes = info->cache_bytes ? info->cache_bytes : 256 << 10;
    return target;
}

static tornado_device_kind kind_of(uint32_t kind)
{
    switch (kind) {
    case TORNADO_PL_CPU:
        return TORNADO_DEVICE_CPU;
    case TORNADO_PL_GPU:
        return TORNADO_DEVICE_GPU;
    case TORNADO_PL_FPGA:
        return TORNADO_DEVICE_FPGA;
    default:
        return TORNADO_DEVICE_ACCELERATOR;
    }
}

/* A plugin may have filled the field to its last byte. */
#define TERMINATED(field) ((field)[sizeof(field) - 1] = '\0', (field))

void device_describe(tornado_device *device, uint32_t position)
{
    tornado_pl_device_info *info = &device->info;
    snprintf(device->id, sizeof device->id, "%s:%u", device->plugin.name, position);
    pthread_mutex_init(&device->open_lock, NULL);
    if (!(info->features & TORNADO_PL_HOST_MEMORY))
        device->plugin.buffer_import = NULL;
    device->target = target_of(device);
    device->public_info = (tornado_device_info){
        .id = device->id,
        .backend = device->plugin.name,
        .name = TERMINATED(info->name),
        .platform = TERMINATED(info->platform),
        .driver_version = TERMINATED(info->driver_version),
        .opencl_c_version = TERMINATED(info->language_version),
        .pci_address = TERMINATED(info->pci_address),
        .kind = kind_of(info->kind),
        .compute_units = info->compute_units,
        .global_memory_bytes = info->global_memory_bytes,
        .max_buffer_bytes = info->max_buffer_bytes,
        .local_memory_bytes = info->local_memory_bytes,
        .max_group_items = info->max_group_items,
        .max_local_size = {info->max_local_size[0], info->max_local_size[1], info->max_local_size[2]},
    };
}

const tornado_device_info *tornado_device_get_info(const tornado_device *device)
{
    return device ? &device->public_info : NULL;
}

/* Failing */

void device_note(tornado_device *device, tornado_pl_status status)
{
    if (status == TORNADO_PL_DEVICE_LOST)
        device->losses++;
}

tornado_status device_fail(tornado_device *device, tornado_pl_status status)
{
    device_note(device, status);
    if (status == TORNADO_PL_DEVICE_LOST)
        return fail(TORNADO_ERROR_DEVICE_LOST, "%s is lost: %s", device->id, plugin_error_text());
    return plugin_check(status, device->id);
}

/* Opening */

tornado_status device_check_fork(const tornado_device *device)
{
    return device->is_orphaned ? fail(TORNADO_ERROR_DEVICE_LOST, "%s: %s", device->id, orphan_reason)
                               : TORNADO_OK;
}

static tornado_status open_locked(void *argument)
{
    tornado_device *device = argument;
    TRY(exit_check_driver(device));
    excerpt schedule = environment("TORNADO_SCHEDULE");
    if (schedule.length && !is_word(schedule, "gpu"))
        return fail(TORNADO_ERROR_ARGUMENT, "TORNADO_SCHEDULE is \"%.*s\", but can only be \"gpu\" or empty",
                    (int)schedule.length, schedule.start);
    excerpt tiling = environment("TORNADO_TIME_TILING");
    if (tiling.length && device->target.time_tiling == JIT_WHERE_IT_PAYS && !says(tiling, true))
        return fail(TORNADO_ERROR_ARGUMENT,
                    "TORNADO_TIME_TILING is \"%.*s\", but can only be off, on or always", (int)tiling.length,
                    tiling.start);
    TRY(device_check(device, device->plugin.device_open(device->backend, device->plugin_index,
                                                        &device->handle, plugin_error())));
    exit_watch_driver(device);
    device->is_open = true;
    return TORNADO_OK;
}

tornado_status device_open(tornado_device *device)
{
    /* A driver that runs kernels on the host loads them on its own threads. */
    if (device->info.kind == TORNADO_PL_CPU && !(device->info.features & TORNADO_PL_HOST_MEMORY) &&
        caller_is_in_loader())
        return fail(TORNADO_ERROR_UNSUPPORTED,
                    "%s: its driver would hang while dlopen or dlclose runs a constructor or a destructor; "
                    "use the device \"cpu\" there",
                    device->id);
    lock_take(&device->open_lock);
    tornado_status status = device->is_open ? TORNADO_OK : call_sheltered(open_locked, device);
    lock_drop(&device->open_lock);
    return status;
}
