#include "compiler/schedule/axis.h"

#include "compiler/analysis/polynomial.h"
#include "compiler/schedule/elements.h"

/* At most how many bits its magnitude has, if no step of it wraps. */
static int magnitude_bits(ir_expr *a)
{
    if (a->op == IR_CONST)
        return 63 - __builtin_clrsbll(a->value.i);
    if (!ir_is_ring_operation(a))
        return ir_is_widening(a) ? 32 : 63;
    int left = magnitude_bits(a->operands[0]), right = magnitude_bits(a->operands[a->count - 1]);
    return a->op == IR_MUL ? left + right : (left > right ? left : right) + 1;
}

bool may_trips_overflow(const ir_stmt *loop)
{
    return loop->var->type == IR_I64 && !ir_equals(loop->lower, 0) &&
           magnitude_bits(poly_simplify(ir_trips(loop))) > 63;
}

axis axis_of(ir_stmt *loop)
{
    ir_expr *lower = ir_cast(IR_I64, loop->lower);
    ir_expr *count = may_trips_overflow(loop) ? ir_sub(ir_max(loop->upper, lower), lower)
                                              : ir_max(ir_trips(loop), ir_like(lower, 0));
    return (axis){loop, loop->var, lower, count};
}

ir_expr *axis_upper(const axis *a)
{
    return ir_add(a->lower, a->count);
}

axis axis_of_tiles(const axis *a, const char *name, ir_expr *extent)
{
    return (axis){.counter = ir_var(extent->module, IR_I64, name),
                  .lower = ir_like(extent, 0),
                  .count = divide_up(a->count, extent)};
}

/* Whether `a` only rises, or only falls, with the counter. */
static bool is_monotone(ir_expr *a, ir_expr *counter)
{
    if (a == counter || !ir_uses(a, counter))
        return true;
    bool in_first = ir_uses(a->operands[0], counter);
    if (!ir_is_signed(a->type) || (a->count == 2 && in_first && ir_uses(a->operands[1], counter)))
        return false;
    bool widens = ir_is_widening(a) && ir_is_signed(a->operands[0]->type);
    bool keeps_order = widens || ir_is_ring_operation(a) || a->op == IR_MIN || a->op == IR_MAX ||
                       (a->op == IR_DIV && in_first);
    return keeps_order && is_monotone(a->operands[!in_first], counter);
}

ir_expr *extreme_over(ir_expr *a, const axis *axes, int count, ir_op op)
{
    ir_expr *original = a;
    for (const axis *x = axes; x < axes + count; x++) {
        if (!ir_uses(original, x->counter))
            continue;
        if (!is_monotone(original, x->counter))
            return NULL;
        ir_expr *first = ir_cast(x->counter->type, x->lower),
                *last = ir_cast(x->counter->type, ir_plus(axis_upper(x), -1));
        a = ir_binary(op, ir_replace(a, x->counter, first), ir_replace(a, x->counter, last));
    }
    return a;
}

void locate_point(ir_list *list, ir_expr *index, const axis *axes, int count)
{
    for (int i = count - 1; i >= 0; i--) {
        ir_expr *extent = ir_cast(index->type, axes[i].count), *step = i ? ir_rem(index, extent) : index;
        ir_assign(list, axes[i].counter,
                  ir_cast(axes[i].counter->type, ir_add(axes[i].lower, ir_cast(IR_I64, step))));
        if (i)
            index = ir_let(list, "outer", ir_div(index, extent));
    }
}

void bind_counter(ir_map *replacements, ir_expr *counter, ir_expr *value)
{
    ir_put(counter->module, replacements, counter, ir_cast(counter->type, value));
    ir_put(counter->module, replacements, ir_cast(IR_I64, counter), value);
}

ir_map *with_counter(ir_expr *counter, ir_expr *value)
{
    ir_map *replacements = IR_NEW(counter->module, ir_map);
    bind_counter(replacements, counter, value);
    return replacements;
}

double traffic(ir_list list, ir_expr *counter)
{
    enum {
        NEAR_BYTES = 16,
        FAR = 8,
        TRIPS = 16
    };
    double lines = 0;
    IR_EACH (stmt, list) {
        if (ir_is_access(stmt) && ir_uses(stmt->offset, counter)) {
            ir_expr *stride = poly_fixed_stride(stmt->offset, counter);
            bool is_near = stride && stride->value.i >= -NEAR_BYTES && stride->value.i <= NEAR_BYTES;
            lines += (is_near ? 1 : FAR) * (ir_writes_memory(stmt) ? 2 : 1);
        }
        /* A window moves with the counter that its bounds follow. */
        if (stmt->kind == IR_FOR && ir_uses(stmt->lower, counter) && ir_uses(stmt->upper, counter))
            lines += traffic(stmt->body, stmt->var) * TRIPS;
        lines +=
            traffic(stmt->body, counter) * (ir_is_loop(stmt) ? TRIPS : 1) + traffic(stmt->otherwise, counter);
    }
    return lines;
}
