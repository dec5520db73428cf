/* A module's tasks in graphs and plans. Like another language, this uses no macro of the library's. */
#include <stdlib.h>

#include "support/process.h"
#include "tests/source/tasks.h"
#include "tests/source/values.h"
#include "tests/support/devices.h"

enum {
    N = 4096
};

static tornado_module *module;
static int x[N], y[N], z[N], expected[N];

static tornado_module *compile_tasks(void)
{
    pl_bytes text;
    if (pl_file_read(TASKS_FILE, &text, &(tornado_pl_error){(char[256]){0}, 256}) != TORNADO_PL_OK)
        return NULL;
    tornado_module *compiled = tornado_module_compile(text.start, "tasks.c", NULL, 0);
    free(text.start);
    return compiled;
}

static void prepare(void)
{
    module = module ?: compile_tasks();
    ck_assert_msg(module, "%s", tornado_error());
    for (int i = 0; i < N; i++) {
        x[i] = i * 37 - 1000;
        y[i] = z[i] = expected[i] = -1;
    }
}

SUITE_SETUP(wrap_arrays)
{
    test_devices();
    tornado_array_wrap_bytes(x, sizeof x);
    tornado_array_wrap_bytes(y, sizeof y);
    tornado_array_wrap_bytes(z, sizeof z);
    suite_before_each(prepare);
}

/* Frees the graph. */
static tornado_plan *plan_of(tornado_graph *graph, tornado_device *device)
{
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new_((const tornado_snapshot *[]){snapshot}, 1, NULL);
    tornado_graph_free(graph);
    tornado_snapshot_free(snapshot);
    tornado_plan_with_device_(plan, device, NULL);
    return plan;
}

static tornado_plan *plan_for(const char *function, const tornado_value *values, size_t count)
{
    tornado_graph *graph = tornado_graph_new_("g", NULL);
    tornado_module_task(graph, "t", module, function, values, count);
    return plan_of(graph, test_devices()->items[0]);
}

static uint64_t metric(tornado_plan *plan, tornado_metric which)
{
    return tornado_result_metric(tornado_plan_result(plan), which);
}

static void assert_parameter(const tornado_parameter *p, const char *name, tornado_kind kind, size_t bytes)
{
    ck_assert_str_eq(p->name, name);
    ck_assert_int_eq(p->kind, kind);
    ck_assert_uint_eq(p->bytes, bytes);
}

TEST(tells_its_functions_and_their_signatures)
{
    const char *names[] = {"look_up", "step", "clamped_sum", "number_items", "collide", "store"};
    for (int i = 0; i < COUNT_OF(names); i++)
        ck_assert_str_eq(tornado_module_get_function(module, i), names[i]);
    ck_assert_ptr_null(tornado_module_get_function(module, COUNT_OF(names)));
    ck_assert_ptr_null(tornado_module_get_function(module, SIZE_MAX));

    const tornado_signature *signature = tornado_module_get_signature(module, "store");
    const tornado_parameter *p = signature->parameters;
    ck_assert_uint_eq(signature->parameter_count, 7);
    assert_parameter(&p[1], "rows", TORNADO_KIND_POINTER, sizeof(void *));
    ck_assert(p[1].is_const && p[1].element_kind == TORNADO_KIND_UNSIGNED && p[1].element_bytes == 2);
    ck_assert(!p[2].is_const && p[2].element_kind == TORNADO_KIND_FLOAT && p[2].element_bytes == 4);
    ck_assert_str_eq(p[2].type, "float *");
    assert_parameter(&p[3], "flag", TORNADO_KIND_BOOL, 1);
    assert_parameter(&p[4], "small", TORNADO_KIND_SIGNED, 1);
    assert_parameter(&p[5], "large", TORNADO_KIND_UNSIGNED, 8);
    assert_parameter(signature->result, "", TORNADO_KIND_VOID, 0);

    signature = tornado_module_get_signature(module, "clamped_sum");
    assert_parameter(&signature->parameters[1], "range", TORNADO_KIND_STRUCT, sizeof(struct range));
    assert_parameter(signature->result, "", TORNADO_KIND_SIGNED, sizeof(long));
    ck_assert_int_eq(tornado_module_get_signature(module, "number_items")->parameters->kind,
                     TORNADO_KIND_CONTEXT);
}

TEST(reads_tables_on_each_device)
{
    look_up(x, expected, N);
    tornado_plan *plan = plan_for("look_up", VALUES(POINTER(x), POINTER(y), INTEGER(N)));
    for (int i = 0; i < test_devices()->count; i++) {
        memset(y, 0, sizeof y);
        tornado_plan_with_device_(plan, test_devices()->items[i], NULL);
        assert_ok(tornado_plan_execute(plan));
        ck_assert_mem_eq(y, expected, sizeof y);
        ck_assert_uint_eq(metric(plan, TORNADO_SEQUENTIAL_LOOPS), 0);
    }
    tornado_plan_free(plan);
}

