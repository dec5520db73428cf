/* Finds, describes and opens the devices of every Level Zero driver. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "plugins/spirv/level_zero/level_zero.h"

enum {
    MAX_DRIVERS = 16,
    MAX_DEVICES = 128,
    MAX_MEMORIES = 16,
    MAX_QUEUE_GROUPS = 16,
};

struct tornado_pl_backend {
    level_zero_api api;
    void *library;
    level_zero_found devices[MAX_DEVICES];
    uint32_t device_count;
};

/* Describing */

static tornado_pl_device_kind kind_of(ze_device_type_t type)
{
    if (type == ZE_DEVICE_TYPE_GPU)
        return TORNADO_PL_GPU;
    return type == ZE_DEVICE_TYPE_CPU ? TORNADO_PL_CPU : TORNADO_PL_ACCELERATOR;
}

static tornado_pl_status describe_device(const level_zero_api *api, level_zero_found *device,
                                         tornado_pl_error *error)
{
    ze_api_version_t version;
    ze_driver_properties_t driver = {.stype = ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES};
    PL_TRY(ZE_CALL(api, error, zeDriverGetApiVersion, device->driver, &version));
    PL_TRY(ZE_CALL(api, error, zeDriverGetProperties, device->driver, &driver));
    /* The stype picks the timer's unit. The older one, whole nanoseconds a tick, is rounded. */
    bool in_hertz = version >= ZE_API_VERSION_1_2;
    ze_device_properties_t about = {.stype = in_hertz ? ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2
                                                      : ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    PL_TRY(ZE_CALL(api, error, zeDeviceGetProperties, device->handle, &about));
    double resolution = (double)about.timerResolution;
    device->tick_ns = in_hertz && about.timerResolution ? 1e9 / resolution : resolution;
    device->tick_mask =
        about.timestampValidBits < 64 ? (UINT64_C(1) << about.timestampValidBits) - 1 : UINT64_MAX;

    tornado_pl_device_info *info = &device->info;
    info->kind = kind_of(about.type);
    /* A size must be less than it, and the core allocates whole words. */
    info->max_buffer_bytes = about.maxMemAllocSize - sizeof(uint32_t);
    /* A sub-slice is what runs a work-group, as a multiprocessor does. */
    info->compute_units = MAX(about.numSlices * about.numSubslicesPerSlice, 1);
    snprintf(info->name, sizeof info->name, "%.*s", (int)sizeof info->name - 1, about.name);
    snprintf(info->platform, sizeof info->platform, "Level Zero");
    snprintf(info->driver_version, sizeof info->driver_version, "%#x, API %u.%u", driver.driverVersion,
             (unsigned)ZE_MAJOR_VERSION(version), (unsigned)ZE_MINOR_VERSION(version));
    return TORNADO_PL_OK;
}

static tornado_pl_status describe_compiler(const level_zero_api *api, level_zero_found *device,
                                           tornado_pl_error *error)
{
    ze_device_module_properties_t module = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES};
    PL_TRY(ZE_CALL(api, error, zeDeviceGetModuleProperties, device->handle, &module));
    if (!module.spirvVersionSupported)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "%s takes no SPIR-V", device->info.name);
    device->rounds_correctly = module.fp32flags & ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT;
    device->info.formats = TORNADO_PL_SPIRV | TORNADO_PL_BINARY;
    if (module.flags & ZE_DEVICE_MODULE_FLAG_FP64)
        device->info.features |= TORNADO_PL_FP64;
    if (module.flags & ZE_DEVICE_MODULE_FLAG_INT64_ATOMICS)
        device->info.features |= TORNADO_PL_ATOMICS_64;
    if (!(module.fp32flags & ZE_DEVICE_FP_FLAG_DENORM))
        device->info.features |= TORNADO_PL_FLUSHES_DENORMALS;
    else if (device->rounds_correctly)
        device->info.features |= TORNADO_PL_EXACT_FP32;
    return TORNADO_PL_OK;
}

