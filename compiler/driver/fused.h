/* A fused task is a function that calls other tasks in order. Once it is inlined, its loops are fused like
 * any others; this is what they need to know beside that. */
#ifndef TORNADO_DRIVER_FUSED_H
#define TORNADO_DRIVER_FUSED_H

#include "compiler/driver/call.h"

/* Makes the function, from the units that link_task has read. */
ir_function *link_fused_task(const jit_task *task, const ir_unit *units);

/* Appends the inputs that only a fused task has. */
void add_fusion_inputs(const jit_task *task, normal_task *normal);
/* Sets them, once the others have been read. Returns whether they changed. */
bool read_fusion_inputs(jit_call *call, const jit_memory *memory);

/* Lets the members use one name for each array and size that they share, and finds the spent arrays. */
void unite_members(compiled *c, bool strict_math);
/* Of any task, once it is restructured. */
jit_outline outline_of(const compiled *c);
/* The array of a guard, by the name that its own task has for it. */
const char *name_at_site(const compiled *c, guard_site site);

#endif
