/* Passes over one row give each member the same elements each time. So it can keep them in registers, and
 * memory is read by the first pass and written by the last. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/gpu/spread.h"

enum {
    MAX_KEPT_BYTES = 256 /* for each member */
};

/* Spread loops of one list, with the same constant bounds. */
typedef struct passes {
    scheduler *scheduler;
    ir_list *list;
    ir_list loops;
    ir_map assigned, written; /* in the list, the loops' counters aside */
    kept_row *row;
    int64_t elements, bytes_left; /* for each member */
} passes;

typedef struct use {
    ir_stmt *pass, *access;
    bool is_certain;
} use;
typedef IR_VECTOR(use) uses;

static ir_expr *element_of(const passes *p, const ir_stmt *pass, const ir_stmt *access)
{
    return poly_simplify(ir_replace(access->offset, pass->var, p->loops.items[0]->var));
}

/* Parallel iterations may meet to store one constant, which a member would miss in its own copy. */
static bool has_own_elements(const passes *p, const ir_stmt *pass, const ir_stmt *access)
{
    ir_expr *stride = poly_stride(access->offset, pass->var);
    if (!stride)
        return false;
    ir_expr *distance = ir_max(stride, ir_unary(IR_NEG, stride));
    return holds(p->scheduler->known, ir_le(ir_like(stride, ir_bytes(ir_access_type(access))), distance));
}

/* The accesses to the same element as `first` makes, in order. None if any other could get in their way. */
static uses find_uses(const passes *p, ir_stmt *first_pass, ir_stmt *first)
{
    uses found = {0};
    IR_EACH (pass, p->loops)
        IR_EACH_NESTED (stmt, pass->body)
            if ((stmt->kind == IR_LOAD || stmt->kind == IR_STORE) && stmt->array == first->array &&
                ir_access_type(stmt) == ir_access_type(first) &&
                element_of(p, pass, stmt) == element_of(p, first_pass, first))
                IR_PUSH(stmt->module, &found, (use){pass, stmt, ir_index_of(pass->body, stmt) >= 0});
    int accesses = 0;
    IR_EACH_NESTED (stmt, *p->list)
        accesses += ir_is_access(stmt) && stmt->array == first->array;
    bool is_safe =
        ir_is_steady_load(first, &p->written) ||
        (accesses == found.count && !first->array->may_overlap && has_own_elements(p, first_pass, first));
    bool is_useful =
        found.count && found.items[0].access == first && found.items[found.count - 1].pass != first_pass;
    return is_safe && is_useful ? found : (uses){0};
}

static bool is_declared_in(ir_list list, const ir_array *array)
{
    IR_EACH (stmt, list)
        if (stmt->kind == IR_DECLARE && stmt->array == array)
            return true;
    return false;
}

static void replace_by(ir_list *list, const ir_stmt *old, ir_list replacement)
{
    ir_list changed = {0};
    IR_EACH (stmt, *list) {
        replace_by(&stmt->body, old, replacement);
        replace_by(&stmt->otherwise, old, replacement);
        ir_extend(&changed, stmt == old ? replacement : ir_only(stmt));
    }
    *list = changed;
}

static ir_array *keep(const passes *p, uses all)
{
    ir_array *array = all.items[0].access->array;
    ir_type type = ir_access_type(all.items[0].access);
    ir_array *kept = ir_array_new(p->scheduler->module, IR_PRIVATE, array->name, p->elements * ir_bytes(type),
                                  ir_bytes(type));
    ir_expr *slot = element_offset(ir_add(ir_times(p->row->step, p->row->shape.lanes), p->row->lane), type);
    bool is_overwritten = is_declared_in(*p->list, array);
    for (int i = all.count - 1; i >= 0; i--) {
        ir_stmt *access = all.items[i].access;
        bool stores = access->kind == IR_STORE;
        ir_list replacement = {0};
        if (stores ? !is_overwritten : i == 0)
            ir_append(&replacement, access);
        if (stores || i == 0)
            ir_store(&replacement, kept, slot, stores ? access->value : access->var);
        else
            ir_load(&replacement, access->var, kept, slot);
        replace_by(&all.items[i].pass->body, access, replacement);
        is_overwritten |= stores && all.items[i].is_certain;
    }
    return kept;
}

/* Blocks must be alike in all passes. */
static item_shape common_shape(const passes *p, ir_expr *team_size)
{
    item_shape common = single_points;
    IR_EACH (pass, p->loops) {
        nest alone = {.axes = {axis_of(pass)}, .axis_count = 1, .body = pass->body};
        item_shape shape = choose_item_shape(p->scheduler, &alone, team_size);
        if (pass != p->loops.items[0] && shape.lanes != common.lanes)
            return single_points;
        common = shape.lanes > 1 ? shape : single_points;
    }
    return common;
}

static void keep_within(passes *p, ir_expr *team_size, ir_map *kept)
{
    ir_module *module = p->scheduler->module;
    p->row = IR_NEW(module, kept_row);
    *p->row = (kept_row){ir_var(module, IR_I32, "step"), ir_var(module, IR_I32, "lane"),
                         common_shape(p, team_size)};
    nest first = {.axes = {axis_of(p->loops.items[0])}, .axis_count = 1};
    ir_expr *steps = divide_up(cut_into_items(p->scheduler, &first, p->row->shape).count, team_size);
    if (steps->op != IR_CONST)
        return;
    p->elements = steps->value.i * p->row->shape.lanes;
    ir_list declared = {0};
    IR_EACH (pass, p->loops) {
        IR_EACH (stmt, pass->body) {
            if (!ir_is_access(stmt) || !ir_uses(stmt->offset, pass->var) ||
                ir_uses_any(stmt->offset, &p->assigned) ||
                p->elements * ir_bytes(ir_access_type(stmt)) > p->bytes_left)
                continue;
            uses all = find_uses(p, pass, stmt);
            if (!all.count)
                continue;
            p->bytes_left -= ir_declare(module, &declared, keep(p, all))->array->bytes;
            IR_EACH (u, all)
                ir_put(module, kept, u.pass, p->row);
        }
    }
    ir_extend(&declared, *p->list);
    *p->list = declared;
}

void keep_rows(scheduler *s, const spread_plan *plan, ir_list *list, ir_map *kept)
{
    passes p = {s, list, .assigned = ir_assigned_vars(*list), .written = ir_written_arrays(*list),
                .bytes_left = MAX_KEPT_BYTES};
    /* The last pass writes the row, and the first may well skip an element. */
    const ir_stmt *last = NULL;
    IR_EACH (stmt, *list)
        last = ir_get(&plan->loops, stmt) && !ir_has_loops(stmt->body) ? stmt : last;
    IR_EACH (stmt, *list) {
        if (last && ir_get(&plan->loops, stmt) && !ir_has_loops(stmt->body) && stmt->lower == last->lower &&
            stmt->upper == last->upper && stmt->lower->op == IR_CONST && stmt->upper->op == IR_CONST) {
            ir_append(&p.loops, stmt);
            ir_put(s->module, &p.assigned, stmt->var, NULL);
        }
    }
    if (p.loops.count > 1 && !plan->is_interleaved)
        keep_within(&p, plan->team_size, kept);
}
