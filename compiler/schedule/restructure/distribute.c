/* Gives the parts of an imperfect nest loops of their own, where that lets an inner parallel loop join the
 * nest, or frees a part from a dependence that only another part has. */
#include "compiler/schedule/restructure/restructurer.h"

/* Of the task's data, for what passes between the parts. A tiled product is worth more. */
enum {
    SCRATCH_PERCENT = 10,
    PRODUCT_SCRATCH_PERCENT = 200
};

static bool cut_at(restructurer *r, ir_stmt *loop, int position, ir_list *out)
{
    positions cuts = {0};
    IR_PUSH(r->module, &cuts, position);
    return cut_loop(r, loop, cuts, SCRATCH_PERCENT, out);
}

/* Whether it is a loop that could be an axis beside an outer one, whose body assigns the `varying`. */
static bool could_join(const restructurer *r, const ir_map *varying, const ir_stmt *stmt)
{
    return stmt->kind == IR_FOR && !ir_uses_any(stmt->lower, varying) && !ir_uses_any(stmt->upper, varying) &&
           is_wide(r, stmt);
}

static bool has_effects(ir_list list)
{
    IR_EACH_NESTED (stmt, list)
        if (ir_writes_memory(stmt) || ir_is_loop(stmt))
            return true;
    return false;
}

static bool is_too_short_for_cores(const restructurer *r, const ir_stmt *loop)
{
    ir_expr *trips = ir_trips(loop);
    return !is_inside_parallel(r) &&
           guess(r->known, ir_lt(trips, ir_like(trips, r->options->target->compute_units)), false);
}

/* One that would otherwise stay in a work-item's registers. */
static bool has_small_array(ir_list list)
{
    enum {
        REGISTER_BYTES = 512
    };
    IR_EACH (stmt, list)
        if (stmt->kind == IR_DECLARE && !stmt->value && stmt->array->bytes <= REGISTER_BYTES)
            return true;
    return false;
}

/* Passes over a row with reductions between them stay together, as the row is then read from near by. A core
 * does well with whole rows anyway. */
static bool distribute_parallel(restructurer *r, ir_stmt *loop, ir_list *out)
{
    ir_list core = *core_of(r, loop);
    ir_map varying = ir_assigned_vars(loop->body);
    bool has_product = false, keeps_rows = has_small_array(core);
    IR_EACH (stmt, core) {
        has_product = has_product || (could_join(r, &varying, stmt) && is_product(r, loop, stmt));
        keeps_rows |= parallel_facts(r->facts, stmt) && facts_of(r, stmt)->reductions.count;
    }
    bool frees_all = !keeps_rows && (r->options->target->gpu_schedules ||
                                     (core.count > 1 && is_too_short_for_cores(r, loop)));
    positions cuts = {0};
    for (int i = 0, begin = 0; i < core.count && (frees_all || has_product); i++) {
        if (!could_join(r, &varying, core.items[i]) || !(frees_all || is_product(r, loop, core.items[i])))
            continue;
        ir_list before = ir_slice(core, begin, i);
        if (before.count && (has_effects(before) || !may_repeat(r, loop, before, core.items[i]->body)))
            IR_PUSH(r->module, &cuts, i);
        begin = i + 1;
        if (begin < core.count)
            IR_PUSH(r->module, &cuts, begin);
    }
    return cuts.count &&
           cut_loop(r, loop, cuts, has_product ? PRODUCT_SCRATCH_PERCENT : SCRATCH_PERCENT, out);
}

static bool gains(restructurer *r, const ir_stmt *loop, ir_list part)
{
    if (would_exchange(r, loop, part))
        return true;
    return !is_inside_parallel(r) && !facts_of(r, loop)->is_parallel && ir_contains(part, IR_FOR) &&
           !may_meet(r->model, loop, part, part, advances(r, loop));
}

