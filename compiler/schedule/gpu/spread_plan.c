/* Which loops a team spreads, and how large it is. Without sizes to go by, the host works the size out. */
#include "compiler/schedule/gpu/spread.h"
#include "compiler/schedule/split_reduction.h"

enum {
    FEWEST_TRIPS = 8,
    SECTOR_ITEMS = 8,
    WARP_ITEMS = 32,
    /* Operations for each member, below which merging costs more than it saves. Through local memory, as
     * interleaved teams merge, it costs more. */
    LEAST_WORK = 16,
    LEAST_INTERLEAVED_WORK = 64,
    INTERLEAVED_GROUP_ITEMS = 512,
    BUSY_SHARE = 16, /* a compute unit holds this many work-items for each of its cores */
    LONG_TRIPS = 256,
    RAGGED_STEPS = 12,
    STEPS_OF_A_LONG_ROW = 64,
    STEPS_IN_REGISTERS = 32,
    FEWEST_PIECES = 4
};

/* The estimates are f64 expressions of inputs. */
typedef struct survey {
    scheduler *scheduler;
    const nest *nest;
    spread_plan *plan;
    ir_expr *points;
    ir_expr *trips, *loop_work; /* of the longest spread loop */
    ir_expr *all_work, *serial_work;
    double member_traffic, point_traffic;
    int64_t array_bytes, exchange_bytes, staging_bytes;
    bool is_ragged, needs_whole_group;
} survey;

static ir_expr *number(const survey *v, double value)
{
    return ir_float(v->scheduler->module, IR_F64, value);
}

static ir_expr *least(ir_expr *a, ir_expr *b)
{
    return ir_binary(IR_FMIN, a, b);
}

static ir_expr *most(ir_expr *a, ir_expr *b)
{
    return ir_binary(IR_FMAX, a, b);
}

/* Atomics suit a histogram, but not a few sums that every iteration adds to. */
static bool are_bins_scattered(const loop_facts *facts, ir_stmt *loop)
{
    ir_map data = assigned_data(loop->body);
    IR_EACH (b, facts->bins)
        IR_EACH_NESTED (stmt, loop->body)
            if (stmt->array == b.array && !ir_uses_any(stmt->offset, &data))
                return false;
    return true;
}

/* The nest's followers keep times in variables that the loop's own reductions don't know of. */
static bool meets_followers(const nest *n, const loop_facts *facts)
{
    if (!has_followers(n->reductions))
        return false;
    IR_EACH (own, facts->reductions)
        IR_EACH (outer, n->reductions)
            if (own.var == outer.var || own.kind == REDUCE_FOLLOWER)
                return true;
    return false;
}

static bool add_spread_loop(survey *v, ir_stmt *loop, ir_expr *repeats)
{
    scheduler *s = v->scheduler;
    const loop_facts *facts = parallel_facts(s->facts, loop);
    if (!facts || !are_bins_scattered(facts, loop) || meets_followers(v->nest, facts))
        return false;
    ir_expr *trips = estimate_walk(s, loop, v->points), *work = ir_mul(trips, estimate_work(s, loop->body));
    double nearest = traffic(loop->body, loop->var);
    for (ir_stmt *inner = loop; inner->body.count == 1 && parallel_facts(s->facts, inner->body.items[0]);) {
        inner = inner->body.items[0];
        trips = ir_mul(trips, estimate_walk(s, inner, v->points));
        double along_inner = traffic(loop->body, inner->var);
        nearest = along_inner < nearest ? along_inner : nearest;
    }
    if (trips->op == IR_CONST && trips->value.f < FEWEST_TRIPS)
        return false;
    ir_insert(s->module, &v->plan->loops, loop);
    v->trips = most(v->trips, trips);
    v->is_ragged |= !is_known(s->known, ir_substitute(ir_sub(loop->upper, loop->lower), &s->typical));
    v->loop_work = most(v->loop_work, work);
    v->all_work = ir_add(v->all_work, ir_mul(repeats, work));
    v->member_traffic += nearest;
    /* Bounds that differ among the points put their walks far apart. */
    ir_expr *point = last_axis(v->nest)->counter;
    ir_map assigned = ir_assigned_vars(v->nest->body);
    v->point_traffic +=
        ir_uses_any(loop->lower, &assigned) ? nearest * FEWEST_TRIPS : traffic(loop->body, point);
    if (exchange_bytes(facts->reductions) > v->exchange_bytes)
        v->exchange_bytes = exchange_bytes(facts->reductions);
    if (has_shared_operands(s, v->nest, v->plan, loop))
        v->staging_bytes += staging_bytes(loop);
    return true;
}

static bool survey_list(survey *v, ir_list list, ir_expr *repeats, bool is_conditional);

