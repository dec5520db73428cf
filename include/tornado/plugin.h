/* The contract between Tornado's core and a back end.
 *
 * A plugin is a shared object that exports tornado_plugin_entry and imports nothing from the core. The core
 * validates arguments, keeps data coherent, pools and caches; a plugin is a thin layer over one vendor API.
 *
 * Versions: every struct here only grows at its end. Structs that open with `size` are filled, or read, up
 * to that many bytes, so either side may be the older one. The major version changes on any other change.
 *
 * Threads: any slot may be called from any thread, and concurrently, except that one queue is used by one
 * thread at a time. Programs, kernels and buffers are shared among a device's queues.
 *
 * Lifetimes: the core frees nothing that an unfinished command uses, and frees a device's buffers, programs,
 * queues and events before it closes the device. It may also leave devices open until the process ends.
 *
 * Errors: a slot that fails returns a status and describes the cause in `error`. It never exits or prints. */
#ifndef TORNADO_PLUGIN_H
#define TORNADO_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TORNADO_PLUGIN_ABI_MAJOR 1
#define TORNADO_PLUGIN_ABI_MINOR 4

/* Each plugin defines these as it likes. */
typedef struct tornado_pl_backend tornado_pl_backend;
typedef struct tornado_pl_device tornado_pl_device;
typedef struct tornado_pl_buffer tornado_pl_buffer;
typedef struct tornado_pl_program tornado_pl_program;
typedef struct tornado_pl_kernel tornado_pl_kernel;
typedef struct tornado_pl_queue tornado_pl_queue;
typedef struct tornado_pl_event tornado_pl_event;
typedef struct tornado_pl_recording tornado_pl_recording;

typedef enum tornado_pl_status {
    TORNADO_PL_OK,
    TORNADO_PL_UNAVAILABLE, /* no driver, no device or no compiler: not a fault */
    TORNADO_PL_OUT_OF_MEMORY,
    TORNADO_PL_COMPILE_FAILED, /* the message holds the compiler's log */
    TORNADO_PL_DEVICE_LOST,
    TORNADO_PL_FAILED,
} tornado_pl_status;

/* The caller's buffer, for a NUL-terminated message. */
typedef struct tornado_pl_error {
    char *message;
    size_t capacity;
} tornado_pl_error;

typedef enum tornado_pl_device_kind {
    TORNADO_PL_CPU,
    TORNADO_PL_GPU,
    TORNADO_PL_FPGA,
    TORNADO_PL_ACCELERATOR,
} tornado_pl_device_kind;

/* Bits, so that a device can list all that it takes. */
typedef enum tornado_pl_format {
    TORNADO_PL_HOST_C = 1 << 0, /* GNU C; each kernel is a tornado_pl_host_kernel */
    TORNADO_PL_OPENCL_C = 1 << 1,
    TORNADO_PL_CUDA_C = 1 << 2,
    TORNADO_PL_PTX = 1 << 3,
    TORNADO_PL_SPIRV = 1 << 4,
    TORNADO_PL_BINARY = 1 << 5, /* the device's own: a cubin, an OpenCL binary, a shared object */
    TORNADO_PL_HLS_C = 1 << 6,  /* C for Vitis HLS; each kernel is launched as one group of one item */
} tornado_pl_format;

typedef enum tornado_pl_feature {
    TORNADO_PL_FP64 = 1 << 0,
    TORNADO_PL_ATOMICS_64 = 1 << 1,
    TORNADO_PL_EXACT_FP32 = 1 << 2,  /* denormals survive; division and square root round correctly */
    TORNADO_PL_HOST_MEMORY = 1 << 3, /* buffer_import works in place, and commands end before returning */
    TORNADO_PL_FAULTY_VECTORISER = 1 << 4, /* its compiler must be kept from vectorising on its own */
    TORNADO_PL_FLUSHES_DENORMALS = 1 << 5, /* of floats */
} tornado_pl_feature;

