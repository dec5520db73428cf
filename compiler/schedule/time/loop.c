#include "compiler/schedule/time/loop.h"

#include "compiler/analysis/polynomial.h"

bool rely_on(time_loop *t, ir_expr *condition)
{
    const precondition *known = t->scheduler->known;
    if (!is_known(known, condition) || !glance(known, condition))
        return false;
    if (!ir_uses(t->applies, condition))
        t->applies = ir_and(t->applies, condition);
    return true;
}

static ir_expr *in_order(ir_expr *less, ir_expr *more)
{
    return ir_le(ir_like(less, 0), poly_simplify(ir_sub(more, less)));
}

bool rely_on_order(time_loop *t, ir_expr *less, ir_expr *more)
{
    return rely_on(t, in_order(less, more));
}

ir_expr *rely_on_extreme(time_loop *t, ir_op op, ir_expr *a, ir_expr *b)
{
    if (rely_on_order(t, a, b))
        return op == IR_MIN ? a : b;
    if (rely_on_order(t, b, a))
        return op == IR_MIN ? b : a;
    return ir_binary(op, a, b);
}

ir_expr *extent_of(const box *b, int dim)
{
    return poly_simplify(ir_sub(b->upper[dim], b->lower[dim]));
}

ir_expr *points_of(const time_loop *t, const box *b)
{
    ir_expr *points = ir_like(t->time, 1);
    for (int dim = 0; dim < t->rank; dim++)
        points = ir_mul(points, extent_of(b, dim));
    return points;
}

bool covers(time_loop *t, const box *outer, const box *inner)
{
    ir_expr *is_inside = ir_bool(t->scheduler->module, true);
    for (int dim = 0; dim < t->rank; dim++)
        is_inside = ir_and(is_inside, ir_and(in_order(outer->lower[dim], inner->lower[dim]),
                                             in_order(inner->upper[dim], outer->upper[dim])));
    return rely_on(t, is_inside);
}

bool are_apart(time_loop *t, const box *a, const box *b)
{
    for (int dim = 0; dim < t->rank; dim++)
        if (rely_on_order(t, a->upper[dim], b->lower[dim]) || rely_on_order(t, b->upper[dim], a->lower[dim]))
            return true;
    return false;
}

ir_expr *time_after(const time_loop *t, ir_expr *periods)
{
    return ir_add(t->time, ir_times(ir_cast(IR_I64, periods), t->period));
}

ir_stmt *for_each_pass(const time_loop *t, ir_list *host, ir_expr *periods, ir_expr *passes, ir_expr **taken)
{
    passes = ir_let(host, "passes", passes);
    ir_stmt *each = ir_for(host, ir_var(passes->module, IR_I64, "pass"), ir_like(passes, 0), passes);
    ir_expr *share = ir_div(periods, passes), *more = ir_rem(periods, passes);
    ir_expr *done = ir_add(ir_mul(each->var, share), ir_min(each->var, more));
    ir_assign(&each->body, t->time, ir_add(ir_cast(IR_I64, t->loop->lower), ir_times(done, t->period)));
    *taken = ir_let(&each->body, "periods", ir_add(share, ir_cast(IR_I64, ir_lt(each->var, more))));
    return each;
}
