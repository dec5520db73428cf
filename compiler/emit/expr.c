/* Scalar expressions. Each means in C what ir_fold makes of it, and no operand is ever printed twice. */
#include <inttypes.h>
#include <math.h>

#include "compiler/emit/emitter.h"

static const char *enclosed(emitter *e, fragment a, bool needed)
{
    return needed ? emit_format(e, "(%s)", a.text) : a.text;
}

static fragment prefixed(emitter *e, const char *prefix, fragment a)
{
    bool would_decrement = *prefix == '-' && *a.text == '-';
    bool is_tight = a.op == IR_VAR || a.op == IR_NEG;
    return (fragment){emit_format(e, "%s%s", prefix, enclosed(e, a, !is_tight || would_decrement)), IR_NEG};
}

static fragment converted(emitter *e, ir_type type, fragment a)
{
    return prefixed(e, emit_format(e, "(%s)", emit_type(e, type)), a);
}

const char *emit_expr(emitter *e, ir_expr *a)
{
    return emit_fragment(e, a).text;
}

const char *emit_list(emitter *e, ir_expr *const *items, int count)
{
    ir_text text = {.module = e->module};
    for (int i = 0; i < count; i++)
        ir_text_format(&text, "%s%s", i ? ", " : "", emit_expr(e, items[i]));
    return ir_text_string(&text);
}

fragment emit_call(emitter *e, const char *name, ir_expr *const *arguments, int count)
{
    return (fragment){emit_format(e, "%s(%s)", name, emit_list(e, arguments, count)), IR_VAR};
}

const char *emit_helper_name(emitter *e, ir_expr *a)
{
    const char *type = emit_type_tag(e, a->type);
    if (a->op == IR_CAST || a->op == IR_BITCAST)
        return emit_format(e, "%s_%s_%s", emit_type_tag(e, a->operands[0]->type),
                           a->op == IR_CAST ? "to" : "as", type);
    return emit_format(e, "%s_%s",
                       a->op == IR_DIV   ? "div"
                       : a->op == IR_REM ? "rem"
                                         : ir_ops[a->op].text,
                       type);
}

/* $x in the body is the first operand's type. */
static fragment through_helper(emitter *e, ir_expr *a, const char *body)
{
    const char *name = emit_helper_name(e, a);
    if (emit_is_new(e, name))
        emit_define_for(e, a->type, name, a->operands, a->count,
                        emit_fill(e, body, a->type, emit_type(e, a->operands[0]->type)));
    return emit_call(e, name, a->operands, a->count);
}

/* Constants */

static fragment number(const char *text)
{
    return (fragment){text, *text == '-' ? IR_NEG : IR_VAR};
}

static fragment float_constant(emitter *e, ir_expr *a)
{
    double value = a->value.f;
    emit_type(e, a->type);
    if (a->type != IR_F16 && isfinite(value))
        return number(
            emit_format(e, "%s%s", ir_float_text(e->module, a->type, value), a->type == IR_F32 ? "f" : ""));
    uint64_t bits = 0;
    ir_value_write(a->type, a->value, &bits);
    const char *meaning = isfinite(value) ? ir_float_text(e->module, IR_F32, value)
                          : isnan(value)  ? "NaN"
                          : value < 0     ? "-infinity"
                                          : "infinity";
    const char *text = emit_format(e, "0x%" PRIx64 " /* %s */", bits, meaning);
    if (a->type == IR_F16)
        return number(text);
    return emit_fragment(
        e, ir_bitcast(a->type, emit_verbatim(e, ir_integer_type(ir_bytes(a->type), false), text)));
}

