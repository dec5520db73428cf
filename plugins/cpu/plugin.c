/* The host's own cores. A device is its pool, a kernel is its function, and
 * every command has ended when it returns. */
#include <dlfcn.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "plugins/common/arguments.h"
#include "plugins/cpu/compiler.h"
#include "plugins/cpu/pool.h"
#include "support/object.h"

struct tornado_pl_backend {
    cpu_machine machine;
};

struct tornado_pl_buffer {
    char *memory;
    bool owned;
};

struct tornado_pl_program {
    void *library;
    pl_bytes object; /* if we compiled it */
};

struct tornado_pl_queue {
    cpu_pool *pool;
    pl_scratch arguments;
    pl_scratch local_memory;
};

/* Devices */

static void backend_close(tornado_pl_backend *backend)
{
    cpu_machine_close(&backend->machine);
    free(backend);
}

static tornado_pl_status backend_open(tornado_pl_backend **out, uint32_t *device_count,
                                      tornado_pl_error *error)
{
    tornado_pl_backend *backend = malloc(sizeof *backend);
    if (!backend)
        return pl_out_of_memory(error);
    tornado_pl_status status = cpu_machine_open(&backend->machine, error);
    if (status != TORNADO_PL_OK) {
        backend_close(backend);
        return status;
    }
    *out = backend;
    *device_count = 1;
    return TORNADO_PL_OK;
}

static tornado_pl_status device_info(tornado_pl_backend *backend, uint32_t index, tornado_pl_device_info *out,
                                     tornado_pl_error *error)
{
    (void)index, (void)error;
    tornado_pl_device_info info = {
        .kind = TORNADO_PL_CPU,
        .formats = TORNADO_PL_HOST_C | TORNADO_PL_BINARY,
        .features = TORNADO_PL_FP64 | TORNADO_PL_ATOMICS_64 | TORNADO_PL_EXACT_FP32 | TORNADO_PL_HOST_MEMORY,
        .platform = "Host",
        .driver_version = TORNADO_VERSION,
        /* A kernel loops over its group's items itself, so these only need to admit any GPU's grid. */
        .local_memory_bytes = 16 << 20,
        .max_group_items = 1024,
        .max_local_size = {1024, 1024, 1024},
        .max_groups = {INT32_MAX, INT32_MAX, INT32_MAX},
    };
    cpu_machine_describe(&backend->machine, &info);
    pl_return_info(out, &info);
    return TORNADO_PL_OK;
}

static tornado_pl_status device_open(tornado_pl_backend *backend, uint32_t index, tornado_pl_device **device,
                                     tornado_pl_error *error)
{
    (void)index;
    *device = (tornado_pl_device *)cpu_pool_new(&backend->machine);
    return *device ? TORNADO_PL_OK : pl_out_of_memory(error);
}

static void device_close(tornado_pl_device *device)
{
    cpu_pool_free((cpu_pool *)device);
}

/* Buffers */

static tornado_pl_status buffer_import(tornado_pl_device *device, void *memory, uint64_t bytes,
                                       tornado_pl_buffer **buffer, tornado_pl_error *error)
{
    (void)device, (void)bytes;
    *buffer = malloc(sizeof **buffer);
    if (!*buffer)
        return pl_out_of_memory(error);
    **buffer = (tornado_pl_buffer){.memory = memory};
    return TORNADO_PL_OK;
}

static tornado_pl_status buffer_alloc(tornado_pl_device *device, uint64_t bytes, uint32_t bank,
                                      tornado_pl_buffer **buffer, tornado_pl_error *error)
{
    (void)bank;
    void *memory;
    if (posix_memalign(&memory, 128, bytes) != 0)
        return pl_fail(error, TORNADO_PL_OUT_OF_MEMORY, "no host memory for %" PRIu64 " bytes", bytes);
    tornado_pl_status status = buffer_import(device, memory, bytes, buffer, error);
    if (status == TORNADO_PL_OK)
        (*buffer)->owned = true;
    else
        free(memory);
    return status;
}

static void buffer_free(tornado_pl_device *device, tornado_pl_buffer *buffer)
{
    (void)device;
    if (buffer->owned)
        free(buffer->memory);
    free(buffer);
}

/* Programs */

static tornado_pl_status build(tornado_pl_program *program, const tornado_pl_source *source,
                               tornado_pl_error *error)
{
    if (source->format == TORNADO_PL_BINARY)
        return pl_object_load_bytes(source->bytes, source->byte_count, &program->library, error);
    if (source->format != TORNADO_PL_HOST_C)
        return pl_fail(error, TORNADO_PL_FAILED, "the cpu back end takes only host C and shared objects");
    PL_TRY(cpu_compile(source, &program->object, error));
    return pl_object_load_bytes(program->object.start, program->object.count, &program->library, error);
}

static tornado_pl_status program_create(tornado_pl_device *device, const tornado_pl_source *source,
                                        tornado_pl_program **out, tornado_pl_error *error)
{
    (void)device;
    tornado_pl_program *program = calloc(1, sizeof *program);
    if (!program)
        return pl_out_of_memory(error);
    tornado_pl_status status = build(program, source, error);
    if (status != TORNADO_PL_OK)
        free(program->object.start);
    *out = pl_keep_if_ok(program, status);
    return status;
}

static void program_destroy(tornado_pl_program *program)
{
    dlclose(program->library);
    free(program->object.start);
    free(program);
}

