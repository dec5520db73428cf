/* What the files of the ptx plugin share. A buffer is the device's address itself, and a kernel the driver's
 * function. */
#ifndef TORNADO_PTX_PTX_H
#define TORNADO_PTX_PTX_H

#include "plugins/ptx/compiler.h"
#include "plugins/ptx/cuda_api.h"
#include "plugins/ptx/power.h"

/* A GPU as it was found. */
typedef struct ptx_gpu {
    int handle;
    int architecture;
    ptx_compiler *compiler;
} ptx_gpu;

struct tornado_pl_device {
    const cuda_api *api;
    const ptx_gpu *gpu;
    cuda_context context;
    unsigned long long context_id; /* if the driver tells it */
    ptx_meter meter;
};

struct tornado_pl_queue {
    tornado_pl_device *device;
    cuda_stream stream;
    pl_scratch arguments;
    cuda_event mark; /* for followers; NULL until it has had one */
};

/* calls.c. `error` is NULL where nobody can be told. */

tornado_pl_status ptx_check(const cuda_api *api, unsigned result, const char *call, tornado_pl_error *error);
/* Between these, this thread may work on the device. `capture_mode` keeps the host program's. */
tornado_pl_status ptx_enter(const tornado_pl_device *device, unsigned *capture_mode, tornado_pl_error *error);
void ptx_leave(const tornado_pl_device *device, unsigned capture_mode);

#define CALL(api, error, function, ...) ptx_check(api, (api)->function(__VA_ARGS__), #function, error)

/* Evaluates `work`, a status, with the device's context current. */
#define IN_CONTEXT(device, error, work)                                                                      \
    ({                                                                                                       \
        unsigned capture_mode_;                                                                              \
        tornado_pl_status status_ = ptx_enter(device, &capture_mode_, error);                                \
        if (status_ == TORNADO_PL_OK) {                                                                      \
            status_ = (work);                                                                                \
            ptx_leave(device, capture_mode_);                                                                \
        }                                                                                                    \
        status_;                                                                                             \
    })

#define CALL_IN_CONTEXT(device, error, function, ...)                                                        \
    IN_CONTEXT(device, error, CALL((device)->api, error, function, __VA_ARGS__))

/* The arguments last until the queue is next used. */
tornado_pl_status ptx_describe_launch(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                      const tornado_pl_launch *launch, cuda_launch *described,
                                      tornado_pl_error *error);

static inline cuda_address ptx_address(const tornado_pl_buffer *buffer, uint64_t offset)
{
    return (uintptr_t)buffer + offset;
}

/* The slots, by file: devices.c, programs.c, memory.c, queues.c and graphs.c. */
PL_SLOT(ptx, open);
PL_SLOT(ptx, close);
PL_SLOT(ptx, device_info);
PL_SLOT(ptx, device_open);
PL_SLOT(ptx, device_close);
PL_SLOT(ptx, extension);

PL_SLOT(ptx, program_create);
PL_SLOT(ptx, program_destroy);
PL_SLOT(ptx, compiler_identity);
PL_SLOT(ptx, program_save);
PL_SLOT(ptx, kernel_get);
PL_SLOT(ptx, kernel_info);
PL_SLOT(ptx, kernel_parameter);

PL_SLOT(ptx, buffer_alloc);
PL_SLOT(ptx, buffer_free);
PL_SLOT(ptx, host_pin);
PL_SLOT(ptx, host_unpin);
PL_SLOT(ptx, write);
PL_SLOT(ptx, read);
PL_SLOT(ptx, copy);
PL_SLOT(ptx, fill);

PL_SLOT(ptx, queue_create);
PL_SLOT(ptx, queue_destroy);
PL_SLOT(ptx, queue_finish);
PL_SLOT(ptx, queue_follow);
PL_SLOT(ptx, launch);
PL_SLOT(ptx, call_native);
PL_SLOT(ptx, event_record);
PL_SLOT(ptx, event_elapsed);
PL_SLOT(ptx, event_destroy);

PL_SLOT(ptx, recording_create);
PL_SLOT(ptx, recording_destroy);
PL_SLOT(ptx, recording_set);
PL_SLOT(ptx, replay);

#endif
