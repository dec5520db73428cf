/* The bytecode reader, and normalisation of all that it accepts. */
#include "compiler/ir/bytecode.h"

#include "tests/fuzz/source_form.h"
#include "tests/fuzz/target.h"

typedef struct reading {
    ir_module *module;
    ir_bytecode bytecode;
} reading;

static void read_and_check(void *context)
{
    const reading *r = context;
    check_source_form(ir_read_bytecode(r->module, r->bytecode).entry);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    reading r = {ir_module_new(), {bytes, count}};
    REQUIRE(r.module);
    if (ir_try(r.module, read_and_check, &r))
        REQUIRE(*ir_failure_message(r.module));
    ir_module_free(r.module);
    return 0;
}
