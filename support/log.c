#include "support/log.h"

#include <string.h>

enum {
    CORES_SHARE = 4, /* one part in so many of a message */
    MAX_LINE_BYTES = 320,
    LINES_AFTER_ERROR = 2 /* the source, and a caret */
};

static const char omission[] = "[the rest of the log is left out]";

static bool has(const char *line, size_t length, const char *text)
{
    return memmem(line, length, text, strlen(text));
}

/* As gcc and clang, NVRTC, ptxas, linkers and Vitis write it. A quoted line of source may have the word too.
 */
static bool tells_of_error(const char *line, size_t length)
{
    static const char *const marks[] = {
        "error:", "error #", "error   :", "fatal   :", "ERROR:", "undefined "};
    for (size_t i = 0; i < PL_COUNT(marks); i++)
        if (has(line, length, marks[i]))
            return true;
    return false;
}

/* Returns whether it found any. */
static bool add_errors(tornado_pl_error *error, const char *log, size_t room)
{
    bool has_found = false;
    int lines_wanted = 0;
    for (size_t length; *log; log += length + (log[length] == '\n')) {
        length = strcspn(log, "\n");
        if (tells_of_error(log, length))
            lines_wanted = 1 + LINES_AFTER_ERROR;
        else if (has(log, length, "warning"))
            lines_wanted = 0;
        if (lines_wanted == 0)
            continue;
        size_t kept = length < MAX_LINE_BYTES ? length : MAX_LINE_BYTES;
        if (has_found && kept >= room)
            break;
        pl_describe_more(error, "%.*s\n", (int)kept, log);
        room -= kept < room ? kept + 1 : room;
        lines_wanted--;
        has_found = true;
    }
    return has_found;
}

void pl_describe_log(tornado_pl_error *error, const char *log)
{
    size_t used = strnlen(error->message, error->capacity) + sizeof omission + 2;
    size_t share = error->capacity - error->capacity / CORES_SHARE, room = share > used ? share - used : 0;
    size_t length = log ? strlen(log) : 0;
    pl_describe_more(error, "\n%s", log && length <= room ? log : "");
    if (length <= room)
        return;
    if (add_errors(error, log, room))
        pl_describe_more(error, "%s", omission);
    else
        pl_describe_more(error, "%s\n%s", omission, log + length - room);
}
