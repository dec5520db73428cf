/* The functions other than maths that a task may call without a body: tornado/task.h, a little of libc, the
 * compilers' builtins, and OpenMP's as they are on one thread. */
#include <fnmatch.h>
#include <string.h>

#include "compiler/front/lower.h"

typedef struct library_call {
    c_function *f;
    c_cursors cursors;
    c_values arguments;
    int variant;
} library_call;

/* Returns NULL for no value. */
typedef ir_expr *lowering(const library_call *call);

static ir_expr *argument(const library_call *call, int index)
{
    return call->arguments.items[index].expr;
}

static ir_expr *constant(const library_call *call)
{
    return ir_i64(call->f->module, call->variant);
}

static ir_expr *first_argument(const library_call *call)
{
    return argument(call, 0);
}

static ir_expr *bytes_left(const library_call *call)
{
    return ir_unary(IR_BYTES_LEFT, argument(call, 0));
}

static ir_expr *barrier(const library_call *call)
{
    ir_emit(call->f->module, call->f->list, IR_BARRIER);
    return NULL;
}

static ir_stmt *with_result(const library_call *call, ir_kind kind, ir_expr *value)
{
    ir_stmt *stmt = ir_emit(call->f->module, call->f->list, kind);
    stmt->value = value;
    stmt->var = ir_var(call->f->module, value->type, kind == IR_ATOMIC ? "old" : "shared");
    return stmt;
}

static ir_expr *atomic(const library_call *call)
{
    ir_stmt *stmt = with_result(call, IR_ATOMIC, argument(call, call->arguments.count - 1));
    stmt->atomic = call->variant;
    stmt->offset = argument(call, 0);
    stmt->other = stmt->atomic == IR_ATOMIC_COMPARE_EXCHANGE ? argument(call, 1) : NULL;
    stmt->text = c_text(call->f, call->cursors.items[0]);
    stmt->text += *stmt->text == '&';
    return stmt->var;
}

static ir_expr *subgroup(const library_call *call)
{
    ir_stmt *stmt = with_result(call, IR_SUBGROUP, argument(call, 1));
    stmt->subgroup = call->variant;
    stmt->other = stmt->subgroup == IR_SUBGROUP_SUM ? NULL : argument(call, 2);
    return stmt->var;
}

static c_value block_of_memory(const library_call *call, int index)
{
    c_value pointer = call->arguments.items[index];
    if (pointer.type->kind != C_POINTER)
        c_fail(call->f, "argument %d must be a pointer", index + 1);
    pointer.text = c_text(call->f, call->cursors.items[index]);
    return pointer;
}

static ir_expr *copy_memory(const library_call *call)
{
    c_memcpy(call->f, block_of_memory(call, 0), block_of_memory(call, 1), argument(call, 2), call->variant);
    return argument(call, 0);
}

static ir_expr *fill_memory(const library_call *call)
{
    c_memset(call->f, block_of_memory(call, 0), argument(call, 1), argument(call, 2));
    return argument(call, 0);
}

static ir_expr *absolute(const library_call *call)
{
    return ir_max(argument(call, 0), ir_unary(IR_NEG, argument(call, 0)));
}

static ir_expr *count_bits(const library_call *call)
{
    return ir_unary(call->variant, argument(call, 0));
}

static ir_expr *parity(const library_call *call)
{
    return ir_and(count_bits(call), ir_like(argument(call, 0), 1));
}

static ir_expr *first_set_bit(const library_call *call)
{
    ir_expr *x = argument(call, 0);
    return ir_select(ir_cast(IR_BOOL, x), ir_plus(ir_unary(IR_CTZ, x), 1), ir_like(x, 0));
}

static ir_expr *swap_bytes(const library_call *call)
{
    int bytes = ir_bytes(argument(call, 0)->type);
    ir_expr *x = ir_let(call->f->list, "x", ir_cast(bytes == 8 ? IR_U64 : IR_U32, argument(call, 0)));
    ir_expr *result = ir_like(x, 0);
    for (int i = 0; i < bytes; i++) {
        ir_expr *byte = ir_and(ir_binary(IR_SHR, x, ir_like(x, 8 * i)), ir_like(x, 0xff));
        result = ir_or(result, ir_binary(IR_SHL, byte, ir_like(x, 8 * (bytes - 1 - i))));
    }
    return result;
}

static ir_expr *one_thread(const library_call *call)
{
    call->f->threaded_calls++;
    return constant(call);
}

enum {
    ANY_COUNT = -1
};

