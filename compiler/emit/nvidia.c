/* NVIDIA's compilers, of CUDA 13.0 and driver 580 at least, give wrong results for a few integer patterns.
 * Inline PTX hides those from their optimisers, and costs next to nothing when it runs. */
#include "compiler/emit/emitter.h"

/* `instructions` set %0 from %1 and %2. `plain` is the result for other compilers of the dialect. */
static fragment through_ptx(emitter *e, const char *name, ir_type type, ir_expr *const *operands, int count,
                            const char *instructions, const char *plain)
{
    if (emit_is_new(e, name)) {
        bool is_wide = ir_bytes(type) == 8;
        const char *first = ir_bytes(operands[0]->type) == 8 ? "\"l\"(a)" : "\"r\"((int)a)";
        const char *body =
            emit_format(e, "%s result;\nasm(\"%s\" : \"=%s\"(result) : %s%s);\nreturn ($T)result;",
                        is_wide ? "$T" : "int", instructions, is_wide ? "l" : "r", first,
                        count > 1 ? ", \"r\"((int)b)" : "");
        if (*e->dialect->nvidia_macro)
            body = emit_format(e, "#ifdef %s\n%s\n#else\nreturn %s;\n#endif", e->dialect->nvidia_macro, body,
                               plain);
        emit_define_for(e, type, name, operands, count, emit_fill(e, body, type, ""));
    }
    return emit_call(e, name, operands, count);
}

/* ptxas drops a negation when it fuses max(n, max(x, -x)) into one instruction. */
fragment emit_hidden_extreme(emitter *e, ir_expr *a)
{
    bool is_min = a->op == IR_MIN;
    const char *instructions =
        emit_format(e, "{.reg .pred p; setp.%s.%s p, %%1, %%2; selp.b32 %%0, %%2, %%1, p;}",
                    is_min ? "gt" : "lt", a->type == IR_U32 ? "u32" : "s32");
    return through_ptx(e, emit_helper_name(e, a), a->type, a->operands, 2, instructions,
                       is_min ? "b < a ? b : a" : "a < b ? b : a");
}

/* NVVM takes x[(signed char)(i + 1)] for the element after x[(signed char)i]. And where it unrolls a loop
 * with a 64-bit counter, it may start a 32-bit value that follows the counter at the wrong number. */
fragment emit_hidden_narrowing(emitter *e, ir_expr *a)
{
    const char *instructions = ir_bytes(a->type) == 4 ? "cvt.u32.u64 %0, %1;"
                               : a->type == IR_I8     ? "cvt.s32.s8 %0, %1;"
                                                      : "cvt.s32.s16 %0, %1;";
    return through_ptx(e, emit_helper_name(e, a), a->type, a->operands, 1, instructions, "($T)a");
}

/* NVVM deletes for (x = n; x <= n; x--), which ends when x wraps around. */
fragment emit_hidden_value(emitter *e, ir_expr *var)
{
    return through_ptx(e, emit_format(e, "hidden_%s", emit_type_tag(e, var->type)), var->type, &var, 1,
                       ir_bytes(var->type) == 8 ? "mov.b64 %0, %1;" : "mov.b32 %0, %1;", "a");
}
