/* Vector expressions.
 *
 * On a CPU they use the dialect's vector operators, and a vector of bools is a mask: integers with all bits
 * set or none, as wide as the values that were compared. A GPU only moves vectors, and computes lane by lane.
 */
#include "compiler/emit/emitter.h"

static bool has_operators(const emitter *e)
{
    return e->dialect->convert && !e->target->gpu_schedules;
}

static bool is_bools(ir_type type)
{
    return ir_element(type) == IR_BOOL && ir_lanes(type) > 1;
}

static ir_type integers_like(ir_type type, bool is_signed)
{
    return ir_vector_of(ir_integer_type(ir_bytes(ir_element(type)), is_signed), ir_lanes(type));
}

static fragment filled(emitter *e, const char *template, ir_type type, const char *argument)
{
    return (fragment){emit_fill(e, template, type, argument), IR_VAR};
}

static ir_expr *stand_in(emitter *e, ir_type type, fragment a)
{
    return emit_verbatim(e, type, a.op == IR_VAR ? a.text : emit_format(e, "(%s)", a.text));
}

static fragment packed_lanes(emitter *e, ir_expr *a)
{
    ir_text lanes = {.module = e->module};
    ir_type element = ir_element(a->type);
    for (int i = 0; i < ir_lanes(a->type); i++) {
        /* C++ refuses to narrow an int between braces. */
        const char *template = ir_bytes(element) < 4 ? "($T)($x)" : "$x";
        ir_text_format(&lanes, "%s%s", i ? ", " : "",
                       emit_fill(e, template, element, emit_expr(e, ir_lane(a, i))));
    }
    return filled(e, e->dialect->pack, a->type, ir_text_string(&lanes));
}

/* Calls a function whose result `spell` gives, from the same operation on its parameters. */
static fragment through_helper(emitter *e, ir_expr *a, fragment spell(emitter *, ir_expr *))
{
    const char *name = emit_helper_name(e, a);
    if (emit_is_new(e, name)) {
        ir_expr *formals[3];
        for (int i = 0; i < a->count; i++)
            formals[i] = emit_formal(e, a->operands[i]->type, i);
        const char *body = emit_format(e, "return %s;", spell(e, ir_rebuild(a, formals)).text);
        emit_define_for(e, a->type, name, a->operands, a->count, body);
    }
    return emit_call(e, name, a->operands, a->count);
}

/* Masks */

/* So few lanes are most likely those of 64-bit values. */
static ir_type usual_mask_type(const emitter *e, int lanes)
{
    return ir_vector_of(8 * lanes == (int)e->target->vector_bytes ? IR_I64 : IR_I32, lanes);
}

static ir_type natural_mask_type(emitter *e, ir_expr *a)
{
    if (a->op == IR_VAR)
        return emit_held_type(e, a);
    if (a->op == IR_SPLAT || a->op == IR_PACK)
        return usual_mask_type(e, ir_lanes(a->type));
    ir_expr *last = a->operands[a->count - 1];
    return is_bools(last->type) ? natural_mask_type(e, last) : integers_like(last->type, true);
}

ir_type emit_held_type(emitter *e, ir_expr *var)
{
    if (!is_bools(var->type))
        return var->type;
    if (!ir_get(&e->kernel.mask_types, var)) {
        ir_type type = has_operators(e) ? usual_mask_type(e, ir_lanes(var->type))
                                        : ir_vector_of(IR_I8, ir_lanes(var->type));
        ir_put(e->module, &e->kernel.mask_types, var, ir_int(e->module, type, 0));
    }
    return ((ir_expr *)ir_get(&e->kernel.mask_types, var))->type;
}

static ir_expr *mask_of(emitter *e, ir_expr *a, ir_type type)
{
    ir_expr *const *x = a->operands;
    if (a->op == IR_VAR)
        return ir_cast(type, emit_verbatim(e, emit_held_type(e, a), emit_var(e, a)));
    if (a->op == IR_SPLAT || a->op == IR_PACK || !has_operators(e)) {
        ir_expr *lanes[IR_MAX_LANES];
        for (int i = 0; i < ir_lanes(type); i++)
            lanes[i] = ir_unary(IR_NEG, ir_cast(ir_element(type), ir_lane(a, i)));
        return ir_pack(lanes, ir_lanes(type));
    }
    if (a->op == IR_CAST)
        return mask_of(e, ir_cast(IR_BOOL, ir_cast(IR_F32, x[0])), type);
    if (a->op == IR_SELECT)
        return ir_select(x[0], mask_of(e, x[1], type), mask_of(e, x[2], type));
    if (!is_bools(x[0]->type)) {
        ir_type natural = integers_like(x[0]->type, true);
        return ir_cast(type, stand_in(e, natural,
                                      filled(e, e->dialect->reinterpret, natural, emit_operator(e, a).text)));
    }

    ir_expr *left = mask_of(e, x[0], type);
    if (a->op == IR_NOT)
        return ir_not(left);
    ir_expr *right = mask_of(e, x[1], type);
    switch (a->op) {
    case IR_EQ:
        return ir_binary(IR_XOR, ir_not(left), right);
    case IR_NE:
        return ir_binary(IR_XOR, left, right);
    case IR_LT:
        return ir_and(ir_not(left), right);
    case IR_LE:
        return ir_or(ir_not(left), right);
    default:
        return ir_binary(a->op, left, right);
    }
}

