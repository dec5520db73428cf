/* Building graphs and plans, what their tasks can be given, and the options. */
#include <stdio.h>

#include "tests/core/fixture.h"

TEST(tasks_run_in_order)
{
    int *a = ints(N, 0), *b = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "fill", fill, a, 4.0, N);
    tornado_task(g, "none", nothing);
    tornado_task(g, "add", add, b, a, 10, N);
    tornado_task(g, "bump", bump, a, N);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    assert_all(a, N, 5);
    assert_all(b, N, 14);
    ck_assert_uint_ge(metric_of(plan, TORNADO_LAUNCHES), 2);
    ck_assert_uint_gt(metric_of(plan, TORNADO_TOTAL_NS), 0);
    assert_metric(plan, TORNADO_SEQUENTIAL_LOOPS, 0);
    tornado_plan_free(plan);
}

TEST(an_empty_graph_runs)
{
    tornado_plan *plan = plan_of(tornado_graph_new("g"), tornado_graph_new("h"));
    assert_ok(tornado_plan_execute(plan));
    assert_metric(plan, TORNADO_LAUNCHES, 0);
    tornado_plan_free(plan);
}

TEST(arguments_are_evaluated_once_and_may_nest)
{
    int *a = ints(N, 0), *b = ints(N, 0), *arrays[] = {a, NULL}, count = 0, names = 0;
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, &"t"[names++], fill, arrays[count++],
                 7 + tornado_run(fill, b, 2 + tornado_run(nothing), N), N);
    ck_assert(count == 1 && names == 1);
    assert_all(b, N, 2);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    assert_all(a, N, 7);
    tornado_plan_free(plan);
}

TEST(a_graph_takes_thousands_of_tasks)
{
    int *c = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    for (int i = 0; i < 2000; i++) {
        char name[16];
        snprintf(name, sizeof name, "t%d", i);
        tornado_task(g, name, bump, c, N);
    }
    tornado_plan *plan = plan_of(g);
    tornado_plan_with_profiler(plan, TORNADO_PROFILER_SILENT);
    assert_ok(tornado_plan_execute(plan));
    assert_all(c, N, 2000);
    assert_copied(plan, BYTES, BYTES);
    ck_assert_uint_le(metric_of(plan, TORNADO_COMPILES), 1);
    tornado_plan_free(plan);
}

TEST(snapshots_and_plans_are_independent)
{
    int *a = ints(N, 0), *b = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", bump, a, N);
    tornado_snapshot *snapshot = tornado_graph_snapshot(g);
    tornado_task(g, "later", fill, a, -1, N);
    tornado_plan *once = tornado_plan_new(snapshot), *twice = tornado_plan_new(snapshot, snapshot);
    tornado_plan_set_arg(twice, "g.t", 0, b);
    assert_ok(tornado_plan_execute(twice));
    tornado_plan_free(twice);
    tornado_snapshot_free(snapshot);
    assert_ok(tornado_plan_execute(once));
    tornado_plan_free(once);
    tornado_graph_free(g);
    assert_all(a, N, 1);
    assert_all(b, N, 2);
}

TEST(names_and_values_are_no_cache_keys)
{
    int *small = ints(8, 0), *large = ints(64, 0);
    tornado_graph *first = tornado_graph_new("g"), *second = tornado_graph_new("g");
    tornado_task(first, "t", fill_counted, small, 2, 8);
    tornado_task(second, "t", fill_counted, large, 9, 64);
    tornado_plan *a = plan_of(first), *b = plan_of(second);
    assert_ok(tornado_plan_execute(a));
    assert_metric(a, TORNADO_COMPILES, 1);
    ck_assert_uint_gt(metric_of(a, TORNADO_COMPILE_NS), 0);
    assert_ok(tornado_plan_execute(b));
    assert_all(small, 8, 2);
    assert_all(large, 64, 9);

    tornado_plan_set_arg(b, "g.t", 1, 11);
    assert_ok(tornado_plan_execute(b));
    assert_all(large, 64, 11);
    assert_metric(b, TORNADO_COMPILES, 0);
    assert_metric(b, TORNADO_COMPILE_NS, 0);
    tornado_plan_free(a);
    tornado_plan_free(b);
}

TEST(set_arg_converts_like_a_call)
{
    int64_t *out = tornado_array_new(int64_t, 6);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", store_scalars, out, 0, 0, 0, 0, 0, 0);
    tornado_plan *plan = plan_of(g);
    tornado_plan_set_arg(plan, "g.t", 1, 0.25);
    tornado_plan_set_arg(plan, "g.t", 2, 200);
    tornado_plan_set_arg(plan, "g.t", 3, -1L);
    tornado_plan_set_arg(plan, "g.t", 4, -7.9f);
    tornado_plan_set_arg(plan, "g.t", 5, UINT64_MAX - 1);
    tornado_plan_set_arg(plan, "g.t", 6, 3);
    assert_ok(tornado_plan_execute(plan));
    const int64_t expected[] = {1, -56, 65535, -7, -2, 12};
    for (int i = 0; i < COUNT_OF(expected); i++)
        ck_assert_int_eq(out[i], expected[i]);
    tornado_plan_free(plan);
}

