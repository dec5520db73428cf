/* Memory, files and processes for one run of tornado-cc. A failure unwinds to the module's ir_try. */
#ifndef TORNADO_CC_SYSTEM_H
#define TORNADO_CC_SYSTEM_H

#include <stdio.h>
#include <sys/types.h>

#include "compiler/ir/arena.h"

typedef IR_VECTOR(const char *) words;

typedef struct session {
    ir_module *module;
    const char *folder; /* of temporary files, once there is one */
    int file_count;
    const char *standard_input; /* a copy for each compiler that we start, or NULL */
} session;

#define fail(s, ...) ir_fail((s)->module, IR_BAD_ARGUMENT, __VA_ARGS__)
#define ADD(s, list, ...) add_words(s, list, (const char *const[]){__VA_ARGS__, NULL})
/* Up to a NULL. */
void add_words(session *s, words *list, const char *const *more);
void add_all(session *s, words *list, words more);
/* Splits at white space, with the quotes and backslashes of gcc's response files. */
words split_words(session *s, const char *text);

/* "-" is the standard stream. Reading gives NULL if the file can't be opened. */
const char *read_file(session *s, const char *path);
void write_file(session *s, const char *path, const char *text);
void write_bytes(session *s, const char *path, const void *bytes, size_t count);
/* A path that ends in `name`. Nothing exists there yet. */
const char *temporary_path(session *s, const char *name);
/* Returns the path of a temporary file, which split_words and compilers read as these words. */
const char *write_response_file(session *s, const char *const *list, int count);

/* Returns the exit status. A quiet command's messages are dropped. */
int run_command(session *s, words command, bool is_quiet);
/* 0 in the child, which must exit and not return. */
pid_t fork_child(session *s);
/* Returns the status as waitpid gives it. */
int wait_for_child(session *s, pid_t child);

/* Between these two, a signal that would end us first stops the compiler and removes the temporary files. */
void session_begin(void);
void session_end(session *s);

/* Where the headers and the library are that belong to this executable. */
const char *include_folder(session *s);
const char *library_folder(session *s);

#endif
