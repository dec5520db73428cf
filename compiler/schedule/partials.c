#include "compiler/schedule/partials.h"

/* Followers. Work-items take their points out of order, so a follower notes when it was set. */

/* When the value of `a` was set, given the same for each variable that may hold the follower's old value. */
static ir_expr *time_of(ir_expr *a, const ir_map *times, ir_expr *now)
{
    if (a->op == IR_SELECT)
        return ir_select(a->operands[0], time_of(a->operands[1], times, now),
                         time_of(a->operands[2], times, now));
    return ir_get(times, a) ?: (void *)now;
}

static void keep_times(ir_list *list, const ir_map *times, ir_expr *now)
{
    ir_list timed = {0};
    IR_EACH (stmt, *list) {
        if (ir_get(times, stmt->var))
            ir_assign(&timed, ir_get(times, stmt->var),
                      stmt->kind == IR_ASSIGN ? time_of(stmt->value, times, now) : now);
        keep_times(&stmt->body, times, now);
        keep_times(&stmt->otherwise, times, now);
        ir_append(&timed, stmt);
    }
    *list = timed;
}

static ir_expr *add_time(nest *n, ir_expr *follower)
{
    ir_module *module = follower->module;
    ir_expr *now = number_of_point(n);
    ir_map times = {0};
    ir_put(module, &times, follower, ir_var(module, IR_I64, "when"));
    for (int known = 0; known < times.entries.count;) {
        known = times.entries.count;
        IR_EACH_NESTED (stmt, n->body)
            if (stmt->kind == IR_ASSIGN && !ir_get(&times, stmt->var) &&
                time_of(stmt->value, &times, now) != now)
                ir_put(module, &times, stmt->var, ir_var(module, IR_I64, "when"));
    }
    keep_times(&n->body, &times, now);
    return ir_get(&times, follower);
}

/* States */

partials begin_partials(nest *n, ir_list *host)
{
    partials p = {.reductions = n->reductions};
    IR_EACH (r, p.reductions) {
        IR_PUSH(r.var->module, &p.state, r.var);
        IR_PUSH(r.var->module, &p.initial, ir_let(host, "initial", r.var));
    }
    IR_EACH (r, p.reductions)
        if (r.kind == REDUCE_FOLLOWER)
            IR_PUSH(r.var->module, &p.state, add_time(n, r.var));
    return p;
}

ir_exprs copy_state(const partials *p)
{
    ir_exprs copy = {0};
    IR_EACH (var, p->state)
        IR_PUSH(var->module, &copy, ir_fresh(var));
    return copy;
}

void clear_state(const partials *p, ir_list *list, ir_exprs state)
{
    for (int i = 0; i < state.count; i++)
        ir_assign(list, state.items[i],
                  i < p->reductions.count ? neutral_value(&p->reductions.items[i], p->initial.items[i])
                                          : ir_like(state.items[i], -1));
}

static ir_expr *follows_other(const partials *p, const reduction *r, ir_exprs state, ir_exprs other, int time)
{
    ir_expr *is_later = ir_lt(state.items[time], other.items[time]);
    if (!r->key)
        return is_later;
    int key = 0;
    while (p->state.items[key] != r->key)
        key++;
    reduction strictly = *r;
    strictly.takes_ties = false;
    ir_expr *wins_tie = r->takes_ties ? is_later : ir_lt(other.items[time], state.items[time]);
    return ir_or(improves(&strictly, other.items[key], state.items[key]),
                 ir_and(ir_not(improves(&strictly, state.items[key], other.items[key])), wins_tie));
}

void merge_state(const partials *p, ir_list *list, ir_exprs state, ir_exprs other)
{
    /* Followers first, while the keys are still apart. */
    for (int i = 0, time = p->reductions.count; i < p->reductions.count; i++) {
        if (p->reductions.items[i].kind != REDUCE_FOLLOWER)
            continue;
        ir_expr *takes = ir_let(list, "takes", follows_other(p, &p->reductions.items[i], state, other, time));
        ir_assign(list, state.items[i], ir_select(takes, other.items[i], state.items[i]));
        ir_assign(list, state.items[time], ir_select(takes, other.items[time], state.items[time]));
        time++;
    }
    for (int i = 0; i < p->reductions.count; i++)
        if (p->reductions.items[i].kind != REDUCE_FOLLOWER)
            ir_assign(
                list, state.items[i],
                merge_results(&p->reductions.items[i], p->initial.items[i], state.items[i], other.items[i]));
}

static void assign_all(ir_list *list, ir_exprs vars, ir_exprs values)
{
    for (int i = 0; i < vars.count && i < values.count; i++)
        ir_assign(list, vars.items[i], values.items[i]);
}

void finish_state(const partials *p, ir_list *list)
{
    ir_exprs total = copy_state(p);
    clear_state(p, list, total);
    assign_all(list, total, p->initial);
    merge_state(p, list, total, p->state);
    total.count = p->reductions.count;
    assign_all(list, p->state, total);
}

ir_arrays store_partials(scheduler *s, const partials *p, ir_list *list, ir_expr *place, ir_expr *places)
{
    ir_arrays results = {0};
    IR_EACH (var, p->state)
        IR_PUSH(s->module, &results, new_scratch(s, "partials", ir_times(places, ir_bytes(var->type))));
    store_elements(list, p->state, results, place);
    return results;
}

void merge_stored(const partials *p, ir_list *list, ir_arrays results, ir_expr *place)
{
    ir_exprs other = copy_state(p);
    load_elements(list, other, results, place);
    merge_state(p, list, p->state, other);
}

void end_partials(scheduler *s, const partials *p, ir_list *in_group, ir_list *host, ir_expr *groups,
                  int64_t most_groups)
{
    ir_arrays results = store_partials(s, p, in_group, ir_position(s->module, IR_GROUP_ID, 0),
                                       ir_i64(s->module, most_groups));
    clear_state(p, host, p->state);
    ir_stmt *each = counted_loop(host, "group", groups, IR_NO_HINT);
    merge_stored(p, &each->body, results, each->var);
    finish_state(p, host);
}