static fragment constant(emitter *e, ir_expr *a)
{
    if (ir_is_float(a->type))
        return float_constant(e, a);
    int bytes = ir_bytes(a->type);
    const char *suffix = bytes == 8 ? e->dialect->long_suffix : "";
    if (bytes >= 4 && !ir_is_signed(a->type))
        return number(emit_format(e, "%" PRIu64 "u%s", a->value.u, suffix));
    /* The literal without its minus sign would have a wider type, or none. */
    if (bytes >= 4 && a->value.i == ir_lowest(a->type).i)
        return number(emit_format(e, "(%" PRId64 "%s - 1)", a->value.i + 1, suffix));
    return number(emit_format(e, "%" PRId64 "%s", a->value.i, suffix));
}

/* Where C will widen an int by itself. */
static ir_expr *without_widening(ir_expr *a)
{
    if (a->type == IR_I64 && a->op == IR_CONST && a->value.i == (int32_t)a->value.i)
        return ir_cast(IR_I32, a);
    return a->type == IR_I64 && a->op == IR_CAST && a->operands[0]->type == IR_I32 ? a->operands[0] : a;
}

const char *emit_integer(emitter *e, ir_expr *a)
{
    return emit_expr(e, without_widening(a));
}

/* Operators */

static const char *operand_of(emitter *e, ir_op op, bool logical, fragment a, bool on_the_right)
{
    if (logical && ir_ops[a.op].form == IR_COMPARISON)
        return a.text;
    return enclosed(
        e, a, a.op == IR_SELECT || (ir_precedence(a.op) && ir_needs_parentheses(op, a.op, on_the_right)));
}

static fragment infix(emitter *e, ir_op op, bool logical, fragment left, fragment right)
{
    const char *symbol = !logical ? ir_ops[op].text : op == IR_AND ? "&&" : "||";
    return (fragment){emit_format(e, "%s %s %s", operand_of(e, op, logical, left, false), symbol,
                                  operand_of(e, op, logical, right, true)),
                      op};
}

fragment emit_operator(emitter *e, ir_expr *a)
{
    ir_op op = a->op;
    fragment left = emit_fragment(e, a->operands[0]);
    if (a->count == 1)
        return prefixed(e, a->type == IR_BOOL ? "!" : ir_ops[op].text, left);

    ir_expr *right = a->operands[1];
    if (op == IR_SHL || op == IR_SHR)
        right = lower_shift_distance(a);
    if (op == IR_ADD && right->op == IR_CONST && ir_is_signed(a->type) && right->value.i < 0 &&
        right->value.i != ir_lowest(a->type).i) {
        op = IR_SUB;
        right = ir_unary(IR_NEG, right);
    }
    /* Promoted to int, their product could overflow. */
    if (op == IR_MUL && a->type == IR_U16)
        left = converted(e, IR_U32, left);
    bool logical = a->type == IR_BOOL && (op == IR_AND || op == IR_OR);
    return infix(e, op, logical, left,
                 emit_fragment(e, right->op == IR_CONST ? without_widening(right) : right));
}

bool emit_division_may_trap(const emitter *e, ir_expr *a)
{
    return e->dialect->division_traps && division_may_overflow(a);
}

static fragment safe_division(emitter *e, ir_expr *a)
{
    ir_expr *formal = ir_binary(a->op, emit_formal(e, a->type, 0), emit_formal(e, a->type, 1));
    ir_expr *usual = emit_verbatim(e, a->type, emit_operator(e, formal).text);
    return through_helper(e, a, emit_format(e, "return %s;", emit_expr(e, lower_division(formal, usual))));
}

static fragment arithmetic(emitter *e, ir_expr *a)
{
    bool is_narrow = ir_is_integer(a->type) && ir_bytes(a->type) < 4;
    if (!is_narrow && emit_division_may_trap(e, a))
        return safe_division(e, a);
    fragment result = emit_operator(e, a);
    return is_narrow ? converted(e, a->type, result) : result;
}

static fragment selection(emitter *e, ir_expr *a)
{
    const char *parts[3];
    for (int i = 0; i < 3; i++) {
        fragment part = emit_fragment(e, a->operands[i]);
        parts[i] = enclosed(e, part, part.op == IR_SELECT && i < 2);
    }
    return (fragment){emit_format(e, "%s ? %s : %s", parts[0], parts[1], parts[2]), IR_SELECT};
}

