#include "compiler/schedule/gpu/team.h"

enum {

    SLOT_BYTES = 8
};

team form_teams(ir_list *list, int group_items, ir_expr *size, bool is_interleaved)
{
    ir_module *module = size->module;
    team t = {.group_items = group_items,
              .size = ir_cast(IR_U32, size),
              .item = ir_let(list, "item", ir_cast(IR_U32, ir_position(module, IR_LOCAL_ID, 0))),
              .exchange = ir_array_new(module, IR_LOCAL, "exchange", 0, SLOT_BYTES)};
    ir_expr *teams = ir_div(ir_like(t.size, group_items), t.size);
    t.spacing = ir_let(list, "spacing", is_interleaved ? teams : ir_like(teams, 1));
    t.member = ir_let(list, "member", ir_and(ir_div(t.item, t.spacing), ir_plus(t.size, -1)));
    t.number =
        ir_let(list, "team", ir_and(is_interleaved ? t.item : ir_div(t.item, t.size), ir_plus(teams, -1)));
    return t;
}

team form_one_team(scheduler *s, ir_list *list, int group_items)
{
    return form_teams(list, group_items, ir_i64(s->module, group_items), false);
}

ir_expr *is_leader(const team *t)
{
    return ir_eq(t->member, ir_like(t->member, 0));
}

/* Makes room for the variables, and returns where those of work-item `item` lie. */
static ir_exprs slots_of(const team *t, ir_list *list, ir_exprs vars, ir_expr *item)
{
    if (!t->exchange->bytes)
        ir_declare(item->module, list, t->exchange);
    ir_exprs offsets = {0};
    int64_t used = 0;
    IR_EACH (var, vars) {
        IR_PUSH(var->module, &offsets, ir_plus(element_offset(item, var->type), used));
        used += pad_to((int64_t)t->group_items * ir_bytes(var->type), SLOT_BYTES);
    }
    t->exchange->bytes = used > t->exchange->bytes ? used : t->exchange->bytes;
    return offsets;
}

/* One side of a hand-over: the work-items that take part, their variables, and the slot that each uses. */
typedef struct party {
    ir_expr *takes_part;
    ir_exprs vars;
    ir_expr *slot;
} party;

/* Through local memory. Returns what the takers then do. */
static ir_list *hand_over(const team *t, ir_list *list, party givers, party takers)
{
    ir_exprs own = slots_of(t, list, givers.vars, givers.slot),
             other = slots_of(t, list, takers.vars, takers.slot);
    ir_list *giving = only_if(list, givers.takes_part);
    for (int i = 0; i < own.count; i++)
        ir_store(giving, t->exchange, own.items[i], givers.vars.items[i]);
    ir_emit(t->item->module, list, IR_BARRIER);
    ir_list *taking = only_if(list, takers.takes_part);
    for (int i = 0; i < other.count; i++)
        ir_load(taking, takers.vars.items[i], t->exchange, other.items[i]);
    return taking;
}

void shuffle_value(ir_list *list, ir_subgroup how, ir_expr *value, ir_expr *to, ir_expr *lane)
{
    bool is_short = ir_bytes(value->type) < 4;
    ir_type bits = value->type == IR_F16 ? IR_U16 : value->type;
    ir_stmt *stmt = ir_emit(value->module, list, IR_SUBGROUP);
    stmt->subgroup = how;
    stmt->value = is_short ? ir_cast(IR_I32, ir_bitcast(bits, value)) : value;
    stmt->other = ir_cast(IR_I32, lane);
    stmt->var = is_short ? ir_var(value->module, IR_I32, "word") : to;
    if (is_short)
        ir_assign(list, to, ir_bitcast(value->type, ir_cast(bits, stmt->var)));
}

static void shuffle(ir_list *list, ir_subgroup how, ir_exprs from, ir_exprs to, ir_expr *lane)
{
    for (int i = 0; i < from.count; i++)
        shuffle_value(list, how, from.items[i], to.items[i], lane);
}

/* The local ids that a team's members span. */
static ir_expr *span_of(const team *t)
{
    return ir_equals(t->spacing, 1) ? t->size : ir_like(t->size, t->group_items);
}

static bool has_shuffles(const scheduler *s, const team *t)
{
    return s->target->subgroup_size == IR_SUBGROUP_ITEMS && t->group_items >= IR_SUBGROUP_ITEMS;
}

/* Whether its members are whole sub-groups, side by side. */
static bool has_subgroups(const scheduler *s, const team *t)
{
    return has_shuffles(s, t) && ir_equals(t->spacing, 1) &&
           ir_equals(ir_lt(ir_like(t->size, IR_SUBGROUP_ITEMS), t->size), 1);
}

