#include "compiler/emit/lower.h"

#include "compiler/emit/emit.h"

static ir_expr *bits_of(ir_expr *a)
{
    return ir_bitcast(ir_integer_type(ir_bytes(ir_element(a->type)), false), a);
}

static ir_expr *same_bits(ir_expr *a, ir_expr *b)
{
    return ir_eq(bits_of(a), bits_of(b));
}

/* Atomics */

bool is_atomic_read(const ir_stmt *atomic)
{
    return atomic->value == atomic->other;
}

ir_type atomic_working_type(const ir_stmt *atomic)
{
    bool has_meaning = atomic->atomic == IR_ATOMIC_MIN || atomic->atomic == IR_ATOMIC_MAX ||
                       (atomic->atomic == IR_ATOMIC_ADD && ir_is_float(atomic->value->type));
    return (has_meaning ? atomic->value : bits_of(atomic->value))->type;
}

/* What the atomic leaves in memory. */
static ir_expr *updated(const ir_stmt *atomic, ir_expr *old, ir_expr *value)
{
    bool is_float = ir_is_float(old->type);
    switch (atomic->atomic) {
    case IR_ATOMIC_ADD:
        return is_float ? ir_add(old, value) : ir_cast(old->type, ir_add(bits_of(old), bits_of(value)));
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
        return ir_select(same_bits(old, atomic->other), value, old);
    }
}

static void add_plain_update(ir_list *list, const ir_stmt *atomic)
{
    ir_expr *old = ir_var(atomic->module, atomic->value->type, "old");
    ir_load(list, old, atomic->array, atomic->offset)->at = atomic->at;
    ir_store(list, atomic->array, atomic->offset, updated(atomic, old, atomic->value));
    if (atomic->var)
        ir_assign(list, atomic->var, old);
}

static void add_swap(ir_list *list, const ir_stmt *atomic, ir_expr *found, ir_expr *expected, ir_expr *value)
{
    ir_stmt *swap = ir_emit(atomic->module, list, IR_ATOMIC);
    *swap = *atomic;
    swap->atomic = IR_ATOMIC_COMPARE_EXCHANGE;
    swap->var = found;
    swap->other = expected;
    swap->value = value;
}

/* An update that changes nothing costs only the first read. */
static void add_swap_loop(ir_list *list, const ir_stmt *atomic)
{
    ir_module *module = atomic->module;
    ir_expr *found = ir_var(module, atomic->value->type, "found"), *zero = ir_like(found, 0);
    add_swap(list, atomic, found, zero, zero);
    ir_expr *value = ir_let(list, "value", atomic->value);
    ir_stmt *done = ir_emit(module, list, IR_BLOCK);
    ir_list *attempt = &ir_emit(module, &done->body, IR_LOOP)->body;
    ir_expr *expected = ir_let(attempt, "expected", found);
    ir_expr *wanted = ir_let(attempt, "wanted", updated(atomic, expected, value));
    ir_exit(&ir_if(attempt, same_bits(wanted, expected))->body, done);
    add_swap(attempt, atomic, found, expected, wanted);
    ir_exit(&ir_if(attempt, same_bits(found, expected))->body, done);
    if (atomic->var)
        ir_assign(list, atomic->var, found);
}

static void add_atomic(ir_list *list, ir_stmt *atomic, const ir_function *kernel, const dialect *native)
{
    ir_space space = atomic->array->space;
    ir_type type = atomic_working_type(atomic);
    bool exists = native->atomics[atomic->atomic][ir_bytes(type) == 8] &&
                  (!ir_is_float(type) || (atomic->atomic == IR_ATOMIC_ADD && native->adds_floats));
    bool is_alone = !native->atomics[IR_ATOMIC_COMPARE_EXCHANGE][0];
    if (is_alone || space == IR_PRIVATE || (space == IR_LOCAL && emit_group_items(kernel) == 1)) {
        add_plain_update(list, atomic);
    } else if (!exists) {
        add_swap_loop(list, atomic);
    } else if (type == IR_F32 && space == IR_GLOBAL) {
        /* It flushes denormals. From 2^-100 up, one in memory is lost in the rounding anyway, and a sum is
         * zero or normal. */
        ir_expr *least = ir_float(atomic->module, IR_F32, 0x1p-100);
        ir_stmt *is_large = ir_if(list, ir_le(least, ir_unary(IR_FABS, atomic->value)));
        ir_append(&is_large->body, atomic);
        add_swap_loop(&is_large->otherwise, atomic);
    } else {
        ir_append(list, atomic);
    }
}

