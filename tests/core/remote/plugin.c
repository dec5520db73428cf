#include "tests/core/remote.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tornado/plugin.h>
#include <unistd.h>

#include "tests/core/remote/recordings.h"

remote_state remote;

static const tornado_plugin *cpu;
static tornado_pl_backend *cpu_backend;

struct tornado_pl_device {
    int index;
    tornado_pl_device *cpu;
};

struct tornado_pl_buffer {
    char *memory;
    uint64_t bytes;
    tornado_pl_buffer *cpu;
    long serial;
};

struct tornado_pl_kernel {
    tornado_pl_kernel *cpu, *next;
    unsigned long source;
};

struct tornado_pl_program {
    tornado_pl_program *cpu;
    unsigned long source;
    tornado_pl_kernel *kernels;
};

/* A launch if there is a kernel, a wait if there is a leader, and otherwise a copy. */
typedef struct command {
    struct command *next;
    tornado_pl_queue *leader;
    uint64_t leaders_count;
    void *to;
    const void *from;
    uint64_t bytes;
    tornado_pl_kernel *kernel;
    tornado_pl_launch launch;
    tornado_pl_argument arguments[];
} command;

struct tornado_pl_queue {
    tornado_pl_device *device;
    tornado_pl_queue *cpu;
    command *first, **end;
    uint64_t given, done; /* commands */
    tornado_pl_status status;
};

static tornado_pl_status refuse(tornado_pl_error *error, tornado_pl_status status, const char *message)
{
    snprintf(error->message, error->capacity, "%s", message);
    return status;
}

static bool must_fail(tornado_pl_error *error)
{
    if (remote.calls_before_failure <= 0 || atomic_fetch_sub(&remote.calls_before_failure, 1) > 1)
        return false;
    refuse(error, TORNADO_PL_FAILED, "an injected fault");
    return true;
}

static void delay(long milliseconds)
{
    if (milliseconds > 0)
        usleep(1000 * milliseconds);
}

static void *allocate(size_t bytes)
{
    void *memory = calloc(1, bytes);
    if (!memory)
        abort();
    return memory;
}

static tornado_pl_status remote_open(tornado_pl_backend **backend, uint32_t *count, tornado_pl_error *error)
{
    void *library = dlopen(CPU_PLUGIN, RTLD_NOW);
    if (!library)
        return refuse(error, TORNADO_PL_UNAVAILABLE, dlerror());
    cpu = ((const tornado_plugin *(*)(void))dlsym(library, "tornado_plugin_entry"))();
    tornado_pl_status status = cpu->open(&cpu_backend, count, error);
    *backend = cpu_backend;
    *count = 2;
    return status;
}

static void remote_close(tornado_pl_backend *backend)
{
    cpu->close(backend);
}

static uint64_t efficient_copy_bytes(void)
{
    const char *setting = getenv("REMOTE_COPY_BYTES");
    return setting ? strtoul(setting, NULL, 10) : 0;
}

static tornado_pl_status device_info(tornado_pl_backend *backend, uint32_t index,
                                     tornado_pl_device_info *info, tornado_pl_error *error)
{
    tornado_pl_status status = cpu->device_info(backend, 0, info, error);
    snprintf(info->name, sizeof info->name, "remote %u", index);
    snprintf(info->pci_address, sizeof info->pci_address, "00ee:%02x:00.0", index);
    info->kind = TORNADO_PL_ACCELERATOR;
    info->features &= ~TORNADO_PL_HOST_MEMORY;
    if (getenv("REMOTE_FLUSHES_DENORMALS"))
        info->features |= TORNADO_PL_FLUSHES_DENORMALS;
    info->global_memory_bytes = info->max_buffer_bytes = REMOTE_MEMORY_BYTES;
    info->argument_alignment = REMOTE_ARGUMENT_ALIGNMENT;
    info->efficient_copy_bytes = efficient_copy_bytes();
    /* Whether chunks pay must not depend on the machine. */
    if (info->efficient_copy_bytes)
        info->compute_units = 2;
    return status;
}

static tornado_pl_status device_open(tornado_pl_backend *backend, uint32_t index, tornado_pl_device **device,
                                     tornado_pl_error *error)
{
    static tornado_pl_device devices[2] = {{.index = 0}, {.index = 1}};
    *device = &devices[index];
    return cpu->device_open(backend, 0, &devices[index].cpu, error);
}

