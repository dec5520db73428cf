/* Replaces each pointer by integers: which target it started from, and how far it has moved since. The
 * target's host address and remaining bytes travel along, for comparisons and lengths. Where the target is
 * always the same, propagation finds that out and resolves the accesses. */
#include "compiler/normalise/pass.h"

enum {
    SELECTOR,
    MOVED,
    HOST_ADDRESS,
    ROOM,
    PART_COUNT
};

typedef struct parts {
    ir_expr *of[PART_COUNT];
} parts;

typedef struct lowering {
    normaliser *n;
    ir_map assigned, moving;
    ir_map vars;      /* pointer variables to their parts */
    ir_map addresses; /* made up, for arrays that the host doesn't have */
    ir_map sizes;     /* of variable-length arrays */
} lowering;

static ir_expr *lower(lowering *l, ir_expr *a);

static ir_expr *selector_of(normaliser *n, ir_array *array, ir_expr *offset)
{
    int at = 0;
    while (at < n->targets.count &&
           (n->targets.items[at].array != array || n->targets.items[at].offset != offset))
        at++;
    if (at == n->targets.count)
        IR_PUSH(n->module, &n->targets, {array, offset});
    return ir_int(n->module, IR_I32, at);
}

static parts parts_of_target(lowering *l, ir_array *array, ir_expr *offset)
{
    ir_module *module = l->n->module;
    const input *in = norm_input_of(l->n, array);
    ir_expr *zero = ir_i64(module, 0), *address = in      ? in->value
                                                  : array ? ir_get(&l->addresses, array)
                                                          : zero;
    if (!address) {
        address = ir_i64(module, -((int64_t)(l->addresses.entries.count + 1) << 40));
        ir_put(module, &l->addresses, array, address);
    }
    ir_expr *room = in ? in->after : ir_get(&l->sizes, array);
    if (!room)
        room = ir_i64(module, array ? array->bytes : 0);
    return (parts){{selector_of(l->n, array, offset), zero, ir_add(address, offset), ir_sub(room, offset)}};
}

/* Two halves of one array are two targets, so that swapping them is like swapping two arrays. */
static bool is_target(const lowering *l, ir_expr *a)
{
    return a->op == IR_CONST || a->op == IR_ADDRESS ||
           (a->op == IR_OFFSET && a->operands[0]->op == IR_ADDRESS && !ir_uses_any(a, &l->assigned) &&
            !ir_may_trap(a));
}

static bool moves(const lowering *l, ir_expr *a)
{
    if (a->op == IR_SELECT)
        return moves(l, a->operands[1]) || moves(l, a->operands[2]);
    return a->op == IR_VAR ? ir_get(&l->moving, a) != NULL : !is_target(l, a);
}

static void find_moving(lowering *l, ir_list all)
{
    for (bool changed = true; changed;) {
        changed = false;
        IR_EACH (stmt, all)
            if (stmt->kind == IR_ASSIGN && stmt->var->type == IR_PTR && moves(l, stmt->value))
                changed |= ir_insert(l->n->module, &l->moving, stmt->var);
    }
}

static parts parts_of_var(lowering *l, ir_expr *var)
{
    ir_module *module = l->n->module;
    parts *p = ir_get(&l->vars, var);
    if (p)
        return *p;
    p = IR_NEW(module, parts);
    p->of[SELECTOR] = ir_var(module, IR_I32, ir_format(module, "%s_target", var->name));
    p->of[MOVED] = ir_get(&l->moving, var) ? ir_var(module, IR_I64, var->name) : ir_i64(module, 0);
    p->of[HOST_ADDRESS] = ir_var(module, IR_I64, ir_format(module, "%s_address", var->name));
    p->of[ROOM] = ir_var(module, IR_I64, ir_format(module, "%s_room", var->name));
    ir_put(module, &l->vars, var, p);
    return *p;
}