ir_expr *emit_mask(emitter *e, ir_expr *a, ir_type element)
{
    return mask_of(e, a,
                   element == IR_VOID ? natural_mask_type(e, a) : ir_vector_of(element, ir_lanes(a->type)));
}

ir_expr *emit_held_value(emitter *e, ir_expr *var, ir_expr *value)
{
    if (!is_bools(var->type))
        return value;
    if (has_operators(e)) {
        ir_type natural = natural_mask_type(e, value);
        if (!ir_get(&e->kernel.mask_types, var))
            ir_put(e->module, &e->kernel.mask_types, var, ir_int(e->module, natural, 0));
    }
    return mask_of(e, value, emit_held_type(e, var));
}

ir_expr *emit_to_memory(ir_expr *value)
{
    return is_bools(value->type) ? ir_cast(IR_U8, value) : value;
}

ir_expr *emit_from_memory(ir_type type, ir_expr *bytes)
{
    return ir_element(type) == IR_BOOL ? ir_cast(type, bytes) : bytes;
}

static fragment blend(emitter *e, ir_expr *condition, ir_expr *a, ir_expr *b)
{
    ir_type type = a->type, bits = integers_like(type, true);
    ir_expr *arguments[] = {mask_of(e, condition, bits), a, b};
    const char *name = emit_format(e, "select_%s", emit_type_tag(e, type));
    if (emit_is_new(e, name)) {
        ir_expr *mask = emit_formal(e, bits, 0);
        ir_expr *chosen = ir_or(ir_and(mask, ir_bitcast(bits, emit_formal(e, type, 1))),
                                ir_and(ir_not(mask), ir_bitcast(bits, emit_formal(e, type, 2))));
        emit_define_for(e, type, name, arguments, 3,
                        emit_format(e, "return %s;", emit_expr(e, ir_bitcast(type, chosen))));
    }
    return emit_call(e, name, arguments, 3);
}

/* Operations */

static fragment extremum(emitter *e, ir_expr *a)
{
    ir_expr *x = a->operands[0], *y = a->operands[1];
    ir_expr *first_wins = a->op == IR_MIN || a->op == IR_FMIN ? ir_lt(x, y) : ir_lt(y, x);
    return blend(e, ir_is_float(a->type) ? ir_or(first_wins, ir_ne(y, y)) : first_wins, x, y);
}

static fragment magnitude(emitter *e, ir_expr *a)
{
    ir_type bits = integers_like(a->type, true);
    ir_expr *all_but_sign = ir_const(e->module, bits, ir_highest(ir_element(bits)));
    return emit_fragment(e, ir_bitcast(a->type, ir_and(ir_bitcast(bits, a->operands[0]), all_but_sign)));
}

/* A type that gcc needs a conversion to pass through, if it is not to go lane by lane; or IR_VOID. */
static ir_type conversion_step(ir_type from, ir_type to)
{
    int from_bytes = ir_bytes(from), to_bytes = ir_bytes(to);
    if (ir_is_float(from) || ir_is_float(to))
        return from_bytes < 4 || to_bytes < 4 ? IR_I32 : IR_VOID;
    return from_bytes > 2 * to_bytes ? ir_integer_type(2 * to_bytes, false) : IR_VOID;
}

static fragment conversion(emitter *e, ir_expr *a)
{
    ir_expr *from = a->operands[0];
    if (is_bools(from->type))
        return emit_fragment(
            e, ir_cast(a->type, ir_unary(IR_NEG, mask_of(e, from, natural_mask_type(e, from)))));
    if (ir_element(a->type) == IR_F16 || ir_element(from->type) == IR_F16)
        return through_helper(e, a, packed_lanes);
    if (e->target->dialect != JIT_HOST_C)
        return filled(e, e->dialect->convert, a->type, emit_expr(e, from));
    ir_type step = conversion_step(ir_element(from->type), ir_element(a->type));
    if (step)
        from = emit_verbatim(e, ir_vector_of(step, ir_lanes(a->type)), emit_expr(e, ir_cast(step, from)));
    /* Only this spelling of a widening becomes one instruction. */
    if (ir_bytes(a->type) > ir_bytes(from->type) && ir_bytes(a->type) <= (int)e->target->vector_bytes)
        return through_helper(e, ir_cast(a->type, from), packed_lanes);
    return filled(e, e->dialect->convert, a->type, emit_expr(e, from));
}

