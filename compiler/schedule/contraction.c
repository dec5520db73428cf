#include "compiler/schedule/contraction.h"

#include "compiler/analysis/polynomial.h"

/* With a side shorter than this, most of any tile would be padding. */
enum {
    SHORTEST_SIDE = 8,
    SHALLOWEST = 4
};

static bool is_straight(ir_list list)
{
    IR_EACH (stmt, list)
        if (stmt->kind != IR_ASSIGN && stmt->kind != IR_LOAD)
            return false;
    return true;
}

static bool find_operands(contraction *c)
{
    c->operands[ROWS] = c->operands[COLUMNS] = (ir_list){0};
    IR_EACH (stmt, c->step) {
        if (stmt->kind != IR_LOAD || !ir_uses(stmt->offset, c->depth.counter))
            continue;
        bool by_row = ir_uses(stmt->offset, c->sides[ROWS].counter);
        if (by_row != ir_uses(stmt->offset, c->sides[COLUMNS].counter))
            ir_append(&c->operands[by_row ? ROWS : COLUMNS], stmt);
    }
    return c->operands[ROWS].count && c->operands[COLUMNS].count;
}

/* Points past the edge take steps too, on values of no meaning, which must not steer a load or a division.
 * And the whole tile passes each phase together, so a point's prologue must not feed the loads. */
static bool can_step_together(const contraction *c, const ir_map *assigned)
{
    IR_EACH (stmt, c->step) {
        if (stmt->kind == IR_LOAD ? ir_uses_any(stmt->offset, assigned) : ir_may_trap(stmt->value))
            return false;
        IR_EACH_NESTED (earlier, c->prologue)
            if (stmt->kind == IR_LOAD && ir_writes_memory(earlier) &&
                (earlier->array == stmt->array || earlier->array->may_overlap))
                return false;
    }
    return !ir_escapes(c->prologue).count && !ir_contains(c->prologue, IR_DECLARE);
}

static void find_kept(scheduler *s, contraction *c)
{
    ir_map in_prologue = ir_assigned_vars(c->prologue), in_step = ir_assigned_vars(c->step);
    ir_map for_step = ir_exposed_vars(c->step), for_epilogue = ir_exposed_vars(c->epilogue);
    /* What only the epilogue needs is cheaper to compute again than to hold. */
    bool repeats = false, may_repeat = is_straight(c->prologue);
    ir_map kept = {0};
    IR_EACH (entry, for_step.entries)
        if (ir_get(&in_prologue, entry.key) || ir_get(&in_step, entry.key))
            ir_insert(s->module, &kept, entry.key);
    IR_EACH (entry, for_epilogue.entries) {
        if (ir_get(&in_step, entry.key) || (ir_get(&in_prologue, entry.key) && !may_repeat))
            ir_insert(s->module, &kept, entry.key);
        else
            repeats |= ir_get(&in_prologue, entry.key) && !ir_get(&kept, entry.key);
    }
    IR_EACH (entry, kept.entries)
        IR_PUSH(s->module, &c->kept, entry.key);
    c->repeats_prologue = repeats;
}

static bool is_large_enough(scheduler *s, const contraction *c)
{
    ir_expr *shorter = ir_min(c->sides[ROWS].count, c->sides[COLUMNS].count);
    ir_expr *is_large = ir_and(ir_le(ir_like(shorter, SHORTEST_SIDE), shorter),
                               ir_le(ir_like(shorter, SHALLOWEST), c->depth.count));
    return guess_typical(s, is_large, true);
}

static bool choose_rows(scheduler *s, const nest *n, contraction *c, ir_stmt *loop)
{
    for (int row = n->axis_count - 2; row >= 0; row--) {
        c->sides[ROWS] = n->axes[row];
        c->depth = axis_of(loop);
        if (!widen_depth(c) || !find_operands(c) || !is_large_enough(s, c))
            continue;
        for (int i = 0; i < n->axis_count - 1; i++)
            if (i != row)
                c->batch[c->batch_count++] = n->axes[i];
        return true;
    }
    return false;
}

static void extend_under(ir_list *list, ir_expr *condition, ir_list more)
{
    if (more.count)
        ir_if(list, condition)->body = more;
}

/* Finds `loop` in the list, perhaps under tests of the counters, and what stands before and after it. */
static bool take_apart(contraction *c, ir_list list, const ir_stmt *loop, const ir_map *assigned)
{
    for (int i = 0; i < list.count; i++) {
        const ir_stmt *stmt = list.items[i];
        bool is_test = stmt->kind == IR_IF && !stmt->otherwise.count &&
                       !ir_uses_any(stmt->condition, assigned) && !ir_may_trap(stmt->condition);
        if (stmt != loop && !(is_test && take_apart(c, stmt->body, loop, assigned)))
            continue;
        ir_list prologue = {0}, epilogue = {0}, after = ir_slice(list, i + 1, list.count);
        ir_extend(&prologue, ir_slice(list, 0, i));
        if (is_test) {
            extend_under(&prologue, stmt->condition, c->prologue);
            extend_under(&epilogue, stmt->condition, c->epilogue);
            c->condition = ir_and(stmt->condition, c->condition);
            ir_map in_step = ir_assigned_vars(loop->body);
            IR_EACH (entry, ir_read_vars(after).entries)
                c->is_seen_outside |= ir_get(&in_step, entry.key) != NULL;
        }
        ir_extend(&epilogue, after);
        c->prologue = prologue;
        c->epilogue = epilogue;
        return true;
    }
    return false;
}