static parts parts_of(lowering *l, ir_expr *a)
{
    if (a->op == IR_VAR)
        return parts_of_var(l, a);
    if (is_target(l, a))
        return a->op == IR_OFFSET ? parts_of_target(l, a->operands[0]->array, lower(l, a->operands[1]))
                                  : parts_of_target(l, a->array, ir_i64(a->module, 0));
    if (a->op == IR_OFFSET) {
        parts p = parts_of(l, a->operands[0]);
        p.of[MOVED] = ir_add(p.of[MOVED], lower(l, a->operands[1]));
        return p;
    }
    if (a->op != IR_SELECT)
        norm_unsupported(l->n, &(ir_stmt){0}, "a task can't make a pointer from a number");
    ir_expr *condition = lower(l, a->operands[0]);
    parts p = parts_of(l, a->operands[1]), other = parts_of(l, a->operands[2]);
    for (int i = 0; i < PART_COUNT; i++)
        p.of[i] = ir_select(condition, p.of[i], other.of[i]);
    return p;
}

/* A pointer becomes its host address. */
static ir_expr *lower(lowering *l, ir_expr *a)
{
    if (a->type == IR_PTR || a->op == IR_BYTES_LEFT) {
        parts p = parts_of(l, a->type == IR_PTR ? a : a->operands[0]);
        return a->type == IR_PTR ? ir_add(p.of[HOST_ADDRESS], p.of[MOVED]) : ir_sub(p.of[ROOM], p.of[MOVED]);
    }
    if (a->op == IR_DISTANCE)
        return ir_sub(lower(l, a->operands[0]), lower(l, a->operands[1]));
    ir_expr *operands[a->count + 1];
    bool changed = false;
    for (int i = 0; i < a->count; i++) {
        operands[i] = lower(l, a->operands[i]);
        changed |= operands[i] != a->operands[i];
    }
    return changed ? ir_rebuild(a, operands) : a;
}

static void refuse_pointer_in_memory(const normaliser *n, const ir_stmt *access)
{
    if (access->array && access->array->space == IR_PRIVATE)
        norm_unsupported(n, access,
                         ir_format(n->module,
                                   "a local array of pointers must be indexed directly, within its "
                                   "bounds, and have a fixed size of at most %d bytes",
                                   NORMALISE_MAX_POINTER_TABLE));
    norm_unsupported(n, access,
                     access->kind == IR_LOAD
                         ? "a task can't load a pointer from a row of a table, or from one of several tables"
                         : "a task can't store a pointer in memory");
}

static void lower_assignment(lowering *l, const ir_stmt *stmt, ir_list *out)
{
    parts to = parts_of(l, stmt->var), from = parts_of(l, stmt->value);
    /* The new value of one part may read the old value of another. */
    for (int i = 0; i < PART_COUNT && ir_uses(stmt->value, stmt->var); i++)
        from.of[i] = ir_let(out, to.of[i]->name, from.of[i]);
    for (int i = 0; i < PART_COUNT; i++)
        if (to.of[i]->op == IR_VAR)
            ir_assign(out, to.of[i], from.of[i]);
}

static void lower_stmt(void *context, ir_stmt *stmt, ir_list *out)
{
    lowering *l = context;
    if (ir_is_access(stmt) && ir_access_type(stmt) == IR_PTR)
        refuse_pointer_in_memory(l->n, stmt);
    if (stmt->kind == IR_ASSIGN && stmt->var->type == IR_PTR) {
        lower_assignment(l, stmt, out);
        return;
    }
    if (ir_is_access(stmt) && !stmt->array) {
        parts p = parts_of(l, stmt->offset);
        stmt->offset = p.of[MOVED];
        IR_PUSH(stmt->module, &stmt->arguments, p.of[SELECTOR]);
    }
    IR_EACH_OPERAND (operand, stmt)
        *operand = lower(l, *operand);
    if (stmt->kind == IR_DECLARE && stmt->value)
        ir_put(stmt->module, &l->sizes, stmt->array, ir_let(out, "bytes", stmt->value));
    ir_append(out, stmt);
}

void norm_lower_pointers(normaliser *n)
{
    lowering l = {.n = n, .assigned = ir_assigned_vars(n->function->body)};
    /* Null comes first, since a variable that has no value yet holds 0. */
    selector_of(n, NULL, ir_i64(n->module, 0));
    find_moving(&l, ir_flatten(n->function->body));
    norm_expand(&n->function->body, lower_stmt, &l);
}
