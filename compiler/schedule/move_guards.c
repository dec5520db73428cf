/* A loop that may be left at any access can't be unrolled, or have several loads in flight. So guards move
 * out of counted loops: ahead, if the ends of the loop decide them, and otherwise behind. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/scheduler.h"

/* Within these, an offset can't wrap around between the two ends. */
static const int64_t longest_stride = 1 << 15, most_trips = (int64_t)1 << 47;

ir_stmt *failure_of(const scheduler *s, const ir_stmt *stmt)
{
    bool is_guard = stmt->kind == IR_IF && stmt->body.count == 1 && !stmt->otherwise.count &&
                    stmt->body.items[0]->target == s->failure;
    return is_guard ? stmt->body.items[0] : NULL;
}

static bool guards_access(const scheduler *s, const ir_stmt *failure)
{
    return s->program.sites.items[failure->other->value.u - 1].array != NULL;
}

static bool check_ends(const ir_stmt *loop, ir_stmt *guard, const ir_map *assigned, ir_list *ahead)
{
    ir_expr *offset = guard->body.items[0]->value, *stride = poly_stride(offset, loop->var);
    if (ir_uses_any(guard->condition, assigned) || ir_may_trap(offset) || !ir_equals(loop->step, 1) ||
        !stride || stride->op != IR_CONST || stride->value.i > longest_stride ||
        stride->value.i < -longest_stride)
        return false;
    ir_expr *ends[] = {loop->lower, ir_plus(loop->upper, -1)};
    if (loop->var->type == IR_I64) {
        ir_expr *steps = ir_sub(ir_cast(IR_U64, ends[1]), ir_cast(IR_U64, ends[0]));
        ends[1] =
            ir_cast(IR_I64, ir_add(ir_cast(IR_U64, ends[0]), ir_min(steps, ir_like(steps, most_trips))));
    }
    for (int i = 0; i < 2; i++) {
        ir_map end = {0};
        ir_put(loop->module, &end, loop->var, ends[i]);
        ir_clone(ahead, ir_only(guard), &end);
    }
    return true;
}

/* The load gives 0 in place of failing. Only variables see that before the guard does. */
static void defer(const scheduler *s, ir_stmt *guard, ir_stmt *load, ir_list *before, ir_list *body,
                  ir_list *behind)
{
    ir_stmt *failure = guard->body.items[0];
    ir_expr *has_failed = ir_var(s->module, IR_BOOL, "strayed"), *offset = ir_var(s->module, IR_I64, "stray");
    ir_assign(before, has_failed, ir_like(has_failed, 0));
    ir_assign(before, offset, ir_like(offset, 0));
    ir_expr *is_bad = ir_let(body, "is_bad", guard->condition);
    ir_assign(body, has_failed, ir_or(has_failed, is_bad));
    ir_assign(body, offset, ir_select(is_bad, failure->value, offset));
    ir_stmt *branch = ir_if(body, is_bad);
    ir_assign(&branch->body, load->var, ir_like(load->var, 0));
    ir_append(&branch->otherwise, load);
    guard->condition = has_failed;
    failure->value = offset;
    ir_append(behind, guard);
}

static void move_out_of_loop(const scheduler *s, ir_stmt *loop, ir_list *list)
{
    ir_map assigned = ir_assigned_vars(loop->body);
    bool only_loads = true;
    IR_EACH_NESTED (stmt, loop->body) {
        const ir_stmt *failure = failure_of(s, stmt);
        only_loads &= !ir_writes_memory(stmt) && stmt->kind != IR_LOOP && stmt->kind != IR_FOR &&
                      (!failure || guards_access(s, failure));
    }
    ir_list ahead = {0}, body = {0}, behind = {0};
    for (int i = 0; i < loop->body.count; i++) {
        ir_stmt *stmt = loop->body.items[i];
        const ir_stmt *next = i + 1 < loop->body.count ? loop->body.items[i + 1] : stmt,
                      *failure = failure_of(s, stmt);
        bool is_movable =
            failure && guards_access(s, failure) && ir_is_access(next) && next->offset == failure->value;
        if (is_movable && check_ends(loop, stmt, &assigned, &ahead))
            continue;
        if (is_movable && only_loads)
            defer(s, stmt, loop->body.items[i++ + 1], list, &body, &behind);
        else
            ir_append(&body, stmt);
    }
    loop->body = body;
    if (ahead.count)
        ir_if(list, ir_lt(loop->lower, loop->upper))->body = ahead;
    ir_append(list, loop);
    ir_extend(list, behind);
}

void move_guards(const scheduler *s, ir_list *list)
{
    ir_list moved = {0};
    IR_EACH (stmt, *list) {
        move_guards(s, &stmt->body);
        move_guards(s, &stmt->otherwise);
        if (stmt->kind == IR_FOR && !escapes_of(s, stmt->body).count && !ir_contains(stmt->body, IR_BARRIER))
            move_out_of_loop(s, stmt, &moved);
        else
            ir_append(&moved, stmt);
    }
    *list = moved;
}
