/* For settings in the environment that name a task. Any later plan may have the task, so only the end of the
 * process can tell that a setting matched none. */
#ifndef TORNADO_CORE_TASK_SETTINGS_H
#define TORNADO_CORE_TASK_SETTINGS_H

#include "core/plan.h"

/* As plan_steps_named, and remembers a name that matches. */
tornado_status task_setting_match(const tornado_plan *plan, const char *name, step ***begin, step ***end);

/* False in a forked child, which knows only some of the program's plans. */
bool task_settings_are_ours(void);
/* `what` is a word such as "device". */
void task_setting_warn_if_unmatched(const char *name, const char *what, const char *value);

#endif
