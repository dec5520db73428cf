/* A task's code is copied when it is first used, but its file-scope variables and its plain function go with
 * its shared object. So an execution that needs those keeps the object loaded, whatever other threads close.
 */
#ifndef TORNADO_CORE_PLANS_LIBRARIES_H
#define TORNADO_CORE_PLANS_LIBRARIES_H

#include "core/plans/plan.h"

/* An object that has gone already is left for step_bind to report. */
void plan_hold_libraries(tornado_plan *plan);
void plan_release_libraries(tornado_plan *plan);

#endif
