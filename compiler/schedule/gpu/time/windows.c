/* Turns the sweeps of a pass into stages that hand rows to each other in registers. */
#include "compiler/schedule/gpu/jam.h"
#include "compiler/schedule/gpu/team.h"
#include "compiler/schedule/gpu/time/core.h"

ir_expr *cell_of(const core *c, window *w, int age, int column)
{
    for (int younger = 0; younger <= age; younger++)
        if (!w->cells[younger][MAX_SIDE + column])
            w->cells[younger][MAX_SIDE + column] = ir_var(c->scheduler->module, w->type, "cell");
    return w->cells[age][MAX_SIDE + column];
}

static window *open_window(core *c, stage *by, const role *r, int lag)
{
    window *w = IR_NEW(c->scheduler->module, window);
    w->type = r->field->type;
    w->lag = lag;
    for (int lane = 0; lane < c->lanes; lane++)
        cell_of(c, w, 0, lane);
    IR_PUSH(c->scheduler->module, &by->filled, w);
    ir_put(c->scheduler->module, &c->latest, r, w);
    return w;
}

/* A compiler would fuse a product that one sweep stores with a sum in the next, and so round differently. A
 * zero that only the host knows takes that sum's place, and costs nothing once it is fused. */
static ir_expr *as_if_stored(core *c, ir_expr *value, const ir_map *loaded)
{
    if (c->scheduler->options->strict_math || (value->type != IR_F32 && value->type != IR_F64) ||
        value->op == IR_ADD || value->op == IR_SUB || ir_get(loaded, value))
        return value;
    if (!ir_get(&c->zeros, ir_like(value, 0))) {
        ir_expr *zero = ir_var(value->module, value->type, "zero");
        ir_assign(c->host, zero, ir_float(value->module, value->type, -0.0));
        ir_put(value->module, &c->zeros, ir_like(value, 0), zero);
    }
    return ir_add(value, ir_get(&c->zeros, ir_like(value, 0)));
}

static int lag_of(const core *c, ir_list code)
{
    int lag = 0, rows, columns;
    IR_EACH_NESTED (stmt, code) {
        const window *w = stmt->array ? ir_get(&c->latest, role_of(c->plan, stmt->array)) : NULL;
        if (w && find_distances(c, stmt, &rows, &columns) && w->lag + rows > lag)
            lag = w->lag + rows;
    }
    return lag;
}

ir_map alignment_of_columns(const core *c)
{
    ir_map multiples = {0};
    ir_put(c->scheduler->module, &multiples, c->at[c->last], ir_times(c->at[c->last], c->lanes));
    return multiples;
}

static void add_sweep(core *c, ir_list points, ir_expr *time)
{
    stage own = {0};
    int lag = lag_of(c, points), rows, columns;
    if (c->has_rows)
        ir_assign(
            &own.code, c->at[0],
            ir_min(ir_max(ir_plus(c->loaded_row, -lag), c->inner.lower[0]), ir_plus(c->inner.upper[0], -1)));
    ir_clone(&own.code, points, ir_replacing(c->time_loop->time, time));
    IR_EACH (entry, ir_written_arrays(points).entries)
        open_window(c, &own, role_of(c->plan, entry.key), lag);
    ir_map loaded = {0};
    IR_EACH_NESTED (stmt, own.code) {
        const role *r = role_of(c->plan, stmt->array);
        if (!r || !find_distances(c, stmt, &rows, &columns))
            continue;
        window *w = ir_get(&c->latest, r);
        ir_expr *cell = cell_of(c, w, lag - rows - w->lag, columns);
        if (stmt->var)
            ir_insert(time->module, &loaded, stmt->var);
        ir_become_assignment(stmt, stmt->var ?: cell,
                             stmt->var ? cell : as_if_stored(c, stmt->value, &loaded));
    }
    ir_map multiples = alignment_of_columns(c);
    widen_accesses(c->scheduler, &own.code, &multiples);
    IR_PUSH(time->module, &c->stages, own);
}

/* A pass of fewer periods computes the others too, and drops their results. */
static void add_period(core *c, int number)
{
    ir_module *module = c->scheduler->module;
    ir_map before = ir_map_copy(module, &c->latest);
    ir_expr *count = c->plan->periods, *own = ir_like(count, number);
    IR_EACH (points, c->points)
        add_sweep(c, points, time_after(c->time_loop, number ? ir_min(own, ir_plus(count, -1)) : own));
    IR_EACH (r, c->plan->roles) {
        if (!r->spare || !number)
            continue;
        stage choice = {0};
        window *old = ir_get(&before, r), *computed = ir_get(&c->latest, r);
        window *w = open_window(c, &choice, r, computed->lag);
        for (int lane = 0; lane < c->lanes; lane++)
            ir_assign(&choice.code, cell_of(c, w, 0, lane),
                      ir_select(ir_lt(own, count), cell_of(c, computed, 0, lane),
                                cell_of(c, old, w->lag - old->lag, lane)));
        IR_PUSH(module, &c->stages, choice);
    }
}

void plan_stages(core *c)
{
    stage loading = {0};
    IR_EACH (r, c->plan->roles)
        if (r->spare)
            open_window(c, &loading, r, 0);
    IR_PUSH(c->scheduler->module, &c->stages, loading);
    for (int number = 0; number < c->plan->most_periods; number++)
        add_period(c, number);
}

/* The ends of the group get wrong values, which is what the halo is for. */
static void exchange_columns(core *c, ir_list *list, window *w)
{
    ir_list fetching = {0};
    for (int column = -MAX_SIDE; column < c->lanes + MAX_SIDE; column++) {
        ir_expr *cell = w->cells[0][MAX_SIDE + column];
        int lane = column & (c->lanes - 1), distance = (column - lane) / c->lanes;
        if (!cell || !distance)
            continue;
        ir_expr *value = cell_of(c, w, 0, lane);
        ir_expr *giver = ir_and(ir_plus(c->item, distance), ir_like(c->item, c->items - 1));
        if (c->shuffles) {
            shuffle_value(list, IR_SUBGROUP_SHUFFLE, value, cell, giver);
            continue;
        }
        int64_t slots = c->exchange->bytes;
        c->exchange->bytes += (int64_t)c->items * ir_bytes(w->type);
        ir_store(list, c->exchange, ir_plus(element_offset(c->item, w->type), slots), value);
        ir_load(&fetching, cell, c->exchange, ir_plus(element_offset(giver, w->type), slots));
    }
    if (fetching.count)
        ir_emit(c->scheduler->module, list, IR_BARRIER);
    ir_extend(list, fetching);
}

void emit_stages(core *c, ir_list *list)
{
    IR_EACH (next, c->stages) {
        ir_extend(list, next.code);
        IR_EACH (w, next.filled)
            exchange_columns(c, list, w);
    }
}

static void age_window(ir_list *start, ir_list *list, const window *w)
{
    for (int age = MAX_AGE - 1; age > 0; age--) {
        for (int column = 0; column < MAX_COLUMNS; column++) {
            ir_expr *cell = w->cells[age][column];
            if (!cell)
                continue;
            ir_assign(start, cell, ir_const(cell->module, cell->type, (ir_value){0}));
            ir_assign(list, cell, w->cells[age - 1][column]);
        }
    }
}

void age_windows(const core *c, ir_list *start, ir_list *list)
{
    IR_EACH (next, c->stages)
        IR_EACH (w, next.filled)
            age_window(start, list, w);
    /* The next row uses the same slots. */
    if (c->exchange->bytes && c->has_rows)
        ir_emit(c->scheduler->module, list, IR_BARRIER);
}
