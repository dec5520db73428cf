/* A loop that must run in order along a row, as a scan or a recursive filter does, can't be spread, and each
 * work-item's accesses lie far from its neighbours'. So the group moves a chunk of all its rows into local
 * memory, a row at a time, and the work-items take their steps there. */
#include <stdlib.h>

#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/gpu/items.h"
#include "compiler/schedule/gpu/nest_kernel.h"
#include "compiler/schedule/gpu/schedules.h"

enum {
    ROWS = 64,      /* of a tile, and the work-items of a group */
    STEPS = 32,     /* of a chunk */
    IN_FLIGHT = 16, /* loads of a work-item */
    MAX_DISTANCE = 4
};

/* The accesses to one array that stay a few steps apart. Distances count steps from the first of them. */
typedef struct stream {
    ir_list accesses;
    ir_type type;
    ir_expr *stride, *offset;
    int least, most;
    const ir_stmt *store;
    bool loads;
    ir_array *tile, *starts; /* the second has each row's offset at step 0 */
} stream;

typedef struct walk {
    scheduler *scheduler;
    ir_stmt *loop;
    IR_VECTOR(stream) streams;
    ir_expr *item, *rows;   /* the work-item, and how many of the group have a point */
    ir_expr *chunk, *steps; /* its first step, and how many it has */
} walk;

static bool find_distance(const stream *st, const ir_stmt *access, int *distance)
{
    ir_expr *apart = poly_simplify(ir_sub(access->offset, st->offset));
    if (access->array != st->accesses.items[0]->array || ir_access_type(access) != st->type ||
        apart->op != IR_CONST || apart->value.i % st->stride->value.i ||
        llabs(apart->value.i / st->stride->value.i) > MAX_DISTANCE)
        return false;
    *distance = (int)(apart->value.i / st->stride->value.i);
    return true;
}

static void add_access(walk *w, ir_stmt *access, ir_expr *stride)
{
    stream *st = w->streams.items;
    int distance = 0;
    while (st < w->streams.items + w->streams.count && !find_distance(st, access, &distance))
        st++;
    if (st == w->streams.items + w->streams.count) {
        IR_PUSH(access->module, &w->streams,
                (stream){.type = ir_access_type(access), .stride = stride, .offset = access->offset});
        st = &w->streams.items[w->streams.count - 1];
    }
    ir_append(&st->accesses, access);
    st->least = distance < st->least ? distance : st->least;
    st->most = distance > st->most ? distance : st->most;
    st->loads |= access->kind == IR_LOAD;
    st->store = access->kind == IR_STORE ? access : st->store;
}

/* A tile stands in for an array that is written only if nothing else in the loop reaches that array. */
static bool is_complete(const walk *w, const stream *st, const ir_map *written)
{
    if (ir_is_steady_load(st->accesses.items[0], written))
        return true;
    const ir_array *array = st->accesses.items[0]->array;
    int accesses = 0;
    IR_EACH_NESTED (stmt, w->loop->body) {
        accesses += stmt->array == array;
        if (stmt->array == array && ir_writes_memory(stmt) &&
            (!st->store || stmt->offset != st->store->offset))
            return false;
    }
    return accesses == st->accesses.count && !array->may_overlap;
}

static int width_of(const stream *st)
{
    return (STEPS + st->most - st->least) | 1; /* odd, so that a column spreads over the banks */
}

static bool find_streams(walk *w, const nest *n)
{
    ir_map assigned = ir_assigned_vars(w->loop->body), written = ir_written_arrays(n->body);
    IR_EACH (stmt, w->loop->body) {
        if ((stmt->kind != IR_LOAD && stmt->kind != IR_STORE) || stmt->array->space != IR_GLOBAL ||
            ir_uses_any(stmt->offset, &assigned) || ir_may_trap(stmt->offset))
            continue;
        ir_expr *stride = poly_fixed_stride(stmt->offset, w->loop->var);
        if (stride && llabs(stride->value.i) == ir_bytes(ir_access_type(stmt)) &&
            traffic(ir_only(stmt), last_axis(n)->counter) > traffic(ir_only(stmt), w->loop->var))
            add_access(w, stmt, stride);
    }
    int kept = 0;
    int64_t room = (int64_t)w->scheduler->target->local_memory_bytes * 3 / 4;
    IR_EACH (st, w->streams) {
        int64_t bytes = ROWS * (width_of(&st) * ir_bytes(st.type) + (int64_t)sizeof(int64_t));
        if (bytes > room || !is_complete(w, &st, &written))
            continue;
        room -= bytes;
        w->streams.items[kept++] = st;
    }
    w->streams.count = kept;
    return kept > 0;
}

