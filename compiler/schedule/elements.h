/* Small pieces of IR that many schedules build. */
#ifndef TORNADO_SCHEDULE_ELEMENTS_H
#define TORNADO_SCHEDULE_ELEMENTS_H

#include "compiler/ir/ir.h"

/* The byte offset of element `index`. */
ir_expr *element_offset(ir_expr *index, ir_type type);
/* A signed integer as i64 arithmetic on its leaves, since it doesn't wrap. */
ir_expr *in_64_bits(ir_expr *a);
/* Neither is negative. */
ir_expr *divide_up(ir_expr *a, ir_expr *b);
int64_t pad_to(int64_t amount, int64_t multiple);
/* `a` is a positive i64. */
ir_expr *floor_power_of_two(ir_expr *a);
/* Like ir_assigned_vars, without the counters of loops. */
ir_map assigned_data(ir_list list);
/* Where to append what runs only if the condition is true. */
ir_list *only_if(ir_list *list, ir_expr *condition);
/* Appends a loop from 0 to `count` with a new i32 counter. */
ir_stmt *counted_loop(ir_list *list, const char *name, ir_expr *count, ir_hint hint);

/* A stretch of i64 values. */
typedef struct portion {
    ir_list *body;
    ir_expr *first, *count;
} portion;
/* Appends a loop over portions of at most `size`, from `lower` up to `upper`, in which no counter overflows.
 */
portion for_each_portion(ir_list *list, ir_expr *lower, ir_expr *upper, int size);

/* Declares an array of `count` elements for each variable. */
ir_arrays new_arrays_for(ir_exprs vars, ir_list *list, ir_space space, int64_t count);
/* Between each variable and element `index` of its array. */
void load_elements(ir_list *list, ir_exprs vars, ir_arrays arrays, ir_expr *index);
void store_elements(ir_list *list, ir_exprs vars, ir_arrays arrays, ir_expr *index);

#endif
