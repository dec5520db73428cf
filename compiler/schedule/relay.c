/* Code that is cut out of its place can't jump to the blocks that were around it. */
#include "compiler/schedule/scheduler.h"

void set_and_exit(ir_stmt *escape, ir_expr *var, ir_expr *value, ir_stmt *block)
{
    ir_list steps = {0};
    ir_assign(&steps, var, value);
    ir_exit(&steps, block);
    ir_become_block(escape, steps);
}

ir_expr *relay_exits(scheduler *s, ir_list *body, ir_list *after)
{
    ir_list escapes = escapes_of(s, *body);
    if (!escapes.count)
        return NULL;
    ir_expr *taken = ir_var(s->module, IR_I32, "exit");
    ir_list relaying = {0};
    ir_assign(&relaying, taken, ir_like(taken, 0));
    ir_stmt *end = ir_emit(s->module, &relaying, IR_BLOCK);
    end->body = *body;
    *body = relaying;

    ir_map numbers = {0};
    ir_list *choice = &ir_if(after, ir_cast(IR_BOOL, taken))->body;
    IR_EACH (escape, escapes) {
        if (!ir_get(&numbers, escape->target)) {
            ir_expr *number = ir_like(taken, numbers.entries.count + 1);
            ir_put(s->module, &numbers, escape->target, number);
            ir_exit(&ir_if(choice, ir_eq(taken, number))->body, escape->target);
        }
        set_and_exit(escape, taken, ir_get(&numbers, escape->target), end);
    }
    return taken;
}
