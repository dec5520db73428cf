/* NVIDIA GPUs, through the CUDA Driver API.
 *
 * We use each device's primary context, as the CUDA runtime does, and push it around every call. So any
 * thread may call, and whatever context the host program made current stays so. */
#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugins/ptx/prebuilt.h"
#include "plugins/ptx/ptx.h"

struct tornado_pl_backend {
    cuda_api api;
    void *library;
    int version;
    ptx_compiler *compiler;
};

struct tornado_pl_program {
    tornado_pl_device *device;
    cuda_module module;
    ptx_image image; /* if we compiled it */
};

struct tornado_pl_event {
    tornado_pl_device *device;
    cuda_event handle;
};

static tornado_pl_status status_of(unsigned result)
{
    switch (result) {
    case DRIVER_OUT_OF_MEMORY:
        return TORNADO_PL_OUT_OF_MEMORY;
    /* After any of these, every later call in the context fails too. */
    case DRIVER_DEINITIALIZED:
    case DRIVER_ECC_UNCORRECTABLE:
    case DRIVER_ILLEGAL_ADDRESS:
    case DRIVER_LAUNCH_TIMEOUT:
    case DRIVER_CONTEXT_IS_DESTROYED:
    case DRIVER_ASSERT:
    case DRIVER_HARDWARE_STACK_ERROR ... DRIVER_LAUNCH_FAILED:
        return TORNADO_PL_DEVICE_LOST;
    default:
        return TORNADO_PL_FAILED;
    }
}

tornado_pl_status ptx_check(const cuda_api *api, unsigned result, const char *call, tornado_pl_error *error)
{
    if (result == 0)
        return TORNADO_PL_OK;
    if (error) {
        const char *name = NULL, *text = NULL;
        api->cuGetErrorName(result, &name);
        api->cuGetErrorString(result, &text);
        pl_describe(error, "%s: %s (%s, %u)", call, text ? text : "failed", name ? name : "unknown", result);
    }
    return status_of(result);
}

/* Devices */

/* 0 if the driver won't say. */
static unsigned attribute(const cuda_api *api, int device, unsigned which)
{
    int value;
    return api->cuDeviceGetAttribute(&value, which, device) == 0 ? (unsigned)value : 0;
}

static int architecture_of(const cuda_api *api, int device)
{
    return (int)(attribute(api, device, ATTRIBUTE_MAJOR) * 10 + attribute(api, device, ATTRIBUTE_MINOR));
}

static void describe_pci(const cuda_api *api, int device, char *address, size_t capacity)
{
    snprintf(address, capacity, "%04x:%02x:%02x.0", attribute(api, device, ATTRIBUTE_PCI_DOMAIN) & 0xfffff,
             attribute(api, device, ATTRIBUTE_PCI_BUS) & 0xff,
             attribute(api, device, ATTRIBUTE_PCI_DEVICE) & 0xff);
}

static void backend_close(tornado_pl_backend *backend)
{
    ptx_compiler_close(backend->compiler);
    if (backend->library)
        dlclose(backend->library);
    free(backend);
}

static tornado_pl_status start_driver(tornado_pl_backend *backend, int *count, tornado_pl_error *error)
{
#define SYMBOL(result, name, ...) {#name, offsetof(cuda_api, name)},
    static const pl_symbol symbols[] = {CUDA_FUNCTIONS(SYMBOL)};
    cuda_api *api = &backend->api;
    char cause[256];
    backend->library = pl_library_open("libcuda.so.1", symbols, PL_COUNT(symbols), api,
                                       &(tornado_pl_error){cause, sizeof cause});
    if (!backend->library)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "no NVIDIA driver: %s", cause);
    if (CALL(api, error, cuInit, 0) || CALL(api, error, cuDriverGetVersion, &backend->version) ||
        CALL(api, error, cuDeviceGetCount, count))
        return TORNADO_PL_UNAVAILABLE;
    if (*count == 0)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "the NVIDIA driver reports no GPU");

    int oldest = INT_MAX;
    for (int i = 0, device; i < *count; i++)
        if (api->cuDeviceGet(&device, i) == 0 && architecture_of(api, device) < oldest)
            oldest = architecture_of(api, device);
    /* A driver loads the cubins of any toolkit up to its own major version. */
    return ptx_compiler_open(backend->version / 1000, oldest, &backend->compiler, error);
}

