/* A tool that can't write its output has failed, whatever else it did. */
#ifndef TORNADO_TOOLS_OUTPUT_H
#define TORNADO_TOOLS_OUTPUT_H

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

/* Flushes standard output. If that or an earlier write failed, says so in the tool's name. */
static inline bool is_output_written(const char *tool)
{
    if (fflush(stdout) != 0)
        fprintf(stderr, "%s: can't write the output: %s\n", tool, strerror(errno));
    else if (ferror(stdout))
        fprintf(stderr, "%s: can't write the output\n", tool);
    return !ferror(stdout);
}

#endif
