#ifndef TORNADO_TESTS_FUZZ_SOURCE_FORM_H
#define TORNADO_TESTS_FUZZ_SOURCE_FORM_H

#include "compiler/ir/ir.h"

/* For a verified task: it prints, survives being written and read, and is either normalised to a form that
 * verifies, or refused as unsupported. Otherwise the process ends. */
void check_source_form(ir_function *task);

#endif
