#include "compiler/ir/bytecode.h"

#include "compiler/ir/print.h"
#include "compiler/ir/text.h"
#include "tests/ir/sample.h"
#include "tests/support/ir_test.h"

/* sample_task in version 1. Programs hold such bytes for ever, so these never change. */
static const unsigned char version_1[] = {
#include "tests/ir/version_1.inc"
};
/* catalogue_task, likewise. */
static const unsigned char version_1_catalogue[] = {
#include "tests/ir/version_1_catalogue.inc"
};

typedef struct reading {
    ir_module *module;
    ir_bytecode bytecode;
} reading;

static void read_and_print(void *context)
{
    const reading *r = context;
    ir_print_program(ir_read_bytecode(r->module, r->bytecode).entry);
}

static ir_failure failure_of(const unsigned char *bytes, size_t size)
{
    reading r = {ir_module_new(), {bytes, size}};
    ir_failure failure = ir_try(r.module, read_and_print, &r);
    ir_module_free(r.module);
    return failure;
}

IR_TEST(reads_version_1)
{
    ir_unit unit = ir_read_bytecode(module, (ir_bytecode){version_1, sizeof version_1});
    ck_assert_str_eq(ir_print_program(unit.entry), sample_text);
    ck_assert_int_eq(unit.functions.count, 3);
    ck_assert_int_eq(unit.imports.count, 1);
    ck_assert_int_eq(unit.imports.items[0]->import_index, 2);
    ck_assert_int_eq(unit.externals.count, 1);
    ck_assert_int_eq(unit.externals.items[0]->index, 5);
    const ir_stmt *loop = unit.entry->body.items[3]->body.items[0];
    ck_assert_str_eq(loop->at.file, "b.h");
    ck_assert_int_eq(loop->at.line, 300);
    ck_assert_str_eq(loop->text, "i");
    ck_assert_mem_eq(unit.entry->body.items[5]->arguments.items[1]->array->data, "\1\0\2\377", 4);
}

static void note_operations(ir_expr *a, bool *seen)
{
    seen[a->op] = true;
    for (int i = 0; i < a->count; i++)
        note_operations(a->operands[i], seen);
}

IR_TEST(reads_every_operation_and_statement_of_version_1)
{
    ir_function *catalogue =
        ir_read_bytecode(module, (ir_bytecode){version_1_catalogue, sizeof version_1_catalogue}).entry;
    ck_assert_str_eq(ir_print_program(catalogue), ir_print_program(catalogue_task(module)));

    ir_list both =
        ir_flatten(ir_read_bytecode(module, (ir_bytecode){version_1, sizeof version_1}).entry->body);
    ir_extend(&both, ir_flatten(catalogue->body));
    bool kinds[IR_KIND_COUNT] = {0}, operations[IR_OP_COUNT] = {0};
    IR_EACH (stmt, both) {
        kinds[stmt->kind] = true;
        IR_EACH_OPERAND (operand, stmt)
            note_operations(*operand, operations);
    }
    /* Those that are left out don't belong in the source form. */
    for (int kind = 0; kind <= IR_SUBGROUP; kind++)
        ck_assert_msg(kinds[kind] || kind == IR_FOR, "no statement of kind %d", kind);
    for (int op = 0; op <= IR_LDEXP; op++)
        ck_assert_msg(operations[op] || (op >= IR_GROUP_ID && op <= IR_GROUP_COUNT), "no %s",
                      ir_ops[op].text);
}

IR_TEST(writes_the_same_bytes_whatever_the_ids)
{
    ir_function *read = ir_read_bytecode(module, (ir_bytecode){version_1, sizeof version_1}).entry;
    ir_bytecode first = ir_write_bytecode(sample_task(module)), second = ir_write_bytecode(read);
    ck_assert_uint_eq(first.size, second.size);
    ck_assert_mem_eq(first.bytes, second.bytes, first.size);
    ck_assert_str_eq(ir_print_program(ir_read_bytecode(module, first).entry), sample_text);
}

