/* Leaves the value form. Variables that are copied into each other become one wherever their values are never
 * needed together, so that a sum is one variable through a whole nest of loops and branches. */
#include <string.h>

#include "compiler/normalise/pass.h"

enum {
    /* The table of conflicts grows with its square. Further variables keep their copies. */
    MAX_CANDIDATES = 4096,
    WORD_BITS = 64,
};

typedef uint64_t *bits;

typedef struct candidate {
    ir_expr *var;
    int number;
    bits conflicts;
    struct candidate *merged_into;
} candidate;

typedef struct coalescer {
    ir_module *module;
    ir_map candidates; /* by variable */
    int words;
    ir_map live_at; /* the end of a BLOCK, or the head of a loop */
    ir_map dead;    /* assignments */
    bits
        in_bounds; /* of the loops around the place that is being traced, whose bodies must not assign them */
    bool grew;
} coalescer;

static bits new_bits(const coalescer *c)
{
    return ir_alloc(c->module, c->words * sizeof(uint64_t));
}

static bits copy_bits(const coalescer *c, bits to, const uint64_t *from)
{
    return memcpy(to, from, c->words * sizeof *to);
}

static bool add_bits(const coalescer *c, bits to, const uint64_t *more)
{
    bool grew = false;
    for (int i = 0; i < c->words; i++) {
        grew |= (more[i] & ~to[i]) != 0;
        to[i] |= more[i];
    }
    return grew;
}

static bool has_bit(const uint64_t *set, const candidate *x)
{
    return set[x->number / WORD_BITS] >> (x->number % WORD_BITS) & 1;
}

static void put_bit(bits set, const candidate *x, bool value)
{
    if (x && has_bit(set, x) != value)
        set[x->number / WORD_BITS] ^= (uint64_t)1 << (x->number % WORD_BITS);
}

static candidate *candidate_of(const coalescer *c, ir_expr *a)
{
    return a && a->op == IR_VAR ? ir_get(&c->candidates, a) : NULL;
}

static void add_reads(const coalescer *c, ir_expr *a, bits live)
{
    put_bit(live, candidate_of(c, a), true);
    for (int i = 0; i < a->count; i++)
        add_reads(c, a->operands[i], live);
}

static bits live_at(coalescer *c, const ir_stmt *stmt)
{
    if (!ir_get(&c->live_at, stmt))
        ir_put(c->module, &c->live_at, stmt, new_bits(c));
    return ir_get(&c->live_at, stmt);
}

static void trace_list(coalescer *c, ir_list list, bits live);

static void trace_loop(coalescer *c, ir_stmt *loop, bits live)
{
    bits head = live_at(c, loop);
    bits outer = c->in_bounds;
    c->in_bounds = new_bits(c);
    IR_EACH_OPERAND (bound, loop)
        add_reads(c, *bound, c->in_bounds);
    add_bits(c, head, c->in_bounds);
    add_bits(c, c->in_bounds, outer);
    if (loop->kind == IR_FOR)
        add_bits(c, head, live);
    trace_list(c, loop->body, copy_bits(c, live, head));
    c->grew |= add_bits(c, head, live);
    copy_bits(c, live, head);
    c->in_bounds = outer;
}

/* Returns whether the statement does anything. */
static bool trace_definition(coalescer *c, ir_stmt *stmt, bits live)
{
    candidate *defined = candidate_of(c, stmt->var);
    if (!defined)
        return true;
    bool is_dead = stmt->kind == IR_ASSIGN && !has_bit(live, defined);
    ir_put(c->module, &c->dead, stmt, is_dead ? stmt : NULL);
    if (is_dead)
        return false;
    put_bit(live, defined, false);
    put_bit(live, stmt->kind == IR_ASSIGN ? candidate_of(c, stmt->value) : NULL, false);
    add_bits(c, defined->conflicts, live);
    add_bits(c, defined->conflicts, c->in_bounds);
    return true;
}

/* Takes `live` from the end of the list to its start. */
static void trace_list(coalescer *c, ir_list list, bits live)
{
    for (int i = list.count - 1; i >= 0; i--) {
        ir_stmt *stmt = list.items[i];
        if (ir_is_loop(stmt)) {
            trace_loop(c, stmt, live);
        } else if (stmt->kind == IR_EXIT) {
            copy_bits(c, live, live_at(c, stmt->target));
        } else if (stmt->kind == IR_BLOCK) {
            copy_bits(c, live_at(c, stmt), live);
            trace_list(c, stmt->body, live);
        } else if (stmt->kind == IR_IF) {
            bits other = copy_bits(c, live_at(c, stmt), live);
            trace_list(c, stmt->body, live);
            trace_list(c, stmt->otherwise, other);
            add_bits(c, live, other);
            add_reads(c, stmt->condition, live);
        } else if (trace_definition(c, stmt, live)) {
            IR_EACH_OPERAND (operand, stmt)
                add_reads(c, *operand, live);
        }
    }
}

