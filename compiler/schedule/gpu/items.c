#include "compiler/schedule/gpu/items.h"

#include "compiler/analysis/polynomial.h"

enum {
    LIGHT_WORK = 24,
    MAX_POINTS = 16,
    MAX_REDUCING_POINTS = 8, /* unless they are all lanes */
    ROW_AXES = 2             /* how many are tried, from the last but one */
};

/* A larger block takes registers, so it must cost at most this share of the smaller one. */
static const double worthwhile = 0.88;

/* Lanes start at multiples of their number, as the elements of an aligned array do. */
static axis axis_of_blocks(const axis *a, ir_expr *origin, int extent)
{
    ir_expr *start = poly_simplify(ir_sub(a->lower, origin));
    return (axis){.counter = ir_var(origin->module, IR_I64, "block"),
                  .lower = ir_binary(IR_SHR, start, ir_like(start, __builtin_ctz(extent))),
                  .count = divide_up(ir_add(a->count, ir_and(start, ir_like(start, extent - 1))),
                                     ir_like(start, extent))};
}

static block block_of(const nest *n, item_shape shape)
{
    const axis *last = last_axis(n), *across = &n->axes[shape.row_axis];
    ir_module *module = last->lower->module;
    block b = {.body = shape.body.count ? shape.body : n->body,
               .lanes = {last, shape.lanes, ir_i64(module, 0), ir_var(module, IR_I64, "first")},
               .meets_nest = true};
    if (shape.rows > 1)
        b.rows = (block_side){across, shape.rows, across->lower, ir_var(module, IR_I64, "top")};
    return b;
}

items cut_into_items(scheduler *s, const nest *n, item_shape shape)
{
    items all = {.nest = n, .shape = shape};
    int last = n->axis_count - 1;
    for (int i = 0; i <= last; i++)
        all.grid[i] = n->axes[i];
    block b = block_of(n, shape);
    if (shape.is_block)
        all.grid[last] = axis_of_blocks(b.lanes.axis, b.lanes.origin, shape.lanes);
    if (b.rows.axis)
        all.grid[shape.row_axis] = axis_of_blocks(b.rows.axis, b.rows.origin, shape.rows);
    all.count = count_points(s, all.grid, n->axis_count);
    return all;
}

/* As many as make one wide access of the widest elements that lie along the axis. */
static int natural_lanes(const nest *n)
{
    int widest = 0;
    IR_EACH_NESTED (stmt, n->body) {
        if (!ir_is_access(stmt) || stmt->array->space != IR_GLOBAL)
            continue;
        ir_expr *stride = poly_fixed_stride(stmt->offset, last_axis(n)->counter);
        if (stride && !ir_equals(stride, 0) && ir_bytes(ir_access_type(stmt)) > widest)
            widest = ir_bytes(ir_access_type(stmt));
    }
    return widest ? WIDE_BYTES / widest : 1;
}

typedef struct search {
    scheduler *scheduler;
    const nest *nest;
    ir_expr *wanted;
    item_shape best;
    double least;
    ir_list body; /* as in a shape */
} search;

static double cost_of_shape(const search *q, item_shape shape)
{
    block b = block_of(q->nest, shape);
    return block_cost(q->scheduler, &b);
}

/* With few points, the time is that of one work-item, which had better have little to do. */
static bool leaves_enough(const search *q, item_shape shape)
{
    scheduler *s = q->scheduler;
    ir_expr *is_light = ir_lt(estimate_work(s, q->nest->body), ir_float(s->module, IR_F64, LIGHT_WORK));
    if (q->nest->axis_count == 1 && ir_equals(is_light, 1))
        return true;
    ir_expr *is_enough = ir_le(q->wanted, cut_into_items(s, q->nest, shape).count);
    return guess_typical(s, is_enough, shape.rows <= 4);
}

static bool try_shape(search *q, item_shape shape)
{
    double cost = cost_of_shape(q, shape);
    if (!(cost < q->least * worthwhile))
        return false;
    if (shape.lanes * shape.rows > 1 && !leaves_enough(q, shape))
        return false;
    q->best = shape;
    q->least = cost;
    return true;
}

/* Adds rows for as long as that pays. */
static search search_rows(search q, int lanes)
{
    int most = q.nest->reductions.count ? MAX_REDUCING_POINTS : MAX_POINTS, last = q.nest->axis_count - 1;
    /* Lanes may only pay together with rows, which can be aligned where a single one isn't. */
    try_shape(&q, (item_shape){lanes, 1, 0, q.body, true});
    /* A follower needs each work-item to take its points in the task's order. */
    if (has_followers(q.nest->reductions))
        return q;
    search best = q;
    for (int across = last - 1; across >= 0 && across >= last - ROW_AXES; across--) {
        search along = q;
        /* Two rows seldom save enough. */
        for (int rows = 2; rows * lanes <= most; rows *= 2)
            if (!try_shape(&along, (item_shape){lanes, rows, across, q.body, true}) && rows > 2)
                break;
        best = along.least < best.least ? along : best;
    }
    return best;
}

/* Only the inner loop over a large window is unrolled. If that one runs down the window, it loads what the
 * block's rows share. Returns nothing unless there is such a reduction. */
