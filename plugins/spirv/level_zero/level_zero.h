/* What the files that drive Level Zero share. The plugin needs only table.h. */
#ifndef TORNADO_SPIRV_LEVEL_ZERO_H
#define TORNADO_SPIRV_LEVEL_ZERO_H

#include <level_zero/ze_api.h>
#include <pthread.h>

#include "plugins/common/kernel_list.h"
#include "plugins/spirv/level_zero/table.h"

/* The loader is opened at run time, so that the OpenCL devices work without it. All are of API 1.0. */
#define LEVEL_ZERO_FUNCTIONS(X)                                                                              \
    X(zeInit)                                                                                                \
    X(zeDriverGet)                                                                                           \
    X(zeDriverGetApiVersion)                                                                                 \
    X(zeDriverGetProperties)                                                                                 \
    X(zeDeviceGet)                                                                                           \
    X(zeDeviceGetProperties)                                                                                 \
    X(zeDeviceGetComputeProperties)                                                                          \
    X(zeDeviceGetModuleProperties)                                                                           \
    X(zeDeviceGetMemoryProperties)                                                                           \
    X(zeDeviceGetCommandQueueGroupProperties)                                                                \
    X(zeContextCreate)                                                                                       \
    X(zeContextDestroy)                                                                                      \
    X(zeContextMakeMemoryResident)                                                                           \
    X(zeMemAllocDevice)                                                                                      \
    X(zeMemAllocHost)                                                                                        \
    X(zeMemFree)                                                                                             \
    X(zeModuleCreate)                                                                                        \
    X(zeModuleDestroy)                                                                                       \
    X(zeModuleBuildLogGetString)                                                                             \
    X(zeModuleBuildLogDestroy)                                                                               \
    X(zeKernelCreate)                                                                                        \
    X(zeKernelDestroy)                                                                                       \
    X(zeKernelGetProperties)                                                                                 \
    X(zeKernelSetGroupSize)                                                                                  \
    X(zeKernelSetArgumentValue)                                                                              \
    X(zeCommandListCreateImmediate)                                                                          \
    X(zeCommandListDestroy)                                                                                  \
    X(zeCommandListReset)                                                                                    \
    X(zeCommandListAppendBarrier)                                                                            \
    X(zeCommandListAppendMemoryCopy)                                                                         \
    X(zeCommandListAppendMemoryFill)                                                                         \
    X(zeCommandListAppendLaunchKernel)                                                                       \
    X(zeCommandListAppendWriteGlobalTimestamp)                                                               \
    X(zeEventPoolCreate)                                                                                     \
    X(zeEventPoolDestroy)                                                                                    \
    X(zeEventCreate)                                                                                         \
    X(zeEventDestroy)                                                                                        \
    X(zeEventHostSynchronize)                                                                                \
    X(zeEventHostReset)

typedef struct level_zero_api {
    LEVEL_ZERO_FUNCTIONS(PL_FUNCTION_POINTER)
    PL_FUNCTION_POINTER(zeDevicePciGetPropertiesExt) /* NULL in loaders before API 1.3 */
} level_zero_api;

/* A device as it was found. */
typedef struct level_zero_found {
    ze_driver_handle_t driver;
    ze_device_handle_t handle;
    tornado_pl_device_info info;
    uint32_t queue_group;  /* one that both computes and copies */
    bool rounds_correctly; /* can, if asked to, in fp32 division and square root */
    double tick_ns;
    uint64_t tick_mask; /* the bits that count in a timestamp */
} level_zero_found;

struct tornado_pl_device {
    pl_handle base;
    const level_zero_api *api;
    const level_zero_found *found;
    ze_context_handle_t context;
    /* Each byte's value. Nothing says when a driver reads a fill's pattern, so it can't be on the stack. */
    uint8_t patterns[256];

    pthread_mutex_t events_lock;
    struct event_block *event_blocks;
    tornado_pl_event *spare_events;
};

struct tornado_pl_queue {
    pl_handle base;
    tornado_pl_device *device;
    ze_command_list_handle_t list;
    ze_event_pool_handle_t pool;
    ze_event_handle_t finished;
    pl_scratch native_arguments;
    bool is_busy;           /* a command was appended since the last finish */
    bool holds_host_memory; /* and one of them named the caller's memory */
};

tornado_pl_status level_zero_check(ze_result_t result, const char *call, tornado_pl_error *error);
#define ZE_CALL(api, error, function, ...) level_zero_check((api)->function(__VA_ARGS__), #function, error)

/* Appends a command that starts once the earlier ones have ended. */
#define ZE_APPEND(queue, error, function, ...)                                                               \
    ({                                                                                                       \
        tornado_pl_status status_ = level_zero_order(queue, error);                                          \
        status_ ? status_                                                                                    \
                : ZE_CALL((queue)->device->api, error, function, (queue)->list, __VA_ARGS__, NULL, 0, NULL); \
    })
tornado_pl_status level_zero_order(tornado_pl_queue *queue, tornado_pl_error *error);

void level_zero_free_events(tornado_pl_device *device);

/* The slots, by file: devices.c, programs.c, queues.c and events.c. */
PL_SLOT(level_zero, close);
PL_SLOT(level_zero, device_info);
PL_SLOT(level_zero, device_open);
PL_SLOT(level_zero, device_close);

PL_SLOT(level_zero, program_create);
PL_SLOT(level_zero, program_destroy);
PL_SLOT(level_zero, kernel_get);
PL_SLOT(level_zero, kernel_parameter);

PL_SLOT(level_zero, buffer_alloc);
PL_SLOT(level_zero, buffer_free);
PL_SLOT(level_zero, queue_create);
PL_SLOT(level_zero, queue_destroy);
PL_SLOT(level_zero, queue_finish);
PL_SLOT(level_zero, write);
PL_SLOT(level_zero, read);
PL_SLOT(level_zero, launch);
PL_SLOT(level_zero, copy);
PL_SLOT(level_zero, fill);
PL_SLOT(level_zero, call_native);

PL_SLOT(level_zero, event_record);
PL_SLOT(level_zero, event_elapsed);
PL_SLOT(level_zero, event_destroy);

#endif
