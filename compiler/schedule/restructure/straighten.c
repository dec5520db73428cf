/* An inner loop over a block or a band, as from b * 64 to min(n, b * 64 + 64), fills little of the box around
 * it. Counted from its own start, it is an axis like any other. */
#include "compiler/schedule/restructure/restructurer.h"

static bool follows_the_nest(const restructurer *r, ir_expr *bound)
{
    ir_map vars = {0};
    ir_collect_vars(bound, &vars);
    bool moves = false;
    IR_EACH (outer, r->around) {
        moves |= is_plainly_parallel(r, outer) && ir_get(&vars, outer->var);
        if (outer->var)
            ir_put(r->module, &vars, outer->var, NULL);
    }
    IR_EACH (entry, vars.entries)
        if (entry.value && !is_known(r->known, entry.value))
            return false;
    return moves && !ir_may_trap(bound);
}

bool straighten_band(restructurer *r, ir_stmt *loop, ir_list *out)
{
    if (!r->options->target->gpu_schedules || !is_plainly_parallel(r, loop) || !can_join_nest(r) ||
        !follows_the_nest(r, loop->lower) || !follows_the_nest(r, loop->upper))
        return false;
    ir_expr *width = most_trips(r->model, loop);
    if (!width || !holds(r->known, ir_le(width, ir_like(width, INT32_MAX))))
        return false;
    ir_expr *place = ir_fresh(loop->var);
    ir_expr *trips = ir_trips(loop);
    ir_list body = {0}, *inside = &ir_if(&body, ir_lt(ir_cast(IR_I64, place), trips))->body;
    ir_assign(inside, loop->var, ir_add(loop->lower, place));
    ir_extend(inside, loop->body);
    loop->var = place;
    loop->lower = ir_like(place, 0);
    loop->upper = ir_cast(place->type, width);
    loop->body = body;
    ir_note_change(loop, "counted from its start");
    ir_append(out, loop);
    return true;
}
