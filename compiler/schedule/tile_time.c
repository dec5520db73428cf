/* Decides whether a loop is tiled in time, and joins the tiles to what is left of it. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/cpu/schedules.h"
#include "compiler/schedule/gpu/schedules.h"
#include "compiler/schedule/time/loop.h"

enum {
    LEAST_SWEEPS = 8
};

static ir_expr *iterations_of(const ir_stmt *loop)
{
    return poly_simplify(ir_sub(in_64_bits(loop->upper), in_64_bits(loop->lower)));
}

/* Of the arrays that the sweeps write. */
static ir_expr *bytes_swept(const time_loop *t)
{
    ir_map seen = {0};
    ir_expr *bytes = ir_like(t->time, 0);
    IR_EACH (sweep, t->sweeps)
        IR_EACH_NESTED (stmt, sweep->nest.body)
            if (!sweep->is_side && stmt->kind == IR_STORE && ir_insert(stmt->module, &seen, stmt->array))
                bytes = ir_add(bytes, element_offset(points_of(t, &sweep->box), stmt->value->type));
    return bytes;
}

/* Even a variant for all sizes asks: tiles gain too much to go without, and take too long to compile in vain.
 */
static bool pays(time_loop *t, ir_expr *periods)
{
    scheduler *s = t->scheduler;
    ir_expr *is_worth = ir_le(ir_like(periods, 2), periods);
    if (s->target->time_tiling != JIT_ALWAYS) {
        ir_expr *cached = ir_like(periods, (int64_t)(s->target->cache_bytes * s->target->compute_units));
        if (!holds(s->known, ir_lt(cached, bytes_swept(t))))
            return false;
        is_worth = ir_and(is_worth, ir_le(ir_like(periods, LEAST_SWEEPS), ir_times(periods, t->full_sweeps)));
    }
    t->applies = ir_and(t->applies, is_worth);
    return !is_known(s->known, is_worth) || holds(s->known, is_worth);
}

void tile_time(scheduler *s, ir_stmt *loop, ir_list *host)
{
    const loop_facts *facts = ir_get(&s->facts->loops, loop);
    if (s->target->time_tiling == JIT_NEVER || !facts || facts->is_parallel ||
        !ir_contains(loop->body, IR_FOR))
        return;
    time_loop t = {.scheduler = s,
                   .loop = loop,
                   .time = ir_var(s->module, IR_I64, "time"),
                   .applies = ir_bool(s->module, true)};
    if (!find_period(&t) || !separate_sides(&t))
        return;
    split_planes(&t);
    bool on_gpu = s->target->gpu_schedules;
    ir_expr *periods =
        ir_plus(ir_div(iterations_of(loop), ir_like(t.time, t.period)), on_gpu || t.sets_variables ? -1 : 0);
    if (!pays(&t, periods) || !find_reach(&t) || !are_planes_apart(&t))
        return;
    ir_list tiles = {0};
    const char *how =
        on_gpu ? tile_time_on_gpu(&t, &periods, &tiles) : tile_time_on_cores(&t, periods, &tiles);
    if (!how)
        return;

    ir_expr *rest = ir_var(s->module, loop->var->type, "rest");
    ir_assign(host, rest, loop->lower);
    ir_assign(&tiles, rest, ir_add(loop->lower, ir_cast(rest->type, ir_times(periods, t.period))));
    ir_extend(only_if(host, t.applies), tiles);
    loop->lower = rest;
    ir_note_change(loop, ir_format(s->module, "tiled in time, %s", how));
}
