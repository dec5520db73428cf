/* Independent nests that walk the same data along their rows, but have different numbers of rows, run end to
 * end as one. A GPU then starts once, and the short nest no longer leaves most of it idle. */
#include "compiler/schedule/restructure/perfect_nest.h"

static bool are_siblings(const restructurer *r, const perfect_nest *a, const perfect_nest *b)
{
    if (a->loops.count != 1 || b->loops.count != 1 || !may_change_places(&a->effects, &b->effects) ||
        !have_like_rows(r, a, b) || !share_data(a, b))
        return false;
    ir_expr *rows = ir_add(axis_of(a->loops.items[0]).count, axis_of(b->loops.items[0]).count);
    return guess(r->known, ir_le(rows, ir_like(rows, INT32_MAX)), false);
}

/* Appends the body of `loop`, for the iteration that is number `place` of it. */
static void take_turn(ir_list *list, ir_stmt *loop, ir_expr *place)
{
    ir_clone(list, loop->body, with_counter(loop->var, ir_add(axis_of(loop).lower, place)));
}

static void join(ir_stmt *first, ir_stmt *second)
{
    ir_expr *counter = ir_var(first->module, IR_I32, first->var->name), *place = ir_cast(IR_I64, counter);
    ir_expr *count = axis_of(first).count;
    ir_list body = {0};
    ir_stmt *choice = ir_if(&body, ir_lt(place, count));
    take_turn(&choice->body, first, place);
    take_turn(&choice->otherwise, second, ir_sub(place, count));
    first->var = counter;
    first->lower = ir_like(counter, 0);
    first->upper = ir_cast(IR_I32, ir_add(count, axis_of(second).count));
    first->step = ir_like(counter, 1);
    first->body = body;
    absorb(first, second, "fused, end to end, with");
}

bool join_siblings(restructurer *r, ir_list *list)
{
    if (!r->options->target->gpu_schedules || is_inside_parallel(r))
        return false;
    ir_list out = {0};
    perfect_nest previous = {0};
    IR_EACH (stmt, *list) {
        perfect_nest own = is_plainly_parallel(r, stmt) ? nest_at(r, stmt) : (perfect_nest){0};
        bool joins = are_siblings(r, &previous, &own);
        if (joins)
            join(previous.loops.items[0], stmt);
        else
            ir_append(&out, stmt);
        previous = joins ? (perfect_nest){0} : own;
    }
    bool changed = out.count < list->count;
    *list = out;
    return changed;
}
