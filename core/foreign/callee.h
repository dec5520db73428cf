/* Foreign code is what Tornado doesn't compile from C: a kernel in the user's file, or the user's function
 * that calls a library. callee.c has the calls that add it to a graph. */
#ifndef TORNADO_CORE_FOREIGN_CALLEE_H
#define TORNADO_CORE_FOREIGN_CALLEE_H

#include <tornado/foreign.h>

#include "core/foreign/file.h"

/* It has either a file or a function. */
typedef struct callee {
    char *name; /* of the kernel, or of the function as the user wrote it */
    kernel_file *file;
    tornado_library_function *function;
    void *data;
    char *backend; /* the only one that the function is for, or NULL */
} callee;

/* `made` starts zeroed, and needs callee_destroy even after a failure. */
tornado_status callee_open(callee *made, const char *path, const char *entry);
void callee_destroy(callee *c);

/* A foreign task, with what the user's call says of its parameters. Its node owns it. */
typedef struct declaration {
    callee callee;
    jit_signature signature;
    jit_parameter parameters[TORNADO_MAX_ARGUMENTS_];
    tornado_access_ accesses[TORNADO_MAX_ARGUMENTS_]; /* of those that are pointers */
} declaration;

/* Accepts NULL. */
void declaration_free(declaration *d);

#endif
