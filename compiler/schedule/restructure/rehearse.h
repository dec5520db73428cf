/* Tells whether statements write each byte of a small array before they read it, by playing them through with
 * the real sizes. That also follows recurrences such as t[k] = t[k - 1] * x. */
#ifndef TORNADO_SCHEDULE_REHEARSE_H
#define TORNADO_SCHEDULE_REHEARSE_H

#include "compiler/analysis/precondition.h"
#include "compiler/ir/ir.h"

enum {
    MAX_REHEARSED_BYTES = 256 << 10
};

typedef struct rehearsal {
    ir_module *module;
    precondition *known;
    ir_array *array;
    int64_t begin, bytes; /* of all that may be accessed */

    ir_map counters; /* to their present values */
    ir_map sizes;    /* the inputs that were looked at */
    int64_t steps, copied_bytes;
} rehearsal;

typedef enum first_use {
    MAY_READ_OLD,
    WRITES_SOME_FIRST,
    WRITES_ALL_FIRST,
} first_use;

first_use rehearse(rehearsal *r, ir_list list);
/* Whether it is an integer that the arguments decide. */
bool evaluate_in(rehearsal *r, ir_expr *a, int64_t *value);
bool reads_array(const rehearsal *r, const ir_stmt *stmt);
/* Ties the variant to the sizes that the answers so far rest on. */
void keep_sizes(const rehearsal *r);

#endif
