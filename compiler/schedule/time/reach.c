/* Reads the accesses of a time loop's sweeps as subscripts, and proves that each stays near its point. The
 * tests and clamps around an access take part in the proof, so a boundary may be written in any way. */
#include "compiler/analysis/polynomial.h"
#include "compiler/analysis/scope.h"
#include "compiler/schedule/time/loop.h"

enum {
    MAX_REACH = 16
};

/* Subscripts */

/* Takes as many pitches out of `rest` as leave it small. */
static ir_expr *take_pitches(ir_expr **rest, ir_expr *pitch)
{
    polynomial quotient, remainder;
    poly_divide(poly_of(*rest), poly_of(pitch), &quotient, &remainder);
    int64_t nearest = 0, constant = poly_constant(remainder);
    if (pitch->op == IR_CONST)
        nearest = (constant + (constant < 0 ? -pitch->value.i : pitch->value.i) / 2) / pitch->value.i;
    *rest = poly_simplify(ir_sub(poly_expr(remainder), ir_times(pitch, nearest)));
    return poly_simplify(ir_plus(poly_expr(quotient), nearest));
}

/* A fixed subscript means the end of its row, and not a place before the next. */
static void borrow_row(const time_loop *t, const field *f, ir_expr **subscripts, int dim)
{
    const precondition *known = t->scheduler->known;
    if (!is_known(known, subscripts[dim]) || glance(known, subscripts[dim]) >= 0)
        return;
    ir_expr *row = poly_divide_exactly(f->pitch[dim - 1], f->pitch[dim]);
    if (!row)
        return;
    subscripts[dim] = poly_simplify(ir_add(subscripts[dim], row));
    subscripts[dim - 1] = poly_simplify(ir_plus(subscripts[dim - 1], -1));
}

ir_exprs subscripts_of(const time_loop *t, const field *f, ir_expr *offset)
{
    ir_exprs subscripts = {0};
    for (int dim = 0; dim < t->rank; dim++)
        IR_PUSH(offset->module, &subscripts, take_pitches(&offset, f->pitch[dim]));
    for (int dim = subscripts.count - 1; dim > 0; dim--)
        borrow_row(t, f, subscripts.items, dim);
    return ir_equals(offset, 0) ? subscripts : (ir_exprs){0};
}

ir_expr *offset_of_cell(const time_loop *t, const field *f, ir_expr *const *subscripts)
{
    ir_expr *offset = ir_like(t->time, 0);
    for (int dim = 0; dim < t->rank; dim++)
        offset = ir_add(offset, ir_mul(subscripts[dim], f->pitch[dim]));
    return poly_simplify(offset);
}

static ir_expr *subscript_of(const time_loop *t, const ir_stmt *access, int dim)
{
    return ((const footprint *)ir_get(&t->footprints, access))->subscripts.items[dim];
}

ir_expr *distance_of(const time_loop *t, const stencil *sweep, const ir_stmt *access, int dim)
{
    ir_expr *distance =
        poly_simplify(ir_sub(subscript_of(t, access, dim), ir_cast(IR_I64, sweep->nest.axes[dim].counter)));
    if (!t->wraps[dim] || distance->op == IR_CONST)
        return distance;
    ir_expr *around = extent_of(&t->hull, dim);
    return ir_select(
        ir_lt(ir_like(distance, MAX_REACH), distance), ir_sub(distance, around),
        ir_select(ir_lt(distance, ir_like(distance, -MAX_REACH)), ir_add(distance, around), distance));
}

/* Fields */

static bool add_field(time_loop *t, const stencil *sweep, const ir_stmt *store)
{
    scheduler *s = t->scheduler;
    plane place = plane_of(t, store->array);
    const array_facts *facts = array_facts_of(s->facts, place.whole);
    if (place.whole->space != IR_GLOBAL || place.whole->may_overlap || !facts || facts->row_pitch)
        return false;
    field *f = IR_NEW(s->module, field);
    *f = (field){store->array, place, .type = store->value->type};
    for (int dim = 0; dim < t->rank; dim++) {
        f->pitch[dim] = poly_stride(store->offset, sweep->nest.axes[dim].counter);
        if (!f->pitch[dim] || !rely_on_order(t, ir_like(t->time, 1), f->pitch[dim]))
            return false;
    }
    ir_put(s->module, &t->fields, store->array, f);
    return ir_equals(f->pitch[t->rank - 1], ir_bytes(f->type));
}

