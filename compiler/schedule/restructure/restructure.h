/* Rearranges a task's loops before they are scheduled, so that the way they were written doesn't matter. Each
 * element still takes its steps in the original order. */
#ifndef TORNADO_SCHEDULE_RESTRUCTURE_H
#define TORNADO_SCHEDULE_RESTRUCTURE_H

#include "compiler/analysis/analysis.h"
#include "compiler/target.h"

typedef struct restructure_options {
    const jit_target *target;
    bool strict_math;
    bool may_use_scratch;
    const ir_map *spent; /* the inputs' arrays whose content nobody needs afterwards */
    bool print_ir;       /* before each analysis */
} restructure_options;

/* Returns the facts of the result. */
task_facts restructure(normal_task *task, precondition *known, const restructure_options *options);

/* Steps that need no analysis */

/* Drops the tests around loops that the arguments decide, and restores the normal form. */
void settle_loop_tests(normal_task *task, precondition *known);
/* Declares a local array inside each loop that only uses it as a temporary. Returns whether there was one. */
bool privatise_arrays(ir_list body, precondition *known);

#endif
