/* A contraction on a GPU. A work-group stages a slab of each operand in local memory, and each work-item
 * keeps a block of points in registers. There are two slabs, so that the next one arrives while this one is
 * used, and one barrier a slab is enough. */
#include "compiler/schedule/contraction.h"
#include "compiler/schedule/gpu/block.h"
#include "compiler/schedule/gpu/schedules.h"

typedef struct shape {
    int tile[2];  /* points of a group */
    int block[2]; /* of a work-item */
    int depth;    /* of a slab */
    int resident; /* groups for each compute unit */
} shape;

/* Largest first. */
static const shape shapes[] = {
    {{128, 128}, {8, 16}, 8, 2}, {{128, 128}, {8, 8}, 8, 0}, {{128, 64}, {8, 4}, 8, 2},
    {{64, 64}, {4, 4}, 16, 0},   {{32, 32}, {2, 2}, 16, 0},  {{16, 16}, {2, 2}, 32, 0},
    {{16, 16}, {2, 2}, 8, 0},
};

enum {
    BLOCK_BYTES = 512, /* of registers, for a work-item's points */
    SHALLOW = 1024     /* a depth up to which the stores at the end take a good part of the time */
};

typedef struct operand {
    const ir_stmt *load;
    int side;
    int pitch;       /* of a slab, in elements; padded so that a transposing store spreads over the banks */
    ir_array *slabs; /* [2][depth][pitch] */
    ir_array *block; /* the elements of one depth that this work-item needs */
} operand;

typedef struct tiling {
    scheduler *scheduler;
    const contraction *c;
    shape shape;
    int group_items;
    int run[2]; /* a block is made of runs of neighbouring points, spread evenly over the tile */
    /* Where a run of columns can't be stored as one, it is made of columns a work-item apart, so that a warp
     * stores neighbours. They still lie together in a slab. */
    bool interleaves_columns;
    IR_VECTOR(operand) operands;
    ir_arrays kept;
    ir_expr *item;       /* i32 */
    ir_expr *origins[2]; /* i64 */
    ir_expr *places[2];  /* i32: the work-item's first point in the tile */
} tiling;

static int items_along(const shape *h, int side)
{
    return h->tile[side] / h->block[side];
}

static int pitch_of(const shape *h, int side, const ir_stmt *load)
{
    return h->tile[side] + WIDE_BYTES / ir_bytes(load->var->type);
}

static bool fits(const scheduler *s, const contraction *c, const shape *h)
{
    uint64_t point_bytes = 0, local_bytes = 0;
    IR_EACH (var, c->kept)
        point_bytes += ir_bytes(var->type) < 4 ? 4 : ir_bytes(var->type);
    for (int side = 0; side < 2; side++)
        IR_EACH (load, c->operands[side])
            local_bytes += 2 * h->depth * pitch_of(h, side, load) * ir_bytes(load->var->type);
    uint32_t items = items_along(h, ROWS) * items_along(h, COLUMNS);
    return point_bytes * h->block[ROWS] * h->block[COLUMNS] <= BLOCK_BYTES &&
           local_bytes <= s->target->local_memory_bytes && items <= s->target->max_group_items &&
           items <= s->target->max_local_size[0];
}

/* Whether its tiles are mostly full, and leave few compute units idle. */
static ir_expr *suits(scheduler *s, const contraction *c, const shape *h)
{
    ir_expr *tiles = count_points(s, c->batch, c->batch_count), *is_filled = ir_bool(s->module, true);
    for (int side = 0; side < 2; side++) {
        ir_expr *extent = ir_like(tiles, h->tile[side]);
        tiles = ir_mul(tiles, divide_up(c->sides[side].count, extent));
        is_filled = ir_and(is_filled, ir_lt(extent, ir_times(c->sides[side].count, 2)));
    }
    /* Half of a triangle's tiles are empty, or their depths differ, so it takes more to keep all busy. */
    if (c->is_ragged)
        tiles = ir_div(tiles, ir_like(tiles, 4));
    return ir_and(ir_le(ir_like(tiles, 3 * (int64_t)s->target->compute_units), ir_times(tiles, 4)),
                  is_filled);
}

static ir_expr *i32(const tiling *t, int value)
{
    return ir_like(t->item, value);
}

/* Where, in a line of a slab, point `index` of the work-item's block lies. */
static ir_expr *place_of(const tiling *t, int side, ir_expr *index)
{
    ir_expr *run = i32(t, t->run[side]);
    ir_expr *start = ir_times(ir_div(index, run), t->run[side] * items_along(&t->shape, side));
    return ir_add(t->places[side], ir_add(start, ir_rem(index, run)));
}

