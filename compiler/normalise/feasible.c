/* Runs the function on sets of states, each of which gives values to the few small integers that selectors
 * depend on. A state forks on a condition or a remainder that it can't tell, and remembers the answer, so
 * that two selects on `t % 2` agree. */
#include <string.h>

#include "compiler/normalise/feasible.h"

enum {
    MAX_FACTS = 16,
    MAX_STATES = 256,
    MAX_FORK = 8,
    MAX_STEPS = 200000,
};

/* Facts are in order of id, so that equal states are equal bytes. */
typedef struct state {
    int64_t count;
    struct {
        ir_expr *key, *value;
    } facts[MAX_FACTS];
} state;
typedef IR_VECTOR(const state *) states;

typedef struct search {
    normaliser *n;
    const ir_map *sites;
    ir_map relevant; /* variables */
    ir_map exits;    /* a BLOCK to the states at its end */
    int steps;
    bool gave_up;
} search;

static bool add_state(search *s, states *set, const state *new)
{
    s->gave_up |= ++s->steps > MAX_STEPS || set->count == MAX_STATES;
    IR_EACH (old, *set)
        if (old == new || !memcmp(old, new, sizeof *old))
            return false;
    if (!s->gave_up)
        IR_PUSH(s->n->module, set, new);
    return !s->gave_up;
}

static bool add_states(search *s, states *set, states more)
{
    bool grew = false;
    IR_EACH (new, more)
        grew |= add_state(s, set, new);
    return grew;
}

/* Without what it knew of `changed`, and with a new fact. Either may be NULL. */
static const state *updated(search *s, const state *old, ir_expr *changed, ir_expr *key, ir_expr *value)
{
    state new = {0};
    for (int i = 0; i <= old->count; i++) {
        ir_expr *next = i < old->count ? old->facts[i].key : NULL;
        bool inserts = value && (!next || next->id >= key->id),
             keeps = next && !(changed && ir_uses(next, changed));
        s->gave_up |= new.count + inserts + keeps > MAX_FACTS;
        if (s->gave_up)
            return old;
        if (inserts) {
            new.facts[new.count].key = key;
            new.facts[new.count++].value = value;
            value = NULL;
        }
        if (keeps)
            new.facts[new.count++] = old->facts[i];
    }
    return memcmp(old, &new, sizeof new) ? memcpy(IR_NEW(s->n->module, state), &new, sizeof new) : old;
}

static ir_expr *recall(const state *at, ir_expr *key)
{
    for (int i = 0; i < at->count; i++)
        if (at->facts[i].key == key)
            return at->facts[i].value;
    return NULL;
}

static int64_t modulus_of(normaliser *n, ir_expr *a)
{
    if ((a->op != IR_REM && a->op != IR_AND) || !ir_is_integer(a->type) || a->operands[1]->op != IR_CONST ||
        a->operands[1]->value.u > MAX_FORK)
        return 0;
    int64_t k = a->operands[1]->value.i;
    if (a->op == IR_AND)
        return k & (k + 1) ? 0 : k + 1;
    return norm_range(n, a->operands[0]).low >= 0 ? k : 0;
}

static ir_expr *evaluate(search *s, const state *at, ir_expr *a, ir_expr **question);

/* Takes (t + 1) % 2 from t % 2. Returns false if `a` is not like that. */
static bool evaluate_residue(search *s, const state *at, ir_expr *a, ir_expr **question, ir_expr **value)
{
    int64_t modulus = modulus_of(s->n, a);
    norm_linear sum = {0};
    if (modulus)
        norm_add_linear(s->n, &sum, a->operands[0], 1);
    if (sum.failed || sum.count != 1)
        return false;
    ir_expr *atom = sum.terms[0].atom;
    bool is_mask = !(modulus & (modulus - 1));
    if (!is_mask && norm_range(s->n, atom).low < 0)
        return false;
    ir_expr *key = is_mask ? ir_and(atom, ir_like(atom, modulus - 1)) : ir_rem(atom, ir_like(atom, modulus));
    ir_expr *residue = recall(at, key);
    if (residue) {
        int64_t total = sum.terms[0].factor % modulus * residue->value.i + sum.constant % modulus;
        *value = ir_like(a, (total % modulus + modulus) % modulus);
    } else {
        *question = key;
    }
    return true;
}

/* A constant; or NULL, and perhaps an expression with few values that would tell more. */
static ir_expr *evaluate(search *s, const state *at, ir_expr *a, ir_expr **question)
{
    ir_expr *value = a->op == IR_CONST ? a : recall(at, a), *operands[3];
    if (value || !(ir_is_integer(a->type) || a->type == IR_BOOL) || a->count > 3)
        return value;
    if (a->type == IR_BOOL && recall(at, ir_not(a)))
        return ir_not(recall(at, ir_not(a)));
    int known = 0;
    while (known < a->count && (operands[known] = evaluate(s, at, a->operands[known], question))) {
        if (a->op == IR_SELECT)
            return evaluate(s, at, a->operands[operands[0]->value.u ? 1 : 2], question);
        known++;
    }
    ir_expr *folded = known == a->count ? ir_rebuild(a, operands) : a;
    if (folded->op == IR_CONST)
        return folded;
    if (*question || evaluate_residue(s, at, a, question, &value))
        return value;
    norm_interval range = norm_range(s->n, a);
    if (range.high - range.low < MAX_FORK)
        *question = a;
    return NULL;
}

