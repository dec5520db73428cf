/* A loop as whole bundles of vectors, with single masked vectors for its ends. Each lane reduces its own
 * iterations, and the lanes are merged in a fixed order. */
#include "compiler/schedule/cpu/lanes.h"

#include "compiler/analysis/polynomial.h"

typedef struct vector_loop {
    scheduler *scheduler;
    const lane_loop *loop;
    const lane_plan *plan;
    partials partials;
    ir_map state[MAX_VECTORS]; /* for each vector, the variables of the partials' state to its own */
} vector_loop;

/* Reductions */

static ir_exprs state_of(const vector_loop *v, int vector)
{
    ir_exprs state = {0};
    IR_EACH (var, v->partials.state)
        IR_PUSH(var->module, &state, ir_get(&v->state[vector], var));
    return state;
}

static void begin_state(vector_loop *v, ir_list *list)
{
    ir_exprs neutral = copy_state(&v->partials);
    clear_state(&v->partials, list, neutral);
    for (int vector = 0; vector < v->plan->vectors; vector++)
        for (int i = 0; i < neutral.count; i++)
            ir_put(v->scheduler->module, &v->state[vector], v->partials.state.items[i],
                   ir_let(list, neutral.items[i]->name, ir_splat(neutral.items[i], v->plan->lanes)));
}

/* Like merge_state, lane by lane. */
static void merge_vectors(const vector_loop *v, ir_list *list, ir_exprs state, ir_exprs other)
{
    ir_exprs scalars[] = {copy_state(&v->partials), copy_state(&v->partials)};
    vectoriser lanes = {.lanes = v->plan->lanes};
    for (int i = 0; i < state.count; i++) {
        ir_put(v->scheduler->module, &lanes.values, scalars[0].items[i], state.items[i]);
        ir_put(v->scheduler->module, &lanes.values, scalars[1].items[i], other.items[i]);
    }
    ir_list merge = {0};
    merge_state(&v->partials, &merge, scalars[0], scalars[1]);
    IR_EACH (stmt, merge)
        vectorise_stmt(&lanes, list, stmt);
    for (int i = 0; i < state.count; i++)
        ir_assign(list, state.items[i], ir_get(&lanes.values, scalars[0].items[i]));
}

static ir_exprs exchange_lanes(ir_list *list, ir_exprs state, int distance)
{
    ir_exprs exchanged = {0};
    IR_EACH (var, state) {
        ir_expr *lanes[IR_MAX_LANES] = {0};
        for (int lane = 0; lane < ir_lanes(var->type); lane++)
            lanes[lane] = ir_lane(var, lane ^ distance);
        IR_PUSH(var->module, &exchanged, ir_let(list, "other", ir_pack(lanes, ir_lanes(var->type))));
    }
    return exchanged;
}

static void end_state(const vector_loop *v, ir_list *list)
{
    for (int half = v->plan->vectors / 2; half > 0; half /= 2)
        for (int vector = 0; vector < half; vector++)
            merge_vectors(v, list, state_of(v, vector), state_of(v, vector + half));
    ir_exprs state = state_of(v, 0), result = {0};
    for (int half = v->plan->lanes / 2; half > 0; half /= 2)
        merge_vectors(v, list, state, exchange_lanes(list, state, half));
    IR_EACH (var, state)
        IR_PUSH(var->module, &result, ir_lane(var, 0));
    merge_state(&v->partials, list, v->partials.state, result);
}

/* Iterations */

/* Then the last bundle may overlap the one before, which is cheaper than masks. */
static bool may_repeat(const vector_loop *v)
{
    ir_list body = v->plan->interior.body;
    ir_map written = ir_written_arrays(body);
    IR_EACH_NESTED (stmt, body)
        if (stmt->kind == IR_DECLARE)
            ir_put(stmt->module, &written, stmt->array, NULL);
    IR_EACH_NESTED (stmt, body)
        if (stmt->kind == IR_LOAD && !ir_is_steady_load(stmt, &written))
            return false;
    return !v->partials.state.count && !v->loop->streams.count;
}

