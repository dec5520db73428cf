/* A contraction on a CPU. A group takes one tile, and holds its points' variables in local memory. Slab by
 * slab, it packs the operands so that they stream from cache, and steps a block of points in vector
 * registers. */
#include "compiler/schedule/contraction.h"
#include "compiler/schedule/cpu/map_cores.h"

enum {
    PANEL_BYTES = 16 << 10, /* of packed columns, which stay in the first-level cache as the rows pass */
    SMALL_BYTES = 32 << 10, /* columns up to this size stay there without being packed */
    SPARE_REGISTERS = 4
};

typedef struct tiling {
    scheduler *scheduler;
    const contraction *c;
    int lanes;
    int block[2];   /* points in registers */
    int most[2];    /* points of the largest tile */
    int depth;      /* of a slab */
    ir_map packed;  /* an operand's load to its array: rows are [row][pitch], columns [panel][depth][block] */
    ir_arrays kept; /* [row][column] */
    ir_expr *origins[2];
    ir_expr *extents[2]; /* i32: of this tile */
    ir_expr *blocks[2];  /* i32: how many cover it */
} tiling;

/* Padded, so that the rows of a block fall in different cache sets. */
static int row_pitch(const tiling *t, const ir_stmt *load)
{
    return t->depth + LINE_BYTES / ir_bytes(load->var->type);
}

/* Likewise, for the panels that one row of an operand is packed into. */
static int panel_pitch(const tiling *t, const ir_stmt *load)
{
    return t->depth * t->block[COLUMNS] + LINE_BYTES / ir_bytes(load->var->type);
}

static int kept_pitch(const tiling *t)
{
    return t->most[COLUMNS] + t->lanes;
}

static int64_t packed_bytes(const tiling *t, int side, const ir_stmt *load)
{
    int64_t elements = side == ROWS ? (int64_t)t->most[ROWS] * row_pitch(t, load)
                                    : (int64_t)t->most[COLUMNS] / t->block[COLUMNS] * panel_pitch(t, load);
    return elements * ir_bytes(load->var->type);
}

static int64_t local_bytes(const tiling *t)
{
    int64_t bytes = 0;
    IR_EACH (var, t->c->kept)
        bytes += (int64_t)t->most[ROWS] * kept_pitch(t) * ir_bytes(var->type) + LINE_BYTES;
    for (int side = 0; side < 2; side++)
        IR_EACH (load, t->c->operands[side])
            bytes += packed_bytes(t, side, load) + LINE_BYTES;
    return bytes;
}

static bool is_vector_type(ir_type type)
{
    return type != IR_BOOL && type != IR_F16;
}

static bool choose_shape(tiling *t)
{
    const jit_target *target = t->scheduler->target;
    int widest = 4, column_bytes = 0;
    IR_EACH (var, t->c->kept) {
        if (!is_vector_type(var->type))
            return false;
        widest = ir_bytes(var->type) > widest ? ir_bytes(var->type) : widest;
    }
    IR_EACH (load, t->c->operands[COLUMNS]) {
        if (!is_vector_type(load->var->type))
            return false;
        column_bytes += ir_bytes(load->var->type);
    }
    t->lanes = (int)target->vector_bytes / widest;
    int vectors = ((int)target->vector_registers - SPARE_REGISTERS) / t->c->kept.count;
    if (t->lanes < 2 || vectors < 2 || !column_bytes)
        return false;
    int across = vectors >= 24 ? 4 : vectors >= 6 ? 2 : 1;
    t->block[ROWS] = vectors / across < 6 ? vectors / across : 6;
    t->block[COLUMNS] = across * t->lanes;
    t->depth = PANEL_BYTES / (t->block[COLUMNS] * column_bytes);
    t->depth = t->depth < 128 ? 128 : t->depth > 256 ? 256 : t->depth;
    t->depth = turned(t->scheduler, JIT_KNOB_BLOCK, t->depth);
    int most[2] = {turned(t->scheduler, JIT_KNOB_TILE, 256), turned(t->scheduler, JIT_KNOB_TILE, 512)};
    for (; most[ROWS] >= 32; most[ROWS] /= 2, most[COLUMNS] /= 2) {
        for (int side = 0; side < 2; side++)
            t->most[side] = (most[side] + t->block[side] - 1) / t->block[side] * t->block[side];
        if (local_bytes(t) <= (int64_t)target->local_memory_bytes)
            return true;
    }
    return false;
}

