/* The process's fused tasks, so that equal runs share one compilation. Any thread may use them. */
#ifndef TORNADO_CORE_FUSED_TASKS_H
#define TORNADO_CORE_FUSED_TASKS_H

#include "core/graphs/task.h"

/* Gives a reference to the task that calls these in order, or NULL if there is none yet. */
task *fused_task_find(task *const *members, int count);
/* Likewise, but makes it if need be. */
tornado_status fused_task_get(task *const *members, int count, task **found);

#endif
