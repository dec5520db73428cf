#include "compiler/schedule/gpu/block.h"

#include <math.h>

#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/gpu/jam.h"

/* Beyond this, compiling takes too long. */
enum {
    MAX_BLOCK_STATEMENTS = 2000
};

bool can_widen(scheduler *s, const ir_stmt *access, ir_expr *counter, ir_expr *origin, int lanes)
{
    ir_type type = ir_access_type(access);
    if (access->array->space != IR_GLOBAL || !poly_has_stride(access->offset, counter, ir_bytes(type)) ||
        lanes < 2 || type == IR_BOOL || lanes * ir_bytes(type) > WIDE_BYTES)
        return false;
    ir_expr *wide_counter = ir_cast(IR_I64, counter);
    ir_expr *place = ir_replace(access->offset, wide_counter, ir_add(origin, ir_times(wide_counter, lanes)));
    return is_aligned(s, access->array, place, lanes * ir_bytes(type));
}

static int rows_of(const block *b)
{
    return b->rows.axis ? b->rows.extent : 1;
}

/* Returns the condition under which that is right, or NULL if the points can't run side by side. */
static ir_expr *emit_side_by_side(scheduler *s, ir_list *list, const block *b)
{
    int count = rows_of(b) * b->lanes.extent;
    if (escapes_of(s, b->body).count || ir_contains(b->body, IR_DECLARE) ||
        count * ir_flatten(b->body).count > MAX_BLOCK_STATEMENTS)
        return NULL;
    edges in = {.scheduler = s};
    /* A single point has no neighbours to share with, and would only gain a second copy of its body. */
    if (count > 1)
        ir_put(s->module, &in.axes, b->lanes.first, b->lanes.axis);
    if (b->rows.axis)
        ir_put(s->module, &in.axes, b->rows.first, b->rows.axis);
    jam_point points[MAX_BLOCK_POINTS] = {0};
    for (int i = 0; i < count; i++) {
        int lane = i % b->lanes.extent;
        bind_counter(&points[i].values, b->lanes.axis->counter, ir_plus(b->lanes.first, lane));
        if (b->rows.axis)
            bind_counter(&points[i].values, b->rows.axis->counter,
                         ir_plus(b->rows.first, i / b->lanes.extent));
        if (b->lane)
            ir_put(s->module, &points[i].values, b->lane, ir_like(b->lane, lane));
        if (b->point_vars)
            points[i].own = ir_map_copy(s->module, &b->point_vars[i]);
    }
    if (!jam(&in, list, b->body, points, count))
        return NULL;
    /* Rows of an odd length are each aligned in their own way, but alike in all blocks. */
    ir_map multiples = {0};
    for (const block_side *side = b->rows.axis ? &b->rows : &b->lanes; side;
         side = side == &b->rows ? &b->lanes : NULL)
        ir_put(s->module, &multiples, side->first, ir_add(side->origin, ir_times(side->first, side->extent)));
    widen_accesses(s, list, &multiples);
    return is_interior(&in);
}

/* An instruction, and a pass through the cache for each line that a warp touches. A scattered store costs
 * more than a scattered load, whose other elements the cache keeps. */
static double access_cost(const ir_stmt *access, const block_side *lanes)
{
    enum {
        WORD = 4,
        SCATTERED = 8,
        GAPS = 4
    };
    ir_expr *stride = poly_fixed_stride(access->offset, lanes->first);
    double step = stride ? fabs((double)stride->value.i) * lanes->extent : INFINITY;
    double lines = fmin(fmax(fmax(step, ir_bytes(ir_access_type(access))) / WORD, 1), SCATTERED);
    bool leaves_gaps = ir_writes_memory(access) && step > ir_bytes(ir_access_type(access));
    return 1 + lines * (leaves_gaps ? GAPS : 1);
}

/* A compiler loads ahead of a loop what doesn't change in it, as far as its registers go. */
static bool is_loaded_ahead(const ir_stmt *loop, const ir_stmt *load, const ir_map *assigned)
{
    return load->kind == IR_LOAD && !ir_uses(load->offset, loop->var) && !ir_uses_any(load->offset, assigned);
}

static double cost_of_accesses(ir_list list, const block_side *lanes);

