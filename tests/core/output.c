#include "tests/core/output.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/core/fixture.h"

static char folder[] = "/tmp/tornado-output-XXXXXX";
static char *log_path;
static int real_stdout, real_stderr;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *position)
{
    (void)status, (void)kind, (void)position;
    return remove(path);
}

static void remove_folder(void)
{
    nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
}

char *temporary_path(const char *name)
{
    static bool exists;
    if (!exists)
        ck_assert(mkdtemp(folder) && atexit(remove_folder) == 0);
    exists = true;
    char *path;
    ck_assert_int_gt(asprintf(&path, "%s/%s", folder, name), 0);
    return path;
}

const char *file_text(const char *path)
{
    static char *text;
    static size_t capacity;
    FILE *file = fopen(path, "r");
    if (!file)
        suite_fail_at(__FILE__, __LINE__, "there is no file %s", path);
    bool is_empty = getdelim(&text, &capacity, '\0', file) < 0;
    fclose(file);
    return is_empty ? "" : text;
}

void output_begin(void)
{
    if (!log_path) {
        log_path = temporary_path("output");
        real_stdout = dup(STDOUT_FILENO);
        real_stderr = dup(STDERR_FILENO);
    }
    int file = creat(log_path, 0600);
    if (file < 0)
        suite_fail_at(__FILE__, __LINE__, "can't make %s", log_path);
    fflush(stdout);
    dup2(file, STDOUT_FILENO);
    dup2(file, STDERR_FILENO);
    close(file);
}

const char *output_end(void)
{
    fflush(stdout);
    dup2(real_stdout, STDOUT_FILENO);
    dup2(real_stderr, STDERR_FILENO);
    return file_text(log_path);
}

const char *output_of(tornado_plan *plan)
{
    output_begin();
    tornado_status status = tornado_plan_execute(plan);
    const char *text = output_end();
    assert_ok(status);
    return text;
}

int occurrences(const char *text, const char *part)
{
    int count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}
