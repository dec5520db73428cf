/* A location that a loop keeps in a variable is loaded and stored only if the loop runs at all. Where the
 * arguments say that it does, the test goes, so that the loop's place in its nest is plain to see. */
#include "compiler/schedule/scheduler.h"

static bool is_test_of_loop(const ir_stmt *branch)
{
    IR_EACH (stmt, branch->body)
        if (stmt->kind == IR_FOR && branch->condition == ir_lt(stmt->lower, stmt->upper))
            return true;
    return false;
}

void settle_empty_loops(scheduler *s, ir_list *list)
{
    ir_list settled = {0};
    IR_EACH (stmt, *list) {
        bool is_test = stmt->kind == IR_IF && is_test_of_loop(stmt);
        settle_empty_loops(s, &stmt->body);
        settle_empty_loops(s, &stmt->otherwise);
        if (is_test && holds(s->known, stmt->condition))
            ir_extend(&settled, stmt->body);
        else
            ir_append(&settled, stmt);
    }
    *list = settled;
}
