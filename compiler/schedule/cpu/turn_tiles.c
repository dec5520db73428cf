/* A nest whose loads run across its stores would use one element of each cache line that it loads. So it goes
 * tile by tile. Such loads are made along their own axis, turned in vector registers, and left in a buffer,
 * from which the body then reads them in its own order. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/cpu/map_cores.h"

enum {
    TILE_SIDE = 128,
    MOST_LANES = 16,
    MOST_TURNED = 4,
    SHORTEST_SIDE = 16,
    VECTOR_GAIN = 2
};

enum {
    DOWN,  /* the axis that the turned loads run along */
    ACROSS /* the nest's last */
};

typedef struct tiling {
    scheduler *scheduler;
    const axis *sides[2];
    ir_list loads;
    int size[2];
    int margin; /* across: with it, each row of a tile can begin and end where a cache line does */
    ir_expr *origins[2], *extents[2]; /* i64: the counters at a tile's first point, and its lengths */
} tiling;

static bool runs_down(const tiling *t, const ir_stmt *load)
{
    ir_expr *across = poly_stride(load->offset, t->sides[ACROSS]->counter);
    return across && poly_has_stride(load->offset, t->sides[DOWN]->counter, ir_bytes(load->var->type)) &&
           load->var->type != IR_BOOL && !is_within_line(across);
}

static bool find_loads(tiling *t, const nest *n)
{
    ir_map written = ir_written_arrays(n->body), assigned = ir_assigned_vars(n->body);
    t->loads = (ir_list){0};
    IR_EACH (stmt, n->body)
        if (ir_is_steady_load(stmt, &written) && !ir_uses_any(stmt->offset, &assigned) &&
            t->loads.count < MOST_TURNED && runs_down(t, stmt))
            ir_append(&t->loads, stmt);
    ir_expr *shorter = ir_min(t->sides[DOWN]->count, t->sides[ACROSS]->count);
    return t->loads.count &&
           guess_typical(t->scheduler, ir_le(ir_like(shorter, SHORTEST_SIDE), shorter), true);
}

/* Padded, so that the rows of a block fall in different cache sets. */
static int pitch_of(const tiling *t, const ir_stmt *load)
{
    int line = LINE_BYTES / ir_bytes(load->var->type);
    return ((t->size[ACROSS] + t->margin + line - 1) / line | 1) * line;
}

/* These take places within the tile. */

static ir_expr *buffer_offset(const tiling *t, const ir_stmt *load, ir_expr *down, ir_expr *across)
{
    return element_offset(ir_add(ir_times(down, pitch_of(t, load)), across), load->var->type);
}

static ir_expr *load_at(const tiling *t, ir_list *list, const ir_stmt *load, int lanes, ir_expr *down,
                        ir_expr *across)
{
    ir_map counters = {0};
    bind_counter(&counters, t->sides[DOWN]->counter, ir_add(t->origins[DOWN], down));
    bind_counter(&counters, t->sides[ACROSS]->counter, ir_add(t->origins[ACROSS], across));
    ir_expr *value = ir_var(load->module, ir_vector_of(load->var->type, lanes), load->array->name);
    return ir_load(list, value, load->array, ir_substitute(load->offset, &counters))->var;
}

/* Each round exchanges the off-diagonal blocks of one size. */
static void turn(ir_list *list, ir_expr **vectors, int lanes)
{
    for (int size = lanes / 2; size > 0; size /= 2) {
        for (int i = 0; i < lanes; i++) {
            if (i & size)
                continue;
            ir_expr *upper[MOST_LANES], *lower[MOST_LANES];
            for (int lane = 0; lane < lanes; lane++) {
                ir_expr *from = vectors[lane & size ? i + size : i];
                upper[lane] = ir_lane(from, lane & ~size);
                lower[lane] = ir_lane(from, lane | size);
            }
            vectors[i] = ir_let(list, "t", ir_pack(upper, lanes));
            vectors[i + size] = ir_let(list, "t", ir_pack(lower, lanes));
        }
    }
}

/* The last block on each side overlaps the one before. */
static void copy_in_blocks(const tiling *t, ir_list *list, const ir_stmt *load, ir_array *buffer, int lanes)
{
    ir_expr *at[2], *vectors[MOST_LANES];
    for (int side = ACROSS; side >= DOWN; side--) {
        ir_stmt *blocks =
            ir_for(list, ir_var(load->module, IR_I64, "block"), ir_i64(load->module, 0), t->extents[side]);
        blocks->step = ir_i64(load->module, lanes);
        list = &blocks->body;
        at[side] = ir_let(list, side == DOWN ? "down" : "across",
                          ir_min(blocks->var, ir_plus(t->extents[side], -lanes)));
    }
    for (int i = 0; i < lanes; i++)
        vectors[i] = load_at(t, list, load, lanes, at[DOWN], ir_plus(at[ACROSS], i));
    turn(list, vectors, lanes);
    for (int i = 0; i < lanes; i++)
        ir_store(list, buffer, buffer_offset(t, load, ir_plus(at[DOWN], i), at[ACROSS]), vectors[i]);
}

