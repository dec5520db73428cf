/* TORNADO_PRECOMPILED_BINARY, as in "a.xclbin,s0.t0.device=fpga:0,b.xclbin,s0.t1.device=fpga:0"; or the name
 * of a file with such pairs on its lines. */
#include <stdlib.h>
#include <string.h>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/foreign/stand_in.h"
#include "core/plans/task_settings.h"

#define KEY_END ".device"

/* Ends the text, and leaves out any spaces and quotes around it. */
static const char *cut(char *start, const char *end)
{
    excerpt text = trim(start, end - start);
    if (text.length >= 2 && strchr("\"'", *text.start) && text.start[text.length - 1] == *text.start)
        text = (excerpt){text.start + 1, text.length - 2};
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
static tornado_status split(char **rest, task_setting *pair)
{
    char *start = *rest, *key_end = find_key_end(start);
    char *comma = key_end ? memrchr(start, ',', key_end - start) : NULL;
    if (!comma) {
        fail(TORNADO_ERROR_ARGUMENT,
             "\"%s\" should be FILE,GRAPH.TASK.device=DEVICE, as in \"a.xclbin,s0.t0.device=fpga:0\"", start);
        return TORNADO_ERROR_ARGUMENT;
    }
    char *device = strchr(key_end, '=') + 1, *end = device + strcspn(device, ",#");
    *rest = *end == ',' ? end + 1 : strchr(end, '\0');
    *pair = (task_setting){
        .value = cut(start, comma), .name = cut(comma + 1, key_end), .device = cut(device, end)};
    return TORNADO_OK;
}

static tornado_status parse_lines(char *text, const task_settings_reader *reader)
{
    for (char *line; (line = strsep(&text, "\n"));)
        for (line += strspn(line, ", \t\r"); *line && *line != '#'; line += strspn(line, ", \t\r")) {
            task_setting pair;
            TRY(split(&line, &pair));
            TRY(task_settings_take(reader, pair));
        }
    return TORNADO_OK;
}

static tornado_status parse_file(const char *path, const task_settings_reader *reader)
{
    char *text;
    size_t count;
    tornado_status status = read_file(path, &text, &count) ?: tidy_text(text, &count);
    if (status != TORNADO_OK)
        fail_within(status, "\"%s\" isn't FILE,GRAPH.TASK.device=DEVICE, so it must be a list of such lines",
                    path);
    status = status ?: parse_lines(text, reader);
    free(text);
    return status;
}

static tornado_status parse(char *text, const task_settings_reader *reader)
{
    return find_key_end(text) ? parse_lines(text, reader) : parse_file(text, reader);
}

static tornado_status add(tornado_plan *plan, const task_setting *pair, tornado_device *device)
{
    return stand_in_add(plan, pair->name, device, pair->value, NULL, true);
}

static const task_variable variable = {"TORNADO_PRECOMPILED_BINARY", "binary", parse, add};

tornado_status stand_ins_read_environment(tornado_plan *plan)
{
    return task_settings_apply(&variable, plan);
}

__attribute__((destructor)) static void report_unmatched(void)
{
    task_settings_warn(&variable);
}