static tornado_pl_status backend_open(tornado_pl_backend **out, uint32_t *device_count,
                                      tornado_pl_error *error)
{
    tornado_pl_backend *backend = calloc(1, sizeof *backend);
    if (!backend)
        return pl_out_of_memory(error);
    int count = 0;
    tornado_pl_status status = start_driver(backend, &count, error);
    if (status != TORNADO_PL_OK) {
        backend_close(backend);
        return status;
    }
    *out = backend;
    *device_count = (uint32_t)count;
    return TORNADO_PL_OK;
}

static tornado_pl_status device_info(tornado_pl_backend *backend, uint32_t index, tornado_pl_device_info *out,
                                     tornado_pl_error *error)
{
    const cuda_api *api = &backend->api;
    tornado_pl_device_info info = {
        .kind = TORNADO_PL_GPU,
        .formats = TORNADO_PL_CUDA_C | TORNADO_PL_PTX | TORNADO_PL_BINARY,
        .features = TORNADO_PL_FP64 | TORNADO_PL_ATOMICS_64 | TORNADO_PL_EXACT_FP32,
        .platform = "NVIDIA CUDA",
        .efficient_copy_bytes = 1 << 20,
    };
    int device;
    size_t memory;
    if (CALL(api, error, cuDeviceGet, &device, (int)index) ||
        CALL(api, error, cuDeviceGetName, info.name, sizeof info.name - 1, device) ||
        CALL(api, error, cuDeviceTotalMem_v2, &memory, device))
        return TORNADO_PL_FAILED;

    snprintf(info.driver_version, sizeof info.driver_version, "CUDA %d.%d, NVRTC %d, sm_%d",
             backend->version / 1000, backend->version % 1000 / 10, ptx_compiler_release(backend->compiler),
             architecture_of(api, device));
    describe_pci(api, device, info.pci_address, sizeof info.pci_address);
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

static tornado_pl_status device_open(tornado_pl_backend *backend, uint32_t index, tornado_pl_device **out,
                                     tornado_pl_error *error)
{
    tornado_pl_device *device = malloc(sizeof *device);
    if (!device)
        return pl_out_of_memory(error);
    *device =
        (tornado_pl_device){.api = &backend->api, .compiler = backend->compiler, .meter = PTX_METER_INIT};
    device->can_inspect = ptx_inspector_open(&device->inspector);
    device->has_graphs = ptx_graphs_open(&device->graphs);
    tornado_pl_status status = CALL(device->api, error, cuDeviceGet, &device->handle, (int)index);
    if (status == TORNADO_PL_OK) {
        device->architecture = architecture_of(device->api, device->handle);
        describe_pci(device->api, device->handle, device->meter.pci_address,
                     sizeof device->meter.pci_address);
        status = CALL(device->api, error, cuDevicePrimaryCtxRetain, &device->context, device->handle);
    }
    *out = keep_if_ok(device, status);
    return status;
}

static void device_close(tornado_pl_device *device)
{
    ptx_meter_close(&device->meter);
    device->api->cuDevicePrimaryCtxRelease_v2(device->handle);
    free(device);
}

/* Buffers */

static tornado_pl_status buffer_alloc(tornado_pl_device *device, uint64_t bytes, uint32_t bank,
                                      tornado_pl_buffer **out, tornado_pl_error *error)
{
    (void)bank;
    tornado_pl_buffer *buffer = malloc(sizeof *buffer);
    if (!buffer)
        return pl_out_of_memory(error);
    tornado_pl_status status = CALL_IN_CONTEXT(device, error, cuMemAlloc_v2, &buffer->address, bytes);
    *out = keep_if_ok(buffer, status);
    return status;
}

static void buffer_free(tornado_pl_device *device, tornado_pl_buffer *buffer)
{
    CALL_IN_CONTEXT(device, NULL, cuMemFree_v2, buffer->address);
    free(buffer);
}

/* Programs */

static tornado_pl_status load_module(tornado_pl_program *program, const void *image, tornado_pl_error *error)
{
    char cause[256], log[4096] = "";
    unsigned options[] = {LOAD_ERROR_LOG, LOAD_ERROR_LOG_BYTES};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes the size in the pointer's place */
    void *values[] = {log, (void *)(sizeof log - 1)};
    tornado_pl_error failure = {cause, sizeof cause};
    tornado_pl_status status = CALL_IN_CONTEXT(program->device, &failure, cuModuleLoadDataEx,
                                               &program->module, image, PL_COUNT(options), options, values);
    if (status == TORNADO_PL_OK)
        return status;
    return pl_fail(error, status == TORNADO_PL_FAILED ? TORNADO_PL_COMPILE_FAILED : status, "%s\n%s", cause,
                   log);
}

static tornado_pl_status program_create(tornado_pl_device *device, const tornado_pl_source *source,
                                        tornado_pl_program **out, tornado_pl_error *error)
{
    if (!(source->format & (TORNADO_PL_CUDA_C | TORNADO_PL_PTX | TORNADO_PL_BINARY)))
        return pl_fail(error, TORNADO_PL_FAILED, "the ptx back end takes only CUDA C, PTX and its binaries");
    tornado_pl_program *program = malloc(sizeof *program);
    if (!program)
        return pl_out_of_memory(error);
    program->device = device;

    ptx_image image = {0};
    tornado_pl_status status = TORNADO_PL_OK;
    if (source->format == TORNADO_PL_CUDA_C)
        status = ptx_compile(device->compiler, source, device->architecture, &image, error);
    if (source->format == TORNADO_PL_BINARY)
        status = ptx_binary_check(source, error);
    if (status == TORNADO_PL_OK)
        status = load_module(program, image.bytes ? image.bytes : source->bytes, error);
    if (status == TORNADO_PL_OK)
        program->image = image;
    else
        free(image.bytes);
    *out = keep_if_ok(program, status);
    return status;
}

static void program_destroy(tornado_pl_program *program)
{
    CALL_IN_CONTEXT(program->device, NULL, cuModuleUnload, program->module);
    free(program->image.bytes);
    free(program);
}

static tornado_pl_status compiler_identity(tornado_pl_device *device, const tornado_pl_source *source,
                                           const tornado_pl_sink *to, tornado_pl_error *error)
{
    (void)source, (void)error;
    ptx_compiler_identify(device->compiler, to);
    to->put(to->context, &device->architecture, sizeof device->architecture);
    return TORNADO_PL_OK;
}

static tornado_pl_status program_save(tornado_pl_program *program, const tornado_pl_sink *to,
                                      tornado_pl_error *error)
{
    if (!program->image.bytes || program->image.is_ptx)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "NVRTC made no cubin of the program");
    to->put(to->context, program->image.bytes, program->image.byte_count);
    return TORNADO_PL_OK;
}

