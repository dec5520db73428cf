/* Recordings, as CUDA graphs. A graph is built node by node: capturing a stream would forbid some calls to
 * the host program's other threads. */
#include <dlfcn.h>
#include <stdlib.h>

#include "plugins/ptx/ptx.h"

struct tornado_pl_recording {
    tornado_pl_queue *queue;
    cuda_graph graph;           /* its nodes name those of the executable, so it stays */
    cuda_executable executable; /* NULL until the last launch is set */
    uint32_t count;
    cuda_node nodes[];
};

#define GRAPH_CALL(device, error, function, ...)                                                             \
    IN_CONTEXT(device, error,                                                                                \
               ptx_check((device)->api, (device)->graphs.function(__VA_ARGS__), #function, error))

bool ptx_graphs_open(cuda_graph_api *graphs)
{
#define SYMBOL(result, name, ...) {#name, offsetof(cuda_graph_api, name)},
    static const pl_symbol symbols[] = {CUDA_GRAPH_FUNCTIONS(SYMBOL)};
    void *library =
        pl_library_open("libcuda.so.1", symbols, PL_COUNT(symbols), graphs, &(tornado_pl_error){0});
    /* The back end keeps it loaded. */
    return library && dlclose(library) == 0;
}

tornado_pl_status ptx_recording_create(tornado_pl_queue *queue, uint32_t count, tornado_pl_recording **out,
                                       tornado_pl_error *error)
{
    if (!queue->device->has_graphs)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "the driver is older than CUDA 12.0");
    tornado_pl_recording *recording = calloc(1, sizeof *recording + count * sizeof(cuda_node));
    if (!recording)
        return pl_out_of_memory(error);
    recording->queue = queue;
    recording->count = count;
    tornado_pl_status status = GRAPH_CALL(queue->device, error, cuGraphCreate, &recording->graph, 0);
    *out = keep_if_ok(recording, status);
    return status;
}

void ptx_recording_destroy(tornado_pl_recording *recording)
{
    const tornado_pl_device *device = recording->queue->device;
    if (recording->executable)
        GRAPH_CALL(device, NULL, cuGraphExecDestroy, recording->executable);
    GRAPH_CALL(device, NULL, cuGraphDestroy, recording->graph);
    free(recording);
}

tornado_pl_status ptx_recording_set(tornado_pl_recording *recording, uint32_t index,
                                    tornado_pl_kernel *kernel, const tornado_pl_launch *launch,
                                    tornado_pl_error *error)
{
    const tornado_pl_device *device = recording->queue->device;
    cuda_launch described = {0};
    tornado_pl_status status = ptx_describe_launch(recording->queue, kernel, launch, &described, error);
    if (status != TORNADO_PL_OK)
        return status;
    const cuda_node_parameters *parameters = (const cuda_node_parameters *)&described;
    cuda_node *node = &recording->nodes[index];
    if (recording->executable)
        return GRAPH_CALL(device, error, cuGraphExecKernelNodeSetParams_v2, recording->executable, *node,
                          parameters);
    status = GRAPH_CALL(device, error, cuGraphAddKernelNode_v2, node, recording->graph,
                        index ? node - 1 : NULL, index > 0, parameters);
    if (status != TORNADO_PL_OK || index + 1 < recording->count)
        return status;
    return GRAPH_CALL(device, error, cuGraphInstantiateWithFlags, &recording->executable, recording->graph,
                      0);
}

tornado_pl_status ptx_replay(tornado_pl_queue *queue, tornado_pl_recording *recording,
                             tornado_pl_error *error)
{
    return GRAPH_CALL(queue->device, error, cuGraphLaunch, recording->executable, queue->stream);
}