static void device_close(tornado_pl_device *device)
{
    cpu->device_close(device->cpu);
}

static tornado_pl_status buffer_alloc(tornado_pl_device *device, uint64_t bytes, uint32_t bank,
                                      tornado_pl_buffer **buffer, tornado_pl_error *error)
{
    void *memory;
    (void)bank;
    if (bytes == 0)
        return refuse(error, TORNADO_PL_FAILED, "an empty buffer");
    if (must_fail(error))
        return TORNADO_PL_FAILED;
    if (remote.live_bytes[device->index] + bytes > REMOTE_MEMORY_BYTES || posix_memalign(&memory, 128, bytes))
        return refuse(error, TORNADO_PL_OUT_OF_MEMORY, "the device is full");
    tornado_pl_buffer *imported;
    tornado_pl_status status = cpu->buffer_import(device->cpu, memory, bytes, &imported, error);
    if (status != TORNADO_PL_OK) {
        free(memory);
        return status;
    }
    *buffer = allocate(sizeof **buffer);
    **buffer = (tornado_pl_buffer){
        .memory = memset(memory, 0xDB, remote.skips_garbage ? 0 : bytes), .bytes = bytes, .cpu = imported};
    remote.live_bytes[device->index] += bytes;
    if (remote.live_bytes[device->index] > remote.peak_bytes[device->index])
        remote.peak_bytes[device->index] = remote.live_bytes[device->index];
    static atomic_long buffers_made;
    (*buffer)->serial = ++buffers_made;
    remote.live_buffers++;
    remote.allocations[device->index]++;
    return TORNADO_PL_OK;
}

long remote_buffer_serial(const tornado_pl_buffer *buffer)
{
    return buffer->serial;
}

static void buffer_free(tornado_pl_device *device, tornado_pl_buffer *buffer)
{
    remote.live_bytes[device->index] -= buffer->bytes;
    remote.live_buffers--;
    cpu->buffer_free(device->cpu, buffer->cpu);
    free(buffer->memory);
    free(buffer);
}

static tornado_pl_status program_create(tornado_pl_device *device, const tornado_pl_source *source,
                                        tornado_pl_program **program, tornado_pl_error *error)
{
    tornado_pl_program made = {.source = 1};
    for (size_t i = 0; i < source->byte_count; i++)
        made.source = made.source * 31 + ((const unsigned char *)source->bytes)[i];
    if (must_fail(error) || made.source == remote.unbuildable_source)
        return refuse(error, TORNADO_PL_COMPILE_FAILED, "the compiler's log");
    remote.overlapping_builds += remote.building++ > 0;
    delay(remote.build_delay_ms[device->index]);
    tornado_pl_status status = cpu->program_create(device->cpu, source, &made.cpu, error);
    if (status == TORNADO_PL_OK)
        *program = memcpy(allocate(sizeof made), &made, sizeof made);
    remote.building--;
    remote.programs_built += status == TORNADO_PL_OK;
    remote.live_programs += status == TORNADO_PL_OK;
    return status;
}

static void program_destroy(tornado_pl_program *program)
{
    remote.live_programs--;
    cpu->program_destroy(program->cpu);
    for (tornado_pl_kernel *k = program->kernels, *next; k; k = next) {
        next = k->next;
        free(k);
    }
    free(program);
}

static tornado_pl_status compiler_identity(tornado_pl_device *device, const tornado_pl_source *source,
                                           const tornado_pl_sink *to, tornado_pl_error *error)
{
    return cpu->compiler_identity(device->cpu, source, to, error);
}

static tornado_pl_status program_save(tornado_pl_program *program, const tornado_pl_sink *to,
                                      tornado_pl_error *error)
{
    return cpu->program_save(program->cpu, to, error);
}

static tornado_pl_status kernel_get(tornado_pl_program *program, const char *name, tornado_pl_kernel **kernel,
                                    tornado_pl_error *error)
{
    *kernel = allocate(sizeof **kernel);
    **kernel = (tornado_pl_kernel){.next = program->kernels, .source = program->source};
    program->kernels = *kernel;
    return must_fail(error) ? TORNADO_PL_FAILED : cpu->kernel_get(program->cpu, name, &(*kernel)->cpu, error);
}

