/* Updates of bins may collide, so they can't run in lanes; but all that leads up to them can. A core runs
 * that for a chunk of points, leaves the results in arrays, and then makes the chunk's updates one by one. */
#include "compiler/schedule/cpu/map_cores.h"

enum {
    CHUNK = 256,
    MOST_RESULTS = 4,
    MOST_UNROLLED = 16 /* statements */
};

static int find_first_update(const scheduler *s, const nest *n)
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

binning begin_updates(scheduler *s, nest *n, ir_list *before, ir_list *after)
{
    int first = find_first_update(s, n);
    bool is_short = is_plain_body(n->body) && ir_flatten(n->body).count <= MOST_UNROLLED;
    return (binning){first, share_bins(s, n, is_short && has_masks(s), before, after)};
}

/* Runs `body` for the i64 values of `counter` in turn, each on the next replica. */
static void emit_in_turn(ir_list *list, ir_list body, ir_expr *counter, ir_expr *replica, ir_expr *lower,
                         ir_expr *upper)
{
    for (int count = replica ? BIN_REPLICAS : 1; count > 0; count /= BIN_REPLICAS) {
        ir_expr *end =
            ir_let(list, "end", ir_add(lower, ir_and(ir_sub(upper, lower), ir_like(lower, -count))));
        ir_stmt *loop = ir_for(list, ir_var(counter->module, IR_I64, "first"), lower, end);
        loop->step = ir_like(end, count);
        for (int i = 0; i < count; i++) {
            ir_map turn = {0};
            bind_counter(&turn, counter, ir_plus(loop->var, i));
            if (replica)
                ir_put(counter->module, &turn, replica, ir_like(replica, i));
            ir_clone(&loop->body, body, &turn);
        }
        lower = end;
    }
}

/* Moves the making of an index that `updates` start with to the end of `lead`. */
static void lead_up_to(ir_list *lead, ir_list updates, ir_expr *a)
{
    if (a->type == IR_I32) {
        ir_map assigned = ir_assigned_vars(updates);
        if (a->count && !ir_uses_any(a, &assigned))
            ir_rewrite(updates, ir_replacing(a, ir_let(lead, "key", a)));
        return;
    }
    for (int i = 0; i < a->count; i++)
        lead_up_to(lead, updates, a->operands[i]);
}

/* Returns NULL, with nothing appended, if it would gain nothing. */
static const char *stage(scheduler *s, ir_list *list, const nest *n, const binning *b, ir_expr *lower,
                         ir_expr *upper)
{
    ir_list lead = {0}, updates = {0};
    ir_clone(&lead, ir_slice(n->body, 0, b->first_update), NULL);
    ir_clone(&updates, ir_slice(n->body, b->first_update, n->body.count), NULL);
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
    portion chunk = for_each_portion(&staged, lower, upper, CHUNK);
    ir_expr *counter = last_axis(n)->counter, *place = ir_sub(ir_cast(IR_I64, counter), chunk.first);
    ir_expr *end = ir_let(chunk.body, "end", ir_add(chunk.first, chunk.count));
    store_elements(&lead, results, arrays, place);
    nest without_bins = *n;
    without_bins.bins.count = 0;
    lane_loop l = {new_row(s, chunk.body, n, lead, chunk.first, end), CHUNK, .nest = &without_bins};
    lane_plan plan = plan_lanes(s, &l);
    if (!plan.lanes || results.count > MOST_RESULTS)
        return NULL;
    const char *how = emit_lanes(s, chunk.body, &l, &plan);

    ir_list point = {0};
    load_elements(&point, results, arrays, place);
    ir_extend(&point, updates);
    emit_in_turn(chunk.body, point, counter, b->replica, chunk.first, end);
    ir_extend(list, staged);
    return ir_format(s->module, "%s up to the first update", how);
}

const char *emit_updates(scheduler *s, ir_list *list, const nest *n, const binning *b, ir_expr *lower,
                         ir_expr *upper)
{
    const char *how = b->first_update ? stage(s, list, n, b, lower, upper) : NULL;
    if (!b->replica)
        return how;
    if (!how) {
        const ir_stmt *row = new_row(s, list, n, n->body, lower, upper);
        emit_in_turn(list, row->body, row->var, b->replica, lower, upper);
    }
    return ir_format(s->module, "%s%son %d replicas in turn", how ? how : "", how ? ", then " : "",
                     BIN_REPLICAS);
}
