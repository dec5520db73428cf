/* Temporary folders, and files that the build put beside the test program. */
#ifndef TORNADO_TESTS_PLUGINS_FOLDER_H
#define TORNADO_TESTS_PLUGINS_FOLDER_H

#include "plugins/common/process.h"

/* Empty, and removed when the test's process ends. */
pl_path temporary_folder(void);
/* `name` is relative to the test program's folder. */
pl_path built_file(const char *name);
/* The caller frees it. A NUL follows the `count` bytes. */
char *read_whole_file(const char *path, size_t *count);

#endif
