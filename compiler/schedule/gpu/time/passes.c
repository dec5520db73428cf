#include "compiler/schedule/gpu/time/passes.h"

#include "compiler/schedule/gpu/schedules.h"

enum {
    WINDOW_BYTES = 256, /* of a work-item's registers, for the rows that wait for later sweeps */
    PASS_WORK = 128     /* operations for a point: beyond that, memory is no longer what a pass waits for */
};

/* By the rank. Tiles of three axes would be mostly halo. */
static const int widest_core_halo[MAX_RANK + 1] = {0, 16, 8, 0},
                                             widest_frame_halo[MAX_RANK + 1] = {0, 256, 12, 0};

role *role_of(const pass_plan *p, const ir_array *array)
{
    IR_EACH (r, p->roles)
        if (r->field->array == array)
            return r;
    return NULL;
}

/* Buffers */

static bool always_stores(ir_list list, const ir_array *array)
{
    IR_EACH (stmt, list) {
        if (stmt->kind == IR_STORE && stmt->array == array)
            return true;
        if (stmt->kind == IR_IF && always_stores(stmt->body, array) && always_stores(stmt->otherwise, array))
            return true;
        if (ir_escapes(ir_only(stmt)).count)
            return false;
    }
    return false;
}

static bool is_within_writer(time_loop *t, const role *r, const box *b)
{
    IR_EACH (writer, r->writers)
        if (covers(t, &writer->box, b))
            return true;
    return false;
}

/* Whether a load of sweep number `i` may see what the period before has left. `r` has the earlier writers. */
static bool sees_last_period(time_loop *t, const role *r, int i, const ir_stmt *load)
{
    const box *range = &((const footprint *)ir_get(&t->footprints, load))->range;
    for (; i < t->sweeps.count && range->lower[0]; i++) {
        const stencil *later = t->sweeps.items[i];
        if (always_stores(later->nest.body, load->array) && !is_within_writer(t, r, &later->box) &&
            !are_apart(t, range, &later->box))
            return true;
    }
    return false;
}

static plane new_stand_in(const time_loop *t, const field *f, const char *name)
{
    ir_module *module = t->scheduler->module;
    ir_array *array = ir_array_new(module, IR_GLOBAL, name, 0, f->array->align);
    return (plane){array, array, t->planes.count ? ir_var(module, IR_I64, "origin") : ir_i64(module, 0)};
}

static bool add_role(pass_plan *p, const field *f)
{
    time_loop *t = p->time_loop;
    ir_module *module = t->scheduler->module;
    role *r = IR_NEW(module, role);
    r->field = f;
    bool is_state = false;
    for (int i = 0; i < t->sweeps.count; i++) {
        ir_list body = t->sweeps.items[i]->nest.body;
        IR_EACH_NESTED (stmt, body)
            is_state |= stmt->kind == IR_LOAD && stmt->array == f->array && sees_last_period(t, r, i, stmt);
        ir_map written = ir_written_arrays(body);
        if (!ir_get(&written, f->array))
            continue;
        if (!always_stores(body, f->array))
            return false;
        IR_PUSH(module, &r->writers, t->sweeps.items[i]);
    }
    if (is_state) {
        r->from = new_stand_in(t, f, "from");
        r->to = new_stand_in(t, f, "to");
    }
    IR_PUSH(module, &p->roles, r);
    return f->type != IR_BOOL;
}

static bool can_stand_in(const pass_plan *p, const role *spare, const role *r)
{
    bool is_alike = !spare->from.array && spare->field->type == r->field->type;
    for (int dim = 0; dim < p->time_loop->rank; dim++)
        is_alike &= spare->field->pitch[dim] == r->field->pitch[dim];
    IR_EACH (other, p->roles)
        is_alike &= other->spare != spare;
    IR_EACH (writer, r->writers)
        is_alike = is_alike && is_within_writer(p->time_loop, spare, &writer->box);
    return is_alike;
}

/* The wrong values in a halo could keep such a loop running. */
static bool has_loop_on_data(const stencil *sweep)
{
    ir_map data = assigned_data(sweep->nest.body);
    IR_EACH_NESTED (stmt, sweep->nest.body)
        if (stmt->kind == IR_LOOP ||
            (stmt->kind == IR_FOR && ir_uses_any(ir_lt(stmt->lower, stmt->upper), &data)))
            return true;
    return false;
}

static bool find_roles(pass_plan *p)
{
    IR_EACH (sweep, p->time_loop->sweeps)
        if (has_loop_on_data(sweep))
            return false;
    IR_EACH (entry, p->time_loop->fields.entries)
        if (!add_role(p, entry.value))
            return false;
    bool has_state = false;
    IR_EACH (r, p->roles) {
        if (!r->from.array)
            continue;
        IR_EACH (other, p->roles)
            if (!r->spare && can_stand_in(p, other, r))
                r->spare = other;
        if (!r->spare)
            return false;
        has_state = true;
    }
    return has_state;
}

