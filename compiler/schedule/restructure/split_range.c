/* In d[i][j] = min(d[i][j], d[i][k] + d[k][j]), all rows read row k, and iteration i == k writes it. The
 * iterations before that one are parallel, and so are those after it. */
#include "compiler/schedule/restructure/restructurer.h"

static bool is_parallel_beside(restructurer *r, const ir_stmt *loop, ir_expr *pivot)
{
    ir_expr *first = loop->var, *second = twin_of(r->model, first);
    ir_expr *on_one_side = ir_or(ir_and(ir_lt(first, pivot), ir_lt(second, pivot)),
                                 ir_and(ir_lt(pivot, first), ir_lt(pivot, second)));
    return !may_meet(r->model, loop, loop->body, loop->body, ir_and(advances(r, loop), on_one_side));
}

static bool is_read_by_all(const ir_stmt *loop, ir_expr *pivot)
{
    ir_map written = ir_written_arrays(loop->body);
    IR_EACH_NESTED (stmt, loop->body)
        if (stmt->kind == IR_LOAD && ir_get(&written, stmt->array) && ir_uses(stmt->offset, pivot) &&
            !ir_uses(stmt->offset, loop->var))
            return true;
    return false;
}

static void split_at(ir_stmt *loop, ir_expr *pivot, ir_list *out)
{
    if (loop->lower != pivot)
        copy_loop(out, loop)->upper = ir_min(loop->upper, pivot);
    const ir_stmt *middle = copy_loop(&(ir_list){0}, loop);
    ir_clone(&ir_if(out, ir_and(ir_le(loop->lower, pivot), ir_lt(pivot, loop->upper)))->body, middle->body,
             ir_replacing(middle->var, pivot));
    copy_loop(out, loop)->lower =
        loop->lower == pivot ? ir_plus(pivot, 1) : ir_max(loop->lower, ir_plus(pivot, 1));
}

bool split_range(restructurer *r, ir_stmt *loop, ir_list *out)
{
    const loop_facts *facts = facts_of(r, loop);
    if (!facts->is_blocked_by_memory || facts->reductions.count || is_inside_parallel(r))
        return false;
    IR_EACH (outer, r->around) {
        if (outer->kind != IR_FOR || outer->var->type != loop->var->type ||
            !is_read_by_all(loop, outer->var) || !is_parallel_beside(r, loop, outer->var))
            continue;
        ir_note_change(loop,
                       ir_format(r->module, "split where its counter meets that of %s", name_of_loop(outer)));
        split_at(loop, outer->var, out);
        return true;
    }
    return false;
}
