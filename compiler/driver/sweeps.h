/* Lays a task out as a sequence of sweeps: loops whose iterations the arguments tell, with the code between
 * them. The same arguments always give the same sequence. */
#ifndef TORNADO_DRIVER_SWEEPS_H
#define TORNADO_DRIVER_SWEEPS_H

#include "compiler/driver/variant.h"

typedef struct sweep {
    ir_list before, after;
    ir_stmt *loop;
    ir_expr *condition; /* a variable that tells whether the loop runs, or NULL */
    /* For the last sweep under a time loop: how many rounds that has, and the sweep that starts one. */
    ir_expr *rounds;
    int round_start;
} sweep;

typedef struct sweeps {
    IR_VECTOR(sweep) all;
    ir_list steady;  /* assignments that depend on inputs alone, so that each part can make its own */
    ir_map counters; /* of the time loops, to their values in the present round */
} sweeps;

/* `round` is an input. Finds at least one sweep, or fails with the reason. */
sweeps find_sweeps(compiled *c, jit_cut cut, ir_expr *round);

typedef IR_VECTOR(ir_list) pieces;

/* Cuts code between loops after each write, since one that sets both ends of an array reaches across it. */
pieces pieces_of(const compiled *c, ir_list list);

/* `at` may be empty. */
_Noreturn void refuse_parts(const compiled *c, ir_location at, const char *reason);

#endif
