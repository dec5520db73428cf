#include "compiler/schedule/strip.h"

#include "compiler/analysis/polynomial.h"

/* Statements in all lanes together. */
enum {
    MAX_STRIP_STATEMENTS = 600
};

static bool is_contiguous(const ir_stmt *access, ir_expr *counter)
{
    bool is_plain = access->kind == IR_LOAD || access->kind == IR_STORE;
    ir_expr *stride =
        is_plain && access->array->space == IR_GLOBAL ? poly_stride(access->offset, counter) : NULL;
    return stride && ir_access_type(access) != IR_BOOL && ir_equals(stride, ir_bytes(ir_access_type(access)));
}

bool can_widen(scheduler *s, const ir_stmt *access, ir_expr *counter, ir_expr *origin, int lanes)
{
    if (lanes < 2 || !is_contiguous(access, counter) || lanes * ir_bytes(ir_access_type(access)) > WIDE_BYTES)
        return false;
    ir_expr *wide_counter = ir_cast(IR_I64, counter);
    ir_expr *place = ir_replace(access->offset, wide_counter, ir_add(origin, ir_times(wide_counter, lanes)));
    const array_facts *facts = ir_get(&s->facts->arrays, access->array);
    if (facts && facts->address)
        place = ir_add(place, facts->address);
    return guess(s->known, poly_is_multiple(s->known, place, lanes * ir_bytes(ir_access_type(access))),
                 false);
}

/* The accesses that every iteration makes at a place that follows from its counter. */
static ir_list contiguous_accesses(ir_list body, ir_expr *counter)
{
    ir_map assigned = ir_assigned_vars(body);
    ir_list accesses = {0};
    IR_EACH (stmt, body)
        if (is_contiguous(stmt, counter) && !ir_uses_any(stmt->offset, &assigned))
            ir_append(&accesses, stmt);
    return accesses;
}

/* A scattered store costs far more than a scattered load, which the cache absorbs. */
static bool widens_well(scheduler *s, ir_list body, ir_expr *counter, ir_expr *origin, int lanes)
{
    if (ir_escapes(body).count || ir_contains(body, IR_DECLARE) || ir_contains(body, IR_FOR) ||
        ir_contains(body, IR_LOOP) || lanes * ir_flatten(body).count > MAX_STRIP_STATEMENTS)
        return false;
    ir_map wide = {0};
    IR_EACH (access, contiguous_accesses(body, counter))
        if (can_widen(s, access, counter, origin, lanes))
            ir_insert(s->module, &wide, access);
    IR_EACH_NESTED (stmt, body)
        if (stmt->kind == IR_STORE && is_contiguous(stmt, counter) && !ir_get(&wide, stmt))
            return false;
    return wide.entries.count > 0;
}

int choose_lanes(scheduler *s, ir_list body, ir_expr *counter, ir_expr *origin)
{
    int widest = 1;
    IR_EACH (access, contiguous_accesses(body, counter))
        widest = ir_bytes(ir_access_type(access)) > widest ? ir_bytes(ir_access_type(access)) : widest;
    return widens_well(s, body, counter, origin, WIDE_BYTES / widest) ? WIDE_BYTES / widest : 1;
}

typedef struct jam {
    const strip *strip;
    ir_list *list;
    ir_map lanes[WIDE_BYTES]; /* what stands for the counter and for each variable */
    ir_map assigned, written;
    ir_map wide;   /* the accesses that become one */
    ir_map loaded; /* an address to its value, in arrays that the body leaves alone */
} jam;

static bool is_reusable(const jam *j, const ir_stmt *stmt)
{
    return ir_is_steady_load(stmt, &j->written) && stmt->array->space == IR_GLOBAL &&
           !ir_uses_any(stmt->offset, &j->assigned);
}

static ir_expr *address_in_lane(const jam *j, const ir_stmt *access, int lane)
{
    ir_expr *offset = poly_simplify(ir_substitute(access->offset, &j->lanes[lane]));
    return ir_binary(IR_OFFSET, ir_address(access->module, access->array), offset);
}

static ir_expr *load_wide(jam *j, const ir_stmt *load)
{
    ir_expr *whole = ir_var(load->module, ir_vector_of(load->var->type, j->strip->lanes), load->array->name);
    ir_load(j->list, whole, load->array, ir_substitute(load->offset, &j->lanes[0]));
    return whole;
}

