/* Decides which expressions are repeated at their uses and which get a variable, and remembers conditions,
 * computed values and the content of memory. */
#include <string.h>

#include "compiler/normalise/values.h"

enum {
    /* Sizes up to which an expression is repeated. One of loaded data is of little use to analysis. */
    MAX_INDEX_SIZE = 128,
    MAX_DATA_SIZE = 24,
};

typedef struct traits {
    int born; /* its newest variable's time; 0 for inputs and constants */
    bool is_data, may_trap, has_float_operation;
    bool may_round_otherwise; /* in another copy, or on another device */
    bool has_varying_divisor; /* so it will never be affine */
} traits;

static traits traits_of(norm_values *v, ir_expr *a)
{
    const traits *known = a->op == IR_CONST ? NULL : ir_get(&v->traits, a);
    if (known || !a->count)
        return known ? *known : (traits){0};
    traits *t = IR_NEW(a->module, traits);
    t->has_float_operation = ir_is_float(a->type);
    /* A sum may be fused with a product, and devices have quotients and functions of their own. */
    t->may_round_otherwise = t->has_float_operation && a->op != IR_CAST && a->op != IR_SELECT &&
                             a->op != IR_NEG && a->op != IR_MUL;
    for (int i = 0; i < a->count; i++) {
        traits part = traits_of(v, a->operands[i]);
        t->born = part.born > t->born ? part.born : t->born;
        t->is_data |= part.is_data;
        t->may_trap |= part.may_trap;
        t->has_float_operation |= part.has_float_operation;
        t->may_round_otherwise |= part.may_round_otherwise;
        t->has_varying_divisor |= part.has_varying_divisor;
        if (i == 1 && (a->op == IR_DIV || a->op == IR_REM)) {
            t->may_trap |= ir_may_trap(a);
            t->has_varying_divisor |= part.is_data;
        }
    }
    ir_put(a->module, &v->traits, a, t);
    return *t;
}

bool norm_predates(norm_values *v, ir_expr *a, int clock)
{
    return traits_of(v, a).born <= clock;
}

void norm_bind(norm_values *v, norm_binding *binding, ir_expr *value)
{
    IR_PUSH(v->n->module, &v->trail, {binding, binding->value});
    binding->value = value;
}

ir_expr *norm_bound_value(const norm_binding *binding)
{
    return binding->value ? binding->value : ir_like(binding->var, 0);
}

static void learn(norm_values *v, ir_expr *a, ir_expr *value)
{
    IR_PUSH(a->module, &v->trail, {NULL, a});
    ir_put(a->module, &v->equal, a, value);
}

void norm_unwind(norm_values *v, int length)
{
    while (v->trail.count > length) {
        norm_change change = v->trail.items[--v->trail.count];
        if (change.binding)
            change.binding->value = change.expr;
        else
            ir_put(v->n->module, &v->equal, change.expr, NULL);
    }
}

void norm_assume(norm_values *v, ir_expr *condition, bool truth)
{
    if (condition->op == IR_CONST)
        return;
    learn(v, condition, ir_bool(condition->module, truth));
    if (condition->op == IR_NOT)
        norm_assume(v, condition->operands[0], !truth);
    else
        learn(v, ir_not(condition), ir_bool(condition->module, !truth));
    for (int i = 0; i < 2 && condition->op == (truth ? IR_AND : IR_OR); i++)
        norm_assume(v, condition->operands[i], truth);
}

ir_expr *norm_new_var(norm_values *v, norm_binding *binding, ir_type type, bool is_data)
{
    ir_module *module = v->n->module;
    ir_expr *var = binding && !binding->is_name_taken
                       ? binding->var
                       : ir_var(module, type, binding ? binding->var->name : "t");
    if (binding)
        binding->is_name_taken = true;
    traits *t = IR_NEW(module, traits);
    *t = (traits){.born = ++v->clock, .is_data = is_data};
    ir_put(module, &v->traits, var, t);
    return var;
}

static ir_expr *substituted(norm_values *v, ir_expr *old)
{
    if (old->op == IR_CONST)
        return old;
    const norm_binding *binding = old->op == IR_VAR ? ir_get(&v->bindings, old) : NULL;
    ir_expr *value = binding && binding->is_assigned ? norm_bound_value(binding) : old;
    if (old->count) {
        ir_expr *operands[old->count];
        bool changed = false;
        for (int i = 0; i < old->count; i++) {
            operands[i] = substituted(v, old->operands[i]);
            changed |= operands[i] != old->operands[i];
        }
        value = norm_simplify_root(v->n, changed ? ir_rebuild(old, operands) : old);
    }
    ir_expr *known = ir_get(&v->equal, value);
    return known ? known : value;
}

static void note_evaluated(norm_values *v, ir_expr *a)
{
    if (!traits_of(v, a).may_trap || ir_get(&v->equal, a))
        return;
    learn(v, a, a);
    for (int i = 0; i < a->count; i++)
        note_evaluated(v, a->operands[i]);
}

ir_expr *norm_value_of(norm_values *v, ir_expr *old)
{
    ir_expr *value = substituted(v, old);
    note_evaluated(v, value);
    return value;
}

