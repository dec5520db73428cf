/* Expressions. Each means what ir_fold makes of it, on scalars and vectors alike. */
#include "compiler/emit/spirv/writer.h"

enum {
    EXTENDED = 1 << 16 /* marks an instruction of OpenCL.std */
};

typedef enum column {
    SIGNED,
    UNSIGNED,
    FLOATS,
    BOOLS,
    COLUMN_COUNT,
} column;

#define STD(name) (EXTENDED | OpenCLstd_##name)
#define INTEGER(instruction) (instruction), (instruction)
#define MATHS(name, instruction) [IR_##name] = {[FLOATS] = STD(instruction)}

/* By the type of the first operand. */
static const uint32_t instructions[IR_OP_COUNT][COLUMN_COUNT] = {
    [IR_ADD] = {INTEGER(SpvOpIAdd), SpvOpFAdd},
    [IR_SUB] = {INTEGER(SpvOpISub), SpvOpFSub},
    [IR_MUL] = {INTEGER(SpvOpIMul), SpvOpFMul},
    [IR_DIV] = {SpvOpSDiv, SpvOpUDiv, SpvOpFDiv},
    [IR_REM] = {SpvOpSRem, SpvOpUMod},
    [IR_NEG] = {INTEGER(SpvOpISub), SpvOpFNegate},
    [IR_AND] = {INTEGER(SpvOpBitwiseAnd), [BOOLS] = SpvOpLogicalAnd},
    [IR_OR] = {INTEGER(SpvOpBitwiseOr), [BOOLS] = SpvOpLogicalOr},
    [IR_XOR] = {INTEGER(SpvOpBitwiseXor), [BOOLS] = SpvOpLogicalNotEqual},
    [IR_NOT] = {INTEGER(SpvOpNot), [BOOLS] = SpvOpLogicalNot},
    [IR_SHL] = {INTEGER(SpvOpShiftLeftLogical)},
    [IR_SHR] = {SpvOpShiftRightArithmetic, SpvOpShiftRightLogical},
    [IR_MIN] = {STD(SMin), STD(UMin)},
    [IR_MAX] = {STD(SMax), STD(UMax)},
    [IR_POPCOUNT] = {INTEGER(STD(Popcount))},
    [IR_CLZ] = {INTEGER(STD(Clz))},
    [IR_CTZ] = {INTEGER(STD(Ctz))},
    [IR_EQ] = {INTEGER(SpvOpIEqual), SpvOpFOrdEqual, SpvOpLogicalEqual},
    [IR_NE] = {INTEGER(SpvOpINotEqual), SpvOpFUnordNotEqual, SpvOpLogicalNotEqual},
    [IR_LT] = {SpvOpSLessThan, SpvOpULessThan, SpvOpFOrdLessThan},
    [IR_LE] = {SpvOpSLessThanEqual, SpvOpULessThanEqual, SpvOpFOrdLessThanEqual},
    /* clang-format off */
    MATHS(FABS, Fabs),   MATHS(FMIN, Fmin),   MATHS(FMAX, Fmax),     MATHS(FMA, Fma),
    MATHS(SQRT, Sqrt),   MATHS(CBRT, Cbrt),   MATHS(HYPOT, Hypot),   MATHS(POW, Pow),
    MATHS(EXP, Exp),     MATHS(EXP2, Exp2),   MATHS(EXP10, Exp10),   MATHS(EXPM1, Expm1),
    MATHS(LOG, Log),     MATHS(LOG2, Log2),   MATHS(LOG10, Log10),   MATHS(LOG1P, Log1p),
    MATHS(SIN, Sin),     MATHS(COS, Cos),     MATHS(TAN, Tan),       MATHS(LOGB, Logb),
    MATHS(ASIN, Asin),   MATHS(ACOS, Acos),   MATHS(ATAN, Atan),     MATHS(ATAN2, Atan2),
    MATHS(SINH, Sinh),   MATHS(COSH, Cosh),   MATHS(TANH, Tanh),     MATHS(LDEXP, Ldexp),
    MATHS(ASINH, Asinh), MATHS(ACOSH, Acosh), MATHS(ATANH, Atanh),   MATHS(RINT, Rint),
    MATHS(ERF, Erf),     MATHS(ERFC, Erfc),   MATHS(TGAMMA, Tgamma), MATHS(LGAMMA, Lgamma),
    MATHS(FLOOR, Floor), MATHS(CEIL, Ceil),   MATHS(TRUNC, Trunc),   MATHS(ROUND, Round),
    MATHS(FMOD, Fmod),   MATHS(FDIM, Fdim),   MATHS(REMAINDER, Remainder),
    MATHS(COPYSIGN, Copysign),                MATHS(NEXTAFTER, Nextafter),
    /* clang-format on */
};

