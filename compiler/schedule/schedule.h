/* Turns an analysed task into a host function and the kernels that it launches. */
#ifndef TORNADO_SCHEDULE_H
#define TORNADO_SCHEDULE_H

#include "compiler/analysis/analysis.h"
#include "compiler/target.h"
#include "compiler/tuning.h"

/* The loops that stand for a grid, outermost first, around the body of a task with a context. If the task
 * can't tell its group from another, each group is one work-item, and there are no `items`. */
typedef struct grid_loops {
    ir_list groups, items;
} grid_loops;

typedef struct schedule_options {
    const jit_target *target;
    bool strict_math;
    bool no_guards;
    grid_loops grid;
    jit_tuning tuning;
} schedule_options;

/* An IR_GLOBAL array that is no argument's. */
typedef struct scratch {
    ir_array *array;
    ir_expr *bytes; /* of inputs */
    bool zeroed;
} scratch;

/* A check that the device makes: of an access, or without `array`, of a division. */
typedef struct guard_site {
    ir_location at;
    const char *text;
    ir_array *array;
    int bytes;
} guard_site;

/* The content of `status`: all zeros, or the first guard that failed. */
typedef struct guard_status {
    uint64_t site;  /* its position, plus one */
    int64_t offset; /* of the access */
} guard_status;

typedef struct program {
    /* Only assigns, branches, loops, launches, and loads from `frame`. Its free variables are inputs. If it
     * has a `result`, that is the task's. */
    ir_function *host;
    ir_functions kernels;
    IR_VECTOR(scratch) scratches;
    IR_VECTOR(guard_site) sites;
    ir_array *status;    /* NULL without sites */
    ir_array *frame;     /* the variables that pass between kernels, or NULL */
    ir_map loop_notes;   /* each FOR of the task that runs in parallel, to words for how */
    ir_list final_loads; /* for the host, once all kernels have run: they fetch `result` */
    ir_expr *work;       /* of the inputs, as an f64; or NULL */
    unsigned knobs;      /* a bit for each that its schedules heed */
} program;

/* Consumes the task's function. May find more obstacles for `facts`. */
program schedule(const normal_task *task, task_facts *facts, precondition *known,
                 const schedule_options *options);

#endif
