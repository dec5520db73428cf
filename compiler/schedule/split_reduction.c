#include "compiler/schedule/split_reduction.h"

#include "compiler/schedule/partials.h"

/* Both nests run what stands before the loop. A nest of pieces is not split again: its first loop has no
 * source location. */
bool can_split(scheduler *s, const nest *n, const ir_stmt *loop)
{
    const loop_facts *facts = parallel_facts(s->facts, loop);
    int position = ir_index_of(n->body, loop);
    if (position < 0 || !facts || !facts->reductions.count || has_followers(facts->reductions) ||
        facts->bins.count || n->bins.count || !n->axes[0].loop->at.file || n->axis_count == MAX_AXES ||
        !is_known(s->known, count_points(s, n->axes, n->axis_count)))
        return false;
    ir_list shared = ir_slice(n->body, 0, position + 1);
    ir_map written = ir_written_arrays(shared), assigned = ir_assigned_vars(shared);
    IR_EACH (r, n->reductions)
        if (ir_get(&assigned, r.var))
            return false;
    IR_EACH_NESTED (stmt, ir_slice(n->body, 0, position))
        if (stmt->kind == IR_DECLARE || (ir_is_access(stmt) && !ir_is_steady_load(stmt, &written)))
            return false;
    return true;
}

/* Pieces start at multiples of this, as wide accesses do. */
enum {
    RUN = 16
};

static void confine_to_piece(scheduler *s, ir_stmt *loop, ir_expr *piece, int pieces)
{
    axis whole = axis_of(loop);
    ir_expr *length = ir_times(divide_up(whole.count, ir_like(whole.count, (int64_t)pieces * RUN)), RUN);
    ir_expr *start = ir_mul(ir_cast(IR_I64, piece), length), *end = ir_add(start, length);
    loop->lower = ir_cast(loop->var->type, ir_add(whole.lower, ir_min(start, whole.count)));
    loop->upper = ir_cast(loop->var->type, ir_add(whole.lower, ir_min(end, whole.count)));
    ir_put(s->module, &s->typical, piece, ir_like(piece, 0));
}

void split_reduction(scheduler *s, const nest *n, ir_stmt *loop, int count, nest halves[2])
{
    const loop_facts *facts = ir_get(&s->facts->loops, loop);
    int position = ir_index_of(n->body, loop);
    nest *first = &halves[0], *second = &halves[1];
    *second = *n;
    second->body = (ir_list){0};
    ir_extend(&second->body, ir_slice(n->body, 0, position));
    partials p = begin_partials(&(nest){.reductions = facts->reductions}, &second->body);

    ir_stmt *pieces = counted_loop(&second->body, "piece", ir_i64(s->module, count), IR_NO_HINT);
    *first = (nest){.axes = {axis_of(pieces)}, .axis_count = n->axis_count + 1};
    ir_expr *piece = first->axes[0].counter = ir_var(s->module, IR_I32, "piece");
    for (int i = 0; i < n->axis_count; i++)
        first->axes[i + 1] = n->axes[i];
    ir_clone(&first->body, ir_slice(second->body, 0, second->body.count - 1), NULL);
    clear_state(&p, &first->body, p.state);
    confine_to_piece(s, loop, piece, count);
    ir_append(&first->body, loop);
    ir_expr *place = number_of_point(first);
    ir_arrays results =
        store_partials(s, &p, &first->body, place, count_points(s, first->axes, first->axis_count));

    merge_stored(&p, &pieces->body, results, ir_replace(place, piece, pieces->var));
    ir_put(s->module, &s->facts->loops, pieces, facts);
    ir_extend(&second->body, ir_slice(n->body, position + 1, n->body.count));
}
