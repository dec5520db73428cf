/* Autotuning: which steps need a tuning, and what is remembered of one. tuner.c holds the trials. */
#ifndef TORNADO_CORE_AUTOTUNE_H
#define TORNADO_CORE_AUTOTUNE_H

#include "core/plans/plan.h"

/* For a new plan. */
tornado_status autotune_read_environment(tornado_plan *plan);
/* Before each execution of a plan that autotunes. A plan that can't run is left for the execution to tell
 * why. */
tornado_status autotune_update(tornado_plan *plan);

#endif
