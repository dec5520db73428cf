/* The frame of a pass: all that is near a boundary. It is little, so it is simple: a group copies a tile and
 * its halo to local memory, and runs the sweeps there as they were written. */
#include "compiler/schedule/gpu/team.h"
#include "compiler/schedule/gpu/time/passes.h"

enum {
    FRAME_ITEMS = 256,
    TILE_CELLS = 1024,
    SQUARE_SIDE = 32
};

typedef struct frame {
    const pass_plan *plan;
    const time_loop *time_loop;
    int side, group_items;
    ir_map tiles; /* each field's array to its local one */
    box own;      /* the cells that this group leaves behind */
} frame;

/* One of a tile's, halo included. */
typedef struct cell {
    ir_list *body;
    ir_expr *number, *place[MAX_RANK]; /* in the tile */
    ir_expr *subscripts[MAX_RANK];
} cell;

static ir_expr *useful_side(const frame *f, int dim)
{
    return ir_like(f->time_loop->time, f->side - 2 * f->plan->frame_halo[dim]);
}

/* The frame is two strips for each axis, before and after the core. */
static box strip_of(const frame *f, int number)
{
    const box *core = &f->plan->core;
    box strip = f->time_loop->hull;
    int dim = number / 2;
    for (int outer = 0; outer < dim; outer++) {
        strip.lower[outer] = core->lower[outer];
        strip.upper[outer] = core->upper[outer];
    }
    if (number % 2)
        strip.lower[dim] = core->upper[dim];
    else
        strip.upper[dim] = core->lower[dim];
    return strip;
}

/* Sets `own`, and returns how many tiles there are. */
static ir_expr *locate_tile(frame *f, ir_list *list)
{
    ir_module *module = f->time_loop->scheduler->module;
    int rank = f->time_loop->rank;
    ir_expr *group = ir_position(module, IR_GROUP_ID, 0), *count = ir_like(group, 0);
    for (int dim = 0; dim < rank; dim++) {
        f->own.lower[dim] = ir_var(module, IR_I64, "lower");
        f->own.upper[dim] = ir_var(module, IR_I64, "upper");
    }
    for (int number = 0; number < 2 * rank; number++) {
        box strip = strip_of(f, number);
        ir_list *within = number ? only_if(list, ir_le(count, group)) : list;
        ir_expr *rest = ir_cast(IR_U32, ir_sub(group, count)), *tiles = ir_like(group, 1);
        for (int dim = rank - 1; dim >= 0; dim--) {
            ir_expr *side = useful_side(f, dim), *across = divide_up(extent_of(&strip, dim), side);
            ir_expr *divisor = ir_cast(IR_U32, ir_max(across, ir_like(across, 1)));
            ir_expr *step = ir_cast(IR_I64, dim ? ir_rem(rest, divisor) : rest);
            ir_assign(within, f->own.lower[dim], ir_add(strip.lower[dim], ir_mul(step, side)));
            ir_assign(within, f->own.upper[dim], ir_min(ir_add(f->own.lower[dim], side), strip.upper[dim]));
            rest = ir_div(rest, divisor);
            tiles = ir_mul(tiles, across);
        }
        count = ir_add(count, tiles);
    }
    return count;
}

static cell for_each_cell(const frame *f, ir_list *list)
{
    const time_loop *t = f->time_loop;
    ir_module *module = t->scheduler->module;
    ir_stmt *each = counted_loop(list, "turn", ir_i64(module, TILE_CELLS / f->group_items), IR_NO_HINT);
    ir_expr *item = ir_cast(IR_I32, ir_position(module, IR_LOCAL_ID, 0));
    cell c = {&each->body,
              .number = ir_let(&each->body, "cell", ir_add(ir_times(each->var, f->group_items), item))};
    ir_expr *rest = ir_cast(IR_U32, c.number), *side = ir_like(rest, f->side);
    for (int dim = t->rank - 1; dim >= 0; dim--, rest = ir_div(rest, side)) {
        c.place[dim] = ir_let(c.body, "place", ir_cast(IR_I32, ir_rem(rest, side)));
        ir_expr *at =
            ir_plus(ir_add(f->own.lower[dim], ir_cast(IR_I64, c.place[dim])), -f->plan->frame_halo[dim]);
        ir_expr *around = extent_of(&t->hull, dim);
        if (t->wraps[dim])
            at = ir_select(ir_lt(at, t->hull.lower[dim]), ir_add(at, around),
                           ir_select(ir_lt(at, t->hull.upper[dim]), at, ir_sub(at, around)));
        c.subscripts[dim] = ir_let(c.body, "at", at);
    }
    return c;
}

static ir_expr *is_between(ir_expr *lower, ir_expr *a, ir_expr *upper)
{
    return ir_and(ir_le(lower, a), ir_lt(a, upper));
}

static ir_expr *is_in_box(const frame *f, const cell *c, const box *b)
{
    ir_expr *is_inside = ir_bool(c->number->module, true);
    for (int dim = 0; dim < f->time_loop->rank; dim++)
        is_inside = ir_and(is_inside, is_between(b->lower[dim], c->subscripts[dim], b->upper[dim]));
    return is_inside;
}

