/* Updates of bins may collide, so they can't run in lanes; but all that leads up to them can. A core runs
 * that for a chunk of points, leaves the results in arrays, and then makes the chunk's updates one by one. */
#include "compiler/schedule/map_cores.h"

enum {
    CHUNK = 256,
    MOST_RESULTS = 4
};

int find_first_update(const scheduler *s, const nest *n)
{
    if (!has_masks(s) || n->reductions.count || ir_contains(n->body, IR_DECLARE))
        return 0;
    for (int i = 0; i < n->body.count; i++)
        IR_EACH_NESTED (stmt, ir_slice(n->body, i, i + 1))
            IR_EACH (b, n->bins)
                if (stmt->array == b.array)
                    return i;
    return 0;
}

/* Moves the making of an index that `updates` start with to the end of `lead`. */
static void lead_up_to(ir_list *lead, ir_list updates, ir_expr *a)
{
    if (a->type == IR_I32) {
        ir_map assigned = ir_assigned_vars(updates), moved = {0};
        if (!a->count || ir_uses_any(a, &assigned))
            return;
        ir_put(a->module, &moved, a, ir_let(lead, "key", a));
        ir_rewrite(updates, &moved);
        return;
    }
    for (int i = 0; i < a->count; i++)
        lead_up_to(lead, updates, a->operands[i]);
}

const char *stage_updates(scheduler *s, ir_list *list, const nest *n, int first_update, ir_expr *lower,
                          ir_expr *upper)
{
    ir_list lead = {0}, updates = {0};
    ir_clone(&lead, ir_slice(n->body, 0, first_update), NULL);
    ir_clone(&updates, ir_slice(n->body, first_update, n->body.count), NULL);
    const ir_stmt *first = updates.items[0];
    if (ir_is_access(first))
        lead_up_to(&lead, updates, first->offset);
    ir_map assigned = ir_assigned_vars(lead);
    ir_exprs results = {0};
    IR_EACH (entry, ir_exposed_vars(updates).entries)
        if (ir_get(&assigned, entry.key))
            IR_PUSH(s->module, &results, entry.key);

    ir_list staged = {0};
    ir_arrays arrays = new_arrays_for(results, &staged, IR_PRIVATE, CHUNK);
    ir_stmt *chunks = ir_for(&staged, ir_var(s->module, IR_I64, "chunk"), lower, upper);
    chunks->step = ir_like(lower, CHUNK);
    ir_expr *counter = n->axes[n->axis_count - 1].counter,
            *place = ir_sub(ir_cast(IR_I64, counter), chunks->var);
    ir_expr *end = ir_let(&chunks->body, "end", ir_min(ir_add(chunks->var, chunks->step), upper));
    store_elements(&lead, results, arrays, place);
    nest without_bins = *n;
    without_bins.bins.count = 0;
    lane_loop l = {new_row(s, &chunks->body, n, lead, chunks->var, end), CHUNK, .nest = &without_bins};
    lane_plan plan = plan_lanes(s, &l);
    if (!plan.lanes || results.count > MOST_RESULTS)
        return NULL;
    const char *how = emit_lanes(s, &chunks->body, &l, &plan);

    ir_stmt *each =
        ir_for(&chunks->body, ir_var(s->module, IR_I64, "place"), ir_like(end, 0), ir_sub(end, chunks->var));
    ir_map point = {0};
    bind_counter(&point, counter, ir_add(chunks->var, each->var));
    load_elements(&each->body, results, arrays, each->var);
    ir_clone(&each->body, updates, &point);
    ir_extend(list, staged);
    return ir_format(s->module, "%s up to the first update", how);
}
