#include "compiler/emit/view.h"

#include <math.h>

#include "compiler/emit/emit.h"

enum {
    LOCAL_ALIGNMENT = 64
};

ir_type emit_memory_type(ir_type type)
{
    return ir_element(type) == IR_BOOL ? ir_vector_of(IR_U8, ir_lanes(type)) : type;
}

static ir_expr *divided(ir_expr *a, int size);

static ir_expr *divided_product(ir_expr *a, ir_expr *b, int size)
{
    int share = b->op == IR_CONST ? 1 << __builtin_ctzll(b->value.u | size) : divided(b, size) ? size : 1;
    ir_expr *rest = divided(a, size / share);
    return rest ? ir_mul(rest, divided(b, share)) : NULL;
}

/* By a power of two, or NULL unless its form shows that nothing remains. */
static ir_expr *divided(ir_expr *a, int size)
{
    ir_expr *x[3] = {0};
    if (size == 1)
        return a;
    switch (a->op) {
    case IR_CONST:
        return a->value.i % size ? NULL : ir_like(a, a->value.i / size);
    case IR_MUL:
        return divided_product(a->operands[0], a->operands[1], size);
    case IR_CAST:
        if (a->operands[0]->type != IR_I32)
            return NULL;
        break;
    case IR_SELECT:
        x[0] = a->operands[0];
        break;
    case IR_ADD:
    case IR_SUB:
    case IR_NEG:
    case IR_MIN:
    case IR_MAX:
        break;
    default:
        return NULL;
    }
    for (int i = a->op == IR_SELECT; i < a->count; i++) {
        x[i] = divided(a->operands[i], size);
        if (!x[i])
            return NULL;
    }
    return ir_rebuild(a, x);
}

ir_expr *emit_index(ir_expr *offset, ir_type type)
{
    return divided(offset, ir_bytes(type));
}

/* Views */

static void note_access(array_view *view, const ir_stmt *access)
{
    ir_type type = emit_memory_type(ir_access_type(access));
    /* Only an array of whole vectors is sure to end up in registers. */
    bool whole = view->array->space == IR_PRIVATE && !ir_is_lane_access(access) &&
                 divided(access->offset, ir_bytes(type));
    ir_type wanted = whole ? type : ir_element(type);
    view->mixed |= view->type && ir_element(view->type) != ir_element(type);
    view->type = !view->type || view->type == wanted ? wanted : ir_element(type);
    view->align = view->align > ir_bytes(type) ? view->align : ir_bytes(type);
    view->read |= access->kind == IR_LOAD;
    view->written |= ir_writes_memory(access);
}

/* Not every dialect has a constant expression for infinity, and none for each NaN. */
static bool has_literals(const ir_array *array, ir_type type)
{
    if (array->bytes % ir_bytes(type))
        return false;
    for (int64_t at = 0; ir_is_float(type) && at < array->bytes; at += ir_bytes(type))
        if (!isfinite(ir_value_read(type, array->data + at).f))
            return false;
    return true;
}

static void settle(array_view *view)
{
    const ir_array *array = view->array;
    if (!view->type || view->mixed || (array->space == IR_CONSTANT && !has_literals(array, view->type))) {
        view->mixed = view->type != IR_VOID;
        view->type = IR_U8;
    }
    view->mixed |= array->may_overlap;
}

static array_view *view_of(ir_module *module, ir_map *views, ir_array *array)
{
    if (!ir_get(views, array)) {
        array_view *view = IR_NEW(module, array_view);
        *view = (array_view){.array = array, .align = array->align};
        ir_put(module, views, array, view);
    }
    return ir_get(views, array);
}

array_views emit_view_arrays(const ir_function *kernel, uint64_t *local_bytes)
{
    ir_module *module = kernel->module;
    ir_map found = {0};
    IR_EACH (parameter, kernel->parameters)
        if (parameter.role == IR_BUFFER)
            view_of(module, &found, parameter.array);
    IR_EACH_NESTED (stmt, kernel->body)
        if (ir_is_access(stmt))
            note_access(view_of(module, &found, stmt->array), stmt);

    array_views views = {0};
    bool has_barrier = ir_contains(kernel->body, IR_BARRIER);
    *local_bytes = 0;
    IR_EACH (entry, found.entries) {
        array_view *view = entry.value;
        settle(view);
        view->is_exclusive = !view->array->may_overlap && !(has_barrier && view->read && view->written);
        if (view->array->space == IR_LOCAL) {
            view->place = *local_bytes;
            *local_bytes += (view->array->bytes + LOCAL_ALIGNMENT - 1) & -LOCAL_ALIGNMENT;
        }
        IR_PUSH(module, &views, view);
    }
    return views;
}

uint64_t emit_local_bytes(const ir_function *kernel)
{
    uint64_t bytes;
    emit_view_arrays(kernel, &bytes);
    return bytes;
}
