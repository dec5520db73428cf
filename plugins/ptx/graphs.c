/* Recordings, as CUDA graphs. A graph is built node by node: capturing a stream would forbid some calls to
 * the host program's other threads. */
#include "plugins/ptx/ptx.h"

struct tornado_pl_recording {
    tornado_pl_queue *queue;
    cuda_graph graph;           /* its nodes name those of the executable, so it stays */
    cuda_executable executable; /* NULL until the last launch is set */
    uint32_t count;
    cuda_node nodes[];
};

tornado_pl_status ptx_recording_create(tornado_pl_queue *queue, uint32_t count, tornado_pl_recording **out,
                                       tornado_pl_error *error)
{
    if (!queue->device->api->has_12_0)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "the driver is older than CUDA 12.0");
    tornado_pl_recording *recording = calloc(1, sizeof *recording + count * sizeof(cuda_node));
    if (!recording)
        return pl_out_of_memory(error);
    recording->queue = queue;
    recording->count = count;
    tornado_pl_status status = CALL_IN_CONTEXT(queue->device, error, cuGraphCreate, &recording->graph, 0);
    *out = pl_keep_if_ok(recording, status);
    return status;
}

void ptx_recording_destroy(tornado_pl_recording *recording)
{
    const tornado_pl_device *device = recording->queue->device;
    if (recording->executable)
        CALL_IN_CONTEXT(device, NULL, cuGraphExecDestroy, recording->executable);
    CALL_IN_CONTEXT(device, NULL, cuGraphDestroy, recording->graph);
    free(recording);
}

tornado_pl_status ptx_recording_set(tornado_pl_recording *recording, uint32_t index,
                                    tornado_pl_kernel *kernel, const tornado_pl_launch *launch,
                                    tornado_pl_error *error)
{
    const tornado_pl_device *device = recording->queue->device;
    cuda_launch described = {0};
    PL_TRY(ptx_describe_launch(recording->queue, kernel, launch, &described, error));
    const cuda_node_parameters *parameters = (const cuda_node_parameters *)&described;
    cuda_node *node = &recording->nodes[index];
    if (recording->executable)
        return CALL_IN_CONTEXT(device, error, cuGraphExecKernelNodeSetParams_v2, recording->executable, *node,
                               parameters);
    tornado_pl_status status = CALL_IN_CONTEXT(device, error, cuGraphAddKernelNode_v2, node, recording->graph,
                                               index ? node - 1 : NULL, index > 0, parameters);
    if (status != TORNADO_PL_OK || index + 1 < recording->count)
        return status;
    return CALL_IN_CONTEXT(device, error, cuGraphInstantiateWithFlags, &recording->executable,
                           recording->graph, 0);
}

tornado_pl_status ptx_replay(tornado_pl_queue *queue, tornado_pl_recording *recording,
                             tornado_pl_error *error)
{
    return CALL_IN_CONTEXT(queue->device, error, cuGraphLaunch, recording->executable, queue->stream);
}
