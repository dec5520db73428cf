/* What statements read and write, by whole variables and arrays, which tells whether they may change places.
 */
#ifndef TORNADO_SCHEDULE_EFFECTS_H
#define TORNADO_SCHEDULE_EFFECTS_H

#include "compiler/analysis/analysis.h"

/* All zeros is no effect. */
typedef struct effects {
    ir_map read_vars, assigned_vars;
    ir_map read_arrays, written_arrays;
    bool may_fail; /* a guard may; of two failures, the first must be reported */
    bool escapes;
} effects;

effects effects_of(const task_facts *facts, ir_list list);
void add_effects(const task_facts *facts, effects *e, ir_list list);

/* Whether one writes an array that the other accesses, or may overlap. */
bool clash_in_memory(const effects *a, const effects *b);
/* Whether their order matters for any other reason. */
bool clash_beside_memory(const effects *a, const effects *b);
bool may_change_places(const effects *a, const effects *b);

#endif
