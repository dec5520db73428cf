/* Queues, what becomes of their commands, and events that time them. */
#include "plugins/common/opencl/opencl.h"

struct tornado_pl_event {
    pl_handle base;
    const opencl_api *api;
    cl_event handle;
};

tornado_pl_status opencl_queue_create(tornado_pl_device *device, tornado_pl_queue **out,
                                      tornado_pl_error *error)
{
    tornado_pl_queue *queue = calloc(1, sizeof *queue);
    if (!queue)
        return pl_out_of_memory(error);
    cl_int result;
    queue->base = device->base;
    queue->device = device;
    queue->handle =
        device->api->clCreateCommandQueue(device->context, device->id, CL_QUEUE_PROFILING_ENABLE, &result);
    tornado_pl_status status = opencl_check(result, "clCreateCommandQueue", error);
    *out = pl_keep_if_ok(queue, status);
    return status;
}

void opencl_queue_destroy(tornado_pl_queue *queue)
{
    opencl_queue_finish(queue, &(tornado_pl_error){0});
    queue->device->api->clReleaseCommandQueue(queue->handle);
    free(queue->native_values.memory);
    free(queue);
}

cl_int opencl_outcome(const opencl_api *api, cl_event event)
{
    cl_int state = CL_COMPLETE;
    api->clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    api->clReleaseEvent(event);
    return state < 0 ? state : CL_SUCCESS;
}

tornado_pl_status opencl_queue_finish(tornado_pl_queue *queue, tornado_pl_error *error)
{
    const opencl_api *api = queue->device->api;
    cl_int result = api->clFinish(queue->handle), failure = CL_SUCCESS;
    for (cl_uint i = queue->pending_count; i-- > 0;)
        failure = opencl_outcome(api, queue->pending[i]) ?: failure;
    queue->pending_count = 0;
    while (queue->sub_buffers) {
        opencl_sub_buffer *done = queue->sub_buffers;
        queue->sub_buffers = done->next;
        api->clReleaseMemObject(done->handle);
        free(done);
    }
    tornado_pl_status status =
        opencl_check(failure ?: result, failure ? "a command failed" : "clFinish", error);
    /* After a command has ended abnormally, nothing is promised of its context. */
    if (status == TORNADO_PL_FAILED || status == TORNADO_PL_DEVICE_LOST) {
        queue->device->is_lost = true;
        return TORNADO_PL_DEVICE_LOST;
    }
    return status;
}

tornado_pl_status opencl_queued(tornado_pl_queue *queue, cl_int result, const char *call,
                                tornado_pl_error *error)
{
    queue->pending_count += result == CL_SUCCESS && opencl_next_event(queue);
    /* A refusal may be due to an earlier command. */
    if (result != CL_SUCCESS || queue->pending_count == MAX_PENDING_COMMANDS)
        PL_TRY(opencl_queue_finish(queue, error));
    tornado_pl_status status = opencl_check(result, call, error);
    return status == TORNADO_PL_FAILED && queue->device->is_lost ? TORNADO_PL_DEVICE_LOST : status;
}

/* Events */

tornado_pl_status opencl_event_record(tornado_pl_queue *queue, tornado_pl_event **out,
                                      tornado_pl_error *error)
{
    tornado_pl_event *event = malloc(sizeof *event);
    if (!event)
        return pl_out_of_memory(error);
    event->base = queue->base;
    event->api = queue->device->api;
    tornado_pl_status status = OPENCL_CALL(queue->device->api, error, clEnqueueMarkerWithWaitList,
                                           queue->handle, 0, NULL, &event->handle);
    *out = pl_keep_if_ok(event, status);
    return status;
}

static tornado_pl_status event_time(const tornado_pl_event *event, cl_ulong *time, tornado_pl_error *error)
{
    /* With other threads at work, NVIDIA's driver may have no time for a marker yet when clFinish returns. */
    PL_TRY(OPENCL_CALL(event->api, error, clWaitForEvents, 1, &event->handle));
    return OPENCL_CALL(event->api, error, clGetEventProfilingInfo, event->handle, CL_PROFILING_COMMAND_END,
                       sizeof *time, time, NULL);
}

tornado_pl_status opencl_event_elapsed(tornado_pl_event *start, tornado_pl_event *end, uint64_t *nanoseconds,
                                       tornado_pl_error *error)
{
    cl_ulong from = 0, to = 0;
    tornado_pl_status status = event_time(start, &from, error);
    if (status == TORNADO_PL_OK)
        status = event_time(end, &to, error);
    *nanoseconds = to > from ? to - from : 0;
    return status;
}

void opencl_event_destroy(tornado_pl_event *event)
{
    event->api->clReleaseEvent(event->handle);
    free(event);
}
