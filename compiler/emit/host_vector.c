/* What host C's vector extensions can't say: tests of whole masks, masked and scattered accesses, and maths.
 *
 * Each is a function that goes lane by lane, unless the processor has an instruction for it. Those are given
 * as assembly, which gcc and clang spell alike; their builtins differ, and immintrin.h is slow to compile. */
#include "compiler/emit/emitter.h"

#define AVX2 "defined(__AVX2__)"
#define AVX512 "defined(__AVX512BW__) && defined(__AVX512DQ__) && defined(__AVX512VL__)"
#define ROLLED "#pragma GCC unroll 1\n"
#define EACH_LANE "for (int i = 0; i < $n; i++)\n    "

/* The bodies of one function, as templates; NULL where there is none. */
typedef struct versions {
    const char *avx512, *avx2, *portable;
} versions;

static bool fits_register(const emitter *e, ir_type type)
{
    return ir_bytes(type) >= 16 && ir_bytes(type) <= (int)e->target->vector_bytes;
}

static int lane_bytes(ir_type type)
{
    return ir_bytes(ir_element(type));
}

/* As x86 mnemonics have it. */
static char size_letter(ir_type type)
{
    return "bwdq"[__builtin_ctz(lane_bytes(type))];
}

static void define(emitter *e, ir_type result, const char *name, const char *parameters, ir_type type,
                   versions v)
{
    const char *body = v.portable;
    if (v.avx2 && fits_register(e, type) && ir_bytes(type) <= 32)
        body = emit_format(e, "#if " AVX2 "\n%s\n#else\n%s\n#endif", v.avx2, body);
    if (v.avx512 && fits_register(e, type) && e->target->vector_bytes == 64)
        body = emit_format(e, "#if " AVX512 "\n%s\n#else\n%s\n#endif", v.avx512, body);
    emit_define(e, result, name, parameters, emit_fill(e, body, type, NULL));
}

/* Masks */

static fragment any_lane(emitter *e, ir_expr *a)
{
    ir_expr *mask = emit_mask(e, a->operands[0], IR_VOID);
    const char *name = emit_format(e, "any_of_%s", emit_type_tag(e, mask->type));
    if (emit_is_new(e, name))
        define(e, IR_BOOL, name, emit_fill(e, "$T a", mask->type, NULL), mask->type,
               (versions){"_Bool any;\n"
                          "__asm__(\"vptestmd %1, %1, %%k1; kortestw %%k1, %%k1\"\n"
                          "        : \"=@ccnz\"(any) : \"v\"(a) : \"k1\");\n"
                          "return any;",
                          "_Bool any;\n__asm__(\"vptest %1, %1\" : \"=@ccnz\"(any) : \"x\"(a));\nreturn any;",
                          "long any = 0;\n" EACH_LANE "any |= a[i];\nreturn any;"});
    return emit_call(e, name, &mask, 1);
}

static fragment picked_lane(emitter *e, ir_expr *a)
{
    ir_expr *arguments[] = {emit_mask(e, a->operands[0], IR_I32), emit_to_memory(a->operands[1])};
    const char *name = emit_format(e, "pick_%s", emit_type_tag(e, arguments[1]->type));
    if (emit_is_new(e, name))
        emit_define_for(
            e, ir_element(arguments[1]->type), name, arguments, 2,
            emit_fill(e,
                      "int i = 0;\n#pragma GCC unroll 1\nwhile (i < $n - 1 && !a[i])\n    i++;\nreturn b[i];",
                      arguments[1]->type, NULL));
    return emit_call(e, name, arguments, 2);
}

fragment emit_across_lanes(emitter *e, ir_expr *a)
{
    if (e->target->dialect != JIT_HOST_C)
        emit_unsupported(e, "operations across lanes");
    return (a->op == IR_ANY ? any_lane : picked_lane)(e, a);
}

/* Accesses. Their functions take the pointer `p`, perhaps offsets `at`, the mask `m`, and the value `v`. */

