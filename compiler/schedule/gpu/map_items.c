/* Any nest, on a GPU: work-items take its points in order of memory, one or a block each. The grid is padded
 * to whole groups, so any size will do. */
#include "compiler/schedule/gpu/items.h"
#include "compiler/schedule/gpu/nest_kernel.h"
#include "compiler/schedule/gpu/schedules.h"

enum {
    SMALL_GROUP_ITEMS = 64,
    LIGHT_STATEMENTS = 32,
    HEAVY_WORK = 400
};

/* Fewer groups have fewer results to merge, but the largest leave a work-item few registers. */
static int choose_gathering_group(scheduler *s, const nest *n)
{
    bool is_light = !ir_has_loops(n->body) && ir_flatten(n->body).count < LIGHT_STATEMENTS;
    return fit_group(s, turned(s, JIT_KNOB_GROUP, is_light ? LARGEST_GROUP_ITEMS : GROUP_ITEMS),
                     exchange_bytes(n->reductions));
}

/* A few long iterations should reach every compute unit. */
static int choose_group(scheduler *s, const items *all)
{
    ir_expr *are_few = ir_lt(ir_times(all->count, 4), resident_items(s));
    bool is_small = ir_has_loops(all->nest->body) && guess(s->known, are_few, false);
    return fit_group(s, turned(s, JIT_KNOB_GROUP, is_small ? SMALL_GROUP_ITEMS : GROUP_ITEMS), 0);
}

static void emit_strides(scheduler *s, ir_list *list, items *all, const partials *p, ir_expr *first, int step)
{
    clear_point_states(all, p, list);
    ir_list strides = {0};
    ir_stmt *each = ir_for(&strides, ir_var(s->module, IR_I64, "item"), first, all->count);
    each->step = ir_times(ir_position(s->module, IR_GROUP_COUNT, 0), step);
    emit_item(s, all, &each->body, each->var);
    /* A work-item whose guard fails must still reach the barriers. */
    catch_failures(s, list, strides);
    merge_point_states(all, p, list);
}

static void launch_items(scheduler *s, nest_kernel *k, items *all, int group_items)
{
    ir_list *body =
        launch_nest_kernel(s, k, group_items, divide_up(all->count, ir_like(all->count, group_items)));
    ir_expr *item = ir_let(body, "item",
                           ir_add(ir_times(ir_position(s->module, IR_GROUP_ID, 0), group_items),
                                  ir_position(s->module, IR_LOCAL_ID, 0)));
    if (k->strides)
        emit_strides(s, body, all, &k->partials, item, group_items);
    else
        emit_item(s, all, &ir_if(body, ir_lt(item, all->count))->body, item);
    end_nest_kernel(s, k);
}

void map_to_work_items(scheduler *s, nest *n, ir_list *host)
{
    int group_items = choose_gathering_group(s, n);
    nest_kernel k = begin_nest_kernel(s, n, host, group_items, group_items * exchange_bytes(n->reductions));
    items all =
        cut_into_items(s, n, choose_item_shape(s, n, ir_div(resident_items(s), ir_i64(s->module, 2))));
    if (!k.strides)
        group_items = choose_group(s, &all);
    /* A block at an edge runs its points in turn, and if they are heavy, all else waits for it. */
    nest edges = {0};
    ir_expr *is_heavy = ir_lt(ir_float(s->module, IR_F64, HEAVY_WORK), estimate_work(s, n->body));
    if (!k.strides && all.shape.is_block && guess(s->known, is_heavy, false))
        all.edges = &edges;
    launch_items(s, &k, &all, group_items);
    if (edges.axis_count) {
        items points = cut_into_items(s, &edges, single_points);
        launch_items(s, &k, &points, group_items);
    }
    note_axes(s, n, "across work-items",
              ir_format(s->module, "along neighbouring work-items, %d to a group%s%s%s", group_items,
                        describe_items(s, &all),
                        edges.axis_count ? "; the edges have a launch of their own" : "",
                        k.before.count ? "; bins in local memory" : ""));
}
