#include "compiler/schedule/cpu/divergence.h"

#include "compiler/analysis/polynomial.h"

/* A statement around the one that is being looked at. */
typedef struct enclosure {
    const struct enclosure *outer;
    const ir_stmt *stmt;
    ir_map live;    /* what may be read after the end of its list */
    ir_map awaited; /* what lanes that wait, here or further out, may read when they go on */
} enclosure;

typedef struct search {
    const scheduler *scheduler;
    divergence found;
    bool has_grown;
} search;

bool varies(const divergence *d, ir_expr *a)
{
    return ir_uses_any(a, &d->varying);
}

/* The bytes from one lane's access to the next one's, or NULL if they are irregular. */
static ir_expr *lane_stride(const divergence *d, const ir_stmt *access)
{
    ir_expr *zero = ir_like(d->counter, 0);
    if (varies(d, ir_replace(access->offset, d->counter, zero)))
        return NULL;
    ir_expr *stride = poly_stride(access->offset, d->counter);
    if (!stride || varies(d, stride))
        return NULL;
    /* A lane's own arrays are interleaved with its neighbours'. */
    if (ir_get(&d->varying, access->array))
        return ir_equals(stride, 0) ? ir_like(stride, ir_bytes(ir_access_type(access))) : NULL;
    return stride;
}

bool is_consecutive(const divergence *d, const ir_stmt *access)
{
    ir_expr *stride = lane_stride(d, access);
    return stride && ir_equals(stride, ir_bytes(ir_access_type(access)));
}

int near_stride(const divergence *d, const ir_stmt *access)
{
    ir_expr *stride = lane_stride(d, access);
    for (int elements = 2; stride && elements <= 4; elements++)
        if (ir_equals(stride, (int64_t)elements * ir_bytes(ir_access_type(access))))
            return elements;
    return 0;
}

static void note(search *f, ir_map *set, const void *member)
{
    f->has_grown |= ir_insert(f->scheduler->module, set, member);
}

static ir_map joined(ir_module *module, const ir_map *a, ir_map b)
{
    IR_EACH (entry, a->entries)
        ir_insert(module, &b, entry.key);
    return b;
}

static void visit_exit(search *f, const ir_stmt *exit, const enclosure *around)
{
    if (exit->target == f->scheduler->failure)
        return;
    for (; around->stmt != exit->target; around = around->outer)
        if (ir_get(&f->found.divergent, around->stmt))
            note(f, &f->found.divergent, exit->target);
}

static void visit_list(search *f, ir_list list, const enclosure *around);

static void visit_compound(search *f, const ir_stmt *stmt, ir_list rest, const enclosure *around)
{
    ir_module *module = stmt->module;
    divergence *d = &f->found;
    if (stmt->kind == IR_FOR && (varies(d, stmt->lower) || varies(d, stmt->step)))
        note(f, &d->varying, stmt->var);
    if (stmt->kind == IR_FOR ? varies(d, stmt->var) || varies(d, stmt->upper)
                             : stmt->kind == IR_IF && varies(d, stmt->condition))
        note(f, &d->divergent, stmt);

    enclosure inside = {around, stmt, joined(module, &around->live, ir_exposed_vars(rest)), around->awaited};
    bool diverges = ir_get(&d->divergent, stmt);
    if (diverges)
        inside.awaited = joined(module, &inside.live, ir_map_copy(module, &around->awaited));
    visit_list(f, stmt->otherwise, &inside);
    if (diverges)
        inside.awaited = joined(module, &inside.awaited, ir_exposed_vars(stmt->otherwise));
    if (ir_is_loop(stmt))
        inside.live = joined(module, &inside.live, ir_exposed_vars(stmt->body));
    visit_list(f, stmt->body, &inside);
}

static void visit_list(search *f, ir_list list, const enclosure *around)
{
    divergence *d = &f->found;
    for (int i = 0; i < list.count; i++) {
        const ir_stmt *stmt = list.items[i];
        if (stmt->kind == IR_DECLARE) {
            note(f, &d->varying, stmt->array);
        } else if (stmt->kind == IR_EXIT) {
            visit_exit(f, stmt, around);
        } else if (stmt->kind == IR_ASSIGN || stmt->kind == IR_LOAD) {
            if (ir_get(&around->awaited, stmt->var))
                note(f, &d->blended, stmt);
            if (ir_get(&d->blended, stmt) || ir_get(&d->varying, stmt->array) ||
                varies(d, stmt->value ?: stmt->offset))
                note(f, &d->varying, stmt->var);
        } else if (stmt->kind != IR_STORE) {
            visit_compound(f, stmt, ir_slice(list, i + 1, list.count), around);
        }
    }
}

divergence find_divergence(const scheduler *s, ir_list body, ir_expr *counter, ir_exprs state)
{
    search f = {.scheduler = s, .found.counter = counter};
    /* The lanes past the end of the loop wait too. */
    enclosure whole = {0};
    note(&f, &f.found.varying, counter);
    IR_EACH (var, state) {
        note(&f, &f.found.varying, var);
        ir_insert(s->module, &whole.live, var);
    }
    whole.awaited = whole.live;
    while (f.has_grown) {
        f.has_grown = false;
        visit_list(&f, body, &whole);
    }
    return f.found;
}