static tornado_pl_status queue_create(tornado_pl_device *device, tornado_pl_queue **queue,
                                      tornado_pl_error *error)
{
    if (must_fail(error))
        return TORNADO_PL_FAILED;
    tornado_pl_queue *inner;
    tornado_pl_status status = cpu->queue_create(device->cpu, &inner, error);
    if (status != TORNADO_PL_OK)
        return status;
    *queue = allocate(sizeof **queue);
    **queue = (tornado_pl_queue){.device = device, .cpu = inner, .end = &(*queue)->first};
    remote.live_queues++;
    return TORNADO_PL_OK;
}

static void queue_destroy(tornado_pl_queue *queue)
{
    if (queue->first)
        abort();
    remote.live_queues--;
    cpu->queue_destroy(queue->cpu);
    free(queue);
}

static tornado_pl_status run_until(tornado_pl_queue *queue, uint64_t count, tornado_pl_error *error);

static tornado_pl_status run_launch(tornado_pl_queue *queue, const command *c, tornado_pl_error *error)
{
    remote.overlapping_launches += remote.launching++ > 0;
    remote.last_source = c->kernel->source;
    if (c->kernel->source != remote.quick_source)
        delay(remote.launch_delay_ms[queue->device->index]);
    remote.launching--;
    if (remote.refuses_launches[queue->device->index] || c->kernel->source == remote.refused_source)
        return refuse(error, TORNADO_PL_FAILED, "a refused launch");
    return cpu->launch(queue->cpu, c->kernel->cpu, &c->launch, error);
}

static tornado_pl_status run_leader(const tornado_pl_queue *follower, const command *wait,
                                    tornado_pl_error *error)
{
    uint64_t count = wait->leader->done;
    for (const command *c = wait->leader->first; remote.leaders_run_ahead && c && c->leader != follower;
         c = c->next)
        count++;
    return run_until(wait->leader, count > wait->leaders_count ? count : wait->leaders_count, error);
}

static tornado_pl_status run_command(tornado_pl_queue *queue, const command *c, tornado_pl_error *error)
{
    if (must_fail(error))
        return TORNADO_PL_FAILED;
    if (c->leader)
        return run_leader(queue, c, error);
    if (c->kernel)
        return run_launch(queue, c, error);
    memcpy(c->to, c->from, c->bytes);
    return TORNADO_PL_OK;
}

/* After a failure, commands are dropped until the queue is finished. */
static tornado_pl_status run_until(tornado_pl_queue *queue, uint64_t count, tornado_pl_error *error)
{
    for (; queue->first && queue->done < count; queue->done++) {
        command *c = queue->first;
        queue->status = queue->status ?: run_command(queue, c, error);
        for (uint32_t i = 0; i < c->launch.argument_count; i++)
            free((void *)c->arguments[i].value);
        queue->first = c->next;
        if (!queue->first)
            queue->end = &queue->first;
        free(c);
        remote.unfinished_commands--;
    }
    return queue->status;
}

static tornado_pl_status queue_finish(tornado_pl_queue *queue, tornado_pl_error *error)
{
    remote.waits++;
    tornado_pl_status status = run_until(queue, queue->given, error);
    queue->status = TORNADO_PL_OK;
    return status;
}

static command *enqueue(tornado_pl_queue *queue, uint32_t argument_count)
{
    command *c = allocate(sizeof *c + argument_count * sizeof *c->arguments);
    *queue->end = c;
    queue->end = &c->next;
    queue->given++;
    remote.unfinished_commands++;
    return c;
}

static tornado_pl_status enqueue_copy(tornado_pl_queue *queue, void *to, const void *from, uint64_t bytes,
                                      bool fits, tornado_pl_error *error)
{
    if (!fits || bytes == 0)
        return refuse(error, TORNADO_PL_FAILED, "a copy is empty, or leaves its buffer");
    if (must_fail(error))
        return TORNADO_PL_FAILED;
    command *c = enqueue(queue, 0);
    c->to = to;
    c->from = from;
    c->bytes = bytes;
    return TORNADO_PL_OK;
}

static tornado_pl_status remote_write(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                      const void *from, uint64_t bytes, tornado_pl_error *error)
{
    return enqueue_copy(queue, to->memory + offset, from, bytes, offset + bytes <= to->bytes, error);
}

static tornado_pl_status remote_read(tornado_pl_queue *queue, void *to, tornado_pl_buffer *from,
                                     uint64_t offset, uint64_t bytes, tornado_pl_error *error)
{
    return enqueue_copy(queue, to, from->memory + offset, bytes, offset + bytes <= from->bytes, error);
}

