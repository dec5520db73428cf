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
    bool print_ir; /* before each analysis */
} restructure_options;

/* What was done to a loop, and so to each later copy of it. */
typedef struct loop_change {
    ir_stmt loop;
    const char *words;
    const ir_stmt *host; /* the loop that it has become part of, if any */
} loop_change;
typedef IR_VECTOR(loop_change) loop_changes;

/* Returns the facts of the result. */
task_facts restructure(normal_task *task, precondition *known, const restructure_options *options,
                       loop_changes *changes);

/* Whether they stem from one loop of the source. */
bool are_copies(const ir_stmt *a, const ir_stmt *b);

/* Steps that need no analysis */

/* Drops the tests around loops that the arguments decide, and restores the normal form. */
void settle_loop_tests(normal_task *task, precondition *known);
/* Declares a local array inside each loop that only uses it as a temporary. Returns whether there was one. */
bool privatise_arrays(ir_list body, precondition *known);

/* Replaces the loads of tables' entries whose values are known. Returns whether there were any. */
bool compute_entries(ir_list list, const task_facts *facts);

#endif
