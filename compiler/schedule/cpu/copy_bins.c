/* Atomics are slow on a core. Where the bins are small, each core updates a copy of its own, and merges that
 * in at its end. */
#include "compiler/schedule/bins.h"
#include "compiler/schedule/cpu/map_cores.h"

enum {
    LARGEST_COPY = 256 << 10,
    LARGEST_REPLICA = 4 << 10,
    REPLICA_PITCH = LARGEST_REPLICA + 320 /* so that one bin's addresses differ in their low bits */
};

/* The copies share half of a group's local memory. */
static int64_t copy_bytes(const scheduler *s, bins_list all)
{
    int64_t bytes = LARGEST_COPY;
    while ((uint64_t)bytes * all.count * 2 > s->target->local_memory_bytes)
        bytes /= 2;
    return bytes;
}

static bool fit_in(scheduler *s, const bins *b, int64_t bytes)
{
    span written = array_facts_of(s->facts, b->array)->written;
    return guess(s->known, ir_le(ir_sub(written.end, written.begin), ir_i64(s->module, bytes)), false);
}

bool can_copy_bins(scheduler *s, ir_list body, bins_list all)
{
    IR_EACH (b, all)
        if (!are_bins_regular(s, body, &b) || !fit_in(s, &b, copy_bytes(s, all)))
            return false;
    return true;
}

static bool are_few(scheduler *s, bins_list all)
{
    IR_EACH (b, all)
        if (!fit_in(s, &b, LARGEST_REPLICA))
            return false;
    return BIN_REPLICAS * REPLICA_PITCH <= copy_bytes(s, all);
}

static void redirect_accesses(ir_list body, const ir_array *array, ir_array *copy, ir_expr *first)
{
    IR_EACH_NESTED (stmt, body) {
        if (stmt->array != array)
            continue;
        stmt->array = copy;
        stmt->offset = ir_sub(stmt->offset, first);
    }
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

    redirect_accesses(n->body, b->array, copy,
                      replica ? ir_sub(first, ir_times(replica, REPLICA_PITCH)) : first);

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