static ir_expr *position_of(const tiling *t, int side, ir_expr *index)
{
    ir_expr *place = place_of(t, side, index);
    if (side == COLUMNS && t->interleaves_columns)
        place = ir_add(ir_div(t->places[side], i32(t, t->run[side])),
                       ir_times(index, items_along(&t->shape, side)));
    return ir_add(t->origins[side], ir_cast(IR_I64, place));
}

/* Where, in a line of a slab, the operand of the tile's point number `across` lies. */
static ir_expr *place_in_slab(const tiling *t, int side, ir_expr *across)
{
    if (side == ROWS || !t->interleaves_columns)
        return across;
    ir_expr *point = ir_cast(IR_U32, across), *items = ir_like(point, items_along(&t->shape, side));
    ir_expr *index = ir_div(point, items), *run = ir_like(point, t->run[side]);
    ir_expr *start = ir_add(ir_mul(ir_div(index, run), items), ir_rem(point, items));
    return ir_cast(IR_I32, ir_add(ir_mul(start, run), ir_rem(index, run)));
}

/* A warp covers 4 by 8 work-items, which keeps its reads of either slab within one transaction. */
static void place_work_item(tiling *t, ir_list *list)
{
    int across = items_along(&t->shape, COLUMNS);
    ir_expr *item = ir_cast(IR_U32, t->item), *warp = ir_div(item, ir_like(item, 32));
    ir_expr *eight = ir_like(item, 8), *warps_across = ir_like(item, across / 8);
    ir_expr *row =
        ir_add(ir_times(ir_div(warp, warps_across), 4), ir_rem(ir_div(item, eight), ir_like(item, 4)));
    ir_expr *column = ir_add(ir_times(ir_rem(warp, warps_across), 8), ir_rem(item, eight));
    t->places[ROWS] = ir_let(list, "row", ir_times(ir_cast(IR_I32, row), t->run[ROWS]));
    t->places[COLUMNS] = ir_let(list, "column", ir_times(ir_cast(IR_I32, column), t->run[COLUMNS]));
}

static ir_expr *slab_offset(const tiling *t, const operand *o, ir_expr *slab, ir_expr *deep, ir_expr *across)
{
    ir_expr *line = ir_add(ir_times(slab, t->shape.depth), deep);
    return element_offset(ir_add(ir_times(line, o->pitch), across), o->load->var->type);
}

/* Staging */

/* A work-item's share of one slab on its way: global loads, and later the local stores. They are in terms of
 * `start`, the slab's first position in the depth, and `slab`. */
typedef struct staging {
    ir_list fetch, deposit;
    ir_expr *start, *slab;
} staging;

static int choose_fetch_lanes(const tiling *t, const operand *o, bool is_deep)
{
    const axis *along = is_deep ? &t->c->depth : &t->c->sides[o->side];
    int share = t->shape.tile[o->side] * t->shape.depth / t->group_items;
    int lanes = WIDE_BYTES / ir_bytes(o->load->var->type);
    lanes = lanes < share ? lanes : share;
    if (!is_deep && o->side == COLUMNS && t->interleaves_columns)
        return 1;
    precondition *known = t->scheduler->known;
    bool ends_evenly =
        is_deep ||
        guess(known, ir_eq(ir_and(along->count, ir_like(along->count, lanes - 1)), ir_like(along->count, 0)),
              false);
    return ends_evenly && can_widen(t->scheduler, o->load, along->counter, along->lower, lanes) ? lanes : 1;
}

static void stage_operand(const tiling *t, const operand *o, bool is_partial, ir_list *setup, staging *stage)
{
    const contraction *c = t->c;
    bool is_deep = runs_deep(c, o->side, o->load);
    int lanes = is_partial ? 1 : choose_fetch_lanes(t, o, is_deep);
    int along = (is_deep ? t->shape.depth : t->shape.tile[o->side]) / lanes;
    int lines = is_deep ? t->shape.tile[o->side] : t->shape.depth;
    ir_expr *item = ir_cast(IR_U32, t->item), *line_items = ir_like(item, along);
    ir_expr *minor = ir_times(ir_cast(IR_I32, ir_rem(item, line_items)), lanes);
    for (int line = 0; line < lines; line += t->group_items / along) {
        ir_expr *major = ir_plus(ir_cast(IR_I32, ir_div(item, line_items)), line);
        ir_expr *deep = is_deep ? minor : major, *across = is_deep ? major : minor;
        ir_expr *position = ir_add(t->origins[o->side], ir_cast(IR_I64, across));
        ir_expr *counter = ir_let(setup, "edge", clamped(&c->sides[o->side], position, is_deep ? 1 : lanes));
        ir_expr *step = ir_add(stage->start, ir_cast(IR_I64, deep));
        step = is_partial ? clamped(&c->depth, step, 1) : ir_add(c->depth.lower, step);

        ir_expr *value = ir_var(item->module, ir_vector_of(o->load->var->type, lanes), o->load->array->name);
        ir_load(&stage->fetch, value, o->load->array, operand_offset(c, o->side, o->load, counter, step));
        for (int lane = 0; lane < (is_deep ? lanes : 1); lane++)
            ir_store(&stage->deposit, o->slabs,
                     slab_offset(t, o, stage->slab, ir_plus(deep, lane), place_in_slab(t, o->side, across)),
                     is_deep ? ir_lane(value, lane) : value);
    }
}