static void load_lanes(jam *j, ir_stmt *load)
{
    ir_expr *whole = ir_get(&j->wide, load) && !is_reusable(j, load) ? load_wide(j, load) : NULL;
    for (int lane = 0; lane < j->strip->lanes; lane++) {
        ir_expr *address = is_reusable(j, load) ? address_in_lane(j, load, lane) : NULL;
        ir_expr *value = whole ? ir_lane(whole, lane) : ir_get(&j->loaded, address);
        if (!value || value->type != load->var->type) {
            value = ir_var(load->module, load->var->type, load->array->name);
            ir_load(j->list, value, load->array, ir_substitute(load->offset, &j->lanes[lane]));
        }
        if (address)
            ir_put(load->module, &j->loaded, address, value);
        ir_assign(j->list, ir_get(&j->lanes[lane], load->var), value);
    }
}

static void jam_stmt(jam *j, ir_stmt *stmt)
{
    if (stmt->kind == IR_LOAD) {
        load_lanes(j, stmt);
    } else if (ir_get(&j->wide, stmt)) {
        ir_expr *values[WIDE_BYTES];
        for (int lane = 0; lane < j->strip->lanes; lane++)
            values[lane] = ir_substitute(stmt->value, &j->lanes[lane]);
        ir_store(j->list, stmt->array, ir_substitute(stmt->offset, &j->lanes[0]),
                 ir_pack(values, j->strip->lanes));
    } else {
        for (int lane = 0; lane < j->strip->lanes; lane++)
            ir_clone(j->list, ir_only(stmt), &j->lanes[lane]);
    }
}

static void emit_side_by_side(scheduler *s, ir_list *list, const strip *iterations)
{
    ir_expr *counter = iterations->axis->counter;
    jam j = {.strip = iterations, .list = list, .assigned = ir_assigned_vars(iterations->body)};
    for (int lane = 0; lane < iterations->lanes; lane++) {
        bind_counter(&j.lanes[lane], counter, ir_plus(iterations->first, lane));
        ir_put(s->module, &j.lanes[lane], iterations->lane, ir_like(iterations->lane, lane));
        IR_EACH (entry, j.assigned.entries) {
            ir_expr *var = entry.key;
            ir_put(s->module, &j.lanes[lane], var,
                   (iterations->lane_vars ? ir_get(&iterations->lane_vars[lane], var) : NULL)
                       ?: (void *)ir_var(s->module, var->type, var->name));
        }
    }
    j.written = ir_written_arrays(iterations->body);

    /* Wide loads go first, so that their unaligned neighbours find most lanes loaded. */
    IR_EACH (access, contiguous_accesses(iterations->body, counter)) {
        if (!can_widen(s, access, counter, iterations->origin, iterations->lanes))
            continue;
        ir_insert(s->module, &j.wide, access);
        if (!is_reusable(&j, access) || ir_get(&j.loaded, address_in_lane(&j, access, 0)))
            continue;
        ir_expr *whole = load_wide(&j, access);
        for (int lane = 0; lane < iterations->lanes; lane++)
            ir_put(s->module, &j.loaded, address_in_lane(&j, access, lane), ir_lane(whole, lane));
    }
    IR_EACH (stmt, iterations->body)
        jam_stmt(&j, stmt);
}

void emit_strip(scheduler *s, ir_list *list, const strip *iterations)
{
    const axis *a = iterations->axis;
    bool may_start_early = iterations->origin != a->lower;
    if (widens_well(s, iterations->body, a->counter, iterations->origin, iterations->lanes)) {
        ir_expr *is_whole = ir_le(ir_plus(iterations->first, iterations->lanes), axis_upper(a));
        ir_stmt *whole =
            ir_if(list, may_start_early ? ir_and(ir_le(a->lower, iterations->first), is_whole) : is_whole);
        emit_side_by_side(s, &whole->body, iterations);
        ir_expr *ends =
            ir_or(ir_sub(a->lower, iterations->origin), ir_sub(axis_upper(a), iterations->origin));
        if (ir_equals(ir_and(ends, ir_like(ends, iterations->lanes - 1)), 0))
            return;
        list = &whole->otherwise;
    }
    ir_stmt *each =
        ir_for(list, iterations->lane, ir_i64(s->module, 0), ir_i64(s->module, iterations->lanes));
    each->hint = IR_UNROLL;
    ir_expr *position = ir_add(iterations->first, ir_cast(IR_I64, iterations->lane));
    ir_expr *is_inside = ir_lt(position, axis_upper(a));
    ir_stmt *inside =
        ir_if(&each->body, may_start_early ? ir_and(ir_le(a->lower, position), is_inside) : is_inside);
    ir_map replacements = {0};
    bind_counter(&replacements, a->counter, position);
    ir_clone(&inside->body, iterations->body, &replacements);
}