/* Conversions */

static fragment double_to_half(emitter *e, ir_expr *a)
{
    if (e->dialect->f64_to_half)
        return through_helper(e, a, e->dialect->f64_to_half);
    ir_expr *half = ir_cast(IR_F16, lower_to_odd_float(emit_formal(e, IR_F64, 0)));
    return through_helper(e, a, emit_format(e, "return %s;", emit_expr(e, half)));
}

static fragment position(emitter *e, ir_type type, ir_expr *a)
{
    const char *template = e->dialect->positions[a->op - IR_GROUP_ID];
    return converted(e, type, (fragment){emit_fill(e, template, type, e->dialect->axes[a->value.i]), IR_VAR});
}

static bool is_position(const ir_expr *a)
{
    return a->op >= IR_GROUP_ID && a->op <= IR_GROUP_COUNT;
}

static fragment conversion(emitter *e, ir_expr *a)
{
    ir_expr *from = a->operands[0];
    if (e->dialect->nvidia_macro && ir_is_integer(a->type) && ir_is_integer(from->type) &&
        !is_position(from)) {
        /* The high bits of a value don't follow a counter. */
        bool halves = ir_bytes(a->type) == 4 && ir_bytes(from->type) == 8 && from->op != IR_SHR;
        if (halves || a->type == IR_I8 || a->type == IR_I16)
            return emit_hidden_narrowing(e, a);
    }
    if (from->type == IR_F16 && a->type == IR_F32)
        return through_helper(e, a, e->dialect->from_half);
    if (a->type == IR_F16 && ir_is_float(from->type))
        return from->type == IR_F32 ? through_helper(e, a, e->dialect->f32_to_half) : double_to_half(e, a);
    /* A float holds every half, and every integer that doesn't overflow one. */
    if (a->type == IR_F16 || from->type == IR_F16)
        return emit_fragment(e,
                             ir_cast(a->type, emit_verbatim(e, IR_F32, emit_expr(e, ir_cast(IR_F32, from)))));
    return is_position(from) ? position(e, a->type, from) : converted(e, a->type, emit_fragment(e, from));
}

fragment emit_fragment(emitter *e, ir_expr *a)
{
    if (a->op == IR_VAR)
        return (fragment){emit_var(e, a), IR_VAR};
    if (a->op == IR_SELECT && a->operands[0]->type == IR_BOOL)
        return selection(e, a);
    if (ir_lanes(a->type) > 1)
        return emit_vector(e, a);
    if (is_position(a))
        return position(e, a->type, a);
    if (e->dialect->operations[a->op])
        return through_helper(e, a, e->dialect->operations[a->op]);
    if (ir_ops[a->op].form == IR_MATH || a->op == IR_LDEXP)
        return emit_call(e, emit_fill(e, e->dialect->math, a->type, ir_ops[a->op].text), a->operands,
                         a->count);

    switch (a->op) {
    case IR_CONST:
        return constant(e, a);
    case IR_CAST:
        return conversion(e, a);
    case IR_BITCAST:
        return through_helper(e, a, "union { $x from; $T to; } bits = {a};\nreturn bits.to;");
    case IR_ANY:
    case IR_PICK:
        return emit_across_lanes(e, a);
    case IR_LANE:
        return emit_lane(e, a);
    case IR_MIN:
    case IR_MAX:
        if (e->dialect->nvidia_macro && ir_bytes(a->type) <= 4)
            return emit_hidden_extreme(e, a);
        if (e->dialect->has_min_max && ir_bytes(a->type) >= 4)
            return emit_call(e, ir_ops[a->op].text, a->operands, 2);
        return through_helper(e, a, a->op == IR_MIN ? "return b < a ? b : a;" : "return a < b ? b : a;");
    default:
        return arithmetic(e, a);
    }
}
