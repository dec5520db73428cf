/* Finds arrays whose written footprint has no gaps, so that their old content need not reach the device. */
#include "compiler/analysis/model.h"
#include "compiler/analysis/polynomial.h"

enum {
    MAX_AXES = 6,
    MAX_COVERS = 64
};

typedef struct axis {
    ir_expr *stride, *count;
} axis;

/* If `condition` holds, `bytes` are certain to be stored at `offset` plus each point of the axes' lattice. */
typedef struct cover {
    ir_array *array;
    ir_expr *condition, *offset;
    int64_t bytes;
    axis axes[MAX_AXES];
    int axis_count;
} cover;
typedef IR_VECTOR(cover) covers;

static bool is_same_lattice(const cover *a, const cover *b)
{
    bool same = a->array == b->array && a->condition == b->condition && a->axis_count == b->axis_count;
    for (int i = 0; same && i < a->axis_count; i++)
        same = a->axes[i].stride == b->axes[i].stride && a->axes[i].count == b->axes[i].count;
    return same;
}

/* Joins it with its neighbours, such as the other fields of a struct. */
static void add_cover(covers *all, cover c)
{
    for (int i = 0; i < all->count; i++) {
        cover *other = &all->items[i];
        ir_expr *gap = is_same_lattice(other, &c) ? poly_simplify(ir_sub(c.offset, other->offset)) : NULL;
        if (!gap || gap->op != IR_CONST || gap->value.i > other->bytes || gap->value.i < -c.bytes)
            continue;
        int64_t begin = gap->value.i < 0 ? gap->value.i : 0;
        int64_t end = gap->value.i + c.bytes > other->bytes ? gap->value.i + c.bytes : other->bytes;
        c.offset = poly_simplify(ir_plus(other->offset, begin));
        c.bytes = end - begin;
        *other = all->items[--all->count];
        i = -1;
    }
    if (all->count < MAX_COVERS)
        IR_PUSH(c.offset->module, all, c);
}

static covers covers_of(const precondition *known, ir_list list);

static void add_loop(const precondition *known, ir_stmt *loop, covers *all)
{
    if (!is_known(known, loop->lower) || !is_known(known, loop->upper) || ir_escapes(loop->body).count)
        return;
    ir_expr *lower = ir_cast(IR_I64, loop->lower), *count = ir_sub(ir_cast(IR_I64, loop->upper), lower);
    IR_EACH (c, covers_of(known, loop->body)) {
        ir_expr *stride = poly_stride(c.offset, loop->var);
        if (!stride || !is_known(known, stride) || c.axis_count == MAX_AXES)
            continue;
        c.condition = ir_and(c.condition, ir_lt(loop->lower, loop->upper));
        c.offset = poly_simplify(ir_replace(c.offset, ir_cast(IR_I64, loop->var), lower));
        c.axes[c.axis_count++] = (axis){stride, count};
        add_cover(all, c);
    }
}

static void add_branches(const precondition *known, ir_stmt *branch, covers *all)
{
    covers taken = covers_of(known, branch->body), otherwise = covers_of(known, branch->otherwise);
    IR_EACH (a, taken)
        IR_EACH (b, otherwise)
            if (is_same_lattice(&a, &b) && a.offset == b.offset)
                add_cover(all, a.bytes < b.bytes ? a : b);
    for (int side = 0; side < 2 && is_known(known, branch->condition); side++) {
        IR_EACH (c, side ? otherwise : taken) {
            c.condition = ir_and(c.condition, side ? ir_not(branch->condition) : branch->condition);
            add_cover(all, c);
        }
    }
}

static covers covers_of(const precondition *known, ir_list list)
{
    covers all = {0};
    IR_EACH (stmt, list) {
        if (stmt->kind == IR_STORE && stmt->array->space == IR_GLOBAL) {
            add_cover(&all, (cover){.array = stmt->array,
                                    .condition = ir_bool(stmt->module, true),
                                    .offset = poly_simplify(stmt->offset),
                                    .bytes = ir_bytes(stmt->value->type)});
        } else if (stmt->kind == IR_FOR) {
            add_loop(known, stmt, &all);
        } else if (stmt->kind == IR_IF) {
            add_branches(known, stmt, &all);
        } else if (stmt->kind == IR_BLOCK) {
            IR_EACH (c, covers_of(known, stmt->body))
                add_cover(&all, c);
        }
        if (ir_escapes(ir_only(stmt)).count)
            break;
    }
    return all;
}

static ir_expr *magnitude(ir_expr *a)
{
    return ir_max(a, ir_unary(IR_NEG, a));
}

/* From the smallest stride up, each axis must step no further than what the earlier ones cover. */
static ir_expr *fills(const precondition *known, cover c, span whole)
{
    ir_expr *begin = c.offset, *bytes = ir_like(begin, c.bytes), *is_dense = c.condition;
    while (c.axis_count) {
        axis *next = &c.axes[0];
        for (int i = 1; i < c.axis_count; i++)
            if (glance(known, magnitude(c.axes[i].stride)) < glance(known, magnitude(next->stride)))
                next = &c.axes[i];
        ir_expr *steps = ir_plus(next->count, -1), *reach = ir_mul(next->stride, steps);
        is_dense =
            ir_and(is_dense, ir_or(ir_le(magnitude(next->stride), bytes), ir_eq(steps, ir_like(steps, 0))));
        begin = ir_add(begin, ir_min(reach, ir_like(reach, 0)));
        bytes = ir_add(bytes, magnitude(reach));
        *next = c.axes[--c.axis_count];
    }
    return ir_and(is_dense, ir_and(ir_le(begin, whole.begin), ir_le(whole.end, ir_add(begin, bytes))));
}

void find_overwrites(model *m)
{
    const precondition *known = m->world.known;
    IR_EACH (c, covers_of(known, m->task->function->body)) {
        array_facts *facts = facts_of_array(m, c.array);
        ir_expr *is_filled = is_known(known, c.offset) ? fills(known, c, facts->written) : NULL;
        if (is_filled && is_known(known, is_filled))
            facts->overwritten = ir_or(facts->overwritten, is_filled);
    }
}