static candidate *leader_of(candidate *x)
{
    while (x && x->merged_into)
        x = x->merged_into;
    return x;
}

/* Each conflict is recorded in one direction only. `members` has the variables of each leader. */
static void merge(coalescer *c, ir_map *members, ir_expr *a, ir_expr *b)
{
    candidate *x = leader_of(candidate_of(c, a)), *y = leader_of(candidate_of(c, b));
    if (!x || !y || x == y)
        return;
    bits of_x = ir_get(members, x), of_y = ir_get(members, y);
    for (int i = 0; i < c->words; i++)
        if ((x->conflicts[i] & of_y[i]) || (y->conflicts[i] & of_x[i]))
            return;
    add_bits(c, x->conflicts, y->conflicts);
    add_bits(c, of_x, of_y);
    y->merged_into = x;
}

static void add_candidate(coalescer *c, ir_expr *var)
{
    if (ir_get(&c->candidates, var) || c->candidates.entries.count == MAX_CANDIDATES)
        return;
    candidate *x = IR_NEW(c->module, candidate);
    *x = (candidate){.var = var, .number = c->candidates.entries.count};
    ir_put(c->module, &c->candidates, var, x);
}

/* Also merges a join with one of the same name that it is computed from, as in `sum += 1` between two loops.
 */
static void merge_all(coalescer *c, ir_list all, const ir_map *joins)
{
    ir_map members = {0};
    IR_EACH (entry, c->candidates.entries) {
        bits self = new_bits(c);
        put_bit(self, entry.value, true);
        ir_put(c->module, &members, entry.value, self);
    }
    for (int i = all.count - 1; i >= 0; i--) {
        const ir_stmt *stmt = all.items[i];
        if (stmt->kind == IR_ASSIGN && !ir_get(&c->dead, stmt))
            merge(c, &members, stmt->var, stmt->value);
    }
    IR_EACH (stmt, all) {
        ir_map read = {0};
        if (stmt->kind == IR_ASSIGN && ir_get(joins, stmt->var) && !ir_get(&c->dead, stmt))
            ir_collect_vars(stmt->value, &read);
        IR_EACH (entry, read.entries) {
            ir_expr *var = entry.key;
            if (ir_get(joins, var) && var->name == stmt->var->name && var->type == stmt->var->type)
                merge(c, &members, stmt->var, var);
        }
    }
}

static void drop_needless(void *context, ir_stmt *stmt, ir_list *out)
{
    const coalescer *c = context;
    if (stmt->kind == IR_IF && !stmt->body.count) {
        stmt->condition = ir_not(stmt->condition);
        stmt->body = stmt->otherwise;
        stmt->otherwise = (ir_list){0};
    }
    bool is_needless = stmt->kind == IR_ASSIGN
                           ? stmt->var == stmt->value || ir_get(&c->dead, stmt)
                           : (stmt->kind == IR_IF || stmt->kind == IR_FOR) && !stmt->body.count;
    if (!is_needless)
        ir_append(out, stmt);
}

void norm_coalesce(normaliser *n)
{
    coalescer c = {.module = n->module};
    ir_function *function = n->function;
    ir_list all = ir_flatten(function->body);
    ir_map assigned = {0}, joins = {0};
    IR_EACH (stmt, all) {
        if (stmt->var && stmt->kind != IR_FOR && !ir_insert(n->module, &assigned, stmt->var)) {
            ir_insert(n->module, &joins, stmt->var);
            add_candidate(&c, stmt->var);
        }
        if (stmt->kind == IR_ASSIGN && stmt->value->op == IR_VAR && ir_get(&assigned, stmt->value)) {
            add_candidate(&c, stmt->var);
            add_candidate(&c, stmt->value);
        }
    }
    c.words = c.candidates.entries.count / WORD_BITS + 1;
    IR_EACH (entry, c.candidates.entries)
        ((candidate *)entry.value)->conflicts = new_bits(&c);
    c.in_bounds = new_bits(&c);
    do {
        c.grew = false;
        bits live = new_bits(&c);
        put_bit(live, candidate_of(&c, function->result), true);
        trace_list(&c, function->body, live);
    } while (c.grew);

    merge_all(&c, all, &joins);
    ir_map renamed = {0};
    IR_EACH (entry, c.candidates.entries)
        ir_put(n->module, &renamed, entry.key, leader_of(entry.value)->var);
    ir_rewrite(function->body, &renamed);
    if (function->result)
        function->result = ir_substitute(function->result, &renamed);
    norm_expand(&function->body, drop_needless, &c);
}