/* `step` counts from the chunk's first, and may lie before it. */
static ir_expr *place_in_tile(const stream *st, ir_expr *row, ir_expr *step)
{
    return element_offset(ir_plus(ir_add(ir_times(row, width_of(st)), step), -st->least), st->type);
}

static ir_expr *place_in_array(const walk *w, const stream *st, ir_list *list, ir_expr *row, ir_expr *step)
{
    ir_expr *start = ir_var(row->module, IR_I64, "start");
    ir_load(list, start, st->starts, element_offset(row, IR_I64));
    return ir_add(start, ir_mul(ir_add(w->chunk, ir_cast(IR_I64, step)), st->stride));
}

/* Moves what the chunk's steps reach at one distance. Neighbouring work-items take neighbouring elements. */
static void move_chunk(const walk *w, const stream *st, ir_list *list, int distance, bool is_inward)
{
    ir_expr *column = ir_and(w->item, ir_like(w->item, STEPS - 1));
    ir_expr *first_row = ir_binary(IR_SHR, w->item, ir_like(w->item, __builtin_ctz(STEPS)));
    list = ir_equals(w->steps, STEPS) ? list : only_if(list, ir_lt(column, w->steps));
    ir_stmt *batches = counted_loop(list, "batch", ir_like(column, STEPS / IN_FLIGHT), IR_NO_UNROLL);
    ir_list stores = {0};
    for (int turn = 0; turn < IN_FLIGHT; turn++) {
        ir_expr *row =
            ir_add(first_row, ir_times(ir_plus(ir_times(batches->var, IN_FLIGHT), turn), ROWS / STEPS));
        /* Past the last row, that one stands in for the loads, so that none waits for a branch. */
        ir_expr *loaded = ir_min(row, ir_plus(w->rows, -1)), *step = ir_plus(column, distance);
        ir_expr *element = ir_var(row->module, st->type, "element");
        ir_array *array = st->accesses.items[0]->array;
        if (is_inward) {
            ir_load(&batches->body, element, array, place_in_array(w, st, &batches->body, loaded, step));
            ir_store(&stores, st->tile, place_in_tile(st, row, step), element);
        } else {
            ir_list *storing = only_if(&batches->body, ir_lt(row, w->rows));
            ir_load(storing, element, st->tile, place_in_tile(st, row, step));
            ir_store(storing, array, place_in_array(w, st, storing, row, step), element);
        }
    }
    ir_extend(&batches->body, stores);
}

/* The few further elements at the other distances, for the work-item's own row. */
static void load_overhang(const walk *w, const stream *st, ir_list *list)
{
    for (int distance = st->least; distance < st->most; distance++) {
        ir_expr *step = ir_plus(w->steps, distance), *element = ir_var(step->module, st->type, "element");
        ir_load(list, element, st->accesses.items[0]->array, place_in_array(w, st, list, w->item, step));
        ir_store(list, st->tile, place_in_tile(st, w->item, step), element);
    }
}

static void emit_steps(const walk *w, ir_list *list)
{
    axis a = axis_of(w->loop);
    ir_stmt *each = counted_loop(list, "step", w->steps, IR_OVERLAP);
    ir_clone(&each->body, w->loop->body,
             with_counter(a.counter, ir_add(a.lower, ir_add(w->chunk, ir_cast(IR_I64, each->var)))));
    for (int i = 0; i < w->loop->body.count; i++) {
        IR_EACH (st, w->streams) {
            IR_EACH (access, st.accesses) {
                int distance = 0;
                if (access != w->loop->body.items[i] || !find_distance(&st, access, &distance))
                    continue;
                each->body.items[i]->array = st.tile;
                each->body.items[i]->offset = place_in_tile(&st, w->item, ir_plus(each->var, distance));
            }
        }
    }
}

