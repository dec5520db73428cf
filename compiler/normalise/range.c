/* Intervals. They hold at every place, so an expression that was simplified with them can still be moved. */
#include "compiler/normalise/pass.h"

typedef __int128 wide;

/* No run lasts for more iterations of one loop. */
static const wide most_iterations = (wide)1 << 52;
static const norm_interval unbounded = {-((wide)1 << 100), (wide)1 << 100};

static wide least(wide a, wide b)
{
    return a < b ? a : b;
}

static wide greatest(wide a, wide b)
{
    return a > b ? a : b;
}

static norm_interval hull(norm_interval a, norm_interval b)
{
    return (norm_interval){least(a.low, b.low), greatest(a.high, b.high)};
}

static bool is_within(norm_interval a, norm_interval b)
{
    return a.low >= b.low && a.high <= b.high;
}

norm_interval norm_type_range(ir_type type)
{
    if (!ir_is_integer(type))
        return (norm_interval){0, 1};
    wide values = (wide)1 << (8 * ir_bytes(ir_element(type)));
    return ir_is_signed(type) ? (norm_interval){-values / 2, values / 2 - 1} : (norm_interval){0, values - 1};
}

static void remember(normaliser *n, ir_map *map, ir_expr *a, norm_interval range)
{
    norm_interval *kept = IR_NEW(n->module, norm_interval);
    *kept = range;
    ir_put(n->module, map, a, kept);
}

void norm_set_range(normaliser *n, ir_expr *var, norm_interval range)
{
    remember(n, &n->ranges, var, range);
}

void norm_set_counter_range(normaliser *n, const ir_stmt *loop)
{
    norm_interval lower = norm_range(n, loop->lower), upper = norm_range(n, loop->upper);
    wide last = least(upper.high - 1, lower.high + most_iterations);
    norm_set_range(n, loop->var, (norm_interval){lower.low, greatest(last, lower.low)});
}

void norm_forget_ranges(normaliser *n)
{
    n->ranges = n->range_memo = (ir_map){0};
    const norm_interval address = {0, (wide)1 << 60}, index = {0, INT32_MAX}, size = {1, INT32_MAX};
    IR_EACH (in, n->task->inputs)
        if (in.array)
            norm_set_range(n, in.value, address);
    const context_vars *context = n->task->context;
    for (int axis = 0; context && axis < 3; axis++) {
        norm_set_range(n, context->global_id[axis], index);
        norm_set_range(n, context->local_id[axis], index);
        norm_set_range(n, context->group_id[axis], index);
        norm_set_range(n, context->global_size[axis], size);
        norm_set_range(n, context->local_size[axis], size);
    }
}

static norm_interval product(norm_interval a, norm_interval b)
{
    wide corners[4];
    for (int i = 0; i < 4; i++)
        if (__builtin_mul_overflow(i & 1 ? a.low : a.high, i & 2 ? b.low : b.high, &corners[i]))
            return unbounded;
    return (norm_interval){least(least(corners[0], corners[1]), least(corners[2], corners[3])),
                           greatest(greatest(corners[0], corners[1]), greatest(corners[2], corners[3]))};
}

static norm_interval shift_range(ir_expr *a, norm_interval x, norm_interval y)
{
    if (y.low < 0 || y.high >= (wide)8 * ir_bytes(ir_element(a->type)))
        return a->op == IR_SHL ? unbounded : hull(x, (norm_interval){0, 0});
    unsigned fewest = (uint64_t)y.low % 64, most = (uint64_t)y.high % 64;
    if (a->op == IR_SHL)
        return product(x, (norm_interval){(wide)1 << fewest, (wide)1 << most});
    return hull((norm_interval){x.low >> fewest, x.high >> fewest},
                (norm_interval){x.low >> most, x.high >> most});
}

