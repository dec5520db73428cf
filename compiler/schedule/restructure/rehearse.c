#include "compiler/schedule/restructure/rehearse.h"

#include <string.h>

enum {
    MAX_STEPS = 50000,
    MAX_COPIED_BYTES = 16 << 20
};

bool evaluate_in(rehearsal *r, ir_expr *a, int64_t *value)
{
    a = ir_substitute(a, &r->counters);
    ir_map vars = {0};
    ir_collect_vars(a, &vars);
    IR_EACH (entry, vars.entries)
        if (!ir_is_integer(((ir_expr *)entry.key)->type))
            return false;
    if (!is_known(r->known, a) || ir_may_trap(a))
        return false;
    ir_collect_vars(a, &r->sizes);
    *value = glance(r->known, a);
    return true;
}

bool reads_array(const rehearsal *r, const ir_stmt *stmt)
{
    return stmt->array == r->array && (stmt->kind == IR_LOAD || stmt->kind == IR_ATOMIC);
}

/* With a counter: whether that decides which bytes are used. */
static bool is_used_in(const rehearsal *r, ir_list list, ir_expr *counter)
{
    IR_EACH (stmt, list) {
        if (stmt->array == r->array && ir_is_access(stmt) && (!counter || ir_uses(stmt->offset, counter)))
            return true;
        if (is_used_in(r, stmt->body, counter) || is_used_in(r, stmt->otherwise, counter))
            return true;
        if (counter && stmt->kind == IR_FOR && is_used_in(r, stmt->body, NULL) &&
            (ir_uses(stmt->lower, counter) || ir_uses(stmt->upper, counter)))
            return true;
    }
    return false;
}

static bool is_complete(const rehearsal *r, const bool *written)
{
    return !memchr(written, false, r->bytes);
}

/* These mark the bytes that are certain to be written, and fail if another may be read. */

static bool play(rehearsal *r, ir_list list, bool *written);

static bool play_access(rehearsal *r, const ir_stmt *access, bool *written)
{
    int64_t offset, bytes = ir_bytes(ir_access_type(access));
    if (!evaluate_in(r, ir_plus(access->offset, -r->begin), &offset) || offset < 0 ||
        offset > r->bytes - bytes)
        return !reads_array(r, access) || is_complete(r, written);
    if (reads_array(r, access))
        return !memchr(written + offset, false, bytes);
    memset(written + offset, true, bytes);
    return true;
}

/* For what may not run, or not to its end. Returns what it would have marked, or NULL. */
static bool *play_aside(rehearsal *r, ir_list list, const bool *written)
{
    r->copied_bytes += r->bytes;
    if (r->copied_bytes > MAX_COPIED_BYTES)
        return NULL;
    bool *copy = memcpy(ir_alloc(r->module, r->bytes), written, r->bytes);
    return play(r, list, copy) ? copy : NULL;
}

static bool play_if(rehearsal *r, const ir_stmt *branch, bool *written)
{
    ir_expr *condition = ir_substitute(branch->condition, &r->counters);
    if (condition->op == IR_CONST)
        return play(r, ir_equals(condition, false) ? branch->otherwise : branch->body, written);
    const bool *taken = play_aside(r, branch->body, written);
    if (!taken || !play(r, branch->otherwise, written))
        return false;
    for (int64_t i = 0; i < r->bytes; i++)
        written[i] &= taken[i];
    return true;
}

static bool play_for(rehearsal *r, const ir_stmt *loop, bool *written)
{
    int64_t lower, upper;
    if (!is_used_in(r, loop->body, loop->var) || !evaluate_in(r, loop->lower, &lower) ||
        !evaluate_in(r, loop->upper, &upper))
        return play_aside(r, loop->body, written) != NULL;
    bool is_fine = true;
    for (int64_t i = lower; i < upper && is_fine; i++) {
        ir_put(r->module, &r->counters, loop->var, ir_like(loop->var, i));
        is_fine = play(r, loop->body, written);
    }
    ir_put(r->module, &r->counters, loop->var, NULL);
    return is_fine;
}

/* An exit either ends the iteration, or leaves a block, which is played aside. */
static bool play(rehearsal *r, ir_list list, bool *written)
{
    IR_EACH (stmt, list) {
        if (stmt->kind == IR_FOR && is_complete(r, written))
            return true;
        if (!is_used_in(r, (ir_list){.items = &stmt, .count = 1}, NULL))
            continue;
        bool is_fine = ir_is_access(stmt)     ? play_access(r, stmt, written)
                       : stmt->kind == IR_IF  ? play_if(r, stmt, written)
                       : stmt->kind == IR_FOR ? play_for(r, stmt, written)
                                              : play_aside(r, stmt->body, written) != NULL;
        if (!is_fine || ++r->steps > MAX_STEPS)
            return false;
    }
    return true;
}

first_use rehearse(rehearsal *r, ir_list list)
{
    bool *written = ir_alloc(r->module, r->bytes);
    return !play(r, list, written)   ? MAY_READ_OLD
           : is_complete(r, written) ? WRITES_ALL_FIRST
                                     : WRITES_SOME_FIRST;
}

void keep_sizes(const rehearsal *r)
{
    IR_EACH (entry, r->sizes.entries)
        pin(r->known, entry.key);
}