static tornado_pl_status find_function(tornado_pl_program *program, const char *name, cuda_function *function,
                                       tornado_pl_error *error)
{
    const tornado_pl_device *device = program->device;
    unsigned result = device->api->cuModuleGetFunction(function, program->module, name);
    const char *symbol =
        result && device->can_inspect ? ptx_mangled_name(&device->inspector, program->module, name) : NULL;
    if (symbol)
        result = device->api->cuModuleGetFunction(function, program->module, symbol);
    return ptx_check(device->api, result, "cuModuleGetFunction", error);
}

static tornado_pl_status kernel_get(tornado_pl_program *program, const char *name, tornado_pl_kernel **kernel,
                                    tornado_pl_error *error)
{
    char cause[256];
    tornado_pl_error failure = {cause, sizeof cause};
    cuda_function function = NULL;
    tornado_pl_status status =
        IN_CONTEXT(program->device, &failure, find_function(program, name, &function, &failure));
    if (status != TORNADO_PL_OK)
        return pl_fail(error, status, "can't get the kernel \"%s\": %s", name, cause);
    *kernel = (tornado_pl_kernel *)function;
    return TORNADO_PL_OK;
}

static tornado_pl_status kernel_info(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                     tornado_pl_kernel_info *info, tornado_pl_error *error)
{
    const tornado_pl_device *device = program->device;
    if (!device->can_inspect)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "the driver is older than CUDA 12.4");
    return IN_CONTEXT(device, error,
                      (ptx_describe_kernel(&device->inspector, (cuda_function)kernel, info), TORNADO_PL_OK));
}

