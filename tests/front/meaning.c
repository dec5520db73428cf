/* Each sample's bytecode means what the compiled function does. This file stands in for libtornado. */
#include <math.h>
#include <stdlib.h>

#include "tests/front/samples/sample.h"
#include "tests/support/interpreter.h"
#include "tests/support/suite.h"

enum {
    MAX_RECORDS = 64,
    SEED_COUNT = 100,
};

static const tornado_record *records[MAX_RECORDS];
static int record_count;
static sample *captured;

void tornado_record_register(const tornado_record *record)
{
    if (record_count == MAX_RECORDS)
        abort();
    records[record_count++] = record;
}

void tornado_record_unregister(const tornado_record *record)
{
    (void)record;
}

void tornado_record_capture(const void *const *values)
{
    captured = *(sample *const *)values[0];
}

static const tornado_record *find(tornado_function function)
{
    for (int i = 0; i < record_count; i++)
        if (records[i]->function == function)
            return records[i];
    ck_abort_msg("an import has no record");
}

static void randomise(sample *s, unsigned short seed)
{
    static const double special[] = {0, -0.0, INFINITY, -INFINITY, NAN, 1e-40, -1e-310, 2.5, -0.5, 1, 1e30};
    unsigned short state[3] = {seed, seed, 1};
    *s = (sample){0};
    for (int i = 0; i < INPUT_COUNT; i++) {
        s->small[i] = (int)(nrand48(state) >> 8) % 8;
        s->bits[i] = (int64_t)((uint64_t)jrand48(state) << 32 ^ (uint32_t)jrand48(state));
        s->real[i] =
            i < INPUT_COUNT / 2 ? 200 * erand48(state) - 100 : special[nrand48(state) % COUNT_OF(special)];
    }
}

typedef struct trial {
    ir_module *module;
    const tornado_record *record;
    sample interpreted;
} trial;

static void run_trial(void *context)
{
    trial *t = context;
    interpret(t->module, t->record, find, &(ir_value){.u = (uintptr_t)&t->interpreted});
}

static void compare(const char *name, int seed, const sample *got, const sample *expected)
{
    for (int i = 0; i < MAX_RESULTS; i++) {
        double x = got->reals[i], y = expected->reals[i];
        if (got->integers[i] != expected->integers[i])
            ck_abort_msg("%s, seed %d: integer %d is %lld, not %lld", name, seed, i,
                         (long long)got->integers[i], (long long)expected->integers[i]);
        if (isnan(y) ? !isnan(x) : x != y || !signbit(x) != !signbit(y))
            ck_abort_msg("%s, seed %d: real %d is %a, not %a", name, seed, i, x, y);
    }
    ck_assert_int_eq(got->integer_count, expected->integer_count);
    ck_assert_int_eq(got->real_count, expected->real_count);
    ck_assert_int_le(got->integer_count, MAX_RESULTS);
}

static bool is_sample(const tornado_record *record)
{
    return strcmp(record->name, "front_elsewhere") != 0;
}

/* The records register themselves before the tests do. */
TEST_LOOP(bytecode_agrees_with_the_thunk, record_count)
{
    const tornado_record *record = records[_i];
    for (int seed = 0; seed < SEED_COUNT && is_sample(record); seed++) {
        trial t = {.module = ir_module_new(), .record = record};
        randomise(&t.interpreted, seed);
        sample direct = t.interpreted, *argument = &direct;
        record->thunk((void *[]){&argument}, NULL);
        ck_assert_msg(!ir_try(t.module, run_trial, &t), "%s", ir_failure_message(t.module));
        compare(record->name, seed, &t.interpreted, &direct);
        ir_module_free(t.module);
    }
}

TEST(capture_passes_the_arguments_and_runs_nothing)
{
    ck_assert_int_ge(record_count, 20);
    for (int i = 0; i < record_count; i++) {
        if (!is_sample(records[i]))
            continue;
        sample s = {0};
        captured = NULL;
        ((void (*)(sample *))records[i]->capture)(&s);
        ck_assert_ptr_eq(captured, &s);
        ck_assert_int_eq(s.integer_count + s.real_count, 0);
    }
}
