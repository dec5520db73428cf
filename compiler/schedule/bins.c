#include "compiler/schedule/bins.h"

#include <math.h>

#include "compiler/analysis/polynomial.h"

ir_expr *neutral_update(const bins *b)
{
    const reduction *r = &b->update;
    ir_module *module = r->var->module;
    ir_type type = r->var->type;
    if (r->kind == REDUCE_BEST)
        return ir_float(module, type, r->op == IR_FMIN ? INFINITY : -INFINITY);
    if (ir_is_float(type))
        return ir_float(module, type, r->op == IR_ADD ? -0.0 : r->op == IR_MUL ? 1 : NAN);
    if (r->op == IR_MIN || r->op == IR_MAX)
        return ir_const(module, type, r->op == IR_MIN ? ir_highest(type) : ir_lowest(type));
    return ir_int(module, type, r->op == IR_AND ? -1 : r->op == IR_MUL);
}

static ir_expr *bits_of(ir_expr *a)
{
    ir_type bits = ir_integer_type(ir_bytes(a->type), false);
    return a->type == IR_BOOL ? ir_cast(bits, a) : ir_bitcast(bits, a);
}

ir_expr *is_changed_bin(const bins *b, ir_expr *value)
{
    return ir_ne(bits_of(value), bits_of(neutral_update(b)));
}

static ir_stmt *emit_atomic(ir_list *list, ir_atomic atomic, ir_array *array, ir_expr *offset, ir_expr *value)
{
    ir_stmt *stmt = ir_store(list, array, offset, value);
    stmt->kind = IR_ATOMIC;
    stmt->atomic = atomic;
    return stmt;
}

/* An element narrower than any atomic is swapped as part of its aligned word. */
static void merge_by_swapping(scheduler *s, ir_list *list, const bins *b, ir_expr *offset, ir_expr *value)
{
    ir_type word = ir_bytes(value->type) == 8 ? IR_U64 : IR_U32;
    const array_facts *facts = array_facts_of(s->facts, b->array);
    ir_expr *skew = ir_like(offset, 0);
    if (ir_bytes(value->type) < 4)
        skew = ir_let(list, "skew",
                      ir_and(facts->address ? ir_add(facts->address, offset) : offset, ir_like(offset, 3)));
    ir_expr *shift = ir_cast(word, ir_times(skew, 8)), *expected = ir_var(s->module, word, "expected");
    ir_assign(list, expected, ir_like(expected, 0));
    ir_stmt *done = ir_emit(s->module, list, IR_BLOCK);
    list = &ir_emit(s->module, &done->body, IR_LOOP)->body;

    ir_expr *old_bits =
        ir_let(list, "old", ir_cast(bits_of(value)->type, ir_binary(IR_SHR, expected, shift)));
    ir_expr *change = ir_binary(IR_XOR, old_bits,
                                bits_of(merge_values(&b->update, ir_bitcast(value->type, old_bits), value)));
    ir_stmt *swap = emit_atomic(list, IR_ATOMIC_COMPARE_EXCHANGE, b->array, ir_sub(offset, skew),
                                ir_binary(IR_XOR, expected, ir_binary(IR_SHL, ir_cast(word, change), shift)));
    swap->other = expected;
    swap->var = ir_var(s->module, word, "seen");
    ir_exit(&ir_if(list, ir_eq(swap->var, expected))->body, done);
    ir_assign(list, expected, swap->var);
}

void merge_atomically(scheduler *s, ir_list *list, const bins *b, ir_expr *offset, ir_expr *value)
{
    static const struct {
        ir_op op;
        ir_atomic atomic;
    } native[] = {{IR_ADD, IR_ATOMIC_ADD}, {IR_MIN, IR_ATOMIC_MIN},  {IR_FMIN, IR_ATOMIC_MIN},
                  {IR_MAX, IR_ATOMIC_MAX}, {IR_FMAX, IR_ATOMIC_MAX}, {IR_AND, IR_ATOMIC_AND},
                  {IR_OR, IR_ATOMIC_OR},   {IR_XOR, IR_ATOMIC_XOR}};
    for (size_t i = 0; i < sizeof native / sizeof *native; i++) {
        if (b->update.kind == REDUCE_OPERATOR && b->update.op == native[i].op && ir_bytes(value->type) >= 4) {
            emit_atomic(list, native[i].atomic, b->array, offset, value);
            return;
        }
    }
    merge_by_swapping(s, list, b, offset, ir_let(list, "update", value));
}

static void redirect(scheduler *s, ir_list *list, const bins *b)
{
    ir_list redirected = {0};
    IR_EACH (stmt, *list) {
        redirect(s, &stmt->body, b);
        redirect(s, &stmt->otherwise, b);
        if (stmt->array != b->array)
            ir_append(&redirected, stmt);
        else if (stmt->kind == IR_LOAD)
            ir_assign(&redirected, stmt->var, neutral_update(b));
        else
            merge_atomically(s, &redirected, b, stmt->offset, stmt->value);
    }
    *list = redirected;
}

bool are_bins_regular(scheduler *s, ir_list body, const bins *b)
{
    IR_EACH_NESTED (stmt, body)
        if (stmt->array == b->array &&
            !ir_equals(poly_is_multiple(s->known, stmt->offset, ir_bytes(b->update.var->type)), 1))
            return false;
    return !array_facts_of(s->facts, b->array)->row_pitch;
}

void locate_bins(const scheduler *s, const bins *b, ir_expr **first, ir_expr **count)
{
    int bytes = ir_bytes(b->update.var->type);
    span written = array_facts_of(s->facts, b->array)->written;
    *first = ir_and(ir_plus(written.begin, bytes - 1), ir_like(written.begin, -bytes));
    *count = ir_div(ir_max(ir_sub(written.end, *first), ir_like(*first, 0)), ir_like(*first, bytes));
}

void update_bins_atomically(scheduler *s, nest *n)
{
    IR_EACH (b, n->bins)
        redirect(s, &n->body, &b);
}
