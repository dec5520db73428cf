/* TORNADO_TASK_DEVICES, as in "s0.t0=0:1,s0.t1=cpu". */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/environment.h"
#include "core/error.h"
#include "core/task_settings.h"

#define VARIABLE "TORNADO_TASK_DEVICES"

/* Cuts the next setting off `*rest`. A name may hold ',' and '=', unless a ',' follows an '='. */
static tornado_status split(char **rest, char **name, char **device)
{
    char *start = *rest + strspn(*rest, ", \t\r\n"), *equals = strchr(start, '=');
    if (!equals) {
        fail(TORNADO_ERROR_ARGUMENT, "\"%s\" should be GRAPH.TASK=DEVICE, as in \"s0.t0=0:1\"", start);
        return TORNADO_ERROR_ARGUMENT;
    }
    char *end = equals + strcspn(equals, ",");
    *rest = *end ? end + 1 : end;
    *end = '\0';
    *device = strrchr(start, '=') + 1;
    start[trim(start, *device - 1 - start).length] = '\0';
    *name = start;
    return TORNADO_OK;
}

typedef tornado_status setting_visitor(tornado_plan *plan, const char *name, const char *device);

static tornado_status each_setting(setting_visitor *visit, tornado_plan *plan)
{
    excerpt value = environment(VARIABLE);
    if (!value.length)
        return TORNADO_OK;
    char *text = strndup(value.start, value.length), *rest = text, *name, *device;
    tornado_status status = text ? TORNADO_OK : fail_out_of_memory();
    while (status == TORNADO_OK && rest[strspn(rest, ", \t\r\n")])
        status = split(&rest, &name, &device) ?: visit(plan, name, device);
    free(text);
    return status == TORNADO_OK ? status : fail_within(status, VARIABLE);
}

static tornado_status apply(tornado_plan *plan, const char *name, const char *device_name)
{
    step **s, **end;
    TRY(task_setting_match(plan, name, &s, &end));
    if (s == end)
        return TORNADO_OK;
    tornado_device *device = tornado_device_find(device_name);
    if (!device)
        return fail_within(TORNADO_ERROR_NO_DEVICE, "%s", name);
    for (; s < end; s++) {
        (*s)->device = device;
        (*s)->pinned = true;
    }
    return TORNADO_OK;
}

tornado_status plan_pin_task_devices(tornado_plan *plan)
{
    return each_setting(apply, plan);
}

static tornado_status warn_if_unmatched(tornado_plan *plan, const char *name, const char *device)
{
    (void)plan;
    task_setting_warn_if_unmatched(name, "device", device);
    return TORNADO_OK;
}

__attribute__((destructor)) static void report_unmatched(void)
{
    if (task_settings_are_ours() && each_setting(warn_if_unmatched, NULL) != TORNADO_OK)
        fprintf(stderr, "tornado: %s\n", tornado_error());
}