static double cost_of_loop(ir_stmt *loop, const block_side *lanes)
{
    enum {
        USUAL_TRIPS = 32,
        SPARE_REGISTER_BYTES = 320
    };
    ir_map assigned = ir_assigned_vars(loop->body);
    ir_list ahead = {0}, inside = {0};
    int bytes = 0;
    IR_EACH (stmt, loop->body) {
        bytes += is_loaded_ahead(loop, stmt, &assigned) ? ir_bytes(stmt->var->type) : 0;
        ir_append(is_loaded_ahead(loop, stmt, &assigned) && bytes <= SPARE_REGISTER_BYTES ? &ahead : &inside,
                  stmt);
    }
    ir_expr *trips = axis_of(loop).count;
    return cost_of_accesses(ahead, lanes) +
           (trips->op == IR_CONST ? (double)trips->value.i : USUAL_TRIPS) * cost_of_accesses(inside, lanes);
}

static double cost_of_accesses(ir_list list, const block_side *lanes)
{
    double cost = 0;
    IR_EACH (stmt, list) {
        if (ir_is_access(stmt) && stmt->array->space == IR_GLOBAL)
            cost += access_cost(stmt, lanes);
        cost += stmt->kind == IR_FOR
                    ? cost_of_loop(stmt, lanes)
                    : cost_of_accesses(stmt->body, lanes) + cost_of_accesses(stmt->otherwise, lanes);
    }
    return cost;
}

double plain_cost(ir_list body, ir_expr *counter)
{
    return cost_of_accesses(body, &(block_side){.extent = 1, .first = counter});
}

double block_cost(scheduler *s, const block *b)
{
    ir_list list = {0};
    if (!emit_side_by_side(s, &list, b))
        return INFINITY;
    return cost_of_accesses(list, &b->lanes) / (rows_of(b) * b->lanes.extent);
}

static bool is_at_boundary(const block_side *side, ir_expr *position)
{
    return ir_equals(
        ir_and(poly_simplify(ir_sub(position, side->origin)), ir_like(position, side->extent - 1)), 0);
}

/* Whether each block is all within the axis, or all outside. */
static bool is_even(const block_side *side)
{
    return !side->axis ||
           (is_at_boundary(side, side->axis->lower) && is_at_boundary(side, axis_upper(side->axis)));
}

/* Whether the points from `first` to `last` are within the axis, given what the block vouches for. */
static ir_expr *is_within(const block *b, const block_side *side, ir_expr *first, ir_expr *last)
{
    const axis *a = side->axis;
    ir_expr *within = is_at_boundary(side, a->lower) ? ir_bool(first->module, true) : ir_le(a->lower, first);
    return b->meets_nest && is_at_boundary(side, axis_upper(a)) ? within
                                                                : ir_and(within, ir_lt(last, axis_upper(a)));
}

static ir_expr *is_whole(const block *b, const block_side *side)
{
    return is_within(b, side, side->first, ir_plus(side->first, side->extent - 1));
}

/* Returns the body of a loop over those of a side's points that are within the axis. */
static ir_list *loop_over_side(ir_list *list, const block *b, const block_side *side, ir_map *counters)
{
    /* The body may pick registers by its lane. */
    bool is_named = b->lane && side == &b->lanes;
    ir_stmt *each =
        counted_loop(list, "point", ir_like(side->first, side->extent), is_named ? IR_UNROLL : IR_NO_UNROLL);
    if (is_named)
        ir_put(each->module, counters, b->lane, each->var);
    ir_expr *position = ir_add(side->first, ir_cast(IR_I64, each->var));
    bind_counter(counters, side->axis->counter, position);
    return only_if(&each->body, is_within(b, side, position, position));
}

ir_expr *emit_whole_block(scheduler *s, ir_list *list, const block *b)
{
    ir_list together = {0};
    ir_expr *is_right = emit_side_by_side(s, &together, b);
    if (!is_right)
        return ir_bool(s->module, false);
    bool is_always_right = ir_equals(is_right, 1) && is_even(&b->lanes) && is_even(&b->rows);
    is_right = ir_and(is_right, is_whole(b, &b->lanes));
    is_right = b->rows.axis ? ir_and(is_right, is_whole(b, &b->rows)) : is_right;
    if (!ir_equals(is_right, 0))
        ir_extend(only_if(list, is_right), together);
    return is_always_right ? ir_bool(s->module, true) : is_right;
}

void emit_block(scheduler *s, ir_list *list, const block *b)
{
    ir_expr *is_done = emit_whole_block(s, list, b);
    if (ir_equals(is_done, 1))
        return;
    if (is_done->op != IR_CONST)
        list = &ir_last(*list)->otherwise;
    ir_map counters = {0};
    if (b->rows.axis)
        list = loop_over_side(list, b, &b->rows, &counters);
    list = loop_over_side(list, b, &b->lanes, &counters);
    ir_clone(list, b->body, &counters);
}
