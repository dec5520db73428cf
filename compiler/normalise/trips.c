/* Works out how long a loop's condition holds. C lets us assume that signed arithmetic doesn't overflow, and
 * that a loop with no other way out ends. All else that the count relies on is proven, or left as a test. */
#include "compiler/normalise/loop.h"

enum {
    /* With a stride up to this, no run gets as far as NORM_TAME. */
    SMALL_STRIDE = 1 << 10
};

ir_expr *norm_at_start(const norm_loop *loop, ir_expr *a)
{
    ir_map starts = {0};
    IR_EACH (x, loop->inductions)
        ir_put(a->module, &starts, x.var, x.start);
    return norm_simplify(loop->n, ir_substitute(a, &starts));
}

/* What an integer gains in each iteration, as an i64; or NULL. If it `wraps`, that is modulo its type's size.
 */
static ir_expr *rate(const norm_loop *loop, ir_expr *a, bool *wraps)
{
    if (norm_is_invariant(loop, a))
        return ir_i64(a->module, 0);
    IR_EACH (x, loop->inductions)
        if (x.var == a) {
            *wraps |= x.wraps;
            return x.step;
        }
    ir_expr *const *x = a->operands;
    if (norm_is_integer_cast(a)) {
        bool inner_wraps = false, widens = ir_bytes(a->type) > ir_bytes(x[0]->type);
        ir_expr *inner = rate(loop, x[0], &inner_wraps);
        *wraps |= !widens || !norm_never_wraps(a->type);
        return widens && inner_wraps ? NULL : inner;
    }
    *wraps |= !norm_never_wraps(a->type);
    if (a->op == IR_ADD || a->op == IR_SUB) {
        ir_expr *first = rate(loop, x[0], wraps), *second = first ? rate(loop, x[1], wraps) : NULL;
        return second ? ir_binary(a->op, first, second) : NULL;
    }
    ir_expr *factor = NULL;
    int at = a->op == IR_MUL && norm_is_invariant(loop, x[0]);
    if (a->op == IR_NEG)
        factor = ir_i64(a->module, -1);
    else if (a->op == IR_SHL && x[1]->op == IR_CONST && x[1]->value.u < 31)
        factor = ir_i64(a->module, (int64_t)1 << x[1]->value.i);
    else if (a->op == IR_MUL && norm_is_invariant(loop, x[!at]))
        factor = ir_cast(IR_I64, x[!at]);
    ir_expr *inner = factor ? rate(loop, x[at], wraps) : NULL;
    *wraps |= a->op == IR_SHL;
    return inner ? ir_mul(inner, factor) : NULL;
}

/* The loop runs while `low`, which gains `stride` on `high` in each iteration, is below it. */
typedef struct chase {
    ir_expr *low, *high; /* at the start */
    bool is_inclusive;
    ir_expr *stride;
} chase;

static void require(norm_trips *trips, ir_expr *condition)
{
    trips->is_valid = ir_and(trips->is_valid, condition);
}

static bool has_small_stride(const norm_loop *loop, chase c)
{
    return norm_range(loop->n, c.stride).high <= SMALL_STRIDE;
}

/* The i64 distance to cover, or up to 0 if there is none. It stops at NORM_TAME. */
static ir_expr *distance(const norm_loop *loop, chase c, norm_trips *trips)
{
    normaliser *n = loop->n;
    norm_linear gap = norm_difference(n, c.high, c.low);
    norm_add_linear(n, &gap, ir_i64(n->module, c.is_inclusive), 1);
    /* With one term, only a loop that never ends could overflow it. */
    bool is_plain = norm_is_one_safe_term(n, &gap, c.high, c.low) && gap.constant >= 0 &&
                    norm_never_wraps(c.low->type) && !loop->has_other_exits && has_small_stride(loop, c);
    if (is_plain || norm_is_tame(norm_linear_range(n, &gap)))
        return norm_linear_expr(n, &gap);
    ir_expr *whole = ir_sub(ir_cast(IR_U64, ir_max(c.high, c.low)), ir_cast(IR_U64, c.low));
    ir_expr *limit = ir_like(whole, NORM_TAME - 2), *limited = ir_cast(IR_I64, ir_min(whole, limit));
    if (!has_small_stride(loop, c))
        require(trips, ir_le(whole, limit));
    return c.is_inclusive ? ir_select(ir_le(c.low, c.high), ir_plus(limited, 1), ir_like(limited, 0))
                          : limited;
}

