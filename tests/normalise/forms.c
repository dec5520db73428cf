/* The normal form of real C has the expected shape, and computes what the compiled function does. This file
 * stands in for libtornado. */
#include <stdio.h>
#include <stdlib.h>

#include "compiler/ir/bytecode.h"
#include "compiler/ir/print.h"
#include "compiler/ir/verify.h"
#include "tests/normalise/samples/sample.h"
#include "tests/support/interpreter.h"
#include "tests/support/ir_test.h"

enum {
    MAX_SAMPLES = 256
};

static const tornado_record *records[MAX_SAMPLES];
static struct {
    tornado_function function;
    const char *const *shape;
} samples[MAX_SAMPLES];
static int record_count, sample_count;

void tornado_record_register(const tornado_record *record)
{
    if (record_count == MAX_SAMPLES)
        abort();
    records[record_count++] = record;
}

void tornado_record_unregister(const tornado_record *record)
{
    (void)record;
}

void tornado_record_capture(const void *const *values)
{
    (void)values;
}

size_t tornado_array_bytes_left(const void *pointer)
{
    ck_abort_msg("a sample that asks for the length of %p was called directly", pointer);
}

void add_sample(tornado_function function, const char *const *shape)
{
    if (sample_count == MAX_SAMPLES)
        abort();
    samples[sample_count].function = function;
    samples[sample_count++].shape = shape;
}

static const tornado_record *record_of(tornado_function function)
{
    for (int i = 0; i < record_count; i++)
        if (records[i]->function == function)
            return records[i];
    ck_abort_msg("a sample has no record");
}
#define RECORD(function) record_of((tornado_function)(function))

static ir_function *source_of(ir_module *module, const tornado_record *record)
{
    return ir_read_bytecode(module, (ir_bytecode){record->bytecode, record->bytecode_bytes}).entry;
}

static normal_task normal_form(ir_module *module, const tornado_record *record, bool may_assume)
{
    normal_task task = normalise(source_of(module, record), may_assume);
    ir_verify(task.function, IR_NORMAL_FORM);
    ck_assert(may_assume || !task.assumed_apart.count);
    return task;
}

static void normalise_source(void *source)
{
    normalise(source, true);
}

static void assert_shape(const normal_task *task, const char *const *shape)
{
    const char *text = ir_print_function(task->function);
    for (; *shape; shape++) {
        bool is_wanted = **shape != '!';
        if (!strstr(text, *shape + !is_wanted) == is_wanted) {
            fputs(text, stderr);
            ck_abort_msg("%s doesn't match \"%s\"", task->function->name, *shape);
        }
    }
}
#define ASSERT_SHAPE(task, ...) assert_shape(task, (const char *const[]){__VA_ARGS__, NULL})

/* The samples register themselves before the tests do. */
IR_TEST_LOOP(has_its_shape, sample_count)
{
    const tornado_record *record = record_of(samples[_i].function);
    const char *const *shape = samples[_i].shape;
    for (; *shape && **shape == '?'; shape++)
        assert_ir_fails(module, normalise_source, source_of(module, record), IR_UNSUPPORTED, *shape + 1);
    if (!*shape)
        return;
    normal_task task = normal_form(module, record, true);
    assert_shape(&task, shape);
    normalise_again(&task);
    assert_shape(&task, shape);
}

typedef struct memory {
    int a[LENGTH], gap, b[LENGTH];
} memory;

static memory random_memory(unsigned short seed)
{
    memory m = {0};
    unsigned short state[3] = {seed, seed, 1};
    for (int i = 0; i < LENGTH; i++) {
        m.a[i] = (int)(nrand48(state) >> 8) % 16;
        m.b[i] = (int)(nrand48(state) >> 8) % 16;
    }
    return m;
}

static void run(const normal_task *task, const tornado_record *record, memory *m, void *const *arguments,
                void *result)
{
    known_array arrays[] = {{m->a, sizeof m->a}, {m->b, sizeof m->b}, {0}};
    interpret_normal(task, record, arguments, result, arrays);
}

static void compare(const normal_task *task, const tornado_record *record, int n, int m, bool overlaps)
{
    memory sides[2];
    int results[2];
    for (int side = 0; side < 2; side++) {
        sides[side] = random_memory(16 * n + m);
        int *a = sides[side].a, *b = overlaps ? a + (n & 1) : sides[side].b;
        void *arguments[] = {&a, &b, &n, &m};
        if (side)
            run(task, record, &sides[side], arguments, &results[side]);
        else
            record->thunk(arguments, &results[side]);
    }
    if (results[0] == results[1] && !memcmp(&sides[0], &sides[1], sizeof *sides))
        return;
    fputs(ir_print_function(task->function), stderr);
    ck_abort_msg("%s differs at n = %d, m = %d: it returns %d for %d", record->name, n, m, results[1],
                 results[0]);
}

/* As the driver makes a variant. */
static normal_task specialised(normal_task task, int n, int m)
{
    ir_function *general = task.function;
    ir_map constants = {0};
    IR_EACH (in, task.inputs)
        if (!in.array)
            ir_put(general->module, &constants, in.value, ir_like(in.value, in.index == 2 ? n : m));
    task.function = ir_function_new(general->module, general->name);
    task.function->result = general->result;
    ir_clone(&task.function->body, general->body, &constants);
    normalise_again(&task);
    ir_verify(task.function, IR_NORMAL_FORM);
    return task;
}

static const char *input_names(const normal_task *task)
{
    const char *names = "";
    IR_EACH (in, task->inputs)
        names = ir_format(task->function->module, "%s%s%s", names, *names ? " " : "", in.name);
    return names;
}

