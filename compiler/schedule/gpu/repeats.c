/* Normalisation copies an expression into each of its uses. A compiler may tailor each copy to the bits that
 * its use needs, and then no longer sees that they are one. In a loop, that costs instructions. */
#include "compiler/schedule/gpu/schedules.h"

enum {
    SMALLEST_SIZE = 7,
    REACH = 8 /* statements */
};

/* The end of the assignments, from `first`, that see the same value of `a`. */
static int end_of_reach(ir_list list, int first, ir_expr *a)
{
    int end = first;
    while (end < list.count && end < first + REACH && list.items[end]->kind == IR_ASSIGN)
        if (ir_uses(a, list.items[end++]->var))
            break;
    return end;
}

/* The largest part of `a` that a later assignment computes too, or NULL. */
static ir_expr *find_repeat(ir_list list, int position, ir_expr *a)
{
    if (a->size < SMALLEST_SIZE)
        return NULL;
    if (ir_is_integer(a->type) && !ir_may_trap(a))
        IR_EACH (later, ir_slice(list, position + 1, end_of_reach(list, position, a)))
            if (ir_uses(later->value, a))
                return a;
    ir_expr *found = NULL;
    for (int i = 0; i < a->count && !found; i++)
        found = find_repeat(list, position, a->operands[i]);
    return found;
}

static void name_within(ir_list *list, bool is_in_loop)
{
    /* Schedules may have put one assignment in several places. */
    ir_list own = {0}, named = {0};
    IR_EACH (stmt, *list)
        if (stmt->kind == IR_ASSIGN)
            ir_clone(&own, ir_only(stmt), NULL);
        else
            ir_append(&own, stmt);
    *list = own;
    for (int i = 0; i < list->count; i++) {
        ir_stmt *stmt = list->items[i];
        name_within(&stmt->body, is_in_loop || ir_is_loop(stmt));
        name_within(&stmt->otherwise, is_in_loop);
        ir_expr *repeat;
        while (is_in_loop && stmt->kind == IR_ASSIGN && (repeat = find_repeat(*list, i, stmt->value))) {
            ir_expr *name = ir_let(&named, "shared", repeat);
            IR_EACH (user, ir_slice(*list, i, end_of_reach(*list, i, repeat)))
                user->value = ir_replace(user->value, repeat, name);
        }
        ir_append(&named, stmt);
    }
    *list = named;
}

void name_repeats(ir_function *kernel)
{
    name_within(&kernel->body, false);
}
