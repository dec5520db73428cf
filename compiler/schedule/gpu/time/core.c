#include "compiler/schedule/gpu/time/core.h"

#include "compiler/schedule/gpu/block.h"
#include "compiler/schedule/gpu/team.h"

enum {

    EXCHANGING_ITEMS = 64,
    ROWS_IN_FLIGHT = 4,
    LEAST_ROWS = 32,
    MOST_ROWS = 128,
    GROUPS_PER_UNIT = 32
};

int lanes_of_core(const time_loop *t)
{
    const field *first = t->fields.entries.items[0].value;
    return t->rank == 1 || ir_bytes(first->type) < 4 ? MAX_LANES : MAX_LANES / 2;
}

/* Memory */

/* Between a work-item's cells of a row and the buffer, in accesses as wide as both of its arrays allow. */
static void move_row(const core *c, ir_list *list, const role *r, ir_expr *row, ir_expr **cells, ir_kind kind)
{
    const field *f = r->field;
    ir_expr *offset = offset_of_cell(c->time_loop, f, (ir_expr *[]){c->has_rows ? row : c->at[0], c->at[1]});
    ir_map multiples = alignment_of_columns(c);
    ir_expr *any = ir_substitute(offset, &multiples);
    int bytes = ir_bytes(f->type), width = WIDE_BYTES / bytes < c->lanes ? WIDE_BYTES / bytes : c->lanes;
    for (int i = 0; i < 2; i++) {
        plane place = (i ? r->spare : r)->field->place;
        while (width > 1 && !is_aligned(c->scheduler, place.whole, ir_add(place.origin, any), width * bytes))
            width /= 2;
    }
    const plane *buffer = kind == IR_STORE ? &r->to : &r->from;
    for (int first = 0; first < c->lanes; first += width) {
        ir_expr *place = ir_plus(ir_add(buffer->origin, offset), (int64_t)first * bytes);
        if (kind == IR_STORE) {
            ir_store(list, buffer->array, place, ir_pack(cells + first, width));
            continue;
        }
        ir_expr *whole = ir_var(place->module, ir_vector_of(f->type, width), f->array->name);
        ir_load(list, whole, buffer->array, place);
        for (int lane = 0; lane < width; lane++)
            cells[first + lane] = ir_lane(whole, lane);
    }
}

/* Appends the loads of a row to `early`, and their move into the first windows to `list`. */
static void load_row(const core *c, ir_list *early, ir_list *list, ir_expr *row)
{
    window **next = c->stages.items[0].filled.items;
    IR_EACH (r, c->plan->roles) {
        if (!r->spare)
            continue;
        ir_expr *values[MAX_LANES] = {0};
        move_row(c, early, r, row, values, IR_LOAD);
        for (int lane = 0; lane < c->lanes; lane++)
            ir_assign(list, cell_of(c, *next, 0, lane), values[lane]);
        next++;
    }
}

/* The kernel */

/* What follows the load of a row. Returns how far its stores lag. */
static int emit_row_steps(core *c, ir_list *start, ir_list *list, const box *own, ir_expr *has_own_columns)
{
    emit_stages(c, list);
    int most_lag = 0;
    IR_EACH (r, c->plan->roles) {
        if (!r->spare)
            continue;
        window *w = ir_get(&c->latest, r);
        ir_expr *row = ir_plus(c->loaded_row, -w->lag), *is_own = has_own_columns;
        if (c->has_rows)
            is_own = ir_and(is_own, ir_and(ir_le(own->lower[0], row), ir_lt(row, own->upper[0])));
        move_row(c, only_if(list, is_own), r, row, &w->cells[0][MAX_SIDE], IR_STORE);
        most_lag = w->lag > most_lag ? w->lag : most_lag;
    }
    age_windows(c, start, list);
    return most_lag;
}

static void walk_down(core *c, ir_list *list, const box *own, ir_list steps, int lag)
{
    ir_stmt *each = ir_for(list, ir_var(c->scheduler->module, IR_I64, "row"),
                           ir_plus(own->lower[0], -halo_of(c, 0)), ir_plus(own->upper[0], lag));
    each->step = ir_like(each->var, c->shuffles ? ROWS_IN_FLIGHT : 1);
    each->hint = IR_NO_UNROLL;
    ir_list later = {0};
    for (int i = 0; i < each->step->value.i; i++) {
        ir_expr *row = ir_plus(each->var, i);
        load_row(c, &each->body, &later,
                 ir_let(&each->body, "row", ir_min(row, ir_plus(c->inner.upper[0], -1))));
        ir_assign(&later, c->loaded_row, row);
        ir_clone(&later, steps, NULL);
    }
    ir_extend(&each->body, later);
}

