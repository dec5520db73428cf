/* A work-item that walks its own stretch of memory, and loads more through what it finds there, waits on each
 * load, and its cache lines are evicted before it has used them. It does far better with many steps in
 * flight, for which it needs more registers than a compiler grants by itself. */
#include "compiler/schedule/gpu/schedules.h"

enum {
    STEPS_IN_FLIGHT = 16,
    MAX_STEP_STATEMENTS = 24,
    RESIDENT_ITEMS = 1024
};

static bool is_simple_gather(const ir_stmt *loop)
{
    if (loop->kind != IR_FOR || loop->hint != IR_NO_HINT || !ir_equals(loop->step, 1) ||
        ir_sub(loop->upper, loop->lower)->op == IR_CONST)
        return false;
    ir_list all = ir_flatten(loop->body);
    ir_map assigned = ir_assigned_vars(loop->body);
    bool gathers = false;
    IR_EACH (stmt, all) {
        if (stmt->kind != IR_ASSIGN && stmt->kind != IR_LOAD && stmt->kind != IR_IF)
            return false;
        gathers |=
            stmt->kind == IR_LOAD && stmt->array->space == IR_GLOBAL && ir_uses_any(stmt->offset, &assigned);
    }
    return gathers && all.count <= MAX_STEP_STATEMENTS;
}

/* Short walks do better with few registers, and so more work-items. */
static bool seems_long(scheduler *s, const ir_stmt *loop, ir_expr *items)
{
    ir_expr *trips = estimate_walk(s, loop, ir_cast(IR_F64, ir_max(items, ir_like(items, 1))));
    return guess(s->known, ir_le(ir_float(s->module, IR_F64, STEPS_IN_FLIGHT / 2.0), trips), true);
}

/* Appends a loop for the whole batches of steps, and leaves the rest to `loop`. */
static void peel_batches(ir_list *list, ir_stmt *loop)
{
    ir_type type = loop->var->type, bits = ir_integer_type(ir_bytes(type), false);
    ir_expr *steps = ir_sub(ir_cast(bits, loop->upper), ir_cast(bits, loop->lower));
    ir_expr *rest = ir_cast(type, ir_and(steps, ir_like(steps, STEPS_IN_FLIGHT - 1)));
    ir_expr *end = ir_let(list, "batches_end",
                          ir_select(ir_lt(loop->lower, loop->upper), ir_sub(loop->upper, rest), loop->lower));
    ir_stmt *batches = ir_for(list, ir_var(loop->module, type, "batch"), loop->lower, end);
    batches->step = ir_like(end, STEPS_IN_FLIGHT);
    batches->hint = IR_NO_UNROLL;
    for (int step = 0; step < STEPS_IN_FLIGHT; step++) {
        ir_clone(&batches->body, loop->body,
                 with_counter(loop->var, ir_plus(ir_cast(IR_I64, batches->var), step)));
    }
    loop->lower = end;
}

static bool batch_within(scheduler *s, ir_list *list, ir_expr *items)
{
    ir_list batched = {0};
    bool found = false;
    IR_EACH (stmt, *list) {
        if (is_simple_gather(stmt) && seems_long(s, stmt, items)) {
            peel_batches(&batched, stmt);
            found = true;
        } else {
            found |= batch_within(s, &stmt->body, items);
            found |= batch_within(s, &stmt->otherwise, items);
        }
        ir_append(&batched, stmt);
    }
    *list = batched;
    return found;
}

void batch_gathers(scheduler *s, const ir_stmt *launch)
{
    ir_function *kernel = launch->callee;
    int items = kernel->local_size[0];
    if (items >= 64 && !kernel->min_resident_groups &&
        batch_within(s, &kernel->body, ir_times(launch->groups[0], items)))
        kernel->min_resident_groups = items < RESIDENT_ITEMS ? RESIDENT_ITEMS / items : 1;
}