/* Counts a sweep that stores b[i + 1] by that subscript. */
static bool count_by_subscripts(const time_loop *t, stencil *sweep, const ir_stmt *store)
{
    const field *f = ir_get(&t->fields, store->array);
    if (!f || (sweep->is_side && !complete_side(t, sweep, f, store->offset)))
        return false;
    ir_exprs subscripts = subscripts_of(t, f, store->offset);
    ir_map shifted = {0};
    for (int i = 0; i < subscripts.count; i++) {
        axis *a = &sweep->nest.axes[i];
        ir_expr *counter = ir_cast(IR_I64, a->counter);
        if (sweep->is_side && is_known(t->scheduler->known, subscripts.items[i]))
            continue;
        ir_expr *shift = poly_simplify(ir_sub(subscripts.items[i], counter));
        if (shift->op != IR_CONST || shift->value.i != (int16_t)shift->value.i)
            return false;
        bind_counter(&shifted, a->counter, ir_sub(counter, shift));
        a->lower = sweep->box.lower[i] = poly_simplify(ir_add(sweep->box.lower[i], shift));
        sweep->box.upper[i] = poly_simplify(ir_add(sweep->box.upper[i], shift));
        a->count = extent_of(&sweep->box, i);
    }
    ir_rewrite(sweep->nest.body, &shifted);
    return subscripts.count > 0;
}

static bool find_fields(time_loop *t)
{
    IR_EACH (sweep, t->sweeps)
        IR_EACH_NESTED (stmt, sweep->nest.body)
            if (stmt->kind == IR_STORE && !sweep->is_side && !ir_get(&t->fields, stmt->array) &&
                !add_field(t, sweep, stmt))
                return false;
    IR_EACH (sweep, t->sweeps) {
        const ir_stmt *store = first_store(sweep);
        if (!store || !count_by_subscripts(t, sweep, store))
            return false;
    }
    return true;
}

static void include(time_loop *t, box *b, int dim, ir_expr *lower, ir_expr *upper)
{
    b->lower[dim] = rely_on_extreme(t, IR_MIN, b->lower[dim] ?: lower, lower);
    b->upper[dim] = rely_on_extreme(t, IR_MAX, b->upper[dim] ?: upper, upper);
}

/* Proofs */

typedef struct site {
    stencil *sweep;
    const ir_stmt *access;
    scope *scope;
} site;

typedef struct proof {
    time_loop *time_loop;
    IR_VECTOR(site) sites;
    ir_map varying; /* what the sweep assigns, counters aside */
    bool holds;
} proof;

static bool add_site(proof *p, site at)
{
    time_loop *t = p->time_loop;
    const field *f = ir_get(&t->fields, at.access->array);
    if (!f)
        return !at.access->array->may_overlap;
    footprint *cells = IR_NEW(at.access->module, footprint);
    cells->subscripts = subscripts_of(t, f, at.access->offset);
    ir_put(at.access->module, &t->footprints, at.access, cells);
    IR_PUSH(at.access->module, &p->sites, at);
    return cells->subscripts.count && ir_access_type(at.access) == f->type &&
           !ir_uses_any(at.access->offset, &p->varying);
}

static bool find_sites(proof *p, stencil *sweep, ir_list list, scope *here)
{
    IR_EACH (stmt, list) {
        scope *inside = here, *otherwise = here;
        if (stmt->kind == IR_IF && !ir_uses_any(stmt->condition, &p->varying)) {
            inside = scope_where(here, stmt->condition);
            otherwise = stmt->otherwise.count ? scope_where(here, ir_not(stmt->condition)) : here;
        } else if (stmt->kind == IR_FOR && !ir_uses_any(ir_lt(stmt->lower, stmt->upper), &p->varying)) {
            inside = scope_of_loop(here, stmt->var, stmt->lower, stmt->upper);
        }
        if ((ir_is_access(stmt) && !add_site(p, (site){sweep, stmt, here})) ||
            !find_sites(p, sweep, stmt->body, inside) || !find_sites(p, sweep, stmt->otherwise, otherwise))
            return false;
    }
    return true;
}