TEST(fuses_and_batches_once_its_module_is_freed)
{
    tornado_module *own = compile_tasks();
    tornado_graph *graph = tornado_graph_new_("g", NULL);
    tornado_module_task(graph, "a", own, "step", VALUES(POINTER(x), POINTER(y), INTEGER(5), INTEGER(N)));
    tornado_module_task(graph, "b", own, "step", VALUES(POINTER(y), POINTER(z), INTEGER(2), INTEGER(N)));
    tornado_transfer_to_device_(graph, TORNADO_EVERY_EXECUTION, (const void *[]){x}, 1, NULL);
    tornado_transfer_to_host_(graph, TORNADO_EVERY_EXECUTION, (const void *[]){z}, 1, NULL);
    tornado_module_free(own);
    tornado_plan *plan = plan_of(graph, test_devices()->items[0]);
    assert_ok(tornado_plan_execute(plan));
    step(x, expected, 7, N);
    ck_assert_mem_eq(z, expected, sizeof z);
    ck_assert_uint_eq(metric(plan, TORNADO_LAUNCHES), 1);

    tornado_plan_set_value(plan, "g.b", 2, &INTEGER(10));
    tornado_plan_with_batch_(plan, "4KiB", NULL);
    assert_ok(tornado_plan_execute(plan));
    step(x, expected, 15, N);
    ck_assert_mem_eq(z, expected, sizeof z);
    ck_assert_uint_ge(metric(plan, TORNADO_LAUNCHES), 4);
    tornado_plan_free(plan);
}

TEST(takes_structs_and_returns_values)
{
    struct range range = {0, 100};
    tornado_plan *plan = plan_for("clamped_sum", VALUES(POINTER(x), STRUCT(range), INTEGER(N)));
    for (int round = 0; round < 2; round++) {
        long sum;
        assert_ok(tornado_plan_execute(plan));
        assert_ok(tornado_result_value_(tornado_plan_result(plan), "g.t", &sum, sizeof sum, false, NULL));
        ck_assert_int_eq(sum, clamped_sum(x, range, N));
        range.high = 5000;
        assert_ok(tornado_plan_set_value(plan, "g.t", 1, &STRUCT(range)));
    }
    tornado_plan_free(plan);
}

TEST(runs_work_items_on_a_grid)
{
    tornado_plan *plan = plan_for("number_items", VALUES(POINTER(NULL), POINTER(y)));
    assert_ok(tornado_plan_set_grid(plan, "g.t", &(tornado_grid){.global = {N}, .local = {16}}));
    assert_ok(tornado_plan_execute(plan));
    for (int i = 0; i < N; i++)
        number_items(&(tornado_context){.global_id = {i}, .local_id = {i % 16}}, expected);
    ck_assert_mem_eq(y, expected, sizeof y);
    tornado_plan_free(plan);
}

/* Among the contestants is the host's own function. */
TEST(is_reconfigured)
{
    tornado_plan *plan = plan_for("step", VALUES(POINTER(x), POINTER(y), INTEGER(1), INTEGER(8)));
    tornado_plan_with_dynamic_reconfiguration_(plan, TORNADO_POLICY_END_TO_END, TORNADO_TRIALS_SERIAL, NULL);
    assert_ok(tornado_plan_execute(plan));
    ck_assert_ptr_nonnull(tornado_plan_get_choice(plan));
    step(x, expected, 1, 8);
    ck_assert_mem_eq(y, expected, sizeof y);
    tornado_plan_free(plan);
}

TEST(is_checked_against_a_sequential_run)
{
    const char *functions[] = {"look_up", "collide"};
    for (int i = 0; i < COUNT_OF(functions); i++) {
        tornado_plan *plan = plan_for(functions[i], VALUES(POINTER(x), POINTER(y), INTEGER(N)));
        tornado_plan_with_check(plan);
        ck_assert_int_eq(tornado_plan_execute(plan), i == 0 ? TORNADO_OK : TORNADO_ERROR_CHECK);
        tornado_plan_free(plan);
    }
    assert_contains(tornado_error(), "TORNADO_INDEPENDENT");
}

TEST(converts_numbers_as_a_call_would)
{
    static const unsigned short rows[2][2] = {{1, 2}, {3, 4}};
    float out[2] = {0}, wanted[2] = {0};
    tornado_array_wrap_bytes(rows, sizeof rows);
    tornado_array_wrap_bytes(out, sizeof out);
    tornado_value large = {.kind = TORNADO_KIND_UNSIGNED, .as.unsigned_integer = UINT64_MAX};
    assert_ok(tornado_module_run(
        module, "store",
        VALUES(REAL(2.9), POINTER(rows), POINTER(out), INTEGER(256), INTEGER(-128), large, INTEGER(3))));
    store(2, rows, wanted, true, -128, UINT64_MAX, 3);
    ck_assert_mem_eq(out, wanted, sizeof out);
    tornado_array_free(rows);
    tornado_array_free(out);
}