static tornado_pl_status kernel_parameter(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                          uint32_t index, tornado_pl_parameter *parameter,
                                          tornado_pl_error *error)
{
    const tornado_pl_device *device = program->device;
    return IN_CONTEXT(
        device, error,
        (parameter->bytes = ptx_parameter_bytes(&device->inspector, (cuda_function)kernel, index),
         TORNADO_PL_OK));
}

/* Queues */

static tornado_pl_status queue_create(tornado_pl_device *device, tornado_pl_queue **out,
                                      tornado_pl_error *error)
{
    tornado_pl_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return pl_out_of_memory(error);
    queue->device = device;
    /* Non-blocking: it doesn't wait for the host program's work in the default stream. */
    tornado_pl_status status =
        CALL_IN_CONTEXT(device, error, cuStreamCreate, &queue->stream, STREAM_NON_BLOCKING);
    *out = keep_if_ok(queue, status);
    return status;
}

static void queue_destroy(tornado_pl_queue *queue)
{
    if (queue->mark)
        CALL_IN_CONTEXT(queue->device, NULL, cuEventDestroy_v2, queue->mark);
    CALL_IN_CONTEXT(queue->device, NULL, cuStreamDestroy_v2, queue->stream);
    free(queue->arguments.memory);
    free(queue);
}

static tornado_pl_status queue_finish(tornado_pl_queue *queue, tornado_pl_error *error)
{
    return CALL_IN_CONTEXT(queue->device, error, cuStreamSynchronize, queue->stream);
}

static tornado_pl_status queue_copy(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t to_offset,
                                    tornado_pl_buffer *from, uint64_t from_offset, uint64_t bytes,
                                    tornado_pl_error *error)
{
    return CALL_IN_CONTEXT(queue->device, error, cuMemcpyDtoDAsync_v2, to->address + to_offset,
                           from->address + from_offset, bytes, queue->stream);
}

static tornado_pl_status queue_fill(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                    uint8_t byte, uint64_t bytes, tornado_pl_error *error)
{
    return CALL_IN_CONTEXT(queue->device, error, cuMemsetD8Async, to->address + offset, byte, bytes,
                           queue->stream);
}

static cuda_address address_of(const tornado_pl_argument *argument)
{
    return argument->buffer ? argument->buffer->address + argument->offset : 0;
}

tornado_pl_status ptx_describe_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                      const tornado_pl_launch *launch, cuda_launch *described,
                                      tornado_pl_error *error)
{
    const uint64_t *groups = launch->groups;
    const uint32_t *local = launch->local_size;
    if ((groups[0] | groups[1] | groups[2]) > INT_MAX)
        return pl_fail(error, TORNADO_PL_FAILED, "a launch has more than %d groups along one axis", INT_MAX);

    size_t count = launch->argument_count;
    if (!pl_scratch_reserve(&queue->arguments, count * (sizeof(cuda_address) + sizeof(void *))))
        return pl_out_of_memory(error);
    cuda_address *addresses = queue->arguments.memory;
    void **values = count ? (void **)(addresses + count) : NULL;
    for (size_t i = 0; i < count; i++) {
        const tornado_pl_argument *argument = &launch->arguments[i];
        values[i] = argument->value ? (void *)argument->value : &addresses[i];
        if (!argument->value)
            addresses[i] = address_of(argument);
    }
    *described = (cuda_launch){
        .function = (cuda_function)kernel,
        .groups = {groups[0], groups[1], groups[2]},
        .local_size = {local[0], local[1], local[2]},
        .arguments = values,
    };
    return TORNADO_PL_OK;
}

static tornado_pl_status queue_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                      const tornado_pl_launch *launch, tornado_pl_error *error)
{
    cuda_launch l = {0};
    tornado_pl_status status = ptx_describe_launch(queue, kernel, launch, &l, error);
    if (status != TORNADO_PL_OK)
        return status;
    return CALL_IN_CONTEXT(queue->device, error, cuLaunchKernel, l.function, l.groups[0], l.groups[1],
                           l.groups[2], l.local_size[0], l.local_size[1], l.local_size[2], l.local_bytes,
                           queue->stream, l.arguments, NULL);
}

