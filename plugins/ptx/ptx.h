/* What the files of the ptx plugin share. */
#ifndef TORNADO_PTX_PTX_H
#define TORNADO_PTX_PTX_H

#include <stdlib.h>

#include "plugins/ptx/compiler.h"
#include "plugins/ptx/cuda_api.h"
#include "plugins/ptx/power.h"

struct tornado_pl_device {
    const cuda_api *api;
    ptx_compiler *compiler;
    int handle;
    int architecture;
    cuda_context context;
    ptx_meter meter;
    cuda_inspector inspector;
    cuda_graph_api graphs;
    bool can_inspect, has_graphs;
};

struct tornado_pl_buffer {
    cuda_address address;
};

struct tornado_pl_queue {
    tornado_pl_device *device;
    cuda_stream stream;
    pl_scratch arguments;
    cuda_event mark; /* for followers; NULL until it has had one */
};

/* `error` is NULL where nobody can be told. */
tornado_pl_status ptx_check(const cuda_api *api, unsigned result, const char *call, tornado_pl_error *error);

#define CALL(api, error, function, ...) ptx_check(api, (api)->function(__VA_ARGS__), #function, error)

/* Evaluates `work`, a status, with the device's context current. */
#define IN_CONTEXT(device, error, work)                                                                      \
    ({                                                                                                       \
        tornado_pl_status status_ = CALL((device)->api, error, cuCtxPushCurrent_v2, (device)->context);      \
        if (status_ == TORNADO_PL_OK) {                                                                      \
            status_ = (work);                                                                                \
            (device)->api->cuCtxPopCurrent_v2(&(cuda_context){NULL});                                        \
        }                                                                                                    \
        status_;                                                                                             \
    })

#define CALL_IN_CONTEXT(device, error, function, ...)                                                        \
    IN_CONTEXT(device, error, CALL((device)->api, error, function, __VA_ARGS__))

/* Ends a slot that has allocated `object` to hand it out. */
static inline void *keep_if_ok(void *object, tornado_pl_status status)
{
    if (status == TORNADO_PL_OK)
        return object;
    free(object);
    return NULL;
}

/* The arguments last until the queue is next used. */
tornado_pl_status ptx_describe_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                      const tornado_pl_launch *launch, cuda_launch *described,
                                      tornado_pl_error *error);

/* transfers.c */

tornado_pl_status ptx_host_pin(tornado_pl_device *device, void *memory, uint64_t bytes,
                               tornado_pl_error *error);
void ptx_host_unpin(tornado_pl_device *device, void *memory);
tornado_pl_status ptx_queue_follow(tornado_pl_queue *queue, tornado_pl_queue *leader,
                                   tornado_pl_error *error);
tornado_pl_status ptx_queue_write(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                                  const void *from, uint64_t bytes, tornado_pl_error *error);
tornado_pl_status ptx_queue_read(tornado_pl_queue *queue, void *to, tornado_pl_buffer *from, uint64_t offset,
                                 uint64_t bytes, tornado_pl_error *error);

/* graphs.c */

/* False for a driver from before CUDA 12.0. */
bool ptx_graphs_open(cuda_graph_api *graphs);
tornado_pl_status ptx_recording_create(tornado_pl_queue *queue, uint32_t count, tornado_pl_recording **out,
                                       tornado_pl_error *error);
void ptx_recording_destroy(tornado_pl_recording *recording);
tornado_pl_status ptx_recording_set(tornado_pl_recording *recording, uint32_t index,
                                    tornado_pl_kernel *kernel, const tornado_pl_launch *launch,
                                    tornado_pl_error *error);
tornado_pl_status ptx_replay(tornado_pl_queue *queue, tornado_pl_recording *recording,
                             tornado_pl_error *error);

#endif
