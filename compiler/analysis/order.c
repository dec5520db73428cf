#include "compiler/analysis/order.h"

#include "compiler/analysis/model.h"

typedef IR_VECTOR(const model_access *) accesses;

ir_expr *twin_of(model *m, ir_expr *counter)
{
    if (!ir_get(&m->twins, counter))
        ir_put(counter->module, &m->twins, counter, ir_fresh(counter));
    return ir_get(&m->twins, counter);
}

static const model_loop *find_loop(const model *m, const ir_stmt *stmt)
{
    for (int i = 0; i < m->loops.count; i++)
        if (m->loops.items[i].stmt == stmt)
            return &m->loops.items[i];
    ir_fail(stmt->module, IR_INVALID, "a question about a loop that was not analysed");
}

static isl_set *points_where(solver *s, ir_expr *when)
{
    if (when->op == IR_CONST)
        return (when->value.u ? set_everything : set_nothing)(s);
    if (when->op == IR_AND || when->op == IR_OR)
        return (when->op == IR_AND ? set_and : set_or)(s, points_where(s, when->operands[0]),
                                                       points_where(s, when->operands[1]));
    ir_expr *a = ir_cast(IR_I64, when->operands[0]), *b = ir_cast(IR_I64, when->operands[1]);
    if (when->op == IR_NE)
        return set_or(s, set_le(s, ir_plus(a, 1), b), set_le(s, ir_plus(b, 1), a));
    return when->op == IR_EQ ? set_eq(s, a, b) : set_le(s, ir_plus(a, when->op == IR_LT), b);
}

static ir_expr *in_versions(const question *q, ir_expr *when)
{
    ir_map versions = {0};
    IR_EACH (loop, q->model->loops) {
        ir_expr *twin = ir_get(&q->model->twins, loop.stmt->var);
        ir_put(when->module, &versions, loop.stmt->var, loop.counter);
        if (twin)
            ir_put(when->module, &versions, twin, ir_substitute(loop.counter, &q->primes));
    }
    return ir_substitute(when, &versions);
}

/* Its statements, and the arrays that they declare. */
static ir_map contents_of(ir_list list)
{
    ir_map contents = {0};
    IR_EACH_NESTED (stmt, list)
        ir_insert(stmt->module, &contents, stmt->kind == IR_DECLARE ? (void *)stmt->array : stmt);
    return contents;
}

static accesses distinct_accesses(const model *m, const ir_map *own, const ir_map *other)
{
    accesses found = {0};
    for (int i = 0; i < m->accesses.count; i++) {
        const model_access *access = &m->accesses.items[i];
        const ir_array *array = access->stmt->array;
        bool is_new = ir_get(own, access->stmt) && !(ir_get(own, array) && ir_get(other, array));
        IR_EACH (earlier, found)
            is_new = is_new && !is_same_place(earlier, access);
        if (is_new)
            IR_PUSH(m->world.module, &found, access);
    }
    return found;
}

bool may_meet(model *m, const ir_stmt *loop, ir_list first, ir_list second, ir_expr *when)
{
    question q = question_about(m, find_loop(m, loop));
    q.pairs = solver_keep(q.solver, points_where(q.solver, in_versions(&q, when)));
    ir_map in_first = contents_of(first), in_second = contents_of(second);
    accesses later = distinct_accesses(m, &in_second, &in_first);
    IR_EACH (a, distinct_accesses(m, &in_first, &in_second))
        IR_EACH (b, later)
            if ((ir_writes_memory(a->stmt) || ir_writes_memory(b->stmt)) && !stay_apart(&q, a, b))
                return true;
    return false;
}

span span_of_access(const model *m, const ir_stmt *access)
{
    IR_EACH (a, m->accesses)
        if (a.stmt == access)
            return a.touched;
    return (span){0};
}

static span span_of_values(scope *s, ir_expr *a)
{
    precondition *known = s->world->known;
    range r = scope_range(s, a);
    bool is_bounded =
        r.lowest && is_known(known, r.lowest) && is_known(known, r.highest) && holds(known, r.occupied);
    return is_bounded ? (span){r.lowest, ir_plus(r.highest, 1)} : (span){0};
}

span span_of_counter(const model *m, const ir_stmt *loop)
{
    if (is_known(m->world.known, loop->lower) && is_known(m->world.known, loop->upper))
        return (span){ir_cast(IR_I64, loop->lower), ir_cast(IR_I64, loop->upper)};
    const model_loop *found = find_loop(m, loop);
    return span_of_values(found->scope, ir_cast(IR_I64, found->counter));
}

ir_expr *most_trips(const model *m, const ir_stmt *loop)
{
    const model_loop *found = find_loop(m, loop);
    ir_expr *lower = scope_value(found->scope, found->lower);
    return lower ? span_of_values(found->scope, ir_sub(ir_cast(IR_I64, found->counter), lower)).end : NULL;
}
