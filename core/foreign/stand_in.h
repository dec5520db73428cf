/* A stand-in is a prebuilt kernel that runs in place of a C task whenever that is on one device. */
#ifndef TORNADO_CORE_FOREIGN_STAND_IN_H
#define TORNADO_CORE_FOREIGN_STAND_IN_H

#include <stdio.h>

#include "core/foreign/callee.h"
#include "core/plans/plan.h"

typedef struct stand_in {
    const node *node;
    const tornado_device *device;
    callee callee;
    bool is_fixed; /* the environment gave it, and outranks the program */
    struct stand_in *next;
} stand_in;

/* For the steps with that name. A NULL `entry` means their function's name. */
tornado_status stand_in_add(tornado_plan *plan, const char *name, const tornado_device *device,
                            const char *path, const char *entry, bool is_fixed);
/* For a new plan: adds those of TORNADO_PRECOMPILED_BINARY. */
tornado_status stand_ins_read_environment(tornado_plan *plan);
/* After the steps. */
void stand_ins_free(stand_in *list);
void stand_ins_print(FILE *out, const stand_in *list);

/* NULL if the task has none on the device. */
const callee *stand_in_for(const stand_in *list, const node *n, const tornado_device *device);

/* On any device. */
bool stand_in_exists(const stand_in *list, const node *n);

/* Refuses a call for which a kernel with only the task's parameters might not give the task's result. */
tornado_status stand_in_check(const step *s, const jit_binding *analysed, bool no_guards);

#endif