static ir_list with_native_atomics(ir_list list, const ir_function *kernel, const dialect *native)
{
    ir_list lowered = {0};
    IR_EACH (stmt, list) {
        stmt->body = with_native_atomics(stmt->body, kernel, native);
        stmt->otherwise = with_native_atomics(stmt->otherwise, kernel, native);
        if (stmt->kind == IR_ATOMIC)
            add_atomic(&lowered, stmt, kernel, native);
        else
            ir_append(&lowered, stmt);
    }
    return lowered;
}

/* Kernels */

/* PoCL adds barriers to the loops that it knows all work-items to run. If a branch follows one, a group of
 * one work-item then runs that branch twice (PoCL 7.1). Loops under a test of the local id are left alone. */
static bool must_hide_loops(const ir_function *kernel, const dialect *native)
{
    return native == emit_dialects[JIT_OPENCL_C] && emit_group_items(kernel) == 1 &&
           ir_has_loops(kernel->body) && !ir_contains(kernel->body, IR_BARRIER);
}

ir_function *lower_kernel(const ir_function *kernel, const dialect *native)
{
    ir_function *copy = IR_NEW(kernel->module, ir_function);
    *copy = *kernel;
    if (ir_contains(kernel->body, IR_ATOMIC)) {
        ir_list body = {0};
        ir_clone(&body, kernel->body, NULL);
        copy->body = with_native_atomics(body, kernel, native);
    }
    if (must_hide_loops(kernel, native)) {
        ir_expr *item = ir_position(kernel->module, IR_LOCAL_ID, 0);
        ir_list tested = {0};
        ir_if(&tested, ir_eq(item, ir_like(item, 0)))->body = copy->body;
        copy->body = tested;
    }
    return copy;
}

/* Operations */

bool division_may_overflow(ir_expr *a)
{
    if ((a->op != IR_DIV && a->op != IR_REM) || !ir_is_signed(a->type))
        return false;
    ir_expr *divisor = a->operands[1]->op == IR_SPLAT ? a->operands[1]->operands[0] : a->operands[1];
    return divisor->op != IR_CONST || divisor->value.i == -1;
}

ir_expr *lower_division(ir_expr *division, ir_expr *usual)
{
    ir_expr *negated = ir_cast(division->type, ir_unary(IR_NEG, bits_of(division->operands[0])));
    return ir_select(ir_eq(division->operands[1], ir_like(division, -1)),
                     division->op == IR_DIV ? negated : ir_like(division, 0), usual);
}

ir_expr *lower_shift_distance(ir_expr *shift)
{
    return ir_and(shift->operands[1], ir_like(shift, 8 * ir_bytes(ir_element(shift->type)) - 1));
}

/* Rounding an inexact double to the neighbouring float with an odd last bit keeps all that a second rounding,
 * to fewer bits, needs to know. */
ir_expr *lower_to_odd_float(ir_expr *wide)
{
    ir_expr *nearest = ir_cast(IR_F32, wide), *bits = bits_of(nearest), *back = ir_cast(IR_F64, nearest);
    ir_expr *is_inexact = ir_and(ir_ne(back, wide), ir_eq(wide, wide));
    ir_expr *fell_short = ir_eq(ir_lt(back, wide), ir_lt(ir_like(wide, 0), wide));
    ir_expr *truncated = ir_select(fell_short, bits, ir_sub(bits, ir_like(bits, 1)));
    return ir_bitcast(IR_F32, ir_select(is_inexact, ir_or(truncated, ir_like(bits, 1)), bits));
}
