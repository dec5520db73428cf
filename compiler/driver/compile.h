/* One compilation, from bytecode to kernels. */
#ifndef TORNADO_DRIVER_COMPILE_H
#define TORNADO_DRIVER_COMPILE_H

#include "compiler/driver/task.h"

typedef struct request {
    jit_task *task;
    const jit_options *options;
    const ir_value *values;
    const bool *may_fix; /* for each input: whether its value may be compiled in */
    bool is_last;        /* see precondition */
} request;

/* Allocates and fails in `module`. The task's lock is held. */
compiled compile(ir_module *module, const request *r);

/* Warns of marked loops that stay in order, and returns their number. With `explain`, tells of all. */
int report_loops(const request *r, const compiled *c, ir_list loops);

#endif