TEST(refuses_wrong_arguments)
{
    struct range range = {0};
    const struct {
        const char *function, *message;
        tornado_value values[4];
        size_t count;
    } cases[] = {
        {"step", "tasks.c: 'step' takes 4 arguments, not 1", {POINTER(x)}, 1},
        {"step", "takes 4 arguments", {POINTER(x)}, SIZE_MAX},
        {"look_up", "argument 1 of 'look_up': 'y' takes an array", {POINTER(x), INTEGER(0), INTEGER(1)}, 3},
        {"look_up", "'n' takes a number", {POINTER(x), POINTER(y), POINTER(z)}, 3},
        {"look_up", "doesn't fit the integer 'n'", {POINTER(x), POINTER(y), INTEGER(1L << 32)}, 3},
        {"look_up", "doesn't fit the integer 'n'", {POINTER(x), POINTER(y), REAL(NAN)}, 3},
        {"look_up", "'n' takes no struct", {POINTER(x), POINTER(y), STRUCT(range)}, 3},
        {"look_up", "0 is no kind", {POINTER(x), POINTER(y)}, 3},
        /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): that is the test */
        {"look_up", "99 is no kind", {{.kind = 99}}, 3},
        {"clamped_sum", "a struct of 8 bytes, not 4", {POINTER(x), STRUCT(range.low), INTEGER(1)}, 3},
        {"clamped_sum", "'range' is neither", {POINTER(x), POINTER(&range), INTEGER(1)}, 3},
        {"clamped_sum", "address is null", {POINTER(x), {.kind = TORNADO_KIND_STRUCT, .bytes = 8}}, 3},
        {"number_items", "only TORNADO_CONTEXT", {POINTER(x), POINTER(y)}, 2},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        assert_fails(tornado_module_run(module, cases[i].function, cases[i].values, cases[i].count),
                     TORNADO_ERROR_ARGUMENT, cases[i].message);
        tornado_plan *plan = plan_for(cases[i].function, cases[i].values, cases[i].count);
        assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARGUMENT, cases[i].message);
        tornado_plan_free(plan);
    }
    assert_fails(tornado_module_run(module, "Step", NULL, 0), TORNADO_ERROR_NOT_A_TASK,
                 "\"Step\"; there is look_up, step, ");
    assert_fails(
        tornado_module_run(module, "step", VALUES(POINTER(x), POINTER(y), INTEGER(0), INTEGER(N + 1))),
        TORNADO_ERROR_BOUNDS, "tasks.c:25");
    ck_assert_mem_eq(y, expected, sizeof y);
}

TEST(refuses_null_pointers)
{
    const tornado_status refused = TORNADO_ERROR_ARGUMENT;
    assert_null(tornado_module_get_function(NULL, 0), "the module is null");
    assert_null(tornado_module_get_signature(NULL, "step"), "the module is null");
    assert_null(tornado_module_get_signature(module, NULL), "name is null");
    assert_null(tornado_module_get_signature(module, ""), "no TORNADO_TASK function");
    assert_fails(tornado_module_run(NULL, "step", NULL, 0), refused, "the module is null");
    assert_fails(tornado_module_run(module, NULL, NULL, 0), refused, "name is null");
    assert_fails(tornado_module_run(module, "step", NULL, 4), refused, "arguments is null");
    tornado_module_free(NULL);

    tornado_value values[] = {POINTER(x), POINTER(y), INTEGER(N)};
    tornado_graph *graph = tornado_graph_new_("g", NULL);
    assert_fails(tornado_module_task(NULL, "t", module, "look_up", values, 3), refused, "the graph is null");
    assert_fails(tornado_module_task(graph, NULL, module, "look_up", values, 3), refused, "name is null");
    assert_fails(tornado_module_task(graph, "t", NULL, "look_up", values, 3), refused, "the module is null");
    assert_fails(tornado_module_task(graph, "t", module, NULL, values, 3), refused, "name is null");
    assert_fails(tornado_module_task(graph, "t", module, "look_up", NULL, 3), refused, "arguments is null");
    tornado_graph_free(graph);

    tornado_plan *plan = plan_for("look_up", values, 3);
    assert_fails(tornado_plan_set_value(NULL, "g.t", 0, values), refused, "the plan is null");
    assert_fails(tornado_plan_set_value(plan, "g.t", 0, NULL), refused, "the value is null");
    assert_fails(tornado_plan_set_value(plan, NULL, 0, values), refused, "null");
    assert_fails(tornado_plan_set_value(plan, "g.t", -1, values), refused, "no argument -1");
    assert_fails(tornado_plan_set_grid(NULL, "g.t", &(tornado_grid){0}), refused, "the plan is null");
    assert_fails(tornado_plan_set_grid(plan, "g.t", NULL), refused, "the grid is null");
    assert_fails(tornado_plan_set_grid(plan, "g.u", &(tornado_grid){.global = {1}}), refused, "\"g.u\"");
    assert_fails(tornado_plan_execute(plan), refused, "the value is null");
    tornado_plan_free(plan);

    /* A null `where` adds nothing. */
    ck_assert_int_eq(tornado_transfer_to_host_(NULL, TORNADO_EVERY_EXECUTION, NULL, 0, NULL), refused);
    ck_assert_str_eq(tornado_error(), "the graph is null");
    ck_assert_int_eq(tornado_result_transfer_to_host_(NULL, NULL, 0, NULL), refused);
    assert_lacks(tornado_error(), "(null)");
}
