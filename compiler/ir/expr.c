/* Interning, leaves, and searches through expressions. */
#include <limits.h>
#include <string.h>

#include "compiler/ir/module.h"

static size_t hash_of(ir_op op, ir_type type, ir_value value, ir_array *array, ir_expr *const *operands,
                      int count)
{
    const uint64_t spread = 0x9e3779b97f4a7c15U;
    uint64_t hash =
        (((uint64_t)op << 20 ^ type) * spread ^ value.u ^ value.u >> 32 ^ (uintptr_t)array) * spread;
    for (int i = 0; i < count; i++)
        hash = (hash ^ hash >> 29 ^ operands[i]->id) * spread;
    return hash >> 32;
}

static ir_expr **place_of(ir_module *module, ir_op op, ir_type type, ir_value value, ir_array *array,
                          ir_expr *const *operands, int count)
{
    size_t mask = module->interned_capacity - 1;
    for (size_t at = hash_of(op, type, value, array, operands, count) & mask;; at = (at + 1) & mask) {
        ir_expr *a = module->interned[at];
        if (!a || (a->op == op && a->type == type && a->value.u == value.u && a->array == array &&
                   a->count == count && (!count || !memcmp(a->operands, operands, count * sizeof a))))
            return &module->interned[at];
    }
}

static void grow_table(ir_module *module)
{
    ir_expr **old = module->interned;
    size_t old_capacity = module->interned_capacity, capacity = old_capacity ? 2 * old_capacity : 256;
    module->interned = ir_alloc(module, capacity * sizeof *old);
    module->interned_capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++) {
        ir_expr *a = old[i];
        if (a)
            *place_of(module, a->op, a->type, a->value, a->array, a->operands, a->count) = a;
    }
}

static struct ir_expr *new_expr(ir_module *module, ir_op op, ir_type type, int count)
{
    struct ir_expr *a = ir_alloc(module, sizeof *a + count * sizeof(ir_expr *));
    *a = (struct ir_expr){
        .module = module, .op = op, .type = type, .id = module->next_id++, .size = 1, .count = count};
    return a;
}

ir_expr *ir_intern(ir_module *module, ir_op op, ir_type type, ir_value value, ir_array *array,
                   ir_expr *const *operands, int count)
{
    if (2 * module->interned_count >= module->interned_capacity)
        grow_table(module);
    ir_expr **place = place_of(module, op, type, value, array, operands, count);
    if (*place)
        return *place;
    struct ir_expr *a = new_expr(module, op, type, count);
    a->value = value;
    a->array = array;
    for (int i = 0; i < count; i++) {
        a->operands[i] = operands[i];
        if (__builtin_add_overflow(a->size, operands[i]->size, &a->size))
            a->size = INT_MAX;
    }
    module->interned_count++;
    return *place = a;
}

int ir_id_limit(const ir_module *module)
{
    return module->next_id;
}

ir_expr *ir_var(ir_module *module, ir_type type, const char *name)
{
    struct ir_expr *var = new_expr(module, IR_VAR, type, 0);
    var->name = name;
    return var;
}

ir_expr *ir_fresh(ir_expr *var)
{
    return ir_var(var->module, var->type, var->name);
}

ir_expr *ir_const(ir_module *module, ir_type type, ir_value value)
{
    struct ir_expr raw = {.op = IR_CONST, .type = ir_element(type), .value = value};
    if (raw.type == IR_BOOL)
        raw.value.u = value.u != 0;
    ir_fold(&raw, NULL, &value);
    return ir_splat(ir_intern(module, IR_CONST, raw.type, value, NULL, NULL, 0), ir_lanes(type));
}

ir_expr *ir_int(ir_module *module, ir_type type, int64_t value)
{
    return ir_const(module, type,
                    ir_is_float(type) ? (ir_value){.f = (double)value} : (ir_value){.i = value});
}

ir_expr *ir_float(ir_module *module, ir_type type, double value)
{
    ir_expr *wide = ir_const(module, IR_F64, (ir_value){.f = value});
    return ir_splat(ir_cast(ir_element(type), wide), ir_lanes(type));
}

ir_expr *ir_i64(ir_module *module, int64_t value)
{
    return ir_int(module, IR_I64, value);
}