/* One cut, as the parts may need different things next. What stands before an inner loop mostly serves it. */
static bool distribute_sequential(restructurer *r, ir_stmt *loop, ir_list *out)
{
    ir_list core = *core_of(r, loop);
    for (int is_after = 0; is_after < 2; is_after++) {
        for (int i = 1; i < core.count; i++) {
            if (core.items[i - is_after]->kind != IR_FOR)
                continue;
            int begin = i;
            while (!is_after && begin > 0 && core.items[begin - 1]->kind == IR_ASSIGN &&
                   core.items[begin - 1]->value->op == IR_CONST)
                begin--;
            ir_list first = ir_slice(core, 0, begin), second = ir_slice(core, begin, core.count);
            if (has_effects(first) && !may_meet(r->model, loop, second, first, advances(r, loop)) &&
                (gains(r, loop, first) || gains(r, loop, second)) && cut_at(r, loop, begin, out))
                return true;
        }
    }
    return false;
}

/* for i { for j { s[j] += ...; q += ... } } is parallel in j for s, and in i for q. */
static bool separate_reductions(restructurer *r, ir_stmt *loop, ir_list *out)
{
    ir_stmt *outer = ir_last(r->around);
    int end = loop->body.count;
    while (end > 0 && !has_effects(ir_slice(loop->body, end - 1, end)))
        end--;
    if (!end || end == loop->body.count || r->is_around_stale || !meets_in_memory(r, outer) ||
        is_inside_parallel(r) || (facts_of(r, outer)->is_parallel && !r->options->target->gpu_schedules))
        return false;
    ir_list stores = ir_slice(loop->body, 0, end), others = {0};
    ir_map own = {0};
    IR_EACH_NESTED (stmt, stores)
        ir_insert(r->module, &own, stmt);
    IR_EACH_NESTED (stmt, outer->body)
        if (ir_is_access(stmt) && !ir_get(&own, stmt))
            ir_append(&others, stmt);
    return may_meet(r->model, outer, stores, stores, advances(r, outer)) &&
           !may_meet(r->model, outer, stores, stores, differs(r, loop)) &&
           !may_meet(r->model, outer, stores, others, ir_bool(r->module, true)) && cut_at(r, loop, end, out);
}

bool distribute_loop(restructurer *r, ir_stmt *loop, ir_list *out)
{
    const loop_facts *facts = facts_of(r, loop);
    if (!can_join_nest(r))
        return false;
    if (facts->is_parallel && facts->reductions.count && !facts->bins.count &&
        separate_reductions(r, loop, out))
        return true;
    if (!ir_contains(loop->body, IR_FOR))
        return false;
    return (meets_in_memory(r, loop) && distribute_sequential(r, loop, out)) ||
           (facts->is_parallel && distribute_parallel(r, loop, out));
}

/* A nest only takes in an inner loop past loads of arrays that it never writes. */
bool sink_prefix(restructurer *r, ir_stmt *loop, ir_list *out)
{
    if (!facts_of(r, loop)->is_parallel || !ir_contains(loop->body, IR_FOR) || !can_join_nest(r))
        return false;
    ir_map written = ir_written_arrays(loop->body);
    ir_list *core = core_of(r, loop), prefix = ir_slice(*core, 0, core->count - 1);
    ir_stmt *inner = ir_last(*core);
    bool is_in_the_way = false;
    IR_EACH (stmt, prefix)
        is_in_the_way |= stmt->kind == IR_LOAD && !ir_is_steady_load(stmt, &written);
    ir_map varying = ir_assigned_vars(loop->body);
    if (!is_in_the_way || facts_of(r, loop)->reductions.count || !could_join(r, &varying, inner) ||
        !(r->options->target->gpu_schedules || is_product(r, loop, inner)) ||
        !may_repeat(r, loop, prefix, inner->body))
        return false;
    ir_list body = {0};
    ir_extend(&body, prefix);
    ir_extend(&body, inner->body);
    inner->body = body;
    *core = ir_only(inner);
    ir_note_change(inner, "took in the loads before it");
    ir_append(out, loop);
    return true;
}
