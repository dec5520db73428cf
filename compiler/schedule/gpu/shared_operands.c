/* In an all-pairs loop, each work-item loads the same elements. The group loads a chunk of them once, into
 * records in local memory, from which one wide load serves a whole warp with all of a step's operands. */
#include "compiler/schedule/gpu/spread.h"

enum {
    FEWEST_TRIPS = 128,
    MAX_RECORD_BYTES = 48
};

static bool is_operand(const ir_stmt *stmt, ir_expr *counter)
{
    return stmt->kind == IR_LOAD && stmt->array->space == IR_GLOBAL && ir_uses(stmt->offset, counter);
}

/* Where each operand lies in a record, as an i64. Returns the record's size. */
static int64_t lay_out_record(ir_list body, ir_expr *counter, ir_map *places)
{
    int64_t bytes = 0;
    for (int size = 8; size > 0; size /= 2) {
        IR_EACH (stmt, body) {
            if (is_operand(stmt, counter) && ir_bytes(stmt->var->type) == size) {
                ir_put(stmt->module, places, stmt, ir_i64(stmt->module, bytes));
                bytes += size;
            }
        }
    }
    return pad_to(bytes, bytes > 8 ? WIDE_BYTES : bytes > 4 ? 8 : 4);
}

int64_t staging_bytes(const ir_stmt *loop)
{
    return lay_out_record(loop->body, loop->var, &(ir_map){0});
}

bool has_shared_operands(scheduler *s, const nest *n, const spread_plan *plan, const ir_stmt *loop)
{
    ir_map varying = ir_map_copy(s->module, &plan->varying), written = ir_written_arrays(n->body),
           places = {0};
    ir_put(s->module, &varying, loop->var, NULL);
    int64_t bytes = lay_out_record(loop->body, loop->var, &places);
    /* The loads are made ahead, so each point must be certain to make them. */
    bool is_certain = ir_index_of(n->body, loop) >= 0;
    ir_expr *runs = ir_lt(loop->lower, loop->upper);
    if (!is_certain || !bytes || bytes > MAX_RECORD_BYTES || ir_has_loops(loop->body) ||
        has_guards(s, n->body) || ir_uses_any(runs, &varying) || ir_may_trap(runs))
        return false;
    IR_EACH_NESTED (stmt, loop->body)
        if (is_operand(stmt, loop->var) && (!ir_get(&places, stmt) || !ir_is_steady_load(stmt, &written) ||
                                            ir_uses_any(stmt->offset, &varying)))
            return false;
    ir_expr *trips = ir_trips(loop);
    return guess_typical(s, ir_le(ir_like(trips, FEWEST_TRIPS), trips), false);
}

ir_list *stage_shared_operands(const team *t, nest *inner, ir_list *list)
{
    axis *a = &inner->axes[0];
    ir_module *module = a->lower->module;
    ir_map places = {0}, own = {0};
    int64_t bytes = lay_out_record(inner->body, a->counter, &places);
    ir_array *records = ir_array_new(module, IR_LOCAL, "operands", t->group_items * bytes, WIDE_BYTES);
    ir_declare(module, list, records);
    ir_stmt *chunks = ir_for(list, ir_var(module, IR_I64, "chunk"), a->lower, axis_upper(a));
    chunks->step = ir_like(chunks->var, t->group_items);

    ir_emit(module, &chunks->body, IR_BARRIER);
    ir_expr *item = ir_cast(IR_I64, t->item);
    ir_expr *count = ir_let(&chunks->body, "count", ir_min(ir_sub(chunks->upper, chunks->var), chunks->step));
    ir_list *fetching = &ir_if(&chunks->body, ir_lt(item, count))->body;
    bind_counter(&own, a->counter, ir_add(chunks->var, item));
    IR_EACH (entry, places.entries) {
        ir_stmt *load = entry.key;
        ir_load(fetching, load->var, load->array, ir_substitute(load->offset, &own));
        ir_store(fetching, records, ir_add(ir_times(item, bytes), entry.value), load->var);
        load->array = records;
        load->offset = ir_add(ir_times(ir_sub(ir_cast(IR_I64, a->counter), chunks->var), bytes), entry.value);
    }
    ir_emit(module, &chunks->body, IR_BARRIER);
    a->lower = chunks->var;
    a->count = count;
    return &chunks->body;
}
