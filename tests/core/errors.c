#include <math.h>
#include <stdio.h>

#include "tests/core/fixture.h"

static void unmarked(int *x)
{
    *x = 1;
}

static void assert_from_line(int line)
{
    char where[32];
    snprintf(where, sizeof where, "errors.c:%d: ", line);
    assert_contains(tornado_error(), where);
}

TEST(a_graph_keeps_its_first_error)
{
    int *a = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "fine", bump, a, N);
    int line = __LINE__ + 1;
    tornado_task(g, "t", unmarked, a);
    tornado_task(g, "fine", bump, a, N);
    assert_contains(tornado_error(), "already a task \"g.fine\"");
    tornado_plan *plan = plan_of(g);
    tornado_plan_with_graph(plan, 5);
    for (int again = 0; again < 2; again++) {
        assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_NOT_A_TASK, "'unmarked' is no task");
        assert_from_line(line);
    }
    assert_all(a, N, 0);
    tornado_plan_free(plan);
    assert_fails(tornado_run(unmarked, a), TORNADO_ERROR_NOT_A_TASK, "tornado-cc");
}

static const char *misuse(tornado_plan *plan, int which)
{
    switch (which) {
    case 0:
        tornado_plan_with_task_device(plan, "g.typo", tornado_device_default());
        return "\"g.typo\"";
    case 1:
        tornado_plan_with_grid(plan, "t", (tornado_grid){.global = {1}});
        return "such as \"g.t\"";
    case 2:
        tornado_plan_with_device(plan, tornado_device_find("abacus"));
        return "abacus";
    case 3:
        tornado_plan_with_graph(plan, -1);
        return "no graph -1";
    case 4:
        tornado_plan_set_arg(plan, "g.t", 2, 0);
        return "no argument 2";
    case 5:
        tornado_plan_set_arg(plan, "g.t", 0, 1);
        return "'x' takes an array";
    case 6:
        tornado_plan_set_arg(plan, "g.t", 1, plan);
        return "'n' takes a number";
    case 7:
        tornado_plan_set_arg(plan, "g.t", 1, NAN);
        return "doesn't fit";
    case 8:
        tornado_plan_set_arg(plan, NULL, 1, 1);
        return "null";
    default:
        /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): that is the misuse. */
        tornado_plan_with_profiler(plan, (tornado_profiler_mode)which);
        return "no profiler mode";
    }
}

TEST_LOOP(a_plan_keeps_its_first_error, 10)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", bump, ints(N, 0), N);
    tornado_plan *plan = plan_of(g);
    const char *part = misuse(plan, _i);
    tornado_plan_with_graph(plan, 77);
    assert_fails(tornado_plan_execute(plan), _i == 2 ? TORNADO_ERROR_NO_DEVICE : TORNADO_ERROR_ARGUMENT,
                 part);
    assert_contains(tornado_error(), "errors.c:");
    tornado_plan_free(plan);
}

TEST(null_handles_are_errors)
{
    int *a = ints(N, 0);
    assert_fails(tornado_task(NULL, "t", bump, a, N), TORNADO_ERROR_ARGUMENT, "graph is null");
    assert_fails(tornado_transfer_to_host(NULL, TORNADO_UNDER_DEMAND, a), TORNADO_ERROR_ARGUMENT, "null");
    assert_fails(tornado_plan_execute(NULL), TORNADO_ERROR_ARGUMENT, "plan is null");
    assert_fails(tornado_plan_set_arg(NULL, "g.t", 0, 1), TORNADO_ERROR_ARGUMENT, "plan is null");
    assert_fails(tornado_plan_with_strict_math(NULL), TORNADO_ERROR_ARGUMENT, "plan is null");
    assert_fails(tornado_result_transfer_to_host(tornado_plan_result(NULL), a), TORNADO_ERROR_ARGUMENT,
                 "null");
    assert_fails(tornado_result_value(NULL, "g.t", a), TORNADO_ERROR_ARGUMENT, "result is null");
    ck_assert_uint_eq(tornado_result_metric(NULL, TORNADO_LAUNCHES), 0);

    tornado_plan *plan = tornado_plan_new(tornado_graph_snapshot(NULL));
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARGUMENT, "snapshot 1 of the list is null");
    tornado_plan_free(plan);
    tornado_plan_free(NULL);
    tornado_graph_free(NULL);
    tornado_snapshot_free(NULL);
}

