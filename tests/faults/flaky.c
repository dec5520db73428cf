/* "flaky" is the plugin that FLAKY_PLUGIN names, with a fault before each slot that can fail. A command can
 * fail twice: at once, or when it is run. Then it is dropped with all later ones, and queue_finish tells. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

#include "support/plugin_table.h"
#include "tests/faults/fault.h"

static tornado_plugin real;

struct tornado_pl_queue {
    tornado_pl_queue *real;
    const tornado_pl_device *device;
    tornado_pl_status failure; /* that queue_finish is to give */
};

static tornado_pl_status describe(tornado_pl_status status, const char *place, tornado_pl_error *error)
{
    if (status != TORNADO_PL_OK)
        snprintf(error->message, error->capacity, FAULT_MESSAGE " in %s", place);
    return status;
}

/* `device` is NULL where the slot doesn't tell it. */
static tornado_pl_status inject(fault_kind kind, const tornado_pl_device *device, const char *place,
                                tornado_pl_error *error)
{
    if (device && device == flaky_lost_device)
        return describe(TORNADO_PL_DEVICE_LOST, place, error);
    if (!fault_strikes(kind, place))
        return TORNADO_PL_OK;
    if (fault_status() == TORNADO_PL_DEVICE_LOST && !flaky_lost_device)
        flaky_lost_device = device;
    return describe(fault_status(), place, error);
}

#define FORWARD(kind, device, slot, ...) (inject(kind, device, #slot, error) ?: real.slot(__VA_ARGS__, error))

/* A device that works in place has no commands that run later. */
static bool is_dropped(tornado_pl_queue *queue, const char *place)
{
    if (!queue->failure && !real.buffer_import)
        queue->failure = inject(FAULT_CALL, queue->device, place, &(tornado_pl_error){0});
    return queue->failure;
}

