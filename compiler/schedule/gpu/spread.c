/* All of a group's work-items must reach each barrier and exchange. So branches around spread loops become
 * predicates, and a work-item whose guard fails goes through the motions, and touches no more memory. */
#include "compiler/schedule/gpu/spread.h"

#include <string.h>

#include "compiler/schedule/bins.h"

/* A body this short waits for memory, unless several of its steps are in flight. */
enum {
    SHORT_STATEMENTS = 16,
    FEW_STEPS = 4
};

typedef struct spreader {
    scheduler *scheduler;
    const nest *nest;
    const spread_plan *plan;
    team team;
    ir_expr *is_alive; /* a variable, or true if there are no guards */
    ir_map kept;       /* a loop to its kept_row */
    ir_map staged;     /* the loops with shared operands */
    ir_list unsettled; /* the accesses since the last barrier */
    bool has_arrays;
    bool is_alone; /* no other group hides its waits */
} spreader;

static void run_if(const spreader *w, ir_list *list, ir_expr *runs, ir_list code)
{
    if (!code.count)
        return;
    list = only_if(list, ir_and(runs, w->is_alive));
    if (has_guards(w->scheduler, code)) {
        ir_assign(list, w->is_alive, ir_like(runs, false));
        ir_assign(&code, w->is_alive, ir_like(runs, true));
    }
    catch_failures(w->scheduler, list, code);
}

/* Barriers */

static ir_list shared_accesses(ir_stmt *stmt)
{
    ir_list accesses = {0};
    IR_EACH_NESTED (inner, ir_only(stmt))
        if (ir_is_access(inner) && inner->array->space != IR_PRIVATE)
            ir_append(&accesses, inner);
    return accesses;
}

static bool must_wait(const spreader *w, ir_list accesses)
{
    IR_EACH (earlier, w->unsettled)
        IR_EACH (access, accesses)
            if ((earlier->array == access->array ||
                 (earlier->array->may_overlap && access->array->may_overlap)) &&
                (ir_writes_memory(earlier) || ir_writes_memory(access)))
                return !ir_equals(w->team.size, 1);
    return false;
}

static void emit_barrier(spreader *w, ir_list *list)
{
    ir_emit(w->scheduler->module, list, IR_BARRIER);
    w->unsettled = (ir_list){0};
}

/* Spread loops */

/* All members take the same number of steps, so that the compiler sees which register each one uses. */
static void emit_kept_steps(const spreader *w, ir_list *list, items *all, const kept_row *row)
{
    scheduler *s = w->scheduler;
    ir_expr *size = ir_cast(IR_I64, w->team.size), *whole = ir_div(all->count, size);
    ir_expr *item = ir_add(ir_mul(ir_cast(IR_I64, row->step), size), ir_cast(IR_I64, w->team.member));
    all->lane = row->lane;
    ir_stmt *each = counted_loop(list, "step", whole, IR_UNROLL);
    ir_assign(&each->body, row->step, each->var);
    emit_item(s, all, &each->body, item);
    if (ir_equals(ir_rem(all->count, size), 0))
        return;
    ir_assign(list, row->step, ir_cast(IR_I32, whole));
    emit_item(s, all, only_if(list, ir_lt(item, all->count)), item);
}

static bool is_short(const items *all)
{
    return !ir_has_loops(all->nest->body) && ir_flatten(all->nest->body).count <= SHORT_STATEMENTS;
}

/* A compiler runs the odd steps of an unrolled loop one by one, each waiting for its loads. Where there are
 * only a few, they do better under predicates, all at once. */
static void emit_few_steps(const spreader *w, ir_list *list, const items *all, int steps)
{
    ir_expr *size = ir_cast(IR_I64, w->team.size), *member = ir_cast(IR_I64, w->team.member);
    ir_stmt *rounds = ir_for(list, ir_var(size->module, IR_I64, "round"), ir_like(size, 0), all->count);
    rounds->step = ir_times(size, steps);
    rounds->hint = IR_NO_UNROLL;
    for (int step = 0; step < steps; step++) {
        ir_expr *item = ir_add(rounds->var, ir_add(ir_times(size, step), member));
        emit_item(w->scheduler, all, &ir_if(&rounds->body, ir_lt(item, all->count))->body, item);
    }
}