static tornado_pl_status remote_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                       const tornado_pl_launch *launch, tornado_pl_error *error)
{
    if (must_fail(error))
        return TORNADO_PL_FAILED;
    for (uint32_t i = 0; i < launch->argument_count; i++)
        if (launch->arguments[i].offset % REMOTE_ARGUMENT_ALIGNMENT)
            return refuse(error, TORNADO_PL_FAILED, "an argument isn't aligned");
    command *c = enqueue(queue, launch->argument_count);
    c->kernel = kernel;
    c->launch = *launch;
    c->launch.arguments = c->arguments;
    for (uint32_t i = 0; i < launch->argument_count; i++) {
        tornado_pl_argument a = launch->arguments[i];
        if (a.value)
            a.value = memcpy(allocate(a.bytes), a.value, a.bytes);
        else if (a.buffer)
            a.buffer = a.buffer->cpu;
        c->arguments[i] = a;
    }
    remote.launches[queue->device->index]++;
    return TORNADO_PL_OK;
}

static tornado_pl_status remote_copy(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t to_offset,
                                     tornado_pl_buffer *from, uint64_t from_offset, uint64_t bytes,
                                     tornado_pl_error *error)
{
    return enqueue_copy(queue, to->memory + to_offset, from->memory + from_offset, bytes,
                        to_offset + bytes <= to->bytes && from_offset + bytes <= from->bytes, error);
}

static tornado_pl_status queue_follow(tornado_pl_queue *queue, tornado_pl_queue *leader,
                                      tornado_pl_error *error)
{
    if (must_fail(error))
        return TORNADO_PL_FAILED;
    command *c = enqueue(queue, 0);
    c->leader = leader;
    c->leaders_count = leader->given;
    return TORNADO_PL_OK;
}

typedef struct pinned_range {
    char *start;
    uint64_t bytes;
} pinned_range;

static pthread_mutex_t pins_lock = PTHREAD_MUTEX_INITIALIZER;
static pinned_range pinned[64];

/* Pinning the same memory twice means that it wasn't unpinned before it was freed. */
static tornado_pl_status host_pin(tornado_pl_device *device, void *memory, uint64_t bytes,
                                  tornado_pl_error *error)
{
    (void)device;
    pinned_range *vacant = NULL;
    pthread_mutex_lock(&pins_lock);
    for (pinned_range *p = pinned; p < pinned + sizeof pinned / sizeof *pinned; p++) {
        if (p->start && p->start < (char *)memory + bytes && (char *)memory < p->start + p->bytes)
            abort();
        vacant = p->start || remote.refuses_pins ? vacant : p;
    }
    if (vacant)
        *vacant = (pinned_range){memory, bytes};
    pthread_mutex_unlock(&pins_lock);
    remote.pins++;
    remote.pinned_bytes += vacant ? bytes : 0;
    return vacant ? TORNADO_PL_OK : refuse(error, TORNADO_PL_FAILED, "a refused pin");
}

static void host_unpin(tornado_pl_device *device, void *memory)
{
    (void)device;
    pthread_mutex_lock(&pins_lock);
    pinned_range *p = pinned;
    while (p->start != memory)
        if (++p == pinned + sizeof pinned / sizeof *pinned)
            abort();
    remote.pinned_bytes -= p->bytes;
    *p = (pinned_range){0};
    pthread_mutex_unlock(&pins_lock);
}

const tornado_plugin *tornado_plugin_entry(void)
{
    static tornado_plugin plugin = {
        .size = sizeof plugin,
        .abi_major = TORNADO_PLUGIN_ABI_MAJOR,
        .abi_minor = TORNADO_PLUGIN_ABI_MINOR,
        .name = "remote",
        .open = remote_open,
        .close = remote_close,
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
        .write = remote_write,
        .read = remote_read,
        .launch = remote_launch,
    };
    if (!getenv("REMOTE_STAYS_WITH_PARENT"))
        plugin.traits = TORNADO_PL_SURVIVES_FORK;
    if (getenv("REMOTE_REPLAYS"))
        remote_add_recordings(&plugin);
    if (getenv("REMOTE_SAVES")) {
        plugin.compiler_identity = compiler_identity;
        plugin.program_save = program_save;
    }
    if (efficient_copy_bytes()) {
        plugin.copy = remote_copy;
        plugin.host_pin = host_pin;
        plugin.host_unpin = host_unpin;
        plugin.queue_follow = queue_follow;
    }
    return &plugin;
}