static versions masked_load(emitter *e, ir_type type)
{
    char size = size_letter(type);
    versions v = {.portable = "$T v = {0};\n" ROLLED EACH_LANE
                              "if (m[i]) v[i] = ((const __typeof__(v[0]) *)p)[i];\nreturn v;"};
    v.avx512 = emit_format(e,
                           "$T v;\n__asm__(\"vpmov%c2m %%2, %%%%k1; vmovdqu%d %%1, %%0%%{%%%%k1%%}%%{z%%}\"\n"
                           "        : \"=v\"(v) : \"m\"(*(const char(*)[$b])p), \"v\"(m) : \"k1\");\n"
                           "return v;",
                           size, 8 * lane_bytes(type));
    if (lane_bytes(type) >= 4)
        v.avx2 = emit_format(e,
                             "$T v;\n__asm__(\"vpmaskmov%c %%1, %%2, %%0\"\n"
                             "        : \"=x\"(v) : \"m\"(*(const char(*)[$b])p), \"x\"(m));\n"
                             "return v;",
                             size);
    /* What shares a page with a lane that is wanted can be read too. The compiler must not see whose it is.
     */
    if (ir_is_integer(type) && lane_bytes(type) < 4)
        v.portable =
            emit_format(e,
                        "$T all = {0};\n"
                        "if (__builtin_memcmp(&m, &all, $b) && (unsigned long)p %% 4096 <= 4096 - $b) {\n"
                        "    __asm__ volatile(\"\" : \"+r\"(p) : : \"memory\");\n"
                        "    __builtin_memcpy(&all, p, $b);\n"
                        "    return all & ($T)m;\n"
                        "}\n%s",
                        v.portable);
    return v;
}

static versions masked_store(emitter *e, ir_type type)
{
    char size = size_letter(type);
    return (versions){emit_format(e,
                                  "__asm__(\"vpmov%c2m %%2, %%%%k1; vmovdqu%d %%1, %%0%%{%%%%k1%%}\"\n"
                                  "        : \"+m\"(*(char(*)[$b])p) : \"v\"(v), \"v\"(m) : \"k1\");",
                                  size, 8 * lane_bytes(type)),
                      lane_bytes(type) < 4
                          ? NULL
                          : emit_format(e,
                                        "__asm__(\"vpmaskmov%c %%1, %%2, %%0\"\n"
                                        "        : \"+m\"(*(char(*)[$b])p) : \"x\"(v), \"x\"(m));",
                                        size),
                      ROLLED EACH_LANE "if (m[i]) ((__typeof__(v[0]) *)p)[i] = v[i];"};
}

static versions gather(emitter *e, ir_type type, ir_type offsets)
{
    versions v = {.portable = "$T v = {0};\n" EACH_LANE
                              "if (m[i]) v[i] = *(const __typeof__(v[0]) *)(p + at[i]);\nreturn v;"};
    if (lane_bytes(type) < 4 || !fits_register(e, offsets))
        return v;
    char index = size_letter(offsets), size = size_letter(type);
    v.avx512 =
        emit_format(e,
                    "$T v = {0};\n"
                    "__asm__ volatile(\"vpmov%c2m %%3, %%%%k1; vpgather%c%c (%%1,%%2), %%0%%{%%%%k1%%}\"\n"
                    "        : \"+&v\"(v) : \"r\"(p), \"v\"(at), \"v\"(m) : \"k1\", \"memory\");\n"
                    "return v;",
                    size, index, size);
    if (ir_bytes(offsets) <= 32)
        v.avx2 = emit_format(e,
                             "$T v = {0};\n__asm__ volatile(\"vpgather%c%c %%1, (%%2,%%3), %%0\"\n"
                             "        : \"+&x\"(v), \"+&x\"(m) : \"r\"(p), \"x\"(at) : \"memory\");\n"
                             "return v;",
                             index, size);
    return v;
}

static versions scatter(emitter *e, ir_type type, ir_type offsets)
{
    versions v = {.portable = EACH_LANE "if (m[i]) *(__typeof__(v[0]) *)(p + at[i]) = v[i];"};
    if (lane_bytes(type) >= 4 && fits_register(e, offsets))
        v.avx512 = emit_format(
            e,
            "__asm__ volatile(\"vpmov%c2m %%3, %%%%k1; vpscatter%c%c %%0, (%%1,%%2)%%{%%%%k1%%}\"\n"
            "        : : \"v\"(v), \"r\"(p), \"v\"(at), \"v\"(m) : \"k1\", \"memory\");",
            size_letter(type), size_letter(offsets), size_letter(type));
    return v;
}

