/* A whole Tornado plugin with only the required slots, to start your own from. Its device is one thread of
 * the host with a memory of its own, and its driver is malloc, cc and dlopen.
 *
 *   cc -shared -fPIC $(pkg-config --cflags tornado) template.c -o template.so -ldl
 *   tornado-conformance template.so
 *   TORNADO_PLUGIN_PATH=$PWD TORNADO_DEVICE=template ./your-program */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for environ */
#endif
#include <dlfcn.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <tornado/plugin.h>
#include <unistd.h>

#define FAIL(error, status, ...) (snprintf((error)->message, (error)->capacity, __VA_ARGS__), (status))

/* Devices. The handles are yours to define; these need no state, and so are NULL. */

static tornado_pl_status backend_open(tornado_pl_backend **backend, uint32_t *device_count,
                                      tornado_pl_error *error)
{
    (void)error; /* Load your driver here, and give TORNADO_PL_UNAVAILABLE if there is none. */
    *backend = NULL;
    *device_count = 1;
    return TORNADO_PL_OK;
}

static void backend_close(tornado_pl_backend *backend)
{
    (void)backend;
}

static tornado_pl_status device_info(tornado_pl_backend *backend, uint32_t index,
                                     tornado_pl_device_info *info, tornado_pl_error *error)
{
    (void)backend, (void)index, (void)error;
    const tornado_pl_device_info ours = {
        .size = info->size,
        .kind = TORNADO_PL_ACCELERATOR,
        .formats = TORNADO_PL_HOST_C,
        .features = TORNADO_PL_FP64 | TORNADO_PL_ATOMICS_64 | TORNADO_PL_EXACT_FP32,
        .name = "One thread",
        .platform = "Template",
        .driver_version = "1",
        .global_memory_bytes = 1 << 30,
        .max_buffer_bytes = 1 << 30,
        .local_memory_bytes = 1 << 20,
        .max_groups = {INT32_MAX, INT32_MAX, INT32_MAX},
        .max_local_size = {1024, 1024, 1024},
        .max_group_items = 1024,
        .compute_units = 1,
    };
    /* The library may be older than this plugin, and its struct shorter. */
    memcpy(info, &ours, ours.size < sizeof ours ? ours.size : sizeof ours);
    return TORNADO_PL_OK;
}

static tornado_pl_status device_open(tornado_pl_backend *backend, uint32_t index, tornado_pl_device **device,
                                     tornado_pl_error *error)
{
    (void)backend, (void)index, (void)error;
    *device = NULL;
    return TORNADO_PL_OK;
}

static void device_close(tornado_pl_device *device)
{
    (void)device;
}

/* Buffers. The handle is the memory's address. */

static tornado_pl_status buffer_alloc(tornado_pl_device *device, uint64_t bytes, uint32_t bank,
                                      tornado_pl_buffer **buffer, tornado_pl_error *error)
{
    (void)device, (void)bank;
    void *memory;
    if (posix_memalign(&memory, 128, bytes) != 0)
        return FAIL(error, TORNADO_PL_OUT_OF_MEMORY, "no memory for a buffer");
    *buffer = memory;
    return TORNADO_PL_OK;
}

static void buffer_free(tornado_pl_device *device, tornado_pl_buffer *buffer)
{
    (void)device;
    free(buffer);
}

/* Programs. The handle is dlopen's. */

/* Compiles the text in `input` to `object`, and puts what cc prints in `log`. */
static tornado_pl_status run_cc(FILE *input, FILE *log, const char *object, tornado_pl_error *error)
{
    /* With contraction always off, strict_math needs no more. */
    const char *command[] = {"cc",
                             "-O2",
                             "-fno-strict-aliasing",
                             "-ffp-contract=off",
                             "-w",
                             "-shared",
                             "-fPIC",
                             "-xc",
                             "-",
                             "-lm",
                             "-o",
                             object,
                             NULL};
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, fileno(input), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&files, fileno(log), STDERR_FILENO);
    pid_t child;
    int status, cause = posix_spawnp(&child, "cc", &files, NULL, (char **)command, environ);
    posix_spawn_file_actions_destroy(&files);
    if (cause)
        return FAIL(error, TORNADO_PL_UNAVAILABLE, "can't run cc: %s", strerror(cause));
    if (waitpid(child, &status, 0) == child && status == 0)
        return TORNADO_PL_OK;
    char text[4096] = "";
    ssize_t length = pread(fileno(log), text, sizeof text - 1, 0);
    return FAIL(error, TORNADO_PL_COMPILE_FAILED, "cc failed:\n%s", length > 0 ? text : "it printed nothing");
}

