/* Sorts a gcc or clang command line by which step of a compilation each part is for. */
#ifndef TORNADO_CC_ARGUMENTS_H
#define TORNADO_CC_ARGUMENTS_H

#include "tools/tornado-cc/system.h"

/* Bits, so that a step can name all that it takes. */
typedef enum purpose {
    FOR_ALL = 1 << 0,
    FOR_PREPROCESSOR = 1 << 1,
    FOR_DEPENDENCIES = 1 << 2,
    FOR_COMPILER = 1 << 3, /* or would change the form of the preprocessor's output */
    FOR_LINKER = 1 << 4,
    FOR_DRIVER = 1 << 5, /* -o, -c and the like */
    FOR_LANGUAGE = 1 << 6,
    FOR_INPUT = 1 << 7,
} purpose;

typedef enum language {
    LANGUAGE_C,
    LANGUAGE_PREPROCESSED_C,
    LANGUAGE_HEADER,
    LANGUAGE_OTHER_SOURCE,
    LANGUAGE_NO_PREPROCESSOR, /* assembly, objects and libraries */
} language;

typedef struct argument {
    purpose purpose;
    const char *word, *value; /* the value only if it is a word of its own */
    /* Of an input: */
    language language;
    const char *forced_language; /* by -x, or "none" */
    bool has_tasks;
    const char *object; /* what it was compiled to, for the linker */
} argument;

/* The later of two wins. */
typedef enum mode {
    MODE_LINK,
    MODE_OBJECT,
    MODE_ASSEMBLY,
    MODE_SYNTAX,
    MODE_PREPROCESS,
    MODE_PASS_THROUGH,
    MODE_EMIT_C,
    MODE_EMIT_IR,
    MODE_EMIT_HLS,
    MODE_EMIT_SCHEDULED_IR, /* these five are scheduled for a typical device */
    MODE_EMIT_OPENCL,
    MODE_EMIT_CUDA,
    MODE_EMIT_SPIRV,
    MODE_EMIT_CPU,
    MODE_VERSION,
    MODE_HELP,
} mode;

typedef struct command_line {
    words compiler;
    IR_VECTOR(argument *) arguments; /* without our own options; response files are expanded */
    IR_VECTOR(argument *) inputs;
    mode mode;
    const char *output;
    const char *task, *grid; /* by --task and --grid, or NULL */
    words task_arguments;    /* by --arg */
} command_line;

command_line read_command_line(session *s, int count, char **values);
/* The flags for any of these purposes, in order. */
words flags_for(session *s, const command_line *line, unsigned purposes);
/* `pattern` is as in the shell, with extglob. */
bool has_flag(const command_line *line, const char *pattern);

#endif
