/* for k { for j { c[j] += ... } } passes over c once for each k, and only the inner loop is parallel. With
 * the loops exchanged, each element is summed in a register, and j joins the parallel loops around it. Each
 * element still takes its steps in the same order. */
#include "compiler/schedule/restructure.h"

typedef struct interchanger {
    const task_facts *facts;
    const jit_target *target;
    bool changed;
} interchanger;

static const loop_facts *facts_of(const interchanger *x, const ir_stmt *stmt)
{
    return stmt && stmt->kind == IR_FOR ? ir_get(&x->facts->loops, stmt) : NULL;
}

static bool is_plainly_parallel(const interchanger *x, const ir_stmt *stmt)
{
    const loop_facts *facts = facts_of(x, stmt);
    return facts && facts->is_parallel && !facts->reductions.count && !facts->bins.count;
}

static ir_stmt *last_of(ir_list list)
{
    return list.count ? list.items[list.count - 1] : NULL;
}

/* Whether a load that varies with `outer` is the same for all iterations of `across`. */
static bool shares_a_load(ir_stmt *outer, const ir_stmt *across)
{
    IR_EACH_NESTED (stmt, outer->body)
        if (stmt->kind == IR_LOAD && ir_uses(stmt->offset, outer->var) && !ir_uses(stmt->offset, across->var))
            return true;
    return false;
}

/* A core walks rows well as they are, so it only gains where the result can be tiled. */
static bool pays(const interchanger *x, ir_stmt *outer, const ir_stmt *inner, const ir_stmt *around)
{
    bool is_straight = true;
    IR_EACH_NESTED (stmt, inner->body) {
        if (ir_writes_memory(stmt) &&
            (ir_uses(stmt->offset, outer->var) || ir_get(&x->facts->unproven, stmt)))
            return false;
        is_straight &= stmt->kind != IR_IF && stmt->kind != IR_LOOP && stmt->kind != IR_BLOCK;
    }
    const ir_stmt *other = is_plainly_parallel(x, last_of(inner->body)) ? last_of(inner->body) : around;
    return x->target->gpu_schedules || (is_straight && other && is_plainly_parallel(x, other) &&
                                        shares_a_load(outer, inner) && shares_a_load(outer, other));
}

/* What stands before the inner loop is repeated in each of its iterations. */
static bool may_repeat_prefix(ir_stmt *outer, const ir_stmt *inner)
{
    ir_list prefix = ir_slice(outer->body, 0, outer->body.count - 1);
    ir_map varying = ir_assigned_vars(prefix), written = ir_written_arrays(inner->body);
    IR_EACH_NESTED (stmt, inner->body)
        if (ir_get(&varying, stmt->var))
            return false;
    IR_EACH (stmt, prefix)
        if (stmt->kind != IR_ASSIGN && !ir_is_steady_load(stmt, &written))
            return false;
    ir_insert(outer->module, &varying, outer->var);
    ir_expr *runs = ir_lt(inner->lower, inner->upper);
    return !ir_uses_any(runs, &varying) && !ir_may_trap(runs) &&
           !ir_may_trap(ir_lt(outer->lower, outer->upper));
}

/* Returns the loop that takes the outer one's place, or NULL. */
static ir_stmt *exchange(const interchanger *x, ir_stmt *outer, const ir_stmt *around)
{
    ir_stmt *inner = facts_of(x, outer) ? last_of(outer->body) : NULL;
    if (!is_plainly_parallel(x, inner) || !facts_of(x, inner)->may_go_outside ||
        !may_repeat_prefix(outer, inner) || !pays(x, outer, inner, around))
        return NULL;
    outer->body.count--;
    ir_extend(&outer->body, inner->body);
    inner->body = ir_only(outer);
    return inner;
}

/* A parallel loop may be cut between any two statements that share no variable. */
static void distribute(ir_stmt *loop, ir_list *into)
{
    ir_list body = loop->body;
    for (int begin = 0, end = 1; end <= body.count; end++) {
        ir_list piece = ir_slice(body, begin, end);
        bool may_cut = !ir_contains(piece, IR_DECLARE) && body.items[end - 1]->kind == IR_FOR;
        ir_map later = ir_read_vars(ir_slice(body, end, body.count));
        IR_EACH (entry, ir_assigned_vars(piece).entries)
            may_cut &= !ir_get(&later, entry.key);
        if (!may_cut && end < body.count)
            continue;
        ir_stmt part = *loop;
        part.body = piece;
        ir_map counter = {0};
        ir_put(loop->module, &counter, loop->var, ir_var(loop->module, loop->var->type, loop->var->name));
        ir_clone(into, ir_only(&part), &counter);
        begin = end;
    }
}

/* Returns whether it exchanged loops directly in the list. */
static bool exchange_within(interchanger *x, ir_list *list, const ir_stmt *around)
{
    ir_list result = {0};
    bool exchanged = false;
    IR_EACH (stmt, *list) {
        ir_stmt *replacement = exchange(x, stmt, around);
        exchanged |= replacement != NULL;
        if (replacement) {
            ir_append(&result, replacement);
            continue;
        }
        exchange_within(x, &stmt->otherwise, NULL);
        if (exchange_within(x, &stmt->body, stmt) && is_plainly_parallel(x, stmt))
            distribute(stmt, &result);
        else
            ir_append(&result, stmt);
    }
    *list = result;
    x->changed |= exchanged;
    return exchanged;
}

bool interchange_loops(ir_list *list, const task_facts *facts, const jit_target *target)
{
    interchanger x = {facts, target, false};
    exchange_within(&x, list, NULL);
    return x.changed;
}
