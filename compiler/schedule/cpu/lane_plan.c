/* Counts instructions, roughly, to choose the loop that goes in lanes, and the shape of its bundles. */
#include <math.h>

#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/cpu/lanes.h"
#include "compiler/schedule/cpu/prepare_lanes.h"

enum {
    LONG_TRIPS = 1024,  /* where only the arguments tell */
    UNKNOWN_TRIPS = 32, /* where only the data does */
    SHORT_WALK = 16,
    MATH_COST = 40,
    DIVISION_COST = 8,
    GATHER_COST = 3, /* for each lane */
    SCATTER_COST = 5,
    COMPILERS_GAIN = 4, /* from vectorising a loop that is left to it */
    ENTRY_COST = 6,     /* of a vector loop */
    MERGE_COST = 14,    /* of its lanes' results */
    BUNDLE_NODES = 1200
};

bool has_masks(const scheduler *s)
{
    return s->target->dialect == JIT_HOST_C && !s->target->gpu_schedules;
}

double usual_count(const scheduler *s, ir_expr *count)
{
    count = ir_substitute(poly_simplify(count), &s->typical);
    if (count->op == IR_CONST)
        return count->value.i < 1 ? 1 : (double)count->value.i;
    return is_known(s->known, count) ? LONG_TRIPS : UNKNOWN_TRIPS;
}

double usual_trips(const scheduler *s, const ir_stmt *loop)
{
    if (loop->kind != IR_FOR)
        return UNKNOWN_TRIPS;
    double count = usual_count(s, ir_sub(in_64_bits(loop->upper), in_64_bits(loop->lower)));
    return loop->step->op == IR_CONST ? ceil(count / (double)loop->step->value.i) : count;
}

bool is_plain_body(ir_list body)
{
    return !ir_has_loops(body) && !ir_contains(body, IR_DECLARE) && !ir_contains(body, IR_ATOMIC);
}

/* What a body does */

typedef struct survey {
    const scheduler *scheduler;
    const divergence *divergence;
    int widest; /* bytes of a value that varies */
    int nodes;
    int most_live; /* varying values that an innermost loop holds */
    bool calls_maths, is_uneven;
    bool is_irregular;   /* it has accesses whose lanes are far apart */
    bool needs_shuffles; /* it has elements that are narrow, or a few apart */
} survey;

static bool is_call(const ir_expr *a)
{
    return ir_ops[a->op].form == IR_MATH && a->op > IR_SQRT && (a->op < IR_FLOOR || a->op > IR_RINT);
}

static void survey_expr(survey *v, ir_expr *a)
{
    if (!varies(v->divergence, a))
        return;
    v->nodes++;
    v->widest = ir_bytes(a->type) > v->widest ? ir_bytes(a->type) : v->widest;
    v->calls_maths |= is_call(a);
    for (int i = 0; i < a->count; i++)
        survey_expr(v, a->operands[i]);
}

static int count_varying(const divergence *d, ir_map vars)
{
    int count = 0;
    IR_EACH (entry, vars.entries)
        count += entry.key != d->counter && varies(d, entry.key);
    return count;
}

static void survey_stmt(survey *v, ir_stmt *stmt)
{
    const divergence *d = v->divergence;
    if (stmt->var)
        survey_expr(v, stmt->var);
    IR_EACH_OPERAND (operand, stmt)
        if (stmt->kind != IR_EXIT && !(ir_is_access(stmt) && operand == &stmt->offset))
            survey_expr(v, *operand);
    if (ir_is_access(stmt) && varies(d, stmt->offset)) {
        int bytes = ir_bytes(ir_access_type(stmt));
        v->nodes += 2;
        v->is_irregular |= !is_consecutive(d, stmt) && !near_stride(d, stmt);
        v->widest = bytes > v->widest ? bytes : v->widest;
        v->needs_shuffles |= bytes < 4 || !is_consecutive(d, stmt);
    }
    if (ir_is_loop(stmt) && !ir_has_loops(stmt->body)) {
        int live = count_varying(d, ir_exposed_vars(stmt->body));
        v->most_live = live > v->most_live ? live : v->most_live;
    }
    v->is_uneven |= ir_get(&d->divergent, stmt) && ir_has_loops(ir_only(stmt));
    if (ir_is_loop(stmt)) {
        IR_EACH (escape, escapes_of(v->scheduler, stmt->body))
            v->is_uneven |= ir_get(&d->divergent, escape->target) != NULL;
    }
}

