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

/* Analyses the normal form with no assumptions and no restructuring. Gives parallel_facts of the statement at
 * `position` in its flattened body. */
const loop_facts *analyse_as_written(ir_module *module, const request *r, int position);

/* Adds the variables in strides, and in the bounds of the loops that are inside others or hold others.
 * `depth` loops count as being around the list. */
void collect_shaping(ir_list list, int depth, ir_map *shaping);

/* Warns of marked loops that stay in order, and returns their number. With `explain`, tells of all. */
int report_loops(const request *r, const compiled *c, ir_list loops);

#endif
