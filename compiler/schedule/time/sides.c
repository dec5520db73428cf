/* Boundaries that have loops or statements of their own. Each of their stores becomes a sweep with all the
 * axes, one cell thick along those that it had no loop for. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/time/loop.h"

/* The last of `list`, and what leads up to it. Nothing if it needs a load from before another store. */
static ir_list slice_for_store(ir_list list, const ir_map *written)
{
    ir_list backwards = ir_only(ir_last(list)), slice = {0};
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

/* Exactly, or NULL. */
static ir_expr *quotient_of(ir_expr *a, ir_expr *b)
{
    return a && b && !ir_equals(b, 0) ? poly_divide_exactly(a, b) : NULL;
}

/* One loop over all cells, as in a memcpy, is no side: it gets the axes of `example`. */
static void unflatten(time_loop *t, stencil *flat, const stencil *example)
{
    const ir_stmt *store = first_store(example);
    if (!store || flat->nest.axis_count != 1 || !ir_equals(flat->box.lower[0], 0))
        return;
    stencil full = {.nest = {.axis_count = t->rank, .body = flat->nest.body}};
    ir_expr *cells = flat->box.upper[0], *index = ir_like(cells, 0),
            *bytes = ir_like(cells, ir_bytes(store->value->type));
    for (int dim = 0; dim < t->rank; dim++) {
        ir_expr *pitch = quotient_of(poly_stride(store->offset, example->nest.axes[dim].counter), bytes);
        ir_expr *extent = quotient_of(cells, pitch), *counter = ir_var(cells->module, IR_I64, "cell");
        if (!extent || !rely_on_order(t, ir_like(extent, 2), extent))
            return;
        full.box.lower[dim] = ir_like(extent, 0);
        full.box.upper[dim] = extent;
        full.nest.axes[dim] = axis_of(ir_for(&(ir_list){0}, counter, full.box.lower[dim], extent));
        index = ir_add(index, ir_mul(counter, pitch));
        cells = pitch;
    }
    if (!ir_equals(cells, 1))
        return;
    ir_rewrite(full.nest.body, with_counter(flat->nest.axes[0].counter, index));
    *flat = full;
}

bool separate_sides(time_loop *t)
{
    ir_module *module = t->scheduler->module;
    ir_map written = ir_written_arrays(t->loop->body);
    stencils whole = t->sweeps;
    t->sweeps = (stencils){0};
    const stencil *example = NULL;
    IR_EACH (sweep, whole)
        example = !example && sweep->nest.axis_count == t->rank ? sweep : example;
    IR_EACH (sweep, whole) {
        if (example && sweep->nest.axis_count < t->rank)
            unflatten(t, sweep, example);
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
    return subscripts.count && __builtin_popcount(placed) == given.nest.axis_count;
}