static versions streaming_store(void)
{
#define PLAIN_STORE "__builtin_memcpy(p, &v, $b);"
    const char *past_caches = "if ((unsigned long)p % $b)\n    " PLAIN_STORE "\nelse\n"
                              "    __asm__(\"vmovntps %1, %0\" : \"=m\"(*(char(*)[$b])p) : \"v\"(v));";
    return (versions){past_caches, past_caches, PLAIN_STORE};
}

static versions access_versions(emitter *e, const ir_stmt *access, ir_type type)
{
    bool is_load = access->kind == IR_LOAD;
    if (ir_lanes(access->offset->type) > 1)
        return (is_load ? gather : scatter)(e, type, access->offset->type);
    if (access->streams)
        return streaming_store();
    return (is_load ? masked_load : masked_store)(e, type);
}

const char *emit_lane_access(emitter *e, const ir_stmt *access)
{
    if (e->target->dialect != JIT_HOST_C)
        emit_unsupported(e, "masked, scattered or streaming accesses");
    ir_type type = emit_memory_type(ir_access_type(access));
    bool is_load = access->kind == IR_LOAD, is_scattered = ir_lanes(access->offset->type) > 1;
    const char *verb = is_scattered      ? (is_load ? "gather" : "scatter")
                       : access->streams ? "stream"
                       : is_load         ? "load_some"
                                         : "store_some";
    const char *name = emit_format(e, "%s_%s", verb, emit_type_tag(e, type));
    const char *parameters = is_load ? "const char *p" : "char *p";
    ir_expr *arguments[3];
    int count = 0;
    ir_stmt start = *access;
    if (is_scattered) {
        start.offset = ir_i64(e->module, 0);
        arguments[count++] = access->offset;
        name = emit_format(e, "%s_at_%s", name, emit_type_tag(e, access->offset->type));
        parameters = emit_format(e, "%s, %s at", parameters, emit_type(e, access->offset->type));
    }
    if (!access->streams) {
        ir_expr *all = ir_splat(ir_bool(e->module, true), ir_lanes(type));
        arguments[count++] = emit_mask(e, access->other ?: all, ir_integer_type(lane_bytes(type), true));
        parameters = emit_format(e, "%s, %s m", parameters, emit_type(e, arguments[count - 1]->type));
    }
    if (!is_load) {
        arguments[count++] = emit_to_memory(access->value);
        parameters = emit_format(e, "%s, %s v", parameters, emit_type(e, type));
    }
    if (emit_is_new(e, name))
        define(e, is_load ? type : IR_VOID, name, parameters, type, access_versions(e, access, type));
    e->kernel.streams |= access->streams;
    return emit_format(e, "%s((char *)%s, %s)", name, emit_address(e, &start, IR_U8),
                       emit_list(e, arguments, count));
}

const char *emit_stream_fence(void)
{
    return "#if " AVX2 "\n    __asm__ volatile(\"sfence\" ::: \"memory\");\n#endif\n";
}

/* Maths */

#define BY_LIBM EACH_LANE "a[i] = __builtin_%s$f(a[i]);\nreturn a;"

/* SLEEF's cheapest versions that are within OpenCL's bounds. */
static const char *const sleef_suffixes[IR_OP_COUNT] = {
    [IR_CBRT] = "_u10",  [IR_HYPOT] = "_u05", [IR_POW] = "_u10",  [IR_EXP] = "_u10",   [IR_EXP2] = "_u10",
    [IR_EXP10] = "_u10", [IR_EXPM1] = "_u10", [IR_LOG] = "_u10",  [IR_LOG2] = "_u10",  [IR_LOG10] = "_u10",
    [IR_SIN] = "_u35",   [IR_COS] = "_u35",   [IR_TAN] = "_u35",  [IR_ASIN] = "_u35",  [IR_ACOS] = "_u35",
    [IR_ATAN] = "_u35",  [IR_ATAN2] = "_u35", [IR_TANH] = "_u35", [IR_ATANH] = "_u10", [IR_ERF] = "_u10",
    [IR_ROUND] = "",     [IR_LOG1P] = "_u10", [IR_SINH] = "_u10", [IR_COSH] = "_u10",  [IR_ASINH] = "_u10",
    [IR_ACOSH] = "_u10",
};

