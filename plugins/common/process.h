/* Runs a compiler as a child process, with no shell, in a private temporary directory. */
#ifndef TORNADO_PLUGINS_PROCESS_H
#define TORNADO_PLUGINS_PROCESS_H

#include <limits.h>

#include "plugins/common/support.h"

typedef struct pl_path {
    char text[PATH_MAX];
} pl_path;

/* Under TMPDIR, or under /tmp if that can't be done. */
tornado_pl_status pl_directory_create(pl_path *directory, tornado_pl_error *error);
/* With all that it holds. */
void pl_directory_remove(const pl_path *directory);
/* `name` has at most 32 characters. */
pl_path pl_path_in(const pl_path *directory, const char *name);
tornado_pl_status pl_file_write(const pl_path *path, const void *bytes, size_t count,
                                tornado_pl_error *error);

/* Waits for `command`, which should make the file `product`. TORNADO_PL_UNAVAILABLE if it can't be started,
 * and TORNADO_PL_COMPILE_FAILED, with all that it printed, if it fails. */
tornado_pl_status pl_run_compiler(char *const *command, const pl_path *directory, const pl_path *product,
                                  tornado_pl_error *error);

#endif
