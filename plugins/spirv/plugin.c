/* Devices that take SPIR-V, whichever API drives them. Each API has a table of slots of its own, and this
 * file lists their devices as one back end and passes each call on. */
#include <stdlib.h>
#include <string.h>

#include "plugins/common/opencl/table.h"
#include "plugins/spirv/level_zero/table.h"
#include "plugins/spirv/module.h"

/* In order of preference. */
static const struct {
    const tornado_plugin *table;
    tornado_pl_status (*open)(tornado_pl_backend **backend, uint32_t *device_count, tornado_pl_error *error);
} apis[] = {
    {&level_zero_table, level_zero_open},
    {&opencl_table, opencl_open_for_spirv},
};

enum {
    API_COUNT = PL_COUNT(apis),
    MAX_DEVICES = 256,
};

typedef struct listed_device {
    size_t api;
    uint32_t index; /* among those of its API */
    tornado_pl_device_info info;
} listed_device;

struct tornado_pl_backend {
    tornado_pl_backend *opened[API_COUNT]; /* NULL where an API is absent */
    listed_device devices[MAX_DEVICES];
    uint32_t device_count;
};

/* Devices */

/* Listed twice, one GPU would count as two when work is spread over the back end. */
static bool has_better_api(const tornado_pl_backend *backend, const listed_device *device)
{
    const char *address = device->info.pci_address;
    for (uint32_t i = 0; *address && i < backend->device_count; i++)
        if (backend->devices[i].api != device->api &&
            strcmp(backend->devices[i].info.pci_address, address) == 0)
            return true;
    return false;
}

static void add_devices(tornado_pl_backend *backend, size_t api, tornado_pl_error *error)
{
    tornado_pl_backend *opened;
    uint32_t count;
    if (apis[api].open(&opened, &count, error) != TORNADO_PL_OK)
        return;
    backend->opened[api] = opened;
    for (uint32_t index = 0; index < count && backend->device_count < MAX_DEVICES; index++) {
        listed_device device = {.api = api, .index = index, .info.size = sizeof device.info};
        if (apis[api].table->device_info(opened, index, &device.info, error) == TORNADO_PL_OK &&
            !has_better_api(backend, &device))
            backend->devices[backend->device_count++] = device;
    }
}

static void backend_close(tornado_pl_backend *backend)
{
    for (size_t api = 0; api < API_COUNT; api++)
        if (backend->opened[api])
            apis[api].table->close(backend->opened[api]);
    free(backend);
}

static tornado_pl_status backend_open(tornado_pl_backend **out, uint32_t *device_count,
                                      tornado_pl_error *error)
{
    tornado_pl_backend *backend = calloc(1, sizeof *backend);
    if (!backend)
        return pl_out_of_memory(error);
    char causes[API_COUNT][384] = {""};
    for (size_t api = 0; api < API_COUNT; api++)
        add_devices(backend, api, &(tornado_pl_error){causes[api], sizeof causes[api]});
    if (!backend->device_count) {
        backend_close(backend);
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "%s, and %s", causes[0], causes[1]);
    }
    *out = backend;
    *device_count = backend->device_count;
    return TORNADO_PL_OK;
}

static tornado_pl_status device_info(tornado_pl_backend *backend, uint32_t index,
                                     tornado_pl_device_info *info, tornado_pl_error *error)
{
    (void)error;
    pl_return_info(info, &backend->devices[index].info);
    return TORNADO_PL_OK;
}

static tornado_pl_status device_open(tornado_pl_backend *backend, uint32_t index, tornado_pl_device **out,
                                     tornado_pl_error *error)
{
    const listed_device *device = &backend->devices[index];
    return apis[device->api].table->device_open(backend->opened[device->api], device->index, out, error);
}

/* Slots that the object's own API serves */

static const tornado_plugin *table_of(const void *object)
{
    return ((const pl_handle *)object)->table;
}

static void device_close(tornado_pl_device *device)
{
    table_of(device)->device_close(device);
}

static tornado_pl_status buffer_alloc(tornado_pl_device *device, uint64_t bytes, uint32_t bank,
                                      tornado_pl_buffer **buffer, tornado_pl_error *error)
{
    return table_of(device)->buffer_alloc(device, bytes, bank, buffer, error);
}

static void buffer_free(tornado_pl_device *device, tornado_pl_buffer *buffer)
{
    table_of(device)->buffer_free(device, buffer);
}