static void emit_chunks(walk *w, ir_list *list, ir_expr *has_point)
{
    ir_module *module = w->loop->module;
    axis a = axis_of(w->loop);

    for (stream *st = w->streams.items; st < w->streams.items + w->streams.count; st++) {
        int bytes = ir_bytes(st->type);
        st->tile = ir_array_new(module, IR_LOCAL, "rows", ROWS * width_of(st) * bytes, bytes);
        st->starts = ir_array_new(module, IR_LOCAL, "starts", ROWS * sizeof(int64_t), sizeof(int64_t));
        ir_declare(module, list, st->tile);
        ir_declare(module, list, st->starts);
        ir_store(only_if(list, has_point), st->starts, element_offset(w->item, IR_I64),
                 ir_substitute(st->offset, with_counter(a.counter, a.lower)));
    }
    ir_emit(module, list, IR_BARRIER);
    ir_stmt *chunks = ir_for(list, ir_var(module, IR_I64, "chunk"), ir_like(a.count, 0), a.count);
    chunks->step = ir_like(a.count, STEPS);
    list = &chunks->body;
    w->chunk = chunks->var;
    w->steps = ir_like(w->item, STEPS);
    if (!ir_equals(ir_rem(a.count, chunks->step), 0))
        w->steps = ir_let(list, "steps", ir_cast(IR_I32, ir_min(ir_sub(a.count, w->chunk), chunks->step)));
    IR_EACH (st, w->streams) {
        if (!st.loads)
            continue;
        move_chunk(w, &st, list, st.least, true);
        if (st.least < st.most)
            load_overhang(w, &st, only_if(list, has_point));
    }
    ir_emit(module, list, IR_BARRIER);
    emit_steps(w, only_if(list, has_point));
    ir_emit(module, list, IR_BARRIER);
    IR_EACH (st, w->streams) {
        int distance = 0;
        if (st.store && find_distance(&st, st.store, &distance))
            move_chunk(w, &st, list, distance, false);
    }
    ir_emit(module, list, IR_BARRIER);
}

static int find_walk(scheduler *s, const nest *n, walk *w)
{
    ir_map varying = varying_in(n);
    for (int i = 0; i < n->body.count; i++) {
        *w = (walk){.scheduler = s, .loop = n->body.items[i]};
        if (w->loop->kind != IR_FOR || ir_has_loops(w->loop->body))
            continue;
        ir_expr *runs = ir_lt(w->loop->lower, w->loop->upper), *trips = axis_of(w->loop).count;
        if (!ir_uses_any(runs, &varying) && !ir_may_trap(runs) && find_streams(w, n) &&
            guess_typical(s, ir_le(ir_like(trips, STEPS), trips), true))
            return i;
    }
    return -1;
}

bool tile_rows(scheduler *s, nest *n, ir_list *host)
{
    walk w;
    bool is_plain =
        !n->reductions.count && !n->bins.count && !ir_escapes(n->body).count && fit_group(s, ROWS, 0) == ROWS;
    int position = is_plain ? find_walk(s, n, &w) : -1;
    if (position < 0)
        return false;
    items points = cut_into_items(s, n, single_points);
    ir_expr *rows = ir_i64(s->module, ROWS);
    ir_list *body = &new_kernel(s, host, divide_up(points.count, rows), ROWS)->body;
    ir_expr *first = ir_mul(ir_position(s->module, IR_GROUP_ID, 0), rows);
    w.item = ir_let(body, "item", ir_cast(IR_I32, ir_position(s->module, IR_LOCAL_ID, 0)));
    w.rows = ir_let(body, "rows", ir_cast(IR_I32, ir_min(ir_sub(points.count, first), rows)));
    ir_expr *has_point = ir_lt(w.item, w.rows);
    locate_item(s, &points, body, ir_add(first, ir_cast(IR_I64, w.item)));
    ir_extend(only_if(body, has_point), ir_slice(n->body, 0, position));
    emit_chunks(&w, body, has_point);
    ir_extend(only_if(body, has_point), ir_slice(n->body, position + 1, n->body.count));
    note_axes(s, n, "across work-items", "along work-items, whose rows pass through local memory in chunks");
    return true;
}
