/* Streams, and the launches and events on them. */
#include <limits.h>

#include "plugins/common/arguments.h"
#include "plugins/ptx/ptx.h"

struct tornado_pl_event {
    tornado_pl_device *device;
    cuda_event handle;
};

/* Queues */

tornado_pl_status ptx_queue_create(tornado_pl_device *device, tornado_pl_queue **out, tornado_pl_error *error)
{
    tornado_pl_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return pl_out_of_memory(error);
    queue->device = device;
    /* Non-blocking: it doesn't wait for the host program's work in the default stream. */
    tornado_pl_status status =
        CALL_IN_CONTEXT(device, error, cuStreamCreate, &queue->stream, STREAM_NON_BLOCKING);
    *out = pl_keep_if_ok(queue, status);
    return status;
}

void ptx_queue_destroy(tornado_pl_queue *queue)
{
    if (queue->mark)
        CALL_IN_CONTEXT(queue->device, NULL, cuEventDestroy_v2, queue->mark);
    CALL_IN_CONTEXT(queue->device, NULL, cuStreamDestroy_v2, queue->stream);
    free(queue->arguments.memory);
    free(queue);
}

tornado_pl_status ptx_queue_finish(tornado_pl_queue *queue, tornado_pl_error *error)
{
    return CALL_IN_CONTEXT(queue->device, error, cuStreamSynchronize, queue->stream);
}

/* A wait keeps to what the event stood for at the time, so one event serves them all. */
tornado_pl_status ptx_queue_follow(tornado_pl_queue *queue, tornado_pl_queue *leader, tornado_pl_error *error)
{
    const cuda_api *api = queue->device->api;
    return IN_CONTEXT(queue->device, error,
                      (leader->mark ? TORNADO_PL_OK : CALL(api, error, cuEventCreate, &leader->mark, EVENT_WITHOUT_TIME))
                          ?: CALL(api, error, cuEventRecord, leader->mark, leader->stream)
                          ?: CALL(api, error, cuStreamWaitEvent, queue->stream, leader->mark, 0));
}

/* Launches */

tornado_pl_status ptx_describe_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                      const tornado_pl_launch *launch, cuda_launch *described,
                                      tornado_pl_error *error)
{
    const uint64_t *groups = launch->groups;
    const uint32_t *local = launch->local_size;
    if ((groups[0] | groups[1] | groups[2]) > INT_MAX)
        return pl_fail(error, TORNADO_PL_FAILED, "a launch has more than %d groups along one axis", INT_MAX);

    if (!pl_arguments_for_launch(&queue->arguments, launch, pl_address_in))
        return pl_out_of_memory(error);
    *described = (cuda_launch){
        .function = (cuda_function)kernel,
        .groups = {groups[0], groups[1], groups[2]},
        .local_size = {local[0], local[1], local[2]},
        .arguments = queue->arguments.memory,
    };
    return TORNADO_PL_OK;
}

tornado_pl_status ptx_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                             const tornado_pl_launch *launch, tornado_pl_error *error)
{
    cuda_launch l = {0};
    PL_TRY(ptx_describe_launch(queue, kernel, launch, &l, error));
    return CALL_IN_CONTEXT(queue->device, error, cuLaunchKernel, l.function, l.groups[0], l.groups[1],
                           l.groups[2], l.local_size[0], l.local_size[1], l.local_size[2], l.local_bytes,
                           queue->stream, l.arguments, NULL);
}

/* The CUDA runtime, and the libraries on top of it, use whichever context is current. */
tornado_pl_status ptx_call_native(tornado_pl_queue *queue, const tornado_pl_argument *arguments,
                                  uint32_t count, tornado_pl_native_function *function, void *data,
                                  tornado_pl_error *error)
{
    if (!pl_arguments_for_native(&queue->arguments, arguments, count, pl_address_in))
        return pl_out_of_memory(error);
    void **values = queue->arguments.memory;
    const tornado_pl_device *device = queue->device;
    return IN_CONTEXT(device, error, (function(data, queue->stream, device->context, values), TORNADO_PL_OK));
}

/* Events */

void ptx_event_destroy(tornado_pl_event *event)
{
    if (event->handle)
        CALL_IN_CONTEXT(event->device, NULL, cuEventDestroy_v2, event->handle);
    free(event);
}

tornado_pl_status ptx_event_record(tornado_pl_queue *queue, tornado_pl_event **out, tornado_pl_error *error)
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
        ptx_event_destroy(event);
    return status;
}

tornado_pl_status ptx_event_elapsed(tornado_pl_event *start, tornado_pl_event *end, uint64_t *nanoseconds,
                                    tornado_pl_error *error)
{
    float milliseconds = 0;
    tornado_pl_status status =
        CALL_IN_CONTEXT(start->device, error, cuEventElapsedTime, &milliseconds, start->handle, end->handle);
    *nanoseconds = milliseconds > 0 ? (uint64_t)(milliseconds * 1e6) : 0;
    return status;
}
