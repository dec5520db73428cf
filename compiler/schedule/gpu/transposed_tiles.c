/* Where a nest writes along one axis and reads along another, either the reads or the writes are scattered. A
 * group reads a square tile along the one, into local memory, and computes it along the other. What can't be
 * read ahead still gains from a small square, whose work-items use whole sectors between them. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/contraction.h"
#include "compiler/schedule/gpu/nest_kernel.h"
#include "compiler/schedule/gpu/schedules.h"

enum {
    LARGEST_SIDE = 64,
    SMALLEST_SIDE = 32,
    UNSTAGED_SIDE = 16,
    TILES_BYTES = 20 << 10 /* so that several groups share a compute unit */
};

typedef struct tiling {
    nest *nest;
    const axis *sides[2]; /* reads lie along the rows' axis, and writes along the columns' */
    ir_list loads;
    int side, group_items;
    ir_expr *origins[2];
} tiling;

static bool lies_along(const ir_stmt *access, const axis *a)
{
    ir_expr *stride = poly_stride(access->offset, a->counter);
    int bytes = ir_bytes(ir_access_type(access));
    return stride && (ir_equals(stride, bytes) || ir_equals(stride, -bytes) || ir_equals(stride, 2 * bytes));
}

static bool crosses(const ir_stmt *access, const axis *rows, const axis *columns)
{
    return lies_along(access, rows) && ir_uses(access->offset, columns->counter) &&
           !lies_along(access, columns);
}

/* The loads that every point makes, and that would be scattered. */
static ir_list crossing_loads(const scheduler *s, const nest *n, const axis *rows, const axis *columns)
{
    ir_map assigned = ir_assigned_vars(n->body), written = ir_written_arrays(n->body);
    ir_list loads = {0};
    IR_EACH (stmt, n->body)
        if (ir_is_steady_load(stmt, &written) && stmt->array->space == IR_GLOBAL &&
            !ir_uses_any(stmt->offset, &assigned) && crosses(stmt, rows, columns) &&
            !ir_get(&s->facts->unproven, stmt))
            ir_append(&loads, stmt);
    return loads;
}

static bool has_crossing_access(const nest *n, const axis *rows, const axis *columns)
{
    IR_EACH_NESTED (stmt, n->body)
        if (ir_is_access(stmt) && stmt->array->space == IR_GLOBAL && crosses(stmt, rows, columns))
            return true;
    return false;
}

static const axis *axis_of_writes(const nest *n)
{
    IR_EACH_NESTED (stmt, n->body)
        for (int i = n->axis_count - 1; i >= 0 && stmt->kind == IR_STORE; i--)
            if (lies_along(stmt, &n->axes[i]))
                return &n->axes[i];
    return last_axis(n);
}

static int64_t tile_bytes(const tiling *t, int side)
{
    int64_t bytes = 0;
    IR_EACH (load, t->loads)
        bytes += side * (side + 1) * ir_bytes(load->var->type);
    return bytes;
}

static bool plan_tiling(scheduler *s, nest *n, tiling *t)
{
    *t =
        (tiling){.nest = n, .sides[COLUMNS] = axis_of_writes(n), .group_items = fit_group(s, GROUP_ITEMS, 0)};
    for (int i = n->axis_count - 1; i >= 0 && !t->sides[ROWS]; i--)
        if (has_crossing_access(n, &n->axes[i], t->sides[COLUMNS]))
            t->sides[ROWS] = &n->axes[i];
    if (!t->sides[ROWS] || t->group_items < GROUP_ITEMS)
        return false;
    t->loads = crossing_loads(s, n, t->sides[ROWS], t->sides[COLUMNS]);
    if (tile_bytes(t, SMALLEST_SIDE) > (int64_t)s->target->local_memory_bytes)
        t->loads.count = 0;
    ir_expr *shorter = ir_substitute(ir_min(t->sides[ROWS]->count, t->sides[COLUMNS]->count), &s->typical);
    ir_expr *is_large = ir_and(ir_le(ir_like(shorter, 4 * LARGEST_SIDE), shorter),
                               ir_le(ir_cast(IR_F64, ir_times(resident_items(s), 8)), estimate_points(s, n)));
    bool is_larger = tile_bytes(t, LARGEST_SIDE) <= TILES_BYTES && turn_of(s, JIT_KNOB_TILE) >= 0 &&
                     guess(s->known, is_large, false);
    t->side = !t->loads.count ? UNSTAGED_SIDE : is_larger ? LARGEST_SIDE : SMALLEST_SIDE;
    return guess(s->known, ir_le(ir_like(shorter, SMALLEST_SIDE / 2), shorter), true);
}

