/* Tables of pointers to rows, as in `float **`.
 *
 * A device can't follow a host pointer. So at each bind the table is read, and each entry becomes an offset
 * from one base. Evenly spaced rows of one array stay where they are. Any others are gathered: their arrays
 * are copied into one scratch buffer for the run, and every input that points into them moves along. */
#ifndef TORNADO_DRIVER_ROWS_H
#define TORNADO_DRIVER_ROWS_H

#include "compiler/jit.h"
#include "compiler/normalise/normalise.h"

/* The `offset` of an INPUT_ROW_FACT. */
enum {
    FACT_LAYOUT,
    FACT_PITCH,
    FACT_ARRAYS,
    FACT_BEFORE,
    FACT_AFTER,
    FACT_COUNT
};

/* Adds the inputs that describe the task's tables, and lists those. */
void add_row_inputs(normal_task *task);

/* What the last bind found. */
typedef struct gathering gathering;
void gathering_free(gathering *g);

/* Sets those inputs, and gives the others that are gathered their new addresses. */
jit_status gather_rows(jit_call *call, const jit_memory *memory, jit_error *error);
/* Once the variant's own slots are set: adds the gathered arrays and the scratch to the binding. */
jit_status add_gathered_slots(jit_call *call, jit_error *error);
/* Around a run. */
bool copy_rows_in(const jit_call *call, const jit_queue *queue);
bool copy_rows_out(const jit_call *call, const jit_queue *queue);
/* Changes an argument for an input to where that is gathered, if it is. */
void redirect_argument(const gathering *g, int input_number, jit_argument *argument);

/* What an INPUT_ENTRIES holds. */
const int64_t *gathered_entries(const gathering *g, int input_number);
/* Finds the array that a made-up address means, and the offset from its start, which may lie outside it. */
bool find_gathered(const gathering *g, uint64_t address, jit_array *array, int64_t *offset);

#endif
