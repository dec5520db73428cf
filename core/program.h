/* The process's cache of built programs. Each task keeps its own, so none outlives the jit_code that keys it.
 */
#ifndef TORNADO_CORE_PROGRAM_H
#define TORNADO_CORE_PROGRAM_H

#include "core/device.h"
#include "core/task.h"

typedef struct build_options {
    bool strict_math;
    const char *flags; /* may be empty */
} build_options;

typedef struct program {
    tornado_device *device;
    const jit_code *code;
    build_options options; /* owns its flags */
    pthread_mutex_t lock;  /* held while it is built */
    tornado_pl_program *handle;
    struct program *next;
    tornado_pl_kernel *kernels[]; /* in the order of code->kernel_names */
} program;

/* The device must be open. Of the threads that ask for one program, one builds it and gets `built`; the
 * others wait. A failure isn't cached. The task owns the program. */
tornado_status program_get(task *t, tornado_device *device, const jit_code *code, build_options options,
                           const program **found, bool *built);
void programs_free(program *list);

#endif
