/* XRT loads a "shim" for the hardware or for an emulator, and aborts if it finds none. It keeps one that is
 * loaded already, so we load it first, and can say what is wrong. */
#include "plugins/fpga/xrt_api.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct mode {
    const char *name; /* in XCL_EMULATION_MODE */
    const char *shim;
    xclbin_target target;
} mode;

static const mode modes[] = {
    {"", "libxrt_core.so.2", XCLBIN_FOR_HARDWARE},
    {"hw_emu", "libxrt_hwemu.so.2", XCLBIN_FOR_HW_EMU},
    {"sw_emu", "libxrt_swemu.so.2", XCLBIN_FOR_SW_EMU},
    {"noop", "libxrt_noop.so.2", XCLBIN_FOR_HARDWARE},
};

static const pl_symbol symbols[] = {
#define X(name) {"xrt" #name, offsetof(xrt_api, name)},
    XRT_FUNCTIONS(X)
#undef X
        {"_ZN3xrt6system17enumerate_devicesEv", offsetof(xrt_api, count_devices)},
    {"_Z13xrtRunSetArgVPviPKvm", offsetof(xrt_api, set_argument)},
};

static tornado_pl_status choose_mode(const mode **chosen, tornado_pl_error *error)
{
    const char *name = getenv("XCL_EMULATION_MODE");
    *chosen = name ? NULL : &modes[0];
    for (size_t i = 1; name && i < PL_COUNT(modes); i++)
        if (strcmp(name, modes[i].name) == 0)
            *chosen = &modes[i];
    if (!*chosen)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE,
                       "XCL_EMULATION_MODE is \"%.64s\", but must be sw_emu, hw_emu, noop or unset", name);
    /* An emulator that can't find Vitis ends the process. */
    if ((*chosen)->target != XCLBIN_FOR_HARDWARE && !*pl_environment("XILINX_VITIS"))
        return pl_fail(
            error, TORNADO_PL_UNAVAILABLE,
            "XCL_EMULATION_MODE=%s needs Vitis, but XILINX_VITIS isn't set: source its settings64.sh", name);
    return TORNADO_PL_OK;
}

/* For cards, and for FPGAs beside an ARM core. */
static bool has_kernel_driver(void)
{
    return access("/sys/module/xocl", F_OK) == 0 || access("/sys/module/zocl", F_OK) == 0;
}

/* Newer releases use the system's name for the folder of libraries. */
static void locate_shim(const char *root, const char *shim, char path[PATH_MAX])
{
    static const char *const folders[] = {"lib", "lib64", "lib/x86_64-linux-gnu", "lib/aarch64-linux-gnu"};
    for (size_t i = 0; *root && i < PL_COUNT(folders); i++) {
        snprintf(path, PATH_MAX, "%s/%s/%s", root, folders[i], shim);
        if (access(path, F_OK) == 0)
            return;
    }
    snprintf(path, PATH_MAX, "%s%s%s", root, *root ? "/lib/" : "", shim);
}

static tornado_pl_status open_shim(xrt_api *xrt, const mode *chosen, tornado_pl_error *error)
{
    const char *root = pl_environment("XILINX_XRT");
    if (!*root && *chosen->name)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE,
                       "XCL_EMULATION_MODE is set, but XILINX_XRT isn't: source XRT's setup.sh");
    if (!*chosen->name && !has_kernel_driver())
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "XRT's kernel driver, xocl or zocl, isn't loaded");
    char path[PATH_MAX];
    locate_shim(root, chosen->shim, path);
    xrt->shim = pl_library_open(path, NULL, 0, NULL, error);
    if (xrt->shim)
        return TORNADO_PL_OK;
    pl_describe_more(error, *root ? ". XILINX_XRT must be the folder that holds XRT's lib/"
                                  : ". Install XRT, and source its setup.sh");
    return TORNADO_PL_UNAVAILABLE;
}

tornado_pl_status xrt_open(xrt_api *xrt, tornado_pl_error *error)
{
    *xrt = (xrt_api){0};
    const mode *chosen;
    PL_TRY(choose_mode(&chosen, error));
    PL_TRY(open_shim(xrt, chosen, error));
    xrt->target = chosen->target;
    /* The shim has brought in the one that belongs to it. */
    xrt->library = pl_library_open("libxrt_coreutil.so.2", symbols, PL_COUNT(symbols), xrt, error);
    return xrt->library ? TORNADO_PL_OK : TORNADO_PL_UNAVAILABLE;
}

void xrt_close(xrt_api *xrt)
{
    if (xrt->library)
        dlclose(xrt->library);
    if (xrt->shim)
        dlclose(xrt->shim);
}

/* The library's file ends in it, as in libxrt_coreutil.so.2.13.0. */
static void read_version(const xrt_api *xrt, tornado_pl_device_info *info)
{
    Dl_info library;
    char path[PATH_MAX];
    if (!dladdr((void *)xrt->DeviceOpen, &library) || !realpath(library.dli_fname, path))
        return;
    const char *suffix = strstr(basename(path), ".so.");
    snprintf(info->driver_version, sizeof info->driver_version, "%.64s",
             suffix ? suffix + strlen(".so.") : "");
}

tornado_pl_status xrt_describe(const xrt_api *xrt, uint32_t index, tornado_pl_device_info *info,
                               tornado_pl_error *error)
{
    xrtDeviceHandle device = xrt->DeviceOpen(index);
    if (!device)
        return xrt_fail(error, TORNADO_PL_FAILED, "open device %u", index);
    /* Only the older API tells these, and the newest shims hide it. */
    int (*query)(xclDeviceHandle, struct xclDeviceInfo2 *) = dlsym(xrt->shim, "xclGetDeviceInfo2");
    struct xclDeviceInfo2 board = {0};
    if (query && query(xrt->DeviceToXclDevice(device), &board) != 0)
        board = (struct xclDeviceInfo2){0};
    xrt->DeviceClose(device);

    read_version(xrt, info);
    snprintf(info->name, sizeof info->name, "%.127s", board.mName[0] ? board.mName : "FPGA");
    unsigned slot = board.mPciSlot;
    if (slot)
        pl_set_pci_address(info, slot >> 16, slot >> 8, slot >> 3 & 0x1f, slot);
    info->global_memory_bytes = board.mDDRSize;
    info->max_buffer_bytes = board.mDDRSize / (board.mDDRBankCount ? board.mDDRBankCount : 1);
    return TORNADO_PL_OK;
}
