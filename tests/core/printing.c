/* The printing options, and the environment's switches. The default device is "remote:0". */
#include <stdlib.h>

#include "tests/core/fixture.h"
#include "tests/core/output.h"

static tornado_plan *adding(int *out)
{
    int *in = ints(N, 1);
    tornado_graph *g = tornado_graph_new("s0");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, in);
    tornado_task(g, "t0", add, out, in, 1, N);
    tornado_task(g, "t1", add, out, in, 2, N);
    tornado_plan *plan = plan_of(g);
    tornado_plan_without_fusion(plan);
    return plan;
}

static const struct {
    const char *variable, *sign;
    tornado_status (*with)(tornado_plan *plan), (*without)(tornado_plan *plan);
} options[] = {
    {"TORNADO_PRINT_KERNEL", "// add on remote:0\n", tornado_plan_with_print_kernel,
     tornado_plan_without_print_kernel},
    {"TORNADO_THREAD_INFO", "Task info: s0.t1\n", tornado_plan_with_thread_info,
     tornado_plan_without_thread_info},
    {"TORNADO_PRINT_BYTECODES", "bc: END\n", tornado_plan_with_print_bytecodes,
     tornado_plan_without_print_bytecodes},
};

TEST_LOOP(options_turn_on_and_off_between_executions, COUNT_OF(options))
{
    int *out = ints(N, 0);
    tornado_plan *plan = adding(out);
    ck_assert_str_eq(output_of(plan), "");
    assert_ok(options[_i].with(plan));
    assert_ok(tornado_array_clear(out));
    ck_assert_int_eq(occurrences(output_of(plan), options[_i].sign), 1);
    assert_all(out, N, 3);
    assert_metric(plan, TORNADO_COMPILES, 0);
    assert_metric(plan, TORNADO_KERNEL_NS, 0);
    assert_ok(options[_i].without(plan));
    ck_assert_str_eq(output_of(plan), "");
    assert_fails(options[_i].with(NULL), TORNADO_ERROR_ARGUMENT, "the plan is null");
    tornado_plan_free(plan);
}

static tornado_plan *plan_under(const char *variable, const char *value)
{
    setenv(variable, value, 1);
    tornado_plan *plan = adding(ints(N, 0));
    unsetenv(variable);
    return plan;
}

TEST_LOOP(switches_are_read_as_people_type_them, COUNT_OF(options))
{
    static const char *const values[] = {"1",   "0",       "True", "FALSE", " on ",
                                         "off", "yes\r\n", "No",   "\tYES", " "};
    for (int i = 0; i < COUNT_OF(values); i++) {
        tornado_plan *plan = plan_under(options[_i].variable, values[i]);
        ck_assert_int_eq(occurrences(output_of(plan), options[_i].sign), i % 2 == 0);
        tornado_plan_free(plan);
    }
}

TEST(a_meaningless_value_is_named)
{
    static const char *const variables[] = {
        "TORNADO_EXPLAIN",  "TORNADO_PRINT_IR",      "TORNADO_PRINT_KERNEL",    "TORNADO_THREAD_INFO",
        "TORNADO_PROFILER", "TORNADO_PROFILER_DUMP", "TORNADO_PRINT_BYTECODES", "TORNADO_PROFILER_TRACE"};
    for (int i = 0; i < COUNT_OF(variables); i++) {
        tornado_plan *plan = plan_under(variables[i], "/dev/null/maybe");
        assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARGUMENT, variables[i]);
        assert_contains(tornado_error(), "\"/dev/null/maybe\"");
        tornado_plan_free(plan);
    }
}

TEST(a_kernel_is_printed_once)
{
    tornado_plan *plan = plan_under("TORNADO_PRINT_KERNEL", "1");
    assert_contains(output_of(plan), "void ");
    tornado_plan_set_arg(plan, "s0.t0", 2, 5);
    ck_assert_str_eq(output_of(plan), "");
    tornado_plan_free(plan);
}