static void emit_steps(const spreader *w, ir_list *list, const items *all, bool is_long)
{
    ir_expr *size = ir_cast(IR_I64, w->team.size), *member = ir_cast(IR_I64, w->team.member);
    ir_expr *steps =
        ir_binary(IR_SHR, ir_add(all->count, ir_sub(ir_plus(size, -1), member)), ir_unary(IR_CTZ, size));
    if (ir_equals(ir_rem(all->count, size), 0))
        steps = ir_div(all->count, size);
    /* An int's range, shared by two, fits an int. */
    const axis *first = &all->nest->axes[0];
    bool is_narrow = all->nest->axis_count == 1 && first->counter->type == IR_I32 &&
                     (ir_equals(ir_lt(ir_like(size, 2), size), 1) || ir_equals(first->lower, 0));
    ir_type type = is_narrow || ir_equals(ir_lt(all->count, ir_like(size, INT32_MAX)), 1) ? IR_I32 : IR_I64;
    steps = ir_let(list, "steps", ir_cast(type, steps));
    ir_stmt *each = ir_for(list, ir_var(size->module, type, "step"), ir_like(size, 0), steps);
    if (is_long && is_short(all))
        each->hint = IR_OVERLAP;
    emit_item(w->scheduler, all, &each->body, ir_add(ir_mul(ir_cast(IR_I64, each->var), size), member));
}

/* The nest has made its own bins safe already. */
static bins_list own_bins(const spreader *w, bins_list all)
{
    bins_list own = {0};
    IR_EACH (b, all) {
        bool is_outer = false;
        IR_EACH (outer, w->nest->bins)
            is_outer |= outer.array == b.array;
        if (!is_outer)
            IR_PUSH(w->scheduler->module, &own, b);
    }
    return own;
}

static void spread_loop(spreader *w, ir_list *list, ir_stmt *loop, ir_expr *runs)
{
    scheduler *s = w->scheduler;
    const kept_row *row = ir_get(&w->kept, loop);
    bool is_staged = ir_get(&w->staged, loop) && !row;
    ir_map assigned = ir_assigned_vars(w->nest->body);
    bool has_plain_bounds = !ir_uses_any(ir_sub(loop->upper, loop->lower), &assigned);
    nest inner = form_nest(s, loop);
    bool has_bins = inner.bins.count;
    inner.bins = own_bins(w, inner.bins);
    update_bins_atomically(s, &inner);
    partials p = begin_partials(&inner, list);

    item_shape shape = row ? row->shape : single_points;
    if (!row && !is_staged)
        shape = choose_item_shape(s, &inner,
                                  has_plain_bounds && !w->plan->is_interleaved ? w->plan->team_size : NULL);
    items all = cut_into_items(s, &inner, shape);
    clear_point_states(&all, &p, list);
    ir_list steps = {0}, *around = list;
    if (is_staged) {
        around = stage_shared_operands(&w->team, &inner, list);
        all = cut_into_items(s, &inner, shape);
    }
    if (row)
        emit_kept_steps(w, &steps, &all, row);
    else if (w->is_alone && all.count->op != IR_CONST && is_short(&all))
        emit_few_steps(w, &steps, &all, FEW_STEPS);
    else if (has_plain_bounds && !is_staged && all.count->op != IR_CONST && is_short(&all) &&
             !shape.is_block && !has_guards(s, inner.body))
        emit_few_steps(w, &steps, &all, 2 * FEW_STEPS);
    else
        emit_steps(w, &steps, &all, has_plain_bounds);
    run_if(w, around, runs, steps);
    merge_point_states(&all, &p, list);
    int before_merge = list->count;
    merge_for_all(s, &w->team, &p, list);
    if (ir_contains(ir_slice(*list, before_merge, list->count), IR_BARRIER))
        w->unsettled = (ir_list){0};
    finish_state(&p, list);

    const char *how = ir_format(s->module, "spread over the team%s%s%s%s", describe_items(s, &all),
                                row ? "; the row stays in registers" : "",
                                is_staged ? "; shared operands pass through local memory" : "",
                                has_bins        ? "; a reduction into bins"
                                : p.state.count ? "; a reduction in partial results"
                                                : "");
    note_axes(s, &inner, how, how);
}

/* The code around them */

static bool is_read_outside(ir_list list, const ir_stmt *stmt, ir_expr *var)
{
    IR_EACH (other, list) {
        if (other == stmt)
            continue;
        IR_EACH_OPERAND (operand, other)
            if (ir_uses(*operand, var))
                return true;
        if (is_read_outside(other->body, stmt, var) || is_read_outside(other->otherwise, stmt, var))
            return true;
    }
    return false;
}

/* What the team needs of a statement that only its leader runs. */
static ir_exprs results_of(const spreader *w, ir_stmt *stmt)
{
    ir_exprs results = {0};
    IR_EACH (entry, ir_assigned_vars(ir_only(stmt)).entries)
        if (is_read_outside(w->nest->body, stmt, entry.key))
            IR_PUSH(stmt->module, &results, entry.key);
    return results;
}

