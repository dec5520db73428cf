#include "compiler/schedule/restructure/perfect_nest.h"

#include "compiler/analysis/polynomial.h"

/* Rows that are longer and fewer than this are better shared out element by element. */
enum {
    LONGEST_ROW = 8192,
    ROWS_FOR_EACH_UNIT = 4
};

static bool reduces(const restructurer *r, const ir_stmt *loop)
{
    return parallel_facts(r->facts, loop) && !is_plainly_parallel(r, loop);
}

static void classify(const restructurer *r, perfect_nest *n)
{
    if (!ir_has_loops(n->body))
        return;
    n->kind = NEST_PRODUCT;
    IR_EACH (loop, n->loops)
        if (is_product(r, loop, ir_last(n->loops)))
            return;
    IR_EACH (stmt, n->body)
        if (!n->row && reduces(r, stmt) && facts_of(r, stmt)->reductions.count)
            n->row = stmt;
    n->kind = n->row ? NEST_ROWS : NEST_HEAVY;
}

perfect_nest nest_at(const restructurer *r, ir_stmt *stmt)
{
    perfect_nest n = {.effects = effects_of(r->facts, ir_only(stmt))};
    for (; is_plainly_parallel(r, stmt) || reduces(r, stmt);
         stmt = stmt->body.count == 1 ? stmt->body.items[0] : NULL) {
        ir_append(&n.loops, stmt);
        n.body = stmt->body;
        n.reduces |= reduces(r, stmt);
    }
    classify(r, &n);
    return n;
}

ir_map counters_between(const perfect_nest *from, const perfect_nest *to)
{
    ir_map counters = {0};
    for (int i = 0; i < from->loops.count && i < to->loops.count; i++) {
        ir_expr *own = from->loops.items[i]->var;
        ir_put(own->module, &counters, own, ir_cast(own->type, to->loops.items[i]->var));
    }
    return counters;
}

/* `counters` leads from those around `b` to those around `a`. */
static bool have_same_bounds(const restructurer *r, const ir_stmt *a, const ir_stmt *b,
                             const ir_map *counters)
{
    for (int side = 0; side < 2; side++) {
        ir_expr *first = ir_cast(IR_I64, a->operands[side]);
        ir_expr *second = ir_cast(IR_I64, ir_substitute(b->operands[side], counters));
        if (first != second && !guess(r->known, ir_eq(first, second), false))
            return false;
    }
    return true;
}

/* An inner parallel loop that isn't the whole body is one that distribution would rather have alone. */
static bool hides_an_axis(const restructurer *r, const perfect_nest *n)
{
    IR_EACH_NESTED (stmt, n->body)
        if (is_wide(r, stmt))
            return true;
    return false;
}

static bool walks_along_memory(const ir_stmt *row, const ir_stmt *around)
{
    return traffic(row->body, row->var) < traffic(row->body, around->var);
}

/* Whether `pass`, which stands directly in `other_around`, is like the passes of `rows`. */
static bool is_like_row(const restructurer *r, const perfect_nest *rows, const ir_stmt *pass,
                        const ir_stmt *other_around, const ir_map *counters)
{
    return walks_along_memory(rows->row, ir_last(rows->loops)) == walks_along_memory(pass, other_around) &&
           have_same_bounds(r, rows->row, pass, counters);
}

/* The last loop of `light` becomes one more pass over each row. */
static bool may_become_pass(const restructurer *r, const perfect_nest *rows, const perfect_nest *light)
{
    int depth = rows->loops.count;
    if (rows->kind != NEST_ROWS || light->kind != NEST_LIGHT || light->loops.count != depth + 1)
        return false;
    ir_map counters = counters_between(light, rows);
    ir_stmt *pass = ir_last(light->loops), *around = light->loops.items[depth - 1];
    ir_expr *length = axis_of(pass).count, *count = ir_like(length, 1);
    IR_EACH (loop, rows->loops)
        count = ir_mul(count, axis_of(loop).count);
    ir_expr *enough = ir_like(count, (int64_t)ROWS_FOR_EACH_UNIT * r->options->target->compute_units);
    return walks_along_memory(pass, around) && is_like_row(r, rows, pass, around, &counters) &&
           guess(r->known, ir_or(ir_le(length, ir_like(length, LONGEST_ROW)), ir_le(enough, count)), false);
}

bool have_like_rows(const restructurer *r, const perfect_nest *a, const perfect_nest *b)
{
    ir_map counters = counters_between(b, a);
    return a->kind == NEST_ROWS && b->kind == NEST_ROWS && !a->reduces && !b->reduces &&
           !ir_are_copies(a->loops.items[0], b->loops.items[0]) &&
           is_like_row(r, a, b->row, ir_last(b->loops), &counters);
}

static bool kinds_agree(const restructurer *r, const perfect_nest *a, const perfect_nest *b)
{
    bool are_light = a->kind == NEST_LIGHT && b->kind == NEST_LIGHT;
    /* Distribution may have parted them, and had its reasons. */
    bool were_one = ir_are_copies(a->loops.items[0], b->loops.items[0]);
    if ((a->reduces || b->reduces) && (!are_light || were_one))
        return false;
    if (a->loops.count != b->loops.count)
        return !were_one && (may_become_pass(r, a, b) || may_become_pass(r, b, a));
    if (a->kind == NEST_LIGHT || b->kind == NEST_LIGHT) {
        const perfect_nest *other = a->kind == NEST_LIGHT ? b : a;
        return (other->kind == NEST_ROWS && !were_one) || !hides_an_axis(r, other);
    }
    return have_like_rows(r, a, b);
}

bool suit_each_other(const restructurer *r, const perfect_nest *a, const perfect_nest *b)
{
    if (!kinds_agree(r, a, b))
        return false;
    ir_map counters = counters_between(b, a);
    for (int i = 0; i < a->loops.count && i < b->loops.count; i++)
        if (!have_same_bounds(r, a->loops.items[i], b->loops.items[i], &counters))
            return false;
    return true;
}

/* From the counters of `from`, its row's included, to those of `to`. */
static ir_map counters_with_rows(const perfect_nest *from, const perfect_nest *to)
{
    perfect_nest whole[2] = {0};
    for (int i = 0; i < 2; i++) {
        const perfect_nest *n = i ? to : from;
        ir_extend(&whole[i].loops, n->loops);
        if (n->row)
            ir_append(&whole[i].loops, n->row);
    }
    return counters_between(&whole[0], &whole[1]);
}

bool share_data(const perfect_nest *a, const perfect_nest *b)
{
    bool may_be_siblings = !ir_are_copies(a->loops.items[0], b->loops.items[0]) &&
                           (a->kind == b->kind || a->loops.count != b->loops.count);
    ir_map counters = counters_with_rows(b, a);
    ir_list others = ir_flatten(b->body);
    IR_EACH_NESTED (first, a->body) {
        IR_EACH (second, others) {
            if (!first->array || first->array != second->array)
                continue;
            if (ir_writes_memory(first) || ir_writes_memory(second) || first->array->space == IR_PRIVATE)
                return true;
            if (may_be_siblings && ir_uses_any(second->offset, &counters) &&
                poly_simplify(first->offset) == poly_simplify(ir_substitute(second->offset, &counters)))
                return true;
        }
    }
    return false;
}
