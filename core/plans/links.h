/* What one graph of a plan takes from another: consumed arrays, and mapped regions. */
#ifndef TORNADO_CORE_PLANS_LINKS_H
#define TORNADO_CORE_PLANS_LINKS_H

#include "core/plans/plan.h"

typedef struct mapping {
    resident *to, *from;
    jit_range to_range, from_range;
    const plan_graph *to_graph, *from_graph;
    bool outdated; /* it is new, or `from_graph` has run since the last copy */
} mapping;

/* Before any step is bound: tells the arrays of the copies to come. */
void links_announce(tornado_plan *plan);
/* Before any runs: refuses a graph whose producer won't have run. */
tornado_status links_check(const tornado_plan *plan);

/* Whether the selected `graph` starts with this copy. */
bool mapping_is_due(const tornado_plan *plan, const mapping *m, const plan_graph *graph);
tornado_status mapping_copy(const mapping *m, lane *l);

/* After an execution that succeeded. */
void links_commit(tornado_plan *plan);

#endif