static void fork_state(search *s, const state *at, ir_expr *a, states *out)
{
    ir_expr *question = NULL;
    if (s->gave_up || evaluate(s, at, a, &question) || !question) {
        add_state(s, out, at);
        return;
    }
    norm_interval range = norm_range(s->n, question);
    for (__int128 answer = range.low; answer <= range.high; answer++)
        fork_state(s, updated(s, at, NULL, question, ir_like(question, (int64_t)answer)), a, out);
}

/* Each of the results knows `a`, or can't. */
static states forked(search *s, states set, ir_expr *a)
{
    states out = {0};
    IR_EACH (at, set)
        fork_state(s, at, a, &out);
    return out;
}

static ir_expr *value_in(search *s, const state *at, ir_expr *a)
{
    return evaluate(s, at, a, &(ir_expr *){NULL});
}

static void note_cases(search *s, norm_site *site, states set)
{
    IR_EACH (selector, site->selectors)
        set = forked(s, set, selector);
    IR_EACH (at, set) {
        ir_exprs values = {0};
        IR_EACH (selector, site->selectors) {
            IR_PUSH(s->n->module, &values, value_in(s, at, selector));
            site->is_unknown |= !values.items[values.count - 1];
        }
        bool is_new = values.count > 0;
        IR_EACH (old, site->cases)
            is_new = is_new && memcmp(old.items, values.items, values.count * sizeof *values.items) != 0;
        if (is_new)
            IR_PUSH(s->n->module, &site->cases, values);
    }
}

/* `value` is NULL if it is unknown. Large values are dropped, or a counter would never stop adding states. */
static states after_assignment(search *s, states set, ir_expr *var, ir_expr *value)
{
    if (!ir_get(&s->relevant, var))
        return set;
    states out = {0};
    IR_EACH (at, value ? forked(s, set, value) : set) {
        ir_expr *known = value ? value_in(s, at, value) : NULL;
        if (known && (known->value.i < -MAX_FORK || known->value.i > MAX_FORK + s->n->targets.count))
            known = NULL;
        add_state(s, &out, updated(s, at, var, var, known));
    }
    return out;
}

static states run_list(search *s, ir_list list, states set);

static bool uses_only(ir_expr *a, const ir_map *vars)
{
    for (int i = 0; i < a->count; i++)
        if (!uses_only(a->operands[i], vars))
            return false;
    return a->op != IR_VAR || ir_get(vars, a);
}

static states run_if(search *s, const ir_stmt *choice, states set)
{
    states arms[2] = {0};
    bool is_relevant = uses_only(choice->condition, &s->relevant);
    IR_EACH (at, is_relevant ? forked(s, set, choice->condition) : set) {
        ir_expr *holds = value_in(s, at, choice->condition);
        for (int arm = 0; arm < 2; arm++)
            if (!holds || ir_equals(holds, !arm))
                add_state(s, &arms[arm], at);
    }
    states out = {0};
    add_states(s, &out, run_list(s, choice->body, arms[0]));
    add_states(s, &out, run_list(s, choice->otherwise, arms[1]));
    return out;
}

static states run_loop(search *s, const ir_stmt *loop, states set)
{
    states head = {0};
    for (int done = 0; add_states(s, &head, loop->var ? after_assignment(s, set, loop->var, NULL) : set);) {
        states fresh = {.items = head.items + done, .count = head.count - done};
        done = head.count;
        set = run_list(s, loop->body, fresh);
    }
    return loop->var ? head : (states){0};
}

static states run_stmt(search *s, const ir_stmt *stmt, states set)
{
    states *end = NULL;
    if (ir_get(s->sites, stmt))
        note_cases(s, ir_get(s->sites, stmt), set);
    switch (stmt->kind) {
    case IR_IF:
        return run_if(s, stmt, set);
    case IR_LOOP:
    case IR_FOR:
        return run_loop(s, stmt, set);
    case IR_BLOCK:
        end = IR_NEW(stmt->module, states);
        ir_put(stmt->module, &s->exits, stmt, end);
        add_states(s, end, run_list(s, stmt->body, set));
        return *end;
    case IR_EXIT:
        add_states(s, ir_get(&s->exits, stmt->target), set);
        return (states){0};
    default:
        return stmt->var ? after_assignment(s, set, stmt->var, stmt->kind == IR_ASSIGN ? stmt->value : NULL)
                         : set;
    }
}

static states run_list(search *s, ir_list list, states set)
{
    IR_EACH (stmt, list)
        if (set.count && !s->gave_up)
            set = run_stmt(s, stmt, set);
    return set;
}

void norm_find_cases(normaliser *n, const ir_map *sites)
{
    search s = {.n = n, .sites = sites};
    IR_EACH (entry, sites->entries)
        IR_EACH (selector, ((norm_site *)entry.value)->selectors)
            ir_collect_vars(selector, &s.relevant);
    ir_list all = ir_flatten(n->function->body);
    for (int known = 0; known < s.relevant.entries.count;) {
        known = s.relevant.entries.count;
        for (int i = all.count - 1; i >= 0; i--) {
            const ir_stmt *stmt = all.items[i];
            if (stmt->kind == IR_ASSIGN && !ir_is_float(stmt->var->type) && ir_get(&s.relevant, stmt->var))
                ir_collect_vars(stmt->value, &s.relevant);
        }
    }
    states start = {0};
    add_state(&s, &start, IR_NEW(n->module, state));
    run_list(&s, n->function->body, start);
    IR_EACH (entry, sites->entries) {
        norm_site *site = entry.value;
        site->is_unknown |= s.gave_up || !site->cases.count;
    }
}
