#include "tests/fuzz/source_form.h"

#include "compiler/ir/bytecode.h"
#include "compiler/ir/print.h"
#include "compiler/ir/verify.h"
#include "compiler/normalise/normalise.h"
#include "tests/fuzz/target.h"

static void transform(void *context)
{
    ir_function *task = context;
    ir_print_program(task);
    ir_unit unit = ir_read_bytecode(task->module, ir_write_bytecode(task));
    /* Linking would give these. */
    IR_EACH (import, unit.imports)
        import->imported = false;
    int index = 0;
    IR_EACH (external, unit.externals)
        external->index = index++;
    ir_verify(normalise(unit.entry, true).function, IR_NORMAL_FORM);
}

void check_source_form(ir_function *task)
{
    if (ir_try(task->module, transform, task) == IR_INVALID)
        fuzz_fail(__FILE__, __LINE__, ir_failure_message(task->module));
}