ir_expr *ir_bool(ir_module *module, bool value)
{
    return ir_int(module, IR_BOOL, value);
}

ir_expr *ir_like(ir_expr *model, int64_t value)
{
    return ir_int(model->module, model->type, value);
}

ir_expr *ir_address(ir_module *module, ir_array *array)
{
    return ir_intern(module, IR_ADDRESS, IR_PTR, (ir_value){0}, array, NULL, 0);
}

ir_expr *ir_position(ir_module *module, ir_op op, int axis)
{
    return ir_intern(module, op, IR_I64, (ir_value){.i = axis}, NULL, NULL, 0);
}

ir_expr *ir_plus(ir_expr *a, int64_t amount)
{
    return ir_add(a, ir_like(a, amount));
}

ir_expr *ir_times(ir_expr *a, int64_t factor)
{
    return ir_mul(a, ir_like(a, factor));
}

ir_expr *ir_divide_down(ir_expr *a, ir_expr *positive)
{
    ir_expr *is_negative = ir_lt(ir_rem(a, positive), ir_like(a, 0));
    return ir_sub(ir_div(a, positive), ir_cast(a->type, is_negative));
}

bool ir_is_ring_operation(ir_expr *a)
{
    return a->op == IR_ADD || a->op == IR_SUB || a->op == IR_MUL || a->op == IR_NEG;
}

bool ir_is_integer_division(ir_expr *a)
{
    return (a->op == IR_DIV || a->op == IR_REM) && ir_is_integer(a->type);
}

bool ir_is_slow_math(ir_expr *a)
{
    return ir_ops[a->op].form == IR_MATH && a->op > IR_FMA;
}

bool ir_equals(ir_expr *a, int64_t value)
{
    return a->op == IR_CONST && !ir_is_float(a->type) && a->value.i == value;
}

ir_expr *ir_substitute(ir_expr *a, const ir_map *replacements)
{
    ir_expr *replacement = ir_get(replacements, a);
    if (replacement)
        return replacement;
    if (a->op == IR_ADDRESS && ir_get(replacements, a->array))
        return ir_address(a->module, ir_get(replacements, a->array));
    ir_expr *operands[IR_MAX_LANES];
    bool changed = false;
    for (int i = 0; i < a->count; i++) {
        operands[i] = ir_substitute(a->operands[i], replacements);
        changed |= operands[i] != a->operands[i];
    }
    return changed ? ir_rebuild(a, operands) : a;
}

ir_map *ir_replacing(ir_expr *from, ir_expr *to)
{
    ir_map *replacements = IR_NEW(from->module, ir_map);
    ir_put(from->module, replacements, from, to);
    return replacements;
}

ir_expr *ir_replace(ir_expr *a, ir_expr *from, ir_expr *to)
{
    return ir_uses(a, from) ? ir_substitute(a, ir_replacing(from, to)) : a;
}

bool ir_uses(ir_expr *a, ir_expr *part)
{
    /* An expression is younger than its parts. */
    for (int i = 0; i < a->count && a->id > part->id; i++)
        if (ir_uses(a->operands[i], part))
            return true;
    return a == part;
}

bool ir_uses_any(ir_expr *a, const ir_map *parts)
{
    for (int i = 0; i < a->count; i++)
        if (ir_uses_any(a->operands[i], parts))
            return true;
    return ir_get(parts, a) != NULL;
}

void ir_collect_vars(ir_expr *a, ir_map *set)
{
    if (a->op == IR_VAR)
        ir_insert(a->module, set, a);
    for (int i = 0; i < a->count; i++)
        ir_collect_vars(a->operands[i], set);
}

bool ir_may_trap(ir_expr *a)
{
    for (int i = 0; i < a->count; i++)
        if (ir_may_trap(a->operands[i]))
            return true;
    if (!ir_is_integer_division(a))
        return false;
    ir_expr *divisor = a->operands[1]->op == IR_SPLAT ? a->operands[1]->operands[0] : a->operands[1];
    return divisor->op != IR_CONST || divisor->value.i == 0 ||
           (divisor->value.i == -1 && ir_is_signed(a->type));
}
