/* Makes updates of shared bins safe. An update starts from the operation's neutral value in place of the
 * bin's, and its result is merged in: atomically, or on a core into a copy of its own, where that is small.
 */
#include "compiler/schedule/bins.h"

#include <math.h>

#include "compiler/analysis/polynomial.h"

enum {
    LARGEST_COPY = 256 << 10,
    LARGEST_REPLICA = 4 << 10,
    REPLICA_PITCH = LARGEST_REPLICA + 320 /* so that one bin's addresses differ in their low bits */
};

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

/* `copy` holds the bins from offset `first`; or is NULL. */
static void redirect(scheduler *s, ir_list *list, const bins *b, ir_array *copy, ir_expr *first)
{
    ir_list redirected = {0};
    IR_EACH (stmt, *list) {
        redirect(s, &stmt->body, b, copy, first);
        redirect(s, &stmt->otherwise, b, copy, first);
        if (stmt->array != b->array) {
            ir_append(&redirected, stmt);
        } else if (copy) {
            stmt->array = copy;
            stmt->offset = ir_sub(stmt->offset, first);
            ir_append(&redirected, stmt);
        } else if (stmt->kind == IR_LOAD) {
            ir_assign(&redirected, stmt->var, neutral_update(b));
        } else {
            merge_atomically(s, &redirected, b, stmt->offset, stmt->value);
        }
    }
    *list = redirected;
}

/* The copies share half of a group's local memory. */
static int64_t copy_bytes(const scheduler *s, bins_list all)
{
    int64_t bytes = LARGEST_COPY;
    while ((uint64_t)bytes * all.count * 2 > s->target->local_memory_bytes)
        bytes /= 2;
    return bytes;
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

bool can_copy_bins(scheduler *s, ir_list body, bins_list all)
{
    bool can = !s->target->gpu_schedules;
    IR_EACH (b, all) {
        const array_facts *facts = array_facts_of(s->facts, b.array);
        span written = facts->written;
        can = can && are_bins_regular(s, body, &b) &&
              guess(s->known,
                    ir_le(ir_sub(written.end, written.begin), ir_i64(s->module, copy_bytes(s, all))), false);
    }
    return can;
}

static bool are_few(scheduler *s, bins_list all)
{
    IR_EACH (b, all) {
        span written = array_facts_of(s->facts, b.array)->written;
        if (!guess(s->known, ir_le(ir_sub(written.end, written.begin), ir_i64(s->module, LARGEST_REPLICA)),
                   false))
            return false;
    }
    return BIN_REPLICAS * REPLICA_PITCH <= copy_bytes(s, all);
}

static void work_on_copy(scheduler *s, nest *n, const bins *b, ir_expr *replica, ir_list *before,
                         ir_list *after)
{
    ir_expr *neutral = neutral_update(b), *value = ir_var(s->module, neutral->type, "bin");
    int replicas = replica ? BIN_REPLICAS : 1;
    ir_expr *first, *count;
    locate_bins(s, b, &first, &count);
    first = guess(s->known, ir_eq(first, ir_like(first, 0)), false) ? ir_like(first, 0)
                                                                    : ir_let(before, "first", first);
    ir_array *copy =
        ir_array_new(s->module, IR_LOCAL, b->array->name, copy_bytes(s, n->bins), ir_bytes(neutral->type));
    ir_declare(s->module, before, copy);
    ir_stmt *each = counted_loop(before, "bin", count, IR_VECTORISE);
    for (int64_t i = 0; i < replicas; i++)
        ir_store(&each->body, copy, ir_plus(element_offset(each->var, value->type), i * REPLICA_PITCH),
                 neutral);

    redirect(s, &n->body, b, copy, replica ? ir_sub(first, ir_times(replica, REPLICA_PITCH)) : first);

    each = counted_loop(after, "bin", count, IR_NO_HINT);
    ir_load(&each->body, value, copy, element_offset(each->var, value->type));
    for (int64_t i = 1; i < replicas; i++) {
        ir_expr *other = ir_var(s->module, value->type, "bin");
        ir_load(&each->body, other, copy, ir_plus(element_offset(each->var, value->type), i * REPLICA_PITCH));
        ir_assign(&each->body, value, merge_values(&b->update, value, other));
    }
    ir_expr *offset = ir_add(first, element_offset(each->var, value->type)),
            *old = ir_var(s->module, value->type, "old");
    ir_stmt *is_alone = ir_if(&ir_if(&each->body, is_changed_bin(b, value))->body,
                              ir_eq(ir_position(s->module, IR_GROUP_COUNT, 0), ir_like(first, 1)));
    ir_load(&is_alone->body, old, b->array, offset);
    ir_store(&is_alone->body, b->array, offset, merge_values(&b->update, old, value));
    merge_atomically(s, &is_alone->otherwise, b, offset, value);
}

void update_bins_atomically(scheduler *s, nest *n)
{
    IR_EACH (b, n->bins)
        redirect(s, &n->body, &b, NULL, NULL);
}

ir_expr *share_bins(scheduler *s, nest *n, bool may_replicate, ir_list *before, ir_list *after)
{
    if (!n->bins.count || !can_copy_bins(s, n->body, n->bins)) {
        update_bins_atomically(s, n);
        return NULL;
    }
    ir_expr *replica = may_replicate && are_few(s, n->bins) ? ir_var(s->module, IR_I64, "replica") : NULL;
    IR_EACH (b, n->bins)
        work_on_copy(s, n, &b, replica, before, after);
    return replica;
}
