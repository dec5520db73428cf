/* One wide access costs a GPU about as much as one of its elements does. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/gpu/block.h"
#include "compiler/schedule/gpu/jam.h"

/* A statement, and for a plain access, its offset as base + constant. */
typedef struct place {
    ir_stmt *stmt;
    ir_expr *base; /* NULL if it can't be merged */
    int64_t constant;
    bool is_merged, may_leave;
} place;

typedef struct widener {
    scheduler *scheduler;
    const ir_map *multiples;
    IR_VECTOR(place) places;
    ir_map assigned, written;
} widener;

static place place_of(ir_stmt *stmt)
{
    place p = {.stmt = stmt, .may_leave = ir_escapes(ir_only(stmt)).count > 0};
    if ((stmt->kind == IR_LOAD || stmt->kind == IR_STORE) && stmt->array->space == IR_GLOBAL &&
        ir_access_type(stmt) != IR_BOOL && ir_lanes(ir_access_type(stmt)) == 1) {
        p.constant = poly_constant(poly_of(stmt->offset));
        p.base = poly_simplify(ir_sub(stmt->offset, ir_like(stmt->offset, p.constant)));
    }
    return p;
}

static bool is_neighbour(const place *a, const place *b)
{
    return a->base == b->base && a->stmt->kind == b->stmt->kind && a->stmt->array == b->stmt->array &&
           ir_access_type(a->stmt) == ir_access_type(b->stmt) &&
           (a->constant - b->constant) % ir_bytes(ir_access_type(a->stmt)) == 0;
}

/* Whether an access like `p` can't move past `other`. */
static bool is_obstacle(const widener *w, const place *p, const place *other)
{
    const ir_stmt *stmt = other->stmt;
    if (other->may_leave)
        return true;
    bool is_steady = ir_is_steady_load(p->stmt, &w->written);
    if (stmt->body.count || stmt->otherwise.count)
        return !is_steady || ir_uses_any(p->base, &w->assigned);
    bool may_meet = stmt->array == p->stmt->array || (stmt->array && stmt->array->may_overlap);
    return !is_steady && may_meet && (ir_writes_memory(stmt) || ir_writes_memory(p->stmt));
}

/* near[k] becomes the access to the element k after that of `p`, which has room on both sides. */
static void find_neighbours(widener *w, place *p, place **near)
{
    int bytes = ir_bytes(ir_access_type(p->stmt));
    near[0] = p;
    for (place *other = p + 1; other < w->places.items + w->places.count; other++) {
        /* After k = a[k], the same base is another place. */
        if (other[-1].stmt->var && ir_uses(p->base, other[-1].stmt->var))
            return;
        /* What was merged past `p` doesn't meet it. */
        if (other->is_merged && other->base == p->base && other->stmt->array == p->stmt->array &&
            ir_element(ir_access_type(other->stmt)) == ir_access_type(p->stmt))
            continue;
        if (other->is_merged || !is_neighbour(p, other)) {
            if (is_obstacle(w, p, other))
                return;
            continue;
        }
        int64_t distance = other->constant - p->constant;
        if (distance <= -WIDE_BYTES || distance >= WIDE_BYTES)
            continue;
        if (near[distance / bytes])
            return;
        near[distance / bytes] = other;
    }
}

bool is_aligned(scheduler *s, ir_array *array, ir_expr *offset, int bytes)
{
    const array_facts *facts = array_facts_of(s->facts, array);
    ir_expr *address = facts && facts->address ? ir_add(offset, facts->address) : offset;
    return guess(s->known, poly_is_multiple(s->known, address, bytes), false);
}

/* A load happens where the first of them stood, and a store where the last did. */
static void merge(ir_list *list, place **run, int lanes)
{
    ir_stmt *first = run[0]->stmt, *last = first;
    ir_array *array = first->array;
    ir_expr *offset = ir_plus(run[0]->base, run[0]->constant), *values[WIDE_BYTES], *whole = NULL;
    if (first->kind == IR_LOAD) {
        whole = ir_var(first->module, ir_vector_of(first->var->type, lanes), array->name);
        ir_load(list, whole, array, offset);
    }
    const place *latest = run[0];
    for (int lane = 0; lane < lanes; lane++) {
        ir_stmt *stmt = run[lane]->stmt;
        values[lane] = whole ? stmt->var : ir_var(stmt->module, stmt->value->type, array->name);
        ir_become_assignment(stmt, values[lane], whole ? ir_lane(whole, lane) : stmt->value);
        run[lane]->is_merged = true;
        if (run[lane] > latest) {
            latest = run[lane];
            last = stmt;
        }
    }
    if (whole)
        return;
    for (int lane = 0; lane < lanes; lane++)
        values[lane] = values[lane] == last->var ? last->value : values[lane];
    *last = *ir_store(&(ir_list){0}, array, offset, ir_pack(values, lanes));
}

static void widen_at(widener *w, ir_list *list, place *p)
{
    place *around[2 * WIDE_BYTES] = {0}, **near = around + WIDE_BYTES;
    find_neighbours(w, p, near);
    int bytes = ir_bytes(ir_access_type(p->stmt));
    for (int lanes = WIDE_BYTES / bytes; lanes > 1; lanes /= 2) {
        for (place **run = near; run > near - lanes && *run; run--) {
            int present = 0;
            while (present < lanes && run[present])
                present++;
            ir_expr *offset = ir_plus(ir_substitute(p->base, w->multiples), (*run)->constant % WIDE_BYTES);
            if (present == lanes && is_aligned(w->scheduler, p->stmt->array, offset, lanes * bytes)) {
                merge(list, run, lanes);
                return;
            }
        }
    }
}

void widen_accesses(scheduler *s, ir_list *list, const ir_map *multiples)
{
    widener w = {s, multiples, .assigned = ir_assigned_vars(*list), .written = ir_written_arrays(*list)};
    IR_EACH (stmt, *list)
        IR_PUSH(s->module, &w.places, place_of(stmt));
    ir_list widened = {0};
    for (place *p = w.places.items; p < w.places.items + w.places.count; p++) {
        if (p->base && !p->is_merged)
            widen_at(&w, &widened, p);
        if (p->stmt->body.count)
            widen_accesses(s, &p->stmt->body, multiples);
        if (p->stmt->otherwise.count)
            widen_accesses(s, &p->stmt->otherwise, multiples);
        ir_append(&widened, p->stmt);
    }
    *list = widened;
}
