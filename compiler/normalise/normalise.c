/* The passes, in order. */
#include "compiler/normalise/pass.h"

enum {
    /* A round takes an induction variable or a pointer out of one more level of loops or structs. */
    MAX_ROUNDS = 48,
    /* A loop inside a copy may choose among other pointers again. */
    MAX_VERSIONINGS = 3,
};

/* Changes with nearly any simplification, and not with names or the order of statements. */
static uint64_t outline(ir_list list)
{
    uint64_t sum = 1;
    IR_EACH (stmt, list) {
        uint64_t hash = stmt->kind + 1;
        IR_EACH_OPERAND (operand, stmt)
            hash = hash * 31 + ((*operand)->op == IR_CONST ? 0 : (*operand)->size);
        hash = (hash * 31 + outline(stmt->body)) * 31 + outline(stmt->otherwise);
        sum += hash * hash;
    }
    return sum;
}

/* Alternates between restoring the value form and `transform`, until neither finds anything more. */
static void settle(normaliser *n, bool (*transform)(normaliser *n, bool is_stable))
{
    for (int round = 1;; round++) {
        uint64_t before = outline(n->function->body);
        norm_tidy(n);
        bool is_unfinished = norm_propagate(n);
        norm_remove_dead(n);
        bool is_stable = outline(n->function->body) == before;
        if (round == MAX_ROUNDS)
            return;
        if ((!is_unfinished || is_stable) && !transform(n, is_stable))
            return;
    }
}

static bool moves_pointers(const normaliser *n)
{
    IR_EACH_NESTED (stmt, n->function->body)
        if (ir_is_access(stmt) && ir_access_type(stmt) == IR_PTR)
            return true;
    return false;
}

/* Until no pointer is left in memory. Nothing is assumed yet, so the inputs can't depend on assumptions. */
static bool follow_pointers(normaliser *n, bool is_stable)
{
    if (norm_split_arrays(n) || norm_read_pointers(n))
        return true;
    return moves_pointers(n) && (!is_stable || norm_unroll_table_loops(n) || norm_expand_pointer_tables(n) ||
                                 norm_split_pointer_fields(n) || norm_choose_structs(n) || norm_read_rows(n));
}

static bool simplify_loops(normaliser *n, bool is_stable)
{
    return norm_split_arrays(n) || norm_recognise_loops(n) || norm_promote(n) || norm_carry_leaders(n) ||
           !is_stable;
}

static void finish(normaliser *n)
{
    norm_rebuild_trees(n);
    norm_coalesce(n);
}

normal_task normalise(ir_function *source, bool may_assume)
{
    normal_task task = {.function = ir_function_new(source->module, source->name)};
    task.function->at = source->at;
    normaliser n = {.module = source->module, .task = &task, .function = task.function};
    norm_inline(&n, source);
    settle(&n, follow_pointers);
    norm_finish_inputs(&n);
    norm_lower_pointers(&n);
    task.may_assume = may_assume;
    settle(&n, simplify_loops);
    for (int i = 0; i < MAX_VERSIONINGS && norm_version_loops(&n); i++)
        settle(&n, simplify_loops);
    if (norm_dispatch_accesses(&n))
        settle(&n, simplify_loops);
    finish(&n);
    return task;
}

void normalise_again(normal_task *task)
{
    /* Its items may be shared with the task that this one is a copy of. */
    task->assumed_apart.capacity = 0;
    normaliser n = {.module = task->function->module, .task = task, .function = task->function};
    settle(&n, simplify_loops);
    finish(&n);
}
