/* A jit_call, for binding and running it. */
#ifndef TORNADO_DRIVER_CALL_H
#define TORNADO_DRIVER_CALL_H

#include "compiler/driver/grid.h"
#include "compiler/driver/rows.h"
#include "compiler/driver/task.h"

struct jit_call {
    jit_task *task;
    jit_options options;
    ir_value *inputs;  /* VALUES_PER_INPUT for each, as last read */
    jit_array *arrays; /* of each pointer among them */
    int32_t grid[GRID_INPUTS];
    gathering *gathering; /* NULL without tables of rows */
    bool is_bound;

    variant *variant;
    jit_binding binding;
    /* One allocation, large enough for the variant. */
    size_t room_bytes;
    worksheet sheet;
    jit_slot *slots;
    jit_argument *arguments;
    uint64_t *scalars; /* that `arguments` point to */
};

/* Once `inputs` have changed: finds their variant, and works out its footprints. */
jit_status follow_inputs(jit_call *call, bool *changed, jit_error *error);

#endif
