/* Settings in the environment that name a task and a device. Any later plan may have the task, so only the
 * end of the process can tell that a setting matched none. */
#ifndef TORNADO_CORE_PLANS_TASK_SETTINGS_H
#define TORNADO_CORE_PLANS_TASK_SETTINGS_H

#include "core/plans/plan.h"

typedef struct task_setting {
    const char *name, *device;
    const char *value; /* what is set for the task */
} task_setting;

typedef struct task_settings_reader task_settings_reader;

typedef struct task_variable {
    const char *name;
    const char *what; /* a word for its values, such as "device" */
    /* Passes each setting in `text`, which it may cut up, to task_settings_take. */
    tornado_status (*parse)(char *text, const task_settings_reader *reader);
    /* Only if the plan has the task. */
    tornado_status (*apply)(tornado_plan *plan, const task_setting *setting, tornado_device *device);
} task_variable;

tornado_status task_settings_take(const task_settings_reader *reader, task_setting setting);

/* For a new plan. */
tornado_status task_settings_apply(const task_variable *variable, tornado_plan *plan);
/* For the end of the process: tells on stderr of those that did nothing. */
void task_settings_warn(const task_variable *variable);

#endif
