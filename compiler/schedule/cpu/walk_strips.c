/* A core that takes one column of a matrix at a time uses one element of each cache line. So it takes a strip
 * of columns through the rows together: the loop over the strip goes innermost, and the variables of each
 * point become small arrays. The points are independent, so any way of interleaving them will do. */
#include "compiler/schedule/cpu/map_cores.h"
#include "compiler/schedule/split_reduction.h"

enum {
    WIDEST_STRIP = 2048,
    NARROWEST_STRIP = 1024, /* a page of floats, which is as far as prefetchers look */
    LEAST_PIECE = 1 << 18,  /* elements that pay for a second launch */
    WHOLE_LINES = 16,
    FEWEST_ROWS = 32,
    MOST_VARIABLES = 8,
    ROWS_AT_ONCE = 8 /* prefetchers follow so many */
};

typedef struct striping {
    scheduler *scheduler;
    const nest *nest;
    const axis *columns;
    ir_expr *first, *width; /* of this strip, i64 */
    ir_map varying;         /* the variables that may differ between points */
    ir_exprs kept;          /* those that pass from one loop over the strip to another */
    ir_arrays arrays;
} striping;

/* Whether it is a loop, or a test around one, that all points go through alike. */
static bool is_common(const striping *t, ir_stmt *stmt)
{
    if ((stmt->kind != IR_FOR && stmt->kind != IR_IF) || !ir_contains(ir_only(stmt), IR_FOR))
        return false;
    IR_EACH_OPERAND (operand, stmt)
        if (ir_uses_any(*operand, &t->varying))
            return false;
    return true;
}

/* Whether the accesses that move with both lie closer together along the columns. */
static bool walks_down(const ir_stmt *loop, ir_expr *column)
{
    ir_list accesses = {0};
    IR_EACH_NESTED (stmt, loop->body)
        if (ir_is_access(stmt) && ir_uses(stmt->offset, loop->var) && ir_uses(stmt->offset, column))
            ir_append(&accesses, stmt);
    return traffic(accesses, column) < traffic(accesses, loop->var);
}

static bool walks_columns(scheduler *s, const striping *t, ir_list list)
{
    IR_EACH (stmt, list) {
        if (!is_common(t, stmt))
            continue;
        if (walks_columns(s, t, stmt->body))
            return true;
        if (stmt->kind != IR_FOR || ir_contains(stmt->body, IR_FOR) || !walks_down(stmt, t->columns->counter))
            continue;
        ir_expr *rows = ir_substitute(axis_of(stmt).count, &s->typical);
        if (guess(s->known, ir_le(ir_like(rows, FEWEST_ROWS), rows), true))
            return true;
    }
    return false;
}

/* The end of the statements from `begin` on that each point runs in one go. */
static int end_of_run(const striping *t, ir_list list, int begin)
{
    while (begin < list.count && !is_common(t, list.items[begin]))
        begin++;
    return begin;
}

static void find_kept(const striping *t, ir_list list, ir_map *kept)
{
    for (int begin = 0, end; begin < list.count; begin = end + 1) {
        end = end_of_run(t, list, begin);
        IR_EACH (entry, ir_exposed_vars(ir_slice(list, begin, end)).entries)
            if (ir_get(&t->varying, entry.key) && entry.key != t->columns->counter)
                ir_insert(t->columns->counter->module, kept, entry.key);
        if (end < list.count) {
            find_kept(t, list.items[end]->body, kept);
            find_kept(t, list.items[end]->otherwise, kept);
        }
    }
}

static void emit_run(const striping *t, ir_list run, ir_list *out)
{
    ir_expr *place = ir_sub(ir_cast(IR_I64, t->columns->counter), t->first);
    ir_map assigned = ir_assigned_vars(run);
    ir_list body = {0}, point = {0};
    ir_extend(&body, run);
    for (int i = 0; i < t->kept.count; i++)
        if (ir_get(&assigned, t->kept.items[i]))
            ir_store(&body, t->arrays.items[i], element_offset(place, t->kept.items[i]->type),
                     t->kept.items[i]);
    ir_map needed = ir_exposed_vars(body);
    for (int i = 0; i < t->kept.count; i++)
        if (ir_get(&needed, t->kept.items[i]))
            ir_load(&point, t->kept.items[i], t->arrays.items[i],
                    element_offset(place, t->kept.items[i]->type));
    ir_extend(&point, body);
    emit_row(t->scheduler, out, t->nest, point, t->first, ir_add(t->first, t->width), WIDEST_STRIP,
             (ir_list){0});
}