static staging plan_staging(const tiling *t, bool is_partial, ir_list *setup)
{
    ir_module *module = t->item->module;
    staging stage = {.start = ir_var(module, IR_I64, "start"), .slab = ir_var(module, IR_I32, "slab")};
    IR_EACH (o, t->operands)
        stage_operand(t, &o, is_partial, setup, &stage);
    return stage;
}

static void emit_fetch(const tiling *t, const staging *stage, ir_list *list, ir_expr *slab_number)
{
    ir_clone(list, stage->fetch, ir_replacing(stage->start, ir_times(slab_number, t->shape.depth)));
}

static void choose_slab(const staging *stage, ir_list *list, ir_expr *slab_number)
{
    ir_assign(list, stage->slab, ir_cast(IR_I32, ir_and(slab_number, ir_like(slab_number, 1))));
}

/* Computing */

typedef struct point_loops {
    ir_expr *indices[2];
    ir_expr *point; /* in the kept arrays */
    ir_list *body;
} point_loops;

static point_loops for_each_point(const tiling *t, ir_list *list, int columns_at_once)
{
    ir_stmt *rows = counted_loop(list, "r", i32(t, t->shape.block[ROWS]), IR_UNROLL);
    ir_stmt *columns =
        counted_loop(&rows->body, "c", i32(t, t->shape.block[COLUMNS] / columns_at_once), IR_UNROLL);
    ir_expr *column = ir_times(columns->var, columns_at_once);
    return (point_loops){
        {rows->var, column}, ir_add(ir_times(rows->var, t->shape.block[COLUMNS]), column), &columns->body};
}

static void set_counter(const tiling *t, const point_loops *each, int side)
{
    const axis *a = &t->c->sides[side];
    ir_expr *value = clamped(a, position_of(t, side, each->indices[side]), 1);
    ir_assign(each->body, a->counter, ir_cast(a->counter->type, value));
}

/* Before the body, and only where it reads them: unrolled a thousand times, even dead ones slow a compiler.
 */
static void set_counters_in_use(const tiling *t, const point_loops *each)
{
    ir_list body = *each->body;
    ir_map read = ir_read_vars(body);
    *each->body = (ir_list){0};
    for (int side = 0; side < 2; side++)
        if (ir_get(&read, t->c->sides[side].counter))
            set_counter(t, each, side);
    ir_extend(each->body, body);
}

static ir_expr *is_inside(const tiling *t, const point_loops *each, int side)
{
    return ir_lt(position_of(t, side, each->indices[side]), t->c->sides[side].count);
}

static void load_block(const tiling *t, const operand *o, ir_list *list, ir_expr *slab, ir_expr *deep)
{
    int run = t->run[o->side];
    ir_type type = o->load->var->type;
    for (int first = 0; first < t->shape.block[o->side]; first += run) {
        ir_expr *values = ir_var(deep->module, ir_vector_of(type, run), o->load->array->name);
        ir_load(list, values, o->slabs, slab_offset(t, o, slab, deep, place_of(t, o->side, i32(t, first))));
        for (int lane = 0; lane < run; lane++)
            ir_store(list, o->block, element_offset(i32(t, first + lane), type), ir_lane(values, lane));
    }
}

static void emit_steps(const tiling *t, ir_list *list, ir_expr *slab, ir_expr *slab_number, ir_expr *steps,
                       ir_hint hint)
{
    const contraction *c = t->c;
    ir_stmt *deep = counted_loop(list, "d", steps, hint);
    ir_expr *position = ir_add(ir_times(slab_number, t->shape.depth), ir_cast(IR_I64, deep->var));
    ir_assign(&deep->body, c->depth.counter,
              ir_cast(c->depth.counter->type, ir_add(c->depth.lower, position)));
    IR_EACH (o, t->operands)
        load_block(t, &o, &deep->body, slab, deep->var);

    point_loops each = for_each_point(t, &deep->body, 1);
    load_elements(each.body, c->kept, t->kept, each.point);
    IR_EACH (stmt, c->step) {
        ir_clone(each.body, ir_only(stmt), NULL);
        IR_EACH (o, t->operands) {
            if (o.load != stmt)
                continue;
            ir_stmt *copy = ir_last(*each.body);
            copy->array = o.block;
            copy->offset = element_offset(each.indices[o.side], stmt->var->type);
        }
    }
    store_elements(each.body, c->kept, t->kept, each.point);
    set_counters_in_use(t, &each);
}

