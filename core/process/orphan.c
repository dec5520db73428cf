#include "core/process/orphan.h"

#include <stdio.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

const char orphan_reason[] =
    "drivers don't survive a fork, and one was opened before the fork that made this "
    "process. Use the device \"cpu\", fork before using any other, or start a new "
    "program, as Python's \"spawn\" does";

static tornado_pl_status refuse(tornado_pl_error *error)
{
    snprintf(error->message, error->capacity, "%s", orphan_reason);
    return TORNADO_PL_DEVICE_LOST;
}

/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter): the ABI sets the signatures */
#define FAILS(slot, ...)                                                                                     \
    static tornado_pl_status orphan_##slot(__VA_ARGS__, tornado_pl_error *error)                             \
    {                                                                                                        \
        return refuse(error);                                                                                \
    }
#define IGNORES(slot, ...)                                                                                   \
    static void orphan_##slot(__VA_ARGS__)                                                                   \
    {                                                                                                        \
    }

/* The required slots, and the optional ones that the core calls without looking again. */
FAILS(open, tornado_pl_backend **backend, uint32_t *count)
FAILS(device_open, tornado_pl_backend *backend, uint32_t index, tornado_pl_device **device)
FAILS(buffer_alloc, tornado_pl_device *device, uint64_t bytes, uint32_t bank, tornado_pl_buffer **made)
FAILS(buffer_import, tornado_pl_device *device, void *memory, uint64_t bytes, tornado_pl_buffer **made)
FAILS(program_create, tornado_pl_device *device, const tornado_pl_source *source, tornado_pl_program **made)
FAILS(kernel_get, tornado_pl_program *program, const char *name, tornado_pl_kernel **kernel)
FAILS(queue_create, tornado_pl_device *device, tornado_pl_queue **queue)
FAILS(queue_finish, tornado_pl_queue *queue)
FAILS(queue_follow, tornado_pl_queue *queue, tornado_pl_queue *leader)
FAILS(write, tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset, const void *from,
      uint64_t bytes)
FAILS(read, tornado_pl_queue *queue, void *to, tornado_pl_buffer *from, uint64_t offset, uint64_t bytes)
FAILS(launch, tornado_pl_queue *queue, tornado_pl_kernel *kernel, const tornado_pl_launch *launch)
FAILS(call_native, tornado_pl_queue *queue, const tornado_pl_argument *arguments, uint32_t count,
      tornado_pl_native_function *function, void *data)
IGNORES(buffer_free, tornado_pl_device *device, tornado_pl_buffer *buffer)
IGNORES(program_destroy, tornado_pl_program *program)
IGNORES(queue_destroy, tornado_pl_queue *queue)
IGNORES(event_destroy, tornado_pl_event *event)
IGNORES(recording_destroy, tornado_pl_recording *recording)
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */

void orphan_plugin(tornado_plugin *plugin)
{
#define IF_PRESENT(slot) .slot = plugin->slot ? orphan_##slot : NULL
    *plugin = (tornado_plugin){
        .name = plugin->name,
        IF_PRESENT(open),
        IF_PRESENT(device_open),
        IF_PRESENT(buffer_alloc),
        IF_PRESENT(buffer_import),
        IF_PRESENT(program_create),
        IF_PRESENT(kernel_get),
        IF_PRESENT(queue_create),
        IF_PRESENT(queue_finish),
        IF_PRESENT(queue_follow),
        IF_PRESENT(write),
        IF_PRESENT(read),
        IF_PRESENT(launch),
        IF_PRESENT(call_native),
        IF_PRESENT(buffer_free),
        IF_PRESENT(program_destroy),
        IF_PRESENT(queue_destroy),
        IF_PRESENT(event_destroy),
        IF_PRESENT(recording_destroy),
    };
}
