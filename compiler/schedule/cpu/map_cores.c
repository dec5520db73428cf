/* Any nest, on a CPU: each group takes one run of consecutive points, row by row. */
#include "compiler/schedule/cpu/map_cores.h"

enum {
    LINE_POINTS = 16
};

ir_stmt *new_row(scheduler *s, ir_list *list, const nest *n, ir_list body, ir_expr *lower, ir_expr *upper)
{
    ir_stmt *row = ir_for(list, last_axis(n)->counter, lower, upper);
    row->body = body;
    ir_list moved = ir_only(list->items[--list->count]);
    move_guards(s, &moved);
    ir_extend(list, ir_slice(moved, 0, moved.count - 1));
    return row;
}

const char *emit_row(scheduler *s, ir_list *list, const nest *n, ir_list body, ir_expr *lower, ir_expr *upper,
                     double trips, ir_list streams)
{
    lane_loop l = {new_row(s, list, n, body, lower, upper), trips, NULL, n, streams};
    lane_plan plan = plan_lanes(s, &l);
    return emit_lanes(s, list, &l, &plan);
}

/* Runs end where bundles of `width` do. Long ones end where rows do, or at least cache lines. */
static ir_expr *unit_of_runs(scheduler *s, const nest *n, ir_expr *width)
{
    ir_expr *groups = ir_position(s->module, IR_GROUP_COUNT, 0);
    ir_expr *has_lines = ir_le(ir_times(groups, 8 * LINE_POINTS), count_points(s, n->axes, n->axis_count));
    ir_expr *unit = ir_select(has_lines, ir_max(width, ir_like(width, LINE_POINTS)), width);
    ir_expr *has_rows = ir_le(ir_times(groups, 2), count_points(s, n->axes, n->axis_count - 1));
    return n->axis_count > 1 ? ir_select(has_rows, last_axis(n)->count, unit) : unit;
}

/* Returns the list for each row of this group's run, and sets that row's i64 bounds. */
static ir_list *for_each_row(scheduler *s, ir_list *list, const nest *n, ir_expr *width, ir_expr *bounds[2])
{
    const axis *inner = last_axis(n);
    ir_expr *unit = ir_let(list, "unit", unit_of_runs(s, n, width)),
            *points = count_points(s, n->axes, n->axis_count);
    find_run(list, ir_let(list, "units", divide_up(points, unit)), bounds);
    ir_expr *begin = ir_let(list, "begin", ir_min(ir_mul(bounds[0], unit), points));
    ir_expr *end = ir_let(list, "end", ir_min(ir_mul(bounds[1], unit), points));
    if (n->axis_count > 1) {
        ir_stmt *rows = ir_for(list, ir_var(s->module, IR_I64, "row"), ir_div(begin, inner->count),
                               divide_up(end, inner->count));
        list = &rows->body;
        locate_point(list, rows->var, n->axes, n->axis_count - 1);
        ir_expr *start = ir_mul(rows->var, inner->count);
        begin = ir_max(ir_sub(begin, start), ir_like(begin, 0));
        end = ir_min(ir_sub(end, start), inner->count);
    }
    bounds[0] = ir_add(inner->lower, begin);
    bounds[1] = ir_add(inner->lower, end);
    return list;
}

/* The points of a row that one core gets. */
static double usual_row(scheduler *s, const nest *n)
{
    double row = usual_count(s, last_axis(n)->count);
    ir_expr *points = ir_substitute(count_points(s, n->axes, n->axis_count), &s->typical);
    double share = points->op == IR_CONST ? (double)points->value.i / s->target->compute_units : row;
    return share < row && !is_plain_body(n->body) ? share : row;
}

void map_to_cores(scheduler *s, nest *n, ir_list *host)
{
    partials p = begin_partials(n, host);
    ir_list body = {0}, after = {0};
    clear_state(&p, &body, p.state);
    ir_expr *width = ir_var(s->module, IR_I64, "width"), *bounds[2];
    ir_stmt *setting = ir_assign(&body, width, width); /* once the plan is known */
    binning updates = begin_updates(s, n, &body, &after);
    ir_list *row = for_each_row(s, &body, n, width, bounds);

    const char *how = emit_updates(s, row, n, &updates, bounds[0], bounds[1]);
    lane_plan plan = {.gain = 1};
    if (!how) {
        lane_loop l = {new_row(s, row, n, n->body, bounds[0], bounds[1]), usual_row(s, n), &p, n,
                       find_streams(s, n)};
        plan = plan_lanes(s, &l);
        how = emit_lanes(s, row, &l, &plan);
    }
    ir_extend(&body, after);

    ir_expr *points = count_points(s, n->axes, n->axis_count);
    setting->value = ir_like(points, plan.lanes ? plan.lanes * plan.vectors : 1);
    ir_stmt *launch =
        launch_runs(s, host, ir_min(count_groups(s, host, n, plan.gain), divide_up(points, setting->value)));
    launch->callee->body = body;
    if (p.state.count)
        end_partials(s, &p, &launch->callee->body, host, launch->groups[0], most_groups(s));

    note_axes(s, n, "shared among cores",
              ir_format(s->module, "shared among cores, innermost%s%s", how ? ", " : "", how ? how : ""));
}