ir_expr *spirv_stand_in(spirv_writer *w, ir_type type, SpvId id)
{
    ir_expr *var = ir_var(w->module, type, NULL);
    spirv_put(w, &w->kernel.values, var, id);
    return var;
}

/* Hides how it was computed from the IR's constructors. */
static ir_expr *computed(spirv_writer *w, ir_expr *a)
{
    return spirv_stand_in(w, a->type, spirv_value(w, a));
}

static SpvId call(spirv_writer *w, uint32_t function, ir_type type, spirv_words arguments)
{
    return spirv_compute(w, SpvOpExtInst, type, spirv_join(w, WORDS(w->maths, function), arguments));
}

static SpvId apply(spirv_writer *w, uint32_t instruction, ir_type type, ir_expr *const *operands, int count)
{
    SpvId ids[IR_MAX_LANES];
    for (int i = 0; i < count; i++)
        ids[i] = spirv_value(w, operands[i]);
    spirv_words words = {ids, count, 0};
    return instruction & EXTENDED ? call(w, instruction - EXTENDED, type, words)
                                  : spirv_compute(w, instruction, type, words);
}

/* The table's instruction for `a`, on other operands. */
static SpvId operate(spirv_writer *w, ir_expr *a, ir_expr *const *operands, int count)
{
    ir_type type = a->operands[0]->type;
    column kind = ir_is_float(type)     ? FLOATS
                  : ir_is_signed(type)  ? SIGNED
                  : ir_is_integer(type) ? UNSIGNED
                                        : BOOLS;
    uint32_t instruction = instructions[a->op][kind];
    if (!instruction)
        ir_fail(w->module, IR_INVALID, "SPIR-V has no %s of %s", ir_ops[a->op].text,
                ir_type_name(ir_element(type)));
    return apply(w, instruction, a->type, operands, count);
}

static SpvId selection(spirv_writer *w, ir_expr *condition, ir_expr *a, ir_expr *b)
{
    if (ir_lanes(condition->type) == 1)
        condition = ir_splat(condition, ir_lanes(a->type));
    return apply(w, SpvOpSelect, a->type, (ir_expr *[]){condition, a, b}, 3);
}

/* Arithmetic */

/* Both values of a select are computed, so no divisor may trap. */
static SpvId division(spirv_writer *w, ir_expr *a)
{
    ir_expr *divisor = a->operands[1], *traps = ir_eq(divisor, ir_like(a, 0));
    if (ir_is_signed(a->type))
        traps = ir_or(traps, ir_eq(divisor, ir_like(a, -1)));
    SpvId usual = operate(w, a, (ir_expr *[]){a->operands[0], ir_select(traps, ir_like(a, 1), divisor)}, 2);
    return division_may_overflow(a) ? spirv_value(w, lower_division(a, spirv_stand_in(w, a->type, usual)))
                                    : usual;
}

/* Drivers fuse in C what one expression multiplies and adds. Here it takes `mad`, which in the full profile
 * is either a fused operation or the two separate ones. */
static SpvId contracted(spirv_writer *w, ir_expr *a)
{
    bool is_first = a->operands[0]->op == IR_MUL;
    ir_expr *product = a->operands[!is_first];
    ir_expr *parts[] = {product->operands[0], product->operands[1], a->operands[is_first]};
    if (a->op == IR_SUB)
        parts[is_first ? 2 : 0] = ir_unary(IR_NEG, parts[is_first ? 2 : 0]);
    return apply(w, STD(Mad), a->type, parts, 3);
}

