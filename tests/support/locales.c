#include "tests/support/locales.h"

#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

bool use_locale(const char *name, const char *charset)
{
    const char *folder = getenv("TORNADO_CACHE_DIR") ?: ".";
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    const char *command[] = {"localedef", "-i", name, "-f", charset, path, NULL};
    pid_t child;
    if (posix_spawnp(&child, command[0], NULL, NULL, (char **)command, environ) != 0)
        return false;
    waitpid(child, NULL, 0);
    setenv("LOCPATH", folder, true);
    bool is_set = setlocale(LC_ALL, name);
    unsetenv("LOCPATH");
    return is_set;
}