/* Enough for the halo to cost little, and few enough to fill the device. */
static ir_expr *rows_of_strip(const core *c, ir_expr *strips)
{
    ir_expr *wanted = ir_like(strips, (int64_t)c->scheduler->target->compute_units * GROUPS_PER_UNIT);
    ir_expr *rows = ir_div(ir_mul(extent_of(&c->plan->core, 0), strips), wanted);
    return ir_max(ir_min(rows, ir_like(rows, MOST_ROWS)), ir_like(rows, LEAST_ROWS));
}

static void emit_kernel(core *c, ir_list *host)
{
    ir_module *module = c->scheduler->module;
    const box *whole = &c->plan->core;
    int halo = halo_of(c, c->last);
    ir_expr *width = ir_i64(module, c->items * c->lanes - 2 * halo);
    ir_expr *groups = ir_let(host, "strips", divide_up(extent_of(whole, c->last), width));
    ir_expr *group = ir_cast(IR_U32, ir_position(module, IR_GROUP_ID, 0)), *strips = ir_cast(IR_U32, groups);
    ir_list body = {0}, steps = {0};
    box own = {0};
    ir_expr *size[] = {c->has_rows ? ir_let(host, "rows", rows_of_strip(c, groups)) : width, width};
    ir_expr *number[] = {c->has_rows ? ir_div(group, strips) : group, ir_rem(group, strips)};
    for (int dim = 0; dim < (c->has_rows ? 2 : 1); dim++) {
        own.lower[dim] = ir_let(&body, "lower",
                                ir_add(whole->lower[dim], ir_mul(ir_cast(IR_I64, number[dim]), size[dim])));
        own.upper[dim] = ir_let(&body, "upper", ir_min(ir_add(own.lower[dim], size[dim]), whole->upper[dim]));
    }
    ir_assign(&body, c->item, ir_cast(IR_I32, ir_position(module, IR_LOCAL_ID, 0)));
    ir_expr *column =
        ir_add(own.lower[c->last], ir_cast(IR_I64, ir_plus(ir_times(c->item, c->lanes), -halo)));
    ir_assign(&body, c->at[c->last], ir_min(column, ir_plus(c->inner.upper[c->last], -c->lanes)));
    ir_expr *is_own =
        ir_let(&body, "is_own", ir_and(ir_le(own.lower[c->last], column), ir_lt(column, own.upper[c->last])));

    int lag = emit_row_steps(c, &body, &steps, &own, is_own);
    if (c->exchange->bytes)
        ir_declare(module, &body, c->exchange);
    if (c->has_rows) {
        walk_down(c, &body, &own, steps, lag);
        groups = ir_mul(groups, divide_up(extent_of(whole, 0), size[0]));
    } else {
        load_row(c, &body, &body, NULL);
        ir_extend(&body, steps);
    }
    new_kernel(c->scheduler, host, groups, c->items)->body = body;
}

bool launch_core(pass_plan *p, ir_list *host)
{
    time_loop *t = p->time_loop;
    scheduler *s = t->scheduler;
    bool shuffles = s->target->subgroup_size == IR_SUBGROUP_ITEMS;
    core c = {.plan = p,
              .host = host,
              .time_loop = t,
              .scheduler = s,
              .lanes = lanes_of_core(t),
              .items = shuffles ? IR_SUBGROUP_ITEMS : EXCHANGING_ITEMS,
              .last = t->rank - 1,
              .has_rows = t->rank > 1,
              .shuffles = shuffles,
              .is_plain = ir_bool(s->module, true),
              .loaded_row = ir_var(s->module, IR_I64, "row"),
              .item = ir_var(s->module, IR_I32, "item"),
              .exchange = ir_array_new(s->module, IR_LOCAL, "exchange", 0, WIDE_BYTES)};
    for (int dim = 0; dim < t->rank; dim++)
        c.at[dim] = ir_var(s->module, IR_I64, "at");
    if (fit_group(s, c.items, 0) < c.items || !find_core(&c))
        return false;

    plan_stages(&c);
    emit_kernel(&c, host);
    return (uint64_t)c.exchange->bytes <= s->target->local_memory_bytes;
}
