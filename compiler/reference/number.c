#include "compiler/reference/number.h"

#include <float.h>

/* OpenCL allows a function up to 16 steps, and the host's own takes a few. */
enum {
    FUNCTION_STEPS = 32
};

typedef struct format {
    double epsilon, least, greatest;
} format;

static const format formats[] = {
    [IR_F16] = {0x1p-10, 0x1p-24, 65504},
    [IR_F32] = {FLT_EPSILON, FLT_TRUE_MIN, FLT_MAX},
    [IR_F64] = {DBL_EPSILON, DBL_TRUE_MIN, DBL_MAX},
};

/* What one rounding on each side can add, with room to spare. */
static double rounding(ir_type type, double magnitude)
{
    return magnitude > formats[type].greatest ? INFINITY
                                              : 2 * (formats[type].epsilon * magnitude + formats[type].least);
}

static double mass_of(const number *x)
{
    return x->mass ?: fabs(x->value.f);
}

static bool is_whole(const number *x)
{
    return !x->slack && fabs(x->value.f) < 0x1p62 && x->value.f == (double)(int64_t)x->value.f;
}

static bool holds_all_integers_to(ir_type type, double magnitude)
{
    return magnitude <= 2 / formats[type].epsilon;
}

static inline void bound_sum(ir_type type, const number *a, const number *b, liberties allowed, number *sum)
{
    sum->mass = mass_of(a) + mass_of(b);
    sum->slack = a->slack + b->slack;
    bool is_exact = is_whole(a) && is_whole(b) && holds_all_integers_to(type, sum->mass);
    if (sum->slack || (allowed.reorders && !is_exact))
        sum->slack += rounding(type, sum->mass);
}

static inline void bound_product(ir_type type, const number *a, const number *b, liberties allowed,
                                 number *product)
{
    double x = a->value.f, y = b->value.f, rounded = product->value.f;
    if (a->slack || b->slack || (allowed.reorders && fma(x, y, -rounded) != 0))
        product->slack =
            fabs(x) * b->slack + fabs(y) * a->slack + a->slack * b->slack + rounding(type, fabs(rounded));
}

/* By trying each operand at both ends of its interval. That is right for a monotonic function, and near
 * enough for a smooth one. */
static double spread(ir_expr *a, const number *const x[3], ir_value result)
{
    double total = 0;
    for (int i = 0; i < a->count; i++)
        for (int sign = -1; sign <= 1 && x[i]->slack; sign += 2) {
            ir_value moved[3] = {x[0]->value, x[1]->value, x[2]->value}, other = {0};
            moved[i].f += sign * x[i]->slack;
            ir_fold(a, moved, &other);
            if (other.u != result.u)
                total += ir_is_float(a->type) ? fabs(other.f - result.f) : INFINITY;
        }
    return total;
}

static bool is_rounded_exactly(ir_expr *a, liberties allowed)
{
    switch (a->op) {
    case IR_DIV:
    case IR_SQRT:
        return a->type == IR_F64 || !allowed.divides_roughly;
    case IR_LOGB:
    case IR_FLOOR:
    case IR_CEIL:
    case IR_TRUNC:
    case IR_ROUND:
    case IR_RINT:
    case IR_FMOD:
    case IR_REMAINDER:
    case IR_FDIM:
    case IR_COPYSIGN:
    case IR_NEXTAFTER:
        return true;
    default:
        return ir_ops[a->op].form != IR_MATH;
    }
}

/* Whether the ends of the operands' intervals may not tell what happens between them. */
static bool hides_a_jump(ir_expr *a, const number *const x[3])
{
    switch (a->op) {
    case IR_DIV:
        return x[1]->slack && x[1]->slack >= fabs(x[1]->value.f);
    case IR_POW:
    case IR_ATAN2:
        return x[0]->slack && x[0]->slack >= fabs(x[0]->value.f);
    case IR_COPYSIGN:
        return isnan(x[1]->value.f);
    case IR_FMOD:
    case IR_REMAINDER:
        return x[0]->slack + x[1]->slack > 0x1p-4 * fabs(x[1]->value.f);
    case IR_SIN:
    case IR_COS:
    case IR_TAN:
    case IR_TGAMMA:
    case IR_LGAMMA:
        return x[0]->slack > 0x1p-4;
    default:
        return false;
    }
}

static double function_slack(ir_expr *a, const number *const x[3], liberties allowed, ir_value result)
{
    double slack = hides_a_jump(a, x) ? INFINITY : spread(a, x, result);
    /* Nothing is promised of lgamma near its zeros. */
    double magnitude = fabs(result.f) + (a->op == IR_LGAMMA);
    return is_rounded_exactly(a, allowed) ? slack : slack + rounding(a->type, magnitude) * FUNCTION_STEPS / 2;
}

