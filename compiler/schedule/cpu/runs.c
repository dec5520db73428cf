/* How many groups a nest is worth on a CPU, and what each of them takes. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/cpu/map_cores.h"

/* Work is in instructions. */
enum {
    LEAST_GROUPS = 5, /* work for fewer doesn't pay for waking any thread */
    WORK_PER_GROUP = 3000,
    WORK_PER_COPY = 400000, /* of bins, which a group clears and merges */
    WORK_PER_LINE = 50,     /* that comes from another core's cache */

    /* A core that helps with another's groups must fetch their data, so groups that are even only multiply
     * once they are this many times as long. */
    WORK_TO_SPARE = 16,
    GROUPS_PER_CORE = 8,
    UNEVEN_GROUPS_PER_CORE = 32,
};

static bool is_uneven(const scheduler *s, const nest *n)
{
    ir_map varying = varying_in(n);
    IR_EACH_NESTED (stmt, n->body) {
        bool is_skipped = stmt->kind == IR_IF && ir_contains(ir_only(stmt), IR_FOR);
        if (stmt->kind == IR_LOOP || is_skipped ||
            (stmt->kind == IR_FOR &&
             (escapes_of(s, stmt->body).count || ir_uses_any(ir_sub(stmt->upper, stmt->lower), &varying))))
            return true;
    }
    return false;
}

/* The cache lines that a point has to itself. */
static int own_lines(const nest *n)
{
    int lines = 0;
    IR_EACH (stmt, n->body) {
        ir_expr *stride = ir_is_access(stmt) ? poly_stride(stmt->offset, last_axis(n)->counter) : NULL;
        lines += stride && !is_within_line(stride);
    }
    return lines;
}

bool is_within_line(ir_expr *stride)
{
    return stride->op == IR_CONST && stride->value.i < LINE_BYTES && stride->value.i > -LINE_BYTES;
}

int most_groups(const scheduler *s)
{
    return (int)s->target->compute_units * UNEVEN_GROUPS_PER_CORE;
}

ir_expr *count_groups(scheduler *s, ir_list *host, const nest *n, double gain)
{
    ir_expr *points = count_points(s, n->axes, n->axis_count),
            *cores = ir_like(points, s->target->compute_units);
    if (ir_equals(cores, 1))
        return cores;
    ir_expr *work = ir_add(ir_div(estimate_work(s, n->body), ir_float(s->module, IR_F64, gain)),
                           ir_float(s->module, IR_F64, WORK_PER_LINE * own_lines(n)));
    ir_expr *share = ir_div(work, ir_like(work, n->bins.count ? WORK_PER_COPY : WORK_PER_GROUP));
    bool is_even = !is_uneven(s, n);
    ir_expr *most = ir_times(cores, is_even ? GROUPS_PER_CORE * WORK_TO_SPARE : UNEVEN_GROUPS_PER_CORE);
    ir_expr *groups = ir_let(
        host, "groups",
        ir_cast(IR_I64, ir_binary(IR_FMIN, ir_mul(ir_cast(IR_F64, points), share), ir_cast(IR_F64, most))));
    ir_expr *is_small = ir_lt(groups, ir_like(groups, n->bins.count ? 1 : LEAST_GROUPS));
    if (is_even)
        groups = ir_max(ir_min(groups, cores), ir_div(groups, ir_like(groups, WORK_TO_SPARE)));
    return ir_select(is_small, ir_like(groups, 1), groups);
}

ir_stmt *launch_runs(scheduler *s, ir_list *host, ir_expr *groups)
{
    ir_expr *cores = ir_like(groups, s->target->compute_units);
    groups = ir_let(host, "groups", groups);
    groups = ir_let(host, "groups",
                    ir_select(ir_lt(groups, cores), groups, ir_sub(groups, ir_rem(groups, cores))));
    new_kernel(s, host, groups, 1);
    return ir_last(*host);
}

void find_run(ir_list *list, ir_expr *count, ir_expr *bounds[2])
{
    ir_expr *group = ir_position(count->module, IR_GROUP_ID, 0),
            *groups = ir_position(count->module, IR_GROUP_COUNT, 0);
    ir_expr *each = ir_let(list, "each", ir_div(count, groups));
    ir_expr *more = ir_let(list, "more", ir_sub(count, ir_mul(each, groups)));
    for (int i = 0; i < 2; i++)
        bounds[i] = ir_let(list, i ? "end" : "begin",
                           ir_add(ir_mul(ir_plus(group, i), each), ir_min(ir_plus(group, i), more)));
}