TORNADO_TASK static void take_turns(int *from, int *to, int n, int steps)
{
    for (int t = 0; t < steps; t++) {
        for (int i = 0; i < n; i++)
            to[i] = from[n - 1 - i] + 1;
        int *older = from;
        from = to;
        to = older;
    }
}

TEST(copies_of_a_loop_are_explained_once)
{
    int *a = ints(N, 0), *b = ints(N, 0);
    setenv("TORNADO_EXPLAIN", "1", 1);
    output_begin();
    tornado_status status = tornado_run(take_turns, a, b, N, 3);
    ck_assert_int_eq(occurrences(output_end(), "task take_turns: loop i: "), 1);
    unsetenv("TORNADO_EXPLAIN");
    assert_ok(status);
}

TEST(steps_show_what_moves)
{
    tornado_plan *plan = plan_under("TORNADO_PRINT_BYTECODES", "1");
    static const char *const in_order[] = {
        "bc: BEGIN s0\n",
        "bc: ALLOC [",
        "bc: TRANSFER_HOST_TO_DEVICE_ONCE [",
        "] in of s0.t0 on remote:0, size=400 [Status: Transferred]\n",
        "bc: LAUNCH task s0.t0 - ",
        "bc: LAUNCH task s0.t1 - ",
        "bc: TRANSFER_DEVICE_TO_HOST_ALWAYS [",
        "] out of s0.t1 on remote:0, size=400\nbc: END\n",
    };
    const char *text = output_of(plan);
    for (int i = 0; i < COUNT_OF(in_order) && text; i++) {
        assert_contains(text, in_order[i]);
        text = strstr(text, in_order[i]);
    }
    text = output_of(plan);
    assert_contains(text, "] in of s0.t0 on remote:0, size=400 [Status: Present]\n");
    assert_lacks(text, "Transferred");
    assert_lacks(text, "ALLOC");

    tornado_plan_with_device(plan, other_device());
    assert_contains(output_of(plan), "bc: DEALLOC on remote:0, size=");
    tornado_plan_free(plan);
}

TEST(steps_show_a_ranged_upload)
{
    int *x = ints(N, 0);
    tornado_graph *g = tornado_graph_new("s0");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, x);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    tornado_plan_with_print_bytecodes(plan);
    tornado_plan_with_profiler(plan, TORNADO_PROFILER_SILENT);
    output_begin();
    tornado_status status = tornado_plan_transfer_range_to_device(plan, x, 2, 3);
    assert_contains(output_end(), "] on remote:0, size=12 [Status: Transferred]\n");
    assert_ok(status);
    ck_assert_uint_gt(metric_of(plan, TORNADO_COPY_IN_NS), 0);
    tornado_plan_free(plan);
}

TEST(thread_info_has_the_launched_sizes)
{
    tornado_plan *plan = plan_under("TORNADO_THREAD_INFO", "1");
    const char *text = output_of(plan);
    ck_assert_int_eq(occurrences(text, "Task info: "), metric_of(plan, TORNADO_LAUNCHES));
    assert_contains(text, "Task info: s0.t0\n\tBackend           : REMOTE\n");
    assert_contains(text, "\tDims              : 1\n\tGlobal work offset: [0]\n\tGlobal work size  : [1]\n"
                          "\tLocal  work size  : [1]\n\tNumber of workgroups  : [1]\n");
    tornado_plan_free(plan);
}

TEST(the_environment_reaches_single_calls)
{
    int *x = ints(N, 0);
    setenv("TORNADO_PROFILER", " Console", 1);
    output_begin();
    tornado_status status = tornado_run(bump, x, N);
    assert_contains(output_end(), "{\n    \"tornado_run\": {\n");
    unsetenv("TORNADO_PROFILER");
    assert_ok(status);
    assert_all(x, N, 1);
}