/* A name without __builtin_ matches with it, too. */
static const struct {
    const char *pattern;
    lowering *lower;
    int arguments;
    int variant;
} functions[] = {
    {"tornado_array_bytes_left", bytes_left, 1, 0},
    {"tornado_barrier", barrier, 1, 0},
    {"tornado_atomic_add_+([a-z])_", atomic, 2, IR_ATOMIC_ADD},
    {"tornado_atomic_min_+([a-z])_", atomic, 2, IR_ATOMIC_MIN},
    {"tornado_atomic_max_+([a-z])_", atomic, 2, IR_ATOMIC_MAX},
    {"tornado_atomic_exchange_+([a-z])_", atomic, 2, IR_ATOMIC_EXCHANGE},
    {"tornado_atomic_compare_exchange_+([a-z])_", atomic, 3, IR_ATOMIC_COMPARE_EXCHANGE},
    {"tornado_subgroup_sum_+([a-z])_", subgroup, 2, IR_SUBGROUP_SUM},
    {"tornado_subgroup_shuffle_+([a-z])_", subgroup, 3, IR_SUBGROUP_SHUFFLE},
    {"tornado_subgroup_shuffle_down_+([a-z])_", subgroup, 3, IR_SUBGROUP_SHUFFLE_DOWN},
    {"memcpy", copy_memory, 3, false},
    {"memmove", copy_memory, 3, true},
    {"memset", fill_memory, 3, 0},
    {"?(l|ll|imax)abs", absolute, 1, 0},
    {"ffs?(l|ll)", first_set_bit, 1, 0},
    {"__builtin_popcount?(l|ll)", count_bits, 1, IR_POPCOUNT},
    {"__builtin_clz?(l|ll)", count_bits, 1, IR_CLZ},
    {"__builtin_ctz?(l|ll)", count_bits, 1, IR_CTZ},
    {"__builtin_parity?(l|ll)", parity, 1, IR_POPCOUNT},
    {"__builtin_bswap@(16|32|64)", swap_bytes, 1, 0},
    {"__builtin_@(expect|expect_with_probability|assume_aligned|unpredictable)", first_argument, ANY_COUNT,
     0},
    {"__builtin_@(unreachable|prefetch)", constant, ANY_COUNT, 0},
    {"omp_get_@(num_threads|max_threads|num_procs|team_size|num_teams|thread_limit)", one_thread, ANY_COUNT,
     1},
    {"omp_test_lock", one_thread, 1, 1},
    {"omp_get_@(thread_num|team_num|level|active_level|ancestor_thread_num|dynamic|nested)", one_thread,
     ANY_COUNT, 0},
    {"omp_in_@(parallel|final)", one_thread, 0, 0},
    {"omp_set_@(num_threads|dynamic|nested|schedule|max_active_levels)", one_thread, ANY_COUNT, 0},
    {"omp_@(init|destroy|set|unset)_?(nest_)lock", one_thread, 1, 0},
};

static bool matches(const char *pattern, const char *name)
{
    return !fnmatch(pattern, name, FNM_EXTMATCH);
}

static const char *without_prefix(const char *name)
{
    static const char prefix[] = "__builtin_";
    return strncmp(name, prefix, sizeof prefix - 1) ? name : name + sizeof prefix - 1;
}

/* Casts to void * would hide the type that a block of memory is best moved in. */
static CXCursor without_void_casts(c_function *f, CXCursor cursor)
{
    CXCursor bare = c_bare(f->source, cursor);
    if (bare.kind != CXCursor_CStyleCastExpr)
        return cursor;
    c_type *to = c_type_of(f, bare), *from = c_type_of(f, c_operand(f, bare, -1));
    bool hides_type =
        to->kind == C_POINTER && to->element->kind == C_VOID && from->element && from->kind != C_VECTOR;
    return hides_type ? without_void_casts(f, c_operand(f, bare, -1)) : cursor;
}

bool c_library_call(c_function *f, CXCursor cursor, const char *name, c_value *result)
{
    if (!strcmp(name, "__builtin_constant_p") || !strcmp(name, "__builtin_assume")) {
        int64_t is_constant = 0;
        c_evaluate_integer(cursor, &is_constant);
        *result = c_number(f, ir_int(f->module, IR_I32, is_constant));
        return true;
    }
    library_call call = {.f = f, .cursors = c_argument_cursors(f, cursor)};
    for (int i = 0; i < C_COUNT(functions); i++) {
        if (!(matches(functions[i].pattern, name) || matches(functions[i].pattern, without_prefix(name))) ||
            (functions[i].arguments != ANY_COUNT && functions[i].arguments != call.cursors.count))
            continue;
        for (int j = 0; j < call.cursors.count; j++)
            call.cursors.items[j] = without_void_casts(f, call.cursors.items[j]);
        call.arguments = c_arguments(f, call.cursors);
        call.variant = functions[i].variant;
        ir_expr *value = functions[i].lower(&call);
        *result = value ? c_convert(f, c_number(f, value), c_type_of(f, cursor)) : c_void(f);
        return true;
    }
    return c_maths_call(f, cursor, without_prefix(name), result);
}

static const struct {
    const char *pattern, *reason;
} refusals[] = {
    {"__assert_*", "a device can't stop at a failed assert; compile with -DNDEBUG, or return an error value"},
    {"@(malloc|calloc|realloc|reallocarray|free|aligned_alloc|posix_memalign|alloca|strdup|mmap|tornado_"
     "array_*)",
     "a task can't allocate or free memory; pass it an array, or declare a local one"},
    {"@(*printf|*printf_chk|*scanf|?(f)put[sc]|putchar|?(f)get[sc]|getchar|f@(open|close|read|write|flush)|"
     "perror|"
     "open|close|read|write)",
     "a task can't do input or output"},
    {"@(exit|_Exit|abort|trap|*longjmp|*setjmp)", "a task can't end the program or jump out of itself"},
    {"@(?(s)rand|?(s)random|?rand48)",
     "its state is hidden in libc; use a generator whose state the task holds"},
    {"@(__atomic_*|__sync_*|__c11_atomic_*)", "use tornado_atomic_add and its kin"},
    {"va_*", "a task can't use variable arguments"},
    {"__errno_location", "errno doesn't exist on a device"},
    {"omp_*", "it has no meaning on a device"},
};

const char *c_why_not_callable(c_function *f, const char *name)
{
    const char *reason =
        "it has no body in this file; if another file defines it, mark it TORNADO_TASK there and here";
    if (without_prefix(name) != name)
        reason = "devices don't have this builtin";
    for (int i = C_COUNT(refusals) - 1; i >= 0; i--)
        if (matches(refusals[i].pattern, without_prefix(name)))
            reason = refusals[i].reason;
    return ir_format(f->module, "can't call '%s': %s", name, reason);
}