static void emit_bundles(const vector_loop *v, ir_list *list, ir_expr *start, ir_expr *stop, bool overlaps)
{
    const lane_plan *plan = v->plan;
    int width = plan->lanes * plan->vectors;
    portion each = for_each_portion(list, start, stop, width);
    ir_expr *first =
        overlaps ? ir_let(each.body, "at", ir_min(each.first, ir_plus(stop, -width))) : each.first;
    ir_map streamed = ir_written_arrays(v->loop->streams);
    divergence d = find_divergence(v->scheduler, plan->interior.body, v->loop->loop->var, v->partials.state);
    widen(v->scheduler, each.body, plan->interior.body, &d,
          &(bundle){plan->lanes, plan->vectors, first, NULL, v->state, &streamed});
}

static void emit_masked(const vector_loop *v, ir_list *list, ir_expr *start, ir_expr *stop)
{
    portion each = for_each_portion(list, start, stop, v->plan->lanes);
    divergence d = find_divergence(v->scheduler, v->plan->body, v->loop->loop->var, v->partials.state);
    widen(v->scheduler, each.body, v->plan->body, &d,
          &(bundle){v->plan->lanes, 1, each.first, each.count, v->state, NULL});
}

/* A vector as long as a cache line would otherwise always straddle two. */
static ir_expr *aligned_start(const vector_loop *v, ir_expr *start, ir_expr *upper)
{
    const scheduler *s = v->scheduler;
    const lane_loop *l = v->loop;
    if (l->streams.count)
        return start_of_line(s, l->streams.items[0], l->loop->var, start, upper);
    ir_list body = v->plan->interior.body;
    if (s->target->vector_bytes < LINE_BYTES || v->partials.state.count || l->trips < 12 * v->plan->lanes ||
        !is_plain_body(body))
        return start;
    ir_map assigned = ir_assigned_vars(body);
    IR_EACH (stmt, body)
        if (is_alignable(s, &assigned, stmt, l->loop->var))
            return start_of_line(s, stmt, l->loop->var, start, upper);
    return start;
}

static void emit_iterations(const vector_loop *v, ir_list *list)
{
    const interior *inside = &v->plan->interior;
    const ir_stmt *loop = v->loop->loop;
    ir_expr *lower = ir_let(list, "lower", ir_cast(IR_I64, loop->lower));
    ir_expr *upper = ir_let(list, "upper", ir_max(ir_cast(IR_I64, loop->upper), lower));
    ir_expr *start =
        inside->has_edges ? ir_let(list, "start", ir_min(ir_max(lower, inside->lower), upper)) : lower;
    start = aligned_start(v, start, upper);
    bool has_head = start != lower;
    start = ir_let(list, "start", start);
    ir_expr *end = inside->has_edges ? ir_max(ir_min(upper, inside->upper), start) : upper;
    ir_expr *length = ir_let(list, "length", ir_sub(end, start)),
            *width = ir_like(end, v->plan->lanes * v->plan->vectors);
    bool overlaps = may_repeat(v);
    ir_expr *covered = overlaps ? ir_select(ir_lt(length, width), ir_like(length, 0), length)
                                : ir_and(length, ir_unary(IR_NEG, width));
    ir_expr *stop = ir_let(list, "stop", ir_add(start, covered));
    if (!has_head) {
        emit_bundles(v, list, start, stop, overlaps);
        emit_masked(v, list, stop, upper);
        return;
    }
    /* Both ends share their code. */
    ir_stmt *ends = counted_loop(list, "end", ir_like(lower, 2), IR_NO_UNROLL);
    ir_expr *is_head = ir_eq(ends->var, ir_like(ends->var, 0));
    emit_bundles(v, &ir_if(&ends->body, ir_not(is_head))->body, start, stop, overlaps);
    emit_masked(v, &ends->body, ir_let(&ends->body, "from", ir_select(is_head, lower, stop)),
                ir_let(&ends->body, "to", ir_select(is_head, start, upper)));
}

