/* Temporary folders, and files that the build put beside the test program. */
#ifndef TORNADO_TESTS_PLUGINS_FOLDER_H
#define TORNADO_TESTS_PLUGINS_FOLDER_H

#include "support/process.h"

/* Empty, and removed when the test's process ends. */
pl_path temporary_folder(void);
/* Gives this process mounts of its own, and puts an empty file system of `size`, as "1m", on the folder.
 * False if the system allows neither root nor a user to. */
bool mount_small_disk(const char *folder, const char *size, unsigned long flags);
/* `name` is relative to the test program's folder. */
pl_path built_file(const char *name);
/* The caller frees it. A NUL follows the `count` bytes. */
char *read_whole_file(const char *path, size_t *count);

/* What a child that calls `work` printed on both streams. Valid until the next call of either function. */
const char *run_child(void (*work)(const void *data), const void *data, int expected_status);
/* The same for a program, which `command[0]` names as for built_file. */
const char *run_built(const char *const *command, int expected_status);

#endif