static void hand_out(const spreader *w, ir_list *list, ir_exprs results)
{
    ir_expr *is_leader_alive = ir_let(list, "is_leader_alive", w->is_alive);
    if (is_leader_alive->op != IR_CONST)
        IR_PUSH(is_leader_alive->module, &results, is_leader_alive);
    broadcast(w->scheduler, &w->team, results, list);
    if (is_leader_alive->op != IR_CONST)
        ir_assign(list, w->is_alive, ir_and(w->is_alive, is_leader_alive));
}

static void lower_list(spreader *w, ir_list *list, ir_list body, ir_expr *runs);

static void lower_control(spreader *w, ir_list *list, ir_stmt *stmt, ir_expr *runs)
{
    if (stmt->kind == IR_IF) {
        ir_expr *is_taken = ir_var(stmt->module, IR_BOOL, "is_taken");
        ir_list test = {0};
        ir_assign(list, is_taken, ir_like(is_taken, false));
        ir_assign(&test, is_taken, stmt->condition);
        run_if(w, list, runs, test);
        lower_list(w, list, stmt->body, ir_and(runs, is_taken));
        lower_list(w, list, stmt->otherwise, ir_and(runs, ir_not(is_taken)));
        return;
    }
    ir_list accesses = shared_accesses(stmt), before = w->unsettled;
    ir_stmt *loop = ir_for(list, stmt->var, stmt->lower, stmt->upper);
    w->unsettled = (ir_list){0};
    lower_list(w, &loop->body, stmt->body, runs);
    if (must_wait(w, accesses))
        emit_barrier(w, &loop->body);
    ir_extend(&w->unsettled, before);
}

static void lower_list(spreader *w, ir_list *list, ir_list body, ir_expr *runs)
{
    ir_list serial = {0};
    IR_EACH (stmt, body) {
        bool is_spread = ir_get(&w->plan->loops, stmt), is_serial = !holds_spread_loop(w->plan, stmt);
        ir_list accesses = shared_accesses(stmt);
        bool waits = (is_serial || stmt->kind == IR_FOR) && must_wait(w, accesses), writes = false;
        if (waits || !is_serial) {
            run_if(w, list, runs, serial);
            serial = (ir_list){0};
        }
        if (waits)
            emit_barrier(w, list);
        if (!is_serial && !is_spread) {
            lower_control(w, list, stmt, runs);
            continue;
        }
        IR_EACH (access, accesses) {
            writes |= ir_writes_memory(access);
            ir_append(&w->unsettled, memcpy(IR_NEW(stmt->module, ir_stmt), access, sizeof *access));
        }
        if (is_spread) {
            spread_loop(w, list, stmt, runs);
            continue;
        }
        ir_exprs results = writes ? results_of(w, stmt) : (ir_exprs){0};
        ir_append(writes ? only_if(&serial, is_leader(&w->team)) : &serial, stmt);
        if (results.count) {
            run_if(w, list, runs, serial);
            serial = (ir_list){0};
            hand_out(w, list, results);
        }
    }
    run_if(w, list, runs, serial);
}

/* A point's own array gets a slice of local memory. */
static void share_array(spreader *w, ir_array *array)
{
    int64_t slice = pad_to(array->bytes, WIDE_BYTES);
    array->space = IR_LOCAL;
    array->bytes = slice * w->plan->most_teams;
    IR_EACH_NESTED (stmt, w->nest->body)
        if (ir_is_access(stmt) && stmt->array == array)
            stmt->offset = ir_add(stmt->offset, ir_times(ir_cast(IR_I64, w->team.number), slice));
    w->has_arrays = true;
}

/* A load after a spread loop would wait for memory once more. Ahead of the loop, it waits with the loop's. */
static void load_early(const spreader *w, ir_list *list)
{
    ir_map written = ir_written_arrays(w->nest->body);
    for (int i = 1; i < list->count; i++) {
        ir_stmt *load = list->items[i];
        if (!ir_is_steady_load(load, &written) || ir_get(&w->scheduler->facts->unproven, load))
            continue;
        int place = i;
        while (place > 0 && !ir_get(&w->plan->loops, list->items[place]))
            place--;
        ir_list passed = ir_slice(*list, place, i);
        ir_map assigned = ir_assigned_vars(passed), read = ir_read_vars(passed);
        if (!ir_get(&w->plan->loops, list->items[place]) || ir_escapes(passed).count ||
            ir_uses_any(load->offset, &assigned) || ir_get(&assigned, load->var) || ir_get(&read, load->var))
            continue;
        memmove(&list->items[place + 1], &list->items[place], passed.count * sizeof(ir_stmt *));
        list->items[place] = load;
    }
}

