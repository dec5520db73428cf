/* Boundaries that have loops or statements of their own. Each of their stores becomes a sweep with all the
 * axes, one cell thick along those that it had no loop for. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/time_loop.h"

/* The last of `list`, and what leads up to it. Nothing if it needs a load from before another store. */
static ir_list slice_for_store(ir_list list, const ir_map *written)
{
    ir_list backwards = ir_only(list.items[list.count - 1]), slice = {0};
    bool has_passed_store = false;
    for (int i = list.count - 2; i >= 0; i--) {
        ir_stmt *stmt = list.items[i];
        ir_map needed = ir_read_vars(backwards);
        has_passed_store |= stmt->kind == IR_STORE;
        if (!stmt->var || !ir_get(&needed, stmt->var))
            continue;
        if (stmt->kind == IR_LOAD && has_passed_store && !ir_is_steady_load(stmt, written))
            return slice;
        ir_append(&backwards, stmt);
    }
    for (int i = backwards.count - 1; i >= 0; i--)
        ir_clone(&slice, ir_only(backwards.items[i]), NULL);
    return slice;
}

bool separate_sides(time_loop *t)
{
    ir_module *module = t->scheduler->module;
    ir_map written = ir_written_arrays(t->loop->body);
    stencils whole = t->sweeps;
    t->sweeps = (stencils){0};
    IR_EACH (sweep, whole) {
        ir_list body = sweep->nest.body;
        if (sweep->nest.axis_count == t->rank) {
            IR_PUSH(module, &t->sweeps, sweep);
            t->full_sweeps++;
            continue;
        }
        if (ir_flatten(body).count != body.count)
            return false;
        for (int i = 0; i < body.count; i++) {
            if (body.items[i]->kind != IR_STORE)
                continue;
            stencil *side = IR_NEW(module, stencil);
            *side = *sweep;
            side->is_side = true;
            side->nest.body = slice_for_store(ir_slice(body, 0, i + 1), &written);
            if (!side->nest.body.count)
                return false;
            IR_PUSH(module, &t->sweeps, side);
        }
    }
    return true;
}

bool complete_side(const time_loop *t, stencil *side, const field *f, ir_expr *offset)
{
    const stencil given = *side;
    ir_exprs subscripts = subscripts_of(t, f, offset);
    int placed = 0;
    for (int dim = 0; dim < subscripts.count; dim++) {
        ir_expr *place = subscripts.items[dim];
        if (is_known(t->scheduler->known, place)) {
            ir_expr *counter = ir_var(place->module, IR_I64, "side");
            side->box.lower[dim] = place;
            side->box.upper[dim] = poly_simplify(ir_plus(place, 1));
            side->nest.axes[dim] = axis_of(ir_for(&(ir_list){0}, counter, place, side->box.upper[dim]));
            continue;
        }
        int own = 0;
        while (own < given.nest.axis_count && !ir_uses(place, given.nest.axes[own].counter))
            own++;
        if (own == given.nest.axis_count || placed & 1 << own)
            return false;
        placed |= 1 << own;
        side->nest.axes[dim] = given.nest.axes[own];
        side->box.lower[dim] = given.box.lower[own];
        side->box.upper[dim] = given.box.upper[own];
    }
    side->nest.axis_count = t->rank;
    return subscripts.count && placed == (1 << given.nest.axis_count) - 1;
}