/* Even tiles of whole blocks, no larger than the buffers, and enough of them for every core that the work
 * pays for. */
static void choose_extents(const tiling *t, ir_list *host, ir_expr *extents[2])
{
    enum {
        STEPS_PER_CORE = 1 << 19
    };
    scheduler *s = t->scheduler;
    const contraction *c = t->c;
    ir_expr *one = ir_i64(s->module, 1), *counts[2], *tiles[2];
    for (int side = 0; side < 2; side++) {
        counts[side] = ir_max(c->sides[side].count, one);
        tiles[side] = divide_up(counts[side], ir_like(one, t->most[side]));
    }
    ir_expr *steps =
        ir_mul(ir_mul(counts[ROWS], counts[COLUMNS]), ir_substitute(c->depth.count, &s->typical));
    ir_expr *cores = divide_up(ir_like(one, s->target->compute_units),
                               ir_max(count_points(s, c->batch, c->batch_count), one));
    if (is_known(s->known, steps))
        cores = ir_min(cores, divide_up(ir_max(steps, one), ir_like(one, STEPS_PER_CORE)));
    cores = ir_let(host, "cores", cores);
    /* About square, for the least packing; then whole rounds of the cores. */
    ir_expr *aspect = ir_div(ir_cast(IR_F64, ir_mul(cores, counts[COLUMNS])), ir_cast(IR_F64, counts[ROWS]));
    tiles[COLUMNS] = ir_let(
        host, "across", ir_max(tiles[COLUMNS], ir_min(ir_cast(IR_I64, ir_unary(IR_SQRT, aspect)), cores)));
    ir_expr *rounds = divide_up(ir_mul(tiles[ROWS], tiles[COLUMNS]), cores);
    tiles[ROWS] = ir_max(tiles[ROWS], ir_div(ir_mul(rounds, cores), tiles[COLUMNS]));
    for (int side = 0; side < 2; side++) {
        ir_expr *blocks = divide_up(divide_up(counts[side], tiles[side]), ir_like(one, t->block[side]));
        extents[side] = ir_let(host, side == ROWS ? "height" : "width", ir_times(blocks, t->block[side]));
    }
}

static ir_expr *position_of(const tiling *t, int side, ir_expr *place)
{
    return ir_add(t->origins[side], ir_cast(IR_I64, place));
}

static ir_expr *counter_at(const tiling *t, int side, ir_expr *place)
{
    return ir_add(t->c->sides[side].lower, position_of(t, side, place));
}

static ir_expr *clamped_at(const tiling *t, int side, ir_expr *place)
{
    return clamped(&t->c->sides[side], position_of(t, side, place), 1);
}

static ir_expr *point_at(const tiling *t, ir_expr *row, ir_expr *column)
{
    return ir_add(ir_times(row, kept_pitch(t)), column);
}

/* Packing */

typedef struct slab {
    ir_expr *first; /* the depth's counter at its start, i64 */
    ir_expr *steps; /* i32 */
} slab;

static ir_expr *packed_offset(const tiling *t, int side, const ir_stmt *load, ir_expr *block, ir_expr *inside,
                              ir_expr *deep)
{
    ir_expr *index =
        side == ROWS
            ? ir_add(ir_times(ir_add(ir_times(block, t->block[ROWS]), inside), row_pitch(t, load)), deep)
            : ir_add(ir_add(ir_times(block, panel_pitch(t, load)), ir_times(deep, t->block[COLUMNS])),
                     inside);
    return element_offset(index, load->var->type);
}

static void pack_element(const tiling *t, ir_list *list, int side, const ir_stmt *load, const slab *part,
                         ir_expr *const at[3], bool is_at_edge)
{
    ir_expr *block = at[0], *inside = at[1], *deep = at[2];
    ir_expr *place = ir_add(ir_times(block, t->block[side]), inside),
            *value = ir_var(load->module, load->var->type, "value");
    ir_expr *counter = (is_at_edge ? clamped_at : counter_at)(t, side, place);
    ir_load(list, value, load->array,
            operand_offset(t->c, side, load, counter, ir_add(part->first, ir_cast(IR_I64, deep))));
    ir_store(list, ir_get(&t->packed, load), packed_offset(t, side, load, block, inside, deep), value);
}