static tornado_pl_status describe_grid(const level_zero_api *api, level_zero_found *device,
                                       tornado_pl_error *error)
{
    ze_device_compute_properties_t compute = {.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
    PL_TRY(ZE_CALL(api, error, zeDeviceGetComputeProperties, device->handle, &compute));
    const uint32_t sizes[] = {compute.maxGroupSizeX, compute.maxGroupSizeY, compute.maxGroupSizeZ};
    const uint32_t counts[] = {compute.maxGroupCountX, compute.maxGroupCountY, compute.maxGroupCountZ};
    tornado_pl_device_info *info = &device->info;
    info->max_group_items = compute.maxTotalGroupSize;
    info->local_memory_bytes = compute.maxSharedLocalMemory;
    for (int axis = 0; axis < 3; axis++) {
        info->max_local_size[axis] = sizes[axis];
        info->max_groups[axis] = counts[axis];
    }
    return TORNADO_PL_OK;
}

static tornado_pl_status describe_memory(const level_zero_api *api, level_zero_found *device,
                                         tornado_pl_error *error)
{
    ze_device_memory_properties_t memories[MAX_MEMORIES];
    uint32_t count = MAX_MEMORIES;
    for (uint32_t i = 0; i < count; i++)
        memories[i] = (ze_device_memory_properties_t){.stype = ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES};
    PL_TRY(ZE_CALL(api, error, zeDeviceGetMemoryProperties, device->handle, &count, memories));
    /* Buffers come from the first. A device that lists none works in the host's memory. */
    tornado_pl_device_info *info = &device->info;
    info->global_memory_bytes = count ? memories[0].totalSize : info->max_buffer_bytes;
    info->max_buffer_bytes = MIN(info->max_buffer_bytes, info->global_memory_bytes);
    return TORNADO_PL_OK;
}

static void describe_pci(const level_zero_api *api, level_zero_found *device)
{
    ze_pci_ext_properties_t pci = {.stype = ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES};
    if (api->zeDevicePciGetPropertiesExt &&
        api->zeDevicePciGetPropertiesExt(device->handle, &pci) == ZE_RESULT_SUCCESS)
        pl_set_pci_address(&device->info, pci.address.domain, pci.address.bus, pci.address.device,
                           pci.address.function);
}

static tornado_pl_status find_queue_group(const level_zero_api *api, level_zero_found *device,
                                          tornado_pl_error *error)
{
    const uint32_t wanted =
        ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    ze_command_queue_group_properties_t groups[MAX_QUEUE_GROUPS];
    uint32_t count = MAX_QUEUE_GROUPS;
    for (uint32_t i = 0; i < count; i++)
        groups[i] =
            (ze_command_queue_group_properties_t){.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
    PL_TRY(ZE_CALL(api, error, zeDeviceGetCommandQueueGroupProperties, device->handle, &count, groups));
    for (device->queue_group = 0; device->queue_group < count; device->queue_group++)
        if ((groups[device->queue_group].flags & wanted) == wanted)
            return TORNADO_PL_OK;
    return pl_fail(error, TORNADO_PL_UNAVAILABLE, "%s has no queue that both computes and copies",
                   device->info.name);
}

static tornado_pl_status describe(const level_zero_api *api, level_zero_found *device,
                                  tornado_pl_error *error)
{
    PL_TRY(describe_device(api, device, error));
    PL_TRY(describe_compiler(api, device, error));
    PL_TRY(describe_grid(api, device, error));
    PL_TRY(describe_memory(api, device, error));
    describe_pci(api, device);
    return find_queue_group(api, device, error);
}

tornado_pl_status level_zero_device_info(tornado_pl_backend *backend, uint32_t index,
                                         tornado_pl_device_info *info, tornado_pl_error *error)
{
    (void)error;
    pl_return_info(info, &backend->devices[index].info);
    return TORNADO_PL_OK;
}

/* Finding */

/* One broken driver or device must not hide the others, so a failure only leaves its cause. */
static void add_devices(tornado_pl_backend *backend, ze_driver_handle_t driver, tornado_pl_error *cause)
{
    ze_device_handle_t handles[MAX_DEVICES];
    uint32_t count = MAX_DEVICES;
    if (ZE_CALL(&backend->api, cause, zeDeviceGet, driver, &count, handles) != TORNADO_PL_OK)
        return;
    for (uint32_t i = 0; i < count && backend->device_count < MAX_DEVICES; i++) {
        level_zero_found device = {.driver = driver, .handle = handles[i]};
        if (describe(&backend->api, &device, cause) == TORNADO_PL_OK)
            backend->devices[backend->device_count++] = device;
    }
}

static tornado_pl_status find_devices(tornado_pl_backend *backend, tornado_pl_error *error)
{
#define SYMBOL(name) PL_SYMBOL(level_zero_api, name)
    static const pl_symbol symbols[] = {LEVEL_ZERO_FUNCTIONS(SYMBOL)};
    level_zero_api *api = &backend->api;
    char text[256] = "its drivers list none";
    tornado_pl_error cause = {text, sizeof text};
    backend->library = pl_library_open("libze_loader.so.1", symbols, PL_COUNT(symbols), api, &cause);
    if (!backend->library)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "no Level Zero loader: %s", text);
    api->zeDevicePciGetPropertiesExt = dlsym(backend->library, "zeDevicePciGetPropertiesExt");

    /* After a failure here, any other call may crash in a driver that the loader has unloaded. */
    if (ZE_CALL(api, &cause, zeInit, 0) != TORNADO_PL_OK)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "no Level Zero driver found a device (%s)", text);

    ze_driver_handle_t drivers[MAX_DRIVERS];
    uint32_t count = 0;
    PL_TRY(ZE_CALL(api, error, zeDriverGet, &count, NULL));
    count = MIN(count, MAX_DRIVERS);
    PL_TRY(ZE_CALL(api, error, zeDriverGet, &count, drivers));
    for (uint32_t i = 0; i < count; i++)
        add_devices(backend, drivers[i], &cause);
    if (!backend->device_count)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "no Level Zero device is usable (%s)", text);
    return TORNADO_PL_OK;
}

