/* Interpreting a large task whole would take minutes. But where the iterations of an outermost loop are
 * proven to stay apart, each gives the same without the others, so the sequential run may leave most of them
 * out. */
#ifndef TORNADO_REFERENCE_SAMPLE_H
#define TORNADO_REFERENCE_SAMPLE_H

#include "compiler/ir/ir.h"
#include "compiler/jit.h"

enum {
    JUMPS_PER_LOOP = 20 * 1000 * 1000 /* about a second's worth */
};

/* Of one loop. Time is counted in jumps, so that the sample is the same on any machine. */
typedef struct sample {
    const ir_stmt *loop;
    int position;     /* of the loop, in the flattened normal form */
    int first_writer; /* among the code's: the first in the loop */
    uint64_t entered_at;
    uint64_t taken, left_out; /* iterations so far */
    bool is_analysed, is_allowed;
} sample;

/* After each iteration: how many of the `remaining` ones to leave out next. The last is always taken. */
uint64_t sample_gap(sample *s, const jit_call *call, uint64_t remaining, uint64_t now);

#endif
