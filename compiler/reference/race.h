/* Whether a false TORNADO_INDEPENDENT changes a result is up to the device's timing: a short loop may well
 * run in order. So the sequential run watches the accesses that the analysis took on trust, and notices when
 * two iterations meet in a way that makes their order matter. */
#ifndef TORNADO_REFERENCE_RACE_H
#define TORNADO_REFERENCE_RACE_H

#include "compiler/reference/shadow.h"

/* Times are counts of the watched loops' iterations, from 1. */
typedef struct loop_clock {
    int line;
    uint64_t entered_at, iteration_at;
} loop_clock;
typedef IR_VECTOR(loop_clock *) loop_clocks;

typedef struct race {
    const loop_clock *loop; /* NULL until one is found */
    const ir_stmt *access;  /* in the later iteration */
    int64_t offset;
    ir_value before, after; /* of the element, around the write */
    int call;
} race;

/* Precedes an access, which stores `stored` unless that is NULL. If it meets an earlier iteration of one of
 * the `loops`, this sets `loop` and the values in `found`. */
bool watch_access(shadows *memory, shadow *s, uint64_t offset, ir_type type, const number *stored,
                  loop_clocks loops, uint64_t now, race *found);

#endif
