/* A rough count of operations, to tell work that is worth sharing out from work that isn't. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/scheduler.h"

enum {
    MATH_COST = 16,
    UNKNOWN_TRIPS = 32
};

static double cost_of(ir_expr *a)
{
    double cost = ir_is_slow_math(a) ? MATH_COST : a->count > 1;
    for (int i = 0; i < a->count; i++)
        cost += cost_of(a->operands[i]);
    return cost;
}

static ir_expr *estimate_trips(scheduler *s, const ir_stmt *loop)
{
    if (loop->kind == IR_FOR) {
        ir_expr *lower = ir_substitute(loop->lower, &s->typical),
                *upper = ir_substitute(loop->upper, &s->typical);
        if (is_known(s->known, lower) && is_known(s->known, upper)) {
            ir_put(s->module, &s->typical, loop->var,
                   ir_add(ir_div(lower, ir_like(lower, 2)), ir_div(upper, ir_like(upper, 2))));
            return ir_sub(ir_cast(IR_F64, ir_max(upper, lower)), ir_cast(IR_F64, lower));
        }
    }
    return ir_float(s->module, IR_F64, UNKNOWN_TRIPS);
}

ir_expr *estimate_walk(scheduler *s, const ir_stmt *loop, ir_expr *points)
{
    ir_expr *trips = estimate_trips(s, loop);
    if (ir_get(&s->typical, loop->var))
        return trips;
    ir_expr *length = poly_simplify(ir_trips(loop));
    if (is_known(s->known, length))
        return ir_cast(IR_F64, length);
    IR_EACH (stmt, loop->body) {
        const array_facts *facts = stmt->kind == IR_LOAD ? array_facts_of(s->facts, stmt->array) : NULL;
        if (facts && ir_uses(stmt->offset, loop->var) && is_known(s->known, facts->after))
            return ir_div(ir_cast(IR_F64, ir_div(facts->after, ir_like(length, ir_bytes(stmt->var->type)))),
                          points);
    }
    return trips;
}

ir_expr *estimate_work(scheduler *s, ir_list list)
{
    ir_expr *work = NULL;
    double fixed = 0;
    IR_EACH (stmt, list) {
        /* Offsets cost next to nothing once they are strength-reduced. */
        fixed += ir_is_access(stmt) + (stmt->value ? cost_of(stmt->value) : 0);
        ir_expr *trips = ir_is_loop(stmt) ? estimate_trips(s, stmt) : NULL;
        for (int side = 0; side < 2; side++) {
            ir_list inner = side ? stmt->otherwise : stmt->body;
            if (!inner.count)
                continue;
            ir_expr *more = trips ? ir_mul(trips, estimate_work(s, inner)) : estimate_work(s, inner);
            work = work ? ir_add(work, more) : more;
        }
    }
    return work ? ir_add(work, ir_float(s->module, IR_F64, fixed)) : ir_float(s->module, IR_F64, fixed);
}
