/* TORNADO_TASK_DEVICES, as in "s0.t0=0:1,s0.t1=cpu". */
#include <string.h>

#include "core/environment.h"
#include "core/error.h"
#include "core/task_settings.h"

/* A name may hold ',' and '=', unless a ',' follows an '='. */
static tornado_status parse(char *text, const task_settings_reader *reader)
{
    while (text && *(text += strspn(text, ", \t\r\n"))) {
        char *name = text;
        text = strchr(name, '=');
        if (!text)
            return fail(TORNADO_ERROR_ARGUMENT, "\"%s\" should be GRAPH.TASK=DEVICE, as in \"s0.t0=0:1\"",
                        name);
        char *device = strrchr(strsep(&text, ","), '=') + 1;
        name[trim(name, device - 1 - name).length] = '\0';
        TRY(task_settings_take(reader, (task_setting){name, device, device}));
    }
    return TORNADO_OK;
}

static tornado_status put_on_device(tornado_plan *plan, const task_setting *setting, tornado_device *device)
{
    step **s, **end;
    for (plan_steps_named(plan, setting->name, &s, &end); s < end; s++) {
        (*s)->device = device;
        (*s)->pinned = true;
    }
    return TORNADO_OK;
}

static const task_variable variable = {"TORNADO_TASK_DEVICES", "device", parse, put_on_device};

tornado_status plan_pin_task_devices(tornado_plan *plan)
{
    return task_settings_apply(&variable, plan);
}

__attribute__((destructor)) static void report_unmatched(void)
{
    task_settings_warn(&variable);
}