/* A work-item's share of the tile, with its neighbours along side `along`. Sets `places` within the tile. */
static ir_list *for_each_point(const tiling *t, ir_list *list, int along, ir_expr *places[2])
{
    ir_module *module = t->origins[0]->module;
    ir_expr *item = ir_cast(IR_U32, ir_position(module, IR_LOCAL_ID, 0)), *side = ir_like(item, t->side);
    int lines = t->group_items / t->side;
    ir_stmt *each = counted_loop(list, "line", ir_i64(module, t->side / lines),
                                 ir_has_loops(t->nest->body) && along == COLUMNS ? IR_NO_UNROLL : IR_UNROLL);
    places[along] = ir_cast(IR_I64, ir_rem(item, side));
    places[!along] = ir_add(ir_cast(IR_I64, ir_div(item, side)), ir_times(ir_cast(IR_I64, each->var), lines));
    return &each->body;
}

/* A spare element in each line spreads a column over the banks. */
static ir_expr *place_in_tile(const tiling *t, ir_expr *const places[2], ir_type type)
{
    return element_offset(ir_add(ir_times(places[COLUMNS], t->side + 1), places[ROWS]), type);
}

static bool divides_evenly(const tiling *t, int side)
{
    return ir_equals(ir_rem(t->sides[side]->count, ir_like(t->origins[side], t->side)), 0);
}

static ir_arrays emit_reads(const tiling *t, ir_list *list)
{
    ir_exprs values = {0};
    IR_EACH (load, t->loads)
        IR_PUSH(load->module, &values, load->var);
    ir_arrays tiles = new_arrays_for(values, list, IR_LOCAL, t->side * (t->side + 1));
    ir_expr *places[2];
    ir_list *each = for_each_point(t, list, ROWS, places);
    ir_map counters = {0};
    for (int side = 0; side < 2; side++) {
        const axis *a = t->sides[side];
        ir_expr *position = ir_add(t->origins[side], places[side]);
        bind_counter(&counters, a->counter,
                     divides_evenly(t, side) ? ir_add(a->lower, position) : clamped(a, position, 1));
    }
    for (int i = 0; i < tiles.count; i++) {
        const ir_stmt *load = t->loads.items[i];
        ir_load(each, load->var, load->array, ir_substitute(load->offset, &counters));
        ir_store(each, tiles.items[i], place_in_tile(t, places, load->var->type), load->var);
    }
    return tiles;
}

static void emit_points(const tiling *t, ir_list *list, ir_arrays tiles)
{
    ir_expr *places[2], *is_inside = ir_bool(t->origins[0]->module, true);
    ir_list *each = for_each_point(t, list, COLUMNS, places);
    ir_map counters = {0};
    for (int side = 0; side < 2; side++) {
        ir_expr *position = ir_add(t->origins[side], places[side]);
        bind_counter(&counters, t->sides[side]->counter, ir_add(t->sides[side]->lower, position));
        if (!divides_evenly(t, side))
            is_inside = ir_and(is_inside, ir_lt(position, t->sides[side]->count));
    }
    for (int i = 0; i < tiles.count; i++) {
        t->loads.items[i]->array = tiles.items[i];
        t->loads.items[i]->offset = place_in_tile(t, places, t->loads.items[i]->var->type);
    }
    ir_clone(only_if(each, is_inside), t->nest->body, &counters);
}

bool tile_transposed(scheduler *s, nest *n, ir_list *host)
{
    tiling t;
    if (n->reductions.count || n->bins.count || !plan_tiling(s, n, &t))
        return false;
    contraction grid = {.sides = {*t.sides[ROWS], *t.sides[COLUMNS]}};
    for (const axis *a = n->axes; a < n->axes + n->axis_count; a++)
        if (a != t.sides[ROWS] && a != t.sides[COLUMNS])
            grid.batch[grid.batch_count++] = *a;
    ir_expr *side = ir_i64(s->module, t.side);
    ir_list *body = &launch_tiles(s, &grid, host, (ir_expr *[]){side, side}, t.group_items, t.origins)->body;
    ir_arrays tiles = {0};
    if (t.loads.count) {
        tiles = emit_reads(&t, body);
        ir_emit(s->module, body, IR_BARRIER);
    }
    emit_points(&t, body, tiles);
    note_contraction(s, &grid,
                     ir_format(s->module, "%dx%d tiles%s", t.side, t.side,
                               tiles.count ? ", transposed in local memory" : ""));
    return true;
}
