/* Normalisation leaves tests around some loops: that the loop runs at all, or that its counter can't wrap,
 * with a loop that doesn't count for when it can. The arguments decide most of them, and then the loop's
 * place in its nest is plain to see. Tests that the user wrote stay, so that a flag causes no compilation. */
#include "compiler/schedule/restructure/restructure.h"

enum {
    MAX_ROUNDS = 4
};

static bool is_test_for_empty(const ir_stmt *branch)
{
    IR_EACH (stmt, branch->body)
        if (stmt->kind == IR_FOR && branch->condition == ir_lt(stmt->lower, stmt->upper))
            return true;
    return false;
}

static bool chooses_between_copies(const ir_stmt *branch)
{
    IR_EACH_NESTED (first, branch->body) {
        if (!ir_is_loop(first))
            continue;
        IR_EACH_NESTED (second, branch->otherwise)
            if (ir_is_loop(second) && ir_are_copies(first, second))
                return true;
        return false;
    }
    return false;
}

static bool drop_tests(ir_list *list, precondition *known)
{
    ir_list settled = {0};
    bool changed = false;
    IR_EACH (stmt, *list) {
        bool is_decided = stmt->kind == IR_IF && is_known(known, stmt->condition) &&
                          (chooses_between_copies(stmt) || is_test_for_empty(stmt));
        if (is_decided) {
            ir_list taken = holds(known, stmt->condition) ? stmt->body : stmt->otherwise;
            drop_tests(&taken, known);
            ir_extend(&settled, taken);
            changed = true;
            continue;
        }
        changed |= drop_tests(&stmt->body, known);
        changed |= drop_tests(&stmt->otherwise, known);
        ir_append(&settled, stmt);
    }
    *list = settled;
    return changed;
}

/* With a test gone, an outer loop may keep a location in a variable too, and gain a test of its own. */
void settle_loop_tests(normal_task *task, precondition *known)
{
    for (int round = 0; round < MAX_ROUNDS && drop_tests(&task->function->body, known); round++)
        normalise_again(task);
}
