/* Statements, memory and cooperation, by running them. */
#include <float.h>
#include <math.h>

#include "tests/emit/runner.h"

#define assert_bytes(on, found, expected, size)                                                              \
    ck_assert_msg(memcmp((const char *)(found), (const char *)(expected), size) == 0,                        \
                  "wrong " #found " on %s", (on)->target.name)

static ir_expr *at(ir_module *module, int64_t offset)
{
    return ir_i64(module, offset);
}

static ir_expr *bytes_of(ir_expr *index, int size)
{
    return ir_times(ir_cast(IR_I64, index), size);
}

static ir_stmt *counting(ir_module *module, ir_list *list, int count, ir_hint hint)
{
    ir_stmt *loop = ir_for(list, ir_var(module, IR_I32, "i"), at(module, 0), at(module, count));
    loop->hint = hint;
    return loop;
}

IR_TEST(takes_any_names_and_scalars)
{
    static const char *const names[] = {"kernel", "half",     "class",        "threadIdx", "größe",    "$",
                                        "",       NULL,       "min",          "M_PI",      "M_PI",     "i",
                                        "i",      "i_2",      "out_1_offset", "arguments", "__global", "2d",
                                        "linux",  "group_id", "f32x4",        "*/"};
    ir_function *kernel = ir_function_new(module, "task_test_0");
    ir_array *out = add_buffer(kernel, "out");
    ir_expr *flag = add_parameter(kernel, IR_BOOL, "bool"), *half = add_parameter(kernel, IR_F16, "half");
    ir_expr *small = add_parameter(kernel, IR_I8, "char");
    add_buffer(kernel, "unused");
    ir_expr *sum =
        ir_add(ir_cast(IR_I32, small), ir_select(flag, ir_cast(IR_I32, half), ir_int(module, IR_I32, 0)));
    for (int i = 0; i < COUNT_OF(names); i++)
        sum = ir_add(
            sum, ir_assign(&kernel->body, ir_var(module, IR_I32, names[i]), ir_int(module, IR_I32, i))->var);
    ir_store(&kernel->body, out, at(module, 0), ir_min(sum, ir_like(sum, 1000)));

    EACH_RUNNER (on) {
        int result = 0;
        bool yes = true;
        _Float16 hundred = 100;
        int8_t minus = -3;
        if (run_kernel(on, kernel, 1,
                       (argument[]){ARGUMENT(result), ARGUMENT(yes), ARGUMENT(hundred), ARGUMENT(minus),
                                    ARGUMENT(minus)}))
            ck_assert_int_eq(result, 97 + COUNT_OF(names) * (COUNT_OF(names) - 1) / 2);
    }
}

/* Counts the steps of Collatz's sequence from the group's number, in hundreds, and sums a table. */
IR_TEST(follows_control_flow)
{
    static const float weights[] = {0.5F, 2, -0.0F, 8}, limits[] = {INFINITY, -1};
    ir_function *kernel = ir_function_new(module, "flow");
    ir_array *out = add_buffer(kernel, "out"), *copy = ir_array_new(module, IR_PRIVATE, "copy", 16, 4);
    ir_array *table = ir_array_new(module, IR_CONSTANT, "table", 16, 4),
             *odd = ir_array_new(module, IR_CONSTANT, "table", 8, 4);
    table->data = (const void *)weights;
    odd->data = (const void *)limits;
    ir_list *body = &kernel->body;
    ir_expr *group = ir_position(module, IR_GROUP_ID, 0), *n = ir_let(body, "n", ir_plus(group, 1));
    ir_expr *total = ir_let(body, "total", ir_cast(IR_F32, ir_position(module, IR_GROUP_COUNT, 0)));
    ir_stmt *done = ir_emit(module, body, IR_BLOCK), *loop = ir_emit(module, &done->body, IR_LOOP);
    ir_stmt *is_one = ir_if(&loop->body, ir_eq(n, ir_like(n, 1)));
    ir_exit(&is_one->body, done);
    ir_stmt *is_odd = ir_if(&is_one->otherwise, ir_cast(IR_BOOL, ir_and(n, ir_like(n, 1))));
    ir_assign(&is_odd->body, n, ir_plus(ir_times(n, 3), 1));
    ir_assign(&is_odd->otherwise, n, ir_div(n, ir_like(n, 2)));
    ir_assign(&loop->body, total, ir_plus(total, 100));

    loop = counting(module, body, 4, IR_VECTORISE);
    ir_store(&loop->body, copy, bytes_of(loop->var, 4),
             loaded(&loop->body, IR_F32, table, bytes_of(loop->var, 4)));
    for (ir_hint hint = IR_UNROLL; hint <= IR_NO_UNROLL; hint++) {
        loop = counting(module, body, 4, hint);
        loop->step = ir_like(loop->var, hint == IR_UNROLL ? 1 : 3);
        ir_assign(&loop->body, total,
                  ir_add(total, loaded(&loop->body, IR_F32, copy, bytes_of(loop->var, 4))));
    }
    ir_expr *limit = loaded(body, IR_F32, odd, bytes_of(ir_eq(group, ir_like(group, 1)), 4));
    ir_store(body, out, bytes_of(group, 4), ir_binary(IR_FMIN, total, limit));

    EACH_RUNNER (on) {
        float results[3] = {0};
        if (run_kernel(on, kernel, 3, &ARGUMENT(results)))
            assert_bytes(on, results, ((float[]){22, -1, 722}), sizeof results);
    }
}

/* More elements than one SPIR-V instruction has words, and no whole number of rows. */
IR_TEST(reads_a_long_table)
{
    static unsigned char bytes[65535];
    for (int i = 0; i < COUNT_OF(bytes); i++)
        bytes[i] = i % 251;
    ir_function *kernel = ir_function_new(module, "lookup");
    ir_array *out = add_buffer(kernel, "out"),
             *table = ir_array_new(module, IR_CONSTANT, "table", sizeof bytes, 1);
    table->data = bytes;
    ir_expr *group = ir_position(module, IR_GROUP_ID, 0);
    ir_store(&kernel->body, out, group, loaded(&kernel->body, IR_U8, table, ir_times(group, 32767)));
    EACH_RUNNER (on) {
        unsigned char results[3] = {0};
        if (on->target.dialect == JIT_SPIRV && run_kernel(on, kernel, 3, &ARGUMENT(results)))
            assert_bytes(on, results, ((unsigned char[]){bytes[0], bytes[32767], bytes[65534]}),
                         sizeof results);
    }
}

/* A compiler that trusted types would keep the first value stored. */
IR_TEST(reinterprets_memory)
{
    ir_function *kernel = ir_function_new(module, "pun");
    ir_array *out = add_buffer(kernel, "out");
    ir_expr *zero = add_parameter(kernel, IR_I64, "zero");
    ir_array *arrays[] = {add_buffer(kernel, "global"), ir_array_new(module, IR_PRIVATE, "private", 8, 4),
                          ir_array_new(module, IR_LOCAL, "local", 8, 4)};
    for (int i = 0; i < COUNT_OF(arrays); i++) {
        ir_store(&kernel->body, arrays[i], at(module, 0), ir_int(module, IR_I32, 7));
        ir_store(&kernel->body, arrays[i], zero, ir_float(module, IR_F32, 1));
        ir_store(&kernel->body, out, at(module, 4 * i),
                 loaded(&kernel->body, IR_I32, arrays[i], at(module, 0)));
    }
    EACH_RUNNER (on) {
        int results[3] = {0}, scratch[2] = {0};
        int64_t offset = 0;
        if (run_kernel(on, kernel, 1, (argument[]){ARGUMENT(results), ARGUMENT(offset), ARGUMENT(scratch)}))
            assert_bytes(on, results, ((float[]){1, 1, 1}), sizeof results);
    }
}

/* Each type's vector goes through local and private memory, and has its lanes reversed. */
IR_TEST(moves_vectors)
{
    enum {
        BYTES = 16,
        TYPES = IR_F64 - IR_BOOL + 1
    };
    ir_function *kernel = ir_function_new(module, "vectors");
    ir_array *in = add_buffer(kernel, "in"), *out = add_buffer(kernel, "out");
    ir_list *body = &kernel->body;
    unsigned char input[TYPES][BYTES], expected[TYPES][2][BYTES];
    for (int t = 0; t < TYPES; t++) {
        int size = ir_bytes(IR_BOOL + t), count = BYTES / size;
        ir_type type = ir_vector_of(IR_BOOL + t, count);
        ir_expr *v = loaded(body, type, in, at(module, t * BYTES)), *lanes[BYTES];
        for (ir_space space = IR_PRIVATE; space <= IR_LOCAL; space++) {
            ir_array *stage = ir_array_new(module, space, "stage", 2 * BYTES, size);
            ir_store(body, stage, at(module, BYTES), v);
            v = loaded(body, type, stage, at(module, BYTES));
        }
        for (int lane = 0; lane < count; lane++) {
            lanes[lane] = ir_lane(v, count - 1 - lane);
            ir_value value = ir_int(module, IR_BOOL + t, lane % 3 * -lane)->value;
            ir_value_write(IR_BOOL + t, value, &input[t][lane * size]);
            ir_value_write(IR_BOOL + t, value, &expected[t][0][(count - 1 - lane) * size]);
            ir_value_write(IR_BOOL + t, ir_int(module, IR_BOOL + t, -1)->value, &expected[t][1][lane * size]);
        }
        ir_store(body, out, at(module, 2 * t * BYTES), ir_pack(lanes, count));
        ir_store(body, out, at(module, (2 * t + 1) * BYTES), ir_splat(ir_lane(v, 1), count));
    }
    EACH_RUNNER (on) {
        unsigned char output[sizeof expected] = {0};
        if (run_kernel(on, kernel, 1, (argument[]){ARGUMENT(input), ARGUMENT(output)}))
            assert_bytes(on, output, expected, sizeof expected);
    }
}

IR_TEST(needs_only_element_alignment_on_a_cpu)
{
    ir_function *kernel = ir_function_new(module, "shift");
    ir_array *a = add_buffer(kernel, "a");
    ir_expr *v = loaded(&kernel->body, ir_vector_of(IR_F32, 16), a, at(module, 4));
    ir_expr *mask = ir_let(&kernel->body, "mask",
                           ir_lt(ir_cast(IR_F64, v), ir_float(module, ir_vector_of(IR_F64, 16), 1)));
    ir_store(&kernel->body, a, at(module, 12), ir_select(mask, ir_float(module, v->type, -0.0), v));
    EACH_RUNNER (on) {
        float values[19] = {[16] = 5};
        if (!on->target.gpu_schedules && run_kernel(on, kernel, 1, &ARGUMENT(values)))
            ck_assert(values[18] == 5 && values[16] == 0 && signbit(values[16]) && !signbit(values[2]));
    }
}

enum {
    ITEMS = 40, /* a warp and a part */
    GROUPS = 3
};

static ir_stmt *add_atomic(ir_list *list, ir_atomic atomic, ir_array *array, ir_expr *offset, ir_expr *value)
{
    ir_stmt *stmt = ir_emit(value->module, list, IR_ATOMIC);
    stmt->atomic = atomic;
    stmt->array = array;
    stmt->offset = offset;
    stmt->value = value;
    return stmt;
}

/* Every item applies -6 or 3 to a 5: in global memory, in local memory, and alone in private memory. The
 * swaps all store 3. */
static double after_atomics(ir_atomic atomic, ir_type type, int count, int odd)
{
    bool is_unsigned = ir_is_integer(type) && !ir_is_signed(type);
    int even = count - odd;
    switch (atomic) {
    case IR_ATOMIC_ADD:
        return 5 + 3 * even - 6 * odd;
    case IR_ATOMIC_MIN:
        return odd && !is_unsigned ? -6 : 3;
    case IR_ATOMIC_MAX:
        return odd && is_unsigned ? -6 : 5;
    case IR_ATOMIC_AND:
        return 5 & 3 & (odd ? -6 : -1);
    case IR_ATOMIC_OR:
        return 5 | 3 | (odd ? -6 : 0);
    case IR_ATOMIC_XOR:
        return 5 ^ (even % 2 ? 3 : 0) ^ (odd % 2 ? -6 : 0);
    default:
        return 3;
    }
}

static void check_atomics(ir_module *module, const runner *on)
{
    enum {
        GLOBAL,
        LOCAL,
        PRIVATE,
        OLD,
        COLUMNS
    };
    static const ir_type types[] = {IR_I32, IR_U32, IR_I64, IR_U64, IR_F32, IR_F64};
    uint64_t results[COUNT_OF(types) * (IR_ATOMIC_COMPARE_EXCHANGE + 1)][COLUMNS] = {0};
    __typeof__(results) expected = {0};
    int items = on->target.gpu_schedules ? ITEMS - 1 : 1;
    ir_function *kernel = ir_function_new(module, "atomics");
    kernel->local_size[0] = items;
    ir_array *out = add_buffer(kernel, "out"),
             *shared = ir_array_new(module, IR_LOCAL, "shared", sizeof results, 8);
    ir_array *own = ir_array_new(module, IR_PRIVATE, "own", 8, 8);
    ir_expr *item = ir_position(module, IR_LOCAL_ID, 0),
            *is_odd = ir_cast(IR_BOOL, ir_and(item, ir_like(item, 1)));
    ir_expr *is_first = ir_eq(item, ir_like(item, 0));
    ir_list updates = {0};
    ir_stmt *before = ir_if(&kernel->body, is_first);
    ir_stmt *after =
        ir_if(&(ir_list){0}, ir_and(is_first, ir_eq(ir_position(module, IR_GROUP_ID, 0), at(module, 0))));

    for (int row = 0; row < COUNT_OF(results); row++) {
        ir_type type = types[row % COUNT_OF(types)];
        ir_atomic atomic = row / COUNT_OF(types);
        if (ir_is_float(type) && atomic >= IR_ATOMIC_AND && atomic <= IR_ATOMIC_XOR)
            continue;
        ir_expr *five = ir_int(module, type, 5), *place = at(module, row * (int)sizeof *results);
        ir_expr *value = ir_select(atomic < IR_ATOMIC_EXCHANGE ? is_odd : ir_bool(module, false),
                                   ir_like(five, -6), ir_like(five, 3));
        ir_store(&before->body, shared, place, five);
        ir_store(&after->body, own, at(module, 0), five);
        ir_stmt *all[] = {add_atomic(&updates, atomic, out, place, value),
                          add_atomic(&updates, atomic, shared, place, value),
                          add_atomic(&after->body, atomic, own, at(module, 0), value)};
        for (int i = 0; i < COUNT_OF(all); i++)
            all[i]->other = atomic == IR_ATOMIC_COMPARE_EXCHANGE ? five : NULL;
        ir_store(&after->body, out, ir_plus(place, 8 * LOCAL), loaded(&after->body, type, shared, place));
        ir_store(&after->body, out, ir_plus(place, 8 * PRIVATE),
                 loaded(&after->body, type, own, at(module, 0)));
        ir_store(&after->body, shared, place, five);
        ir_stmt *again = add_atomic(&after->body, atomic, shared, place, value);
        again->other = all[0]->other;
        again->var = ir_var(module, type, "old");
        ir_store(&after->body, out, ir_plus(place, 8 * OLD), again->var);

        double values[COLUMNS] = {after_atomics(atomic, type, GROUPS * items, GROUPS * (items / 2)),
                                  after_atomics(atomic, type, items, items / 2),
                                  after_atomics(atomic, type, 1, 0), 5};
        for (int column = 0; column < COLUMNS; column++)
            ir_value_write(type, ir_int(module, type, (int64_t)values[column])->value,
                           &expected[row][column]);
        ir_value_write(type, five->value, &results[row][GLOBAL]);
    }
    for (int phase = 0; phase < 2; phase++) {
        if (items > 1)
            ir_emit(module, &kernel->body, IR_BARRIER);
        ir_extend(&kernel->body, phase ? ir_only(after) : updates);
    }
    if (!run_kernel(on, kernel, GROUPS, &ARGUMENT(results)))
        return;
    for (int row = 0; row < COUNT_OF(results); row++)
        ck_assert_msg(!memcmp(results[row], expected[row], sizeof *results), "%s: atomic %d of %s",
                      on->target.name, row / COUNT_OF(types), ir_type_name(types[row % COUNT_OF(types)]));
}

IR_TEST(applies_atomics)
{
    EACH_RUNNER (on)
        check_atomics(module, on);
}

IR_TEST(adds_denormals_atomically)
{
    ir_function *kernel = ir_function_new(module, "tiny");
    ir_array *sums = add_buffer(kernel, "sums");
    const float addends[] = {FLT_TRUE_MIN, 0, -FLT_MIN};
    for (int i = 0; i < COUNT_OF(addends); i++)
        add_atomic(&kernel->body, IR_ATOMIC_ADD, sums, at(module, 4 * i),
                   ir_float(module, IR_F32, addends[i]));
    EACH_RUNNER (on) {
        float values[] = {0, FLT_TRUE_MIN, 3.5F * FLT_MIN};
        if (run_kernel(on, kernel, 3, &ARGUMENT(values)))
            assert_bytes(on, values, ((float[]){3 * FLT_TRUE_MIN, FLT_TRUE_MIN, FLT_MIN / 2}), sizeof values);
    }
}

IR_TEST(shuffles_in_a_short_warp)
{
    ir_function *kernel = ir_function_new(module, "warps");
    kernel->local_size[0] = ITEMS / 2;
    kernel->local_size[1] = 2;
    ir_array *out = add_buffer(kernel, "out");
    ir_expr *item =
        ir_add(ir_position(module, IR_LOCAL_ID, 0), ir_times(ir_position(module, IR_LOCAL_ID, 1), ITEMS / 2));
    static const ir_type types[] = {IR_I8, IR_I32, IR_U64, IR_F32, IR_F64};
    int results[COUNT_OF(types)][3][ITEMS];
    for (int t = 0; t < COUNT_OF(types); t++) {
        for (ir_subgroup kind = IR_SUBGROUP_SUM; kind <= IR_SUBGROUP_SHUFFLE_DOWN; kind++) {
            ir_stmt *stmt = ir_emit(module, &kernel->body, IR_SUBGROUP);
            stmt->subgroup = kind;
            stmt->var = ir_var(module, types[t], "got");
            stmt->value = ir_cast(types[t], item);
            stmt->other =
                kind == IR_SUBGROUP_SUM ? NULL : ir_int(module, IR_I32, kind == IR_SUBGROUP_SHUFFLE ? 9 : 3);
            ir_store(&kernel->body, out, bytes_of(ir_plus(item, (3 * t + kind) * ITEMS), 4),
                     ir_cast(IR_I32, stmt->var));
        }
    }
    EACH_RUNNER (on) {
        if (on->target.dialect != JIT_CUDA_C || !run_kernel(on, kernel, 1, &ARGUMENT(results)))
            continue;
        for (int t = 0; t < COUNT_OF(types); t++) {
            for (int i = 0; i < ITEMS; i++) {
                ck_assert_int_eq(
                    results[t][0][i],
                    ir_int(module, types[t] == IR_I8 ? IR_I8 : IR_I32, i < 32 ? 496 : 284)->value.i);
                ck_assert_int_eq(results[t][1][i], i < 32 ? 9 : i);
                ck_assert_int_eq(results[t][2][i], i + 3 < (i < 32 ? 32 : ITEMS) ? i + 3 : i);
            }
        }
    }
}
