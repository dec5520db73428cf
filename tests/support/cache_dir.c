#include "tests/support/cache_dir.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    OPEN_DIRECTORIES = 8
};

static char directory[PATH_MAX];
static pid_t creator;

static int remove_below_top(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type;
    return place->level ? remove(path) : 0;
}

void cache_dir_empty(void)
{
    nftw(directory, remove_below_top, OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS);
}

static void remove_directory(void)
{
    /* Check runs each test in a child, which exits too. */
    if (getpid() != creator)
        return;
    cache_dir_empty();
    rmdir(directory);
}

void cache_dir_create(void)
{
    const char *parent = getenv("TMPDIR");
    snprintf(directory, sizeof directory, "%s/tornado-test-cache-XXXXXX",
             parent && *parent ? parent : "/tmp");
    if (!mkdtemp(directory) || setenv("TORNADO_CACHE_DIR", directory, 1) != 0) {
        perror(directory);
        exit(EXIT_FAILURE);
    }
    unsetenv("TORNADO_CACHE_SIZE");
    creator = getpid();
    atexit(remove_directory);
}
