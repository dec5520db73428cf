/* Reads an xclbin, the container of a bitstream and of what describes it. XRT trusts every count and offset
 * in one, so it gets only files that have passed through here. */
#ifndef TORNADO_PLUGINS_FPGA_XCLBIN_H
#define TORNADO_PLUGINS_FPGA_XCLBIN_H

#include "plugins/common/support.h"

enum {
    XCLBIN_NAME_BYTES = 64,
    /* XRT copies a kernel's registers into a command of 4096 bytes, after a header. */
    XCLBIN_MAX_REGISTER_BYTES = 4064,
    XCLBIN_MAX_ARGUMENTS = XCLBIN_MAX_REGISTER_BYTES / 4,
};

/* What it was built to run on. */
typedef enum xclbin_target {
    XCLBIN_FOR_HARDWARE,
    XCLBIN_FOR_HW_EMU,
    XCLBIN_FOR_SW_EMU,
} xclbin_target;

/* As v++ and XCL_EMULATION_MODE spell it. */
const char *xclbin_target_name(xclbin_target target);

typedef struct xclbin_argument {
    char name[XCLBIN_NAME_BYTES];
    tornado_pl_parameter_kind kind;
    uint32_t bytes;          /* on the host */
    uint32_t register_bytes; /* at least as many */
} xclbin_argument;

typedef struct xclbin_kernel {
    char name[XCLBIN_NAME_BYTES];
    char unit[XCLBIN_NAME_BYTES]; /* its first compute unit that a host can start, or empty */
    xclbin_argument *arguments;
    uint32_t argument_count;
} xclbin_kernel;

typedef struct xclbin {
    unsigned char uuid[16];
    xclbin_target target;
    char platform[XCLBIN_NAME_BYTES];
    xclbin_kernel *kernels;
    uint32_t kernel_count;
} xclbin;

/* Takes any bytes, at any alignment. Call xclbin_free after a failure too. */
tornado_pl_status xclbin_read(const void *bytes, size_t count, xclbin *file, tornado_pl_error *error);
void xclbin_free(xclbin *file);

/* For xclbin.c: fills in the kernels, but for their units, from the EMBEDDED_METADATA section. */
tornado_pl_status xclbin_read_metadata(const char *text, size_t count, xclbin *file, tornado_pl_error *error);

#define xclbin_corrupt(error, ...)                                                                           \
    pl_fail(error, TORNADO_PL_COMPILE_FAILED, "the xclbin is corrupt: " __VA_ARGS__)

#endif
