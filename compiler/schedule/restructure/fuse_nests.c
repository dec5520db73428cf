/* Joins parallel nests of one shape that pass elements to each other or read the same ones: a producer and
 * its consumer, a map and a reduction, a product and the loops that clear and scale its result. The elements
 * then pass in registers, and a row of temporaries shrinks to a variable. What stands between the nests moves
 * before or after them. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/restructure/perfect_nest.h"

/* A larger body would run out of registers, and a core can prefetch only so many streams. */
enum {
    MAX_STATEMENTS = 256,
    MAX_ARRAYS = 32,
    MAX_STATEMENTS_PASSED = 32
};

typedef struct group {
    perfect_nests members;
    int host; /* the member whose loops remain, and whose schedule they get */
    int statements;
    effects effects;
    ir_list before, after; /* what has made way */
    effects of_after;
} group;

static bool is_vouched_for(const perfect_nest *n)
{
    IR_EACH (loop, n->loops)
        if (loop->mark == IR_MARK_INDEPENDENT)
            return true;
    return false;
}

/* Whether they only meet at the same point of the loops that they would share. */
static bool stay_parallel(restructurer *r, const perfect_nest *a, const perfect_nest *b)
{
    /* The user's word for one loop must not come to cover the other's bins. */
    if ((a->reduces && is_vouched_for(b)) || (b->reduces && is_vouched_for(a)))
        return false;
    if (!clash_in_memory(&a->effects, &b->effects))
        return true;
    ir_expr *elsewhere = ir_bool(r->module, false);
    for (int i = 0; i < a->loops.count && i < b->loops.count; i++)
        elsewhere = ir_or(elsewhere, ir_ne(ir_cast(IR_I64, a->loops.items[i]->var),
                                           ir_cast(IR_I64, twin_of(r->model, b->loops.items[i]->var))));
    return !may_meet(r->model, b->loops.items[0], a->body, b->body, elsewhere);
}

static bool has_room(const group *g, const perfect_nest *next)
{
    ir_map arrays = {0};
    const ir_map *sets[] = {&g->effects.read_arrays, &g->effects.written_arrays, &next->effects.read_arrays,
                            &next->effects.written_arrays};
    for (int i = 0; i < 4; i++)
        IR_EACH (entry, sets[i]->entries)
            ir_insert(next->loops.items[0]->module, &arrays, entry.key);
    return arrays.entries.count <= MAX_ARRAYS &&
           g->statements + ir_flatten(next->body).count <= MAX_STATEMENTS;
}

static bool may_add(restructurer *r, const group *g, const perfect_nest *next)
{
    if (!next->loops.count || clash_beside_memory(&g->effects, &next->effects) ||
        !may_change_places(&g->of_after, &next->effects) || !has_room(g, next))
        return false;
    perfect_nest whole = g->members.items[g->host];
    bool gains = false;
    IR_EACH (member, g->members) {
        whole.reduces |= member.reduces;
        gains = gains || share_data(&member, next);
    }
    if (!gains || !suit_each_other(r, &whole, next))
        return false;
    IR_EACH (member, g->members)
        if (!stay_parallel(r, &member, next))
            return false;
    return true;
}

static void add(restructurer *r, group *g, perfect_nest next)
{
    IR_PUSH(r->module, &g->members, next);
    const perfect_nest *host = &g->members.items[g->host];
    if (host->kind == NEST_LIGHT && (next.kind != NEST_LIGHT || !host->loops.items[0]->at.file))
        g->host = g->members.count - 1;
    g->statements += ir_flatten(next.body).count;
    add_effects(r->facts, &g->effects, ir_only(next.loops.items[0]));
}

static void make_way(restructurer *r, group *g, ir_stmt *stmt, const effects *own)
{
    if (may_change_places(own, &g->effects) && may_change_places(own, &g->of_after)) {
        ir_append(&g->before, stmt);
        return;
    }
    ir_append(&g->after, stmt);
    add_effects(r->facts, &g->of_after, ir_only(stmt));
}

/* Takes what it can of `rest` into the group, and returns how many of those statements that has moved. */
static int gather(restructurer *r, group *g, ir_list rest)
{
    int taken = 0, before = 0, after = 0;
    for (int i = 0; i < rest.count && i < taken + MAX_STATEMENTS_PASSED; i++) {
        perfect_nest next = nest_at(r, rest.items[i]);
        if (!may_add(r, g, &next)) {
            make_way(r, g, rest.items[i], &next.effects);
            continue;
        }
        add(r, g, next);
        taken = i + 1;
        before = g->before.count;
        after = g->after.count;
    }
    g->before.count = before;
    g->after.count = after;
    return taken;
}

static ir_stmt *fuse(restructurer *r, const group *g)
{
    const perfect_nest *host = &g->members.items[g->host];
    int depth = host->loops.count;
    ir_list body = {0};
    IR_EACH (member, g->members) {
        ir_map counters = counters_between(&member, host);
        ir_clone(&body, member.loops.items[depth - 1]->body, &counters);
        for (int i = 0; i < depth && member.loops.items != host->loops.items; i++)
            absorb(host->loops.items[i], member.loops.items[i], "fused with");
    }
    /* A load finds the value of a store by its offset, so equal ones must be spelt alike. */
    IR_EACH_NESTED (stmt, body)
        if (ir_is_access(stmt))
            stmt->offset = poly_simplify(stmt->offset);
    ir_last(host->loops)->body = body;
    declare_apart(r, body);
    return host->loops.items[0];
}

bool fuse_nests(restructurer *r, ir_list *list)
{
    ir_list out = {0}, work = {0};
    ir_extend(&work, *list);
    for (int next = 0; next < work.count;) {
        ir_stmt *first = work.items[next++];
        group g = {0};
        int taken = 0;
        if (parallel_facts(r->facts, first) && next < work.count) {
            add(r, &g, nest_at(r, first));
            taken = gather(r, &g, ir_slice(work, next, work.count));
        }
        ir_extend(&out, g.before);
        ir_append(&out, taken ? fuse(r, &g) : first);
        /* What waited may start a group of its own. */
        next += taken - g.after.count;
        for (int i = 0; i < g.after.count; i++)
            work.items[next + i] = g.after.items[i];
    }
    bool changed = out.count < list->count;
    *list = out;
    return changed;
}
