/* Rewrites that need a task's arguments or facts, after which it is normalised and analysed again. */
#ifndef TORNADO_SCHEDULE_RESTRUCTURE_H
#define TORNADO_SCHEDULE_RESTRUCTURE_H

#include "compiler/analysis/analysis.h"
#include "compiler/target.h"

/* Each returns whether it changed anything. */

/* Drops the tests around loops that the arguments decide. */
bool settle_loop_tests(ir_list *list, precondition *known);
/* Replaces the loads of tables' entries whose values are known. */
bool compute_entries(ir_list list, const task_facts *facts);
/* Moves a loop that accumulates into a row of elements inside the loop over them. */
bool interchange_loops(ir_list *list, const task_facts *facts, const jit_target *target);

/* Needs no analysis. Declares a local array inside each loop that only uses it as a temporary. */
bool privatise_arrays(ir_list body, precondition *known);

#endif
