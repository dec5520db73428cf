/* The user's kernel files. While one is in use, opening it again gives the same object unless its content has
 * changed, so each is built once for a device. Any thread may use them. */
#ifndef TORNADO_CORE_FOREIGN_FILE_H
#define TORNADO_CORE_FOREIGN_FILE_H

#include "core/cache/program.h"

typedef struct kernel_file {
    char *path;
    tornado_pl_format format;
    jit_code code; /* the content, with no BOM and only '\n' if it is text. It names no kernels. */
    program_list programs;
    size_t references;
    struct kernel_file *next;
} kernel_file;

tornado_status kernel_file_open(const char *path, kernel_file **opened);
/* Accepts NULL. */
void kernel_file_close(kernel_file *file);

/* As "OpenCL C". */
const char *format_name(tornado_pl_format format);

/* All of a regular file, with a NUL after it. The caller frees it. */
tornado_status read_file(const char *path, char **bytes, size_t *count);
/* Drops a BOM and final NULs, and turns each line end into '\n'. It fails if what is left is no text. */
tornado_status tidy_text(char *bytes, size_t *count);

#endif