/* Exchanges may only stand in a loop that the whole group runs in step. */
static bool survey_within(survey *v, ir_stmt *loop, ir_expr *repeats)
{
    ir_module *module = loop->module;
    ir_expr *runs = ir_lt(loop->lower, loop->upper);
    ir_map beside_axes = ir_map_copy(module, &v->plan->varying);
    for (int i = 0; i < v->nest->axis_count; i++)
        ir_put(module, &beside_axes, v->nest->axes[i].counter, NULL);
    if (ir_uses_any(runs, &beside_axes) || ir_may_trap(runs))
        return false;
    survey inner = *v;
    ir_put(module, &v->plan->varying, loop->var, NULL);
    if (!survey_list(&inner, loop->body, ir_mul(repeats, estimate_walk(v->scheduler, loop, v->points)),
                     false))
        return false;
    *v = inner;
    v->needs_whole_group |= ir_uses_any(runs, &v->plan->varying);
    return true;
}

static bool survey_branch(survey *v, ir_stmt *branch, ir_expr *repeats)
{
    survey inner = *v;
    bool in_first = survey_list(&inner, branch->body, repeats, true);
    if (!survey_list(&inner, branch->otherwise, repeats, true) && !in_first)
        return false;
    *v = inner;
    return true;
}

/* Returns whether it has a loop to spread. */
static bool survey_list(survey *v, ir_list list, ir_expr *repeats, bool is_conditional)
{
    bool found = false;
    IR_EACH (stmt, list) {
        bool spreads = stmt->kind == IR_IF && survey_branch(v, stmt, repeats);
        if (stmt->kind == IR_FOR)
            spreads =
                add_spread_loop(v, stmt, repeats) || (!is_conditional && survey_within(v, stmt, repeats));
        found |= spreads;
        if (spreads)
            continue;
        v->serial_work = ir_add(v->serial_work, ir_mul(repeats, estimate_work(v->scheduler, ir_only(stmt))));
        if (stmt->kind == IR_DECLARE && stmt->array->space == IR_PRIVATE)
            v->array_bytes += pad_to(stmt->array->bytes, WIDE_BYTES);
        /* What the leader assigns as it writes may have to be handed out. */
        int64_t assigned_bytes = 8 * (int64_t)ir_assigned_vars(ir_only(stmt)).entries.count;
        if (ir_written_arrays(ir_only(stmt)).entries.count && assigned_bytes > v->exchange_bytes)
            v->exchange_bytes = assigned_bytes;
    }
    return found;
}

static ir_expr *power_of_two_in(const survey *v, ir_expr *amount)
{
    return floor_power_of_two(ir_cast(IR_I64, least(most(amount, number(v, 1)), number(v, INT32_MAX))));
}

/* As many members as have enough to do. */
static ir_expr *useful_members(const survey *v)
{
    double work = v->plan->is_interleaved ? LEAST_INTERLEAVED_WORK : LEAST_WORK;
    return least(v->trips, ir_div(v->loop_work, number(v, work)));
}

static ir_expr *members_to_fill_device(const survey *v)
{
    return ir_div(ir_cast(IR_F64, resident_items(v->scheduler)), v->points);
}

static ir_expr *wanted_members(const survey *v)
{
    ir_expr *members = members_to_fill_device(v);
    /* Where the points alone take all the cores, only a long loop gains from hiding more of its waits. */
    ir_expr *is_busy = ir_and(ir_lt(members, number(v, BUSY_SHARE)), ir_lt(v->trips, number(v, LONG_TRIPS)));
    members = ir_select(is_busy, number(v, 1), members);
    if (v->member_traffic * 2 < v->point_traffic) {
        bool has_passes = v->plan->loops.entries.count > 1;
        ir_expr *for_row =
            ir_div(v->trips, number(v, has_passes ? STEPS_IN_REGISTERS / 2 : STEPS_OF_A_LONG_ROW));
        for_row = most(number(v, WARP_ITEMS), has_passes ? for_row : least(for_row, number(v, GROUP_ITEMS)));
        /* A member should have a wide access to make, or more if its walk takes long to set up and to check.
         */
        for_row = least(for_row, ir_div(v->trips, number(v, v->is_ragged ? RAGGED_STEPS : WIDE_BYTES / 4)));
        /* Each member repeats the serial work. */
        members = most(members, least(for_row, ir_div(v->all_work, most(v->serial_work, number(v, 1)))));
    }
    members =
        ir_mul(least(members, useful_members(v)), number(v, turned(v->scheduler, JIT_KNOB_TEAM, 16) / 16.0));
    ir_expr *limit = number(v, LARGEST_GROUP_ITEMS);
    if (v->plan->is_interleaved) {
        /* A group takes fewer points than a warp has, down to a sector of them, to reach all compute units.
         */
        ir_expr *share = ir_div(v->points, number(v, v->scheduler->target->compute_units));
        ir_expr *width = least(most(share, number(v, SECTOR_ITEMS)), number(v, WARP_ITEMS));
        limit = ir_div(number(v, INTERLEAVED_GROUP_ITEMS), least(v->points, width));
    }
    return power_of_two_in(v, least(members, limit));
}