/* The CUDA runtime, and the libraries on top of it, use whichever context is current. */
static tornado_pl_status call_native(tornado_pl_queue *queue, const tornado_pl_argument *arguments,
                                     uint32_t count, tornado_pl_native_function *function, void *data,
                                     tornado_pl_error *error)
{
    if (!pl_scratch_reserve(&queue->arguments, count * sizeof(void *)))
        return pl_out_of_memory(error);
    void **values = queue->arguments.memory;
    for (uint32_t i = 0; i < count; i++)
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the libraries take a device's address as a pointer */
        values[i] = arguments[i].value ? (void *)arguments[i].value : (void *)address_of(&arguments[i]);
    const tornado_pl_device *device = queue->device;
    return IN_CONTEXT(device, error, (function(data, queue->stream, device->context, values), TORNADO_PL_OK));
}

/* Events */

static void event_destroy(tornado_pl_event *event)
{
    if (event->handle)
        CALL_IN_CONTEXT(event->device, NULL, cuEventDestroy_v2, event->handle);
    free(event);
}

static tornado_pl_status event_record(tornado_pl_queue *queue, tornado_pl_event **out,
                                      tornado_pl_error *error)
{
    tornado_pl_event *event = calloc(1, sizeof *event);
    if (!event)
        return pl_out_of_memory(error);
    event->device = queue->device;
    tornado_pl_status status = CALL_IN_CONTEXT(queue->device, error, cuEventCreate, &event->handle, 0);
    if (status == TORNADO_PL_OK)
        status = CALL_IN_CONTEXT(queue->device, error, cuEventRecord, event->handle, queue->stream);
    if (status == TORNADO_PL_OK)
        *out = event;
    else
        event_destroy(event);
    return status;
}

static tornado_pl_status event_elapsed(tornado_pl_event *start, tornado_pl_event *end, uint64_t *nanoseconds,
                                       tornado_pl_error *error)
{
    float milliseconds = 0;
    tornado_pl_status status =
        CALL_IN_CONTEXT(start->device, error, cuEventElapsedTime, &milliseconds, start->handle, end->handle);
    *nanoseconds = milliseconds > 0 ? (uint64_t)(milliseconds * 1e6) : 0;
    return status;
}

/* Extensions */

static tornado_pl_status power_read(tornado_pl_device *device, uint32_t *milliwatts, tornado_pl_error *error)
{
    return ptx_meter_read(&device->meter, milliwatts, error);
}

static const void *extension(const char *name)
{
    static const tornado_pl_power power = {sizeof power, power_read};
    return strcmp(name, TORNADO_PL_POWER) == 0 ? &power : NULL;
}

const tornado_plugin *tornado_plugin_entry(void)
{
    static const tornado_plugin plugin = {
        .size = sizeof plugin,
        .abi_major = TORNADO_PLUGIN_ABI_MAJOR,
        .abi_minor = TORNADO_PLUGIN_ABI_MINOR,
        .name = "ptx",
        .priority = 300,
        .open = backend_open,
        .close = backend_close,
        .device_info = device_info,
        .device_open = device_open,
        .device_close = device_close,
        .buffer_alloc = buffer_alloc,
        .buffer_free = buffer_free,
        .program_create = program_create,
        .program_destroy = program_destroy,
        .kernel_get = kernel_get,
        .queue_create = queue_create,
        .queue_destroy = queue_destroy,
        .queue_finish = queue_finish,
        .write = ptx_queue_write,
        .read = ptx_queue_read,
        .launch = queue_launch,
        .event_record = event_record,
        .event_elapsed = event_elapsed,
        .event_destroy = event_destroy,
        .copy = queue_copy,
        .fill = queue_fill,
        .extension = extension,
        .kernel_info = kernel_info,
        .kernel_parameter = kernel_parameter,
        .call_native = call_native,
        .compiler_identity = compiler_identity,
        .program_save = program_save,
        .recording_create = ptx_recording_create,
        .recording_destroy = ptx_recording_destroy,
        .recording_set = ptx_recording_set,
        .replay = ptx_replay,
        .host_pin = ptx_host_pin,
        .host_unpin = ptx_host_unpin,
        .queue_follow = ptx_queue_follow,
    };
    return &plugin;
}