/* Its bounds are NULL if there are none, and zeros if the place is never reached. */
static range range_at(time_loop *t, const site *at, ir_expr *a, bool *is_reached)
{
    range found = scope_range(at->scope, a);
    *is_reached = !rely_on(t, ir_not(found.occupied));
    if (!*is_reached)
        return (range){.lowest = ir_like(a, 0), .highest = ir_like(a, 0)};
    const precondition *known = t->scheduler->known;
    bool is_bounded = found.lowest && is_known(known, found.lowest) && is_known(known, found.highest);
    return is_bounded && rely_on(t, found.occupied) ? found : (range){0};
}

static bool bound_distance(time_loop *t, const site *at, int dim)
{
    bool is_reached;
    range r = range_at(t, at, distance_of(t, at->sweep, at->access, dim), &is_reached);
    if (!r.lowest)
        return false;
    ir_expr *farthest = ir_max(ir_unary(IR_NEG, r.lowest), r.highest);
    int64_t reach = glance(t->scheduler->known, farthest);
    if (reach > (at->access->kind == IR_STORE ? 0 : MAX_REACH))
        return false;
    at->sweep->reach[dim] = reach > at->sweep->reach[dim] ? (int)reach : at->sweep->reach[dim];
    return rely_on_order(t, farthest, ir_like(farthest, reach));
}

static bool bound_distances(const proof *p, int dim)
{
    IR_EACH (sweep, p->time_loop->sweeps)
        sweep->reach[dim] = 0;
    IR_EACH (at, p->sites)
        if (!bound_distance(p->time_loop, &at, dim))
            return false;
    return true;
}

static bool bound_subscripts(const proof *p, int dim)
{
    time_loop *t = p->time_loop;
    IR_EACH (at, p->sites) {
        bool is_reached;
        range r = range_at(t, &at, subscript_of(t, at.access, dim), &is_reached);
        field *f = ir_get(&t->fields, at.access->array);
        if (!r.lowest)
            return false;
        if (!is_reached)
            continue;
        box *own = &((footprint *)ir_get(&t->footprints, at.access))->range;
        include(t, own, dim, r.lowest, ir_plus(r.highest, 1));
        include(t, &f->touched, dim, own->lower[dim], own->upper[dim]);
    }
    IR_EACH (entry, t->fields.entries) {
        const field *f = entry.value;
        const box *b = &f->touched;
        if (!b->lower[dim] ||
            (dim && !rely_on_order(t, ir_mul(extent_of(b, dim), f->pitch[dim]), f->pitch[dim - 1])))
            return false;
        if (t->wraps[dim] && !(rely_on_order(t, t->hull.lower[dim], b->lower[dim]) &&
                               rely_on_order(t, b->upper[dim], t->hull.upper[dim])))
            return false;
    }
    return true;
}

static bool bound_axis(const proof *p, int dim)
{
    time_loop *t = p->time_loop;
    t->wraps[dim] = !bound_distances(p, dim);
    return (!t->wraps[dim] || bound_distances(p, dim)) && bound_subscripts(p, dim);
}

static void prove(solver *isl, void *context)
{
    proof *p = context;
    time_loop *t = p->time_loop;
    world w = {.module = t->scheduler->module, .solver = isl, .known = t->scheduler->known};
    IR_EACH (sweep, t->sweeps) {
        scope *points = scope_of_task(&w);
        for (int dim = 0; dim < t->rank; dim++) {
            ir_expr *counter = sweep->nest.axes[dim].counter;
            points = scope_of_loop(points, counter, ir_cast(counter->type, sweep->box.lower[dim]),
                                   ir_cast(counter->type, sweep->box.upper[dim]));
        }
        p->varying = assigned_data(sweep->nest.body);
        if (!find_sites(p, sweep, sweep->nest.body, points))
            return;
    }
    p->holds = true;
    for (int dim = 0; dim < t->rank && p->holds; dim++)
        p->holds = bound_axis(p, dim);
}

bool find_reach(time_loop *t)
{
    if (!find_fields(t))
        return false;
    IR_EACH (sweep, t->sweeps)
        for (int dim = 0; dim < t->rank; dim++)
            include(t, &t->hull, dim, sweep->box.lower[dim], sweep->box.upper[dim]);
    proof p = {.time_loop = t};
    solver_run(t->scheduler->module, t->scheduler->known, prove, &p);
    return p.holds;
}
