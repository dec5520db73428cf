/* Immediate command lists and events. Commands go to an OpenCL queue behind a gate, which opens only when the
 * host waits. So host memory that is changed or read too early gives a wrong result. */
#include <stdlib.h>

#include "tests/level_zero/objects.h"

/* Something that a command needs, or a timestamp to write. */
typedef struct hold {
    struct hold *next;
    object *needed;
    cl_event marker;
    uint64_t *timestamp;
} hold;

typedef struct command_list {
    object base;
    cl_command_queue queue;
    cl_event gate; /* NULL while there are no commands */
    hold *holds, **holds_end;
    bool needs_barrier;
} command_list;

typedef struct event_pool {
    object base;
    ze_event_pool_desc_t description;
} event_pool;

typedef struct event {
    object base;
    bool host_sees_memory;
    bool is_signalled;
    command_list *signaller; /* will signal it */
} event;

/* Lists */

static ze_result_t list_create(ze_context_handle_t context, ze_device_handle_t device,
                               const ze_command_queue_desc_t *description, ze_command_list_handle_t *out)
{
    MAY_FAIL(zeCommandListCreateImmediate);
    RULE_STYPE(description, COMMAND_QUEUE_DESC);
    RULE(group_computes(description->ordinal) && !description->index, "a list is made for the wrong engine");
    check_device(device);
    command_list *list = object_new(COMMAND_LIST, sizeof *list, live(CONTEXT, context));
    const cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
    cl_int result;
    list->queue = clCreateCommandQueueWithProperties(context->handle, opencl_device(), properties, &result);
    CL(result);
    list->holds_end = &list->holds;
    *out = (ze_command_list_handle_t)list;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t list_destroy(ze_command_list_handle_t handle)
{
    command_list *list = live(COMMAND_LIST, handle);
    RULE(!list->gate, "a command list is destroyed before its commands have ended");
    object_retire(COMMAND_LIST, list);
    CL(clReleaseCommandQueue(list->queue));
    free(list);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t list_reset(ze_command_list_handle_t handle)
{
    MAY_FAIL(zeCommandListReset);
    EXCLUSIVE(COMMAND_LIST, handle);
    RULE(!((command_list *)handle)->gate, "a command list is reset before its commands have ended");
    return ZE_RESULT_SUCCESS;
}

static hold *add_hold(command_list *list, object *needed)
{
    RULE(context_of(needed) == context_of(&list->base), "a command uses an object of another context");
    hold *h = calloc(1, sizeof *h);
    RULE(h, "out of memory");
    h->needed = needed;
    needed->commands++;
    *list->holds_end = h;
    list->holds_end = &h->next;
    return h;
}

void list_hold(ze_command_list_handle_t list, object *needed)
{
    add_hold((command_list *)list, needed);
}

static void close_gate(command_list *list)
{
    if (list->gate)
        return;
    list->gate = clCreateUserEvent(((ze_context_handle_t)list->base.parent)->handle, NULL);
    CL(clEnqueueBarrierWithWaitList(list->queue, 1, &list->gate, NULL));
}

static void run_commands(command_list *list)
{
    CL(clSetUserEventStatus(list->gate, CL_COMPLETE));
    CL(clFinish(list->queue));
    CL(clReleaseEvent(list->gate));
    list->gate = NULL;
    while (list->holds) {
        hold *h = list->holds;
        list->holds = h->next;
        if (h->marker) {
            cl_ulong time;
            CL(clGetEventProfilingInfo(h->marker, CL_PROFILING_COMMAND_END, sizeof time, &time, NULL));
            CL(clReleaseEvent(h->marker));
            *h->timestamp = clock_ticks(time);
        }
        h->needed->commands--;
        free(h);
    }
    list->holds_end = &list->holds;
}

/* Commands. Each ends with these parameters, and only a barrier takes an event here. */
#define EVENTS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits

static command_list *begin_command(ze_command_list_handle_t handle, bool has_events)
{
    command_list *list = (command_list *)handle;
    RULE(!has_events, "this driver has no events on commands");
    RULE(!list->needs_barrier, "two commands have no barrier between them, and may run in any order");
    list->needs_barrier = true;
    close_gate(list);
    return list;
}

/* NULL for memory that the driver didn't allocate. */
static hold *hold_range(command_list *list, const void *start, size_t bytes)
{
    allocation *a = allocation_at(start);
    RULE(bytes, "a command is empty");
    RULE(!a || bytes <= (size_t)(a->start + a->bytes - (const char *)start),
         "a command leaves its allocation");
    return a ? add_hold(list, &a->base) : NULL;
}

static ze_result_t append_copy(ze_command_list_handle_t handle, void *to, const void *from, size_t bytes,
                               EVENTS)
{
    MAY_FAIL(zeCommandListAppendMemoryCopy);
    EXCLUSIVE(COMMAND_LIST, handle);
    command_list *list = begin_command(handle, signal || wait_count);
    const hold *target = hold_range(list, to, bytes), *source = hold_range(list, from, bytes);
    RULE(target || source, "neither side of a copy is a live allocation");
    CL(clEnqueueSVMMemcpy(list->queue, CL_FALSE, to, from, bytes, 0, NULL, NULL));
    return ZE_RESULT_SUCCESS;
}

static ze_result_t append_fill(ze_command_list_handle_t handle, void *to, const void *pattern,
                               size_t pattern_bytes, size_t bytes, EVENTS)
{
    MAY_FAIL(zeCommandListAppendMemoryFill);
    EXCLUSIVE(COMMAND_LIST, handle);
    command_list *list = begin_command(handle, signal || wait_count);
    RULE(hold_range(list, to, bytes), "a fill is of no live allocation");
    RULE(pattern_bytes == 1, "a pattern is over maxMemoryFillPatternSize");
    CL(clEnqueueSVMMemFill(list->queue, to, pattern, pattern_bytes, bytes, 0, NULL, NULL));
    return ZE_RESULT_SUCCESS;
}

static ze_result_t append_launch(ze_command_list_handle_t handle, ze_kernel_handle_t kernel,
                                 const ze_group_count_t *groups, EVENTS)
{
    MAY_FAIL(zeCommandListAppendLaunchKernel);
    EXCLUSIVE(COMMAND_LIST, handle);
    return kernel_enqueue(kernel, groups, handle, begin_command(handle, signal || wait_count)->queue);
}

static ze_result_t append_timestamp(ze_command_list_handle_t handle, uint64_t *to, EVENTS)
{
    MAY_FAIL(zeCommandListAppendWriteGlobalTimestamp);
    EXCLUSIVE(COMMAND_LIST, handle);
    command_list *list = begin_command(handle, signal || wait_count);
    hold *h = hold_range(list, to, sizeof *to);
    RULE(h && (uintptr_t)to % sizeof *to == 0, "a timestamp goes to memory that the device can't write");
    h->timestamp = to;
    CL(clEnqueueMarkerWithWaitList(list->queue, 0, NULL, &h->marker));
    return ZE_RESULT_SUCCESS;
}

static ze_result_t append_barrier(ze_command_list_handle_t handle, EVENTS)
{
    MAY_FAIL(zeCommandListAppendBarrier);
    EXCLUSIVE(COMMAND_LIST, handle);
    command_list *list = (command_list *)handle;
    RULE(!wait_count, "this driver has no events to wait for");
    list->needs_barrier = false;
    if (signal) {
        event *e = live(EVENT, signal);
        RULE(!e->is_signalled, "an event is signalled again with no reset");
        e->signaller = list;
        close_gate(list);
        add_hold(list, &e->base);
    }
    return ZE_RESULT_SUCCESS;
}

/* Events */

static ze_result_t pool_create(ze_context_handle_t context, const ze_event_pool_desc_t *description,
                               uint32_t device_count, ze_device_handle_t *devices,
                               ze_event_pool_handle_t *out)
{
    MAY_FAIL(zeEventPoolCreate);
    RULE_STYPE(description, EVENT_POOL_DESC);
    for (uint32_t i = 0; i < device_count; i++)
        check_device(devices[i]);
    event_pool *pool = object_new(EVENT_POOL, sizeof *pool, live(CONTEXT, context));
    pool->description = *description;
    *out = (ze_event_pool_handle_t)pool;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t pool_destroy(ze_event_pool_handle_t handle)
{
    object_retire(EVENT_POOL, handle);
    free(handle);
    return ZE_RESULT_SUCCESS;
}

static ze_result_t event_create(ze_event_pool_handle_t handle, const ze_event_desc_t *description,
                                ze_event_handle_t *out)
{
    MAY_FAIL(zeEventCreate);
    RULE_STYPE(description, EVENT_DESC);
    event_pool *pool = live(EVENT_POOL, handle);
    RULE(description->index < pool->description.count, "an event is outside its pool");
    event *e = object_new(EVENT, sizeof *e, pool);
    e->host_sees_memory = pool->description.flags & ZE_EVENT_POOL_FLAG_HOST_VISIBLE &&
                          description->signal & ZE_EVENT_SCOPE_FLAG_HOST;
    *out = (ze_event_handle_t)e;
    return ZE_RESULT_SUCCESS;
}

static ze_result_t event_destroy(ze_event_handle_t handle)
{
    object_retire(EVENT, handle);
    free(handle);
    return ZE_RESULT_SUCCESS;
}

/* An injected failure comes once the commands have ended, as if the device were lost. */
static ze_result_t event_wait(ze_event_handle_t handle, uint64_t timeout)
{
    event *e = live(EVENT, handle);
    RULE(e->host_sees_memory, "the host waits for an event that isn't of its scope");
    RULE(e->signaller || e->is_signalled, "the host waits for an event that nothing will signal");
    if (e->signaller) {
        EXCLUSIVE(COMMAND_LIST, e->signaller);
        run_commands(e->signaller);
    }
    e->signaller = NULL;
    e->is_signalled = true;
    return injected_result("zeEventHostSynchronize");
}

static ze_result_t event_reset(ze_event_handle_t handle)
{
    MAY_FAIL(zeEventHostReset);
    event *e = live(EVENT, handle);
    RULE(!e->signaller, "an event is reset while a command will signal it");
    e->is_signalled = false;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetCommandListProcAddrTable(ze_api_version_t version, ze_command_list_dditable_t *pDdiTable)
{
    pDdiTable->pfnCreateImmediate = list_create;
    pDdiTable->pfnDestroy = list_destroy;
    pDdiTable->pfnReset = list_reset;
    pDdiTable->pfnAppendMemoryCopy = append_copy;
    pDdiTable->pfnAppendMemoryFill = append_fill;
    pDdiTable->pfnAppendLaunchKernel = append_launch;
    pDdiTable->pfnAppendWriteGlobalTimestamp = append_timestamp;
    pDdiTable->pfnAppendBarrier = append_barrier;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetEventPoolProcAddrTable(ze_api_version_t version, ze_event_pool_dditable_t *pDdiTable)
{
    pDdiTable->pfnCreate = pool_create;
    pDdiTable->pfnDestroy = pool_destroy;
    return ZE_RESULT_SUCCESS;
}

ze_result_t zeGetEventProcAddrTable(ze_api_version_t version, ze_event_dditable_t *pDdiTable)
{
    pDdiTable->pfnCreate = event_create;
    pDdiTable->pfnDestroy = event_destroy;
    pDdiTable->pfnHostSynchronize = event_wait;
    pDdiTable->pfnHostReset = event_reset;
    return ZE_RESULT_SUCCESS;
}
