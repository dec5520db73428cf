/* A source-form task with every kind of statement, array and parameter. */
#ifndef TORNADO_TESTS_IR_SAMPLE_H
#define TORNADO_TESTS_IR_SAMPLE_H

#include "compiler/ir/ir.h"

ir_function *sample_task(ir_module *module);
/* As ir_print_program gives it. */
extern const char sample_text[];

/* One with every type, operation and variant of a statement that version 1 of the bytecode has. */
ir_function *catalogue_task(ir_module *module);

#endif