static void emit_depth(const tiling *t, ir_list *list)
{
    ir_module *module = t->item->module;
    ir_expr *depth = ir_i64(module, t->shape.depth), *zero = ir_like(depth, 0);
    ir_expr *whole_slabs = ir_let(list, "slabs", ir_div(t->c->depth.count, depth));
    staging stage = plan_staging(t, false, list);
    emit_fetch(t, &stage, &ir_if(list, ir_lt(zero, whole_slabs))->body, zero);
    ir_stmt *slabs = ir_for(list, ir_var(module, t->c->depth.counter->type, "s"), zero, whole_slabs);
    slabs->hint = IR_NO_UNROLL;
    ir_expr *number = ir_cast(IR_I64, slabs->var);
    choose_slab(&stage, &slabs->body, slabs->var);
    ir_extend(&slabs->body, stage.deposit);
    /* Short of registers, a compiler puts a fetch after the barrier off until the steps are done. With
     * narrower points, it does better to have that freedom. */
    bool fetches_early = ir_bytes(t->c->kept.items[0]->type) == 8;
    if (!fetches_early)
        ir_emit(module, &slabs->body, IR_BARRIER);
    emit_fetch(t, &stage, &ir_if(&slabs->body, ir_lt(ir_plus(slabs->var, 1), slabs->upper))->body,
               ir_plus(number, 1));
    if (fetches_early)
        ir_emit(module, &slabs->body, IR_BARRIER);
    emit_steps(t, &slabs->body, stage.slab, number, depth, IR_UNROLL);

    /* Padding can't stand in for the last few steps: not every operation has a neutral element. */
    ir_expr *rest = ir_rem(t->c->depth.count, depth);
    if (ir_equals(rest, 0))
        return;
    ir_list *partial = &ir_if(list, ir_lt(zero, rest))->body;
    stage = plan_staging(t, true, partial);
    emit_fetch(t, &stage, partial, whole_slabs);
    choose_slab(&stage, partial, whole_slabs);
    ir_extend(partial, stage.deposit);
    ir_emit(module, list, IR_BARRIER);
    choose_slab(&stage, list, whole_slabs);
    emit_steps(t, list, stage.slab, whole_slabs, rest, IR_NO_UNROLL);
}

static void emit_epilogue(const tiling *t, ir_list *list)
{
    const axis *columns = &t->c->sides[COLUMNS];
    int lanes = t->interleaves_columns ? 1 : t->run[COLUMNS];
    point_loops each = for_each_point(t, list, lanes);
    each.body = &ir_if(each.body, is_inside(t, &each, ROWS))->body;
    set_counter(t, &each, ROWS);
    ir_expr *lane = ir_var(t->item->module, IR_I32, "lane");
    ir_expr *first =
        ir_let(each.body, "first", ir_add(columns->lower, position_of(t, COLUMNS, each.indices[COLUMNS])));
    ir_list epilogue = epilogue_from(t->c, t->kept, ir_add(each.point, lane));
    emit_block(t->scheduler, each.body,
               &(block){epilogue, .lanes = {columns, lanes, columns->lower, first}, .lane = lane});
}

static void add_operands(tiling *t, ir_list *list, int side)
{
    ir_module *module = t->scheduler->module;
    t->run[side] = t->shape.block[side] < 4 ? t->shape.block[side] : 4;
    IR_EACH (load, t->c->operands[side]) {
        int bytes = ir_bytes(load->var->type);
        operand o = {.load = load, .side = side, .pitch = pitch_of(&t->shape, side, load)};
        o.slabs = ir_array_new(module, IR_LOCAL, ir_format(module, "%s_slabs", load->array->name),
                               2 * t->shape.depth * o.pitch * bytes, WIDE_BYTES);
        o.block = ir_array_new(module, IR_PRIVATE, ir_format(module, "%s_block", load->array->name),
                               t->shape.block[side] * bytes, bytes);
        ir_declare(module, list, o.slabs);
        ir_declare(module, list, o.block);
        IR_PUSH(module, &t->operands, o);
        if (t->run[side] * bytes > WIDE_BYTES)
            t->run[side] = WIDE_BYTES / bytes;
        if (load->var->type == IR_BOOL)
            t->run[side] = 1;
    }
}