/* The points' variables stay in registers for a few rows. */
static void emit_slabs(const striping *t, const ir_stmt *loop, ir_list *out)
{
    portion slab =
        for_each_portion(out, ir_cast(IR_I64, loop->lower), ir_cast(IR_I64, loop->upper), ROWS_AT_ONCE);
    ir_list run = {0};
    ir_for(&run, loop->var, slab.first, ir_add(slab.first, slab.count))->body = loop->body;
    emit_run(t, run, slab.body);
}

static ir_list sink_columns(const striping *t, ir_list list)
{
    ir_list out = {0};
    for (int begin = 0, end; begin < list.count; begin = end + 1) {
        end = end_of_run(t, list, begin);
        if (begin < end)
            emit_run(t, ir_slice(list, begin, end), &out);
        if (end == list.count)
            break;
        ir_stmt *common = list.items[end];
        if (common->kind == IR_FOR && has_masks(t->scheduler) && is_plain_body(common->body)) {
            emit_slabs(t, common, &out);
            continue;
        }
        common->body = sink_columns(t, common->body);
        common->otherwise = sink_columns(t, common->otherwise);
        ir_append(&out, common);
    }
    return out;
}

/* As wide as leaves a strip for each core. */
static ir_expr *choose_width(scheduler *s, ir_list *host, const nest *n)
{
    ir_expr *one = ir_i64(s->module, 1), *columns = ir_max(last_axis(n)->count, one);
    ir_expr *cores = divide_up(ir_min(count_groups(s, host, n, s->target->vector_bytes / 4.0),
                                      ir_like(one, s->target->compute_units)),
                               ir_max(count_points(s, n->axes, n->axis_count - 1), one));
    ir_expr *strips = ir_mul(divide_up(columns, ir_times(cores, WIDEST_STRIP)), cores);
    return ir_times(divide_up(columns, ir_times(strips, WHOLE_LINES)), WHOLE_LINES);
}

static striping begin_striping(scheduler *s, const nest *n)
{
    striping t = {.scheduler = s, .nest = n, .columns = last_axis(n), .varying = assigned_data(n->body)};
    ir_insert(s->module, &t.varying, t.columns->counter);
    return t;
}

ir_stmt *find_narrow_walk(scheduler *s, const nest *n)
{
    int64_t cores = s->target->compute_units;
    striping t = begin_striping(s, n);
    IR_EACH (loop, n->body) {
        if (cores == 1 || n->reductions.count || !can_split(s, n, loop) ||
            !walks_columns(s, &t, ir_only(loop)))
            continue;
        ir_expr *points = count_points(s, n->axes, n->axis_count);
        ir_expr *rows = ir_substitute(axis_of(loop).count, &s->typical);
        ir_expr *is_narrow = ir_lt(points, ir_like(points, cores * NARROWEST_STRIP));
        ir_expr *is_tall = ir_and(ir_le(ir_like(rows, 2 * cores * FEWEST_ROWS), rows),
                                  ir_le(ir_like(rows, cores * LEAST_PIECE), ir_mul(rows, points)));
        return guess(s->known, ir_and(is_narrow, is_tall), false) ? loop : NULL;
    }
    return NULL;
}

bool walk_in_strips(scheduler *s, const nest *n, ir_list *host)
{
    int last = n->axis_count - 1;
    striping t = begin_striping(s, n);
    if (n->reductions.count || n->bins.count || ir_contains(n->body, IR_DECLARE) ||
        !walks_columns(s, &t, n->body))
        return false;
    ir_map kept = {0};
    find_kept(&t, n->body, &kept);
    if (kept.entries.count > MOST_VARIABLES)
        return false;
    IR_EACH (entry, kept.entries)
        IR_PUSH(s->module, &t.kept, entry.key);

    ir_expr *width = ir_let(host, "width", choose_width(s, host, n));
    nest strips = *n;
    strips.axes[last] = axis_of_tiles(t.columns, "strip", width);
    ir_list *body = &new_kernel(s, host, count_points(s, strips.axes, n->axis_count), 1)->body;
    locate_group(s, body, strips.axes, n->axis_count);
    ir_expr *start = ir_mul(strips.axes[last].counter, width);
    t.first = ir_let(body, "first", ir_add(t.columns->lower, start));
    t.width = ir_let(body, "columns", ir_min(ir_sub(t.columns->count, start), width));
    t.arrays = new_arrays_for(t.kept, body, IR_PRIVATE, WIDEST_STRIP);
    ir_extend(body, sink_columns(&t, n->body));

    note_axes(s, n, "shared among cores", "shared among cores, in strips that go through the rows together");
    return true;
}
