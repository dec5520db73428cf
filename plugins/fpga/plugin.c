/* AMD's FPGAs, through XRT. A queue is its device, as it never holds a command. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "plugins/fpga/fpga.h"
#include "plugins/fpga/vitis.h"

struct tornado_pl_backend {
    xrt_api xrt;
};

/* The process's end. XRT's destructors crash on handles that are still open, so we close ours before them. */

static pthread_mutex_t open_devices_lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, tornado_pl_device) open_devices;

static void shut_down(tornado_pl_device *device)
{
    while (!LIST_EMPTY(&device->placed))
        fpga_abandon(device, LIST_FIRST(&device->placed));
    fpga_unload(device);
    if (device->handle)
        device->xrt->DeviceClose(device->handle);
    device->handle = NULL;
}

static void shut_down_all(void)
{
    pthread_mutex_lock(&open_devices_lock);
    for (tornado_pl_device *device = LIST_FIRST(&open_devices); device; device = LIST_NEXT(device, link))
        /* A kernel that never ends must not keep the process alive. */
        if (pthread_mutex_trylock(&device->lock) == 0) {
            shut_down(device);
            pthread_mutex_unlock(&device->lock);
        }
    pthread_mutex_unlock(&open_devices_lock);
}

/* Handlers run in reverse order, and XRT adds its own as it first uses each part of itself. So this follows
 * the opening of a device, and again the first use of a kernel. */
static void shut_down_before_xrt(void)
{
    (void)atexit(shut_down_all);
}

/* Takes the lock, unless it fails. */
static tornado_pl_status enter(tornado_pl_device *device, tornado_pl_error *error)
{
    pthread_mutex_lock(&device->lock);
    if (device->handle)
        return TORNADO_PL_OK;
    pthread_mutex_unlock(&device->lock);
    return pl_fail(error, TORNADO_PL_DEVICE_LOST, "the process is exiting, and XRT has been closed");
}

static tornado_pl_status leave(tornado_pl_device *device, tornado_pl_status status)
{
    pthread_mutex_unlock(&device->lock);
    return status;
}

/* Devices */

static void backend_close(tornado_pl_backend *backend)
{
    xrt_close(&backend->xrt);
    free(backend);
}

static tornado_pl_status backend_open(tornado_pl_backend **out, uint32_t *device_count,
                                      tornado_pl_error *error)
{
    tornado_pl_backend *backend = malloc(sizeof *backend);
    if (!backend)
        return pl_out_of_memory(error);
    tornado_pl_status status = xrt_open(&backend->xrt, error);
    if (status != TORNADO_PL_OK) {
        backend_close(backend);
        return status;
    }
    *out = backend;
    *device_count = backend->xrt.count_devices();
    return TORNADO_PL_OK;
}

static tornado_pl_status device_info(tornado_pl_backend *backend, uint32_t index, tornado_pl_device_info *out,
                                     tornado_pl_error *error)
{
    tornado_pl_device_info info = {
        .kind = TORNADO_PL_FPGA,
        .formats = TORNADO_PL_HLS_C | TORNADO_PL_BINARY,
        .features = TORNADO_PL_FP64 | TORNADO_PL_ATOMICS_64,
        .platform = "XRT",
        .compute_units = 1,
        /* A kernel loops over its grid itself, so these only need to admit any GPU's. */
        .local_memory_bytes = 1 << 20,
        .max_group_items = 1024,
        .max_local_size = {1024, 1024, 1024},
        .max_groups = {INT32_MAX, INT32_MAX, INT32_MAX},
    };
    PL_TRY(xrt_describe(&backend->xrt, index, &info, error));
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
        (tornado_pl_device){&backend->xrt, backend->xrt.DeviceOpen(index), .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!device->handle) {
        free(device);
        return xrt_fail(error, TORNADO_PL_FAILED, "open device %u", index);
    }
    pthread_mutex_lock(&open_devices_lock);
    LIST_INSERT_HEAD(&open_devices, device, link);
    pthread_mutex_unlock(&open_devices_lock);
    shut_down_before_xrt();
    *out = device;
    return TORNADO_PL_OK;
}

static void device_close(tornado_pl_device *device)
{
    pthread_mutex_lock(&open_devices_lock);
    LIST_REMOVE(device, link);
    pthread_mutex_unlock(&open_devices_lock);
    shut_down(device);
    pthread_mutex_destroy(&device->lock);
    free(device);
}

/* Buffers */

static tornado_pl_status buffer_alloc(tornado_pl_device *device, uint64_t bytes, uint32_t bank,
                                      tornado_pl_buffer **buffer, tornado_pl_error *error)
{
    (void)device, (void)bank;
    *buffer = fpga_buffer_new(bytes);
    return *buffer ? TORNADO_PL_OK
                   : pl_fail(error, TORNADO_PL_OUT_OF_MEMORY, "no host memory for %" PRIu64 " bytes", bytes);
}

static void buffer_free(tornado_pl_device *device, tornado_pl_buffer *buffer)
{
    pthread_mutex_lock(&device->lock);
    fpga_buffer_free(device, buffer);
    pthread_mutex_unlock(&device->lock);
}

/* Programs */

static tornado_pl_status create_from_xclbin(tornado_pl_device *device, const void *bytes, size_t count,
                                            tornado_pl_program **program, tornado_pl_error *error)
{
    PL_TRY(enter(device, error));
    return leave(device, fpga_program_get(device, bytes, count, program, error));
}

