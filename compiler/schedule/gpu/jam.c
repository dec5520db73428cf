#include "compiler/schedule/gpu/jam.h"

#include "compiler/analysis/polynomial.h"

enum {
    MAX_UNROLLED_STATEMENTS = 3200, /* of all points together */
    MAX_UNROLLED_TRIPS = 32,
    RUN_STEPS = 4,
    MAX_RUN_STATEMENTS = 400,
    CLAMPED_TRIPS = 5, /* stands in for those of a loop whose bounds are yet to be folded */
    MAX_DEFERRED_SIZE = 48
};

typedef struct jammer {
    edges *edges;
    jam_point *points;
    int count;
    ir_map written;
    ir_map changing; /* the points' own variables. Any other keeps its value for as long as it is used. */
    bool is_shared;
} jammer;

static void jam_list(jammer *j, ir_list *list, ir_list body, ir_map *loaded, int64_t copies);

static ir_expr *value_in(jammer *j, int point, ir_expr *a)
{
    return fold_edges(j->edges, ir_substitute(a, &j->points[point].values));
}

/* Its value if all points have the same, or NULL. */
static ir_expr *common_value(jammer *j, ir_expr *a)
{
    ir_expr *value = value_in(j, 0, a);
    for (int point = 1; point < j->count; point++)
        if (value_in(j, point, a) != value)
            return NULL;
    return value;
}

static ir_expr *new_varying(jammer *j, ir_expr *like)
{
    ir_expr *var = ir_var(like->module, like->type, like->op == IR_VAR ? like->name : "step");
    ir_insert(like->module, &j->edges->varying, var);
    return var;
}

/* Brings the points' own variables up to date, where control flow is about to split or join. */
static void store_deferred(jammer *j, ir_list *list, const ir_map *vars)
{
    for (jam_point *p = j->points; p < j->points + j->count; p++) {
        IR_EACH (entry, vars->entries) {
            ir_expr *own = ir_get(&p->own, entry.key), *value = ir_get(&p->values, entry.key);
            if (value != own)
                ir_assign(list, own, value);
            ir_put(own->module, &p->values, entry.key, own);
        }
    }
}

/* Subscripts and conditions stay expressions, so that those of different points can be compared. */
static void jam_assign(jammer *j, ir_list *list, const ir_stmt *stmt, int point)
{
    jam_point *p = &j->points[point];
    ir_expr *value = value_in(j, point, stmt->value);
    bool is_cheap = !value->count || (!ir_is_float(value->type) && value->size <= MAX_DEFERRED_SIZE);
    if (!is_cheap || ir_uses_any(value, &j->changing))
        value = ir_assign(list, ir_get(&p->own, stmt->var), value)->var;
    ir_put(stmt->module, &p->values, stmt->var, value);
}

static void jam_load(jammer *j, ir_list *list, const ir_stmt *load, int point, ir_map *loaded)
{
    ir_expr *offset = value_in(j, point, load->offset);
    ir_expr *address = ir_binary(IR_OFFSET, ir_address(load->module, load->array), poly_simplify(offset));
    ir_expr *value = ir_get(loaded, address);
    if (!value || value->type != load->var->type)
        value = ir_load(list, new_varying(j, load->var), load->array, offset)->var;
    if (ir_is_steady_load(load, &j->written) && !ir_uses_any(offset, &j->changing))
        ir_put(load->module, loaded, address, value);
    ir_put(load->module, &j->points[point].values, load->var, value);
}

/* With its variables up to date, a statement can be copied for each point whatever it does. */
static void copy_for_each(jammer *j, ir_list *list, ir_stmt *stmt)
{
    ir_map assigned = ir_assigned_vars(ir_only(stmt));
    store_deferred(j, list, &assigned);
    for (int point = 0; point < j->count; point++) {
        ir_clone(list, ir_only(stmt), &j->points[point].values);
        IR_EACH_OPERAND (operand, ir_last(*list))
            *operand = fold_edges(j->edges, *operand);
    }
    j->is_shared &= j->count == 1 || !ir_has_loops(ir_only(stmt));
}

