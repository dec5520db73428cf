#include "compiler/analysis/update.h"

/* Comparing a key with its follower takes time in the size of their trees. */
enum {
    MAX_FOLLOWER_SIZE = 4000
};

bool is_tainted(taint *t, ir_expr *a)
{
    if (a->count == 0)
        return ir_get(&t->sources, a) != NULL;
    ir_expr *answer = ir_get(&t->answers, a);
    if (!answer) {
        bool any = false;
        for (int i = 0; i < a->count && !any; i++)
            any = is_tainted(t, a->operands[i]);
        answer = ir_bool(a->module, any);
        ir_put(a->module, &t->answers, a, answer);
    }
    return answer->value.u;
}

typedef struct match {
    taint *taint;
    reduction reduction;
    ir_map matched;
} match;

static bool settle(match *m, reduction_kind kind, ir_op op)
{
    reduction *r = &m->reduction;
    if (r->kind != REDUCE_NOTHING && (r->kind != kind || r->op != op))
        return false;
    r->kind = kind;
    r->op = op;
    return true;
}

/* A select as "if (condition) new else old", where only `old` is tainted. */
typedef struct choice {
    ir_expr *condition, *new, *old;
} choice;

static bool is_choice(taint *t, ir_expr *a, choice *c)
{
    if (a->op != IR_SELECT || is_tainted(t, a->operands[1]) == is_tainted(t, a->operands[2]))
        return false;
    bool is_new_first = is_tainted(t, a->operands[2]);
    *c = (choice){is_new_first ? a->operands[0] : ir_not(a->operands[0]), a->operands[2 - is_new_first],
                  a->operands[1 + is_new_first]};
    return true;
}

/* A comparison of x with the best so far, perhaps among other conditions. */
typedef struct contest {
    ir_expr *x, *best;
    ir_op op;
    bool takes_ties;
    bool is_negated; /* so that a NaN wins */
} contest;

static ir_expr *unpromoted(ir_expr *a)
{
    return a->op == IR_CAST && a->operands[0]->type == IR_F16 ? a->operands[0] : a;
}

static bool is_contest(taint *t, ir_expr *condition, contest *c)
{
    while (condition->op == IR_AND &&
           is_tainted(t, condition->operands[0]) != is_tainted(t, condition->operands[1]))
        condition = condition->operands[is_tainted(t, condition->operands[1])];
    bool is_negated = condition->op == IR_NOT;
    condition = is_negated ? condition->operands[0] : condition;
    if ((condition->op != IR_LT && condition->op != IR_LE) ||
        is_tainted(t, condition->operands[0]) == is_tainted(t, condition->operands[1]))
        return false;
    bool is_x_first = is_tainted(t, condition->operands[1]), wants_least = is_x_first != is_negated;
    ir_expr *x = unpromoted(condition->operands[!is_x_first]);
    ir_op op = ir_is_float(x->type) ? wants_least ? IR_FMIN : IR_FMAX : wants_least ? IR_MIN : IR_MAX;
    *c = (contest){x, unpromoted(condition->operands[is_x_first]), op, condition->op == IR_LE, is_negated};
    return true;
}

/* Operators */

static bool is_update(match *m, ir_expr *a);

static bool is_selected_best(match *m, ir_expr *a)
{
    choice c;
    contest test;
    if (!is_choice(m->taint, a, &c) || !is_contest(m->taint, c.condition, &test) || test.x != c.new ||
        test.best != c.old)
        return false;
    bool is_plain = ir_is_integer(a->type) || test.is_negated;
    m->reduction.takes_ties |= test.takes_ties && !is_plain;
    return a->type == m->reduction.var->type &&
           settle(m, is_plain ? REDUCE_OPERATOR : REDUCE_BEST, test.op) && is_update(m, c.old);
}

/* Rounding is a liberty of reordering; and wider integers agree with narrow ones in the low bits. */
static bool is_harmless_cast(const match *m, ir_expr *a)
{
    ir_type own = m->reduction.var->type, from = a->operands[0]->type;
    if (ir_is_float(own))
        return ir_is_float(a->type) && ir_is_float(from) && ir_bytes(a->type) >= ir_bytes(own);
    return ir_is_integer(own) && ir_is_integer(a->type) && ir_is_integer(from) &&
           ir_bytes(a->type) >= ir_bytes(own);
}

/* Its one tainted operand, or NULL. */
static ir_expr *sole_tainted(taint *t, ir_expr *a)
{
    ir_expr *found = NULL;
    for (int i = 0; i < a->count; i++) {
        if (is_tainted(t, a->operands[i]) && found)
            return NULL;
        found = is_tainted(t, a->operands[i]) ? a->operands[i] : found;
    }
    return found;
}

static bool is_operation(match *m, ir_expr *a, ir_expr *old)
{
    switch (a->op) {
    case IR_CAST:
        return is_harmless_cast(m, a);
    case IR_SUB:
        return old == a->operands[0] && settle(m, REDUCE_OPERATOR, IR_ADD);
    case IR_FMA:
        return old == a->operands[2] && settle(m, REDUCE_OPERATOR, IR_ADD);
    case IR_MIN:
    case IR_MAX:
        return a->type == m->reduction.var->type && settle(m, REDUCE_OPERATOR, a->op);
    case IR_ADD:
    case IR_MUL:
    case IR_AND:
    case IR_OR:
    case IR_XOR:
    case IR_FMIN:
    case IR_FMAX:
        return settle(m, REDUCE_OPERATOR, a->op);
    default:
        return false;
    }
}

