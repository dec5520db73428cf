/* A task with a tornado_context is one work-item of the plan's grid. */
#ifndef TORNADO_DRIVER_GRID_H
#define TORNADO_DRIVER_GRID_H

#include "compiler/jit.h"
#include "compiler/schedule/schedule.h"

enum {
    GRID_GLOBAL = 0,
    GRID_LOCAL = 3,
    GRID_OFFSET = 6,
    GRID_INPUTS = 9
};

/* Makes the grid's numbers the task's last inputs, if it has a context. */
void add_grid_inputs(normal_task *task);
/* Checks the grid and fills in what the user left out. */
jit_status resolve_grid(const jit_options *options, int32_t numbers[GRID_INPUTS], jit_error *error);

/* Gives the context's sizes their values. Returns whether the task can tell its group from another. */
bool set_grid_sizes(normal_task *task, precondition *known);
/* Puts loops over the grid around the body, so that analysis sees the ranges of the ids. */
grid_loops loop_over_grid(normal_task *task, precondition *known, bool has_groups);

#endif