typedef struct tornado_pl_device_info {
    uint32_t size; /* set by the caller, who also zeroes the rest */
    uint32_t kind;
    uint32_t formats;
    uint32_t features;
    char name[128];
    char platform[128];
    char driver_version[128];
    char language_version[64]; /* the OpenCL C version, or empty */
    char pci_address[16];      /* as "0000:3b:00.0", or empty */
    uint64_t global_memory_bytes;
    uint64_t max_buffer_bytes;
    uint64_t local_memory_bytes; /* for one work-group */
    uint64_t cache_bytes;        /* on a CPU, the largest cache that one core has to itself */
    uint64_t max_groups[3];
    uint32_t max_local_size[3];
    uint32_t max_group_items;
    uint32_t compute_units;    /* multiprocessors, or the threads that will run */
    uint32_t subgroup_size;    /* of hardware shuffles; 0 if there are none */
    uint32_t vector_bytes;     /* on a CPU, the width of its vector registers */
    uint32_t vector_registers; /* and their number */
    /* Since 1.2. A small power of two that divides the offset of each buffer argument, or 0 if any will do.
     * The core copies what lies elsewhere. */
    uint64_t argument_alignment;
    /* Since 1.3. About the least that a copy needs to reach the bus's full speed. What is worth pinning, or
     * cutting in chunks, is measured in these. With 0, nothing is. */
    uint64_t efficient_copy_bytes;
} tornado_pl_device_info;

/* Takes bytes from a plugin, on the calling thread and before the slot returns. It copies what it keeps. */
typedef struct tornado_pl_sink {
    void (*put)(void *context, const void *bytes, size_t count);
    void *context;
} tornado_pl_sink;

typedef struct tornado_pl_source {
    uint32_t size;
    uint32_t format;
    const void *bytes; /* text is followed by a NUL that byte_count leaves out */
    size_t byte_count;
    uint32_t strict_math; /* no fused multiply-add. Fast-math is never allowed. */
    const char *flags;    /* the user's compiler flags, or NULL */
    /* Since 1.2. The user's file that the bytes come from, or NULL if Tornado wrote them. Such bytes may be
     * anything, and above all another device's TORNADO_PL_BINARY: refuse what would crash the driver. */
    const char *path;
    /* Since 1.2. Those that will be asked for, as some compilers must be told; or none. */
    const char *const *kernel_names;
    uint32_t kernel_count;
    /* Since 1.2. For a build of minutes or more: each put is a line for the user, with no newline. Or NULL.
     */
    const tornado_pl_sink *progress;
} tornado_pl_source;

/* A place in a buffer if `value` is NULL; otherwise the `bytes` of a scalar. */
typedef struct tornado_pl_argument {
    tornado_pl_buffer *buffer;
    uint64_t offset;
    const void *value;
    uint64_t bytes;
} tornado_pl_argument;

typedef struct tornado_pl_launch {
    uint32_t size;
    uint32_t argument_count;
    const tornado_pl_argument *arguments; /* read before launch returns */
    uint64_t groups[3];                   /* none is 0 */
    uint32_t local_size[3];               /* 1, 1, 1 for TORNADO_PL_HOST_C */
    uint64_t local_bytes;                 /* for TORNADO_PL_HOST_C: the size of `local_memory` */
} tornado_pl_launch;

/* Runs one work-group. arguments[i] points to the scalar, or to the buffer's address. `local_memory` is
 * aligned to 64 bytes, and is the group's own until it returns. */
typedef void tornado_pl_host_kernel(void *const *arguments, const uint64_t group_id[3],
                                    const uint64_t groups[3], void *local_memory);

typedef struct tornado_pl_kernel_info {
    uint32_t size; /* set by the caller, who also zeroes the rest */
    uint32_t parameter_count;
    uint32_t local_size[3];   /* the only one that it takes, or zeros */
    uint32_t max_group_items; /* 0 for the device's */
    uint32_t is_serial;       /* it does all its work in one call: it is launched as one group of one item */
} tornado_pl_kernel_info;

typedef enum tornado_pl_parameter_kind {
    TORNADO_PL_UNKNOWN,
    TORNADO_PL_BUFFER,
    TORNADO_PL_SCALAR, /* a struct, a vector, or a number of unknown type */
    TORNADO_PL_INTEGER,
    TORNADO_PL_FLOAT,
    TORNADO_PL_SPECIAL, /* what no argument can be: local memory, an image, a stream */
} tornado_pl_parameter_kind;

/* What the driver doesn't tell stays zero. */
typedef struct tornado_pl_parameter {
    uint32_t size; /* set by the caller, who also zeroes the rest */
    uint32_t kind;
    uint32_t bytes; /* of a scalar, or of a TORNADO_PL_UNKNOWN, which is 8 for a buffer */
    char name[64];
} tornado_pl_parameter;

/* `queue` and `context` are the vendor's own objects, or NULL. For a buffer, arguments[i] is what the
 * vendor's API takes for that place, such as an address. For a scalar, it is the argument's `value`. */
