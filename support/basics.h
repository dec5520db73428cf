/* Failures and text, for the code that the library, the plugins and the tools share. It reports as a plugin
 * does, so its names start with pl_ too. */
#ifndef TORNADO_SUPPORT_BASICS_H
#define TORNADO_SUPPORT_BASICS_H

#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <tornado/plugin.h>

#define PL_COUNT(array) (sizeof(array) / sizeof *(array))

__attribute__((format(printf, 2, 3))) void pl_describe(tornado_pl_error *error, const char *format, ...);
/* Adds to the description that is there. */
__attribute__((format(printf, 2, 3))) void pl_describe_more(tornado_pl_error *error, const char *format, ...);

/* Describes a failure and yields its status. A macro, so that static analysis sees which. */
#define pl_fail(error, status, ...) (pl_describe(error, __VA_ARGS__), (tornado_pl_status)(status))
#define pl_out_of_memory(error) pl_fail(error, TORNADO_PL_OUT_OF_MEMORY, "out of host memory")

/* Returns a failure to the caller. */
#define PL_TRY(call)                                                                                         \
    do {                                                                                                     \
        tornado_pl_status tried_ = (call);                                                                   \
        if (tried_ != TORNADO_PL_OK)                                                                         \
            return tried_;                                                                                   \
    } while (0)

/* Puts what changes when a program or library is replaced: its size and time. */
void pl_put_file_version(const struct stat *about, const tornado_pl_sink *to);

/* Empty if the variable is unset, or if the program runs with privileges that its user lacks. */
const char *pl_environment(const char *name);

/* Whether `length` bytes of text are `word`, in any letter case. Unlike with strcasecmp, the locale has no
 * say. */
bool pl_spells(const char *text, size_t length, const char *word);
/* Likewise for a whole string. */
bool pl_is_word(const char *text, const char *word);

/* Without its NUL. */
void pl_put_text(const tornado_pl_sink *to, const char *text);

#endif
