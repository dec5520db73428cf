/* TORNADO_PRECOMPILED_BINARY, as in "a.xclbin,s0.t0.device=fpga:0,b.xclbin,s0.t1.device=fpga:0"; or the name
 * of a file with such pairs on its lines. */
#include <stdlib.h>
#include <string.h>

#include "core/environment.h"
#include "core/error.h"
#include "core/foreign/stand_in.h"
#include "core/task_settings.h"

#define VARIABLE "TORNADO_PRECOMPILED_BINARY"
#define KEY_END ".device"

typedef struct pair {
    const char *path, *name, *device;
} pair;

typedef tornado_status pair_visitor(tornado_plan *plan, const pair *p);

static const char *cut(char *start, const char *end)
{
    excerpt text = trim(start, end - start);
    start[text.start - start + text.length] = '\0';
    return text.start;
}

/* Where the first ".device=" starts, or NULL. */
static char *find_key_end(char *text)
{
    for (char *equals = strchr(text, '='); equals; equals = strchr(equals + 1, '=')) {
        excerpt key = trim(text, equals - text);
        size_t length = strlen(KEY_END);
        if (key.length >= length && is_word((excerpt){key.start + key.length - length, length}, KEY_END))
            return text + (key.start - text) + key.length - length;
    }
    return NULL;
}

/* Cuts the next pair off `*rest`. A path may hold commas, and a task's name may not. */
static tornado_status split(char **rest, pair *p)
{
    char *start = *rest, *key_end = find_key_end(start);
    char *comma = key_end ? memrchr(start, ',', key_end - start) : NULL;
    if (!comma) {
        fail(TORNADO_ERROR_ARGUMENT,
             "\"%s\" should be FILE,GRAPH.TASK.device=DEVICE, as in \"a.xclbin,s0.t0.device=fpga:0\"", start);
        return TORNADO_ERROR_ARGUMENT;
    }
    char *device = strchr(key_end, '=') + 1, *end = strchrnul(device, ',');
    *rest = *end ? end + 1 : end;
    *p = (pair){cut(start, comma), cut(comma + 1, key_end), cut(device, end)};
    return TORNADO_OK;
}

static tornado_status visit_lines(char *text, pair_visitor *visit, tornado_plan *plan)
{
    for (char *line; (line = strsep(&text, "\n"));)
        for (line += strspn(line, ", \t\r"); *line && *line != '#'; line += strspn(line, ", \t\r")) {
            pair p;
            TRY(split(&line, &p));
            TRY(visit(plan, &p));
        }
    return TORNADO_OK;
}

static tornado_status visit_list(const char *path, pair_visitor *visit, tornado_plan *plan)
{
    char *text;
    size_t count;
    tornado_status status = read_file(path, &text, &count) ?: tidy_text(text, &count);
    if (status != TORNADO_OK)
        fail_within(status, "\"%s\" isn't FILE,GRAPH.TASK.device=DEVICE, so it must be a list of such lines",
                    path);
    status = status ?: visit_lines(text, visit, plan);
    free(text);
    return status;
}

static tornado_status each_pair(pair_visitor *visit, tornado_plan *plan)
{
    excerpt value = environment(VARIABLE);
    if (!value.length)
        return TORNADO_OK;
    char *text = strndup(value.start, value.length);
    if (!text)
        return fail_out_of_memory();
    tornado_status status =
        find_key_end(text) ? visit_lines(text, visit, plan) : visit_list(text, visit, plan);
    free(text);
    return status == TORNADO_OK ? status : fail_within(status, VARIABLE);
}

static tornado_status apply(tornado_plan *plan, const pair *p)
{
    step **s, **end;
    TRY(task_setting_match(plan, p->name, &s, &end));
    if (s == end)
        return TORNADO_OK;
    tornado_device *device = tornado_device_find(p->device);
    if (!device)
        return fail_within(TORNADO_ERROR_NO_DEVICE, "%s", p->name);
    return stand_in_add(plan, p->name, device, p->path, NULL, true);
}

tornado_status stand_ins_read_environment(tornado_plan *plan)
{
    return each_pair(apply, plan);
}

static tornado_status warn_if_unmatched(tornado_plan *plan, const pair *p)
{
    (void)plan;
    task_setting_warn_if_unmatched(p->name, "binary", p->path);
    return TORNADO_OK;
}

/* Plans have reported any mistake in the setting. */
__attribute__((destructor)) static void report_unmatched(void)
{
    if (task_settings_are_ours())
        each_pair(warn_if_unmatched, NULL);
}
