/* The IR has bytes and offsets, but compilers and people do better with types and indices, so each array is
 * declared as the type that it is accessed as. */
#ifndef TORNADO_EMIT_VIEW_H
#define TORNADO_EMIT_VIEW_H

#include "compiler/ir/ir.h"

/* How a kernel declares an array, and so how it reaches into it. */
typedef struct array_view {
    ir_array *array;
    const char *name;
    ir_type type; /* of the declared elements */
    int align;
    bool mixed; /* its bytes may be reached as several types */
    bool read, written;
    /* No other array reaches its bytes, and no other work-item hands this one anything through it. Compilers
     * take `restrict` to mean both, and would keep a loaded value across a barrier. */
    bool is_exclusive;
    uint64_t place; /* of an IR_LOCAL array in the host's `local_memory` */
} array_view;
typedef IR_VECTOR(array_view *) array_views;

ir_type emit_memory_type(ir_type type);
/* Of the arrays that a kernel takes or accesses, in that order. They have no names yet. */
array_views emit_view_arrays(const ir_function *kernel, uint64_t *local_bytes);
/* The offset in elements of `type`, or NULL unless its form shows that nothing remains. */
ir_expr *emit_index(ir_expr *offset, ir_type type);

#endif
