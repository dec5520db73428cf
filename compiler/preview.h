/* The kernels that the run-time compiler would make of a task, with no device and no call. Arguments are made
 * up: arrays are distinct, aligned and large enough, and integers are typical unless they are given. */
#ifndef TORNADO_COMPILER_PREVIEW_H
#define TORNADO_COMPILER_PREVIEW_H

#include "compiler/ir/ir.h"
#include "compiler/jit.h"

/* The value of an integer, by its name in C: "n", "m->rows". */
typedef struct preview_argument {
    const char *name;
    int64_t value;
    bool is_used; /* set when a task has it */
} preview_argument;

typedef struct preview_options {
    const jit_target *target;
    preview_argument *arguments;
    int argument_count;
    jit_grid grid; /* for a task with a context; all zeros for a typical one */
} preview_options;

typedef struct preview {
    ir_function *host; /* launches the kernels */
    ir_functions kernels;
    const char *assumptions; /* about this task's integers and grid, on one line; may be empty */
} preview;

/* `source` is in the source form, and imports nothing. Allocates and fails in its module. Warns on stderr of
 * loops that stay in order, as a run would. */
preview preview_task(ir_function *source, const preview_options *options);

#endif