static void stage(const tiling *t, ir_list *list, ir_stmt *load)
{
    int bytes = ir_bytes(load->var->type), lanes = (int)t->scheduler->target->vector_bytes / bytes;
    lanes = lanes < MOST_LANES ? lanes : MOST_LANES;
    ir_array *buffer =
        ir_array_new(load->module, IR_LOCAL, ir_format(load->module, "%s_turned", load->array->name),
                     (int64_t)t->size[DOWN] * pitch_of(t, load) * bytes, LINE_BYTES);
    ir_declare(load->module, list, buffer);
    ir_stmt *has_blocks =
        ir_if(list, ir_le(ir_i64(load->module, lanes), ir_min(t->extents[DOWN], t->extents[ACROSS])));
    copy_in_blocks(t, &has_blocks->body, load, buffer, lanes);
    copy_in_blocks(t, &has_blocks->otherwise, load, buffer, 1);

    ir_expr *at[2];
    for (int side = 0; side < 2; side++)
        at[side] = ir_sub(ir_cast(IR_I64, t->sides[side]->counter), t->origins[side]);
    load->array = buffer;
    load->offset = buffer_offset(t, load, at[DOWN], at[ACROSS]);
}

/* Returns the list for each of the group's tiles. */
static ir_list *launch_tiles_of(tiling *t, const nest *n, ir_list *host)
{
    scheduler *s = t->scheduler;
    axis tiles[MAX_AXES];
    int count = 0;
    for (const axis *a = n->axes; a < t->sides[ACROSS]; a++)
        if (a != t->sides[DOWN])
            tiles[count++] = *a;
    for (int side = 0; side < 2; side++)
        tiles[count++] = axis_of_tiles(t->sides[side], "tile", ir_i64(s->module, t->size[side]));
    /* By then, the turned loads come from the buffers. */
    nest inside = *n;
    inside.body = (ir_list){0};
    IR_EACH (stmt, n->body)
        if (stmt->kind != IR_LOAD)
            ir_append(&inside.body, stmt);
    ir_expr *all = count_points(s, tiles, count), *run[2];
    ir_list *list =
        &launch_runs(s, host, ir_min(count_groups(s, host, &inside, VECTOR_GAIN), all))->callee->body;
    find_run(list, all, run);
    ir_stmt *loop = ir_for(list, ir_var(s->module, IR_I64, "number"), run[0], run[1]);
    list = &loop->body;
    locate_point(list, loop->var, tiles, count);
    for (int side = 0; side < 2; side++) {
        ir_expr *start = ir_times(tiles[count - 2 + side].counter, t->size[side]);
        t->origins[side] = ir_let(list, "origin", ir_add(t->sides[side]->lower, start));
        t->extents[side] = ir_let(list, "extent",
                                  ir_min(ir_sub(t->sides[side]->count, start),
                                         ir_like(start, t->size[side] + (side == ACROSS ? t->margin : 0))));
    }
    return list;
}

bool turn_tiles(scheduler *s, nest *n, ir_list *host)
{
    if (!has_masks(s) || n->reductions.count || n->bins.count || has_guards(s, n->body) ||
        !can_widen_body(s, n->body))
        return false;
    tiling t = {.scheduler = s, .sides[ACROSS] = last_axis(n), .size = {TILE_SIDE, TILE_SIDE}};
    for (int i = n->axis_count - 2; i >= 0 && !t.loads.count; i--) {
        t.sides[DOWN] = &n->axes[i];
        if (!find_loads(&t, n))
            t.loads.count = 0;
    }
    if (!t.loads.count)
        return false;

    t.size[ACROSS] = turn_of(s, JIT_KNOB_TILE) < 0 ? TILE_SIDE / 2 : turned(s, JIT_KNOB_TILE, t.size[ACROSS]);
    ir_list streams = find_streams(s, n);
    t.margin = streams.count ? LINE_BYTES / ir_bytes(streams.items[0]->value->type) : 0;
    ir_list *list = launch_tiles_of(&t, n, host);
    IR_EACH (load, t.loads)
        stage(&t, list, load);
    ir_stmt *rows =
        ir_for(list, t.sides[DOWN]->counter, t.origins[DOWN], ir_add(t.origins[DOWN], t.extents[DOWN]));
    ir_expr *lower = t.origins[ACROSS], *upper = ir_add(lower, t.extents[ACROSS]);
    if (streams.count) {
        ir_expr *line = ir_let(&rows->body, "line",
                               start_of_line(s, streams.items[0], t.sides[ACROSS]->counter, lower, upper));
        upper = ir_add(line, ir_min(ir_sub(upper, line), ir_like(line, t.size[ACROSS])));
        lower = ir_select(ir_eq(lower, t.sides[ACROSS]->lower), lower, line);
    }
    const char *how = emit_row(s, &rows->body, n, n->body, lower, upper, t.size[ACROSS], streams);
    note_axes(s, n, "shared among cores, in tiles",
              ir_format(s->module, "in %dx%d tiles whose loads are turned in registers%s%s", t.size[DOWN],
                        t.size[ACROSS], how ? ", " : "", how ? how : ""));
    return true;
}
