/* The process's cache of built programs. Each task or file keeps its own, so none outlives the jit_code that
 * keys it.
 */
#ifndef TORNADO_CORE_CACHE_PROGRAM_H
#define TORNADO_CORE_CACHE_PROGRAM_H

#include "compiler/jit.h"
#include "core/devices/device.h"

typedef struct build_options {
    bool strict_math;
    const char *flags; /* may be empty */
    /* Only for the user's file, whose code names no kernels: */
    const char *path;
    tornado_pl_format format;
} build_options;

typedef struct program {
    tornado_device *device;
    const jit_code *code;
    build_options options; /* owns its flags */
    pthread_mutex_t lock;  /* held while it is built */
    tornado_pl_program *handle;
    bool is_interpreted; /* the device lacks the means to build it, so it has no handle and no kernels */
    bool is_uncounted;   /* it was compiled, and no program_get has told so */
    struct program *next;
    tornado_pl_kernel *kernels[]; /* in the order of code->kernel_names */
} program;

/* Starts zeroed, but for its lock. */
typedef struct program_list {
    pthread_mutex_t lock;
    program *first;
} program_list;

/* Of the compiler's sources for the device. */
tornado_pl_format program_format(const tornado_device *device);
/* The device must be open. Of the threads that ask for one program, one builds it while the
 * others wait. One gets `built`, unless it came from the disk. A failure isn't cached. The list owns the
 * program.
 */
tornado_status program_get(program_list *list, tornado_device *device, const jit_code *code,
                           build_options options, const program **found, bool *built);
/* For building on another thread, ahead of program_get, which is left to try again and tell of a failure. The
 * first gives NULL if the program has been asked for before, or without memory. */
program *program_announce(program_list *list, tornado_device *device, const jit_code *code,
                          build_options options);
void program_build_ahead(program *p);
void programs_free(program_list *list);

#endif