typedef void tornado_pl_native_function(void *data, void *queue, void *context, void *const *arguments);

typedef enum tornado_pl_trait {
    /* All that it has opened goes on working in a forked child. Without: once it has been opened, the core
     * calls none of its slots there. */
    TORNADO_PL_SURVIVES_FORK = 1 << 0,
} tornado_pl_trait;

typedef struct tornado_plugin {
    uint32_t size;
    uint16_t abi_major;
    uint16_t abi_minor;
    const char *name;
    int32_t priority; /* among back ends that have a GPU, higher comes first */

    /* Required. `open` is the first slot to touch the driver. */
    tornado_pl_status (*open)(tornado_pl_backend **backend, uint32_t *device_count, tornado_pl_error *error);
    void (*close)(tornado_pl_backend *backend);

    tornado_pl_status (*device_info)(tornado_pl_backend *backend, uint32_t index,
                                     tornado_pl_device_info *info, tornado_pl_error *error);
    tornado_pl_status (*device_open)(tornado_pl_backend *backend, uint32_t index, tornado_pl_device **device,
                                     tornado_pl_error *error);
    void (*device_close)(tornado_pl_device *device);

    /* `bytes` is not 0. The buffer is aligned to at least 128 bytes. `bank` is 0: a plugin whose kernels are
     * wired to memory banks moves a buffer to the one that a launch needs. */
    tornado_pl_status (*buffer_alloc)(tornado_pl_device *device, uint64_t bytes, uint32_t bank,
                                      tornado_pl_buffer **buffer, tornado_pl_error *error);
    void (*buffer_free)(tornado_pl_device *device, tornado_pl_buffer *buffer);

    tornado_pl_status (*program_create)(tornado_pl_device *device, const tornado_pl_source *source,
                                        tornado_pl_program **program, tornado_pl_error *error);
    void (*program_destroy)(tornado_pl_program *program);
    /* The program owns the kernel. */
    tornado_pl_status (*kernel_get)(tornado_pl_program *program, const char *name, tornado_pl_kernel **kernel,
                                    tornado_pl_error *error);

    /* A queue runs its commands in order. */
    tornado_pl_status (*queue_create)(tornado_pl_device *device, tornado_pl_queue **queue,
                                      tornado_pl_error *error);
    void (*queue_destroy)(tornado_pl_queue *queue);
    tornado_pl_status (*queue_finish)(tornado_pl_queue *queue, tornado_pl_error *error);

    /* Commands may return before they run: host memory stays valid, and untouched, until queue_finish. */
    tornado_pl_status (*write)(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset,
                               const void *from, uint64_t bytes, tornado_pl_error *error);
    tornado_pl_status (*read)(tornado_pl_queue *queue, void *to, tornado_pl_buffer *from, uint64_t offset,
                              uint64_t bytes, tornado_pl_error *error);
    tornado_pl_status (*launch)(tornado_pl_queue *queue, tornado_pl_kernel *kernel,
                                const tornado_pl_launch *launch, tornado_pl_error *error);

    /* Optional from here on. Each comment says what the core does without the slot. */

    /* All three or none. Without: times come from the host's clock around queue_finish. */
    tornado_pl_status (*event_record)(tornado_pl_queue *queue, tornado_pl_event **event,
                                      tornado_pl_error *error);
    /* Both events are of one queue, which has finished. */
    tornado_pl_status (*event_elapsed)(tornado_pl_event *start, tornado_pl_event *end, uint64_t *nanoseconds,
                                       tornado_pl_error *error);
    void (*event_destroy)(tornado_pl_event *event);

    /* Within one device; the ranges don't overlap. Without: through the host. */
    tornado_pl_status (*copy)(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t to_offset,
                              tornado_pl_buffer *from, uint64_t from_offset, uint64_t bytes,
                              tornado_pl_error *error);
    /* Without: a write. */
    tornado_pl_status (*fill)(tornado_pl_queue *queue, tornado_pl_buffer *to, uint64_t offset, uint8_t byte,
                              uint64_t bytes, tornado_pl_error *error);

    /* A buffer that is the host's own memory, for devices with TORNADO_PL_HOST_MEMORY. buffer_free only
     * forgets it. Without: a copy in a buffer. */
    tornado_pl_status (*buffer_import)(tornado_pl_device *device, void *memory, uint64_t bytes,
                                       tornado_pl_buffer **buffer, tornado_pl_error *error);

    /* Since 1.1. The constant table of the extension with this name, or NULL. Without: there are none. */
    const void *(*extension)(const char *name);

    /* Since 1.2. Both or neither. They tell what a kernel of the program takes, or give
     * TORNADO_PL_UNAVAILABLE from kernel_info. Without: a prebuilt task's arguments are trusted. */
    tornado_pl_status (*kernel_info)(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                     tornado_pl_kernel_info *info, tornado_pl_error *error);
    tornado_pl_status (*kernel_parameter)(tornado_pl_program *program, tornado_pl_kernel *kernel,
                                          uint32_t index, tornado_pl_parameter *parameter,
                                          tornado_pl_error *error);

    /* Since 1.2. Calls `function` on this thread, in a state in which the vendor's libraries work on the
     * device. What it puts on the queue follows the earlier commands. Without: there are no library tasks. */
    tornado_pl_status (*call_native)(tornado_pl_queue *queue, const tornado_pl_argument *arguments,
                                     uint32_t argument_count, tornado_pl_native_function *function,
                                     void *data, tornado_pl_error *error);

    /* Since 1.2. Both or neither; with them, the core keeps programs on disk. Without: each process compiles.
     *
     * The first puts all that the program of `source` would depend on, beside the source's own fields and the
     * device's info: the compiler's version, and settings of the plugin's. It should be quick. */
    tornado_pl_status (*compiler_identity)(tornado_pl_device *device, const tornado_pl_source *source,
                                           const tornado_pl_sink *to, tornado_pl_error *error);
    /* Puts, in one piece, what program_create takes back as TORNADO_PL_BINARY; or gives
     * TORNADO_PL_UNAVAILABLE. */
    tornado_pl_status (*program_save)(tornado_pl_program *program, const tornado_pl_sink *to,
                                      tornado_pl_error *error);

    /* Since 1.3. All four or none. A recording is `count` launches that run in order, as one command of the
     * queue that it is made for. Without, or if making or changing one fails: launches go one by one.
     *
     * The core destroys a recording before its queue, and only once that has finished. It may free a buffer
     * or a program first, but replays no launch that still has it. */
    tornado_pl_status (*recording_create)(tornado_pl_queue *queue, uint32_t count,
                                          tornado_pl_recording **recording, tornado_pl_error *error);
    void (*recording_destroy)(tornado_pl_recording *recording);
    /* Before the first replay, each launch is set once, in order. Later, any may be set again with the same
     * kernel, which doesn't change the replays that are queued already. */
    tornado_pl_status (*recording_set)(tornado_pl_recording *recording, uint32_t index,
                                       tornado_pl_kernel *kernel, const tornado_pl_launch *launch,
                                       tornado_pl_error *error);
    tornado_pl_status (*replay)(tornado_pl_queue *queue, tornado_pl_recording *recording,
                                tornado_pl_error *error);

    /* Since 1.3. Both or neither. Locks exactly these writable bytes, so that copies from and to them are
     * faster on all the plugin's devices. They need no alignment, and overlap no others that the core has
     * pinned. A refusal is no fault, and must leave copies working. Without: copies take memory as it is. */
    tornado_pl_status (*host_pin)(tornado_pl_device *device, void *memory, uint64_t bytes,
                                  tornado_pl_error *error);
    /* With the arguments of a host_pin that succeeded, while no command uses the memory. */
    void (*host_unpin)(tornado_pl_device *device, void *memory);

    /* Since 1.3. Later commands of `queue` wait for those that `leader`, of the same device, has now. The
     * host doesn't wait, and the calling thread has both queues. With this slot, queues may also use
     * different bytes of one buffer at the same time. Without: copies and kernels take turns. */
    tornado_pl_status (*queue_follow)(tornado_pl_queue *queue, tornado_pl_queue *leader,
                                      tornado_pl_error *error);

    uint64_t traits; /* since 1.4 */
} tornado_plugin;

/* Extensions */

#define TORNADO_PL_POWER "power"

typedef struct tornado_pl_power {
    uint32_t size;
    /* What the whole device draws at about this time. TORNADO_PL_UNAVAILABLE if it won't tell. */
    tornado_pl_status (*read)(tornado_pl_device *device, uint32_t *milliwatts, tornado_pl_error *error);
} tornado_pl_power;

/* Touches no driver. The table is constant, and lives as long as the plugin. */
__attribute__((visibility("default"))) const tornado_plugin *tornado_plugin_entry(void);

#ifdef __cplusplus
}
#endif

#endif
