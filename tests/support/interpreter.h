/* Runs a task's source or normal form in the IR's interpreter, so that the front end and normalisation are
 * tested on their own. It fails the test at an unaligned access, a division by zero, or a use of a private
 * array out of its life. */
#ifndef TORNADO_TESTS_INTERPRETER_H
#define TORNADO_TESTS_INTERPRETER_H

#include <tornado/record.h>

#include "compiler/normalise/normalise.h"

typedef const tornado_record *record_finder(tornado_function function);

/* Call it inside ir_try. `arguments` has one value for each parameter in the IR. */
ir_value interpret(ir_module *module, const tornado_record *record, record_finder *find,
                   const ir_value *arguments);

typedef struct known_array {
    const void *start;
    size_t bytes;
} known_array;

/* Runs the normal form, with arguments and result as for the record's thunk. It also fails the test at an
 * access that leaves its array. `arrays` ends with zeros. */
void interpret_normal(const normal_task *task, const tornado_record *record, void *const *arguments,
                      void *result, const known_array *arrays);

#endif