static ir_expr *is_swept(const frame *f, const cell *c, const role *r)
{
    ir_expr *is_written = ir_bool(c->number->module, false);
    IR_EACH (writer, r->writers)
        is_written = ir_or(is_written, is_in_box(f, c, &writer->box));
    return is_written;
}

static void copy_cell(ir_list *list, ir_type type, ir_array *from, ir_expr *from_offset, ir_array *to,
                      ir_expr *to_offset)
{
    ir_expr *value = ir_var(from_offset->module, type, "value");
    ir_load(list, value, from, from_offset);
    ir_store(list, to, to_offset, value);
}

static void load_tiles(const frame *f, ir_list *list)
{
    const time_loop *t = f->time_loop;
    cell c = for_each_cell(f, list);
    IR_EACH (r, f->plan->roles) {
        const field *own = r->field;
        ir_array *tile = ir_get(&f->tiles, own->array);
        ir_expr *offset = offset_of_cell(t, own, c.subscripts), *place = element_offset(c.number, own->type);
        ir_expr *changes = ir_let(c.body, "changes", is_swept(f, &c, r));
        if (r->spare)
            copy_cell(only_if(c.body, changes), own->type, r->from.array, ir_add(r->from.origin, offset),
                      tile, place);
        offset = ir_add(own->place.origin, offset);
        span read = array_facts_of(t->scheduler->facts, own->place.whole)->read;
        ir_expr *may_be_read =
            ir_and(is_in_box(f, &c, &own->touched), is_between(read.begin, offset, read.end));
        copy_cell(only_if(c.body, ir_and(ir_not(changes), may_be_read)), own->type, own->place.whole, offset,
                  tile, place);
    }
}

/* Cells near the tile's edge go wrong, a little further in with each sweep, but never past the halo. */
static void run_sweep(const frame *f, ir_list *list, const stencil *sweep, ir_expr *time)
{
    const time_loop *t = f->time_loop;
    cell c = for_each_cell(f, list);
    ir_expr *runs = is_in_box(f, &c, &sweep->box);
    ir_map values = {0};
    ir_put(time->module, &values, t->time, time);
    for (int dim = 0; dim < t->rank; dim++) {
        ir_expr *first = ir_like(c.number, sweep->reach[dim]);
        runs = ir_and(runs, is_between(first, c.place[dim], ir_sub(ir_like(first, f->side), first)));
        bind_counter(&values, sweep->nest.axes[dim].counter, c.subscripts[dim]);
    }
    IR_EACH_NESTED (stmt, sweep->nest.body) {
        const role *r = role_of(f->plan, stmt->array);
        if (!r)
            continue;
        ir_expr *distance = ir_like(c.number, 0);
        for (int dim = 0; dim < t->rank; dim++)
            distance = ir_add(ir_times(distance, f->side), ir_cast(IR_I32, distance_of(t, sweep, stmt, dim)));
        stmt->offset = element_offset(ir_add(c.number, distance), r->field->type);
        stmt->array = ir_get(&f->tiles, stmt->array);
    }
    ir_clone(only_if(c.body, runs), sweep->nest.body, &values);
    ir_emit(time->module, list, IR_BARRIER);
}

static void store_tiles(const frame *f, ir_list *list)
{
    cell c = for_each_cell(f, list);
    ir_expr *is_own = ir_bool(c.number->module, true);
    for (int dim = 0; dim < f->time_loop->rank; dim++) {
        ir_expr *step = ir_cast(IR_I64, ir_plus(c.place[dim], -f->plan->frame_halo[dim]));
        is_own = ir_and(is_own, is_between(ir_like(step, 0), step, extent_of(&f->own, dim)));
    }
    IR_EACH (r, f->plan->roles)
        if (r->spare)
            copy_cell(only_if(c.body, ir_and(is_own, is_swept(f, &c, r))), r->field->type,
                      ir_get(&f->tiles, r->field->array), element_offset(c.number, r->field->type),
                      r->to.array,
                      ir_add(r->to.origin, offset_of_cell(f->time_loop, r->field, c.subscripts)));
}

bool launch_frame(const pass_plan *p, ir_list *host)
{
    const time_loop *t = p->time_loop;
    scheduler *s = t->scheduler;
    frame f = {p, t, t->rank > 1 ? SQUARE_SIDE : TILE_CELLS, .group_items = fit_group(s, FRAME_ITEMS, 0)};
    ir_list body = {0};
    uint64_t local_bytes = 0;
    IR_EACH (r, p->roles) {
        int bytes = ir_bytes(r->field->type);
        ir_array *tile =
            ir_array_new(s->module, IR_LOCAL, r->field->array->name, (int64_t)TILE_CELLS * bytes, bytes);
        ir_declare(s->module, &body, tile);
        ir_put(s->module, &f.tiles, r->field->array, tile);
        local_bytes += tile->bytes;
    }
    if (local_bytes > s->target->local_memory_bytes)
        return false;
    ir_expr *tiles = locate_tile(&f, &body);
    load_tiles(&f, &body);
    ir_emit(s->module, &body, IR_BARRIER);
    ir_stmt *each = counted_loop(&body, "period", p->periods, IR_NO_UNROLL);
    IR_EACH (sweep, t->sweeps)
        run_sweep(&f, &each->body, sweep, time_after(t, each->var));
    store_tiles(&f, &body);
    new_kernel(s, host, tiles, f.group_items)->body = body;
    return true;
}
