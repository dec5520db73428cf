/* The source form as bytes. Users' binaries hold them, so every version ever written stays readable. */
#ifndef TORNADO_IR_BYTECODE_H
#define TORNADO_IR_BYTECODE_H

#include "compiler/ir/ir.h"

enum {
    IR_BYTECODE_VERSION = 1
};

typedef struct ir_bytecode {
    const unsigned char *bytes;
    size_t size;
} ir_bytecode;

/* Writes `entry` and all that it calls, into the module. Equal functions give equal bytes, whatever their
 * ids. Verifies them first. Fails with IR_UNSUPPORTED if they nest deeper than the reader accepts. */
ir_bytecode ir_write_bytecode(ir_function *entry);

typedef struct ir_unit {
    ir_function *entry;
    ir_functions functions; /* all of them, the entry and the imported ones included */
    ir_functions imports;   /* those that are `imported`, in no particular order */
    ir_arrays externals;    /* the IR_EXTERNAL arrays, likewise */
} ir_unit;

/* The result is verified, and shares nothing with `bytecode`. Fails with IR_UNSUPPORTED for a newer version,
 * and with IR_INVALID for damage. `import_index` and `index` are not negative; their upper bounds are for the
 * caller to check. */
ir_unit ir_read_bytecode(ir_module *module, ir_bytecode bytecode);

#endif
