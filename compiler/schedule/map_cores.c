/* Any nest, on a CPU: each group takes one run of consecutive points, row by row. The inner loop is left for
 * the C compiler to vectorise. */
#include "compiler/schedule/partials.h"

/* Enough work to pay for waking a thread; and enough groups for uneven iterations to even out. */
enum {
    WORK_PER_GROUP = 20000,
    WORK_PER_COPY = 400000, /* of bins, which a group clears and merges */

    GROUPS_PER_CORE = 8,
    WHOLE_LINES = 16
};

static ir_expr *points_per_group(scheduler *s, const nest *n, ir_expr *points)
{
    ir_expr *work = ir_mul(ir_cast(IR_F64, points), estimate_work(s, n->body));
    uint32_t cores = s->target->compute_units;
    ir_expr *groups =
        ir_binary(IR_FMIN, ir_div(work, ir_like(work, n->bins.count ? WORK_PER_COPY : WORK_PER_GROUP)),
                  ir_like(work, cores > 1 ? cores * GROUPS_PER_CORE : 1));
    ir_expr *one = ir_like(points, 1),
            *each = ir_max(divide_up(points, ir_max(ir_cast(IR_I64, groups), one)), one);
    /* Long runs end where cache lines and vectors do. */
    ir_expr *rounded = ir_times(divide_up(each, ir_like(each, WHOLE_LINES)), WHOLE_LINES);
    return ir_select(ir_lt(each, ir_like(each, 8 * WHOLE_LINES)), each, rounded);
}

void map_to_cores(scheduler *s, nest *n, ir_list *host)
{
    partials p = begin_partials(n, host);
    int outer_axes = n->axis_count - 1;
    const axis *inner = &n->axes[outer_axes];
    ir_expr *points = count_points(s, n->axes, n->axis_count);
    ir_expr *each = ir_let(host, "each", points_per_group(s, n, points));
    ir_function *kernel = new_kernel(s, host, divide_up(points, each), 1);
    ir_list *body = &kernel->body;
    clear_state(&p, body, p.state);
    ir_list after = {0};
    share_bins(s, n, body, &after);

    ir_expr *begin = ir_let(body, "begin", ir_mul(ir_position(s->module, IR_GROUP_ID, 0), each));
    ir_expr *end = ir_let(body, "end", ir_min(ir_add(begin, each), points));
    if (outer_axes) {
        ir_stmt *rows = ir_for(body, ir_var(s->module, IR_I64, "row"), ir_div(begin, inner->count),
                               divide_up(end, inner->count));
        body = &rows->body;
        locate_point(body, rows->var, n->axes, outer_axes);
        ir_expr *start = ir_mul(rows->var, inner->count);
        begin = ir_max(ir_sub(begin, start), ir_like(begin, 0));
        end = ir_min(ir_sub(end, start), inner->count);
    }
    ir_stmt *row = ir_for(body, inner->counter, ir_add(inner->lower, begin), ir_add(inner->lower, end));
    row->body = n->body;
    bool is_plain = !n->bins.count && !ir_contains(n->body, IR_FOR) && !ir_contains(n->body, IR_LOOP) &&
                    !ir_contains(n->body, IR_DECLARE) && !ir_contains(n->body, IR_ATOMIC);
    row->hint = is_plain ? IR_VECTORISE : IR_NO_HINT;
    ir_extend(&kernel->body, after);
    if (p.state.count)
        end_partials(s, &p, &kernel->body, host, divide_up(points, each),
                     (int64_t)s->target->compute_units * GROUPS_PER_CORE);

    for (int i = 0; i < outer_axes; i++)
        note_axis(s, &n->axes[i], "shared among cores");
    note_axis(s, inner,
              is_plain ? "shared among cores, innermost, as a vector loop" : "shared among cores, innermost");
}