static SpvId on_floats(spirv_writer *w, ir_expr *a)
{
    ir_expr *const *x = a->operands;
    if (!w->strict_math && (a->op == IR_ADD || a->op == IR_SUB) && (x[0]->op == IR_MUL || x[1]->op == IR_MUL))
        return contracted(w, a);
    return operate(w, a, x, a->count);
}

static SpvId on_integers(spirv_writer *w, ir_expr *a)
{
    ir_expr *const *x = a->operands;
    if (a->op == IR_SHL || a->op == IR_SHR)
        return operate(w, a, (ir_expr *[]){x[0], lower_shift_distance(a)}, 2);
    /* Drivers take OpSNegate to mean that nothing overflows. */
    if (a->op == IR_NEG)
        return operate(w, a, (ir_expr *[]){ir_like(a, 0), x[0]}, 2);
    if ((a->op == IR_DIV || a->op == IR_REM) && ir_may_trap(ir_binary(a->op, computed(w, x[0]), x[1])))
        return division(w, a);
    return operate(w, a, x, a->count);
}

static SpvId on_bools(spirv_writer *w, ir_expr *a)
{
    ir_expr *const *x = a->operands;
    if (a->op == IR_LT || a->op == IR_LE)
        return spirv_value(w, ir_binary(a->op == IR_LT ? IR_AND : IR_OR, ir_not(x[0]), x[1]));
    /* As with && and ||, the second operand may be undefined where the first decides. */
    if (a->type == IR_BOOL && a->op == IR_AND)
        return selection(w, x[0], x[1], ir_like(a, false));
    if (a->type == IR_BOOL && a->op == IR_OR)
        return selection(w, x[0], ir_like(a, true), x[1]);
    return operate(w, a, x, a->count);
}

/* Conversions */

/* Halves need no extension as long as they stay in memory. Returns a pointer to one. */
static SpvId half_place(spirv_writer *w)
{
    if (!w->kernel.half)
        w->kernel.half = spirv_new_variable(w, SpvStorageClassFunction, spirv_type(w, IR_F16), "half_bits");
    spirv_require(w, SpvCapabilityFloat16Buffer);
    SpvId half = spirv_declare_type(w, SpvOpTypeFloat, WORDS(16));
    return spirv_define(w, CODE, SpvOpBitcast, spirv_pointer_type(w, SpvStorageClassFunction, half),
                        WORDS(w->kernel.half));
}

static SpvId half_conversion(spirv_writer *w, ir_expr *a)
{
    ir_expr *from = a->operands[0];
    if (ir_lanes(a->type) > 1) {
        ir_expr *lanes[IR_MAX_LANES];
        for (int i = 0; i < ir_lanes(a->type); i++)
            lanes[i] = ir_lane(a, i);
        return apply(w, SpvOpCompositeConstruct, a->type, lanes, ir_lanes(a->type));
    }
    if (a->type != IR_F32 && from->type != IR_F32) {
        ir_expr *step = from->type == IR_F64 ? lower_to_odd_float(from) : ir_cast(IR_F32, from);
        return spirv_value(w, ir_cast(a->type, computed(w, step)));
    }
    SpvId value = spirv_value(w, from), first = spirv_constant(w, ir_i64(w->module, 0)),
          place = half_place(w);
    if (a->type == IR_F32) {
        spirv_add(w, CODE, SpvOpStore, WORDS(w->kernel.half, value));
        return call(w, OpenCLstd_Vload_half, IR_F32, WORDS(first, place));
    }
    call(w, OpenCLstd_Vstore_half_r, IR_VOID, WORDS(value, first, place, SpvFPRoundingModeRTE));
    return spirv_compute(w, SpvOpLoad, IR_F16, WORDS(w->kernel.half));
}

static SpvId reinterpretation(spirv_writer *w, ir_expr *a)
{
    SpvId from = spirv_type(w, a->operands[0]->type);
    return from == spirv_type(w, a->type) ? spirv_value(w, a->operands[0])
                                          : apply(w, SpvOpBitcast, a->type, a->operands, 1);
}