static void survey_list(survey *v, ir_list list)
{
    IR_EACH (stmt, list) {
        survey_stmt(v, stmt);
        if (!stmt->is_rare)
            survey_list(v, stmt->body);
        survey_list(v, stmt->otherwise);
    }
}

/* Costs */

/* Without `d`, of scalar code. */
static double expr_cost(const divergence *d, int lanes, ir_expr *a)
{
    bool divides = a->op == IR_DIV || a->op == IR_REM || a->op == IR_SQRT;
    double cost = is_call(a) ? MATH_COST : divides ? DIVISION_COST : a->count > 1;
    if (d && divides && ir_is_integer(a->type) && a->operands[1]->op != IR_CONST && varies(d, a))
        cost *= ir_bytes(a->type) == 4 ? 3 : 1.5 * lanes;
    for (int i = 0; i < a->count; i++)
        cost += expr_cost(d, lanes, a->operands[i]);
    return cost;
}

static double own_cost(const divergence *d, int lanes, const ir_stmt *stmt)
{
    double cost =
        stmt->value && stmt->kind != IR_EXIT && stmt->kind != IR_FOR ? expr_cost(d, lanes, stmt->value) : 0;
    if (!ir_is_access(stmt))
        return cost;
    bool is_scattered = d && varies(d, stmt->offset) && !is_consecutive(d, stmt);
    if (is_scattered && stmt->kind == IR_LOAD && near_stride(d, stmt))
        return cost + 2 * near_stride(d, stmt);
    return cost + (!is_scattered ? 1 : lanes * (stmt->kind == IR_LOAD ? GATHER_COST : SCATTER_COST));
}

static double vector_cost(const scheduler *s, const divergence *d, int lanes, ir_list list)
{
    double cost = 0;
    IR_EACH (stmt, list) {
        double inside = vector_cost(s, d, lanes, stmt->body) + vector_cost(s, d, lanes, stmt->otherwise);
        if (ir_get(&d->divergent, stmt))
            inside = (inside + 2) * (stmt->kind == IR_IF ? 1 : 1.5);
        cost += own_cost(d, lanes, stmt) + (ir_is_loop(stmt) ? usual_trips(s, stmt) * (inside + 1) : inside);
    }
    return cost;
}

static double best_cost(scheduler *s, ir_list list, const partials *outer)
{
    double cost = 0;
    IR_EACH (stmt, list)
        cost += ir_is_loop(stmt) ? plan_inner_lanes(s, stmt, outer).cost
                                 : own_cost(NULL, 1, stmt) + best_cost(s, stmt->body, outer) +
                                       best_cost(s, stmt->otherwise, outer);
    return cost;
}

/* Plans */

static int choose_vectors(const scheduler *s, const lane_loop *l, const survey *v, int lanes, ir_exprs state,
                          bool has_edges)
{
    if (l->streams.count && !v->most_live) {
        int vectors = LINE_BYTES / (lanes * ir_bytes(l->streams.items[0]->value->type));
        return vectors < 1 ? 1 : vectors < 4 ? vectors : 4;
    }
    /* A call saves every register, and iterations that are short overlap by themselves. */
    bool has_chain = state.count || v->most_live;
    if (v->calls_maths || !has_chain)
        return !v->calls_maths && v->nodes < 24 && l->trips >= 8 * lanes ? 2 : 1;
    int live = v->most_live > state.count ? v->most_live : state.count;
    live += v->is_uneven ? 2 : 0; /* a mask, and a result */
    int vectors = v->is_uneven || v->is_irregular || !v->most_live ? 4 : MAX_VECTORS;
    /* In bundles. A reduction must pay for merging them, and edges take their share. */
    double least_trips = !v->most_live ? 4 : has_edges ? 2 : 1;
    while (vectors > 1 && (vectors * live > (int)s->target->vector_registers * 3 / 4 ||
                           vectors * v->nodes > BUNDLE_NODES || least_trips * vectors * lanes > l->trips))
        vectors /= 2;
    return vectors;
}

static lane_plan scalar_plan(scheduler *s, const ir_stmt *loop, double trips, const partials *outer)
{
    return (lane_plan){.cost = trips * (1 + best_cost(s, loop->body, outer))};
}

/* C compilers know more instructions for narrow and interleaved elements, but only in the simplest loops. */
static bool suits_compiler(const scheduler *s, const survey *v, const lane_plan *plan, reductions all)
{
    IR_EACH (r, all)
        if (r.kind != REDUCE_OPERATOR || !ir_is_integer(r.var->type))
            return false;
    return v->needs_shuffles && !v->calls_maths && !v->is_irregular && !plan->interior.has_edges &&
           is_plain_body(plan->body) && !ir_contains(plan->body, IR_IF) && !has_guards(s, plan->body);
}

