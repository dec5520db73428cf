/* Removes what nothing observes: assignments, loads, overwritten stores, and the branches and loops that only
 * held those. Needs the value form, in which a variable's assignments stand or fall together. */
#include "compiler/normalise/pass.h"

enum {
    /* How many statements later a store may be overwritten. */
    STORE_WINDOW = 32
};

static bool may_observe(normaliser *n, ir_list list, const ir_stmt *store)
{
    IR_EACH_NESTED (stmt, list)
        if (norm_is_fence(stmt) || (stmt->kind == IR_LOAD && norm_may_overlap(n, stmt, store)))
            return true;
    return ir_escapes(list).count > 0;
}

static bool is_overwritten(normaliser *n, ir_list list, int at)
{
    for (int i = at + 1; i < list.count && i <= at + STORE_WINDOW; i++)
        if (list.items[i]->kind == IR_STORE && ir_same_place(list.items[at], list.items[i]))
            return !may_observe(n, ir_slice(list, at + 1, i), list.items[at]);
    return false;
}

typedef struct node {
    ir_stmt *stmt;
    struct node *parent, *next_assignment, *next_pending;

} node;

typedef struct marker {
    normaliser *n;
    ir_map assignments;
    ir_map live; /* statements */
    node *pending;

} marker;

static void mark(marker *m, node *live)
{
    for (; live && ir_insert(m->n->module, &m->live, live->stmt); live = live->parent) {
        live->next_pending = m->pending;
        m->pending = live;
    }
}

static void mark_reads(marker *m, ir_expr *a)
{
    node *first = a->op == IR_VAR ? ir_get(&m->assignments, a) : NULL;
    if (first)
        ir_put(a->module, &m->assignments, a, NULL);
    for (node *assignment = first; assignment; assignment = assignment->next_assignment)
        mark(m, assignment);
    for (int i = 0; i < a->count; i++)
        mark_reads(m, a->operands[i]);
}

static void survey(marker *m, ir_list list, node *parent)
{
    for (int i = 0; i < list.count; i++) {
        ir_stmt *stmt = list.items[i];
        node *self = IR_NEW(stmt->module, node);
        *self = (node){.stmt = stmt, .parent = parent};
        if (stmt->var) {
            self->next_assignment = ir_get(&m->assignments, stmt->var);
            ir_put(stmt->module, &m->assignments, stmt->var, self);
        }
        if (norm_is_fence(stmt) || stmt->kind == IR_EXIT || stmt->kind == IR_LOOP ||
            stmt->kind == IR_DECLARE || (stmt->kind == IR_STORE && !is_overwritten(m->n, list, i)))
            mark(m, self);
        survey(m, stmt->body, self);
        survey(m, stmt->otherwise, self);
    }
}

static void sweep(marker *m, ir_list *list)
{
    int kept = 0;
    IR_EACH (stmt, *list) {
        if (ir_get(&m->live, stmt))
            list->items[kept++] = stmt;
        sweep(m, &stmt->body);
        sweep(m, &stmt->otherwise);
        if (!stmt->body.count && stmt->otherwise.count) {
            stmt->condition = ir_not(stmt->condition);
            stmt->body = stmt->otherwise;
            stmt->otherwise = (ir_list){0};
        }
    }
    list->count = kept;
}

void norm_remove_dead(normaliser *n)
{
    marker m = {.n = n};
    survey(&m, n->function->body, NULL);
    if (n->function->result)
        mark_reads(&m, n->function->result);
    while (m.pending) {
        ir_stmt *stmt = m.pending->stmt;
        m.pending = m.pending->next_pending;
        IR_EACH_OPERAND (operand, stmt)
            mark_reads(&m, *operand);
    }
    sweep(&m, &n->function->body);
}
