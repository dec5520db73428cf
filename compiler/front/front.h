/* The C front end: finds the tasks of a preprocessed file, and adds their records to it. It needs libclang,
 * so only tornado-cc links it. */
#ifndef TORNADO_FRONT_H
#define TORNADO_FRONT_H

#include <stdbool.h>
#include <stdio.h>

#include "compiler/ir/ir.h"

typedef enum front_product {
    FRONT_UNIT,              /* C to compile in place of the file */
    FRONT_PEDANTIC_UNIT,     /* the same without GNU line markers, to which gcc -pedantic objects */
    FRONT_PREPROCESSED_UNIT, /* the same as a .i file, for a compiler whose warnings are off */
    FRONT_TASKS,             /* no output: `take` is called with their IR */
} front_product;

typedef struct front_options {
    front_product product;
    const char *const *flags; /* the host compiler's; those that change the meaning of C are followed */
    int flag_count;
    FILE *diagnostics;
    void (*take)(ir_module *module, ir_functions tasks, void *context); /* may fail in the module */
    void *context;
} front_options;

/* `text` is the output of the host's preprocessor, with TORNADO_CC_EXTRACTING defined. */
bool front_has_tasks(const char *text);
/* Reports the first error of each task. Writes to `output` only if there is none. */
bool front_translate(const char *text, const front_options *options, FILE *output);

#endif