/* Past these magnitudes, of floats and of doubles, they overflow too early. */
static const char *const sleef_limits[IR_OP_COUNT][2] = {
    [IR_LOG1P] = {"1e37f", "1e300"}, [IR_SINH] = {"88.f", "700."},    [IR_COSH] = {"88.f", "700."},
    [IR_ASINH] = {"1e18f", "1e150"}, [IR_ACOSH] = {"1e18f", "1e150"},
};

/* Returns the name of the function to call. */
static const char *through_sleef(emitter *e, ir_expr *a)
{
    bool is_double = ir_element(a->type) == IR_F64;
    const char *function = ir_ops[a->op].text, *limit = sleef_limits[a->op][is_double];
    const char *name = emit_format(e, "Sleef_%s%c%d%s", function, is_double ? 'd' : 'f', ir_lanes(a->type),
                                   sleef_suffixes[a->op]);
    emit_directive(e, emit_fill(e,
                                a->count == 1 ? "$T $x($T) __attribute__((const));"
                                              : "$T $x($T, $T) __attribute__((const));",
                                a->type, name));
    /* Without them, the compiler would pass vectors where SLEEF doesn't look. */
    if (ir_bytes(a->type) > 16)
        emit_directive(
            e, emit_fill(e, "#ifndef __$x__\n#error the flags for the C compiler must allow $x\n#endif",
                         a->type, ir_bytes(a->type) == 32 ? "AVX" : "AVX512F"));
    if (!limit)
        return name;
    const char *helper = emit_helper_name(e, a);
    if (!emit_is_new(e, helper))
        return helper;
    ir_expr *bound = ir_splat(emit_verbatim(e, ir_element(a->type), limit), ir_lanes(a->type));
    const char *is_large =
        emit_expr(e, ir_unary(IR_ANY, ir_lt(bound, ir_unary(IR_FABS, emit_formal(e, a->type, 0)))));
    const char *body =
        emit_format(e, "if (!%s)\n    return %s(a);\n" ROLLED BY_LIBM, is_large, name, function);
    emit_define_for(e, a->type, helper, a->operands, 1, emit_fill(e, body, a->type, NULL));
    return helper;
}

static const char *through_instruction(emitter *e, ir_expr *a, bool is_avx512)
{
    static const int roundings[IR_OP_COUNT] = {
        [IR_FLOOR] = 9, [IR_CEIL] = 10, [IR_TRUNC] = 11, [IR_RINT] = 12};
    char precision = ir_element(a->type) == IR_F32 ? 's' : 'd', registers = is_avx512 ? 'v' : 'x';
    const char *instruction =
        a->op == IR_SQRT ? emit_format(e, "vsqrtp%c", precision)
                         : emit_format(e, "%sp%c %%2,", is_avx512 ? "vrndscale" : "vround", precision);
    return emit_format(e, "__asm__(\"%s %%1, %%0\" : \"=%c\"(a) : \"%c\"(a), \"i\"(%d));\nreturn a;",
                       instruction, registers, registers, roundings[a->op]);
}

static bool has_instruction(ir_op op)
{
    return op == IR_SQRT || op == IR_FLOOR || op == IR_CEIL || op == IR_TRUNC || op == IR_RINT;
}

bool emit_host_maths(emitter *e, ir_expr *a, fragment *call)
{
    if (e->target->dialect != JIT_HOST_C || !(sleef_suffixes[a->op] || has_instruction(a->op)) ||
        !fits_register(e, a->type))
        return false;
    const char *function = ir_ops[a->op].text, *name = emit_helper_name(e, a);
    if (sleef_suffixes[a->op]) {
        name = through_sleef(e, a);
    } else if (emit_is_new(e, name)) {
        define(e, a->type, name, emit_fill(e, "$T a", a->type, NULL), a->type,
               (versions){through_instruction(e, a, true), through_instruction(e, a, false),
                          emit_format(e, BY_LIBM, function)});
    }
    *call = emit_call(e, name, a->operands, a->count);
    return true;
}
