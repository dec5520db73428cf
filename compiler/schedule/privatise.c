/* Older code declares its arrays at the top of the function, so that all iterations of a loop share a mere
 * temporary. If each iteration writes every byte before reading it, and nothing else reads the array, the
 * loop gets one of its own.
 *
 * Local arrays are small, so one iteration is simply played through, with the real sizes. That also follows
 * recurrences such as t[k] = t[k - 1] * x. */
#include <string.h>

#include "compiler/schedule/restructure.h"

enum {
    MAX_BYTES = 64 << 10,
    MAX_STEPS = 50000,
    MAX_COPIED_BYTES = 16 << 20
};

typedef struct rehearsal {
    ir_module *module;
    precondition *known;
    ir_array *array;
    int64_t bytes;
    ir_map counters; /* to their present values */
    ir_map sizes;    /* the inputs that were looked at */
    int64_t steps, copied_bytes;
} rehearsal;

static bool evaluate(rehearsal *r, ir_expr *a, int64_t *value)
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

static bool reads(const rehearsal *r, const ir_stmt *stmt)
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

/* These mark the bytes that are certain to be written, and fail if another may be read. */

static bool play(rehearsal *r, ir_list list, bool *written);

static bool play_access(rehearsal *r, const ir_stmt *access, bool *written)
{
    int64_t offset, bytes = ir_bytes(ir_access_type(access));
    if (!evaluate(r, access->offset, &offset) || offset < 0 || offset > r->bytes - bytes)
        return !reads(r, access) || !memchr(written, false, r->bytes);
    if (reads(r, access))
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
    if (!is_used_in(r, loop->body, loop->var) || !evaluate(r, loop->lower, &lower) ||
        !evaluate(r, loop->upper, &upper))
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

/* Finds the innermost loops that together hold all reads, and feed their own. */
static bool find_owners(rehearsal *r, ir_list list, ir_list *owners)
{
    IR_EACH (stmt, list) {
        int before = owners->count;
        if (!reads(r, stmt) && find_owners(r, stmt->body, owners) && find_owners(r, stmt->otherwise, owners))
            continue;
        owners->count = before;
        if (stmt->kind != IR_FOR || !play(r, stmt->body, ir_alloc(r->module, r->bytes)))
            return false;
        ir_append(owners, stmt);
    }
    return true;
}

static void give_own_array(ir_stmt *loop, ir_stmt *declaration)
{
    ir_array *own = IR_NEW(loop->module, ir_array);
    *own = *declaration->array;
    ir_map replacement = {0};
    ir_put(loop->module, &replacement, declaration->array, own);
    ir_list body = {0};
    ir_clone(&body, ir_only(declaration), NULL);
    ir_extend(&body, loop->body);
    ir_rewrite(body, &replacement);
    loop->body = body;
}

static bool privatise(ir_stmt *declaration, ir_list scope, precondition *known)
{
    ir_array *array = declaration->array;
    rehearsal r = {.module = declaration->module, .known = known, .array = array, .bytes = array->bytes};
    ir_list owners = {0};
    if ((declaration->value && !evaluate(&r, declaration->value, &r.bytes)) || r.bytes <= 0 ||
        r.bytes > MAX_BYTES || !find_owners(&r, scope, &owners))
        return false;
    IR_EACH (entry, r.sizes.entries)
        pin(known, entry.key);
    IR_EACH (loop, owners)
        give_own_array(loop, declaration);
    return owners.count > 0;
}

bool privatise_arrays(ir_list body, precondition *known)
{
    bool changed = false;
    for (int i = 0; i < body.count; i++) {
        ir_stmt *stmt = body.items[i];
        if (stmt->kind == IR_DECLARE && stmt->array->space == IR_PRIVATE)
            changed |= privatise(stmt, ir_slice(body, i + 1, body.count), known);
        changed |= privatise_arrays(stmt->body, known);
        changed |= privatise_arrays(stmt->otherwise, known);
    }
    return changed;
}