/* The blocks from `first` up to `end`. Where it can, it reads the operand in the order of memory. */
static void pack_blocks(const tiling *t, ir_list *list, int side, const ir_stmt *load, const slab *part,
                        ir_expr *first, ir_expr *end, bool is_at_edge)
{
    static const int by_rows[] = {0, 1, 2}, by_blocks[] = {0, 2, 1}, by_steps[] = {2, 0, 1};
    const int *order = !runs_deep(t->c, side, load) ? by_steps : side == ROWS ? by_rows : by_blocks;
    ir_expr *zero = ir_like(first, 0), *lowers[] = {first, zero, zero};
    ir_expr *uppers[] = {end, ir_like(end, t->block[side]), part->steps}, *at[3];
    for (int i = 0; i < 3; i++) {
        ir_stmt *loop = ir_for(list, ir_var(load->module, IR_I32, "p"), lowers[order[i]], uppers[order[i]]);
        loop->hint = i == 2 ? IR_VECTORISE : IR_NO_HINT;
        at[order[i]] = loop->var;
        list = &loop->body;
    }
    pack_element(t, list, side, load, part, at, is_at_edge);
}

static void pack(const tiling *t, ir_list *list, int side, const slab *part)
{
    ir_expr *whole = ir_div(t->extents[side], ir_like(t->extents[side], t->block[side]));
    IR_EACH (load, t->c->operands[side]) {
        pack_blocks(t, list, side, load, part, ir_like(whole, 0), whole, false);
        pack_blocks(t, list, side, load, part, whole, t->blocks[side], true);
    }
}

/* Computing */

/* One vector of points in a block. */
typedef struct segment {
    ir_expr *blocks[2];
    int inside[2];
} segment;

static ir_expr *place_of(const tiling *t, const segment *points, int side)
{
    return ir_plus(ir_times(points->blocks[side], t->block[side]), points->inside[side]);
}

static void bind_counters(const tiling *t, const segment *points, vectoriser *v, ir_expr *deep)
{
    const contraction *c = t->c;
    ir_expr *columns[IR_MAX_LANES];
    for (int lane = 0; lane < t->lanes; lane++)
        columns[lane] = ir_cast(c->sides[COLUMNS].counter->type,
                                clamped_at(t, COLUMNS, ir_plus(place_of(t, points, COLUMNS), lane)));
    ir_put(deep->module, &v->values, c->sides[COLUMNS].counter, ir_pack(columns, t->lanes));
    bind_counter(&v->values, c->sides[ROWS].counter, clamped_at(t, ROWS, place_of(t, points, ROWS)));
    bind_counter(&v->values, c->depth.counter, deep);
}

static void emit_step(const tiling *t, const segment *points, vectoriser *v, ir_stmt *steps)
{
    IR_EACH (stmt, t->c->step) {
        ir_array *packed = ir_get(&t->packed, stmt);
        if (!packed) {
            vectorise_stmt(v, &steps->body, stmt);
            continue;
        }
        int side = ir_uses(stmt->offset, t->c->sides[ROWS].counter) ? ROWS : COLUMNS;
        ir_expr *value = ir_var(stmt->module, ir_vector_of(stmt->var->type, side == ROWS ? 1 : t->lanes),
                                stmt->array->name);
        ir_load(&steps->body, value, packed,
                packed_offset(t, side, stmt, points->blocks[side], ir_like(steps->var, points->inside[side]),
                              steps->var));
        ir_put(stmt->module, &v->values, stmt->var, value);
    }
}

static void emit_segment(const tiling *t, const segment *points, const slab *part, ir_list *before,
                         ir_stmt *steps, ir_list *after)
{
    ir_module *module = steps->module;
    ir_expr *point = point_at(t, place_of(t, points, ROWS), place_of(t, points, COLUMNS));
    vectoriser v = {.lanes = t->lanes};
    bind_counters(t, points, &v, ir_add(part->first, ir_cast(IR_I64, steps->var)));
    ir_exprs registers = {0};
    for (int i = 0; i < t->kept.count; i++) {
        ir_expr *var = t->c->kept.items[i],
                *vector = ir_var(module, ir_vector_of(var->type, t->lanes), var->name);
        ir_load(before, vector, t->kept.items[i], element_offset(point, var->type));
        ir_store(after, t->kept.items[i], element_offset(point, var->type), vector);
        ir_put(module, &v.values, var, vector);
        IR_PUSH(module, &registers, vector);
    }
    emit_step(t, points, &v, steps);
    for (int i = 0; i < registers.count; i++)
        ir_assign(&steps->body, registers.items[i], in_all_lanes(&v, ir_get(&v.values, t->c->kept.items[i])));
}

