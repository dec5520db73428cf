/* Turns private arrays into variables, so that structs, pointers to locals and the context cost nothing and
 * hide nothing. Overlapping accesses, as in a union, share one variable, as wide as the widest of them. */
#include <stdlib.h>

#include "compiler/normalise/pass.h"

typedef struct slot {
    int64_t offset;
    ir_type type;
    const char *name;
    ir_expr *var;
} slot;

typedef struct private_array {
    ir_array *array;
    ir_list fixed; /* accesses at constant offsets within it */
    bool has_other_data, has_other_pointers;
    bool is_split, stays;
    IR_VECTOR(slot *) slots;
} private_array;

typedef struct splitter {
    normaliser *n;
    ir_map arrays, slots; /* by array, and by access */
    bool has_selectors, has_unresolved_pointers;
} splitter;

static int64_t end_of(const ir_stmt *access)
{
    return access->offset->value.i + ir_bytes(ir_access_type(access));
}

static bool is_pointer_access(const ir_stmt *stmt)
{
    return ir_is_access(stmt) && ir_access_type(stmt) == IR_PTR;
}

static void survey(splitter *s)
{
    IR_EACH_NESTED (stmt, s->n->function->body) {
        if (stmt->kind == IR_DECLARE && stmt->array->space == IR_PRIVATE &&
            !ir_get(&s->arrays, stmt->array)) {
            private_array *declared = IR_NEW(s->n->module, private_array);
            declared->array = stmt->array;
            ir_put(s->n->module, &s->arrays, stmt->array, declared);
        }
        if (!ir_is_access(stmt))
            continue;
        s->has_selectors |= stmt->arguments.count > 0;
        s->has_unresolved_pointers |= !stmt->array && is_pointer_access(stmt);
        private_array *a = stmt->array ? ir_get(&s->arrays, stmt->array) : NULL;
        if (!a)
            continue;
        int64_t offset = stmt->offset->value.i;
        if (stmt->kind != IR_ATOMIC && stmt->offset->op == IR_CONST && offset >= 0 &&
            offset <= a->array->bytes - ir_bytes(ir_access_type(stmt)))
            ir_append(&a->fixed, stmt);
        else
            *(is_pointer_access(stmt) ? &a->has_other_pointers : &a->has_other_data) = true;
    }
}

/* By offset, the widest first. */
static int compare_accesses(const void *first, const void *second)
{
    const ir_stmt *a = *(ir_stmt *const *)first, *b = *(ir_stmt *const *)second;
    if (a->offset != b->offset)
        return a->offset->value.i < b->offset->value.i ? -1 : 1;
    return (int)(end_of(b) - end_of(a));
}

static ir_type bits_type(ir_type type)
{
    return ir_integer_type(ir_bytes(type), false);
}

static bool stores_zero(const ir_stmt *stmt)
{
    return stmt->kind == IR_STORE && ir_equals(stmt->value, 0);
}

/* False if two accesses straddle each other. */
static bool lay_out(splitter *s, private_array *a, bool pointers_only)
{
    if (a->fixed.count)
        qsort(a->fixed.items, a->fixed.count, sizeof *a->fixed.items, compare_accesses);
    for (int first = 0, next; first < a->fixed.count; first = next) {
        const ir_stmt *widest = a->fixed.items[first], *number = NULL;
        slot *shared = IR_NEW(s->n->module, slot);
        *shared =
            (slot){.offset = widest->offset->value.i, .type = ir_access_type(widest), .name = widest->text};
        bool is_pointer = false;
        for (next = first; next < a->fixed.count && a->fixed.items[next]->offset->value.i < end_of(widest);
             next++) {
            const ir_stmt *access = a->fixed.items[next];
            if (end_of(access) > end_of(widest))
                return false;
            if (ir_access_type(access) != shared->type)
                shared->type = bits_type(shared->type);
            is_pointer |= is_pointer_access(access);
            if (!is_pointer_access(access) && !stores_zero(access))
                number = access;
        }
        if (is_pointer && number)
            norm_unsupported(s->n, number, "a task can't use the bytes of a pointer as a number");
        if (pointers_only && !is_pointer)
            continue;
        shared->var = ir_var(s->n->module, is_pointer ? IR_PTR : shared->type,
                             shared->name ? shared->name : a->array->name);
        IR_PUSH(s->n->module, &a->slots, shared);
        IR_EACH (access, ir_slice(a->fixed, first, next))
            ir_put(s->n->module, &s->slots, access, shared);
    }
    return true;
}

