/* --emit=hls: tasks as kernels for Vitis HLS, each with the task's name and exactly its parameters. */
#ifndef TORNADO_CC_HLS_H
#define TORNADO_CC_HLS_H

#include "compiler/ir/ir.h"

/* `tasks` are in the source form. Fails in the module, with the
 * place and the cause, for a task that needs more than its arguments. */
const char *hls_print_tasks(ir_module *module, ir_functions tasks);

#endif
