/* Puts a value that is used once where it is used, so that `t = a * b; s = s + t` and `s = s + a * b` end up
 * alike. Needs the value form, and leaves it. */
#include "compiler/normalise/pass.h"

enum {
    MAX_TREE_SIZE = 200
};

typedef struct usage {
    int reads, assignments;
    int assigned_at;     /* the latest time so far */
    ir_stmt *definition; /* while it may still move */
    const ir_list *list;
} usage;

typedef struct builder {
    ir_module *module;
    ir_map usages, moved;
    int clock;
} builder;

static usage *usage_of(builder *b, ir_expr *var)
{
    if (!ir_get(&b->usages, var))
        ir_put(b->module, &b->usages, var, IR_NEW(b->module, usage));
    return ir_get(&b->usages, var);
}

static void count_reads(builder *b, ir_expr *a)
{
    if (a->op == IR_VAR)
        usage_of(b, a)->reads++;
    for (int i = 0; i < a->count; i++)
        count_reads(b, a->operands[i]);
}

static bool is_unchanged_since(builder *b, ir_expr *a, int time)
{
    for (int i = 0; i < a->count; i++)
        if (!is_unchanged_since(b, a->operands[i], time))
            return false;
    return a->op != IR_VAR || usage_of(b, a)->assigned_at < time;
}

static ir_expr *grown(builder *b, ir_expr *a, const ir_list *list, bool is_condition, int *room)
{
    if (a->op == IR_VAR) {
        const usage *u = usage_of(b, a);
        ir_stmt *definition = u->list == list ? u->definition : NULL;
        if (!definition || definition->value->size > *room ||
            !is_unchanged_since(b, definition->value, u->assigned_at))
            return a;
        /* Work on inputs alone stays out of sight of proofs, as norm_round_once has put it. */
        if (is_condition && is_unchanged_since(b, definition->value, 1))
            return a;
        *room -= definition->value->size;
        ir_insert(b->module, &b->moved, definition);
        return definition->value;
    }
    ir_expr *operands[a->count + 1];
    bool changed = false;
    for (int i = 0; i < a->count; i++) {
        operands[i] = grown(b, a->operands[i], list, is_condition, room);
        changed |= operands[i] != a->operands[i];
    }
    return changed ? ir_rebuild(a, operands) : a;
}

static void grow_list(builder *b, ir_list *list)
{
    IR_EACH (stmt, *list) {
        int room = MAX_TREE_SIZE;
        /* Only values and conditions grow: offsets and bounds are already as analysis wants them. */
        if (stmt->kind != IR_FOR && stmt->value)
            stmt->value = grown(b, stmt->value, list, stmt->kind == IR_IF, &room);
        if (stmt->var) {
            usage *u = usage_of(b, stmt->var);
            u->assigned_at = ++b->clock;
            u->definition = stmt->kind == IR_ASSIGN && u->reads == 1 && u->assignments == 1 ? stmt : NULL;
            u->list = list;
        }
        grow_list(b, &stmt->body);
        grow_list(b, &stmt->otherwise);
    }
    int kept = 0;
    IR_EACH (stmt, *list)
        if (!ir_get(&b->moved, stmt))
            list->items[kept++] = stmt;
    list->count = kept;
}

void norm_rebuild_trees(normaliser *n)
{
    builder b = {.module = n->module};
    IR_EACH_NESTED (stmt, n->function->body) {
        IR_EACH_OPERAND (operand, stmt)
            count_reads(&b, *operand);
        if (stmt->var)
            usage_of(&b, stmt->var)->assignments++;
    }
    grow_list(&b, &n->function->body);
}
