/* A source-form task with every kind of statement, array and parameter. */
#ifndef TORNADO_TESTS_IR_SAMPLE_H
#define TORNADO_TESTS_IR_SAMPLE_H

#include "compiler/ir/ir.h"

ir_function *sample_task(ir_module *module);
/* As ir_print_program gives it. */
extern const char sample_text[];

#endif
