/* Numbers that know how far a device's may lie from them.
 *
 * A device may fuse a multiplication and an addition, reorder a reduction, and round maths functions less
 * well. No fixed tolerance covers what that does after cancellation, or to a comparison, so each operation
 * works out a bound from those of its operands. */
#ifndef TORNADO_REFERENCE_NUMBER_H
#define TORNADO_REFERENCE_NUMBER_H

#include <math.h>

#include "compiler/ir/expr.h"

typedef struct number {
    ir_value value;
    double slack; /* 0 if it is sure. Infinite if it may be anything, and always so for an unsure integer. */
    double mass;  /* of a sum: that of its terms' magnitudes, which bounds a partial sum in any order; or 0 */
} number;

static inline number unsure(ir_value value)
{
    return (number){.value = value, .slack = INFINITY};
}

/* Member by member: a wider load of what has just been stored would stall. */
static inline void number_copy(number *to, const number *from)
{
    to->value = from->value;
    to->slack = from->slack;
    to->mass = from->mass;
}

typedef struct liberties {
    bool reorders; /* and fuses */
    bool divides_roughly;
} liberties;

/* Applies the operation of `a`. False for an integer division by zero, whose result is unsure. `result` may
 * be one of the operands. */
bool number_compute(ir_expr *a, const number *const operands[3], liberties allowed, number *result);
/* Whether a device may have got `other` in its place. */
bool number_admits(ir_type type, number own, ir_value other);

#endif
