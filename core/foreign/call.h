/* The part of a step that calls foreign code. It gives the step a binding like the compiler's, so coherence,
 * budgets, trials and concurrency can't tell the two apart.
 *
 *                      its footprints come from      it runs
 *   a prebuilt task    its declaration               a kernel from a file
 *   a library task     its declaration               the user's function
 *   a stand-in         the C task's binding          a kernel from a file
 *
 * bind.c makes the binding, kernel.c checks a kernel against its arguments and grid, and launch.c runs it. */
#ifndef TORNADO_CORE_FOREIGN_CALL_H
#define TORNADO_CORE_FOREIGN_CALL_H

#include "core/foreign/callee.h"
#include "core/steps/step.h"

enum {
    NO_SLOT = -1
};

/* One argument of the foreign code. A C task's context is none. */
typedef struct operand {
    int parameter; /* in the step's signature */
    const char *pointer;
    jit_array array; /* with no handle for a scalar or NULL */
    int slot;        /* that places the array, or NO_SLOT */
    int stage;       /* the scratch in which the array is moved to where the device can point, or NO_SLOT */
    bool owns_stage; /* it is the first operand that has this one */
} operand;

typedef struct foreign_call {
    const callee *callee;
    jit_binding binding;
    jit_slot *slots;
    size_t slot_capacity;
    tornado_pl_kernel *kernel;
    jit_launch shape; /* only its sizes count */
    int operand_count;
    operand operands[];
} foreign_call;

/* For a step that has its lane. Fails if the device can't run such code. */
tornado_status foreign_call_new(const step *s, const callee *c, foreign_call **made);
/* Accepts NULL. */
void foreign_call_free(foreign_call *call);

/* As jit_call_bind, which goes first for a stand-in: looks up the pointers. */
jit_status foreign_find_arrays(step *s, const jit_memory *memory, bool afresh, bool *changed,
                               jit_error *error);
/* Then this makes the binding. */
tornado_status foreign_bind(step *s, const step_context *context);

/* As program_get, for `s->program`; which a library task leaves NULL. */
tornado_status foreign_build(step *s, build_options options, bool *built);

/* As step_launch. */
tornado_status foreign_launch(step *s, lane *l);

#endif
