/* The profiler's files. Each is opened and locked for one write, so any number of plans, threads and
 * processes may share it, and it is whole between executions. */
#ifndef TORNADO_CORE_REPORT_FILES_H
#define TORNADO_CORE_REPORT_FILES_H

#include <tornado/status.h>

/* Each makes sure that the file can be written, and gives a path that outlasts a change of directory, which
 * the caller frees. A trace is emptied, unless the process has named it before. */
tornado_status dump_file_prepare(const char *path, char **absolute);
tornado_status trace_file_prepare(const char *path, char **absolute);
/* Likewise, and emptied as a trace is. */
tornado_status picture_file_prepare(const char *path, char **absolute);

/* A trace is rewritten in place, which would destroy any other text in its file. Either path may be NULL. */
tornado_status trace_file_check_apart(const char *trace, const char *other, const char *others_use);

/* In place of what the file holds, unless it is a pipe, stdout or stderr. */
tornado_status picture_file_write(const char *path, const char *text);
tornado_status dump_file_append(const char *path, const char *text);
/* `events` are JSON values with commas between them. They join the file's one array. */
tornado_status trace_file_append(const char *path, const char *events);

#endif
