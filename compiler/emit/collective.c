/* What work-items do together: atomics and sub-group operations. */
#include "compiler/emit/emitter.h"

/* Atomics, of which lower_kernel has left only those that the dialect has. */

static void define_atomic(emitter *e, const char *name, const ir_stmt *stmt, ir_type type, int count)
{
    static const char *const parameters[] = {"$x$T *p", "$x$T *p, $T v", "$x$T *p, $T v, $T expected"};
    const char *space = e->dialect->pointers[stmt->array->space];
    const char *const *calls =
        is_atomic_read(stmt) ? e->dialect->atomic_read : e->dialect->atomics[stmt->atomic];
    emit_define(e, type, name, emit_fill(e, parameters[count - 1], type, space ? space : ""),
                emit_format(e, "return %s;", emit_fill(e, calls[ir_bytes(type) == 8], type, NULL)));
}

ir_expr *emit_atomic(emitter *e, const ir_stmt *stmt)
{
    static const char *const names[] = {"add", "min", "max",      "and",
                                        "or",  "xor", "exchange", "compare_exchange"};
    ir_type type = stmt->value->type;
    if (ir_bytes(type) == 8) {
        if (!e->target->has_atomics_64)
            emit_unsupported(e, "64-bit atomics");
        emit_directive(e, e->dialect->enable_atomics_64);
    }
    ir_type working = atomic_working_type(stmt);
    if (working == IR_F64)
        emit_directive(e, e->dialect->enable_f64_add);
    int count = is_atomic_read(stmt) ? 1 : stmt->other ? 3 : 2;
    const char *name =
        emit_format(e, "%s_%s_%s", stmt->array->space == IR_LOCAL ? "local" : "global",
                    is_atomic_read(stmt) ? "read" : names[stmt->atomic], ir_type_name(working));
    if (emit_is_new(e, name))
        define_atomic(e, name, stmt, working, count);
    ir_expr *arguments[] = {emit_verbatim(e, IR_PTR, emit_address(e, stmt, working)),
                            ir_bitcast(working, stmt->value),
                            stmt->other ? ir_bitcast(working, stmt->other) : NULL};
    ir_expr *call = emit_verbatim(e, working, emit_call(e, name, arguments, count).text);
    return stmt->var ? ir_bitcast(type, call) : call;
}

/* Sub-groups, which only CUDA has. `items` is a constant, so the code for a short last warp folds away. */

static const char warp[] =
    "unsigned item = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);\n"
    "unsigned own = item % 32, lanes = items % 32 ? min(items - (item - own), 32u) : 32;\n"
    "unsigned mask = ~0u >> (32 - lanes);\n";

static const struct {
    const char *name, *body;
} subgroup_functions[] = {
    [IR_SUBGROUP_SUM] = {"subgroup_sum", "for (unsigned distance = 16; distance; distance /= 2) {\n"
                                         "    $T other = __shfl_xor_sync(mask, value, distance);\n"
                                         "    if ((own ^ distance) < lanes)\n"
                                         "        value += other;\n"
                                         "}\n"
                                         "return lanes == 32 ? value : __shfl_sync(mask, value, 0);"},
    [IR_SUBGROUP_SHUFFLE] = {"shuffle", "return __shfl_sync(mask, value, lane < lanes ? lane : own);"},
    [IR_SUBGROUP_SHUFFLE_DOWN] = {"shuffle_down",
                                  "if (items % 32 == 0)\n"
                                  "    return __shfl_down_sync(mask, value, lane < 32 ? lane : 0);\n"
                                  "return __shfl_sync(mask, value, own + lane < lanes ? own + lane : own);"},
};

ir_expr *emit_subgroup(emitter *e, const ir_stmt *stmt)
{
    if (!e->dialect->has_subgroups || e->target->subgroup_size != IR_SUBGROUP_ITEMS)
        emit_unsupported(e, "sub-groups of 32 work-items");
    ir_type type = stmt->value->type;
    const char *name = emit_format(e, "%s_%s", subgroup_functions[stmt->subgroup].name, ir_type_name(type));
    if (emit_is_new(e, name))
        emit_define(
            e, type, name,
            emit_fill(e, "unsigned items, $T value$x", type, stmt->other ? ", unsigned lane" : ""),
            emit_format(e, "%s%s", warp, emit_fill(e, subgroup_functions[stmt->subgroup].body, type, NULL)));
    ir_expr *arguments[] = {ir_int(e->module, IR_I32, emit_group_items(e->kernel.function)), stmt->value,
                            stmt->other};
    return emit_verbatim(e, type, emit_call(e, name, arguments, stmt->other ? 3 : 2).text);
}
