/* Runs the source form as it stands, on the host's memory, so that the front end is tested on its own. It
 * fails the test at an unaligned access, a division by zero, or a use of a private array out of its life. */
#ifndef TORNADO_TESTS_FRONT_INTERPRETER_H
#define TORNADO_TESTS_FRONT_INTERPRETER_H

#include <tornado/record.h>

#include "compiler/ir/ir.h"

typedef const tornado_record *record_finder(tornado_function function);

/* Call it inside ir_try. `arguments` has one value for each parameter in the IR. */
ir_value interpret(ir_module *module, const tornado_record *record, record_finder *find,
                   const ir_value *arguments);

#endif
