/* Runs a bound call's normal form in order, on shadows of its arrays. Work-groups run one after another, and
 * their work-items take turns from barrier to barrier. */
#ifndef TORNADO_REFERENCE_MACHINE_H
#define TORNADO_REFERENCE_MACHINE_H

#include "compiler/reference/race.h"
#include "compiler/reference/sample.h"

struct jit_reference {
    ir_module *module; /* holds it */
    shadows memory;
    int call_count;
    uint64_t now;                     /* as in loop_clock */
    race race;                        /* the first */
    IR_VECTOR(int) independent_lines; /* for each call */
    const sample *sample;             /* the first that left iterations out, or NULL */
    int sampled_call;
    bool has_stopped;   /* the last call did, before its end */
    jit_error obstacle; /* why */
};

/* Fails with IR_UNSUPPORTED if it can't go on. */
void run_in_order(jit_reference *reference, const jit_call *call, const void *returned);

#endif