static ir_expr *reinterpreted(ir_type type, ir_expr *a)
{
    return type == IR_BOOL || a->type == IR_BOOL ? ir_cast(type, a) : ir_bitcast(type, a);
}

/* Every target is little-endian. */
static void rewrite_access(ir_stmt *access, const slot *place)
{
    ir_expr *var = place->var;
    ir_type type = ir_access_type(access);
    if (type == var->type || var->type == IR_PTR) {
        if (access->kind == IR_LOAD)
            ir_become_assignment(access, access->var, var);
        else
            ir_become_assignment(access, var, type == var->type ? access->value : ir_like(var, 0));
        return;
    }
    ir_expr *shift = ir_like(var, 8 * (access->offset->value.i - place->offset));
    if (access->kind == IR_LOAD) {
        ir_expr *bits = ir_cast(bits_type(type), ir_binary(IR_SHR, var, shift));
        ir_become_assignment(access, access->var, reinterpreted(type, bits));
        return;
    }
    ir_expr *mask = ir_binary(IR_SHL, ir_cast(var->type, ir_int(var->module, bits_type(type), -1)), shift);
    ir_expr *bits =
        ir_binary(IR_SHL, ir_cast(var->type, reinterpreted(bits_type(type), access->value)), shift);
    ir_become_assignment(access, var, ir_or(ir_and(var, ir_not(mask)), bits));
}

static void rewrite(void *context, ir_stmt *stmt, ir_list *out)
{
    splitter *s = context;
    const private_array *a = stmt->array ? ir_get(&s->arrays, stmt->array) : NULL;
    if (!a || !a->is_split || stmt->kind != IR_DECLARE) {
        if (a && a->is_split && ir_get(&s->slots, stmt))
            rewrite_access(stmt, ir_get(&s->slots, stmt));
        ir_append(out, stmt);
        return;
    }
    if (a->stays)
        ir_append(out, stmt);
    /* Any value will do for fresh content. A constant keeps it from seeming to come from an earlier
     * iteration. */
    bool is_parameter = ir_get(&s->n->aggregates, a->array) != NULL;
    IR_EACH (place, a->slots)
        ir_assign(out, place->var,
                  is_parameter ? norm_field(s->n, a->array, place->offset, place->var->type, place->name)
                               : ir_like(place->var, 0));
}

static bool split(normaliser *n, bool pointers_only)
{
    splitter s = {.n = n};
    survey(&s);
    if (!s.arrays.entries.count || s.has_selectors)
        return false;
    ir_map escaped = norm_escaped_arrays(n);
    bool changed = false;
    IR_EACH (entry, s.arrays.entries) {
        private_array *a = entry.value;
        bool escapes = ir_get(&escaped, a->array) != NULL;
        if (a->has_other_pointers ||
            (pointers_only ? escapes && s.has_unresolved_pointers : escapes || a->has_other_data))
            continue;
        a->stays = pointers_only;
        a->is_split = lay_out(&s, a, pointers_only) && (a->slots.count || !pointers_only);
        changed |= a->is_split;
    }
    if (changed)
        norm_expand(&n->function->body, rewrite, &s);
    return changed;
}

bool norm_split_arrays(normaliser *n)
{
    return split(n, false);
}

/* Pointers can't stay in memory, even where the numbers beside them must. */
bool norm_split_pointer_fields(normaliser *n)
{
    return split(n, true);
}