TEST(a_task_returns_a_value)
{
    int *a = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g"), *h = tornado_graph_new("h");
    tornado_task(g, "before", total, a, N);
    tornado_task(g, "bump", bump, a, N);
    tornado_task(h, "after", total, a, N);
    tornado_plan *plan = plan_of(g, h);
    ck_assert_ptr_null(tornado_plan_result(plan));
    assert_ok(tornado_plan_execute(plan));

    tornado_result *result = tornado_plan_result(plan);
    long before = -1, after = -1;
    assert_ok(tornado_result_value(result, "g.before", &before));
    assert_ok(tornado_result_value(result, "h.after", &after));
    ck_assert(before == 0 && after == N);
    assert_fails(tornado_result_value(result, "g.before", &(int){0}), TORNADO_ERROR_ARGUMENT, "8 bytes");
    assert_fails(tornado_result_value(result, "g.before", &(double){0}), TORNADO_ERROR_ARGUMENT, "floating");
    assert_fails(tornado_result_value(result, "g.bump", &before), TORNADO_ERROR_ARGUMENT, "returns nothing");
    execute_graph(plan, 0);
    assert_fails(tornado_result_value(tornado_plan_result(plan), "h.after", &after), TORNADO_ERROR_NO_DATA,
                 "\"h.after\"");
    tornado_plan_free(plan);
}

TEST(an_unsafe_loop_is_counted_and_runs_in_order)
{
    int *x = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", chain, x, N);
    tornado_plan *plan = plan_of(g);
    for (int round = 0; round < 2; round++) {
        assert_ok(tornado_plan_execute(plan));
        assert_metric(plan, TORNADO_SEQUENTIAL_LOOPS, 1);
    }
    ck_assert_int_eq(x[N - 1], N - 1);
    tornado_plan_free(plan);
}

TEST(a_grid_can_change_between_executions)
{
    int *out = ints(256, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", number_items, TORNADO_CONTEXT, out);
    tornado_plan *plan = plan_of(g);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARGUMENT, "grid");
    for (int items = 64; items <= 256; items *= 4) {
        tornado_plan_with_grid(plan, "g.t", (tornado_grid){.global = {items}, .local = {16}});
        assert_ok(tornado_plan_execute(plan));
        for (int i = 0; i < 256; i++)
            ck_assert_int_eq(out[i], i < items ? i + 1 : 0);
    }
    tornado_plan_free(plan);
}

TEST(strict_math_rounds_each_operation)
{
    /* The product is 1 + 2^-11 + 2^-24, and only a fused operation keeps the last term. */
    float factor = 1 + 0x1p-12f, *a = tornado_array_new(float, N), *out = tornado_array_new(float, N);
    tornado_array_fill(a, factor);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", multiply_add, out, a, factor, -1, N);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    tornado_plan_with_strict_math(plan);
    assert_ok(tornado_plan_execute(plan));
    ck_assert(out[0] == 0x1p-11f && out[N - 1] == 0x1p-11f);
    tornado_plan_free(plan);
}

TEST(device_times_need_the_profiler)
{
    int count = 1 << 18, *x = ints(count, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_EVERY_EXECUTION, x);
    tornado_task(g, "t", bump, x, count);
    tornado_transfer_to_host(g, TORNADO_UNDER_DEMAND, x);
    tornado_plan *plan = plan_of(g);
    for (int on = 0; on < 2; on++) {
        tornado_plan_with_profiler(plan, on ? TORNADO_PROFILER_SILENT : TORNADO_PROFILER_OFF);
        assert_ok(tornado_plan_execute(plan));
        ck_assert_uint_le(metric_of(plan, TORNADO_KERNEL_NS), metric_of(plan, TORNADO_TOTAL_NS));
        assert_ok(tornado_result_transfer_to_host(tornado_plan_result(plan), x));
        ck_assert_int_eq(metric_of(plan, TORNADO_KERNEL_NS) > 0, on);
        ck_assert_int_eq(metric_of(plan, TORNADO_COPY_IN_NS) > 0, on);
        ck_assert_int_eq(metric_of(plan, TORNADO_COPY_OUT_NS) > 0, on);
    }
    assert_all(x, count, 2);
    tornado_plan_free(plan);
}
