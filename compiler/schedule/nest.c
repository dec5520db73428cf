#include "compiler/schedule/nest.h"

ir_map varying_in(const nest *n)
{
    ir_map varying = ir_assigned_vars(n->body);
    for (int i = 0; i < n->axis_count; i++)
        ir_insert(n->axes[i].counter->module, &varying, n->axes[i].counter);
    return varying;
}

ir_expr *count_points(scheduler *s, const axis *axes, int count)
{
    ir_expr *points = ir_i64(s->module, 1);
    for (int i = 0; i < count; i++)
        points = ir_mul(points, axes[i].count);
    return points;
}

void locate_group(const scheduler *s, ir_list *list, const axis *axes, int count)
{
    ir_type index = s->target->max_groups[0] <= UINT32_MAX ? IR_U32 : IR_U64;
    locate_point(list, ir_cast(index, ir_position(s->module, IR_GROUP_ID, 0)), axes, count);
}

void note_axes(scheduler *s, const nest *n, const char *outer, const char *last)
{
    for (int i = 0; i < n->axis_count; i++)
        note_loop(s, n->axes[i].loop, i < n->axis_count - 1 ? outer : last);
}

ir_expr *number_of_point(const nest *n)
{
    ir_expr *number = ir_like(n->axes[0].count, 0);
    for (const axis *a = n->axes; a < n->axes + n->axis_count; a++)
        number = ir_add(ir_mul(number, a->count), ir_sub(ir_cast(IR_I64, a->counter), a->lower));
    return number;
}

ir_expr *estimate_points(scheduler *s, const nest *n)
{
    ir_expr *points = ir_substitute(count_points(s, n->axes, n->axis_count), &s->typical);
    if (!is_known(s->known, points))
        points = ir_i64(s->module, (int64_t)s->target->compute_units * s->target->max_group_items);
    return ir_cast(IR_F64, ir_max(points, ir_like(points, 1)));
}

/* Taking in an inner loop */

/* The list that ends in a loop, past statements that each of its iterations could repeat; or NULL. Their
 * variables are added to `assigned`. */
static ir_list *list_ending_in_loop(scheduler *s, ir_list *list, const ir_map *written, ir_map *assigned)
{
    for (int i = 0; i < list->count - 1; i++) {
        const ir_stmt *stmt = list->items[i];
        if (stmt->kind != IR_ASSIGN && !ir_is_steady_load(stmt, written) && !failure_of(s, stmt))
            return NULL;
        if (stmt->var)
            ir_insert(s->module, assigned, stmt->var);
    }
    ir_stmt *last = ir_last(*list);
    if (last && last->kind == IR_IF && !last->otherwise.count)
        return list_ending_in_loop(s, &last->body, written, assigned);
    return last && last->kind == IR_FOR ? list : NULL;
}

/* A triangle does, but not a narrow band. */
static bool fills_box(scheduler *s, ir_stmt *loop, ir_stmt *box)
{
    if (box->lower == loop->lower || box->upper == loop->upper)
        return true;
    ir_expr *is_filled = ir_le(axis_of(box).count, ir_times(axis_of(loop).count, 4));
    return guess_typical(s, is_filled, false);
}

static bool shares_reductions(const nest *n, const loop_facts *inner)
{
    int shared = 0;
    IR_EACH (own, inner->reductions)
        IR_EACH (outer, n->reductions)
            shared += own.var == outer.var;
    IR_EACH (own, inner->bins)
        IR_EACH (outer, n->bins)
            shared += own.array == outer.array;
    return shared == inner->reductions.count + inner->bins.count;
}

static bool take_inner_loop(scheduler *s, nest *n, const ir_map *written)
{
    ir_map assigned = {0};
    ir_list *list = n->axis_count < MAX_AXES ? list_ending_in_loop(s, &n->body, written, &assigned) : NULL;
    ir_stmt *loop = list ? ir_last(*list) : NULL;
    const loop_facts *facts = parallel_facts(s->facts, loop);
    if (!facts || !shares_reductions(n, facts))
        return false;
    ir_expr *runs = ir_and(ir_le(loop->lower, loop->var), ir_lt(loop->var, loop->upper));
    if (ir_uses_any(runs, &assigned) || ir_may_trap(runs))
        return false;
    IR_EACH (entry, ir_assigned_vars(loop->body).entries)
        if (ir_get(&assigned, entry.key))
            return false;

    IR_EACH (r, n->reductions)
        if (ir_get(&assigned, r.var))
            return false;

    ir_stmt box = *loop;
    box.lower = extreme_over(loop->lower, n->axes, n->axis_count, IR_MIN);
    box.upper = extreme_over(loop->upper, n->axes, n->axis_count, IR_MAX);
    bool is_box = box.lower == loop->lower && box.upper == loop->upper;
    /* A core does better with a loop of the true length, and with a short one unrolled. */
    bool is_short = ir_equals(ir_lt(ir_sub(loop->upper, loop->lower), ir_like(loop->var, 16)), 1) &&
                    !ir_has_loops(loop->body);
    if (is_short && !s->target->gpu_schedules && !facts->reductions.count && !facts->bins.count)
        note_loop(s, loop, "short, so left whole for the C compiler to vectorise");
    bool is_conditional = list != &n->body;
    bool suits_cores = !is_short && (is_box || ir_contains(loop->body, IR_FOR));
    if (!box.lower || !box.upper || (!s->target->gpu_schedules && !suits_cores) ||
        (is_conditional && !is_box) || !fills_box(s, loop, &box))
        return false;

    n->axes[n->axis_count] = axis_of(&box);
    n->axes[n->axis_count++].loop = loop;
    list->count--;
    ir_extend(is_box ? list : &ir_if(list, runs)->body, loop->body);
    return true;
}

/* Ordering the axes */

static void put_nearest_axis_last(nest *n)
{
    int last = n->axis_count - 1, best = last;
    for (int i = last - 1; i >= 0; i--)
        if (traffic(n->body, n->axes[i].counter) < traffic(n->body, n->axes[best].counter))
            best = i;
    axis nearest = n->axes[best];
    for (int i = best; i < last; i++)
        n->axes[i] = n->axes[i + 1];
    n->axes[last] = nearest;
}

nest form_nest(scheduler *s, ir_stmt *loop)
{
    ir_map written = ir_written_arrays(loop->body);
    const loop_facts *facts = ir_get(&s->facts->loops, loop);
    nest n = {.axes = {axis_of(loop)},
              .axis_count = 1,
              .body = loop->body,
              .reductions = facts->reductions,
              .bins = facts->bins};
    while (take_inner_loop(s, &n, &written))
        continue;
    if (!has_followers(n.reductions))
        put_nearest_axis_last(&n);
    return n;
}