static tornado_pl_status program_create(tornado_pl_device *device, const tornado_pl_source *source,
                                        tornado_pl_program **program, tornado_pl_error *error)
{
    if (source->format == TORNADO_PL_BINARY)
        return create_from_xclbin(device, source->bytes, source->byte_count, program, error);
    if (source->format != TORNADO_PL_HLS_C)
        return pl_fail(error, TORNADO_PL_FAILED, "the fpga back end takes only xclbin files and HLS C");
    pl_bytes built;
    PL_TRY(vitis_build(source, device->xrt->target, &built, error));
    tornado_pl_status status = create_from_xclbin(device, built.start, built.count, program, error);
    free(built.start);
    return status;
}

static void program_destroy(tornado_pl_program *program)
{
    tornado_pl_device *device = program->device;
    pthread_mutex_lock(&device->lock);
    fpga_program_release(program);
    pthread_mutex_unlock(&device->lock);
}

static tornado_pl_status compiler_identity(tornado_pl_device *device, const tornado_pl_source *source,
                                           const tornado_pl_sink *to, tornado_pl_error *error)
{
    return vitis_identify(source, device->xrt->target, to, error);
}

static tornado_pl_status program_save(tornado_pl_program *program, const tornado_pl_sink *to,
                                      tornado_pl_error *error)
{
    (void)error;
    to->put(to->context, program->bytes, program->byte_count);
    return TORNADO_PL_OK;
}

/* Kernels */

static tornado_pl_status kernel_get(tornado_pl_program *program, const char *name, tornado_pl_kernel **kernel,
                                    tornado_pl_error *error)
{
    const xclbin *file = &program->file;
    for (uint32_t i = 0; i < file->kernel_count; i++) {
        if (strcmp(file->kernels[i].name, name) != 0)
            continue;
        if (!file->kernels[i].unit[0])
            return pl_fail(error, TORNADO_PL_FAILED, "kernel '%s' has no compute unit that a host can start",
                           name);
        *kernel = &program->kernels[i];
        return TORNADO_PL_OK;
    }
    pl_describe(error, "the xclbin has no kernel \"%s\", only", name);
    for (uint32_t i = 0; i < file->kernel_count; i++)
        pl_describe_more(error, "%s %s", i ? "," : "", file->kernels[i].name);
    return TORNADO_PL_FAILED;
}

static tornado_pl_status kernel_info(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                     tornado_pl_kernel_info *info, tornado_pl_error *error)
{
    (void)program, (void)error;
    info->parameter_count = kernel->about->argument_count;
    info->is_serial = true;
    return TORNADO_PL_OK;
}

static tornado_pl_status kernel_parameter(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                          uint32_t index, tornado_pl_parameter *parameter,
                                          tornado_pl_error *error)
{
    (void)program, (void)error;
    const xclbin_argument *argument = &kernel->about->arguments[index];
    parameter->kind = argument->kind;
    parameter->bytes = argument->kind == TORNADO_PL_BUFFER ? 0 : argument->bytes;
    snprintf(parameter->name, sizeof parameter->name, "%s", argument->name);
    return TORNADO_PL_OK;
}

/* Queues */

static tornado_pl_status queue_create(tornado_pl_device *device, tornado_pl_queue **queue,
                                      tornado_pl_error *error)
{
    (void)error;
    *queue = (tornado_pl_queue *)device;
    return TORNADO_PL_OK;
}

static void queue_destroy(tornado_pl_queue *queue)
{
    (void)queue;
}

static tornado_pl_status queue_finish(tornado_pl_queue *queue, tornado_pl_error *error)
{
    (void)queue, (void)error;
    return TORNADO_PL_OK;
}

static tornado_pl_status queue_write(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                     const void *from, uint64_t bytes, tornado_pl_error *error)
{
    tornado_pl_device *device = (tornado_pl_device *)queue;
    PL_TRY(enter(device, error));
    return leave(device, fpga_write(device, to, offset, from, bytes, error));
}

static tornado_pl_status queue_read(tornado_pl_queue *queue, void *to, tornado_pl_buffer *from,
                                    uint64_t offset, uint64_t bytes, tornado_pl_error *error)
{
    tornado_pl_device *device = (tornado_pl_device *)queue;
    PL_TRY(enter(device, error));
    return leave(device, fpga_read(device, to, from, offset, bytes, error));
}

static tornado_pl_status queue_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                      const tornado_pl_launch *launch, tornado_pl_error *error)
{
    tornado_pl_device *device = (tornado_pl_device *)queue;
    PL_TRY(enter(device, error));
    tornado_pl_status status = fpga_launch(kernel, launch, error);
    if (!device->has_run) {
        device->has_run = status == TORNADO_PL_OK;
        shut_down_before_xrt();
    }
    return leave(device, status);
}

const tornado_plugin *tornado_plugin_entry(void)
{
    static const tornado_plugin plugin = {
        .size = sizeof plugin,
        .abi_major = TORNADO_PLUGIN_ABI_MAJOR,
        .abi_minor = TORNADO_PLUGIN_ABI_MINOR,
        .name = "fpga",
        .priority = -100,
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
        .kernel_info = kernel_info,
        .kernel_parameter = kernel_parameter,
        .compiler_identity = compiler_identity,
        .program_save = program_save,
    };
    return &plugin;
}
