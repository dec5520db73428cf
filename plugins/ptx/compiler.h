/* CUDA C to device code, through NVRTC. It needs no GPU and no driver.
 * An `architecture` is a compute capability without its dot: 90 for 9.0. */
#ifndef TORNADO_PTX_COMPILER_H
#define TORNADO_PTX_COMPILER_H

#include "plugins/common/support.h"

typedef struct ptx_compiler ptx_compiler;

typedef struct ptx_image {
    char *bytes; /* the caller frees them */
    size_t byte_count;
    bool is_ptx; /* else a cubin */
} ptx_image;

/* Finds the newest NVRTC whose major version is at most `max_major`, and that can serve `architecture`.
 * TORNADO_PL_UNAVAILABLE if there is none. Where its file can be found, the first compilation loads it. */
tornado_pl_status ptx_compiler_open(int max_major, int architecture, ptx_compiler **out,
                                    tornado_pl_error *error);
void ptx_compiler_close(ptx_compiler *compiler);
/* The major version. */
int ptx_compiler_release(const ptx_compiler *compiler);
/* Puts what tells this NVRTC from others. */
void ptx_compiler_identify(const ptx_compiler *compiler, const tornado_pl_sink *to);

/* A cubin if NVRTC knows the architecture; otherwise PTX for the newest one before it. Thread-safe. */
tornado_pl_status ptx_compile(ptx_compiler *compiler, const tornado_pl_source *source, int architecture,
                              ptx_image *image, tornado_pl_error *error);

#endif
