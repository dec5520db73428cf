/* Runs a compiler as a child process, with no shell, in a private temporary directory. */
#ifndef TORNADO_SUPPORT_PROCESS_H
#define TORNADO_SUPPORT_PROCESS_H

#include <limits.h>

#include "support/basics.h"

typedef struct pl_path {
    char text[PATH_MAX];
} pl_path;

/* Under the first of TMPDIR, /tmp, /var/tmp and /dev/shm that has room, and in which no other user could
 * replace it. TORNADO_PL_UNAVAILABLE if there is none. If the process is killed, a later one removes the
 * directory, once it is a day old. */
tornado_pl_status pl_directory_create(pl_path *directory, tornado_pl_error *error);
/* One that may be kept for good. `parent` is absolute. A failure sets errno. */
bool pl_directory_create_under(pl_path *directory, const char *parent);
/* With all that it holds. */
void pl_directory_remove(const char *directory);
/* `name` has at most 48 characters. */
pl_path pl_path_in(const pl_path *directory, const char *name);
tornado_pl_status pl_file_write(const pl_path *path, const void *bytes, size_t count,
                                tornado_pl_error *error);
/* Writes to an empty file that is open. A failure sets errno. */
bool pl_file_fill(int file, const void *bytes, size_t count);

typedef struct pl_bytes {
    char *start; /* a NUL follows the bytes */
    size_t count;
} pl_bytes;

/* Reads a regular file. The caller frees `start` after a success. */
tornado_pl_status pl_file_read(const char *path, pl_bytes *content, tornado_pl_error *error);
/* Likewise, but returns an errno value, which is EISDIR or EINVAL for what is no regular file. */
int pl_file_load(const char *path, pl_bytes *content);

/* Waits for `command`, which should make the file `product`. TORNADO_PL_UNAVAILABLE if it can't be started,
 * and TORNADO_PL_COMPILE_FAILED, with what it printed, if it fails. */
tornado_pl_status pl_run_compiler(char *const *command, const pl_path *directory, const pl_path *product,
                                  tornado_pl_error *error);

typedef struct pl_watcher {
    void (*read_line)(void *context, const char *line); /* without its newline */
    void *context;
} pl_watcher;

/* Likewise, and hands over each line while the command runs. The directory's file "log" collects them. */
tornado_pl_status pl_watch_compiler(char *const *command, const pl_path *directory, const pl_path *product,
                                    const pl_watcher *watcher, tornado_pl_error *error);

/* For compiler_identity: puts the command's words, and what tells versions of the files that they name apart.
 * TORNADO_PL_UNAVAILABLE if the program isn't found. */
tornado_pl_status pl_identify_command(char *const *command, const tornado_pl_sink *to,
                                      tornado_pl_error *error);

#endif