static void count_strides(const norm_loop *loop, chase c, norm_trips *trips)
{
    normaliser *n = loop->n;
    ir_expr *length = norm_simplify(n, distance(loop, c, trips));
    ir_expr *stride = norm_simplify(n, ir_max(c.stride, ir_like(c.stride, 1)));
    require(trips, ir_lt(stride, ir_like(stride, NORM_TAME)));
    norm_linear sum = {0};
    norm_add_linear(n, &sum, length, 1);
    int64_t by = stride->op == IR_CONST ? stride->value.i : 0;
    if (by && norm_linear_stride(&sum) % by == 0 && sum.constant % by == 0)
        trips->upper = ir_div(length, stride);
    else
        trips->upper = ir_div(ir_add(length, ir_plus(stride, -1)), stride);
    /* This changes no count, but shows that the counter needs no more bits than the length does. */
    if (!by)
        trips->upper = ir_min(trips->upper, length);
}

/* A counter that goes up by 1 keeps the bounds that it was given. */
static bool keeps_bounds(const norm_loop *loop, ir_expr *moving, chase c, norm_trips *trips)
{
    normaliser *n = loop->n;
    if (norm_is_integer_cast(moving))
        moving = moving->operands[0];
    if (moving->op != IR_VAR || !ir_equals(c.stride, 1))
        return false;
    ir_expr *high = c.high;
    if (high->type == IR_U64) {
        if (norm_range(n, c.low).high > NORM_TAME)
            return false;
        high = ir_min(high, ir_like(high, NORM_TAME + NORM_TAME / 2));
    }
    bool stays_signed = norm_never_wraps(high->type) && high->type == moving->type && !loop->has_other_exits;
    if (c.is_inclusive && !stays_signed && norm_range(n, high).high >= INT64_MAX)
        return false;
    trips->lower = ir_cast(IR_I64, c.low);
    trips->upper = ir_cast(IR_I64, ir_plus(stays_signed ? high : ir_cast(IR_I64, high), c.is_inclusive));
    return true;
}

static bool is_power_of_two(ir_expr *a)
{
    return a->op == IR_CONST && a->value.i > 0 && !(a->value.i & (a->value.i - 1));
}

static bool count_signed(const norm_loop *loop, ir_expr *test, ir_expr *stride, norm_trips *trips)
{
    bool is_reversed = test->op == IR_NE && norm_range(loop->n, stride).high < 0;
    ir_expr *low = test->operands[is_reversed], *high = test->operands[!is_reversed];
    chase c = {norm_at_start(loop, low), norm_at_start(loop, high), test->op == IR_LE,
               is_reversed ? ir_unary(IR_NEG, stride) : stride};
    norm_interval strides = norm_range(loop->n, c.stride);
    /* A loop that moves the wrong way, or misses an exact bound, needs another way out. */
    if (strides.high <= 0 || (strides.low <= 0 && (loop->has_other_exits || test->op == IR_NE)))
        return false;
    if (test->op == IR_NE && loop->has_other_exits) {
        if (!ir_equals(c.stride, 1))
            return false;
        require(trips, ir_le(c.low, c.high));
    }
    if (!norm_is_invariant(loop, high) || !keeps_bounds(loop, low, c, trips))
        count_strides(loop, c, trips);
    return true;
}

static bool count_to_equality(const norm_loop *loop, ir_expr *moving, chase c, norm_trips *trips)
{
    bool is_certain = ir_equals(c.stride, 1) && moving->type == c.low->type;
    if (!is_power_of_two(c.stride) || (!is_certain && loop->has_other_exits))
        return false;
    ir_type modular = ir_integer_type(ir_bytes(moving->type), false);
    c.high = ir_sub(ir_cast(modular, c.high), ir_cast(modular, c.low));
    c.low = ir_like(c.high, 0);
    count_strides(loop, c, trips);
    return true;
}

