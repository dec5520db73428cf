/* What each thread keeps for tornado_task and tornado_run. */
#ifndef TORNADO_CORE_GRAPHS_CAPTURE_H
#define TORNADO_CORE_GRAPHS_CAPTURE_H

#include "core/graphs/task.h"

/* tornado_run, for a loaded task and arguments of its own types. values[i] points to that of parameter i. */
tornado_status capture_run(task *t, const void *const *values);

#endif