static norm_interval binary_range(ir_expr *a, norm_interval x, norm_interval y)
{
    switch (a->op) {
    case IR_ADD:
        return (norm_interval){x.low + y.low, x.high + y.high};
    case IR_SUB:
        return (norm_interval){x.low - y.high, x.high - y.low};
    case IR_MUL:
        return product(x, y);
    case IR_SHL:
    case IR_SHR:
        return shift_range(a, x, y);
    case IR_DIV:
        if (y.low <= 0)
            return y.low == 0 ? hull(x, (norm_interval){0, 0}) : unbounded;
        return hull((norm_interval){x.low / y.low, x.high / y.low},
                    (norm_interval){x.low / y.high, x.high / y.high});
    case IR_REM: {
        wide most = greatest(greatest(y.high, -y.low) - 1, 0);
        return (norm_interval){greatest(least(x.low, 0), -most), least(greatest(x.high, 0), most)};
    }
    case IR_AND:
        if (x.low < 0 && y.low < 0)
            return unbounded;
        return (norm_interval){0, x.low < 0 ? y.high : y.low < 0 ? x.high : least(x.high, y.high)};
    case IR_OR:
    case IR_XOR:
        return x.low < 0 || y.low < 0 ? unbounded : (norm_interval){0, x.high + y.high};
    case IR_MIN:
        return (norm_interval){least(x.low, y.low), least(x.high, y.high)};
    case IR_MAX:
        return (norm_interval){greatest(x.low, y.low), greatest(x.high, y.high)};
    default:
        return unbounded;
    }
}

bool norm_is_integer_cast(ir_expr *a)
{
    return a->op == IR_CAST && ir_is_integer(a->type) && ir_is_integer(a->operands[0]->type);
}

/* Before it wraps to its type. */
static norm_interval mathematical_range(normaliser *n, ir_expr *a)
{
    if (norm_is_integer_cast(a) || (a->op == IR_CAST && a->operands[0]->type == IR_BOOL))
        return norm_range(n, a->operands[0]);
    if (a->op == IR_SELECT)
        return hull(norm_range(n, a->operands[1]), norm_range(n, a->operands[2]));
    if (a->op == IR_NEG)
        return product(norm_range(n, a->operands[0]), (norm_interval){-1, -1});
    if (a->op == IR_POPCOUNT || a->op == IR_CLZ || a->op == IR_CTZ)
        return (norm_interval){0, 64};
    if (a->count == 2 && ir_is_integer(a->operands[0]->type))
        return binary_range(a, norm_range(n, a->operands[0]), norm_range(n, a->operands[1]));
    return unbounded;
}

bool norm_never_wraps(ir_type type)
{
    return type == IR_I32 || type == IR_I64;
}

static bool cannot_overflow(ir_expr *a)
{
    return norm_never_wraps(a->type) && ir_is_ring_operation(a);
}

norm_interval norm_range(normaliser *n, ir_expr *a)
{
    if (a->op == IR_CONST) {
        wide value = a->type == IR_U64 ? (wide)a->value.u : a->value.i;
        return (norm_interval){value, value};
    }
    const norm_interval *known = ir_get(a->op == IR_VAR ? &n->ranges : &n->range_memo, a);
    if (known)
        return *known;
    norm_interval all = norm_type_range(a->type);
    if (a->op == IR_VAR || !ir_is_integer(a->type))
        return all;
    norm_interval range = mathematical_range(n, a);
    if (cannot_overflow(a) && range.low <= all.high && range.high >= all.low)
        range = (norm_interval){greatest(range.low, all.low), least(range.high, all.high)};
    else if (!is_within(range, all))
        range = all;
    remember(n, &n->range_memo, a, range);
    return range;
}

bool norm_fits(normaliser *n, ir_expr *a, ir_type type)
{
    return is_within(norm_range(n, a), norm_type_range(type));
}

bool norm_is_tame(norm_interval range)
{
    return range.low > -NORM_TAME && range.high < NORM_TAME;
}

bool norm_is_exact(normaliser *n, ir_expr *a)
{
    return cannot_overflow(a) || is_within(mathematical_range(n, a), norm_type_range(a->type));
}

ir_expr *norm_narrow(normaliser *n, ir_expr *a)
{
    if (!norm_fits(n, a, IR_I32))
        return NULL;
    bool is_arithmetic = cannot_overflow(a) || a->op == IR_DIV || a->op == IR_MIN || a->op == IR_MAX;
    if (a->type == IR_I64 && is_arithmetic && a->count == 2) {
        ir_expr *x = norm_narrow(n, a->operands[0]), *y = norm_narrow(n, a->operands[1]);
        if (x && y)
            return ir_binary(a->op, x, y);
    }
    return ir_cast(IR_I32, a);
}
