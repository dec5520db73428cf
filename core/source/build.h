/* Turns a source string into loaded host code, whose records are those that any file of tasks has.
 *
 * tornado-cc does the work, as a child process. libclang would take over the program's handlers for SIGSEGV
 * and its like, could abort it, and would bring a second LLVM to those of the OpenCL drivers. */
#ifndef TORNADO_CORE_SOURCE_BUILD_H
#define TORNADO_CORE_SOURCE_BUILD_H

#include <stddef.h>
#include <tornado/status.h>

/* As tornado_module_compile takes it, with no null pointer. */
typedef struct source_text {
    const char *text;
    const char *name;
    const char *const *options;
    size_t option_count;
} source_text;

/* Gives dlopen's handle. The object's constructor has run on this thread. */
tornado_status source_build(const source_text *source, void **library);

#endif