static ir_list with_window_turned(const scheduler *s, ir_list body)
{
    for (int i = 0; i < body.count; i++) {
        const ir_stmt *outer = body.items[i], *inner = outer->body.count == 1 ? outer->body.items[0] : NULL;
        const loop_facts *facts = parallel_facts(s->facts, outer);
        if (!facts || !parallel_facts(s->facts, inner) || has_followers(facts->reductions) ||
            ir_written_arrays(inner->body).entries.count || inner->lower->op != IR_CONST ||
            inner->upper->op != IR_CONST || ir_may_trap(ir_lt(outer->lower, outer->upper)))
            continue;
        ir_list list = {0};
        ir_extend(&list, ir_slice(body, 0, i));
        ir_stmt *first = ir_for(&list, inner->var, inner->lower, inner->upper);
        ir_for(&first->body, outer->var, outer->lower, outer->upper)->body = inner->body;
        ir_extend(&list, ir_slice(body, i + 1, body.count));
        return list;
    }
    return (ir_list){0};
}

item_shape choose_item_shape(scheduler *s, const nest *n, ir_expr *wanted)
{
    search q = {s, n, wanted, single_points, .least = plain_cost(n->body, last_axis(n)->counter)};
    if (!wanted)
        return try_shape(&q, (item_shape){1, 1, 0, q.body, true}) ? q.best : single_points;
    int lanes = natural_lanes(n);
    search narrow = search_rows(q, 1), wide = lanes > 1 ? search_rows(q, lanes) : q;
    /* Two points may still share what a loop loads, where more would not fit the registers. */
    if (lanes > 2 && wide.best.lanes == 1 && ir_has_loops(n->body))
        wide = search_rows(q, 2);
    search best = (wide.least <= narrow.least) != (turn_of(s, JIT_KNOB_WIDTH) != 0) ? wide : narrow;
    q.body = best.best.rows > 1 ? with_window_turned(s, n->body) : (ir_list){0};
    if (q.body.count) {
        search turned_window = search_rows(q, 1);
        best = turned_window.least < best.least * worthwhile ? turned_window : best;
    }
    item_shape shape = best.best;
    if (shape.rows > 1) {
        int rows = turned(s, JIT_KNOB_BLOCK, shape.rows);
        int most = MAX_BLOCK_POINTS / shape.lanes;
        shape.rows = rows < most ? rows : most;
    }
    return shape;
}

void locate_item(scheduler *s, const items *all, ir_list *list, ir_expr *item)
{
    int last = all->nest->axis_count - 1;
    /* Division is several times faster in 32 bits. */
    bool is_narrow = last > 0 && guess(s->known, ir_le(all->count, ir_like(item, UINT32_MAX)), false);
    locate_point(list, last ? ir_cast(is_narrow ? IR_U32 : IR_U64, item) : item, all->grid, last + 1);
}

/* Of the point that the counters stand at. */
static void locate_block(ir_list *list, const block_side *side)
{
    if (!side->axis)
        return;
    ir_expr *position = ir_sub(ir_cast(IR_I64, side->axis->counter), side->origin);
    ir_assign(list, side->first, ir_add(side->origin, ir_and(position, ir_like(position, -side->extent))));
}

void emit_item(scheduler *s, const items *all, ir_list *list, ir_expr *item)
{
    const nest *n = all->nest;
    int last = n->axis_count - 1;
    locate_item(s, all, list, item);
    if (!all->shape.is_block) {
        ir_map only_lane = {0};
        if (all->lane)
            ir_put(s->module, &only_lane, all->lane, ir_like(all->lane, 0));
        if (!last)
            bind_counter(&only_lane, n->axes[0].counter, ir_add(n->axes[0].lower, item));
        ir_clone(list, n->body, &only_lane);
        return;
    }
    block b = block_of(n, all->shape);
    b.lane = all->lane;
    b.point_vars = all->point_vars;
    ir_assign(list, b.lanes.first, ir_times(all->grid[last].counter, b.lanes.extent));
    if (b.rows.axis)
        ir_assign(list, b.rows.first,
                  ir_add(b.rows.origin, ir_times(all->grid[all->shape.row_axis].counter, b.rows.extent)));
    if (!all->edges) {
        emit_block(s, list, &b);
        return;
    }
    ir_expr *is_done = emit_whole_block(s, list, &b);
    if (ir_equals(is_done, 1))
        return;
    *all->edges = *n;
    list = &all->edges->body;
    *list = (ir_list){0};
    locate_block(list, &b.lanes);
    locate_block(list, &b.rows);
    ir_clone(only_if(list, ir_not(is_done)), n->body, NULL);
}

const char *describe_items(scheduler *s, const items *all)
{
    const char *lanes = "";
    if (all->shape.lanes > 1)
        lanes = ir_format(s->module, ", %d iterations each, with wide accesses", all->shape.lanes);
    if (all->shape.rows == 1)
        return lanes;
    return ir_format(s->module, "%s; %d rows share their loads in registers", lanes, all->shape.rows);
}

static ir_exprs state_of_point(const items *all, const partials *p, int point)
{
    ir_exprs state = {0};
    IR_EACH (var, p->state)
        IR_PUSH(var->module, &state, ir_get(&all->point_vars[point], var));
    return state;
}

void clear_point_states(items *all, const partials *p, ir_list *list)
{
    ir_module *module = all->count->module;
    int points = all->shape.lanes * all->shape.rows;
    all->point_vars = ir_alloc(module, points * sizeof(ir_map));
    for (int point = 0; point < points; point++) {
        ir_exprs state = point ? copy_state(p) : p->state;
        clear_state(p, list, state);
        for (int i = 0; i < state.count; i++)
            ir_put(module, &all->point_vars[point], p->state.items[i], state.items[i]);
    }
}

void merge_point_states(const items *all, const partials *p, ir_list *list)
{
    for (int point = 1; point < all->shape.lanes * all->shape.rows; point++)
        merge_state(p, list, p->state, state_of_point(all, p, point));
}