static SpvId conversion(spirv_writer *w, ir_expr *a)
{
    ir_type from = ir_element(a->operands[0]->type), to = ir_element(a->type);
    if (from == IR_BOOL)
        return selection(w, a->operands[0], ir_like(a, 1), ir_like(a, 0));
    if (from == IR_F16 || to == IR_F16)
        return half_conversion(w, a);
    SpvOp op;
    if (ir_is_float(from))
        op = ir_is_float(to) ? SpvOpFConvert : ir_is_signed(to) ? SpvOpConvertFToS : SpvOpConvertFToU;
    else if (ir_is_float(to))
        op = ir_is_signed(from) ? SpvOpConvertSToF : SpvOpConvertUToF;
    else if (ir_bytes(from) != ir_bytes(to))
        op = ir_is_signed(from) ? SpvOpSConvert : SpvOpUConvert;
    else
        return reinterpretation(w, a);
    return apply(w, op, a->type, a->operands, 1);
}

/* Leaves and vectors */

static SpvId position(spirv_writer *w, ir_expr *a)
{
    static const struct {
        SpvBuiltIn builtin;
        const char *name;
    } variables[] = {
        {SpvBuiltInWorkgroupId, "__spirv_BuiltInWorkgroupId"},
        {SpvBuiltInLocalInvocationId, "__spirv_BuiltInLocalInvocationId"},
        {SpvBuiltInNumWorkgroups, "__spirv_BuiltInNumWorkgroups"},
    };
    int which = (int)a->op - IR_GROUP_ID;
    ir_type axes = ir_vector_of(IR_U64, 3);
    if (!w->positions[which]) {
        /* Drivers are used to importing these as LLVM's translator names them. */
        SpvId id = spirv_new_variable(w, SpvStorageClassInput, spirv_type(w, axes), variables[which].name);
        spirv_words import =
            spirv_join(w, spirv_string(w, variables[which].name), WORDS(SpvLinkageTypeImport));
        spirv_require(w, SpvCapabilityLinkage);
        spirv_add(w, DECORATIONS, SpvOpDecorate, WORDS(id, SpvDecorationBuiltIn, variables[which].builtin));
        spirv_add(w, DECORATIONS, SpvOpDecorate, WORDS(id, SpvDecorationConstant));
        spirv_add(w, DECORATIONS, SpvOpDecorate,
                  spirv_join(w, WORDS(id, SpvDecorationLinkageAttributes), import));
        w->positions[which] = id;
    }
    SpvId all = spirv_compute(w, SpvOpLoad, axes, WORDS(w->positions[which]));
    return spirv_compute(w, SpvOpCompositeExtract, a->type, WORDS(all, a->value.i));
}

static SpvId splat(spirv_writer *w, ir_expr *a)
{
    if (a->operands[0]->op == IR_CONST)
        return spirv_constant(w, a);
    ir_expr *lanes[IR_MAX_LANES];
    for (int i = 0; i < ir_lanes(a->type); i++)
        lanes[i] = a->operands[0];
    return apply(w, SpvOpCompositeConstruct, a->type, lanes, ir_lanes(a->type));
}

static SpvId new_value(spirv_writer *w, ir_expr *a)
{
    ir_expr *const *x = a->operands;
    switch (a->op) {
    case IR_CONST:
        return spirv_constant(w, a);
    case IR_VAR:
        return spirv_compute(w, SpvOpLoad, a->type, WORDS(spirv_variable(w, a)));
    case IR_GROUP_ID:
    case IR_LOCAL_ID:
    case IR_GROUP_COUNT:
        return position(w, a);
    case IR_SELECT:
        return selection(w, x[0], x[1], x[2]);
    case IR_CAST:
        return conversion(w, a);
    case IR_BITCAST:
        return reinterpretation(w, a);
    case IR_SPLAT:
        return splat(w, a);
    case IR_PACK:
        return apply(w, SpvOpCompositeConstruct, a->type, x, a->count);
    case IR_LANE:
        return spirv_compute(w, SpvOpCompositeExtract, a->type, WORDS(spirv_value(w, x[0]), a->value.i));
    default:
        return ir_is_float(x[0]->type)     ? on_floats(w, a)
               : ir_is_integer(x[0]->type) ? on_integers(w, a)
                                           : on_bools(w, a);
    }
}

SpvId spirv_value(spirv_writer *w, ir_expr *a)
{
    SpvId id = spirv_get(&w->kernel.values, a);
    return id ? id : spirv_put(w, &w->kernel.values, a, new_value(w, a));
}
