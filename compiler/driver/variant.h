/* What one compilation leaves behind: a precondition, footprints and the host's program, all as expressions
 * that are evaluated on an array of values. It is constant once made, and small: the compilation's own module
 * is freed. */
#ifndef TORNADO_DRIVER_VARIANT_H
#define TORNADO_DRIVER_VARIANT_H

#include "compiler/driver/formulas.h"
#include "compiler/jit.h"
#include "compiler/schedule/schedule.h"

/* The values start with these for each input, and go on with the host's variables and the formulas. */
enum {
    INPUT_VALUE,
    INPUT_BEFORE,
    INPUT_AFTER,
    VALUES_PER_INPUT
};

typedef struct variant_slot {
    int input; /* -1 for scratch */
    span read, written;
    ir_expr *overwritten;
    ir_expr *bytes; /* of scratch */
    bool zeroed, guarded, shared, carried;
    const char *accesses;
} variant_slot;

typedef struct variant_site {
    const char *place;        /* file:line */
    const char *text, *array; /* both NULL for a division */
    int bytes;
    ir_expr *before, *after; /* `before` is NULL for gathered rows */
} variant_site;

typedef struct host_argument {
    int slot; /* -1 for a scalar */
    ir_expr *value;
} host_argument;

/* A statement of the host's program. Its fields mean what an ir_stmt's do. */
typedef struct host_step host_step;
typedef IR_VECTOR(host_step *) host_steps;
struct host_step {
    ir_kind kind;
    ir_expr *var, *operands[3];
    host_steps body, otherwise;
    const host_step *target;
    jit_launch launch; /* without its groups and arguments */
    IR_VECTOR(host_argument) arguments;
};

/* How parts that run at the same time treat a variable that their loop changes. */
typedef struct merge {
    int offset;                       /* in a jit_carried */
    ir_expr *start, *earlier, *later; /* variables: its value before the loop, and what two parts left */
    ir_expr *seed, *merged;           /* of all merges' variables */
} merge;

/* The sweep that a task in parts runs. */
typedef struct sweep_facts {
    span loop; /* all of its iterations */
    const char *place;
    int pieces_before, pieces_after;
    bool is_final;   /* in the task's text */
    ir_expr *rounds; /* these two as in sweeps.h */
    int round_start;
    int condition_offset; /* in a jit_carried, of the flag that lets the loop run; or -1 */
    IR_VECTOR(merge) merges;
    const char *obstacle; /* to merging, or NULL */
} sweep_facts;

typedef struct variant {
    ir_module *module; /* holds the variant itself */
    struct variant *next;
    int users; /* calls, and its family's list */

    ir_exprs precondition;
    IR_VECTOR(variant_slot) slots;
    formulas formulas; /* of those two */
    IR_VECTOR(variant_site) sites;
    promises promises; /* of the loops that are parallel */
    host_steps steps, final_steps;
    ir_expr *result;
    ir_expr *work;                            /* may be NULL */
    int status_slot, frame_slot, result_slot; /* or -1 */
    int value_count, max_arguments, sequential_loops;
    const jit_code *code;
    sweep_facts sweep; /* if it runs in parts */
    bool assumes;
    unsigned knobs;
    jit_outline outline;
} variant;

/* How a task that runs in parts accesses an array. */
typedef struct array_use {
    const char *accesses; /* if any is guarded, only those */
    int named;
    bool is_guarded;
    bool moves; /* with the sweep's counter */
} array_use;

/* A finished compilation. */
typedef struct compiled {
    normal_task task;
    precondition known;
    task_facts facts;
    program program;
    int sequential_loops;
    ir_map guarded;    /* the arrays with an access that is not proven in bounds */
    sweep_facts sweep; /* in parts */
    ir_map uses;       /* in parts: each array to its array_use */
    jit_outline outline;
    /* Only for a fused task: */
    ir_map united;     /* an input's array or variable, to the equal one that stands for it */
    ir_map own_arrays; /* the text of an access to such an array, to that array */
    ir_map spent;      /* as in restructure_options */
} compiled;

/* Copies what running needs into `module`. Leaves `code` unset. */
variant *freeze(ir_module *module, const compiled *from);

#endif