/* No processor divides vectors of integers, but the quotient of two doubles that hold them rounds to no other
 * whole number. */
static fragment through_doubles(emitter *e, ir_expr *a)
{
    ir_expr *x = a->operands[0], *y = a->operands[1];
    ir_expr *quotient = ir_cast(a->type, ir_div(ir_cast(IR_F64, x), ir_cast(IR_F64, y)));
    return emit_fragment(e, a->op == IR_DIV ? quotient : ir_sub(x, ir_mul(quotient, y)));
}

static bool suits_doubles(const emitter *e, ir_expr *a)
{
    ir_expr *divisor = a->operands[1];
    return e->target->dialect == JIT_HOST_C && ir_is_integer(a->type) && ir_bytes(ir_element(a->type)) == 4 &&
           !(divisor->op == IR_SPLAT && divisor->operands[0]->op == IR_CONST);
}

static fragment with_sign(emitter *e, ir_expr *a)
{
    ir_type bits = integers_like(a->type, true);
    ir_expr *sign =
        ir_and(ir_bitcast(bits, a->operands[1]), ir_const(e->module, bits, ir_lowest(ir_element(bits))));
    return emit_fragment(
        e, ir_bitcast(a->type, ir_or(ir_bitcast(bits, ir_unary(IR_FABS, a->operands[0])), sign)));
}

/* Vectors aren't promoted, so narrow signed ones would overflow where they should wrap. */
static fragment wrapping(emitter *e, ir_expr *a)
{
    if (!ir_is_signed(a->type) || ir_bytes(ir_element(a->type)) >= 4)
        return emit_operator(e, a);
    ir_expr *operands[2];
    for (int i = 0; i < a->count; i++)
        operands[i] = ir_cast(integers_like(a->type, false), a->operands[i]);
    return filled(e, e->dialect->reinterpret, a->type, emit_expr(e, ir_rebuild(a, operands)));
}

fragment emit_vector(emitter *e, ir_expr *a)
{
    if (a->op == IR_SPLAT && e->dialect->splat)
        return filled(e, e->dialect->splat, a->type, emit_expr(e, a->operands[0]));
    if (a->op == IR_SPLAT)
        return through_helper(e, a, packed_lanes);
    if (a->op == IR_PACK || !has_operators(e))
        return packed_lanes(e, a);
    if (e->dialect->has_vector_math && (ir_ops[a->op].form == IR_MATH || a->op == IR_MIN || a->op == IR_MAX))
        return emit_call(e, ir_ops[a->op].text, a->operands, a->count);
    fragment call;
    if (emit_host_maths(e, a, &call))
        return call;

    switch (a->op) {
    case IR_SELECT:
        return blend(e, a->operands[0], a->operands[1], a->operands[2]);
    case IR_CAST:
        return conversion(e, a);
    case IR_BITCAST:
        return filled(e, e->dialect->reinterpret, a->type, emit_expr(e, a->operands[0]));
    case IR_MIN:
    case IR_MAX:
    case IR_FMIN:
    case IR_FMAX:
        return through_helper(e, a, extremum);
    case IR_FABS:
        return magnitude(e, a);
    case IR_COPYSIGN:
        return with_sign(e, a);
    case IR_ADD:
    case IR_SUB:
    case IR_MUL:
    case IR_NEG:
    case IR_SHL:
        return wrapping(e, a);
    default:
        if ((a->op == IR_DIV || a->op == IR_REM) && suits_doubles(e, a))
            return through_helper(e, a, through_doubles);
        if (a->op == IR_NOT || (ir_precedence(a->op) && !emit_division_may_trap(e, a)))
            return emit_operator(e, a);
        return through_helper(e, a, packed_lanes);
    }
}

fragment emit_lane(emitter *e, ir_expr *a)
{
    int lane = (int)a->value.i;
    const char *number = e->dialect->hex_lanes ? emit_format(e, "%x", lane) : emit_format(e, "%d", lane);
    const char *text =
        emit_format(e, "%s%s", emit_var(e, a->operands[0]), emit_fill(e, e->dialect->lane, a->type, number));
    return a->type == IR_BOOL ? (fragment){emit_format(e, "%s != 0", text), IR_NE} : (fragment){text, IR_VAR};
}