static void prepare_list(spreader *w, ir_list *list)
{
    load_early(w, list);
    ir_list declarations = *list;
    keep_rows(w->scheduler, w->plan, list, &w->kept);
    IR_EACH (stmt, declarations) {
        if (stmt->kind == IR_DECLARE && stmt->array->space == IR_PRIVATE)
            share_array(w, stmt->array);
        if (!ir_get(&w->plan->loops, stmt) && holds_spread_loop(w->plan, stmt)) {
            prepare_list(w, &stmt->body);
            prepare_list(w, &stmt->otherwise);
        }
    }
}

static void emit_point(spreader *w, ir_list *list, ir_expr *round, ir_expr *teams)
{
    scheduler *s = w->scheduler;
    items points = cut_into_items(s, w->nest, single_points);
    ir_expr *point = ir_let(list, "point", ir_add(ir_mul(round, teams), ir_cast(IR_I64, w->team.number)));
    ir_expr *runs = ir_bool(s->module, true);
    if (!ir_equals(ir_rem(points.count, teams), 0) && !ir_equals(teams, 1))
        runs = ir_let(list, "runs", ir_lt(point, points.count));
    locate_item(s, &points, list, point);
    if (w->is_alive->op != IR_CONST)
        ir_assign(list, w->is_alive, ir_bool(s->module, true));
    lower_list(w, list, w->nest->body, runs);
}

static spreader new_spreader(scheduler *s, const nest *n, const spread_plan *plan)
{
    share_undeclared_arrays(s, n->body);
    ir_expr *is_alive =
        has_guards(s, n->body) ? ir_var(s->module, IR_BOOL, "is_alive") : ir_bool(s->module, true);
    return (spreader){s, n, plan, .is_alive = is_alive};
}

void spread_over_one_group(scheduler *s, nest *n, const spread_plan *plan, ir_list *host)
{
    spreader w = new_spreader(s, n, plan);
    w.is_alone = true;
    ir_list *body = new_prelude(s, host, plan->group_items);
    w.team = form_one_team(s, body, plan->group_items);
    prepare_list(&w, &n->body);
    emit_point(&w, body, ir_i64(s->module, 0), ir_i64(s->module, 1));
    emit_barrier(&w, body);
    IR_EACH (entry, plan->loops.entries)
        note_loop(s, entry.key,
                  ir_format(s->module, "narrow, so one group of %d runs it and the code around it; %s",
                            plan->group_items, (const char *)ir_get(&s->program.loop_notes, entry.key)));
}

void spread_over_teams(scheduler *s, nest *n, const spread_plan *plan, ir_list *host)
{
    spreader w = new_spreader(s, n, plan);
    IR_EACH (entry, plan->loops.entries)
        if (has_shared_operands(s, n, plan, entry.key))
            ir_insert(s->module, &w.staged, entry.key);
    nest_kernel all = begin_nest_kernel(s, n, host, plan->group_items, plan->local_bytes);
    ir_expr *size = ir_let(host, "team_size", plan->team_size);
    ir_expr *teams = ir_let(host, "teams", ir_div(ir_like(size, plan->group_items), size));
    ir_expr *rounds = divide_up(count_points(s, n->axes, n->axis_count), teams);
    ir_list *body = launch_nest_kernel(s, &all, plan->group_items, rounds);
    w.team = form_teams(body, plan->group_items, size, plan->is_interleaved);
    prepare_list(&w, &n->body);

    ir_expr *group = ir_position(s->module, IR_GROUP_ID, 0);
    if (all.strides) {
        clear_state(&all.partials, body, all.partials.state);
        ir_stmt *each = ir_for(body, ir_var(s->module, IR_I64, "round"), group, rounds);
        each->step = ir_position(s->module, IR_GROUP_COUNT, 0);
        emit_point(&w, &each->body, each->var, teams);
        if (w.has_arrays)
            emit_barrier(&w, &each->body);
        clear_state(&all.partials, &ir_if(body, ir_not(is_leader(&w.team)))->body, all.partials.state);
    } else {
        emit_point(&w, body, group, teams);
    }
    end_nest_kernel(s, &all);

    const char *how = size->op == IR_CONST
                          ? ir_format(s->module, "each with a team of %d work-items", (int)size->value.i)
                          : "each with a team of work-items, as many as suit the sizes";
    note_axes(s, n, how, how);
}
