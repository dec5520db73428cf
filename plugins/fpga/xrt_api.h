/* XRT's C API, opened at run time, so that a machine without it loads nothing. */
#ifndef TORNADO_PLUGINS_FPGA_XRT_API_H
#define TORNADO_PLUGINS_FPGA_XRT_API_H

#include <xrt/xrt_bo.h>
#include <xrt/xrt_device.h>
#include <xrt/xrt_kernel.h>

#include "plugins/fpga/xclbin.h"

#define XRT_FUNCTIONS(X)                                                                                     \
    X(DeviceOpen)                                                                                            \
    X(DeviceClose)                                                                                           \
    X(DeviceToXclDevice)                                                                                     \
    X(DeviceLoadXclbin)                                                                                      \
    X(BOAlloc)                                                                                               \
    X(BOFree)                                                                                                \
    X(BOAddress)                                                                                             \
    X(BOMap)                                                                                                 \
    X(BOSync)                                                                                                \
    X(PLKernelOpen)                                                                                          \
    X(KernelClose)                                                                                           \
    X(KernelArgGroupId)                                                                                      \
    X(RunOpen)                                                                                               \
    X(RunClose)                                                                                              \
    X(RunStart)                                                                                              \
    X(RunWait)

typedef struct xrt_api {
#define X(name) __typeof__(xrt##name) *name; /* NOLINT(bugprone-macro-parentheses): it declares the name */
    XRT_FUNCTIONS(X)
#undef X
    /* These two have C++ names. The C API can't count devices, and takes arguments only through `...`. */
    unsigned (*count_devices)(void);
    int (*set_argument)(xrtRunHandle run, int index, const void *value, size_t bytes);

    void *library, *shim;
    xclbin_target target; /* of the files that the shim takes */
} xrt_api;

/* TORNADO_PL_UNAVAILABLE if XRT is absent or isn't set up. Call xrt_close after a failure too. */
tornado_pl_status xrt_open(xrt_api *xrt, tornado_pl_error *error);
void xrt_close(xrt_api *xrt);

/* Fills in what XRT tells of a device: its name, address, memory and driver. */
tornado_pl_status xrt_describe(const xrt_api *xrt, uint32_t index, tornado_pl_device_info *info,
                               tornado_pl_error *error);

/* The C API returns no cause, and errno is often 0. */
#define xrt_fail(error, status, format, ...)                                                                 \
    pl_fail(error, status, "XRT could not " format "; its log, by default on stderr, tells why", __VA_ARGS__)

#endif