static void merge_lanes(const partials *p, ir_list *list, int lanes)
{
    ir_exprs other = copy_state(p);
    for (int half = lanes / 2; half > 0; half /= 2) {
        shuffle(list, IR_SUBGROUP_SHUFFLE_DOWN, p->state, other, ir_i64(other.items[0]->module, half));
        merge_state(p, list, p->state, other);
    }
}

/* With one barrier, after which the first lane of each sub-group has the team's result. */
static void merge_subgroups(const team *t, const partials *p, ir_list *list)
{
    int subgroups = (int)t->size->value.i / IR_SUBGROUP_ITEMS;
    ir_expr *width = ir_like(t->item, IR_SUBGROUP_ITEMS), *lane = ir_rem(t->item, width);
    ir_expr *other = ir_add(ir_times(t->number, subgroups), ir_rem(lane, ir_like(lane, subgroups)));
    merge_lanes(p, list, IR_SUBGROUP_ITEMS);
    hand_over(t, list, (party){ir_eq(lane, ir_like(lane, 0)), p->state, ir_div(t->item, width)},
              (party){ir_bool(lane->module, true), p->state, other});
    merge_lanes(p, list, subgroups);
}

void merge_in_team(const scheduler *s, const team *t, const partials *p, ir_list *list)
{
    if (p->state.count && has_subgroups(s, t)) {
        merge_subgroups(t, p, list);
        return;
    }
    ir_exprs other = copy_state(p);
    ir_expr *place = ir_and(t->item, ir_plus(span_of(t), -1));
    for (int half = t->group_items / 2; half > 0 && p->state.count; half /= 2) {
        ir_expr *distance = ir_like(place, half);
        ir_expr *is_needed = ir_and(ir_le(t->spacing, distance), ir_lt(distance, span_of(t)));
        if (ir_equals(is_needed, 0))
            continue;
        ir_list *step;
        if (half < IR_SUBGROUP_ITEMS && has_shuffles(s, t)) {
            step = only_if(list, is_needed);
            shuffle(step, IR_SUBGROUP_SHUFFLE_DOWN, p->state, other, distance);
        } else {
            /* No slot is written twice, so one barrier a step is enough. It stands outside all branches,
             * since each one around a barrier doubles the time that PoCL takes to compile. */
            ir_expr *gives = ir_and(is_needed, ir_lt(ir_sub(place, distance), distance));
            step = hand_over(
                t, list, (party){gives, p->state, t->item},
                (party){ir_and(is_needed, ir_lt(place, distance)), other, ir_add(t->item, distance)});
        }
        merge_state(p, step, p->state, other);
    }
}

void broadcast(const scheduler *s, const team *t, ir_exprs vars, ir_list *list)
{
    if (!vars.count || ir_equals(t->size, 1))
        return;
    ir_expr *leader = ir_sub(t->item, ir_mul(t->member, t->spacing));
    ir_expr *is_in_subgroup = ir_le(span_of(t), ir_like(leader, has_shuffles(s, t) ? IR_SUBGROUP_ITEMS : 0));
    if (ir_equals(is_in_subgroup, 1)) {
        shuffle(list, IR_SUBGROUP_SHUFFLE, vars, vars, ir_rem(leader, ir_like(leader, IR_SUBGROUP_ITEMS)));
        return;
    }
    hand_over(t, list, (party){is_leader(t), vars, t->item}, (party){ir_bool(s->module, true), vars, leader});
    ir_emit(s->module, list, IR_BARRIER);
}

void merge_for_all(const scheduler *s, const team *t, const partials *p, ir_list *list)
{
    merge_in_team(s, t, p, list);
    if (!p->state.count || !has_subgroups(s, t)) {
        broadcast(s, t, p->state, list);
        return;
    }
    shuffle(list, IR_SUBGROUP_SHUFFLE, p->state, p->state, ir_like(t->item, 0));
    ir_emit(s->module, list, IR_BARRIER);
}

int fit_group(const scheduler *s, int items, int64_t bytes)
{
    const jit_target *target = s->target;
    while (items > 1 &&
           ((uint32_t)items > target->max_group_items || (uint32_t)items > target->max_local_size[0] ||
            (uint64_t)(items * bytes) > target->local_memory_bytes))
        items /= 2;
    return items;
}

int64_t exchange_bytes(reductions all)
{
    int64_t bytes = 0;
    IR_EACH (r, all)
        bytes += ir_bytes(r.var->type) + (r.kind == REDUCE_FOLLOWER ? SLOT_BYTES : 0);
    return bytes;
}
