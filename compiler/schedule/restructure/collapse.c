/* A batch of short matrices that lie end to end, each multiplied by the same one, is one tall matrix. As one
 * loop, its rows fill larger tiles. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/restructure/restructurer.h"

enum {
    TALL_ENOUGH = 512
};

bool lie_end_to_end(restructurer *r, const axis *outer, const axis *inner)
{
    if (ir_uses(inner->lower, outer->counter))
        return false;
    IR_EACH_NESTED (stmt, inner->loop->body) {
        IR_EACH_OPERAND (operand, stmt) {
            if (!ir_uses(*operand, outer->counter) && !ir_uses(*operand, inner->counter))
                continue;
            if (!ir_is_access(stmt) || operand != &stmt->offset)
                return false;
            ir_expr *far = poly_stride(*operand, outer->counter),
                    *near = poly_stride(*operand, inner->counter);
            if (!far || !near || !guess(r->known, ir_eq(far, ir_mul(near, inner->count)), false))
                return false;
        }
    }
    return true;
}

bool collapse_batch(restructurer *r, ir_stmt *loop, ir_list *out)
{
    ir_stmt *rows = ir_last(loop->body);
    if (loop->body.count != 1 || !is_plainly_parallel(r, loop) || !is_plainly_parallel(r, rows) ||
        !is_plainly_parallel(r, ir_last(rows->body)) || !is_product(r, rows, ir_last(rows->body)))
        return false;
    axis outer = axis_of(loop), inner = axis_of(rows);
    if (!is_known(r->known, outer.count) ||
        !guess(r->known, ir_lt(inner.count, ir_like(inner.count, TALL_ENOUGH)), false) ||
        !lie_end_to_end(r, &outer, &inner))
        return false;

    ir_map counters = {0};
    rows->var = ir_var(r->module, IR_I64, inner.counter->name);
    rows->step = ir_like(rows->var, 1);
    rows->lower = inner.lower;
    rows->upper = ir_add(inner.lower, ir_mul(outer.count, inner.count));
    bind_counter(&counters, outer.counter, outer.lower);
    bind_counter(&counters, inner.counter, rows->var);
    ir_rewrite(rows->body, &counters);
    absorb(rows, loop, "collapsed with");
    ir_append(out, rows);
    return true;
}