IR_TEST(keeps_the_numbers_of_version_1)
{
    static const char ops[] =
        "const var + - * / % - & | ^ ~ << >> min max popcount clz ctz == != < <= select cast bitcast address "
        "offset "
        "distance bytes_left group_id local_id group_count splat pack lane fabs fmin fmax fma sqrt cbrt "
        "hypot pow exp "
        "exp2 exp10 expm1 log log2 log10 log1p logb sin cos tan asin acos atan atan2 sinh cosh tanh asinh "
        "acosh atanh "
        "erf erfc tgamma lgamma floor ceil trunc round rint fmod remainder fdim copysign nextafter ldexp ";
    ir_text now = {.module = module};
    for (int op = 0; op < IR_OP_COUNT; op++)
        ir_text_format(&now, "%s ", ir_ops[op].text);
    ck_assert_msg(strncmp(ir_text_string(&now), ops, sizeof ops - 1) == 0, "%s", ir_text_string(&now));

    static const int enums[][16] = {
        {IR_VOID, IR_BOOL, IR_I8, IR_U8, IR_I16, IR_U16, IR_I32, IR_U32, IR_I64, IR_U64, IR_F16, IR_F32,
         IR_F64, IR_PTR, -1},
        {IR_PRIVATE, IR_LOCAL, IR_CONSTANT, IR_EXTERNAL, -1},
        {IR_ASSIGN, IR_LOAD, IR_STORE, IR_ATOMIC, IR_IF, IR_BLOCK, IR_EXIT, IR_LOOP, IR_FOR, IR_CALL,
         IR_DECLARE, IR_BARRIER, IR_SUBGROUP, -1},
        {IR_ATOMIC_ADD, IR_ATOMIC_MIN, IR_ATOMIC_MAX, IR_ATOMIC_AND, IR_ATOMIC_OR, IR_ATOMIC_XOR,
         IR_ATOMIC_EXCHANGE, IR_ATOMIC_COMPARE_EXCHANGE, -1},
        {IR_SUBGROUP_SUM, IR_SUBGROUP_SHUFFLE, IR_SUBGROUP_SHUFFLE_DOWN, -1},
        {IR_UNMARKED, IR_MARK_PARALLEL, IR_MARK_INDEPENDENT, -1},
        {IR_BY_VALUE, IR_AGGREGATE, IR_RESULT, IR_CONTEXT, -1},
    };
    for (int i = 0; i < COUNT_OF(enums); i++)
        for (int number = 0; enums[i][number] >= 0; number++)
            ck_assert_int_eq(enums[i][number], number);
}

IR_TEST(names_a_newer_version)
{
    reading r = {module, {(const unsigned char *)"TNIR\143", 5}};
    assert_ir_fails(module, read_and_print, &r, IR_UNSUPPORTED, "version 99");
    assert_contains(ir_failure_message(module), ir_format(module, "up to version %d", IR_BYTECODE_VERSION));
}

TEST(refuses_every_truncation)
{
    for (size_t size = 0; size < sizeof version_1; size++)
        ck_assert_int_eq(failure_of(version_1, size), IR_INVALID);
}

/* Some changes leave another valid task. */
TEST(survives_any_changed_byte)
{
    static const unsigned char changes[] = {1, 2, 3, 4, 7, 8, 16, 32, 64, 127, 128, 255};
    unsigned char bytes[sizeof version_1];
    int tries = 0, refused = 0;
    for (size_t at = sizeof "TNIR"; at < sizeof bytes; at++) {
        for (int i = 0; i < COUNT_OF(changes); i++, tries++) {
            memcpy(bytes, version_1, sizeof bytes);
            bytes[at] ^= changes[i];
            ir_failure failure = failure_of(bytes, sizeof bytes);
            ck_assert_msg(failure == IR_NO_FAILURE || failure == IR_INVALID, "byte %zu: %d", at, failure);
            refused += failure == IR_INVALID;
        }
    }
    ck_assert_int_gt(refused, tries / 2);
}

IR_TEST_LOOP(refuses_endless_nesting, 2)
{
    enum {
        LEVELS = 200000
    };
    /* An unnamed function, up to its result; then a negation, or no result and a list that holds a block. */
    static const unsigned char start[] = {'T', 'N', 'I', 'R', 1, 1, 0, 0, 0, 0, 0, 0};
    static const unsigned char negation[] = {1, IR_NEG, IR_I32, 1, 0, 1};
    static const unsigned char block[] = {1, IR_BLOCK, 0, 0, 0, 0, 0, 0, 0, 0, 0};
    size_t size = sizeof start - !_i, step = _i ? sizeof block : sizeof negation;
    unsigned char *bytes = memcpy(ir_alloc(module, size + LEVELS * step), start, size);
    for (int level = 0; level < LEVELS; level++, size += step)
        memcpy(bytes + size, _i ? block : negation, step);
    assert_ir_fails(module, read_and_print, (&(reading){module, {bytes, size}}), IR_INVALID,
                    "nests too deeply");
}

static void write_function(void *function)
{
    ir_write_bytecode(function);
}

IR_TEST(writes_nothing_that_it_would_not_read)
{
    ir_function *task = ir_function_new(module, "deep");
    ir_expr *x = add_parameter(task, IR_F32, "x"), *sum = x;
    for (int i = 0; i < 3000; i++)
        sum = ir_add(sum, x);
    task->result = ir_let(&task->body, "sum", sum);
    assert_ir_fails(module, write_function, task, IR_UNSUPPORTED, "deep nests more than");
}