/* `list` may run any number of times, so what it loads and defers ends with it. */
static void jam_scope(jammer *j, ir_list *list, ir_list body, const ir_map *loaded, int64_t copies)
{
    if (!body.count)
        return;
    ir_map inner = ir_map_copy(body.items[0]->module, loaded), assigned = ir_assigned_vars(body);
    jam_list(j, list, body, &inner, copies);
    store_deferred(j, list, &assigned);
}

static void jam_branch(jammer *j, ir_list *list, ir_stmt *stmt, ir_map *loaded, int64_t copies)
{
    ir_expr *condition = common_value(j, stmt->condition);
    if (!condition) {
        copy_for_each(j, list, stmt);
    } else if (condition->op == IR_CONST) {
        jam_list(j, list, condition->value.u ? stmt->body : stmt->otherwise, loaded, copies);
    } else {
        ir_map assigned = ir_assigned_vars(ir_only(stmt));
        condition = ir_let(list, "condition", condition);
        store_deferred(j, list, &assigned);
        ir_stmt *branch = ir_if(list, condition);
        jam_scope(j, &branch->body, stmt->body, loaded, copies);
        jam_scope(j, &branch->otherwise, stmt->otherwise, loaded, copies);
    }
}

static int64_t unrolled_size(ir_list list)
{
    int64_t size = 0;
    IR_EACH (stmt, list) {
        int64_t inner = unrolled_size(stmt->body) + unrolled_size(stmt->otherwise);
        if (stmt->kind == IR_FOR) {
            ir_expr *trips = axis_of(stmt).count;
            inner *= trips->op != IR_CONST                  ? CLAMPED_TRIPS
                     : trips->value.i <= MAX_UNROLLED_TRIPS ? trips->value.i
                                                            : 1;
        }
        size += stmt->body.count ? inner : 1;
    }
    return size < INT32_MAX ? size : INT32_MAX;
}

static void step_counters(jammer *j, const ir_stmt *loop, ir_exprs starts, ir_expr *step)
{
    for (int point = 0; point < j->count; point++)
        bind_counter(&j->points[point].values, loop->var,
                     poly_simplify(ir_add(starts.items[point], ir_cast(IR_I64, step))));
}

/* A few steps at a time, where there are no odd ones, so that a walk along memory makes wide accesses. */
static void share_loop(jammer *j, ir_list *list, const ir_stmt *loop, ir_exprs starts, ir_expr *trips,
                       const ir_map *loaded, int64_t copies)
{
    bool has_runs = ir_equals(ir_rem(trips, ir_like(trips, RUN_STEPS)), 0) && !ir_has_loops(loop->body) &&
                    copies * RUN_STEPS * unrolled_size(loop->body) <= MAX_RUN_STATEMENTS;
    int steps = has_runs ? RUN_STEPS : 1;
    ir_map assigned = ir_assigned_vars(loop->body), inner = ir_map_copy(loop->module, loaded);
    store_deferred(j, list, &assigned);
    ir_expr *rounds = ir_div(trips, ir_like(trips, steps));
    bool is_narrow = ir_equals(loop->lower, 0) || ir_equals(ir_lt(rounds, ir_like(rounds, INT32_MAX)), 1);
    ir_stmt *shared = ir_for(list, new_varying(j, is_narrow ? loop->var : trips), ir_like(trips, 0), rounds);
    ir_append(&j->edges->loops, shared);
    for (int step = 0; step < steps; step++) {
        step_counters(j, loop, starts, ir_plus(ir_times(ir_cast(IR_I64, shared->var), steps), step));
        jam_list(j, &shared->body, loop->body, &inner, copies * steps);
    }
    store_deferred(j, &shared->body, &assigned);
    j->edges->loops.count--;
}