/* The operands and the result are finite. */
static void bound_float(ir_expr *a, const number *const x[3], liberties allowed, number *result)
{
    number product;
    switch (a->op) {
    case IR_ADD:
    case IR_SUB:
        bound_sum(a->type, x[0], x[1], allowed, result);
        break;
    case IR_MUL:
        bound_product(a->type, x[0], x[1], allowed, result);
        break;
    case IR_FMA:
        product = (number){.value.f = x[0]->value.f * x[1]->value.f};
        bound_product(a->type, x[0], x[1], allowed, &product);
        bound_sum(a->type, &product, x[2], allowed, result);
        break;
    case IR_NEG:
    case IR_FABS:
    case IR_FMIN:
    case IR_FMAX:
        result->slack = fmax(x[0]->slack, a->count > 1 ? x[1]->slack : 0);
        break;
    case IR_CAST:
        /* A sum may be narrowed after each term. */
        result->mass = x[0]->mass;
        if (x[0]->slack || (allowed.reorders && !holds_all_integers_to(a->type, x[0]->mass)))
            result->slack = x[0]->slack + rounding(a->type, mass_of(x[0]));
        break;
    default:
        result->slack = function_slack(a, x, allowed, result->value);
    }
}

/* Of an operation on floats. */
static void bound(ir_expr *a, const number *const x[3], double given_slack, liberties allowed, number *result)
{
    if (a->op == IR_BITCAST) {
        result->slack = given_slack || isnan(x[0]->value.f) ? INFINITY : 0;
    } else if (a->type == IR_BOOL) {
        double gap = fabs(x[0]->value.f - (a->count > 1 ? x[1]->value.f : 0));
        result->slack = given_slack && gap <= given_slack ? INFINITY : 0;
    } else if (!ir_is_float(a->type)) {
        result->slack = spread(a, x, result->value);
    } else if (isfinite(result->value.f)) {
        bound_float(a, x, allowed, result);
    } else {
        /* In another order, or fused, it might not have overflowed. */
        bool overflows = allowed.reorders && (a->op == IR_ADD || a->op == IR_SUB || a->op == IR_MUL) &&
                         isfinite(x[0]->value.f) && isfinite(x[1]->value.f);
        result->slack = given_slack || overflows ? INFINITY : 0;
    }
}

static number choose(ir_type type, const number *const x[3])
{
    number chosen = *x[x[0]->value.u ? 1 : 2];
    if (!x[0]->slack)
        return chosen;
    double gap = x[1]->value.u == x[2]->value.u ? 0
                 : ir_is_float(type)            ? fabs(x[1]->value.f - x[2]->value.f)
                                                : INFINITY;
    chosen.slack = isnan(gap) ? INFINITY : gap + fmax(x[1]->slack, x[2]->slack);
    return chosen;
}

/* Most of a run is sums and products, so they don't go through ir_fold. */
static bool compute_quickly(ir_expr *a, const number *const x[3], liberties allowed, number *result)
{
    if ((a->op != IR_ADD && a->op != IR_MUL) || !ir_is_float(a->type))
        return false;
    double exact = a->op == IR_ADD ? x[0]->value.f + x[1]->value.f : x[0]->value.f * x[1]->value.f;
    number r = {.value.f = a->type == IR_F32 ? (float)exact : exact};
    if (a->op == IR_ADD)
        bound_sum(a->type, x[0], x[1], allowed, &r);
    else
        bound_product(a->type, x[0], x[1], allowed, &r);
    if (!isfinite(r.value.f + r.slack))
        return false;
    number_copy(result, &r);
    return true;
}

bool number_compute(ir_expr *a, const number *const x[3], liberties allowed, number *result)
{
    if (a->op == IR_SELECT) {
        *result = choose(a->type, x);
        return true;
    }
    if (compute_quickly(a, x, allowed, result))
        return true;
    number r = {0};
    bool is_defined = ir_fold(a, (ir_value[]){x[0]->value, x[1]->value, x[2]->value}, &r.value);
    double given_slack = x[0]->slack + x[1]->slack + x[2]->slack;
    if (!is_defined || isinf(given_slack))
        r.slack = INFINITY;
    else if (ir_is_float(a->operands[0]->type))
        bound(a, x, given_slack, allowed, &r);
    if (isnan(r.slack))
        r.slack = INFINITY;
    number_copy(result, &r);
    return is_defined;
}

bool number_admits(ir_type type, number own, ir_value other)
{
    if (own.value.u == other.u || isinf(own.slack))
        return true;
    return ir_is_float(type) &&
           ((isnan(own.value.f) && isnan(other.f)) || fabs(own.value.f - other.f) <= own.slack);
}