static const char *describe(const vector_loop *v)
{
    const lane_plan *plan = v->plan;
    return ir_format(v->scheduler->module, "in %d vector%s of %d lanes%s%s%s%s", plan->vectors,
                     plan->vectors > 1 ? "s" : "", plan->lanes,
                     plan->is_uneven ? ", masked as they finish" : "",
                     plan->interior.has_edges ? ", with no edge tests in the interior" : "",
                     v->partials.state.count ? ", each with its own partial result" : "",
                     v->loop->streams.count ? ", streaming its stores" : "");
}

/* Whether a C compiler can't tell if they meet. */
static bool may_meet_unseen(const ir_stmt *a, const ir_stmt *b)
{
    if (a->array != b->array)
        return a->array->may_overlap && b->array->may_overlap;
    return ir_access_type(a) != ir_access_type(b) ||
           poly_simplify(ir_sub(a->offset, b->offset))->op != IR_CONST;
}

static bool leaves_gaps(const ir_stmt *access, ir_expr *counter)
{
    return ir_uses(access->offset, counter) &&
           !poly_has_stride(access->offset, counter, ir_bytes(ir_access_type(access)));
}

/* Told that iterations are independent, a C compiler makes one access of interleaved ones. It then moves them
 * past others of the same iteration, unless it sees that they meet. */
static bool may_be_reordered(const ir_stmt *loop)
{
    IR_EACH_NESTED (store, loop->body) {
        if (store->kind != IR_STORE)
            continue;
        IR_EACH_NESTED (other, loop->body)
            if (ir_is_access(other) && (leaves_gaps(store, loop->var) || leaves_gaps(other, loop->var)) &&
                may_meet_unseen(store, other))
                return true;
    }
    return false;
}

const char *emit_lanes(scheduler *s, ir_list *list, const lane_loop *l, const lane_plan *plan)
{
    ir_stmt *loop = l->loop;
    if (!plan->lanes) {
        bool is_plain =
            is_plain_body(loop->body) && !(l->nest && l->nest->bins.count) && !may_be_reordered(loop);
        loop->hint = is_plain ? IR_VECTORISE : IR_NO_HINT;
        vectorise_loops(s, &loop->body, l->partials);
        ir_append(list, loop);
        return is_plain ? "as a vector loop" : NULL;
    }
    /* One statement, so that no vector passes between the host and a kernel. */
    list = &ir_emit(s->module, list, IR_BLOCK)->body;
    vector_loop v = {.scheduler = s, .loop = l, .plan = plan};
    if (l->partials)
        v.partials = *l->partials;
    begin_state(&v, list);
    emit_iterations(&v, list);
    end_state(&v, list);
    return describe(&v);
}

static void vectorise_inner_loop(scheduler *s, ir_list *list, ir_stmt *loop, const partials *outer)
{
    const loop_facts *facts = ir_get(&s->facts->loops, loop);
    nest n = {.axes = {axis_of(loop)}, .axis_count = 1, .body = loop->body, .reductions = facts->reductions};
    partials p = begin_partials(&n, list);
    for (int i = p.reductions.count; i < p.state.count; i++)
        ir_assign(list, p.state.items[i], ir_like(p.state.items[i], -1));
    loop->body = n.body;
    /* Followers' times have changed the body. */
    lane_loop l = {.loop = loop, .trips = usual_trips(s, loop), .partials = &p};
    lane_plan plan = plan_lanes(s, &l);
    if (!plan.lanes && outer)
        ir_append(list, loop);
    else
        note_loop(s, loop, emit_lanes(s, list, &l, &plan));
}

void vectorise_loops(scheduler *s, ir_list *list, const partials *outer)
{
    ir_list vectorised = {0};
    IR_EACH (stmt, *list) {
        if (stmt->kind == IR_FOR && has_masks(s) && plan_inner_lanes(s, stmt, outer).lanes) {
            vectorise_inner_loop(s, &ir_emit(s->module, &vectorised, IR_BLOCK)->body, stmt, outer);
            continue;
        }
        vectorise_loops(s, &stmt->body, outer);
        vectorise_loops(s, &stmt->otherwise, outer);
        ir_append(&vectorised, stmt);
    }
    *list = vectorised;
}