tornado_pl_status level_zero_open(tornado_pl_backend **out, uint32_t *device_count, tornado_pl_error *error)
{
    tornado_pl_backend *backend = calloc(1, sizeof *backend);
    if (!backend)
        return pl_out_of_memory(error);
    tornado_pl_status status = find_devices(backend, error);
    *device_count = backend->device_count;
    if (status == TORNADO_PL_OK)
        *out = backend;
    else
        level_zero_close(backend);
    return status;
}

void level_zero_close(tornado_pl_backend *backend)
{
    if (backend->library)
        dlclose(backend->library);
    free(backend);
}

/* Opening */

tornado_pl_status level_zero_device_open(tornado_pl_backend *backend, uint32_t index, tornado_pl_device **out,
                                         tornado_pl_error *error)
{
    tornado_pl_device *device = malloc(sizeof *device);
    if (!device)
        return pl_out_of_memory(error);
    *device = (tornado_pl_device){
        .base = {&level_zero_table},
        .api = &backend->api,
        .found = &backend->devices[index],
        .events_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    for (size_t i = 0; i < sizeof device->patterns; i++)
        device->patterns[i] = i;
    ze_context_desc_t context = {.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC};
    tornado_pl_status status =
        ZE_CALL(device->api, error, zeContextCreate, device->found->driver, &context, &device->context);
    *out = pl_keep_if_ok(device, status);
    return status;
}

void level_zero_device_close(tornado_pl_device *device)
{
    level_zero_free_events(device);
    device->api->zeContextDestroy(device->context);
    pthread_mutex_destroy(&device->events_lock);
    free(device);
}
