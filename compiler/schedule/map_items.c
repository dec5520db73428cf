/* Any nest, on a GPU: work-items take its points in order of memory, one or a strip each. The grid is padded
 * to whole groups, so any size will do. With reductions, the grid only fills the device, and strides on. */
#include "compiler/schedule/partials.h"
#include "compiler/schedule/strip.h"

enum {
    GROUP_ITEMS = 256,
    SMALL_GROUP_ITEMS = 64,
    REDUCING_GROUP_ITEMS = 1024,
    REDUCING_GROUPS_PER_UNIT = 2
};

typedef struct mapping {
    const nest *nest;
    nest items; /* the same, with strips in place of the innermost axis */
    ir_expr *item_count;
    int lanes;
    int group_items;
} mapping;

static int choose_group_items(scheduler *s, const nest *n, ir_expr *items)
{
    /* A few long iterations should reach every compute unit. */
    bool is_long = ir_contains(n->body, IR_FOR) || ir_contains(n->body, IR_LOOP);
    ir_expr *are_few = ir_lt(items, ir_like(items, 2 * GROUP_ITEMS * (int64_t)s->target->compute_units));
    uint32_t group_items = is_long && guess(s->known, are_few, false) ? SMALL_GROUP_ITEMS : GROUP_ITEMS;
    /* The largest groups leave a work-item few registers. */
    if (n->reductions.count && !is_long && ir_flatten(n->body).count < 32)
        group_items = REDUCING_GROUP_ITEMS;
    uint64_t state_bytes = 16 * (uint64_t)n->reductions.count;
    while (group_items > 1 &&
           (group_items > s->target->max_group_items || group_items > s->target->max_local_size[0] ||
            group_items * state_bytes > s->target->local_memory_bytes))
        group_items /= 2;
    return (int)group_items;
}

/* Strips start at multiples of their length, as the elements of an aligned array do. */
static mapping plan_mapping(scheduler *s, const nest *n)
{
    const axis *inner = &n->axes[n->axis_count - 1];
    ir_expr *zero = ir_i64(s->module, 0);
    mapping m = {.nest = n, .items = *n, .lanes = choose_lanes(s, n->body, inner->counter, zero)};
    ir_expr *reach = ir_add(inner->count, ir_and(inner->lower, ir_like(zero, m.lanes - 1)));
    if (m.lanes > 1)
        m.items.axes[n->axis_count - 1] =
            (axis){.counter = ir_var(s->module, IR_I64, "strip"),
                   .lower = ir_binary(IR_SHR, inner->lower, ir_like(zero, __builtin_ctz(m.lanes))),
                   .count = divide_up(reach, ir_like(zero, m.lanes))};
    m.item_count = count_points(s, m.items.axes, n->axis_count);
    m.group_items = choose_group_items(s, n, m.item_count);
    return m;
}

static void emit_item(scheduler *s, const mapping *m, ir_list *list, ir_expr *item, const ir_map *lane_vars)
{
    int last = m->nest->axis_count - 1;
    /* Division is several times faster in 32 bits. */
    bool is_narrow = last > 0 && guess(s->known, ir_le(m->item_count, ir_like(item, UINT32_MAX)), false);
    locate_point(list, ir_cast(is_narrow ? IR_U32 : IR_U64, item), m->items.axes, last + 1);
    if (m->lanes == 1) {
        ir_extend(list, m->nest->body);
        return;
    }
    ir_expr *first = ir_let(list, "first", ir_times(m->items.axes[last].counter, m->lanes));
    emit_strip(s, list,
               &(strip){m->nest->body, &m->nest->axes[last], ir_like(item, 0), first, m->lanes,
                        ir_var(s->module, IR_I32, "lane"), lane_vars});
}

static ir_expr *global_item(const mapping *m)
{
    ir_module *module = m->item_count->module;
    return ir_add(ir_times(ir_position(module, IR_GROUP_ID, 0), m->group_items),
                  ir_position(module, IR_LOCAL_ID, 0));
}

static void emit_reducing(scheduler *s, const mapping *m, const partials *p, ir_expr *groups, ir_list *host)
{
    int64_t most_groups =
        (int64_t)s->target->compute_units * REDUCING_GROUPS_PER_UNIT * REDUCING_GROUP_ITEMS / m->group_items;
    groups = ir_min(groups, ir_like(groups, most_groups));
    ir_function *kernel = new_kernel(s, host, groups, m->group_items);
    ir_list *body = &kernel->body;
    ir_exprs states[WIDE_BYTES] = {p->state};
    ir_map lane_vars[WIDE_BYTES] = {0};
    for (int lane = 0; lane < m->lanes; lane++) {
        states[lane] = lane ? copy_state(p) : p->state;
        clear_state(p, body, states[lane]);
        for (int i = 0; i < p->state.count; i++)
            ir_put(s->module, &lane_vars[lane], p->state.items[i], states[lane].items[i]);
    }
    ir_list strides = {0};
    ir_stmt *items = ir_for(&strides, ir_var(s->module, IR_I64, "item"), global_item(m), m->item_count);
    items->step = ir_times(ir_position(s->module, IR_GROUP_COUNT, 0), m->group_items);
    emit_item(s, m, &items->body, items->var, lane_vars);
    /* A work-item whose guard fails must still reach the barriers. */
    catch_failures(s, body, strides);

    for (int lane = 1; lane < m->lanes; lane++)
        merge_state(p, body, p->state, states[lane]);
    merge_work_items(s->module, p, body, m->group_items);
    ir_stmt *is_first = ir_if(body, ir_eq(ir_position(s->module, IR_LOCAL_ID, 0), ir_like(groups, 0)));
    end_partials(s, p, &is_first->body, host, groups, most_groups);
}

void map_to_work_items(scheduler *s, nest *n, ir_list *host)
{
    share_bins(s, n, NULL, NULL);
    partials p = begin_partials(n, host);
    mapping m = plan_mapping(s, n);
    ir_expr *groups = divide_up(m.item_count, ir_like(m.item_count, m.group_items));
    if (p.state.count) {
        emit_reducing(s, &m, &p, groups, host);
    } else {
        ir_list *body = &new_kernel(s, host, groups, m.group_items)->body;
        ir_expr *item = ir_let(body, "item", global_item(&m));
        emit_item(s, &m, &ir_if(body, ir_lt(item, m.item_count))->body, item, NULL);
    }

    for (int i = 0; i < n->axis_count - 1; i++)
        note_axis(s, &n->axes[i], "across work-items");
    const char *width =
        m.lanes > 1 ? ir_format(s->module, ", %d iterations each, with wide accesses", m.lanes) : "";
    note_axis(s, &n->axes[n->axis_count - 1],
              ir_format(s->module, "along neighbouring work-items, %d to a group%s", m.group_items, width));
}
