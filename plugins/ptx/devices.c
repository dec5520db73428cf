/* Starts the driver, and finds, describes and opens the GPUs. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

#include "plugins/ptx/ptx.h"

struct tornado_pl_backend {
    cuda_api api;
    void *library;
    int version;
    ptx_gpu *gpus;
    uint32_t gpu_count;
};

/* 0 if the driver won't say. */
static unsigned attribute(const cuda_api *api, int device, unsigned which)
{
    int value;
    return api->cuDeviceGetAttribute(&value, which, device) == 0 ? (unsigned)value : 0;
}

/* Finding */

static tornado_pl_status start_driver(tornado_pl_backend *backend, tornado_pl_error *error)
{
#define SYMBOL(result, name, ...) PL_SYMBOL(cuda_api, name)
    static const pl_symbol symbols[] = {CUDA_FUNCTIONS(SYMBOL)};
    static const pl_symbol of_12_0[] = {CUDA_12_0_FUNCTIONS(SYMBOL)};
    static const pl_symbol of_12_4[] = {CUDA_12_4_FUNCTIONS(SYMBOL)};
    cuda_api *api = &backend->api;
    char cause[256];
    backend->library = pl_library_open("libcuda.so.1", symbols, PL_COUNT(symbols), api,
                                       &(tornado_pl_error){cause, sizeof cause});
    if (!backend->library)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "no NVIDIA driver: %s", cause);
    api->has_12_0 = !pl_library_fill(backend->library, of_12_0, PL_COUNT(of_12_0), api);
    api->has_12_4 = !pl_library_fill(backend->library, of_12_4, PL_COUNT(of_12_4), api);

    unsigned result = api->cuInit(0);
    Dl_info stub;
    if (result == DRIVER_IS_A_STUB && dladdr((void *)api->cuInit, &stub))
        return pl_fail(error, TORNADO_PL_UNAVAILABLE,
                       "%s is the toolkit's stub, which is only for linking: take its folder out of "
                       "LD_LIBRARY_PATH and the program's run path",
                       stub.dli_fname);
    if (result == DRIVER_NOT_INITIALIZED)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE,
                       "cuInit: the driver can't start, as happens after a fork if the parent has used CUDA");
    if (ptx_check(api, result, "cuInit", error) || CALL(api, error, cuDriverGetVersion, &backend->version))
        return TORNADO_PL_UNAVAILABLE;
    return TORNADO_PL_OK;
}

static tornado_pl_status add_gpu(tornado_pl_backend *backend, int ordinal, tornado_pl_error *error)
{
    const cuda_api *api = &backend->api;
    ptx_gpu *gpu = &backend->gpus[backend->gpu_count];
    PL_TRY(CALL(api, error, cuDeviceGet, &gpu->handle, ordinal));
    gpu->architecture = (int)(attribute(api, gpu->handle, ATTRIBUTE_MAJOR) * 10 +
                              attribute(api, gpu->handle, ATTRIBUTE_MINOR));
    /* A driver loads the cubins of any toolkit up to its own major version. */
    PL_TRY(ptx_compiler_open(backend->version / 1000, gpu->architecture, &gpu->compiler, error));
    backend->gpu_count++;
    return TORNADO_PL_OK;
}

static tornado_pl_status find_gpus(tornado_pl_backend *backend, tornado_pl_error *error)
{
    int count;
    if (CALL(&backend->api, error, cuDeviceGetCount, &count))
        return TORNADO_PL_UNAVAILABLE;
    if (count == 0)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "the NVIDIA driver reports no GPU");
    backend->gpus = calloc(count, sizeof *backend->gpus);
    if (!backend->gpus)
        return pl_out_of_memory(error);
    /* One that is too old for every NVRTC here must not hide the others. */
    for (int i = 0; i < count; i++)
        if (add_gpu(backend, i, error) == TORNADO_PL_OUT_OF_MEMORY)
            return TORNADO_PL_OUT_OF_MEMORY;
    return backend->gpu_count ? TORNADO_PL_OK : TORNADO_PL_UNAVAILABLE;
}

tornado_pl_status ptx_open(tornado_pl_backend **out, uint32_t *device_count, tornado_pl_error *error)
{
    tornado_pl_backend *backend = calloc(1, sizeof *backend);
    if (!backend)
        return pl_out_of_memory(error);
    tornado_pl_status status = start_driver(backend, error) ?: find_gpus(backend, error);
    if (status != TORNADO_PL_OK) {
        ptx_close(backend);
        return status;
    }
    *out = backend;
    *device_count = backend->gpu_count;
    return TORNADO_PL_OK;
}

