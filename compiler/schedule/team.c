#include "compiler/schedule/team.h"

enum {
    SUBGROUP_ITEMS = 32,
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

/* Through local memory, from the work-items that `give` to those that `take`. Returns what those then do. */
static ir_list *hand_over(const team *t, ir_list *list, ir_exprs from, ir_expr *gives, ir_exprs to,
                          ir_expr *takes, ir_expr *giver)
{
    ir_exprs own = slots_of(t, list, from, t->item), other = slots_of(t, list, from, giver);
    ir_list *giving = only_if(list, gives);
    for (int i = 0; i < from.count; i++)
        ir_store(giving, t->exchange, own.items[i], from.items[i]);
    ir_emit(t->item->module, list, IR_BARRIER);
    ir_list *taking = only_if(list, takes);
    for (int i = 0; i < to.count; i++)
        ir_load(taking, to.items[i], t->exchange, other.items[i]);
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
    return s->target->subgroup_size == SUBGROUP_ITEMS && t->group_items >= SUBGROUP_ITEMS;
}

void merge_in_team(const scheduler *s, const team *t, const partials *p, ir_list *list)
{
    ir_exprs other = copy_state(p);
    ir_expr *place = ir_and(t->item, ir_plus(span_of(t), -1));
    for (int half = t->group_items / 2; half > 0 && p->state.count; half /= 2) {
        ir_expr *distance = ir_like(place, half);
        ir_expr *is_needed = ir_and(ir_le(t->spacing, distance), ir_lt(distance, span_of(t)));
        if (ir_equals(is_needed, 0))
            continue;
        ir_list *step;
        if (half < SUBGROUP_ITEMS && has_shuffles(s, t)) {
            step = only_if(list, is_needed);
            shuffle(step, IR_SUBGROUP_SHUFFLE_DOWN, p->state, other, distance);
        } else {
            /* No slot is written twice, so one barrier a step is enough. It stands outside all branches,
             * since each one around a barrier doubles the time that PoCL takes to compile. */
            ir_expr *gives = ir_and(is_needed, ir_lt(ir_sub(place, distance), distance));
            step = hand_over(t, list, p->state, gives, other, ir_and(is_needed, ir_lt(place, distance)),
                             ir_add(t->item, distance));
        }
        merge_state(p, step, p->state, other);
    }
}

void broadcast(const scheduler *s, const team *t, ir_exprs vars, ir_list *list)
{
    if (!vars.count || ir_equals(t->size, 1))
        return;
    ir_expr *leader = ir_sub(t->item, ir_mul(t->member, t->spacing));
    ir_expr *is_in_subgroup = ir_le(span_of(t), ir_like(leader, has_shuffles(s, t) ? SUBGROUP_ITEMS : 0));
    if (ir_equals(is_in_subgroup, 1)) {
        shuffle(list, IR_SUBGROUP_SHUFFLE, vars, vars, ir_rem(leader, ir_like(leader, SUBGROUP_ITEMS)));
        return;
    }
    hand_over(t, list, vars, is_leader(t), vars, ir_bool(s->module, true), leader);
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
