/* What the files of this folder share.
 *
 * An FPGA holds one bitstream at a time. XRT makes buffers only in the memory banks of that one, and loads no
 * other while a buffer or kernel is open. The core sees none of this: a launch loads its kernel's bitstream,
 * and moves each buffer to where that kernel reaches it. Every command has ended when it returns. */
#ifndef TORNADO_PLUGINS_FPGA_H
#define TORNADO_PLUGINS_FPGA_H

#include <pthread.h>
#include <sys/queue.h>

#include "plugins/fpga/xrt_api.h"

struct tornado_pl_device {
    const xrt_api *xrt;
    xrtDeviceHandle handle; /* NULL once the process is exiting */
    pthread_mutex_t lock;   /* for the device, and all that belongs to it */
    bool has_run;           /* a kernel, to its end */
    tornado_pl_program *loaded;
    LIST_HEAD(, tornado_pl_program) programs;
    LIST_HEAD(, tornado_pl_buffer) placed;
    LIST_ENTRY(tornado_pl_device) link;
};

struct tornado_pl_kernel {
    tornado_pl_program *program;
    const xclbin_kernel *about;
    /* Only while its program is loaded: */
    xrtKernelHandle handle;
    xrtRunHandle run;
};

/* Equal files share one, so that the device isn't programmed again for them. */
struct tornado_pl_program {
    tornado_pl_device *device;
    int users; /* being loaded counts as one */
    void *bytes;
    size_t byte_count;
    xclbin file;
    tornado_pl_kernel *kernels; /* in the file's order */
    LIST_ENTRY(tornado_pl_program) link;
};

/* Where a kernel needs a buffer. */
typedef struct fpga_place {
    int bank;
    uint32_t padding; /* before the content, so that an argument that points into it is aligned */
} fpga_place;

/* Its content is either parked on the host, or placed on the device. */
struct tornado_pl_buffer {
    uint64_t bytes;
    char *host;             /* the content, if it is parked; or else XRT's staging area for it */
    bool is_blank;          /* nothing has been written to it */
    xrtBufferHandle object; /* NULL if it is parked */
    fpga_place place;
    bool is_pinned; /* by the launch under way */
    LIST_ENTRY(tornado_pl_buffer) link;
};

/* buffer.c. All of it needs the device's lock. A failure loses no content. */

/* It starts parked. NULL if there is no memory. */
tornado_pl_buffer *fpga_buffer_new(uint64_t bytes);
void fpga_buffer_free(tornado_pl_device *device, tornado_pl_buffer *buffer);
tornado_pl_status fpga_write(tornado_pl_device *device, tornado_pl_buffer *to, uint64_t offset,
                             const void *from, uint64_t bytes, tornado_pl_error *error);
tornado_pl_status fpga_read(tornado_pl_device *device, void *to, tornado_pl_buffer *from, uint64_t offset,
                            uint64_t bytes, tornado_pl_error *error);
bool fpga_is_at(const tornado_pl_buffer *buffer, fpga_place place);
/* A full bank is cleared of the buffers that aren't pinned. */
tornado_pl_status fpga_place_buffer(tornado_pl_device *device, tornado_pl_buffer *buffer, fpga_place place,
                                    tornado_pl_error *error);
tornado_pl_status fpga_park(tornado_pl_device *device, tornado_pl_buffer *buffer, tornado_pl_error *error);
/* Gives up the content of a placed buffer. Only freeing it is left. */
void fpga_abandon(tornado_pl_device *device, tornado_pl_buffer *buffer);

/* program.c. These too need the lock. */

/* Checks the bytes and copies them, but leaves the hardware as it is. */
tornado_pl_status fpga_program_get(tornado_pl_device *device, const void *bytes, size_t count,
                                   tornado_pl_program **program, tornado_pl_error *error);
void fpga_program_release(tornado_pl_program *program);
/* Loads its program unless that is loaded, and opens its handles. */
tornado_pl_status fpga_kernel_open(tornado_pl_kernel *kernel, tornado_pl_error *error);
void fpga_kernel_close(tornado_pl_kernel *kernel);
/* Closes the kernels of the loaded program, and forgets it. */
void fpga_unload(tornado_pl_device *device);

/* launch.c. Likewise. */

tornado_pl_status fpga_launch(tornado_pl_kernel *kernel, const tornado_pl_launch *launch,
                              tornado_pl_error *error);

#endif
