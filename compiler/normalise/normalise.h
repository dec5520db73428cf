/* Turns the many ways to write a task into one, so that analysis and schedules see only that.
 *
 * The normal form is one function, without parameters, in which:
 *   - there are no calls, pointers or IR_EXTERNAL arrays. Each access names its array.
 *   - all that comes from outside is an input. Its variables are never assigned.
 *   - a private array that is only accessed at constant offsets has become variables.
 *   - every loop that counts is a FOR with a step of 1 and a fresh counter, and keeps its location, text and
 *     mark. A FOR may hold exits that leave it. Other variables that advance by a fixed amount in each
 *     iteration are expressions of the counter.
 *   - offsets, bounds and conditions are written in counters and inputs as far as their values allow, across
 *     temporaries and merged branches.
 *   - an IF that only assigns has become selects; one that only skips the rest of its block has become an IF
 *     around that rest; unused blocks and dead assignments are gone.
 *   - the only variables that outlive it are `result`. */
#ifndef TORNADO_NORMALISE_H
#define TORNADO_NORMALISE_H

#include "compiler/ir/ir.h"

typedef enum input_source {
    INPUT_PARAMETER, /* at `offset` in the value of C parameter `index` */
    INPUT_VARIABLE,  /* a pointer to file-scope variable `index` */
    INPUT_MEMORY,    /* at `offset` from where the earlier input `index` points. The task doesn't write it. */
} input_source;

/* A value that the host reads before the task runs. */
typedef struct input {
    const char *name; /* as in C: "n", "m->data" */
    input_source source;
    int index;
    int64_t offset;
    ir_expr *value; /* a scalar; for a pointer, its host address as an i64 */
    /* For a pointer: the memory behind it, with offset 0 where it points, and the i64 numbers of bytes that
     * its known array has before and after that place. */
    ir_array *array;
    ir_expr *before, *after;
} input;
typedef IR_VECTOR(input) inputs;

/* The i32 variables, never assigned, that stand for the fields of a tornado_context. */
typedef struct context_vars {
    ir_expr *global_id[3], *local_id[3], *group_id[3], *global_size[3], *local_size[3];
} context_vars;

typedef struct normal_task {
    ir_function *function;
    inputs inputs;
    context_vars *context;  /* NULL unless the body is one work-item */
    ir_array *result_array; /* IR_GLOBAL scratch that receives a returned struct, or NULL */
} normal_task;

/* `source` is linked: no callee is imported, and external arrays are numbered across the whole task. The same
 * source always gives the same inputs. */
normal_task normalise(ir_function *source);

/* Restores the normal form after variables have been replaced by constants, or statements moved. */
void normalise_again(ir_function *function);

#endif