TEST(transfers_take_only_arrays_and_modes)
{
    int memory[4], *a = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    assert_fails(tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, a, memory), TORNADO_ERROR_ARRAY,
                 "array 2 of the list");
    assert_fails(tornado_transfer_to_host(g, TORNADO_FIRST_EXECUTION, NULL), TORNADO_ERROR_ARRAY, "is null");
    /* NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): that is the misuse. */
    assert_fails(tornado_transfer_to_host(g, (tornado_transfer_mode)N, a), TORNADO_ERROR_ARGUMENT, "mode");
    tornado_graph_free(g);
}

TEST(a_refusal_comes_before_anything_runs)
{
    int memory[N] = {0}, *a = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "fine", bump, a, N);
    int line = __LINE__ + 1;
    tornado_task(g, "t", fill, memory, 1, N + 1);
    tornado_plan *plan = plan_of(g);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARRAY, "tornado_array_wrap");
    assert_contains(tornado_error(), "out");
    assert_from_line(line);

    tornado_array_wrap(memory, N);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_BOUNDS, "tasks.c:");
    assert_metric(plan, TORNADO_LAUNCHES, 0);
    assert_all(a, N, 0);

    tornado_plan_set_arg(plan, "g.t", 2, N);
    assert_ok(tornado_plan_execute(plan));
    assert_all(memory, N, 1);
    tornado_array_free(memory);
    tornado_plan_free(plan);
}

/* Before the first execution, and after it. */
TEST_LOOP(a_freed_array_is_an_error_even_if_its_address_returns, 2)
{
    int memory[N] = {0};
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, tornado_array_wrap(memory, N));
    tornado_task(g, "t", bump, memory, N);
    tornado_plan *plan = plan_of(g);
    if (_i)
        assert_ok(tornado_plan_execute(plan));
    tornado_array_free(memory);
    tornado_array_wrap(memory, N);
    for (int again = 0; again < 2; again++)
        assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARRAY, "'x' was freed");

    tornado_plan_set_arg(plan, "g.t", 0, memory);
    assert_ok(tornado_plan_execute(plan));
    assert_all(memory, N, _i + 1);
    tornado_array_free(memory);
    tornado_plan_free(plan);
}

TEST(a_failed_guard_leaves_the_plan_usable)
{
    int *out = ints(N, 0), *index = ints(N, 0), *after = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", gather, out, ints(N, 5), index, N);
    tornado_task(g, "after", bump, after, N);
    tornado_plan *plan = plan_of(g);
    index[N / 2] = N;
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_BOUNDS, "g.t: ");
    if (out[0] != 0)
        assert_contains(tornado_error(), "partly written on the host: 'out' of g.t");
    assert_all(after, N, 0);
    assert_fails(tornado_result_transfer_to_host(tornado_plan_result(plan), out), TORNADO_ERROR_NO_DATA,
                 "failed");

    index[N / 2] = N - 1;
    tornado_array_clear(out);
    assert_ok(tornado_plan_execute(plan));
    tornado_plan_without_guards(plan);
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, N, 10);
    assert_all(after, N, 2);
    tornado_plan_free(plan);
}

/* If the host has the last good content, the plan goes on from there. Otherwise it says that it has none. */
TEST_LOOP(half_written_content_is_never_used, 2)
{
    int *sums = ints(N, 0), *index = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g"), *restart = tornado_graph_new("restart");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, sums);
    tornado_task(g, "t", gather, sums, ints(N, 5), index, N);
    tornado_transfer_to_host(g, _i ? TORNADO_UNDER_DEMAND : TORNADO_EVERY_EXECUTION, sums);
    tornado_task(restart, "t", fill, sums, 5, N);
    tornado_plan *plan = plan_of(g, restart);
    execute_graph(plan, 0);
    index[N - 1] = -1;
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_BOUNDS, "g.t");
    index[N - 1] = 0;
    if (_i) {
        assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_NO_DATA, "'out'");
        execute_graph(plan, 1);
    }
    execute_graph(plan, 0);
    assert_ok(tornado_result_transfer_to_host(tornado_plan_result(plan), sums));
    assert_all(sums, N, 10);
    tornado_plan_free(plan);
}

TEST(a_division_by_zero_is_an_error)
{
    int *out = ints(N, 0), *by = ints(N, 4);
    by[7] = 0;
    assert_fails(tornado_run(divide, out, by, N), TORNADO_ERROR_DIVISION_BY_ZERO, "tasks.c:");
    by[7] = 4;
    assert_ok(tornado_run(divide, out, by, N));
    assert_all(out, N, 25);
}