/* Takes a block through the slab's steps from `begin` up to `end`. */
static void emit_block(const tiling *t, ir_list *list, ir_expr *const blocks[2], const slab *part,
                       ir_expr *begin, ir_expr *end)
{
    ir_list rest = {0};
    ir_stmt *steps = ir_for(&rest, ir_var(end->module, IR_I32, "d"), begin, end);
    for (int row = 0; row < t->block[ROWS]; row++)
        for (int column = 0; column < t->block[COLUMNS]; column += t->lanes)
            emit_segment(t, &(segment){{blocks[ROWS], blocks[COLUMNS]}, {row, column}}, part, list, steps,
                         &rest);
    ir_extend(list, rest);
}

static ir_expr *step_within(ir_list *list, const slab *part, ir_expr *counter, ir_expr *begin, ir_expr *end)
{
    ir_expr *step =
        ir_min(ir_max(ir_sub(counter, part->first), ir_cast(IR_I64, begin)), ir_cast(IR_I64, end));
    return ir_let(list, "step", ir_cast(IR_I32, step));
}

/* Only the steps at either end are not every point's own, and need their tests. */
static void emit_ragged_block(const tiling *t, ir_list *list, ir_expr *const blocks[2], const slab *part)
{
    ir_expr *origins[2], *extents[2];
    for (int side = 0; side < 2; side++) {
        origins[side] = position_of(t, side, ir_times(blocks[side], t->block[side]));
        extents[side] = ir_like(origins[side], t->block[side]);
    }
    needed_steps needed = steps_for(t->c, origins, extents);
    ir_expr *begin = step_within(list, part, needed.by_some.begin, ir_like(part->steps, 0), part->steps);
    ir_expr *end = step_within(list, part, needed.by_some.end, begin, part->steps);
    list = &ir_if(list, ir_lt(begin, end))->body;
    if (!t->c->plain_step.count) {
        emit_block(t, list, blocks, part, begin, end);
        return;
    }
    contraction unmasked = *t->c;
    unmasked.step = unmasked.plain_step;
    tiling plain = *t;
    plain.c = &unmasked;
    ir_expr *plain_begin = step_within(list, part, needed.by_all.begin, begin, end);
    ir_expr *plain_end = step_within(list, part, needed.by_all.end, plain_begin, end);
    ir_expr *cuts[] = {begin, plain_begin, plain_end, end};
    bool is_sharp[] = {needed.by_all.begin == needed.by_some.begin, false,
                       needed.by_all.end == needed.by_some.end};
    for (int i = 0; i < 3; i++)
        if (!is_sharp[i])
            emit_block(i == 1 ? &plain : t, &ir_if(list, ir_lt(cuts[i], cuts[i + 1]))->body, blocks, part,
                       cuts[i], cuts[i + 1]);
}

static void emit_slab(const tiling *t, ir_list *list, const slab *part)
{
    pack(t, list, ROWS, part);
    pack(t, list, COLUMNS, part);
    ir_stmt *panels = counted_loop(list, "panel", t->blocks[COLUMNS], IR_NO_HINT);
    ir_stmt *bands = counted_loop(&panels->body, "band", t->blocks[ROWS], IR_NO_HINT);
    ir_expr *blocks[] = {bands->var, panels->var};
    if (t->c->is_ragged)
        emit_ragged_block(t, &bands->body, blocks, part);
    else
        emit_block(t, &bands->body, blocks, part, ir_like(part->steps, 0), part->steps);
}

/* Loops over the first `counts` points of the tile. Returns the inner one, and sets `places`. */
static ir_stmt *for_each_point(ir_list *list, ir_expr *const counts[2], ir_expr *places[2])
{
    ir_stmt *loop = NULL;
    for (int side = 0; side < 2; side++) {
        loop = counted_loop(list, side == ROWS ? "r" : "c", counts[side], IR_NO_HINT);
        list = &loop->body;
        places[side] = loop->var;
    }
    return loop;
}

static void bind_point(const tiling *t, ir_list list, ir_expr *const places[2])
{
    ir_map counters = {0};
    for (int side = 0; side < 2; side++)
        bind_counter(&counters, t->c->sides[side].counter, counter_at(t, side, places[side]));
    ir_rewrite(list, &counters);
}