static bool has_no_wide_store(const tiling *t)
{
    const axis *columns = &t->c->sides[COLUMNS];
    IR_EACH_NESTED (stmt, t->c->epilogue)
        if (stmt->kind == IR_STORE &&
            can_widen(t->scheduler, stmt, columns->counter, columns->lower, t->run[COLUMNS]))
            return false;
    return t->run[COLUMNS] > 1;
}

static const char *emit_tiling(scheduler *s, const contraction *c, const shape *h, ir_list *host)
{
    tiling t = {
        .scheduler = s, .c = c, .shape = *h, .group_items = items_along(h, ROWS) * items_along(h, COLUMNS)};
    ir_expr *extents[] = {ir_i64(s->module, h->tile[ROWS]), ir_i64(s->module, h->tile[COLUMNS])};
    ir_function *kernel = launch_tiles(s, c, host, extents, t.group_items, t.origins);
    kernel->min_resident_groups = h->resident;
    ir_list *list = &kernel->body;
    t.item = ir_let(list, "item", ir_cast(IR_I32, ir_position(s->module, IR_LOCAL_ID, 0)));
    add_operands(&t, list, ROWS);
    add_operands(&t, list, COLUMNS);
    ir_expr *is_shallow = ir_le(c->depth.count, ir_like(c->depth.count, SHALLOW));
    t.interleaves_columns = has_no_wide_store(&t) && guess_typical(s, is_shallow, false);
    place_work_item(&t, list);
    t.kept = new_arrays_for(c->kept, list, IR_PRIVATE, h->block[ROWS] * h->block[COLUMNS]);

    point_loops each = for_each_point(&t, list, 1);
    set_counter(&t, &each, ROWS);
    set_counter(&t, &each, COLUMNS);
    /* Away from memory, a point past the edge may as well repeat the one that stands in for it. */
    bool is_pure = !ir_contains(c->prologue, IR_STORE) && !ir_contains(c->prologue, IR_ATOMIC) &&
                   !ir_contains(c->prologue, IR_LOAD);
    ir_expr *runs = is_pure ? ir_bool(s->module, true)
                            : ir_and(is_inside(&t, &each, ROWS), is_inside(&t, &each, COLUMNS));
    emit_prologue(c, each.body, runs, t.kept, each.point);
    emit_depth(&t, list);
    emit_epilogue(&t, list);

    return ir_format(s->module, "%dx%d tiles, staged %d deep in local memory, %dx%d in registers",
                     h->tile[ROWS], h->tile[COLUMNS], h->depth, h->block[ROWS], h->block[COLUMNS]);
}

/* Takes the largest shape that suits. The variant for all sizes has a kernel for each square one, and the
 * host picks among them. */
bool tile_for_work_groups(scheduler *s, const contraction *c, ir_list *host)
{
    IR_VECTOR(const shape *) candidates = {0};
    for (const shape *h = shapes; h < shapes + sizeof shapes / sizeof *shapes; h++) {
        const shape *larger = candidates.count ? candidates.items[candidates.count - 1] : NULL;
        bool is_close = larger && larger->tile[ROWS] == h->tile[ROWS] &&
                        (s->known->is_last || larger->tile[COLUMNS] == h->tile[COLUMNS]);
        if (fits(s, c, h) && !is_close)
            IR_PUSH(s->module, &candidates, h);
    }
    const char *note = NULL;
    for (int i = 0; i < candidates.count; i++) {
        const shape *h = candidates.items[i];
        ir_expr *is_chosen = i + 1 < candidates.count ? suits(s, c, h) : ir_bool(s->module, true);
        if (s->known->is_large && is_known(s->known, is_chosen))
            is_chosen = ir_bool(s->module, glance(s->known, is_chosen));
        if (s->known->is_last && is_chosen->op != IR_CONST) {
            ir_stmt *choice = ir_if(host, is_chosen);
            const char *how = emit_tiling(s, c, h, &choice->body);
            note = note ? note : ir_format(s->module, "%s, or smaller ones", how);
            host = &choice->otherwise;
        } else if (guess_typical(s, is_chosen, true)) {
            int turned_to = s->known->is_last ? i : i - turn_of(s, JIT_KNOB_TILE);
            h = turned_to >= 0 && turned_to < candidates.count ? candidates.items[turned_to] : h;
            const char *how = emit_tiling(s, c, h, host);
            note_contraction(s, c, note ? note : how);
            return true;
        }
    }
    return false;
}
