/* Catches what the library, or a child process, writes. Texts are valid until the next call here. */
#ifndef TORNADO_TESTS_CORE_OUTPUT_H
#define TORNADO_TESTS_CORE_OUTPUT_H

#include <tornado.h>

/* Both stdout and stderr. Make no assertion between the two. */
void output_begin(void);
const char *output_end(void);
/* Of an execution that must succeed. */
const char *output_of(tornado_plan *plan);

/* A path in a folder that is removed when the process ends. The caller frees it. */
char *temporary_path(const char *name);
const char *file_text(const char *path);
int occurrences(const char *text, const char *part);

#endif
