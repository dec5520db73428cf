#include "core/plans/task_settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/base/name_set.h"
#include "core/process/fork.h"

struct task_settings_reader {
    const task_variable *variable;
    tornado_plan *plan; /* NULL at the end of the process */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static name_set matched; /* the names that some plan has had */
static pid_t first_process;

static tornado_status apply_if_matched(const task_settings_reader *reader, const task_setting *setting)
{
    step **begin, **end;
    plan_steps_named(reader->plan, setting->name, &begin, &end);
    if (begin == end)
        return TORNADO_OK;
    lock_take(&lock);
    tornado_status status = name_set_add(&matched, setting->name);
    lock_drop(&lock);
    TRY(status);
    tornado_device *device = tornado_device_find(setting->device);
    if (!device)
        return fail_within(TORNADO_ERROR_NO_DEVICE, "%s", setting->name);
    return reader->variable->apply(reader->plan, setting, device);
}

static void warn_if_unmatched(const task_variable *variable, const task_setting *setting)
{
    lock_take(&lock);
    bool is_matched = name_set_has(&matched, setting->name);
    lock_drop(&lock);
    if (!is_matched)
        fprintf(stderr,
                "tornado: the %s \"%s\" was set for \"%s\", but the program had no such task; names are "
                "\"graph.task\"\n",
                variable->what, setting->value, setting->name);
}

tornado_status task_settings_take(const task_settings_reader *reader, task_setting setting)
{
    if (reader->plan)
        return apply_if_matched(reader, &setting);
    warn_if_unmatched(reader->variable, &setting);
    return TORNADO_OK;
}

static tornado_status read_settings(const task_settings_reader *reader)
{
    excerpt value = environment(reader->variable->name);
    if (!value.length)
        return TORNADO_OK;
    char *text = strndup(value.start, value.length);
    tornado_status status = text ? reader->variable->parse(text, reader) : fail_out_of_memory();
    free(text);
    return fail_at(status, reader->variable->name);
}

tornado_status task_settings_apply(const task_variable *variable, tornado_plan *plan)
{
    return read_settings(&(task_settings_reader){variable, plan});
}

__attribute__((constructor)) static void note_process(void)
{
    first_process = getpid();
}

void task_settings_warn(const task_variable *variable)
{
    /* A forked child knows only some of the program's plans. Those have reported any mistake in the text. */
    if (getpid() == first_process)
        read_settings(&(task_settings_reader){variable, NULL});
}