static lane_plan choose(scheduler *s, const lane_loop *l, reductions all, ir_exprs state,
                        const partials *outer)
{
    const ir_stmt *loop = l->loop;
    lane_plan scalar = scalar_plan(s, loop, l->trips, outer);
    if (!has_masks(s) || l->trips < 4 || !can_widen_body(s, loop->body))
        return scalar;
    axis along = l->nest ? *last_axis(l->nest) : axis_of(l->loop);
    loop = prepare_for_lanes(loop);
    lane_plan plan = {.body = loop->body, .interior = find_interior(s, loop, &along)};
    screen_guards(s, &plan.body);
    screen_guards(s, &plan.interior.body);
    ir_list body = plan.interior.body;
    divergence d = find_divergence(s, body, loop->var, state);
    survey v = {.scheduler = s, .divergence = &d, .widest = 4};
    survey_list(&v, body);
    if (suits_compiler(s, &v, &plan, all))
        return (lane_plan){.cost = scalar.cost / COMPILERS_GAIN + ENTRY_COST};
    plan.lanes = (int)s->target->vector_bytes / v.widest;
    plan.vectors = choose_vectors(s, l, &v, plan.lanes, state, plan.interior.has_edges);
    plan.vectors = turned(s, JIT_KNOB_BLOCK, plan.vectors);
    plan.vectors = plan.vectors < MAX_VECTORS ? plan.vectors : MAX_VECTORS;
    plan.is_uneven = v.is_uneven;
    plan.cost = ceil(l->trips / plan.lanes) * (1 + vector_cost(s, &d, plan.lanes, body)) + ENTRY_COST +
                MERGE_COST * state.count;
    return plan.cost < scalar.cost ? plan : scalar;
}

/* Masked loads and gathers are slow before AVX-512, so a walk of a vector or two is better left scalar. */
static void find_short_walks(scheduler *s, const nest *n)
{
    if (s->target->vector_bytes >= LINE_BYTES)
        return;
    ir_expr *points = ir_cast(IR_F64, ir_max(count_points(s, n->axes, n->axis_count), ir_i64(s->module, 1)));
    IR_EACH (loop, n->body) {
        if (loop->kind != IR_FOR ||
            is_known(s->known, ir_substitute(ir_sub(loop->upper, loop->lower), &s->typical)))
            continue;
        if (guess(s->known, ir_lt(estimate_walk(s, loop, points), ir_like(points, SHORT_WALK)), false))
            ir_insert(s->module, &s->short_walks, loop);
    }
}

lane_plan plan_lanes(scheduler *s, const lane_loop *l)
{
    if (l->nest)
        find_short_walks(s, l->nest);
    partials p = l->partials ? *l->partials : (partials){0};
    lane_plan plan = l->nest && l->nest->bins.count ? scalar_plan(s, l->loop, l->trips, &p)
                                                    : choose(s, l, p.reductions, p.state, &p);
    ir_expr *work = estimate_work(s, l->loop->body);
    double usual_work =
        work->op == IR_CONST ? work->value.f : vector_cost(s, &(divergence){0}, 1, l->loop->body);
    plan.gain = l->trips * (1 + usual_work) / plan.cost;
    return plan;
}

/* An outer follower has made the loop keep times that its facts know nothing of. */
static bool keeps_times(const partials *outer, reductions own)
{
    if (!outer || outer->state.count == outer->reductions.count)
        return false;
    IR_EACH (r, own)
        IR_EACH (other, outer->reductions)
            if (r.kind == REDUCE_FOLLOWER || r.var == other.var)
                return true;
    return false;
}

lane_plan plan_inner_lanes(scheduler *s, ir_stmt *loop, const partials *outer)
{
    const loop_facts *facts = parallel_facts(s->facts, loop);
    lane_loop l = {.loop = loop, .trips = usual_trips(s, loop)};
    if (!facts || facts->bins.count || ir_get(&s->short_walks, loop) || keeps_times(outer, facts->reductions))
        return scalar_plan(s, loop, l.trips, outer);
    ir_exprs state = {0};
    IR_EACH (r, facts->reductions)
        IR_PUSH(s->module, &state, r.var);
    return choose(s, &l, facts->reductions, state, outer);
}
