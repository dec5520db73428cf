/* A variable that one iteration passes to the next ties them together. Where it only counts, as `k++` and
 * `p++` do, it becomes an expression of the loop's counter. */
#include "compiler/normalise/loop.h"

bool norm_is_invariant(const norm_loop *loop, ir_expr *a)
{
    return !ir_uses_any(a, &loop->assigned);
}

/* What `a` adds to `var`, modulo the size of var's type; or NULL. */
static ir_expr *increment(const norm_loop *loop, ir_expr *a, ir_expr *var, bool *wraps)
{
    ir_expr *const *x = a->operands;
    if (a == var)
        return ir_i64(a->module, 0);
    if (!ir_is_integer(a->type) || ir_bytes(a->type) < ir_bytes(var->type))
        return NULL;
    *wraps |= !norm_never_wraps(a->type);
    if (norm_is_integer_cast(a)) {
        *wraps |= ir_bytes(a->type) < ir_bytes(x[0]->type);
        return increment(loop, x[0], var, wraps);
    }
    if (a->op == IR_SELECT && norm_is_invariant(loop, x[0])) {
        ir_expr *first = increment(loop, x[1], var, wraps);
        ir_expr *second = first ? increment(loop, x[2], var, wraps) : NULL;
        return second ? ir_select(x[0], first, second) : NULL;
    }
    int at = a->op == IR_ADD && norm_is_invariant(loop, x[0]);
    if ((a->op != IR_ADD && a->op != IR_SUB) || !norm_is_invariant(loop, x[!at]))
        return NULL;
    ir_expr *rest = increment(loop, x[at], var, wraps);
    ir_type wide = a->type == IR_U64 ? IR_U64 : IR_I64;
    return rest ? ir_cast(IR_I64, ir_binary(a->op, ir_cast(wide, rest), ir_cast(wide, x[!at]))) : NULL;
}

/* One that can't wrap stays on one side of its start. */
static void bound_by_start(normaliser *n, norm_induction x)
{
    norm_interval step = norm_range(n, x.step), start = norm_range(n, x.start),
                  all = norm_type_range(x.var->type);
    norm_set_range(
        n, x.var,
        (norm_interval){step.low >= 0 ? start.low : all.low, step.high <= 0 ? start.high : all.high});
    n->range_memo = (ir_map){0};
}

norm_loop norm_study_loop(normaliser *n, ir_stmt *stmt, const ir_map *starts)
{
    norm_loop loop = {.n = n, .stmt = stmt, .starts = starts, .assigned = ir_assigned_vars(ir_only(stmt))};
    loop.has_other_exits = ir_escapes(stmt->body).count > (stmt->kind == IR_LOOP);
    IR_EACH (update, stmt->body) {
        norm_induction x = {.var = update->var, .start = update->var ? ir_get(starts, update->var) : NULL};
        if (update->kind != IR_ASSIGN || !x.start || !ir_is_integer(x.var->type))
            continue;
        x.step = increment(&loop, update->value, x.var, &x.wraps);
        /* Its step is going to be evaluated before the place that an exit could skip. */
        if (!x.step || (ir_may_trap(x.step) && loop.has_other_exits))
            continue;
        if (x.wraps && x.step->op == IR_CONST)
            x.step = ir_cast(IR_I64, ir_cast(ir_integer_type(ir_bytes(x.var->type), true), x.step));
        if (!x.wraps && stmt->kind == IR_LOOP)
            bound_by_start(n, x);
        IR_PUSH(n->module, &loop.inductions, x);
    }
    return loop;
}

/* Its value once the counter has reached `counter`. */
static ir_expr *value_at(const norm_loop *loop, norm_induction x, ir_expr *counter)
{
    normaliser *n = loop->n;
    ir_type type = x.var->type;
    ir_expr *lower = ir_cast(IR_I64, loop->stmt->lower);
    norm_linear lead = norm_difference(n, x.start, lower);
    if (ir_equals(x.step, 1) && !lead.failed && !lead.count && !lead.constant)
        return ir_cast(type, counter);
    ir_expr *elapsed = norm_simplify(n, ir_sub(ir_cast(IR_I64, counter), lower));
    bool goes_down = x.step->op == IR_CONST && x.step->value.i < 0 && x.step->value.i > INT32_MIN;
    ir_expr *stride = goes_down ? ir_unary(IR_NEG, x.step) : x.step;
    ir_op op = goes_down ? IR_SUB : IR_ADD;
    if (x.wraps) {
        ir_type modular = ir_bytes(type) == 8 ? IR_U64 : IR_U32;
        ir_expr *travel = ir_mul(ir_cast(modular, elapsed), ir_cast(modular, stride));
        return ir_cast(type, ir_binary(op, ir_cast(modular, x.start), travel));
    }
    ir_expr *travel = ir_mul(elapsed, stride);
    if (type == IR_I64)
        return ir_binary(op, x.start, travel);
    /* The distance that it travels may be too long for an i32, unless it moves away from zero. */
    ir_expr *narrow = norm_narrow(n, travel);
    if (!narrow && !goes_down &&
        (ir_equals(x.start, 0) || (norm_range(n, x.start).low >= 0 && norm_range(n, stride).low >= 0))) {
        ir_expr *times = norm_narrow(n, elapsed), *each = norm_narrow(n, stride);
        narrow = times && each ? ir_mul(times, each) : NULL;
    }
    return narrow ? ir_binary(op, x.start, narrow)
                  : ir_cast(type, ir_binary(op, ir_cast(IR_I64, x.start), travel));
}

static bool varies_with_counter_alone(const norm_loop *loop, ir_expr *a)
{
    for (int i = 0; i < a->count; i++)
        if (!varies_with_counter_alone(loop, a->operands[i]))
            return false;
    return a == loop->stmt->var || !ir_get(&loop->assigned, a);
}

/* One that only remembers something of the previous iteration's counter, as `j = i` does. */
static bool close_follower(const norm_loop *loop, const ir_stmt *update, ir_map *values, ir_list *after)
{
    const ir_stmt *stmt = loop->stmt;
    ir_expr *start = update->kind == IR_ASSIGN ? ir_get(loop->starts, update->var) : NULL,
            *next = update->value;
    if (!start || ir_is_float(next->type) || ir_may_trap(next) || !varies_with_counter_alone(loop, next))
        return false;
    ir_expr *previous = ir_replace(next, stmt->var, ir_plus(stmt->var, -1));
    ir_put(stmt->module, values, update->var, ir_select(ir_lt(stmt->lower, stmt->var), previous, start));
    ir_expr *last = ir_replace(next, stmt->var, ir_plus(stmt->upper, -1));
    ir_assign(after, update->var, ir_select(ir_lt(stmt->lower, stmt->upper), last, start));
    return true;
}

bool norm_close_inductions(norm_loop *loop, ir_list *after)
{
    ir_stmt *stmt = loop->stmt;
    ir_map values = {0};
    IR_EACH (x, loop->inductions) {
        ir_put(stmt->module, &values, x.var, value_at(loop, x, stmt->var));
        ir_list *list = ir_may_trap(x.step) ? &ir_if(after, ir_lt(stmt->lower, stmt->upper))->body : after;
        ir_assign(list, x.var, value_at(loop, x, ir_max(stmt->upper, stmt->lower)));
    }
    int kept = 0;
    IR_EACH (update, stmt->body)
        if (!update->var || !(ir_get(&values, update->var) || close_follower(loop, update, &values, after)))
            stmt->body.items[kept++] = update;
    stmt->body.count = kept;
    if (values.entries.count)
        ir_rewrite(stmt->body, &values);
    return values.entries.count > 0;
}