/* In lanes, as it may be an activation that costs as much as a hundred steps. */
static void emit_epilogue(const tiling *t, ir_list *list)
{
    ir_stmt *rows = counted_loop(list, "r", t->extents[ROWS], IR_NO_HINT);
    ir_stmt *row = ir_for(&(ir_list){0}, ir_var(rows->module, IR_I64, "c"), ir_i64(rows->module, 0),
                          t->extents[COLUMNS]);
    ir_expr *at[] = {rows->var, row->var};
    row->body = epilogue_from(
        t->c, t->kept, ir_add(ir_cast(IR_I64, point_at(t, rows->var, ir_like(rows->var, 0))), row->var));
    bind_point(t, row->body, at);
    lane_loop l = {.loop = row, .trips = t->most[COLUMNS]};
    lane_plan plan = plan_lanes(t->scheduler, &l);
    if (plan.lanes)
        emit_lanes(t->scheduler, &rows->body, &l, &plan);
    else
        ir_append(&rows->body, row);
}

static void emit_tile(const tiling *t, ir_list *list)
{
    const contraction *c = t->c;
    ir_expr *padded[] = {ir_times(t->blocks[ROWS], t->block[ROWS]),
                         ir_times(t->blocks[COLUMNS], t->block[COLUMNS])};
    ir_expr *at[2];
    ir_stmt *each = for_each_point(list, padded, at);
    ir_expr *is_inside = ir_and(ir_lt(at[ROWS], t->extents[ROWS]), ir_lt(at[COLUMNS], t->extents[COLUMNS]));
    emit_prologue(c, &each->body, is_inside, t->kept, point_at(t, at[ROWS], at[COLUMNS]));
    bind_point(t, each->body, at);

    ir_expr *depth = ir_like(c->depth.count, t->depth);
    ir_stmt *slabs = ir_for(list, ir_var(depth->module, IR_I64, "start"), ir_like(depth, 0), c->depth.count);
    slabs->step = depth;
    ir_expr *steps = ir_cast(IR_I32, ir_min(ir_sub(c->depth.count, slabs->var), depth));
    emit_slab(t, &slabs->body,
              &(slab){ir_add(c->depth.lower, slabs->var), ir_let(&slabs->body, "steps", steps)});

    emit_epilogue(t, list);
}

bool is_worth_packing(scheduler *s, const contraction *c)
{
    int bytes = 0;
    IR_EACH (load, c->operands[COLUMNS]) {
        if (!has_masks(s) || runs_deep(c, COLUMNS, load))
            return true;
        bytes += ir_bytes(load->var->type);
    }
    ir_expr *all = ir_times(ir_mul(c->sides[COLUMNS].count, c->depth.count), bytes);
    ir_expr *is_small = ir_le(all, ir_like(all, SMALL_BYTES));
    return !(is_small->op == IR_CONST && is_small->value.u);
}

bool tile_for_cores(scheduler *s, const contraction *c, ir_list *host)
{
    tiling t = {.scheduler = s, .c = c};
    if (!choose_shape(&t))
        return false;
    ir_expr *extents[2];
    choose_extents(&t, host, extents);
    ir_list *list = &launch_tiles(s, c, host, extents, 1, t.origins)->body;
    t.kept = new_arrays_for(c->kept, list, IR_LOCAL, (int64_t)t.most[ROWS] * kept_pitch(&t));
    for (int side = 0; side < 2; side++) {
        ir_expr *extent = ir_min(ir_sub(c->sides[side].count, t.origins[side]), extents[side]);
        t.extents[side] = ir_let(list, side == ROWS ? "rows" : "columns", ir_cast(IR_I32, extent));
        t.blocks[side] =
            ir_let(list, "blocks", divide_up(t.extents[side], ir_like(t.extents[side], t.block[side])));
        IR_EACH (load, c->operands[side]) {
            ir_array *array =
                ir_array_new(s->module, IR_LOCAL, ir_format(s->module, "%s_packed", load->array->name),
                             packed_bytes(&t, side, load), LINE_BYTES);
            ir_put(s->module, &t.packed, load, ir_declare(s->module, list, array)->array);
        }
    }
    emit_tile(&t, list);
    note_contraction(s, c,
                     ir_format(s->module, "cache tiles, packed %d deep, %dx%d in vector registers", t.depth,
                               t.block[ROWS], t.block[COLUMNS]));
    return true;
}