/* That the first value which fails the test is still within the counter's type. */
static void require_no_wrap(const norm_loop *loop, ir_type type, chase c, bool goes_up, norm_trips *trips)
{
    /* After wrapping it would only repeat its values, or would take too long to get there. */
    if ((is_power_of_two(c.stride) && !loop->has_other_exits) ||
        (type == IR_U64 && goes_up && c.stride->op == IR_CONST && has_small_stride(loop, c) &&
         norm_range(loop->n, c.low).high <= INT64_MAX))
        return;
    ir_module *module = loop->n->module;
    ir_type compared = c.low->type;
    ir_expr *edge = ir_cast(compared, ir_const(module, type, goes_up ? ir_highest(type) : ir_lowest(type)));
    ir_expr *overshoot = ir_cast(compared, ir_plus(c.stride, c.is_inclusive - 1));
    require(trips, ir_lt(ir_like(c.stride, 0), c.stride));
    if (type != IR_U64)
        require(trips, ir_le(c.stride, ir_i64(module, ir_highest(type).i)));
    require(trips, goes_up ? ir_le(c.high, ir_sub(edge, overshoot)) : ir_le(ir_add(edge, overshoot), c.low));
}

static bool count_wrapping(const norm_loop *loop, ir_expr *test, norm_trips *trips)
{
    int at = norm_is_invariant(loop, test->operands[0]);
    ir_expr *bound = test->operands[!at], *moving = test->operands[at];
    if (ir_is_widening(moving))
        moving = moving->operands[0];
    bool wraps = false;
    ir_expr *step = norm_is_invariant(loop, bound) ? rate(loop, moving, &wraps) : NULL;
    if (!step)
        return false;
    if (step->op == IR_CONST)
        step = ir_cast(IR_I64, ir_cast(ir_integer_type(ir_bytes(moving->type), true), step));
    ir_expr *start = norm_at_start(loop, test->operands[at]);
    /* for (unsigned i = n - 1; i < n; i--) */
    if (test->op == IR_LT && !at && ir_equals(step, -1) && moving->type == bound->type &&
        !ir_is_signed(bound->type)) {
        count_strides(loop, (chase){ir_like(start, 0), start, true, ir_like(step, 1)}, trips);
        trips->upper = ir_select(ir_lt(start, bound), trips->upper, ir_like(step, 0));
        return true;
    }
    bool goes_up = test->op == IR_NE ? norm_range(loop->n, step).high > 0 : !at;
    chase c = {goes_up ? start : bound, goes_up ? bound : start, test->op == IR_LE,
               goes_up ? step : ir_cast(IR_I64, ir_unary(IR_NEG, ir_cast(IR_U64, step)))};
    c.stride = norm_simplify(loop->n, c.stride);
    if (norm_range(loop->n, c.stride).high <= 0)
        return false;
    if (test->op == IR_NE)
        return count_to_equality(loop, moving, c, trips);
    require_no_wrap(loop, moving->type, c, goes_up, trips);
    if (!goes_up || !keeps_bounds(loop, test->operands[at], c, trips))
        count_strides(loop, c, trips);
    return true;
}

bool norm_count_trips(const norm_loop *loop, ir_expr *test, norm_trips *trips)
{
    normaliser *n = loop->n;
    if ((test->op != IR_LT && test->op != IR_LE && test->op != IR_NE) ||
        !ir_is_integer(test->operands[0]->type) || norm_is_invariant(loop, test))
        return false;
    *trips = (norm_trips){.lower = ir_i64(n->module, 0), .is_valid = ir_bool(n->module, true)};
    bool wraps = !norm_never_wraps(test->operands[0]->type);
    ir_expr *left = rate(loop, test->operands[0], &wraps), *right = rate(loop, test->operands[1], &wraps);
    if (left && right && !wraps ? !count_signed(loop, test, norm_simplify(n, ir_sub(left, right)), trips)
                                : !count_wrapping(loop, test, trips))
        return false;
    trips->lower = norm_simplify(n, trips->lower);
    trips->upper = norm_simplify(n, trips->upper);
    trips->is_valid = norm_simplify(n, trips->is_valid);
    return !ir_equals(trips->is_valid, false);
}

static bool start_from_zero(normaliser *n, norm_trips *trips)
{
    norm_linear length = norm_difference(n, trips->upper, trips->lower);
    if (ir_equals(trips->lower, 0))
        return true;
    if (!norm_is_tame(norm_linear_range(n, &length)))
        return false;
    trips->lower = ir_i64(n->module, 0);
    trips->upper = norm_linear_expr(n, &length);
    return true;
}

bool norm_merge_trips(normaliser *n, norm_trips *trips, norm_trips other)
{
    if (trips->lower != other.lower && !(start_from_zero(n, &other) && start_from_zero(n, trips)))
        return false;
    trips->upper = norm_simplify(n, ir_min(trips->upper, other.upper));
    require(trips, other.is_valid);
    return true;
}