/* Returns false if the points' arrays don't fit. */
static bool size_group(const survey *v, ir_expr *size)
{
    scheduler *s = v->scheduler;
    spread_plan *plan = v->plan;
    int64_t group = turned(s, JIT_KNOB_GROUP, GROUP_ITEMS), known = size->op == IR_CONST ? size->value.i : 0;
    if (plan->is_interleaved && known * WARP_ITEMS > group)
        group = INTERLEAVED_GROUP_ITEMS;
    if (known > group || (known && v->needs_whole_group))
        group = known > WARP_ITEMS ? known : WARP_ITEMS;
    /* One byte tells whether the leader's guards have passed. */
    int64_t item_bytes = v->exchange_bytes + 1 + v->staging_bytes + exchange_bytes(v->nest->reductions);
    group = fit_group(s, (int)group, 2 * item_bytes);
    int64_t teams = v->needs_whole_group ? 1 : group;
    while (teams && teams * v->array_bytes > (int64_t)s->target->local_memory_bytes / 2)
        teams /= 2;
    if (!teams)
        return false;
    plan->group_items = (int)group;
    plan->team_size = ir_min(ir_max(size, ir_like(size, group / teams)), ir_like(size, group));
    if (teams == 1)
        plan->team_size = ir_like(size, group);
    plan->most_teams = (int)(plan->team_size->op == IR_CONST ? group / plan->team_size->value.i : teams);
    plan->local_bytes = group * item_bytes + plan->most_teams * v->array_bytes;
    return true;
}

/* As a constant, or 1 if so few are not worth another launch. */
static int settle_pieces(scheduler *s, ir_expr *wanted)
{
    bool is_worth_a_launch = guess(s->known, ir_le(ir_like(wanted, FEWEST_PIECES), wanted), false);
    return is_worth_a_launch ? (int)pin(s->known, wanted)->value.i : 1;
}

int count_pieces_of_depth(scheduler *s, const nest *n, const axis *depth)
{
    enum {
        POINTS_OF_AN_ITEM = 4,
        SHALLOWEST_PIECE = 256
    };
    if (!can_split(s, n, depth->loop))
        return 1;
    ir_expr *points = ir_max(count_points(s, n->axes, n->axis_count), ir_i64(s->module, 1));
    ir_expr *pieces =
        ir_min(ir_div(ir_times(resident_items(s), POINTS_OF_AN_ITEM), points),
               ir_div(ir_substitute(depth->count, &s->typical), ir_like(points, SHALLOWEST_PIECE)));
    return settle_pieces(s, floor_power_of_two(ir_max(pieces, ir_like(pieces, 1))));
}

static int count_pieces(const survey *v)
{
    const spread_plan *plan = v->plan;
    if (plan->loops.entries.count != 1 || !can_split(v->scheduler, v->nest, plan->loops.entries.items[0].key))
        return 1;
    ir_expr *members = least(members_to_fill_device(v), ir_div(useful_members(v), number(v, FEWEST_PIECES)));
    return settle_pieces(v->scheduler, power_of_two_in(v, ir_div(members, ir_cast(IR_F64, plan->team_size))));
}

static bool survey_nest(scheduler *s, const nest *n, spread_plan *plan, survey *v)
{
    /* After a failed guard, a team goes on with values of no meaning, on which a loop might never end. */
    if (escapes_of(s, n->body).count || (s->program.status && ir_contains(n->body, IR_LOOP)))
        return false;
    *plan = (spread_plan){.varying = varying_in(n)};
    *v = (survey){.scheduler = s, .nest = n, .plan = plan};
    v->trips = v->loop_work = v->all_work = v->serial_work = number(v, 0);
    v->points = estimate_points(s, n);
    return survey_list(v, n->body, number(v, 1), false);
}

bool plan_one_group(scheduler *s, const nest *n, spread_plan *plan)
{
    survey v;
    if (!survey_nest(s, n, plan, &v))
        return false;
    ir_expr *is_narrow =
        ir_and(ir_le(v.loop_work, ir_mul(ir_cast(IR_F64, resident_items(s)), number(&v, 0.5))),
               ir_le(v.serial_work, v.all_work));
    if (!guess(s->known, is_narrow, false))
        return false;
    v.needs_whole_group = true;
    v.staging_bytes = 0;
    /* A step is all waiting, so each member should have one round of a few loads to wait for. */
    ir_expr *members = ir_mul(v.trips, number(&v, 0.75));
    members = least(most(members, number(&v, 2 * WARP_ITEMS)), number(&v, LARGEST_GROUP_ITEMS));
    return size_group(&v, prefer_constant(s->known, power_of_two_in(&v, members)));
}

bool plan_spread(scheduler *s, const nest *n, spread_plan *plan)
{
    survey v;
    if (!survey_nest(s, n, plan, &v))
        return false;
    plan->is_interleaved = v.point_traffic < v.member_traffic && !v.needs_whole_group;
    ir_expr *size = prefer_constant(s->known, wanted_members(&v));
    if ((ir_equals(size, 1) && !v.staging_bytes) || !size_group(&v, size))
        return false;
    plan->pieces = count_pieces(&v);
    return true;
}

bool holds_spread_loop(const spread_plan *plan, ir_stmt *stmt)
{
    IR_EACH_NESTED (inner, ir_only(stmt))
        if (ir_get(&plan->loops, inner))
            return true;
    return false;
}