/* Depth */

/* So many periods, or as many as the budget pays for. */
static int within_budget(int periods, int64_t budget, int64_t cost)
{
    return cost && cost * periods > budget ? (int)(budget / cost) : periods;
}

/* Of one period. */
typedef struct demand {
    int64_t work, state_bytes;
    int frame_reach[MAX_RANK], core_reach[MAX_RANK];
} demand;

static demand demand_of(const pass_plan *p)
{
    const time_loop *t = p->time_loop;
    scheduler *s = t->scheduler;
    demand d = {0};
    IR_EACH (sweep, t->sweeps) {
        ir_expr *work =
            sweep->is_side ? ir_like(t->time, 0) : ir_cast(IR_I64, estimate_work(s, sweep->nest.body));
        d.work += is_known(s->known, work) ? glance(s->known, work) : PASS_WORK;
        for (int dim = 0; dim < t->rank; dim++) {
            d.frame_reach[dim] += sweep->reach[dim];
            d.core_reach[dim] += sweep->is_side ? 0 : sweep->reach[dim];
        }
    }
    IR_EACH (r, p->roles)
        d.state_bytes += r->spare ? ir_bytes(r->field->type) : 0;
    return d;
}

static bool choose_depth(pass_plan *p)
{
    const time_loop *t = p->time_loop;
    demand d = demand_of(p);
    /* Wider cells leave more time for work. */
    int periods = within_budget(widest_core_halo[t->rank], PASS_WORK * (d.state_bytes / 4 ?: 1), d.work);
    for (int dim = 0; dim < t->rank; dim++) {
        periods = within_budget(periods, widest_core_halo[t->rank], d.core_reach[dim]);
        periods = within_budget(periods, widest_frame_halo[t->rank], d.frame_reach[dim]);
    }
    if (t->rank > 1)
        periods =
            within_budget(periods, WINDOW_BYTES, 2 * d.state_bytes * d.core_reach[0] * lanes_of_core(t));
    if (periods > 1 && turn_of(t->scheduler, JIT_KNOB_TILE) < 0)
        periods = turned(t->scheduler, JIT_KNOB_TILE, periods);
    p->most_periods = periods;
    for (int dim = 0; dim < t->rank; dim++) {
        p->frame_halo[dim] = periods * d.frame_reach[dim];
        p->core_halo[dim] = periods * d.core_reach[dim];
    }
    return periods * t->full_sweeps >= 2;
}

/* Launches */

static void give_buffer(ir_list *host, ir_map *buffers, const plane *stand_in, const field *f)
{
    ir_put(f->place.origin->module, buffers, stand_in->array, f->place.whole);
    if (stand_in->origin->op == IR_VAR)
        ir_assign(host, stand_in->origin, f->place.origin);
}

static void launch_in_turn(const pass_plan *p, ir_list *host, ir_list launches, bool goes_back)
{
    scheduler *s = p->time_loop->scheduler;
    ir_map *buffers = IR_NEW(s->module, ir_map);
    IR_EACH (r, p->roles) {
        if (!r->spare)
            continue;
        give_buffer(host, buffers, goes_back ? &r->to : &r->from, r->field);
        give_buffer(host, buffers, goes_back ? &r->from : &r->to, r->spare->field);
    }
    ir_clone(host, launches, NULL);
    IR_EACH (stmt, *host)
        if (stmt->kind == IR_LAUNCH)
            ir_put(s->module, &s->stand_ins, stmt, buffers);
}

const char *tile_time_on_gpu(time_loop *t, ir_expr **periods, ir_list *host)
{
    pass_plan p = {.time_loop = t};
    if (!find_roles(&p) || !choose_depth(&p))
        return NULL;
    /* The passes come in pairs, there and back, and each needs a period. */
    if (p.most_periods == 1)
        *periods = ir_and(*periods, ir_like(*periods, -2));
    ir_expr *pairs = divide_up(*periods, ir_like(*periods, 2 * p.most_periods));
    ir_stmt *pass = for_each_pass(t, host, *periods, ir_times(pairs, 2), &p.periods);
    ir_list launches = {0};
    if (!launch_core(&p, &launches) || !launch_frame(&p, &launches))
        return NULL;
    ir_stmt *turn = ir_if(&pass->body, ir_eq(ir_and(pass->var, ir_like(pairs, 1)), ir_like(pairs, 0)));
    launch_in_turn(&p, &turn->body, launches, false);
    launch_in_turn(&p, &turn->otherwise, launches, true);
    return ir_format(t->scheduler->module, "up to %d sweeps in each pass over memory, in registers",
                     p.most_periods * t->full_sweeps);
}
