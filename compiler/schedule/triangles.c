/* Contractions over less than a box: a test picks the points, or each has a depth of its own, as in a product
 * with a triangular result or operand. A tile takes the steps that any of its points needs, and a point
 * ignores those that aren't its own. So the tile loads what the task wouldn't, which must be there. */
#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/contraction.h"

/* A tile's first step stays as aligned as the first of all. */
enum {
    SKIPPED_TOGETHER = 16
};

bool widen_depth(contraction *c)
{
    ir_stmt box = *c->depth.loop;
    box.lower = extreme_over(box.lower, c->sides, 2, IR_MIN);
    box.upper = extreme_over(box.upper, c->sides, 2, IR_MAX);
    if (!box.lower || !box.upper)
        return false;
    ir_stmt *loop = c->depth.loop;
    c->depth = axis_of(&box);
    c->depth.loop = loop;
    c->is_ragged = box.lower != loop->lower || box.upper != loop->upper || !ir_equals(c->condition, true);
    return true;
}

/* What a load touches at all points of the axes; NULLs if that isn't linear. */
static span span_over(const ir_stmt *load, const axis *axes, int count)
{
    ir_expr *first = load->offset, *below = ir_like(first, 0),
            *above = ir_like(first, ir_bytes(load->var->type));
    for (int i = 0; i < count; i++) {
        ir_expr *stride = poly_stride(load->offset, axes[i].counter);
        if (!stride)
            return (span){0};
        ir_expr *reach = ir_mul(stride, ir_plus(axes[i].count, -1));
        below = ir_add(below, ir_min(reach, ir_like(reach, 0)));
        above = ir_add(above, ir_max(reach, ir_like(reach, 0)));
        first = ir_replace(first, ir_cast(IR_I64, axes[i].counter), axes[i].lower);
    }
    return (span){ir_add(first, below), ir_add(first, above)};
}

static bool may_load_everywhere(scheduler *s, const nest *n, const contraction *c)
{
    axis axes[MAX_AXES + 1];
    for (int i = 0; i < n->axis_count; i++)
        axes[i] = n->axes[i];
    axes[n->axis_count] = c->depth;
    IR_EACH (stmt, c->step) {
        if (stmt->kind != IR_LOAD)
            continue;
        array_facts *facts = array_facts_of(s->facts, stmt->array);
        span all = span_over(stmt, axes, n->axis_count + 1);
        if (!all.begin || facts->row_pitch ||
            !holds(s->known,
                   ir_and(ir_le(ir_unary(IR_NEG, facts->before), all.begin), ir_le(all.end, facts->after))))
            return false;
        facts->read = (span){ir_min(facts->read.begin, all.begin), ir_max(facts->read.end, all.end)};
    }
    return true;
}

static ir_expr *is_own_step(const contraction *c)
{
    const ir_stmt *loop = c->depth.loop;
    ir_expr *is_own = c->is_seen_outside ? c->condition : ir_bool(loop->module, true);
    for (int side = 0; side < 2; side++) {
        if (ir_uses(loop->lower, c->sides[side].counter))
            is_own = ir_and(is_own, ir_le(loop->lower, loop->var));
        if (ir_uses(loop->upper, c->sides[side].counter))
            is_own = ir_and(is_own, ir_lt(loop->var, loop->upper));
    }
    return is_own;
}

static void mask_steps(contraction *c)
{
    ir_expr *is_own = is_own_step(c);
    if (ir_equals(is_own, true))
        return;
    ir_map assigned = ir_assigned_vars(c->step);
    ir_list step = {0}, ending = {0};
    IR_EACH (var, c->kept)
        if (ir_get(&assigned, var))
            ir_assign(&ending, var, ir_select(is_own, var, ir_let(&step, var->name, var)));
    ir_extend(&step, c->step);
    ir_extend(&step, ending);
    c->plain_step = c->step;
    c->step = step;
}

bool fill_box(scheduler *s, const nest *n, contraction *c)
{
    if (!may_load_everywhere(s, n, c))
        return false;
    mask_steps(c);
    c->whole_depth = c->depth;
    c->skipped = ir_var(s->module, IR_I64, "skipped");
    c->depth.lower = ir_add(c->depth.lower, ir_times(c->skipped, SKIPPED_TOGETHER));
    c->depth.count = ir_var(s->module, IR_I64, "depth");
    ir_put(s->module, &s->typical, c->depth.count, ir_substitute(c->whole_depth.count, &s->typical));
    return true;
}

/* False only if the condition holds at no point of the block. */
static ir_expr *may_hold(ir_expr *condition, const axis block[2])
{
    if (condition->op == IR_AND)
        return ir_and(may_hold(condition->operands[0], block), may_hold(condition->operands[1], block));
    bool is_order =
        (condition->op == IR_LT || condition->op == IR_LE) && ir_is_signed(condition->operands[0]->type);
    ir_expr *least = is_order ? extreme_over(condition->operands[0], block, 2, IR_MIN) : NULL;
    ir_expr *most = is_order ? extreme_over(condition->operands[1], block, 2, IR_MAX) : NULL;
    return least && most ? ir_binary(condition->op, least, most) : ir_bool(condition->module, true);
}

needed_steps steps_for(const contraction *c, ir_expr *const origins[2], ir_expr *const extents[2])
{
    axis block[2];
    for (int side = 0; side < 2; side++) {
        block[side] = c->sides[side];
        block[side].lower = ir_add(block[side].lower, origins[side]);
        block[side].count = ir_min(ir_sub(block[side].count, origins[side]), extents[side]);
    }
    ir_expr *least[2], *most[2];
    for (int end = 0; end < 2; end++) {
        least[end] = ir_cast(IR_I64, extreme_over(c->depth.loop->operands[end], block, 2, IR_MIN));
        most[end] = ir_cast(IR_I64, extreme_over(c->depth.loop->operands[end], block, 2, IR_MAX));
    }
    return (needed_steps){
        .by_some = {least[0], ir_select(may_hold(c->condition, block), most[1], c->whole_depth.lower)},
        .by_all = {most[0], c->is_seen_outside ? most[0] : least[1]}};
}

void trim_depth(const contraction *c, ir_list *list, ir_expr *const origins[2], ir_expr *const extents[2])
{
    span steps = steps_for(c, origins, extents).by_some;
    ir_assign(list, c->skipped,
              ir_div(ir_sub(steps.begin, c->whole_depth.lower), ir_like(steps.begin, SKIPPED_TOGETHER)));
    ir_assign(list, c->depth.count, ir_max(ir_sub(steps.end, c->depth.lower), ir_like(steps.end, 0)));
}