static void jam_loop(jammer *j, ir_list *list, ir_stmt *loop, ir_map *loaded, int64_t copies)
{
    ir_exprs starts = {0};
    ir_expr *trips = NULL;
    for (int point = 0; point < j->count; point++) {
        ir_expr *start = value_in(j, point, ir_cast(IR_I64, loop->lower));
        ir_expr *own_trips = poly_simplify(ir_sub(value_in(j, point, ir_cast(IR_I64, loop->upper)), start));
        if ((trips && own_trips != trips) || ir_uses_any(start, &j->changing) ||
            ir_uses_any(own_trips, &j->changing) || escapes_of(j->edges->scheduler, loop->body).count) {
            copy_for_each(j, list, loop);
            return;
        }
        trips = own_trips;
        IR_PUSH(loop->module, &starts, start);
    }
    if (trips->op == IR_CONST && trips->value.i <= MAX_UNROLLED_TRIPS &&
        copies * trips->value.i * unrolled_size(loop->body) <= MAX_UNROLLED_STATEMENTS) {
        for (int64_t step = 0; step < trips->value.i; step++) {
            step_counters(j, loop, starts, ir_like(trips, step));
            jam_list(j, list, loop->body, loaded, copies * trips->value.i);
        }
    } else {
        if (may_trips_overflow(loop)) {
            ir_expr *runs = new_varying(j, ir_bool(loop->module, true));
            ir_assign(list, runs, value_in(j, 0, ir_lt(loop->lower, loop->upper)));
            trips = ir_select(runs, trips, ir_like(trips, 0));
        }
        share_loop(j, list, loop, starts, trips, loaded, copies);
    }
    for (jam_point *p = j->points; p < j->points + j->count; p++) {
        ir_put(loop->module, &p->values, ir_cast(IR_I64, loop->var), NULL);
        ir_put(loop->module, &p->values, loop->var, ir_get(&p->own, loop->var));
    }
}

static void jam_list(jammer *j, ir_list *list, ir_list body, ir_map *loaded, int64_t copies)
{
    IR_EACH (stmt, body) {
        if (stmt->kind == IR_ASSIGN) {
            for (int point = 0; point < j->count; point++)
                jam_assign(j, list, stmt, point);
        } else if (stmt->kind == IR_LOAD) {
            for (int point = 0; point < j->count; point++)
                jam_load(j, list, stmt, point, loaded);
        } else if (stmt->kind == IR_IF && !ir_escapes(ir_only(stmt)).count) {
            jam_branch(j, list, stmt, loaded, copies);
        } else if (stmt->kind == IR_FOR) {
            jam_loop(j, list, stmt, loaded, copies);
        } else {
            copy_for_each(j, list, stmt);
        }
    }
}

bool jam(edges *in, ir_list *list, ir_list body, jam_point *points, int count)
{
    ir_module *module = in->scheduler->module;
    jammer j = {in, points, count, ir_written_arrays(body), .is_shared = true};
    ir_map outliving = ir_map_copy(module, &points[0].own);
    IR_EACH (entry, ir_assigned_vars(body).entries) {
        for (jam_point *p = points; p < points + count; p++) {
            ir_expr *own = ir_get(&p->own, entry.key) ?: (void *)new_varying(&j, entry.key);
            ir_put(module, &p->own, entry.key, own);
            ir_put(module, &p->values, entry.key, own);
            ir_insert(module, &j.changing, own);
            ir_insert(module, &in->varying, own);
        }
    }
    IR_EACH (entry, outliving.entries)
        for (jam_point *p = points; p < points + count; p++)
            ir_put(module, &p->values, entry.key, ir_get(&p->own, entry.key));
    jam_list(&j, list, body, &(ir_map){0}, count);
    store_deferred(&j, list, &outliving);
    return j.is_shared;
}
