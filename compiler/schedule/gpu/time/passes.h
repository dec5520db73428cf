/* Time tiles on a GPU. Tiles overlap, so a pass can't work in place: it reads the state from one buffer and
 * writes it to another. An array that each period overwrites before it reads it serves as that other one, so
 * there is no scratch. The cells that no sweep writes are always read from their own array.
 *
 * A pass is two launches: one for the core of the domain, and one for the frame around it. */
#ifndef TORNADO_SCHEDULE_GPU_TIME_PASSES_H
#define TORNADO_SCHEDULE_GPU_TIME_PASSES_H

#include "compiler/schedule/time/loop.h"

/* What a pass does with a field. */
typedef struct role {
    const field *field;
    stencils writers;         /* each stores at all of its points */
    const struct role *spare; /* NULL unless a period reads what the one before left in it */
    plane from, to;           /* with a spare: they stand for its array and the spare's, in turns */
} role;

typedef struct pass_plan {
    time_loop *time_loop;
    IR_VECTOR(role *) roles;
    int most_periods;
    int frame_halo[MAX_RANK], core_halo[MAX_RANK]; /* how far so many reach, with and without the sides */
    ir_expr *periods;                              /* of this pass; at least 1 */
    box core;
} pass_plan;

role *role_of(const pass_plan *p, const ir_array *array);

/* core.c */

/* The points that a work-item has in each row. */
int lanes_of_core(const time_loop *t);
/* Sets `core`, and appends its launch. False if the sweeps don't become plain neighbours there. */
bool launch_core(pass_plan *p, ir_list *host);

/* frame.c */

/* False if its tiles don't fit in local memory. */
bool launch_frame(const pass_plan *p, ir_list *host);

#endif
