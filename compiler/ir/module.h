/* The inside of a module, for this folder only. */
#ifndef TORNADO_IR_MODULE_H
#define TORNADO_IR_MODULE_H

#include <setjmp.h>

#include "compiler/ir/expr.h"

struct ir_module {
    struct chunk *chunks;
    char *free;
    size_t free_bytes, total_bytes;

    jmp_buf *handler;
    ir_failure failure;
    char message[1024];

    ir_expr **interned; /* open addressing */
    size_t interned_count, interned_capacity;
    int next_id;

    ir_map entered_blocks; /* for ir_escapes, which is asked at each level of a nest */
};

/* The one expression with these parts, unsimplified. */
ir_expr *ir_intern(ir_module *module, ir_op op, ir_type type, ir_value value, ir_array *array,
                   ir_expr *const *operands, int count);

#endif
