/* Devices, and the back ends that offer them.
 *
 * Back ends with a GPU come first, then "cpu", then the rest; within a back end, its GPUs come first. A
 * driver is opened only when an answer depends on it. Devices and strings live as long as the library. */
#ifndef TORNADO_DEVICE_H
#define TORNADO_DEVICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tornado/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tornado_device tornado_device;

/* `name` is "BACKEND" or "BACKEND:INDEX", where BACKEND is a number or a name in any letter case: "0:1",
 * "ptx", "opencl:1", "cpu". NULL if there is no such device, and tornado_error says why. */
TORNADO_API tornado_device *tornado_device_find(const char *name);
/* The device that TORNADO_DEVICE names, or else 0:0. Under mpirun, ranks spread over the back end's GPUs
 * unless an index is named. The first that is found stays the default. NULL if it isn't there, and
 * tornado_error says why. */
TORNADO_API tornado_device *tornado_device_default(void);

/* Back ends that have a device are numbered from 0. Past the end, these give NULL or 0. */
TORNADO_API size_t tornado_backend_count(void);
TORNADO_API const char *tornado_backend_name(size_t backend);
TORNADO_API size_t tornado_device_count(size_t backend);
TORNADO_API tornado_device *tornado_device_get(size_t backend, size_t index);

typedef struct tornado_absent_backend {
    const char *name; /* the file's name, if the plugin didn't get as far as giving its own */
    const char *path;
    const char *reason;
} tornado_absent_backend;

/* The plugins that were found but offer no device, numbered from 0. NULL past the end. */
TORNADO_API const tornado_absent_backend *tornado_backend_absent(size_t index);

typedef enum tornado_device_kind {
    TORNADO_DEVICE_CPU,
    TORNADO_DEVICE_GPU,
    TORNADO_DEVICE_FPGA,
    TORNADO_DEVICE_ACCELERATOR,
} tornado_device_kind;

/* Only grows at its end. */
typedef struct tornado_device_info {
    const char *id; /* as "opencl:1" */
    const char *backend;
    const char *name;
    const char *platform;
    const char *driver_version;
    const char *opencl_c_version; /* may be empty */
    const char *pci_address;      /* as "0000:3b:00.0"; may be empty */
    tornado_device_kind kind;
    uint32_t compute_units;
    uint64_t global_memory_bytes;
    uint64_t max_buffer_bytes;
    uint64_t local_memory_bytes;
    uint32_t max_group_items;
    uint32_t max_local_size[3];
} tornado_device_info;

/* NULL for a null device. */
TORNADO_API const tornado_device_info *tornado_device_get_info(const tornado_device *device);

/* Each returns how many devices match, over all back ends, and stores the first `capacity` of them. A null
 * `filter` takes all. `part` may stand anywhere in the device's name, in any letter case. */
typedef bool tornado_device_filter(const tornado_device_info *info, const void *context);
TORNADO_API size_t tornado_device_select(tornado_device_filter *filter, const void *context,
                                         tornado_device **devices, size_t capacity);
TORNADO_API size_t tornado_device_select_by_name(const char *part, tornado_device **devices, size_t capacity);
TORNADO_API size_t tornado_device_select_by_kind(tornado_device_kind kind, tornado_device **devices,
                                                 size_t capacity);

#ifdef __cplusplus
}
#endif

#endif
