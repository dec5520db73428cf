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
 *   - a place that a FOR updates at an invariant offset is a variable while it runs. If only the data tells
 * whether the loop touches it, a bool that iterations can only set tells whether to store it.
 *   - where a count holds only for some inputs (an unsigned counter could wrap), a test of those chooses
 * between the FOR and the original LOOP. Likewise, a loop whose pointers vary from outside has a copy for
 * each combination of arrays. Copies share their location and mark.
 *   - a variable is only carried around a loop if its value is needed there.
 *   - the only variables that outlive it are `result`, which normalise_again may replace. */
#ifndef TORNADO_NORMALISE_H
#define TORNADO_NORMALISE_H

#include "compiler/ir/ir.h"

typedef enum input_source {
    INPUT_PARAMETER, /* at `offset` in the value of C parameter `index` */
    INPUT_VARIABLE,  /* a pointer to file-scope variable `index` */
    INPUT_MEMORY,    /* at `offset` from where the earlier input `index` points. The task doesn't write it. */
    INPUT_GRID,      /* number `index` of the grid. Only the driver adds these. */
    /* A pair, for the pointers at `offset`, and every `stride` from there, behind the earlier input `index`.
     * Each is replaced by an i64 entry, at the same stride, that holds an offset into the array of rows. */
    INPUT_ENTRIES,
    INPUT_ROWS,
    INPUT_ROW_FACT, /* part of `tables`. Only the driver adds these. */
    INPUT_PART,     /* tells which part of the task to run. Only the driver adds these. */
    INPUT_FUSION,   /* of a fused task. Only the driver adds these. */
} input_source;

/* A value that the host reads before the task runs. */
typedef struct input {
    const char *name; /* as in C: "n", "m->data" */
    input_source source;
    int index;
    int64_t offset, stride;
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

typedef struct array_pair {
    ir_array *a, *b;
} array_pair;
typedef IR_VECTOR(array_pair) array_pairs;

typedef enum row_layout {
    ROWS_IN_PLACE, /* in one array, `pitch` bytes apart */
    ROWS_ALIKE, /* gathered; each in an array of its own, of one size, and `pitch` bytes apart in the scratch
                 */
    ROWS_APART, /* gathered; each in an array of its own */
    ROWS_SCATTERED, /* gathered */
} row_layout;

/* Gathered arrays get made-up addresses, so far apart that an offset tells which of them it means. */
#define GATHERED_ADDRESS ((int64_t)1 << 57)
#define GATHERED_SPACING ((int64_t)1 << 36)
enum {
    MAX_GATHERED_ARRAYS = 1 << 20
};

/* Where one lies: bytes `begin` to `end` from its made-up address are as far from `base` in the scratch. */
typedef struct directory_entry {
    int64_t base, begin, end;
} directory_entry;

/* Its expressions are i64 inputs. */
typedef struct row_table {
    ir_array *entries, *rows;
    int64_t stride;
    ir_expr *layout, *pitch;
    ir_expr *arrays; /* how many gathered arrays, from the one that `rows` points into, hold its rows */
    ir_expr *before, *after; /* the bytes of the first row's array */
} row_table;

typedef struct row_tables {
    IR_VECTOR(row_table) all;
    ir_array *directory;
} row_tables;

typedef struct normal_task {
    ir_function *function;
    inputs inputs;
    context_vars *context;  /* NULL unless the body is one work-item */
    ir_array *result_array; /* IR_GLOBAL scratch that receives a returned struct, or NULL */
    ir_array *carry_array;  /* IR_GLOBAL scratch for the variables that pass between parts, or NULL */
    /* What a null pointer points to, or NULL if no access needs it: IR_GLOBAL, of no input and 0 bytes, so
     * that every access to it is out of bounds. */
    ir_array *null_array;
    /* The function is only right if, in each of these pairs of inputs' arrays, no byte that it writes through
     * one is accessed through the other. Empty unless `may_assume`. */
    array_pairs assumed_apart;
    bool may_assume;
    row_tables tables; /* the driver fills these in */
} normal_task;

/* Past these, and those of compiler/limits.h, normalise fails with IR_UNSUPPORTED. */
enum {
    NORMALISE_MAX_POINTER_TABLE = 512,   /* bytes of a local array of pointers whose index varies */
    NORMALISE_MAX_INDEXED_STRUCT = 2048, /* bytes of a struct parameter with a member whose index varies */
};

/* `source` is linked: no callee is imported, and external arrays are numbered across the whole task. It is
 * left unchanged. The same source always gives the same inputs, whatever `may_assume` is. */
normal_task normalise(ir_function *source, bool may_assume);

/* Restores the normal form of task->function after variables have been replaced by constants, or statements
 * moved. It keeps the inputs, and may add to `assumed_apart`. `task` may be a copy by value of another, with
 * a function of its own. */
void normalise_again(normal_task *task);
/* Adds to `assumed_apart`, if the task may assume and the pair is new. */
void assume_apart(normal_task *task, ir_array *a, ir_array *b);

#endif
