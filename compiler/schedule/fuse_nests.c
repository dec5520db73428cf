/* Joins neighbouring parallel nests of one shape that pass elements to each other, such as a product and the
 * loops that clear and scale its result. The elements then pass in registers, and a row of temporaries
 * shrinks to a variable. */
#include "compiler/schedule/restructurer.h"

/* Parallel loops, each the whole body of the one before. */
typedef struct perfect_nest {
    ir_list loops;
    ir_list body;
    bool is_heavy; /* it holds further loops, so the others join it */
} perfect_nest;
typedef IR_VECTOR(perfect_nest) perfect_nests;

static perfect_nest nest_at(const restructurer *r, ir_stmt *stmt)
{
    perfect_nest n = {0};
    for (; is_plainly_parallel(r, stmt); stmt = stmt->body.count == 1 ? stmt->body.items[0] : NULL) {
        ir_append(&n.loops, stmt);
        n.body = stmt->body;
    }
    n.is_heavy = ir_contains(n.body, IR_FOR) || ir_contains(n.body, IR_LOOP);
    return n;
}

/* From the counters of one nest to those of another. */
static ir_map counters_between(const perfect_nest *from, const perfect_nest *to)
{
    ir_map counters = {0};
    for (int i = 0; i < from->loops.count; i++) {
        ir_expr *own = from->loops.items[i]->var;
        ir_put(own->module, &counters, own, ir_cast(own->type, to->loops.items[i]->var));
    }
    return counters;
}

static bool has_same_shape(const restructurer *r, const perfect_nest *a, const perfect_nest *b)
{
    ir_map counters = counters_between(b, a);
    for (int i = 0; i < a->loops.count; i++) {
        for (int side = 0; side < 2; side++) {
            ir_expr *first = ir_cast(IR_I64, a->loops.items[i]->operands[side]);
            ir_expr *second = ir_cast(IR_I64, ir_substitute(b->loops.items[i]->operands[side], &counters));
            if (first != second && !guess(r->known, ir_eq(first, second), false))
                return false;
        }
    }
    return true;
}

static bool share_an_array(ir_list a, ir_list b)
{
    ir_list others = ir_flatten(b);
    IR_EACH_NESTED (first, a)
        IR_EACH (second, others)
            if (first->array && first->array == second->array &&
                (ir_writes_memory(first) || ir_writes_memory(second) || first->array->space == IR_PRIVATE))
                return true;
    return false;
}

/* An inner parallel loop that isn't the whole body is one that distribution would rather have alone. */
static bool hides_an_axis(const restructurer *r, const perfect_nest *n)
{
    IR_EACH_NESTED (stmt, n->body)
        if (is_wide(r, stmt))
            return true;
    return false;
}

/* Whether they only meet at the same point. */
static bool stay_parallel(restructurer *r, const perfect_nest *a, const perfect_nest *b)
{
    ir_expr *elsewhere = ir_bool(r->module, false);
    for (int i = 0; i < a->loops.count; i++)
        elsewhere = ir_or(elsewhere, ir_ne(ir_cast(IR_I64, a->loops.items[i]->var),
                                           ir_cast(IR_I64, twin_of(r->model, b->loops.items[i]->var))));
    return !may_meet(r->model, b->loops.items[0], a->body, b->body, elsewhere);
}

static bool may_add(restructurer *r, perfect_nests group, const perfect_nest *next)
{
    bool is_related = false;
    IR_EACH (member, group) {
        if (member.loops.count != next->loops.count || (member.is_heavy && next->is_heavy))
            return false;
        is_related = is_related || share_an_array(member.body, next->body);
    }
    if (!is_related || hides_an_axis(r, group.items) || hides_an_axis(r, next) ||
        !has_same_shape(r, group.items, next))
        return false;
    IR_EACH (member, group)
        if (!stay_parallel(r, &member, next))
            return false;
    return true;
}

static ir_stmt *fuse(perfect_nests group)
{
    const perfect_nest *host = group.items;
    for (int i = 1; i < group.count; i++)
        host = group.items[i].is_heavy || (!host->is_heavy && !host->loops.items[0]->at.file)
                   ? &group.items[i]
                   : host;
    ir_list body = {0};
    IR_EACH (member, group) {
        ir_map counters = counters_between(&member, host);
        ir_clone(&body, member.body, &counters);
        for (int i = 0; i < member.loops.count && member.loops.items != host->loops.items; i++)
            absorb(host->loops.items[i], member.loops.items[i], "fused with");
    }
    last_of(host->loops)->body = body;
    return host->loops.items[0];
}

/* Whether a statement that follows the nests could as well stand before them. */
static bool may_overtake(ir_stmt *stmt, ir_list nests)
{
    ir_map written = ir_written_arrays(nests), read = ir_read_vars(nests), assigned = ir_assigned_vars(nests);
    return stmt->kind == IR_DECLARE || ((stmt->kind == IR_ASSIGN || ir_is_steady_load(stmt, &written)) &&
                                        !ir_get(&read, stmt->var) && !ir_get(&assigned, stmt->var));
}

bool fuse_nests(restructurer *r, ir_list *list)
{
    ir_list out = {0};
    for (int first = 0, end; first < list->count; first = end) {
        end = first + 1;
        perfect_nests group = {0};
        IR_PUSH(r->module, &group, nest_at(r, list->items[first]));
        ir_list nests = ir_only(list->items[first]);
        for (int i = end; i < list->count && group.items->loops.count; i++) {
            if (list->items[i]->kind != IR_FOR && may_overtake(list->items[i], nests))
                continue;
            perfect_nest next = nest_at(r, list->items[i]);
            if (!may_add(r, group, &next))
                break;
            IR_PUSH(r->module, &group, next);
            ir_append(&nests, list->items[i]);
            ir_extend(&out, ir_slice(*list, end, i));
            end = i + 1;
        }
        ir_append(&out, group.count > 1 ? fuse(group) : list->items[first]);
    }
    bool changed = out.count < list->count;
    *list = out;
    return changed;
}
