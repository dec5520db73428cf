#include "tests/support/compile_only.h"

#include <stdlib.h>
#include <string.h>

#include "plugins/ptx/compiler.h"

static int architecture(void)
{
    return (int)strtol(getenv("TORNADO_TEST_ARCHITECTURE") ?: "90", NULL, 10);
}

/* The compiler stands for the back end, its device and every queue; a program's image for its kernels; and a
 * buffer is host memory. */

static tornado_pl_status open_backend(tornado_pl_backend **backend, uint32_t *device_count,
                                      tornado_pl_error *error)
{
    ptx_compiler *compiler = NULL;
    tornado_pl_status status = ptx_compiler_open(NEWEST_DRIVER, architecture(), &compiler, error);
    *backend = (void *)compiler;
    *device_count = 1;
    return status;
}

static void close_backend(tornado_pl_backend *backend)
{
    ptx_compiler_close((void *)backend);
}

/* NOLINTBEGIN(misc-unused-parameters): the ABI fixes the signatures */

static tornado_pl_status device_info(tornado_pl_backend *backend, uint32_t index,
                                     tornado_pl_device_info *info, tornado_pl_error *error)
{
    *info = (tornado_pl_device_info){
        .size = sizeof *info,
        .kind = TORNADO_PL_GPU,
        .formats = TORNADO_PL_CUDA_C,
        .features = TORNADO_PL_FP64 | TORNADO_PL_ATOMICS_64 | TORNADO_PL_EXACT_FP32,
        .name = "NVRTC",
        .global_memory_bytes = 80ULL << 30,
        .max_buffer_bytes = 80ULL << 30,
        .local_memory_bytes = 48 << 10,
        .max_groups = {INT32_MAX, 65535, 65535},
        .max_local_size = {1024, 1024, 64},
        .max_group_items = 1024,
        .compute_units = 132,
        .subgroup_size = 32,
    };
    return TORNADO_PL_OK;
}

static tornado_pl_status device_open(tornado_pl_backend *backend, uint32_t index, tornado_pl_device **device,
                                     tornado_pl_error *error)
{
    *device = (void *)backend;
    return TORNADO_PL_OK;
}

static void device_close(tornado_pl_device *device)
{
}

static tornado_pl_status buffer_alloc(tornado_pl_device *device, uint64_t bytes, uint32_t bank,
                                      tornado_pl_buffer **buffer, tornado_pl_error *error)
{
    *buffer = calloc(1, bytes);
    return *buffer ? TORNADO_PL_OK : pl_out_of_memory(error);
}

static void buffer_free(tornado_pl_device *device, tornado_pl_buffer *buffer)
{
    free(buffer);
}

static tornado_pl_status program_create(tornado_pl_device *device, const tornado_pl_source *source,
                                        tornado_pl_program **program, tornado_pl_error *error)
{
    ptx_image image;
    tornado_pl_status status = ptx_compile((void *)device, source, architecture(), &image, error);
    *program = (void *)image.bytes;
    return status;
}

static void program_destroy(tornado_pl_program *program)
{
    free(program);
}

static tornado_pl_status kernel_get(tornado_pl_program *program, const char *name, tornado_pl_kernel **kernel,
                                    tornado_pl_error *error)
{
    *kernel = (void *)program;
    return TORNADO_PL_OK;
}

static tornado_pl_status queue_create(tornado_pl_device *device, tornado_pl_queue **queue,
                                      tornado_pl_error *error)
{
    *queue = (void *)device;
    return TORNADO_PL_OK;
}

static void queue_destroy(tornado_pl_queue *queue)
{
}

static tornado_pl_status queue_finish(tornado_pl_queue *queue, tornado_pl_error *error)
{
    return TORNADO_PL_OK;
}

static tornado_pl_status write_buffer(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                      const void *from, uint64_t bytes, tornado_pl_error *error)
{
    memcpy((char *)to + offset, from, bytes);
    return TORNADO_PL_OK;
}

static tornado_pl_status read_buffer(tornado_pl_queue *queue, void *to, tornado_pl_buffer *from,
                                     uint64_t offset, uint64_t bytes, tornado_pl_error *error)
{
    memcpy(to, (char *)from + offset, bytes);
    return TORNADO_PL_OK;
}

static tornado_pl_status launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                const tornado_pl_launch *how, tornado_pl_error *error)
{
    return pl_fail(error, TORNADO_PL_FAILED, COMPILE_ONLY_MESSAGE);
}

/* NOLINTEND(misc-unused-parameters) */

const tornado_plugin *tornado_plugin_entry(void)
{
    static const tornado_plugin plugin = {
        .size = sizeof plugin,
        .abi_major = TORNADO_PLUGIN_ABI_MAJOR,
        .abi_minor = TORNADO_PLUGIN_ABI_MINOR,
        .name = "nvrtc",
        .open = open_backend,
        .close = close_backend,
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
        .write = write_buffer,
        .read = read_buffer,
        .launch = launch,
    };
    return &plugin;
}