static tornado_pl_status program_create(tornado_pl_device *device, const tornado_pl_source *source,
                                        tornado_pl_program **program, tornado_pl_error *error)
{
    tornado_pl_status status = TORNADO_PL_OK;
    if (source->format == TORNADO_PL_SPIRV)
        status = spirv_module_check(source->bytes, source->byte_count, error);
    else if (source->format != TORNADO_PL_BINARY)
        status =
            pl_fail(error, TORNADO_PL_FAILED, "the spirv back end takes only SPIR-V and device binaries");
    return status == TORNADO_PL_OK ? table_of(device)->program_create(device, source, program, error)
                                   : status;
}

static void program_destroy(tornado_pl_program *program)
{
    table_of(program)->program_destroy(program);
}

static tornado_pl_status kernel_get(tornado_pl_program *program, const char *name, tornado_pl_kernel **kernel,
                                    tornado_pl_error *error)
{
    return table_of(program)->kernel_get(program, name, kernel, error);
}

static tornado_pl_status kernel_info(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                     tornado_pl_kernel_info *info, tornado_pl_error *error)
{
    return table_of(program)->kernel_info(program, kernel, info, error);
}

static tornado_pl_status kernel_parameter(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                          uint32_t index, tornado_pl_parameter *parameter,
                                          tornado_pl_error *error)
{
    return table_of(program)->kernel_parameter(program, kernel, index, parameter, error);
}

static tornado_pl_status queue_create(tornado_pl_device *device, tornado_pl_queue **queue,
                                      tornado_pl_error *error)
{
    return table_of(device)->queue_create(device, queue, error);
}

static void queue_destroy(tornado_pl_queue *queue)
{
    table_of(queue)->queue_destroy(queue);
}

static tornado_pl_status queue_finish(tornado_pl_queue *queue, tornado_pl_error *error)
{
    return table_of(queue)->queue_finish(queue, error);
}

static tornado_pl_status queue_write(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                     const void *from, uint64_t bytes, tornado_pl_error *error)
{
    return table_of(queue)->write(queue, to, offset, from, bytes, error);
}

static tornado_pl_status queue_read(tornado_pl_queue *queue, void *to, tornado_pl_buffer *from,
                                    uint64_t offset, uint64_t bytes, tornado_pl_error *error)
{
    return table_of(queue)->read(queue, to, from, offset, bytes, error);
}

static tornado_pl_status queue_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                      const tornado_pl_launch *launch, tornado_pl_error *error)
{
    return table_of(queue)->launch(queue, kernel, launch, error);
}

static tornado_pl_status queue_copy(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t to_offset,
                                    tornado_pl_buffer *from, uint64_t from_offset, uint64_t bytes,
                                    tornado_pl_error *error)
{
    return table_of(queue)->copy(queue, to, to_offset, from, from_offset, bytes, error);
}

static tornado_pl_status queue_fill(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                    uint8_t byte, uint64_t bytes, tornado_pl_error *error)
{
    return table_of(queue)->fill(queue, to, offset, byte, bytes, error);
}

static tornado_pl_status event_record(tornado_pl_queue *queue, tornado_pl_event **event,
                                      tornado_pl_error *error)
{
    return table_of(queue)->event_record(queue, event, error);
}

static tornado_pl_status event_elapsed(tornado_pl_event *start, tornado_pl_event *end, uint64_t *nanoseconds,
                                       tornado_pl_error *error)
{
    return table_of(start)->event_elapsed(start, end, nanoseconds, error);
}

static void event_destroy(tornado_pl_event *event)
{
    table_of(event)->event_destroy(event);
}

static tornado_pl_status call_native(tornado_pl_queue *queue, const tornado_pl_argument *arguments,
                                     uint32_t count, tornado_pl_native_function *function, void *data,
                                     tornado_pl_error *error)
{
    return table_of(queue)->call_native(queue, arguments, count, function, data, error);
}

const tornado_plugin *tornado_plugin_entry(void)
{
    static const tornado_plugin plugin = {
        .size = sizeof plugin,
        .abi_major = TORNADO_PLUGIN_ABI_MAJOR,
        .abi_minor = TORNADO_PLUGIN_ABI_MINOR,
        .name = "spirv",
        .priority = 200,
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
        .write = queue_write,
        .read = queue_read,
        .launch = queue_launch,
        .event_record = event_record,
        .event_elapsed = event_elapsed,
        .event_destroy = event_destroy,
        .copy = queue_copy,
        .fill = queue_fill,
        .kernel_info = kernel_info,
        .kernel_parameter = kernel_parameter,
        .call_native = call_native,
    };
    return &plugin;
}