IR_TEST_LOOP(keeps_its_results, sample_count)
{
    const tornado_record *record = record_of(samples[_i].function);
    if (**samples[_i].shape == '?')
        return;
    normal_task bold = normal_form(module, record, true), careful = normal_form(module, record, false);
    ck_assert_str_eq(input_names(&bold), input_names(&careful));
    static const int sizes[] = {-2, 0, 1, 2, 5, 12};
    for (int i = 0; i < COUNT_OF(sizes) * COUNT_OF(sizes); i++) {
        int n = sizes[i / COUNT_OF(sizes)], m = sizes[i % COUNT_OF(sizes)];
        compare(&bold, record, n, m, false);
        compare(&careful, record, n, m, true);
        normal_task variant = specialised(bold, n, m);
        compare(&variant, record, n, m, false);
    }
}

IR_TEST(structs_describe_arrays)
{
    normal_task task = normal_form(module, RECORD(by_pointer), true);
    ck_assert_str_eq(input_names(&task), "in out ignored in->data out->data in->columns in->rows");
    ASSERT_SHAPE(&task, COUNTED, "for i in 0 .. in->rows", "= i32 out[8]", "= i32 in->data[0]");

    memory got = random_memory(1), expected = got;
    matrix in = {got.a, 3, 5, NULL}, out = {got.b, 7, 0, NULL}, *pointers[] = {&in, &out, NULL};
    known_array arrays[] = {{got.a, sizeof got.a}, {got.b, sizeof got.b}, {&out, sizeof out}, {0}};
    interpret_normal(&task, NULL, (void *[]){pointers, pointers + 1, pointers + 2}, NULL, arrays);
    by_pointer(&(matrix){expected.a, 3, 5, NULL}, &(matrix){expected.b, 7, 0, NULL}, NULL, 0);
    ck_assert_mem_eq(&got, &expected, sizeof got);
    ck_assert_int_eq(out.rows, 8);
}

IR_TEST(struct_parameter_with_an_indexed_member)
{
    normal_task task = normal_form(module, RECORD(by_value), true);
    ASSERT_SHAPE(&task, COUNTED, "i32(f.count)");
    ck_assert_int_eq(task.assumed_apart.count, 1);

    memory got = random_memory(2), expected = got;
    run(&task, NULL, &got, (void *[]){&(filter){{1, -2, 3, 4}, got.a, 9}, &(int *){got.b}}, NULL);
    by_value((filter){{1, -2, 3, 4}, expected.a, 9}, expected.b);
    ck_assert_mem_eq(&got, &expected, sizeof got);
}

IR_TEST(file_scope_variables_are_inputs_unless_written)
{
    normal_task task = normal_form(module, RECORD(from_file_scope), true);
    ck_assert_str_eq(input_names(&task), "table_length calls table table table_length");
    ASSERT_SHAPE(&task, COUNTED, "= i32 calls[0]");

    memory got = random_memory(3), expected = got;
    table = got.a;
    table_length = calls = 6;
    run(&task, RECORD(from_file_scope), &got, (void *[]){NULL}, NULL);
    ck_assert_int_eq(calls--, 7);
    table = expected.a;
    from_file_scope();
    ck_assert_mem_eq(&got, &expected, sizeof got);
}

IR_TEST(swapped_structs_become_two_copies)
{
    normal_task task = normal_form(module, RECORD(swaps_structs), true);
    ASSERT_SHAPE(&task, COUNTED, "for i.1 in 0 .. second->rows", "!for i.2 in");

    memory got = random_memory(4), expected = got;
    matrix *first = &(matrix){got.a, 9, 0, NULL}, *second = &(matrix){got.b, 7, 0, NULL};
    run(&task, NULL, &got, (void *[]){&first, &second, &(int){5}}, NULL);
    swaps_structs(&(matrix){expected.a, 9, 0, NULL}, &(matrix){expected.b, 7, 0, NULL}, 5);
    ck_assert_mem_eq(&got, &expected, sizeof got);
}

IR_TEST_LOOP(begin_and_end_pointers_and_a_returned_struct, 2)
{
    normal_task task = normal_form(module, RECORD(returns_struct), true);
    ASSERT_SHAPE(&task, COUNTED, "begin_after");

    memory m = {.a = {9, 9, 4, 2, 7, 9}, .b = {10}};
    int *begin = m.a + 2, *end = m.a + 5, *bias = _i ? m.b : NULL;
    extremes got;
    run(&task, NULL, &m, (void *[]){&begin, &end, &bias}, &got);
    ck_assert_int_eq(got.least, 2 + 10 * _i);
    ck_assert_int_eq(got.most, LENGTH - 2 + 13 + 30 * _i);
}

IR_TEST(work_items_keep_their_memory_traffic)
{
    normal_task task = normal_form(module, RECORD(work_item), true);
    ck_assert_ptr_nonnull(task.context);
    ck_assert_str_eq(input_names(&task), "out in n");
    ASSERT_SHAPE(&task, COUNTED, "!context", "global_size0", "= i32 tile[i64(local_id0) * 4]", "!max(out");
    ck_assert_int_eq(task.assumed_apart.count, 0);
}

IR_TEST(recursion_across_files_is_refused)
{
    ir_function *ping = ir_function_new(module, "ping"), *pong = ir_function_new(module, "pong");
    ir_emit(module, &ping->body, IR_CALL)->callee = pong;
    ir_stmt *call = ir_emit(module, &pong->body, IR_CALL);
    call->callee = ping;
    call->at = (ir_location){.file = "pong.c", .line = 7};
    assert_ir_fails(module, normalise_source, ping, IR_UNSUPPORTED,
                    "pong.c:7: a task can't use recursion: ping -> pong -> ping");
}