static tornado_pl_status compiler_identity(tornado_pl_device *device, const tornado_pl_source *source,
                                           const tornado_pl_sink *to, tornado_pl_error *error)
{
    (void)device;
    cpu_machine_identify(to);
    return cpu_identify_compiler(source, to, error);
}

static tornado_pl_status program_save(tornado_pl_program *program, const tornado_pl_sink *to,
                                      tornado_pl_error *error)
{
    if (!program->object.start)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "the program's object wasn't kept");
    to->put(to->context, program->object.start, program->object.count);
    return TORNADO_PL_OK;
}

static tornado_pl_status kernel_get(tornado_pl_program *program, const char *name, tornado_pl_kernel **kernel,
                                    tornado_pl_error *error)
{
    *kernel = dlsym(program->library, name);
    /* That also searches the libraries that the program needs, such as C's. */
    void *own, *holder;
    if (*kernel && dlinfo(program->library, RTLD_DI_LINKMAP, (void *)&own) == 0 &&
        dladdr1(*kernel, &(Dl_info){0}, &holder, RTLD_DL_LINKMAP) && holder == own)
        return TORNADO_PL_OK;
    return pl_fail(error, TORNADO_PL_FAILED, "the program has no kernel \"%s\"", name);
}

/* Queues */

static tornado_pl_status queue_create(tornado_pl_device *device, tornado_pl_queue **queue,
                                      tornado_pl_error *error)
{
    *queue = calloc(1, sizeof **queue);
    if (!*queue)
        return pl_out_of_memory(error);
    (*queue)->pool = (cpu_pool *)device;
    return TORNADO_PL_OK;
}

static void queue_destroy(tornado_pl_queue *queue)
{
    free(queue->arguments.memory);
    free(queue->local_memory.memory);
    free(queue);
}

static tornado_pl_status queue_finish(tornado_pl_queue *queue, tornado_pl_error *error)
{
    (void)queue, (void)error;
    return TORNADO_PL_OK;
}

/* An imported buffer may be the very memory that it's copied to or from, and read-only. */
static tornado_pl_status move(void *to, const void *from, uint64_t bytes)
{
    if (to != from)
        memmove(to, from, bytes);
    return TORNADO_PL_OK;
}

static tornado_pl_status queue_write(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                     const void *from, uint64_t bytes, tornado_pl_error *error)
{
    (void)queue, (void)error;
    return move(to->memory + offset, from, bytes);
}

static tornado_pl_status queue_read(tornado_pl_queue *queue, void *to, tornado_pl_buffer *from,
                                    uint64_t offset, uint64_t bytes, tornado_pl_error *error)
{
    (void)queue, (void)error;
    return move(to, from->memory + offset, bytes);
}

static tornado_pl_status queue_copy(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t to_offset,
                                    tornado_pl_buffer *from, uint64_t from_offset, uint64_t bytes,
                                    tornado_pl_error *error)
{
    return queue_write(queue, to, to_offset, from->memory + from_offset, bytes, error);
}

static tornado_pl_status queue_fill(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                    uint8_t byte, uint64_t bytes, tornado_pl_error *error)
{
    (void)queue, (void)error;
    memset(to->memory + offset, byte, bytes);
    return TORNADO_PL_OK;
}

static void *address_of(tornado_pl_buffer *buffer, uint64_t offset)
{
    return buffer ? buffer->memory + offset : NULL;
}

static tornado_pl_status queue_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                      const tornado_pl_launch *launch, tornado_pl_error *error)
{
    const uint64_t *groups = launch->groups;
    int64_t group_count;
    if (__builtin_mul_overflow(groups[0], groups[1], &group_count) ||
        __builtin_mul_overflow(group_count, groups[2], &group_count))
        return pl_fail(error, TORNADO_PL_FAILED, "a launch has 2^63 groups or more");

    if (!pl_arguments_for_launch(&queue->arguments, launch, address_of) ||
        !pl_scratch_reserve(&queue->local_memory, launch->local_bytes))
        return pl_out_of_memory(error);
    cpu_job job = {(tornado_pl_host_kernel *)kernel, queue->arguments.memory, groups, group_count,
                   launch->local_bytes};
    cpu_pool_run(queue->pool, &job, queue->local_memory.memory);
    return TORNADO_PL_OK;
}

static tornado_pl_status call_native(tornado_pl_queue *queue, const tornado_pl_argument *arguments,
                                     uint32_t count, tornado_pl_native_function *function, void *data,
                                     tornado_pl_error *error)
{
    if (!pl_arguments_for_native(&queue->arguments, arguments, count, address_of))
        return pl_out_of_memory(error);
    function(data, NULL, NULL, queue->arguments.memory);
    return TORNADO_PL_OK;
}

const tornado_plugin *tornado_plugin_entry(void)
{
    static const tornado_plugin plugin = {
        .size = sizeof plugin,
        .abi_major = TORNADO_PLUGIN_ABI_MAJOR,
        .abi_minor = TORNADO_PLUGIN_ABI_MINOR,
        .name = "cpu",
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
        .copy = queue_copy,
        .fill = queue_fill,
        .buffer_import = buffer_import,
        .call_native = call_native,
        .compiler_identity = compiler_identity,
        .program_save = program_save,
        .traits = TORNADO_PL_SURVIVES_FORK,
    };
    return &plugin;
}