bool norm_can_speculate(norm_values *v, ir_expr *a)
{
    if (!traits_of(v, a).may_trap || ir_get(&v->equal, a))
        return true;
    for (int i = 0; i < a->count; i++)
        if (!norm_can_speculate(v, a->operands[i]))
            return false;
    return (a->op != IR_DIV && a->op != IR_REM) ||
           !ir_may_trap(ir_binary(a->op, ir_like(a, 1), a->operands[1]));
}

static ir_expr *assigned(norm_values *v, ir_expr *value, norm_binding *binding, ir_list *out)
{
    ir_expr *known = ir_get(&v->equal, value);
    if (known && known != value)
        return known;
    ir_expr *var = norm_new_var(v, binding, value->type, true);
    if (ir_is_integer(value->type))
        norm_set_range(v->n, var, norm_range(v->n, value));
    ir_assign(out, var, value);
    learn(v, value, var);
    return var;
}

/* Floating-point work is never repeated: a compiler could fuse a multiply and an add in one copy only, and
 * then an index would differ from the one that was tested. */
static ir_expr *without_float_operations(norm_values *v, ir_expr *a, ir_list *out)
{
    if (!traits_of(v, a).has_float_operation)
        return a;
    if (ir_is_float(a->type))
        return assigned(v, a, NULL, out);
    ir_expr *operands[(unsigned)a->count + 1];
    for (int i = 0; i < a->count; i++)
        operands[i] = without_float_operations(v, a->operands[i], out);
    return ir_rebuild(a, operands);
}

ir_expr *norm_round_once(norm_values *v, ir_expr *a, int clock, ir_list *out)
{
    if (!traits_of(v, a).may_round_otherwise)
        return a;
    if (ir_is_float(a->type) && norm_predates(v, a, clock))
        return assigned(v, a, NULL, out);
    ir_expr *operands[(unsigned)a->count + 1];
    for (int i = 0; i < a->count; i++)
        operands[i] = norm_round_once(v, a->operands[i], clock, out);
    return ir_rebuild(a, operands);
}

ir_expr *norm_repeatable(norm_values *v, ir_expr *value, norm_binding *binding, ir_list *out)
{
    if (!value->count)
        return value;
    if (ir_is_float(value->type))
        return assigned(v, value, binding, out);
    value = without_float_operations(v, value, out);
    traits t = traits_of(v, value);
    int limit = t.is_data && value->type != IR_PTR ? MAX_DATA_SIZE : MAX_INDEX_SIZE;
    return value->size <= limit && !t.has_varying_divisor ? value : assigned(v, value, binding, out);
}

ir_expr *norm_recall(const norm_values *v, const ir_stmt *load)
{
    const ir_array *array = load->array;
    ir_type type = load->var->type;
    if (array && array->space == IR_CONSTANT && load->offset->op == IR_CONST && type != IR_PTR &&
        load->offset->value.i >= 0 && load->offset->value.i <= array->bytes - ir_bytes(type)) {
        /* As bits, so that a NaN keeps all of them. */
        ir_type bits = ir_is_float(type) ? ir_integer_type(ir_bytes(type), false) : type;
        ir_value content = ir_value_read(bits, array->data + load->offset->value.i);
        return ir_bitcast(type, ir_const(load->module, bits, content));
    }
    for (int i = 0; i < v->cells.count; i++) {
        const ir_stmt *cell = v->cells.items[i];
        if (ir_same_place(cell, load))
            return cell->kind == IR_LOAD ? cell->var : cell->value;
    }
    return NULL;
}

void norm_record(norm_values *v, const ir_stmt *access)
{
    norm_cells *cells = &v->cells;
    if (!access->array)
        return;
    if (cells->count == NORM_MAX_CELLS)
        memmove(cells->items, cells->items + 1, --cells->count * sizeof *cells->items);
    cells->items[cells->count++] = access;
}

static void clobber(norm_values *v, const ir_stmt *stmt, bool knows_offset)
{
    if (norm_is_fence(stmt))
        v->cells.count = 0;
    if (stmt->kind != IR_STORE && stmt->kind != IR_DECLARE)
        return;
    int kept = 0;
    for (int i = 0; i < v->cells.count; i++) {
        const ir_stmt *cell = v->cells.items[i];
        if (knows_offset ? !norm_may_overlap(v->n, cell, stmt)
                         : !norm_may_alias(v->n, cell->array, stmt->array))
            v->cells.items[kept++] = cell;
    }
    v->cells.count = kept;
}

void norm_clobber(norm_values *v, const ir_stmt *stmt)
{
    clobber(v, stmt, stmt->kind == IR_STORE);
}

void norm_clobber_array(norm_values *v, const ir_stmt *stmt)
{
    clobber(v, stmt, false);
}

void norm_intersect_cells(norm_cells *cells, const norm_cells *other)
{
    int kept = 0;
    for (int i = 0; i < cells->count; i++)
        for (int j = 0; j < other->count; j++)
            if (cells->items[i] == other->items[j]) {
                cells->items[kept++] = cells->items[i];
                break;
            }
    cells->count = kept;
}
