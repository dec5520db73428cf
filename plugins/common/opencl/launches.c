/* Passes arguments to kernels, and to functions that call OpenCL themselves. */
#include "plugins/common/opencl/opencl.h"

/* OpenCL has no pointer into a buffer, so an offset needs a sub-buffer, which the caller releases. */
static tornado_pl_status memory_at(const opencl_api *api, const tornado_pl_argument *argument, cl_mem *memory,
                                   cl_mem *sub_buffer, tornado_pl_error *error)
{
    *sub_buffer = NULL;
    *memory = argument->buffer && !argument->value ? argument->buffer->memory : NULL;
    if (!*memory || !argument->offset)
        return TORNADO_PL_OK;
    /* No sub-buffer is empty. */
    if (argument->offset == argument->buffer->bytes) {
        *memory = NULL;
        return TORNADO_PL_OK;
    }
    cl_buffer_region region = {argument->offset, argument->buffer->bytes - argument->offset};
    cl_int result;
    *memory = *sub_buffer =
        api->clCreateSubBuffer(*memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &result);
    return opencl_check(result, "clCreateSubBuffer", error);
}

/* The driver keeps each until the commands that use it have ended. */
static void release_sub_buffers(const opencl_api *api, const cl_mem *sub_buffers, cl_uint count)
{
    for (cl_uint i = 0; i < count; i++)
        if (sub_buffers[i])
            api->clReleaseMemObject(sub_buffers[i]);
}

static tornado_pl_status set_argument(const opencl_api *api, cl_kernel kernel, cl_uint index,
                                      const tornado_pl_argument *argument, cl_mem *sub_buffer,
                                      tornado_pl_error *error)
{
    cl_mem memory;
    PL_TRY(memory_at(api, argument, &memory, sub_buffer, error));
    if (argument->value)
        return OPENCL_CALL(api, error, clSetKernelArg, kernel, index, argument->bytes, argument->value);
    return OPENCL_CALL(api, error, clSetKernelArg, kernel, index, sizeof memory, &memory);
}

tornado_pl_status opencl_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                const tornado_pl_launch *launch, tornado_pl_error *error)
{
    const opencl_api *api = queue->device->api;
    if (queue->device->counts_in_32_bits)
        PL_TRY(pl_check_32_bit_grid(launch, error));
    size_t global[3], local[3];
    for (int axis = 0; axis < 3; axis++) {
        local[axis] = launch->local_size[axis];
        global[axis] = launch->groups[axis] * local[axis];
    }
    if (!pl_scratch_reserve(&queue->sub_buffers, launch->argument_count * sizeof(cl_mem)))
        return pl_out_of_memory(error);
    cl_mem *sub_buffers = queue->sub_buffers.memory;

    tornado_pl_status status = TORNADO_PL_OK;
    cl_uint set = 0;
    pthread_mutex_lock(&kernel->lock);
    for (; set < launch->argument_count && status == TORNADO_PL_OK; set++)
        status = set_argument(api, kernel->handle, set, &launch->arguments[set], &sub_buffers[set], error);
    cl_int result =
        status ? CL_SUCCESS
               : OPENCL_ENQUEUE(queue, clEnqueueNDRangeKernel, kernel->handle, 3, NULL, global, local);
    pthread_mutex_unlock(&kernel->lock);
    release_sub_buffers(api, sub_buffers, set);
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
    if (!pl_scratch_reserve(&queue->sub_buffers, count * (sizeof(cl_mem) + sizeof(void *))))
        return pl_out_of_memory(error);
    cl_mem *sub_buffers = queue->sub_buffers.memory;
    void **values = count ? (void **)(sub_buffers + count) : NULL;

    tornado_pl_status status = TORNADO_PL_OK;
    cl_uint made = 0;
    for (; made < count && status == TORNADO_PL_OK; made++) {
        cl_mem memory;
        status = memory_at(queue->device->api, &arguments[made], &memory, &sub_buffers[made], error);
        values[made] = arguments[made].value ? (void *)arguments[made].value : memory;
    }
    if (status == TORNADO_PL_OK)
        function(data, queue->handle, queue->device->context, values);
    release_sub_buffers(queue->device->api, sub_buffers, made);
    return status;
}
