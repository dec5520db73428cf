/* The process's cache of built programs. Each task keeps its own, so none outlives the jit_code that keys it.
 */
#ifndef TORNADO_CORE_PROGRAM_H
#define TORNADO_CORE_PROGRAM_H

#include "core/device.h"
#include "core/task.h"

typedef struct program {
    tornado_device *device;
    const jit_code *code;
    bool strict_math;
    pthread_mutex_t lock; /* held while it is built */
    tornado_pl_program *handle;
    struct program *next;
    tornado_pl_kernel *kernels[]; /* in the order of code->kernel_names */
} program;

/* The device must be open. Of the threads that ask for one program, one builds it and gets `built`; the
 * others wait. A failure isn't cached. The task owns the program. */
tornado_status program_get(task *t, tornado_device *device, const jit_code *code, bool strict_math,
                           const program **found, bool *built);
void programs_free(program *list);

#endif