#define COMMAND(slot, ...)                                                                                   \
    (inject(FAULT_CALL, queue->device, #slot, error)                                                         \
         ?: (is_dropped(queue, "a queued " #slot) ? TORNADO_PL_OK                                            \
                                                  : real.slot(queue->real, __VA_ARGS__, error)))

static tornado_pl_status made(tornado_pl_status status)
{
    flaky_counts.live_objects += status == TORNADO_PL_OK;
    return status;
}

/* Opening and compiling */

static tornado_pl_status backend_open(tornado_pl_backend **backend, uint32_t *count, tornado_pl_error *error)
{
    return FORWARD(FAULT_BUILD_CALL, NULL, open, backend, count);
}

static tornado_pl_status device_info(tornado_pl_backend *backend, uint32_t index,
                                     tornado_pl_device_info *info, tornado_pl_error *error)
{
    return FORWARD(FAULT_BUILD_CALL, NULL, device_info, backend, index, info);
}

static tornado_pl_status device_open(tornado_pl_backend *backend, uint32_t index, tornado_pl_device **device,
                                     tornado_pl_error *error)
{
    return FORWARD(FAULT_BUILD_CALL, NULL, device_open, backend, index, device);
}

static tornado_pl_status program_create(tornado_pl_device *device, const tornado_pl_source *source,
                                        tornado_pl_program **program, tornado_pl_error *error)
{
    return FORWARD(FAULT_BUILD_CALL, device, program_create, device, source, program);
}

static tornado_pl_status kernel_get(tornado_pl_program *program, const char *name, tornado_pl_kernel **kernel,
                                    tornado_pl_error *error)
{
    return FORWARD(FAULT_BUILD_CALL, NULL, kernel_get, program, name, kernel);
}

static tornado_pl_status kernel_info(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                     tornado_pl_kernel_info *info, tornado_pl_error *error)
{
    return FORWARD(FAULT_CALL, NULL, kernel_info, program, kernel, info);
}

static tornado_pl_status kernel_parameter(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                          uint32_t index, tornado_pl_parameter *parameter,
                                          tornado_pl_error *error)
{
    return FORWARD(FAULT_CALL, NULL, kernel_parameter, program, kernel, index, parameter);
}

static tornado_pl_status compiler_identity(tornado_pl_device *device, const tornado_pl_source *source,
                                           const tornado_pl_sink *to, tornado_pl_error *error)
{
    return FORWARD(FAULT_BUILD_CALL, device, compiler_identity, device, source, to);
}

static tornado_pl_status program_save(tornado_pl_program *program, const tornado_pl_sink *to,
                                      tornado_pl_error *error)
{
    return FORWARD(FAULT_BUILD_CALL, NULL, program_save, program, to);
}

/* Memory */

static tornado_pl_status buffer_alloc(tornado_pl_device *device, uint64_t bytes, uint32_t bank,
                                      tornado_pl_buffer **buffer, tornado_pl_error *error)
{
    return made(FORWARD(FAULT_CALL, device, buffer_alloc, device, bytes, bank, buffer));
}

static tornado_pl_status buffer_import(tornado_pl_device *device, void *memory, uint64_t bytes,
                                       tornado_pl_buffer **buffer, tornado_pl_error *error)
{
    return made(FORWARD(FAULT_CALL, device, buffer_import, device, memory, bytes, buffer));
}

static void buffer_free(tornado_pl_device *device, tornado_pl_buffer *buffer)
{
    flaky_counts.live_objects--;
    real.buffer_free(device, buffer);
}

static tornado_pl_status host_pin(tornado_pl_device *device, void *memory, uint64_t bytes,
                                  tornado_pl_error *error)
{
    return made(FORWARD(FAULT_CALL, device, host_pin, device, memory, bytes));
}

static void host_unpin(tornado_pl_device *device, void *memory)
{
    flaky_counts.live_objects--;
    real.host_unpin(device, memory);
}

/* Queues */

static tornado_pl_status queue_create(tornado_pl_device *device, tornado_pl_queue **queue,
                                      tornado_pl_error *error)
{
    *queue = calloc(1, sizeof **queue);
    if (!*queue)
        abort();
    (*queue)->device = device;
    flaky_counts.queues++;
    tornado_pl_status status = FORWARD(FAULT_CALL, device, queue_create, device, &(*queue)->real);
    if (status != TORNADO_PL_OK)
        free(*queue);
    return made(status);
}

static void queue_destroy(tornado_pl_queue *queue)
{
    flaky_counts.live_objects--;
    real.queue_destroy(queue->real);
    free(queue);
}

static tornado_pl_status queue_finish(tornado_pl_queue *queue, tornado_pl_error *error)
{
    tornado_pl_status status = real.queue_finish(queue->real, error)
                                   ?: describe(queue->failure, "a queued command", error)
                                       ?: inject(FAULT_CALL, queue->device, "queue_finish", error);
    queue->failure = TORNADO_PL_OK;
    return status;
}

static tornado_pl_status queue_follow(tornado_pl_queue *queue, tornado_pl_queue *leader,
                                      tornado_pl_error *error)
{
    flaky_counts.follows++;
    return COMMAND(queue_follow, leader->real);
}

static tornado_pl_status queue_write(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                     const void *from, uint64_t bytes, tornado_pl_error *error)
{
    return COMMAND(write, to, offset, from, bytes);
}

static tornado_pl_status queue_read(tornado_pl_queue *queue, void *to, tornado_pl_buffer *from,
                                    uint64_t offset, uint64_t bytes, tornado_pl_error *error)
{
    return COMMAND(read, to, from, offset, bytes);
}

static tornado_pl_status copy(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t to_offset,
                              tornado_pl_buffer *from, uint64_t from_offset, uint64_t bytes,
                              tornado_pl_error *error)
{
    return COMMAND(copy, to, to_offset, from, from_offset, bytes);
}

static tornado_pl_status fill(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset, uint8_t byte,
                              uint64_t bytes, tornado_pl_error *error)
{
    return COMMAND(fill, to, offset, byte, bytes);
}

static tornado_pl_status launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                const tornado_pl_launch *command, tornado_pl_error *error)
{
    flaky_counts.launches++;
    return COMMAND(launch, kernel, command);
}

static tornado_pl_status call_native(tornado_pl_queue *queue, const tornado_pl_argument *arguments,
                                     uint32_t count, tornado_pl_native_function *function, void *data,
                                     tornado_pl_error *error)
{
    return COMMAND(call_native, arguments, count, function, data);
}

/* Events and recordings */

static tornado_pl_status event_record(tornado_pl_queue *queue, tornado_pl_event **event,
                                      tornado_pl_error *error)
{
    return made(FORWARD(FAULT_CALL, queue->device, event_record, queue->real, event));
}

static tornado_pl_status event_elapsed(tornado_pl_event *start, tornado_pl_event *end, uint64_t *ns,
                                       tornado_pl_error *error)
{
    return FORWARD(FAULT_CALL, NULL, event_elapsed, start, end, ns);
}

static void event_destroy(tornado_pl_event *event)
{
    flaky_counts.live_objects--;
    real.event_destroy(event);
}

static tornado_pl_status recording_create(tornado_pl_queue *queue, uint32_t count,
                                          tornado_pl_recording **recording, tornado_pl_error *error)
{
    return made(FORWARD(FAULT_CALL, queue->device, recording_create, queue->real, count, recording));
}

static void recording_destroy(tornado_pl_recording *recording)
{
    flaky_counts.live_objects--;
    real.recording_destroy(recording);
}

static tornado_pl_status recording_set(tornado_pl_recording *recording, uint32_t index,
                                       tornado_pl_kernel *kernel, const tornado_pl_launch *command,
                                       tornado_pl_error *error)
{
    return FORWARD(FAULT_CALL, NULL, recording_set, recording, index, kernel, command);
}

static tornado_pl_status replay(tornado_pl_queue *queue, tornado_pl_recording *recording,
                                tornado_pl_error *error)
{
    flaky_counts.replays++;
    return COMMAND(replay, recording);
}

const tornado_plugin *tornado_plugin_entry(void)
{
    static tornado_plugin own;
    char reason[256];
    void *library = dlopen(getenv("FLAKY_PLUGIN"), RTLD_NOW);
    if (!library || !plugin_table_read(dlsym(library, "tornado_plugin_entry"), &real, reason, sizeof reason))
        return NULL;
    own = real;
    own.size = sizeof own;
    own.name = "flaky";
    own.open = backend_open;
    own.write = queue_write;
    own.read = queue_read;
#define COVER(slot) (own.slot = real.slot ? (slot) : NULL)
    COVER(device_info), COVER(device_open), COVER(program_create), COVER(kernel_get);
    COVER(kernel_info), COVER(kernel_parameter), COVER(compiler_identity), COVER(program_save);
    COVER(buffer_alloc), COVER(buffer_import), COVER(buffer_free), COVER(host_pin), COVER(host_unpin);
    COVER(queue_create), COVER(queue_destroy), COVER(queue_finish), COVER(queue_follow);
    COVER(copy), COVER(fill), COVER(launch), COVER(call_native);
    COVER(event_record), COVER(event_elapsed), COVER(event_destroy);
    COVER(recording_create), COVER(recording_destroy), COVER(recording_set), COVER(replay);
    return &own;
}
