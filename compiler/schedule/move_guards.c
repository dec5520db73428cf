/* A loop that may be left at any access can't be unrolled, or have several loads in flight. So guards move
 * out of counted loops: ahead, if the ends of the loop decide them, and otherwise behind. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/scheduler.h"

/* Within these, an offset can't wrap around between the two ends. */
static const int64_t longest_stride = 1 << 15, most_trips = (int64_t)1 << 47;

static bool guards_access(const scheduler *s, const ir_stmt *failure)
{
    return s->program.sites.items[failure->other->value.u - 1].array != NULL;
}

static bool check_ends(const ir_stmt *loop, ir_stmt *guard, const ir_map *assigned, ir_list *ahead)
{
    ir_expr *offset = guard->body.items[0]->value, *stride = poly_fixed_stride(offset, loop->var);
    if (ir_uses_any(guard->condition, assigned) || ir_may_trap(offset) || !ir_equals(loop->step, 1) ||
        !stride || stride->value.i > longest_stride || stride->value.i < -longest_stride)
        return false;
    ir_expr *ends[] = {loop->lower, ir_plus(loop->upper, -1)};
    if (loop->var->type == IR_I64) {
        ir_expr *steps = ir_sub(ir_cast(IR_U64, ends[1]), ir_cast(IR_U64, ends[0]));
        ends[1] =
            ir_cast(IR_I64, ir_add(ir_cast(IR_U64, ends[0]), ir_min(steps, ir_like(steps, most_trips))));
    }
    for (int i = 0; i < 2; i++) {
        ir_clone(ahead, ir_only(guard), ir_replacing(loop->var, ends[i]));
    }
    return true;
}

typedef struct moves {
    ir_list ahead, body, behind;
    ir_list setup; /* before the loop, even if it never runs */
} moves;

/* The load takes a harmless element in place of failing. Only variables see that before the guard does. */
static void defer(const scheduler *s, ir_stmt *guard, ir_stmt *load, moves *m)
{
    const array_facts *facts = array_facts_of(s->facts, load->array);
    int bytes = ir_bytes(load->var->type);
    ir_expr *index = narrow_index(load->offset, bytes), *place = index ? index : load->offset;
    ir_expr *size = ir_like(load->offset, bytes), *is_at_end = ir_lt(facts->after, size);
    ir_expr *harmless = ir_let(&m->setup, "harmless",
                               ir_select(is_at_end, ir_like(place, index ? -1 : -bytes), ir_like(place, 0)));
    /* If even that fails, the array is empty. */
    ir_clone(&ir_if(&m->ahead, ir_and(is_at_end, ir_lt(facts->before, size)))->body, guard->body,
             ir_replacing(load->offset, ir_like(size, 0)));

    ir_expr *has_failed = ir_var(s->module, IR_BOOL, "strayed"),
            *stray = ir_var(s->module, place->type, "stray");
    ir_assign(&m->setup, has_failed, ir_like(has_failed, 0));
    ir_assign(&m->setup, stray, ir_like(stray, 0));
    ir_expr *is_bad = ir_let(&m->body, "is_bad", guard->condition);
    ir_assign(&m->body, has_failed, ir_or(has_failed, is_bad));
    ir_assign(&m->body, stray, ir_select(is_bad, place, stray));
    place = ir_let(&m->body, "place", ir_select(is_bad, harmless, place));
    load->offset = index ? element_offset(place, load->var->type) : place;
    ir_append(&m->body, load);
    guard->condition = has_failed;
    guard->body.items[0]->value = index ? element_offset(stray, load->var->type) : stray;
    ir_append(&m->behind, guard);
}

/* Then offset 0 is aligned for it, and so is the element before. */
static bool has_harmless_element(const scheduler *s, const ir_stmt *load)
{
    const array_facts *facts = array_facts_of(s->facts, load->array);
    return !facts->row_pitch &&
           ir_equals(poly_is_multiple(s->known, load->offset, ir_bytes(load->var->type)), 1);
}

static void move_out_of_loop(const scheduler *s, ir_stmt *loop, ir_list *list)
{
    ir_map assigned = ir_assigned_vars(loop->body);
    /* A core predicts a guard's branch, which then costs less than deferring it does. */
    bool only_loads = s->target->gpu_schedules;
    IR_EACH_NESTED (stmt, loop->body) {
        const ir_stmt *failure = failure_of(s, stmt);
        only_loads &= !ir_writes_memory(stmt) && !ir_is_loop(stmt) && (!failure || guards_access(s, failure));
    }
    moves m = {0};
    for (int i = 0; i < loop->body.count; i++) {
        ir_stmt *stmt = loop->body.items[i],
                *next = i + 1 < loop->body.count ? loop->body.items[i + 1] : stmt;
        const ir_stmt *failure = failure_of(s, stmt);
        bool is_movable =
            failure && guards_access(s, failure) && ir_is_access(next) && next->offset == failure->value;
        if (is_movable && check_ends(loop, stmt, &assigned, &m.ahead))
            continue;
        if (is_movable && only_loads && has_harmless_element(s, next))
            defer(s, stmt, loop->body.items[++i], &m);
        else
            ir_append(&m.body, stmt);
    }
    loop->body = m.body;
    ir_extend(list, m.setup);
    /* One branch decides the usual case. */
    ir_expr *any_fails = ir_bool(s->module, false);
    IR_EACH (check, m.ahead)
        any_fails = ir_or(any_fails, check->condition);
    if (m.ahead.count) {
        ir_stmt *test = ir_if(&ir_if(list, ir_lt(loop->lower, loop->upper))->body, any_fails);
        test->body = m.ahead;
        test->is_rare = true;
    }
    ir_append(list, loop);
    ir_extend(list, m.behind);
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
