/* Buffers that are parts of one array, as in u[t % 2][i][j]. While the tiles are made, each is an array of
 * its own. Which access means which is only a guess, until the reach has been proven and they are shown
 * apart. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/time/loop.h"

/* Of the terms that the inputs decide. */
static ir_expr *known_part(const time_loop *t, ir_expr *offset)
{
    return poly_simplify(poly_split(t->scheduler->known, offset, &(ir_map){0}));
}

static void add_plane(time_loop *t, ir_array *whole, ir_expr *origin)
{
    ir_array *array = ir_array_new(origin->module, whole->space, whole->name, 0, whole->align);
    IR_PUSH(origin->module, &t->planes, (plane){array, whole, origin});
}

/* Stores that start half a sweep apart or more go to different planes. */
static ir_exprs origins_in(const time_loop *t, const ir_array *array)
{
    const precondition *known = t->scheduler->known;
    ir_exprs origins = {0};
    ir_expr *first = NULL;
    IR_EACH (sweep, t->sweeps) {
        IR_EACH_NESTED (stmt, sweep->nest.body) {
            if (stmt->kind != IR_STORE || stmt->array != array || sweep->is_side)
                continue;
            first = first ?: known_part(t, stmt->offset);
            ir_expr *origin = poly_simplify(ir_sub(known_part(t, stmt->offset), first));
            ir_expr *half =
                ir_div(element_offset(points_of(t, &sweep->box), stmt->value->type), ir_like(first, 2));
            bool is_new = true;
            IR_EACH (other, origins)
                is_new &=
                    glance(known, ir_le(half, ir_max(ir_sub(origin, other), ir_sub(other, origin)))) != 0;
            if (is_new)
                IR_PUSH(first->module, &origins, origin);
        }
    }
    /* The lowest keeps the array's own subscripts. */
    ir_expr *lowest = first ? origins.items[0] : NULL;
    IR_EACH (origin, origins)
        lowest = glance(known, ir_lt(origin, lowest)) ? origin : lowest;
    for (int i = 0; i < origins.count; i++)
        origins.items[i] = poly_simplify(ir_sub(origins.items[i], lowest));
    return origins;
}

/* To the last plane that starts before what it touches in the middle of the sweep. */
static void move_to_plane(const time_loop *t, const stencil *sweep, ir_stmt *access)
{
    const precondition *known = t->scheduler->known;
    ir_map middle = {0};
    for (int dim = 0; dim < sweep->nest.axis_count; dim++)
        bind_counter(&middle, sweep->nest.axes[dim].counter,
                     ir_div(ir_add(sweep->box.lower[dim], sweep->box.upper[dim]), ir_like(t->time, 2)));
    int64_t place = glance(known, known_part(t, ir_substitute(access->offset, &middle)));
    const plane *best = NULL;
    for (const plane *p = t->planes.items; p < t->planes.items + t->planes.count; p++) {
        int64_t origin = glance(known, p->origin);
        if (p->whole == access->array && (origin <= place || !origin) &&
            (!best || origin > glance(known, best->origin)))
            best = p;
    }
    if (!best)
        return;
    access->array = best->array;
    access->offset = ir_sub(access->offset, best->origin);
}

void split_planes(time_loop *t)
{
    IR_EACH (entry, ir_written_arrays(t->loop->body).entries) {
        ir_exprs origins = origins_in(t, entry.key);
        for (int i = 0; i < origins.count && origins.count > 1; i++)
            add_plane(t, entry.key, origins.items[i]);
    }
    IR_EACH (sweep, t->sweeps)
        IR_EACH_NESTED (stmt, t->planes.count ? sweep->nest.body : (ir_list){0})
            if (ir_is_access(stmt))
                move_to_plane(t, sweep, stmt);
}

/* From the start of the whole array. */
static span span_of_plane(const time_loop *t, const plane *p, const field *f)
{
    ir_expr *last[MAX_RANK] = {0};
    for (int dim = 0; dim < t->rank; dim++)
        last[dim] = ir_plus(f->touched.upper[dim], -1);
    return (span){ir_add(p->origin, offset_of_cell(t, f, f->touched.lower)),
                  ir_plus(ir_add(p->origin, offset_of_cell(t, f, last)), ir_bytes(f->type))};
}

bool are_planes_apart(time_loop *t)
{
    for (int i = 0; i < t->planes.count; i++) {
        const plane *p = &t->planes.items[i];
        if (!ir_get(&t->fields, p->array))
            return false;
        for (const plane *other = t->planes.items; other < p; other++) {
            span a = span_of_plane(t, p, ir_get(&t->fields, p->array));
            span b = span_of_plane(t, other, ir_get(&t->fields, other->array));
            if (other->whole == p->whole && !rely_on_order(t, a.end, b.begin) &&
                !rely_on_order(t, b.end, a.begin))
                return false;
        }
    }
    return true;
}

plane plane_of(const time_loop *t, ir_array *array)
{
    IR_EACH (p, t->planes)
        if (p.array == array)
            return p;
    return (plane){array, array, ir_like(t->time, 0)};
}

void join_planes(const time_loop *t, ir_list list)
{
    IR_EACH_NESTED (stmt, list) {
        if (!ir_is_access(stmt))
            continue;
        plane p = plane_of(t, stmt->array);
        stmt->array = p.whole;
        stmt->offset = ir_add(stmt->offset, p.origin);
    }
}
