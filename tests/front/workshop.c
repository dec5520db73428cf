#include "tests/front/workshop.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/plugins/folder.h"

static void enter_folder(void)
{
    static pid_t owner;
    if (owner == getpid())
        return;
    owner = getpid();
    pl_path folder = temporary_folder(), temporaries = pl_path_in(&folder, "temporaries");
    ck_assert(!chdir(folder.text) && !mkdir(temporaries.text, 0700));
    char *path;
    ck_assert_int_gt(asprintf(&path, "%s:%s", built_file("../tools").text, getenv("PATH")), 0);
    setenv("PATH", path, true);
    free(path);
    setenv("TMPDIR", temporaries.text, true);
    setenv("LC_ALL", "C", true);
    unsetenv("TORNADO_CC");
    unsetenv("LD_LIBRARY_PATH");
}

void put_file(const char *name, const char *content)
{
    enter_folder();
    FILE *file = fopen(name, "w");
    ck_assert(file && fputs(content, file) >= 0 && !fclose(file));
}

const char *run_shell(const char *command, bool should_succeed, const char *file, int line)
{
    static char *output;
    put_file("command.sh", command);
    int status = system("sh -e command.sh >command.log 2>&1");
    size_t count;
    char *latest = read_whole_file("command.log", &count);
    free(output);
    output = latest;
    if (!WIFEXITED(status) || WEXITSTATUS(status) > 1 || !WEXITSTATUS(status) != should_succeed)
        suite_fail_at(file, line, "status %d from: %s\n%s", WEXITSTATUS(status), command, output);
    if (rmdir("temporaries") || mkdir("temporaries", 0700))
        suite_fail_at(file, line, "temporary files are left by: %s", command);
    return output;
}
