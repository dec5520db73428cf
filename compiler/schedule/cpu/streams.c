/* A store that fills whole cache lines is cheaper, and if it bypasses the caches, memory needn't be read
 * first. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/cpu/lanes.h"

enum {
    LEAST_STREAM_BYTES = 32 << 20,
    /* Of a row, whose ends don't stream. Where their masked stores share lines with streamed ones, as they do
     * before AVX-512, each row stalls. */
    LEAST_ROW_BYTES = 512,
    LEAST_ROW_BYTES_WITH_STALLS = 8 << 10
};

bool is_alignable(const scheduler *s, const ir_map *assigned, const ir_stmt *stmt, ir_expr *counter)
{
    const array_facts *facts = stmt->kind == IR_STORE ? array_facts_of(s->facts, stmt->array) : NULL;
    if (!facts || !facts->address || facts->row_pitch || ir_uses_any(stmt->offset, assigned) ||
        ir_may_trap(stmt->offset))
        return false;
    return poly_has_stride(stmt->offset, counter, ir_bytes(stmt->value->type));
}

ir_expr *start_of_line(const scheduler *s, const ir_stmt *store, ir_expr *counter, ir_expr *from,
                       ir_expr *limit)
{

    const array_facts *facts = array_facts_of(s->facts, store->array);
    ir_expr *address = ir_add(facts->address, ir_substitute(store->offset, with_counter(counter, from)));
    ir_expr *gap = ir_and(ir_unary(IR_NEG, address), ir_like(address, LINE_BYTES - 1));
    return ir_add(from, ir_min(ir_div(gap, ir_like(gap, ir_bytes(store->value->type))), ir_sub(limit, from)));
}

static bool is_only_access(const nest *n, const ir_stmt *store)
{
    IR_EACH_NESTED (stmt, n->body)
        if (stmt->array == store->array && stmt != store)
            return false;
    return !store->array->may_overlap;
}

ir_list find_streams(scheduler *s, const nest *n)
{
    ir_list streams = {0};
    /* Where a loop's ends fall would then depend on addresses, and with that the order of a reduction. */
    if (!has_masks(s) || n->reductions.count)
        return streams;
    const axis *inner = last_axis(n);
    int64_t least = (int64_t)(s->target->cache_bytes * s->target->compute_units);
    least = least > LEAST_STREAM_BYTES ? least : LEAST_STREAM_BYTES;
    int row_bytes = s->target->vector_bytes < LINE_BYTES ? LEAST_ROW_BYTES_WITH_STALLS : LEAST_ROW_BYTES;
    ir_expr *points = count_points(s, n->axes, n->axis_count);
    ir_map assigned = ir_assigned_vars(n->body);
    IR_EACH (stmt, n->body) {
        if (!is_alignable(s, &assigned, stmt, inner->counter) || !is_only_access(n, stmt))
            continue;
        int bytes = ir_bytes(stmt->value->type);
        ir_expr *is_large = ir_and(ir_le(ir_like(points, least / bytes), points),
                                   ir_le(ir_like(points, row_bytes / bytes), inner->count));
        bool is_chosen = guess_typical(s, is_large, false);
        if (is_chosen != (turn_of(s, JIT_KNOB_WIDTH) != 0))
            ir_append(&streams, stmt);
    }
    return streams;
}
