/* Passes arguments to kernels, and to functions that call OpenCL themselves. */
#include "plugins/common/opencl/opencl.h"

/* OpenCL has no pointer into a buffer, so an offset needs a sub-buffer. */
static tornado_pl_status memory_at(tornado_pl_queue *queue, const tornado_pl_argument *argument,
                                   cl_mem *memory, tornado_pl_error *error)
{
    *memory = argument->buffer && !argument->value ? argument->buffer->memory : NULL;
    if (!*memory || !argument->offset)
        return TORNADO_PL_OK;
    /* No sub-buffer is empty. */
    if (argument->offset == argument->buffer->bytes) {
        *memory = NULL;
        return TORNADO_PL_OK;
    }
    opencl_sub_buffer *kept = malloc(sizeof *kept);
    if (!kept)
        return pl_out_of_memory(error);
    cl_buffer_region region = {argument->offset, argument->buffer->bytes - argument->offset};
    cl_int result;
    *memory =
        queue->device->api->clCreateSubBuffer(*memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &result);
    tornado_pl_status status = opencl_check(result, "clCreateSubBuffer", error);
    *kept = (opencl_sub_buffer){queue->sub_buffers, *memory};
    if (pl_keep_if_ok(kept, status))
        queue->sub_buffers = kept;
    return status;
}

static tornado_pl_status set_argument(tornado_pl_queue *queue, cl_kernel kernel, cl_uint index,
                                      const tornado_pl_argument *argument, tornado_pl_error *error)
{
    const opencl_api *api = queue->device->api;
    cl_mem memory;
    PL_TRY(memory_at(queue, argument, &memory, error));
    if (argument->value)
        return OPENCL_CALL(api, error, clSetKernelArg, kernel, index, argument->bytes, argument->value);
    return OPENCL_CALL(api, error, clSetKernelArg, kernel, index, sizeof memory, &memory);
}

tornado_pl_status opencl_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                const tornado_pl_launch *launch, tornado_pl_error *error)
{
    if (queue->device->counts_in_32_bits)
        PL_TRY(pl_check_32_bit_grid(launch, error));
    size_t global[3], local[3];
    for (int axis = 0; axis < 3; axis++) {
        local[axis] = launch->local_size[axis];
        global[axis] = launch->groups[axis] * local[axis];
    }

    tornado_pl_status status = TORNADO_PL_OK;
    pthread_mutex_lock(&kernel->lock);
    for (cl_uint i = 0; i < launch->argument_count && status == TORNADO_PL_OK; i++)
        status = set_argument(queue, kernel->handle, i, &launch->arguments[i], error);
    cl_int result =
        status ? CL_SUCCESS
               : OPENCL_ENQUEUE(queue, clEnqueueNDRangeKernel, kernel->handle, 3, NULL, global, local);
    pthread_mutex_unlock(&kernel->lock);
    PL_TRY(status);

    status = opencl_queued(queue, result, "clEnqueueNDRangeKernel", error);
    /* A kernel that needs many registers may allow fewer than the device does. */
    size_t items = local[0] * local[1] * local[2], most = kernel->info.max_group_items;
    if (status == TORNADO_PL_FAILED && most && items > most)
        pl_describe_more(error, ": the kernel \"%s\" can have %zu work-items in a group, not %zu",
                         kernel->name, most, items);
    return status;
}

tornado_pl_status opencl_call_native(tornado_pl_queue *queue, const tornado_pl_argument *arguments,
                                     uint32_t count, tornado_pl_native_function *function, void *data,
                                     tornado_pl_error *error)
{
    if (!pl_scratch_reserve(&queue->native_values, count * sizeof(void *)))
        return pl_out_of_memory(error);
    void **values = queue->native_values.memory;
    for (cl_uint i = 0; i < count; i++) {
        cl_mem memory;
        PL_TRY(memory_at(queue, &arguments[i], &memory, error));
        values[i] = arguments[i].value ? (void *)arguments[i].value : memory;
    }
    function(data, queue->handle, queue->device->context, values);
    return TORNADO_PL_OK;
}