void ptx_close(tornado_pl_backend *backend)
{
    for (uint32_t i = 0; i < backend->gpu_count; i++)
        ptx_compiler_close(backend->gpus[i].compiler);
    if (backend->library)
        dlclose(backend->library);
    free(backend->gpus);
    free(backend);
}

/* Describing */

static void describe_pci(const cuda_api *api, int device, tornado_pl_device_info *info)
{
    pl_set_pci_address(info, attribute(api, device, ATTRIBUTE_PCI_DOMAIN),
                       attribute(api, device, ATTRIBUTE_PCI_BUS),
                       attribute(api, device, ATTRIBUTE_PCI_DEVICE), 0);
}

tornado_pl_status ptx_device_info(tornado_pl_backend *backend, uint32_t index, tornado_pl_device_info *out,
                                  tornado_pl_error *error)
{
    const cuda_api *api = &backend->api;
    const ptx_gpu *gpu = &backend->gpus[index];
    tornado_pl_device_info info = {
        .kind = TORNADO_PL_GPU,
        .formats = TORNADO_PL_CUDA_C | TORNADO_PL_PTX | TORNADO_PL_BINARY,
        .features = TORNADO_PL_FP64 | TORNADO_PL_ATOMICS_64 | TORNADO_PL_EXACT_FP32,
        .platform = "NVIDIA CUDA",
        .efficient_copy_bytes = 1 << 20,
    };
    int device = gpu->handle;
    size_t memory;
    PL_TRY(CALL(api, error, cuDeviceGetName, info.name, sizeof info.name - 1, device));
    PL_TRY(CALL(api, error, cuDeviceTotalMem_v2, &memory, device));

    snprintf(info.driver_version, sizeof info.driver_version, "CUDA %d.%d, NVRTC %d, sm_%d",
             backend->version / 1000, backend->version % 1000 / 10, ptx_compiler_release(gpu->compiler),
             gpu->architecture);
    describe_pci(api, device, &info);
    info.global_memory_bytes = info.max_buffer_bytes = memory;
    info.local_memory_bytes = attribute(api, device, ATTRIBUTE_LOCAL_MEMORY);
    info.max_group_items = attribute(api, device, ATTRIBUTE_GROUP_ITEMS);
    info.compute_units = attribute(api, device, ATTRIBUTE_MULTIPROCESSORS);
    info.subgroup_size = attribute(api, device, ATTRIBUTE_WARP_SIZE);
    for (unsigned axis = 0; axis < 3; axis++) {
        info.max_local_size[axis] = attribute(api, device, ATTRIBUTE_LOCAL_SIZE_X + axis);
        info.max_groups[axis] = attribute(api, device, ATTRIBUTE_GROUPS_X + axis);
    }
    pl_return_info(out, &info);
    return TORNADO_PL_OK;
}

/* Opening */

tornado_pl_status ptx_device_open(tornado_pl_backend *backend, uint32_t index, tornado_pl_device **out,
                                  tornado_pl_error *error)
{
    tornado_pl_device *device = malloc(sizeof *device);
    if (!device)
        return pl_out_of_memory(error);
    const cuda_api *api = &backend->api;
    *device = (tornado_pl_device){.api = api, .gpu = &backend->gpus[index], .meter = PTX_METER_INIT};
    tornado_pl_status status =
        CALL(api, error, cuDevicePrimaryCtxRetain, &device->context, device->gpu->handle);
    if (status == TORNADO_PL_OK && api->has_12_0)
        api->cuCtxGetId(device->context, &device->context_id);
    *out = pl_keep_if_ok(device, status);
    return status;
}

void ptx_device_close(tornado_pl_device *device)
{
    ptx_meter_close(&device->meter);
    device->api->cuDevicePrimaryCtxRelease_v2(device->gpu->handle);
    free(device);
}

/* Extensions */

static tornado_pl_status power_read(tornado_pl_device *device, uint32_t *milliwatts, tornado_pl_error *error)
{
    tornado_pl_device_info info;
    describe_pci(device->api, device->gpu->handle, &info);
    return ptx_meter_read(&device->meter, info.pci_address, milliwatts, error);
}

const void *ptx_extension(const char *name)
{
    static const tornado_pl_power power = {sizeof power, power_read};
    return strcmp(name, TORNADO_PL_POWER) == 0 ? &power : NULL;
}