static bool is_update(match *m, ir_expr *a)
{
    if (a == m->reduction.var || ir_get(&m->matched, a))
        return true;
    ir_expr *old = sole_tainted(m->taint, a);
    bool matches = a->op != IR_SELECT ? old && is_operation(m, a, old) && is_update(m, old)
                   : is_tainted(m->taint, a->operands[0])
                       ? is_selected_best(m, a)
                       : is_update(m, a->operands[1]) && is_update(m, a->operands[2]);
    return matches && ir_insert(a->module, &m->matched, a);
}

/* Truth values */

/* Whether `a` is nonzero exactly when the variable's truth, and-ed or or-ed with other values, is. */
static bool is_truth_update(match *m, ir_expr *a)
{
    if (a == m->reduction.var || ir_get(&m->matched, a))
        return true;
    ir_expr *old = sole_tainted(m->taint, a);
    bool matches = false;
    if (a->op == IR_SELECT)
        matches = !is_tainted(m->taint, a->operands[0]) && is_truth_update(m, a->operands[1]) &&
                  is_truth_update(m, a->operands[2]);
    else if (old && a->op == IR_CAST)
        matches = old->type == IR_BOOL && ir_is_integer(a->type) && is_truth_update(m, old);
    else if (old && a->op == IR_NE)
        matches = ir_equals(a->operands[1], 0) && is_truth_update(m, old);
    else if (old && (a->op == IR_AND || a->op == IR_OR) &&
             (a->type == IR_BOOL || m->reduction.var->type == IR_BOOL))
        matches = settle(m, REDUCE_TRUTH, a->op) && is_truth_update(m, old);
    return matches && ir_insert(a->module, &m->matched, a);
}

/* Followers */

/* Whether `a` is the variable or an untainted value, as untainted conditions choose. */
static bool is_last_value(match *m, ir_expr *a)
{
    if (a == m->reduction.var || !is_tainted(m->taint, a) || !ir_insert(a->module, &m->matched, a))
        return true;
    return a->op == IR_SELECT && !is_tainted(m->taint, a->operands[0]) && is_last_value(m, a->operands[1]) &&
           is_last_value(m, a->operands[2]);
}

static bool is_same_key(ir_expr *a, ir_expr *b)
{
    if (a == b || a->op != b->op)
        return a == b;
    ir_expr *const *x = a->operands, *const *y = b->operands;
    if (a->op == IR_SELECT)
        return x[0] == y[0] && is_same_key(x[1], y[1]) && is_same_key(x[2], y[2]);
    return (a->op == IR_MIN || a->op == IR_MAX) && ((is_same_key(x[0], y[0]) && is_same_key(x[1], y[1])) ||
                                                    (is_same_key(x[0], y[1]) && is_same_key(x[1], y[0])));
}

/* What `key` must have become for its follower to have become `a`; NULL if `a` is no follower of it. */
static ir_expr *implied_key(match *m, ir_expr *key, ir_expr *a)
{
    reduction *r = &m->reduction;
    if (a == r->var || a->op != IR_SELECT)
        return a == r->var ? key : NULL;
    if (!is_tainted(m->taint, a->operands[0])) {
        ir_expr *first = implied_key(m, key, a->operands[1]), *second = implied_key(m, key, a->operands[2]);
        return first && second ? ir_select(a->operands[0], first, second) : NULL;
    }
    choice c;
    contest test;
    if (!is_choice(m->taint, a, &c) || !is_contest(m->taint, c.condition, &test) || test.is_negated ||
        (r->kind != REDUCE_NOTHING && (r->key != key || r->takes_ties != test.takes_ties)) ||
        !settle(m, REDUCE_FOLLOWER, test.op))
        return NULL;
    r->key = key;
    r->takes_ties = test.takes_ties;
    ir_expr *before = implied_key(m, key, c.old);
    return before && is_same_key(before, test.best) ? ir_select(c.condition, test.x, test.best) : NULL;
}

static bool follows(match *m, const ir_map *values, ir_expr *a)
{
    reduction original = m->reduction;
    IR_EACH (entry, m->taint->sources.entries) {
        ir_expr *key = entry.key, *actual = ir_substitute(key, values);
        if (key != entry.value || key == original.var || a->size > MAX_FOLLOWER_SIZE ||
            actual->size > MAX_FOLLOWER_SIZE)
            continue;
        m->reduction = original;
        ir_expr *implied = implied_key(m, key, a);
        if (implied && m->reduction.key && is_same_key(implied, actual))
            return true;
    }
    return false;
}

bool match_update(taint *t, const ir_map *values, ir_expr *a, reduction *r)
{
    if (a == r->var)
        return true;
    enum {
        AS_OPERATOR,
        AS_TRUTH,
        AS_LAST,
        AS_FOLLOWER,
        WAYS
    };
    for (int way = 0; way < WAYS; way++) {
        match m = {.taint = t, .reduction = *r};
        bool matches = way == AS_OPERATOR ? is_update(&m, a)
                       : way == AS_TRUTH  ? is_truth_update(&m, a)
                       : way == AS_LAST   ? is_last_value(&m, a) && settle(&m, REDUCE_FOLLOWER, IR_CONST)
                                          : follows(&m, values, a);
        if (matches && m.reduction.kind != REDUCE_NOTHING) {
            *r = m.reduction;
            return true;
        }
    }
    return false;
}
