/* What work-items do together: atomics and sub-group operations. */
#include "compiler/emit/emitter.h"

enum {
    SUBGROUP_LANES = 32
};

static ir_type bits_of(ir_type type)
{
    return ir_integer_type(ir_bytes(type), false);
}

/* Atomics */

ir_expr *emit_atomic_update(ir_atomic atomic, ir_expr *old, ir_expr *value, ir_expr *expected)
{
    bool is_float = ir_is_float(old->type);
    ir_type bits = bits_of(old->type);
    switch (atomic) {
    case IR_ATOMIC_ADD:
        return is_float ? ir_add(old, value)
                        : ir_cast(old->type, ir_add(ir_cast(bits, old), ir_cast(bits, value)));
    case IR_ATOMIC_MIN:
        return ir_binary(is_float ? IR_FMIN : IR_MIN, old, value);
    case IR_ATOMIC_MAX:
        return ir_binary(is_float ? IR_FMAX : IR_MAX, old, value);
    case IR_ATOMIC_AND:
        return ir_and(old, value);
    case IR_ATOMIC_OR:
        return ir_or(old, value);
    case IR_ATOMIC_XOR:
        return ir_binary(IR_XOR, old, value);
    case IR_ATOMIC_EXCHANGE:
        return value;
    default:
        return ir_select(ir_eq(ir_bitcast(bits, old), ir_bitcast(bits, expected)), value, old);
    }
}

/* The body of a function of `place` and `value`. An update that changes nothing costs only the read. */
static const char *swap_loop(emitter *e, ir_atomic atomic, ir_type type, const char *space)
{
    ir_type bits = bits_of(type);
    bool is_wide = ir_bytes(type) == 8;
    ir_expr *old = ir_bitcast(type, emit_verbatim(e, bits, "expected"));
    ir_expr *updated =
        ir_bitcast(bits, emit_atomic_update(atomic, old, emit_verbatim(e, type, "value"), NULL));
    const char *loop =
        emit_format(e,
                    "$x$T *p = ($x$T *)place;\n"
                    "$T found = %s;\n"
                    "for (;;) {\n"
                    "    $T expected = found, v = %s;\n"
                    "    if (v == expected || (found = %s) == expected)\n"
                    "        return %s;\n"
                    "}",
                    e->dialect->atomic_read[is_wide], emit_expr(e, updated),
                    e->dialect->atomics[IR_ATOMIC_COMPARE_EXCHANGE][is_wide], emit_expr(e, old));
    return emit_fill(e, loop, bits, space);
}

static void define_atomic(emitter *e, const char *name, const ir_stmt *stmt, ir_type type)
{
    const char *space = e->dialect->pointers[stmt->array->space];
    space = space ? space : "";
    const char *native = e->dialect->atomics[stmt->atomic][ir_bytes(type) == 8];
    if (ir_is_float(type) && !(stmt->atomic == IR_ATOMIC_ADD && e->dialect->adds_floats))
        native = NULL;
    bool flushes = native && type == IR_F32 && stmt->array->space == IR_GLOBAL;
    if (native && !flushes) {
        const char *parameters = stmt->other ? "$x$T *p, $T v, $T expected" : "$x$T *p, $T v";
        emit_define(e, type, name, emit_fill(e, parameters, type, space),
                    emit_format(e, "return %s;", native));
        return;
    }
    /* From 2^-100 up, a denormal in memory is lost in the rounding anyway, and a sum is zero or normal. */
    const char *shortcut = flushes ? emit_format(e,
                                                 "if (fabsf(value) >= 7.9e-31f) {\n"
                                                 "    float *p = place, v = value;\n"
                                                 "    return %s;\n"
                                                 "}\n",
                                                 native)
                                   : "";
    emit_define(e, type, name, emit_fill(e, "$x$T *place, $T value", type, space),
                emit_format(e, "%s%s", shortcut, swap_loop(e, stmt->atomic, type, space)));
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
    bool needs_value = stmt->atomic == IR_ATOMIC_MIN || stmt->atomic == IR_ATOMIC_MAX ||
                       (stmt->atomic == IR_ATOMIC_ADD && ir_is_float(type));
    ir_type working = needs_value ? type : bits_of(type);
    const char *name = emit_format(e, "%s_%s_%s", stmt->array->space == IR_LOCAL ? "local" : "global",
                                   names[stmt->atomic], ir_type_name(working));
    if (emit_is_new(e, name))
        define_atomic(e, name, stmt, working);
    ir_expr *arguments[] = {emit_verbatim(e, IR_PTR, emit_address(e, stmt, working)),
                            ir_bitcast(working, stmt->value),
                            stmt->other ? ir_bitcast(working, stmt->other) : NULL};
    ir_expr *call = emit_verbatim(e, working, emit_call(e, name, arguments, stmt->other ? 3 : 2).text);
    return stmt->var ? ir_bitcast(type, call) : call;
}

/* Sub-groups, which only CUDA has. `items` is a constant, so the code for a short last warp folds away. */

int emit_group_items(const ir_function *kernel)
{
    return kernel->local_size[0] * kernel->local_size[1] * kernel->local_size[2];
}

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
                                  "return __shfl_sync(mask, value, own + lane < lanes ? own + lane : own);"},
};

ir_expr *emit_subgroup(emitter *e, const ir_stmt *stmt)
{
    if (!e->dialect->has_subgroups || e->target->subgroup_size != SUBGROUP_LANES)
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