bool find_contraction(scheduler *s, const nest *n, contraction *c)
{
    if (n->reductions.count || n->bins.count)
        return false;
    ir_map assigned = ir_assigned_vars(n->body), others = ir_map_copy(s->module, &assigned);
    ir_expr *hidden = NULL; /* from `others`: the counter of the loop that is being tried */
    IR_EACH_NESTED (loop, n->body) {
        if (loop->kind != IR_FOR || !is_straight(loop->body))
            continue;
        *c = (contraction){.sides[COLUMNS] = n->axes[n->axis_count - 1],
                           .step = loop->body,
                           .condition = ir_bool(s->module, true)};
        ir_put(s->module, &others, hidden, hidden);
        ir_put(s->module, &others, hidden = loop->var, NULL);
        if (ir_uses_any(loop->lower, &others) || ir_uses_any(loop->upper, &others) ||
            !take_apart(c, n->body, loop, &assigned) || !can_step_together(c, &others) ||
            !choose_rows(s, n, c, loop))
            continue;
        find_kept(s, c);
        return c->kept.count > 0 && (!c->is_ragged || fill_box(s, n, c));
    }
    return false;
}

ir_function *launch_tiles(scheduler *s, const contraction *c, ir_list *host, ir_expr *const extents[2],
                          int group_items, ir_expr *origins[2])
{
    axis tiles[MAX_AXES];
    int count = c->batch_count;
    for (int i = 0; i < count; i++)
        tiles[i] = c->batch[i];
    for (int side = 0; side < 2; side++)
        tiles[count++] = axis_of_tiles(&c->sides[side], "tile", extents[side]);
    ir_function *kernel = new_kernel(s, host, count_points(s, tiles, count), group_items);
    locate_group(s, &kernel->body, tiles, count);
    for (int side = 0; side < 2; side++)
        origins[side] = ir_let(&kernel->body, side == ROWS ? "top" : "left",
                               ir_mul(tiles[c->batch_count + side].counter, extents[side]));
    if (c->is_ragged)
        trim_depth(c, &kernel->body, origins, extents);
    return kernel;
}

ir_expr *clamped(const axis *a, ir_expr *position, int lanes)
{
    return ir_add(a->lower, ir_min(position, ir_plus(a->count, -lanes)));
}

ir_expr *operand_offset(const contraction *c, int side, const ir_stmt *load, ir_expr *across, ir_expr *deep)
{
    ir_map counters = {0};
    bind_counter(&counters, c->sides[side].counter, across);
    bind_counter(&counters, c->depth.counter, deep);
    return ir_substitute(load->offset, &counters);
}

static uint64_t stride_along(const ir_stmt *load, ir_expr *counter)
{
    ir_expr *stride = poly_fixed_stride(load->offset, counter);
    if (!stride)
        return UINT64_MAX;
    return stride->value.i < 0 ? -stride->value.u : stride->value.u;
}

bool runs_deep(const contraction *c, int side, const ir_stmt *load)
{
    return stride_along(load, c->depth.counter) < stride_along(load, c->sides[side].counter);
}

void emit_prologue(const contraction *c, ir_list *list, ir_expr *is_inside, ir_arrays arrays, ir_expr *point)
{
    IR_EACH (var, c->kept)
        ir_assign(list, var, ir_like(var, 0));
    ir_clone(&ir_if(list, is_inside)->body, c->prologue, NULL);
    store_elements(list, c->kept, arrays, point);
}

ir_list epilogue_from(const contraction *c, ir_arrays arrays, ir_expr *point)
{
    ir_list list = {0};
    if (c->repeats_prologue)
        ir_clone(&list, c->prologue, NULL);
    load_elements(&list, c->kept, arrays, point);
    ir_extend(&list, c->epilogue);
    return list;
}

void note_contraction(scheduler *s, const contraction *c, const char *how)
{
    for (int i = 0; i < c->batch_count; i++)
        note_loop(s, c->batch[i].loop, "across tiles");
    for (int side = 0; side < 2; side++)
        note_loop(s, c->sides[side].loop,
                  ir_format(s->module, "%s of %s%s", side == ROWS ? "rows" : "columns", how,
                            c->is_ragged ? ", skipping what no point needs" : ""));
}