static tornado_pl_status compile(const tornado_pl_source *source, const char *object, tornado_pl_error *error)
{
    FILE *input = tmpfile(), *log = tmpfile();
    tornado_pl_status status;
    if (input && log && fputs(source->bytes, input) >= 0 && fseek(input, 0, SEEK_SET) == 0)
        status = run_cc(input, log, object, error);
    else
        status = FAIL(error, TORNADO_PL_FAILED, "can't write a temporary file");
    if (input)
        fclose(input);
    if (log)
        fclose(log);
    return status;
}

static tornado_pl_status program_create(tornado_pl_device *device, const tornado_pl_source *source,
                                        tornado_pl_program **program, tornado_pl_error *error)
{
    (void)device;
    if (source->format != TORNADO_PL_HOST_C || source->flags)
        return FAIL(error, TORNADO_PL_FAILED, "the template takes only host C, and no flags");
    char folder[] = "/tmp/tornado-template-XXXXXX", object[sizeof folder + sizeof "/kernels.so"];
    if (!mkdtemp(folder))
        return FAIL(error, TORNADO_PL_FAILED, "can't make a folder in /tmp");
    snprintf(object, sizeof object, "%s/kernels.so", folder);
    tornado_pl_status status = compile(source, object, error);
    if (status == TORNADO_PL_OK) {
        *program = dlopen(object, RTLD_NOW | RTLD_LOCAL);
        if (!*program)
            status = FAIL(error, TORNADO_PL_COMPILE_FAILED, "%s", dlerror());
    }
    unlink(object);
    rmdir(folder);
    return status;
}

static void program_destroy(tornado_pl_program *program)
{
    dlclose(program);
}

static tornado_pl_status kernel_get(tornado_pl_program *program, const char *name, tornado_pl_kernel **kernel,
                                    tornado_pl_error *error)
{
    *kernel = dlsym(program, name);
    return *kernel ? TORNADO_PL_OK : FAIL(error, TORNADO_PL_FAILED, "there is no kernel \"%s\"", name);
}

/* Queues. Each command ends before it returns, so they are in order, and there is nothing to finish. */

static tornado_pl_status queue_create(tornado_pl_device *device, tornado_pl_queue **queue,
                                      tornado_pl_error *error)
{
    (void)device, (void)error;
    *queue = NULL;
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
    (void)queue, (void)error;
    memcpy((char *)to + offset, from, bytes);
    return TORNADO_PL_OK;
}

static tornado_pl_status queue_read(tornado_pl_queue *queue, void *to, tornado_pl_buffer *from,
                                    uint64_t offset, uint64_t bytes, tornado_pl_error *error)
{
    (void)queue, (void)error;
    memcpy(to, (char *)from + offset, bytes);
    return TORNADO_PL_OK;
}

static tornado_pl_status queue_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                      const tornado_pl_launch *launch, tornado_pl_error *error)
{
    (void)queue;
    /* A host kernel takes a pointer to each scalar, and to each buffer's address. */
    void *pointers[launch->argument_count + 1], *addresses[launch->argument_count + 1];
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        const tornado_pl_argument *argument = &launch->arguments[i];
        addresses[i] = argument->buffer ? (char *)argument->buffer + argument->offset : NULL;
        pointers[i] = argument->value ? (void *)argument->value : &addresses[i];
    }
    void *local_memory;
    if (posix_memalign(&local_memory, 64, launch->local_bytes) != 0)
        return FAIL(error, TORNADO_PL_OUT_OF_MEMORY, "no local memory");
    uint64_t id[3];
    for (id[2] = 0; id[2] < launch->groups[2]; id[2]++)
        for (id[1] = 0; id[1] < launch->groups[1]; id[1]++)
            for (id[0] = 0; id[0] < launch->groups[0]; id[0]++)
                ((tornado_pl_host_kernel *)kernel)(pointers, id, launch->groups, local_memory);
    free(local_memory);
    return TORNADO_PL_OK;
}

const tornado_plugin *tornado_plugin_entry(void)
{
    static const tornado_plugin plugin = {
        .size = sizeof plugin,
        .abi_major = TORNADO_PLUGIN_ABI_MAJOR,
        .abi_minor = TORNADO_PLUGIN_ABI_MINOR,
        .name = "template",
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
    };
    return &plugin;
}
