/* Finds the box in which no test, clamp or side has any effect, and what the sweeps come to there. */
#include <stdlib.h>

#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/gpu/jam.h"
#include "compiler/schedule/gpu/time/core.h"

enum {
    CORE_TO_FRAME = 8, /* a point of the frame costs more than it would without tiles */
    MAX_MARGIN = 32    /* between the sweeps' bounds and that box */
};

bool find_distances(const core *c, const ir_stmt *access, int *rows, int *columns)
{
    ir_exprs subscripts = subscripts_of(c->time_loop, role_of(c->plan, access->array)->field, access->offset);
    *rows = *columns = 0;
    for (int dim = 0; dim < subscripts.count; dim++) {
        ir_expr *distance = poly_simplify(ir_sub(subscripts.items[dim], c->at[dim]));
        if (distance->op != IR_CONST || distance->value.i != (int8_t)distance->value.i)
            return false;
        *(dim == c->last ? columns : rows) = (int)distance->value.i;
    }
    return subscripts.count > 0;
}

static bool stays_in_reach(const core *c, const stencil *sweep, const ir_stmt *access)
{
    int rows, columns, side = access->kind == IR_LOAD ? sweep->reach[c->last] : 0;
    return find_distances(c, access, &rows, &columns) && columns >= -side && columns < c->lanes + side &&
           abs(rows) <= (access->kind == IR_LOAD ? sweep->reach[0] : 0);
}

static bool jam_sweep(core *c, const stencil *sweep, ir_map *written_so_far)
{
    edges in = {.scheduler = c->scheduler};
    jam_point points[MAX_LANES] = {0};
    for (int dim = 0; dim <= c->last; dim++) {
        ir_put(c->scheduler->module, &in.axes, c->at[dim], &sweep->nest.axes[dim]);
        for (int lane = 0; lane < c->lanes; lane++)
            bind_counter(&points[lane].values, sweep->nest.axes[dim].counter,
                         ir_plus(c->at[dim], dim == c->last ? lane : 0));
    }
    ir_list code = {0};
    if (!jam(&in, &code, sweep->nest.body, points, c->lanes) || ir_has_loops(code))
        return false;
    ir_map written = ir_written_arrays(code);
    IR_EACH_NESTED (stmt, code) {
        const role *r = role_of(c->plan, stmt->array);
        bool has_window =
            r && (r->spare || ir_get(written_so_far, stmt->array)) && !ir_get(&written, stmt->array);
        if (r && (!stays_in_reach(c, sweep, stmt) || (stmt->kind == IR_LOAD && !has_window)))
            return false;
    }
    IR_EACH (entry, written.entries)
        ir_insert(c->scheduler->module, written_so_far, entry.key);
    IR_PUSH(c->scheduler->module, &c->points, code);
    c->is_plain = ir_and(c->is_plain, is_interior(&in));
    return true;
}

/* Whether the condition is a conjunction of linear bounds, and so true between any points where it is. */
static bool is_convex(const core *c, ir_expr *condition)
{
    if (condition->op == IR_AND)
        return is_convex(c, condition->operands[0]) && is_convex(c, condition->operands[1]);
    if (condition->op != IR_LE)
        return condition->op == IR_CONST;
    for (int dim = 0; dim <= c->last; dim++) {
        ir_expr *stride = poly_stride(ir_sub(condition->operands[1], condition->operands[0]), c->at[dim]);
        if (!stride || !is_known(c->scheduler->known, stride))
            return false;
    }
    return true;
}

static ir_expr *is_plain_at_corners(const core *c)
{
    ir_expr *all = ir_bool(c->scheduler->module, true);
    for (int corner = 0; corner < (c->has_rows ? 4 : 2); corner++) {
        ir_map place = {0};
        for (int dim = 0; dim <= c->last; dim++)
            ir_put(all->module, &place, c->at[dim],
                   corner >> dim & 1 ? ir_plus(c->inner.upper[dim], dim == c->last ? -c->lanes : -1)
                                     : c->inner.lower[dim]);
        all = ir_and(all, ir_substitute(c->is_plain, &place));
    }
    return all;
}

static ir_expr *round_down(ir_expr *a, int power_of_two)
{
    return ir_and(a, ir_like(a, -power_of_two));
}

int halo_of(const core *c, int dim)
{
    return (int)pad_to(c->plan->core_halo[dim], dim == c->last ? c->lanes : 1);
}

static bool is_inner_plain(const core *c)
{
    IR_EACH (sweep, c->time_loop->sweeps)
        if (sweep->is_side && !are_apart(c->time_loop, &sweep->box, &c->inner))
            return false;
    return rely_on(c->time_loop, is_plain_at_corners(c));
}

bool find_core(core *c)
{
    time_loop *t = c->time_loop;
    ir_map written = {0};
    IR_EACH (sweep, t->sweeps)
        if (!sweep->is_side && !jam_sweep(c, sweep, &written))
            return false;
    box common = t->hull;
    IR_EACH (sweep, t->sweeps) {
        for (int dim = 0; dim <= c->last && !sweep->is_side; dim++) {
            common.lower[dim] = rely_on_extreme(t, IR_MAX, common.lower[dim], sweep->box.lower[dim]);
            common.upper[dim] = rely_on_extreme(t, IR_MIN, common.upper[dim], sweep->box.upper[dim]);
        }
    }
    int margin = 0;
    do {
        if (margin > MAX_MARGIN || !is_convex(c, c->is_plain))
            return false;
        for (int dim = 0; dim <= c->last; dim++) {
            int unit = dim == c->last ? c->lanes : 1;
            c->inner.lower[dim] = round_down(ir_plus(common.lower[dim], margin + unit - 1), unit);
            c->inner.upper[dim] = round_down(ir_plus(common.upper[dim], -margin), unit);
        }
        margin = 2 * margin ?: 1;
    } while (!is_inner_plain(c));
    box *own = &c->plan->core;
    for (int dim = 0; dim <= c->last; dim++) {
        own->lower[dim] = ir_plus(c->inner.lower[dim], halo_of(c, dim));
        own->upper[dim] = ir_plus(c->inner.upper[dim], -halo_of(c, dim));
        if (!rely_on_order(t, ir_plus(own->lower[dim], 1), own->upper[dim]))
            return false;
    }
    ir_expr *frame = ir_sub(points_of(t, &t->hull), points_of(t, own));
    return c->scheduler->target->time_tiling == JIT_ALWAYS ||
           rely_on(t, ir_le(ir_times(frame, CORE_TO_FRAME), points_of(t, own)));
}
