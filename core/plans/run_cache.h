/* tornado_run. Each thread keeps a one-task plan for the tasks that it ran last, so that calling one again
 * costs little more than executing a plan. Between calls they hold no array's content. */
#ifndef TORNADO_CORE_PLANS_RUN_CACHE_H
#define TORNADO_CORE_PLANS_RUN_CACHE_H

#include "core/graphs/task.h"

typedef struct run_cache run_cache;

/* `*cache` starts as NULL. values[i] points to the value of parameter i. */
tornado_status run_task(run_cache **cache, task *t, const void *const *values);
void run_cache_free(run_cache *cache);

#endif
