#include "core/report/files.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/base/name_set.h"
#include "core/process/fork.h"

#define TRACE_START "["
#define TRACE_END "\n]\n"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static name_set started; /* the paths of the traces and pictures that the process has named */

static tornado_status fail_to_write(const char *path)
{
    return fail(errno == ENOMEM ? TORNADO_ERROR_OUT_OF_MEMORY : TORNADO_ERROR_ARGUMENT,
                "can't write \"%s\": %s", path, strerror(errno));
}

typedef bool file_writer(int file, const char *text);

static tornado_status write_locked(const char *path, int flags, file_writer *write_to, const char *text)
{
    int file = open(path, O_WRONLY | O_CREAT | O_CLOEXEC | flags, 0666);
    if (file < 0)
        return fail_to_write(path);
    /* Where a file system has no locks, a lone writer is still right. */
    TEMP_FAILURE_RETRY(flock(file, LOCK_EX));
    tornado_status status = write_to(file, text) ? TORNADO_OK : fail_to_write(path);
    /* A child that another thread has forked meanwhile would keep the lock past the close. */
    flock(file, LOCK_UN);
    return close(file) == 0 || status != TORNADO_OK ? status : fail_to_write(path);
}

static bool write_text(int file, const char *text)
{
    return dprintf(file, "%s", text) >= 0;
}

static bool replace_text(int file, const char *text)
{
    return ftruncate(file, 0) == 0 && write_text(file, text);
}

static bool write_events(int file, const char *events)
{
    off_t end = lseek(file, 0, SEEK_END) - (off_t)strlen(TRACE_END);
    bool is_first = end <= (off_t)strlen(TRACE_START);
    return lseek(file, is_first ? 0 : end, SEEK_SET) >= 0 &&
           dprintf(file, "%s\n%s" TRACE_END, is_first ? TRACE_START : ",", events) >= 0;
}

tornado_status dump_file_append(const char *path, const char *text)
{
    return write_locked(path, O_APPEND, write_text, text);
}

tornado_status trace_file_append(const char *path, const char *events)
{
    return write_locked(path, 0, write_events, events);
}

tornado_status dump_file_prepare(const char *path, char **absolute)
{
    TRY(dump_file_append(path, ""));
    /* Such a path as /dev/stdout may lead to a pipe, which has no name. */
    *absolute = *path == '/' ? strdup(path) : realpath(path, NULL);
    return *absolute ? TORNADO_OK : fail_to_write(path);
}

static bool is_same_file(const char *path, const char *other)
{
    struct stat a, b;
    return path && other && stat(path, &a) == 0 && stat(other, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

tornado_status trace_file_check_apart(const char *trace, const char *other, const char *others_use)
{
    if (is_same_file(trace, other))
        return fail(TORNADO_ERROR_ARGUMENT, "a trace needs a file of its own, but \"%s\" is also %s", trace,
                    others_use);
    return TORNADO_OK;
}

static tornado_status start_locked(const char *path, const char *text)
{
    if (name_set_has(&started, path))
        return TORNADO_OK;
    TRY(write_locked(path, 0, replace_text, text));
    return name_set_add(&started, path);
}

/* Replaces the file's content by `text`, unless the process has started it before. */
static tornado_status start_once(const char *path, const char *text, char **absolute)
{
    char *real = realpath(path, NULL);
    if (!real)
        return fail_to_write(path);
    lock_take(&lock);
    tornado_status status = start_locked(real, text);
    lock_drop(&lock);
    if (status == TORNADO_OK)
        *absolute = real;
    else
        free(real);
    return status;
}

tornado_status trace_file_prepare(const char *path, char **absolute)
{
    TRY(trace_file_check_apart(path, "/dev/stdout", "the program's stdout"));
    TRY(trace_file_check_apart(path, "/dev/stderr", "the program's stderr"));
    TRY(dump_file_append(path, ""));
    tornado_status status = start_once(path, TRACE_START TRACE_END, absolute);
    return status == TORNADO_ERROR_ARGUMENT ? fail_within(status, "a trace needs a regular file") : status;
}

/* Such a file can't be emptied, or holds the program's own output. */
static bool is_stream(const char *path)
{
    return !is_same_file(path, path) || is_same_file(path, "/dev/stdout") ||
           is_same_file(path, "/dev/stderr");
}

tornado_status picture_file_prepare(const char *path, char **absolute)
{
    TRY(dump_file_append(path, ""));
    return is_stream(path) ? dump_file_prepare(path, absolute) : start_once(path, "", absolute);
}

tornado_status picture_file_write(const char *path, const char *text)
{
    return is_stream(path) ? dump_file_append(path, text) : write_locked(path, 0, replace_text, text);
}
