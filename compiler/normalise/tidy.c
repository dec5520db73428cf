/* Turns exits into structure. Analysis knows under which condition the arm of an IF runs, and only a loop
 * without exits can run in parallel. */
#include "compiler/normalise/pass.h"

enum {
    /* Each exit that goes nests the code after it one level deeper. */
    MAX_ADDED_DEPTH = 64
};

/* Counts the innermost lists from whose ends control leaves `list`, and gives one of them. */
static int open_ends(ir_list *list, ir_list **end)
{
    ir_stmt *last = ir_last(*list);
    if (last && (last->kind == IR_EXIT || last->kind == IR_LOOP))
        return 0;
    ir_list *inner = NULL;
    int count = last && last->kind == IR_IF
                    ? open_ends(&last->body, &inner) + open_ends(&last->otherwise, &inner)
                    : 2;
    if (count)
        *end = count == 1 ? inner : list;
    return count > 0;
}

/* The end of `list` is the end of `block`. */
static void remove_exits(ir_list *list, const ir_stmt *block, int depth)
{
    for (int i = 0; i < list->count; i++) {
        ir_stmt *stmt = list->items[i];
        if (stmt->kind == IR_EXIT) {
            list->count = stmt->target == block ? i : i + 1;
            return;
        }
        bool is_last = i == list->count - 1;
        if (!is_last && stmt->kind == IR_IF && depth < MAX_ADDED_DEPTH &&
            (ir_exits_to(stmt->body, block) || ir_exits_to(stmt->otherwise, block))) {
            ir_list *end = NULL;
            is_last = open_ends(&stmt->body, &end) + open_ends(&stmt->otherwise, &end) < 2;
            if (is_last && end)
                ir_extend(end, ir_slice(*list, i + 1, list->count));
        }
        if (is_last && (stmt->kind == IR_IF || stmt->kind == IR_BLOCK)) {
            list->count = i + 1;
            remove_exits(&stmt->body, block, depth + 1);
            remove_exits(&stmt->otherwise, block, depth + 1);
        }
    }
}

static bool leave_alike(const ir_stmt *a, const ir_stmt *b)
{
    if (!norm_is_exit_test(a) || !norm_is_exit_test(b) || a->body.count != b->body.count)
        return false;
    for (int i = 0; i < a->body.count; i++) {
        const ir_stmt *x = a->body.items[i], *y = b->body.items[i];
        if ((x->kind != IR_ASSIGN && x->kind != IR_EXIT) || x->kind != y->kind || x->var != y->var ||
            x->value != y->value || x->target != y->target)
            return false;
    }
    return true;
}

static void tidy(void *context, ir_stmt *stmt, ir_list *out)
{
    (void)context;
    const int max_condition_size = 64;
    ir_stmt *previous = ir_last(*out);
    if (stmt->kind == IR_BLOCK)
        remove_exits(&stmt->body, stmt, 0);
    if (stmt->kind == IR_BLOCK && !ir_exits_to(stmt->body, stmt))
        ir_extend(out, stmt->body);
    else if (previous && leave_alike(previous, stmt) && !ir_may_trap(stmt->condition) &&
             previous->condition->size < max_condition_size)
        previous->condition = ir_or(previous->condition, stmt->condition);
    else
        ir_append(out, stmt);
}

void norm_tidy(normaliser *n)
{
    norm_expand(&n->function->body, tidy, NULL);
}
