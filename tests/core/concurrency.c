/* Concurrent devices. Launches on "remote" are slowed, and it counts those that start while another runs. */
#include "tests/core/fixture.h"

enum {
    SLOW_MS = 60
};

static void slow_down(void)
{
    remote_counters()->launch_delay_ms[0] = remote_counters()->launch_delay_ms[1] = SLOW_MS;
}

SUITE_SETUP(slows_the_launches)
{
    suite_before_each(slow_down);
}

static tornado_plan *concurrent(tornado_graph *graph)
{
    tornado_plan *plan = plan_of(graph);
    assert_ok(tornado_plan_with_concurrent_devices(plan));
    return plan;
}

static long overlaps_in(tornado_plan *plan)
{
    remote_counters()->overlapping_launches = 0;
    assert_ok(tornado_plan_execute(plan));
    return remote_counters()->overlapping_launches;
}

TEST_LOOP(independent_chains_overlap_on_one_device_or_two, 2)
{
    int *a = ints(N, 0), *b = ints(N, 10), *sum = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "a1", bump, a, N);
    tornado_task(g, "a2", bump, a, N);
    tornado_task(g, "b1", bump, b, N);
    tornado_task(g, "b2", bump, b, N);
    tornado_task(g, "sum", add_arrays, sum, a, b, N);
    tornado_plan *plan = concurrent(g);
    if (_i) {
        tornado_plan_with_task_device(plan, "g.b1", other_device());
        tornado_plan_with_task_device(plan, "g.b2", other_device());
    }
    ck_assert_int_eq(overlaps_in(plan), 2);
    assert_all(sum, N, 14);
    assert_metric(plan, TORNADO_LAUNCHES, 5);
    assert_contains(tornado_plan_get_trace(plan), "with_concurrent_devices()");

    assert_ok(tornado_plan_without_concurrent_devices(plan));
    ck_assert_int_eq(overlaps_in(plan), 0);
    assert_all(sum, N, 18);
    tornado_plan_free(plan);
    ck_assert_int_eq(remote_counters()->live_queues, 0);
}

TEST_LOOP(footprints_decide_what_is_independent, 2)
{
    int *x = ints(2 * N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "low", bump, x, N);
    tornado_task(g, "high", bump, x + N - _i, N);
    tornado_plan *plan = concurrent(g);
    tornado_plan_with_task_device(plan, "g.high", other_device());
    ck_assert_int_eq(overlaps_in(plan), !_i);
    assert_all(x, N - 1, 1);
    ck_assert_int_eq(x[N - 1], 1 + _i);
    assert_all(x + N, N - 1, 1);
    tornado_plan_free(plan);
}

TEST(copies_to_two_devices_are_on_the_workers_queues)
{
    int *x = ints(N, 1), *y = ints(N, 2);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "x", bump, x, N);
    tornado_task(g, "y", bump, y, N);
    tornado_plan *plan = concurrent(g);
    tornado_plan_with_task_device(plan, "g.y", other_device());
    remote_counters()->waits = 0;
    ck_assert_int_eq(overlaps_in(plan), 1);
    /* One for each worker, which copies both ways. */
    ck_assert_int_eq(remote_counters()->waits, 2);
    assert_copied(plan, 2 * BYTES, 2 * BYTES);
    assert_all(y, N, 3);
    tornado_plan_free(plan);
}

TEST(readers_overlap_and_a_later_writer_waits_for_them)
{
    int *x = ints(N, 1), *y = ints(N, 0), *z = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "y", add_arrays, y, x, x, N);
    tornado_task(g, "z", add_arrays, z, x, x, N);
    tornado_task(g, "x", bump, x, N);
    tornado_plan *plan = concurrent(g);
    tornado_plan_with_profiler(plan, TORNADO_PROFILER_SILENT);
    ck_assert_int_eq(overlaps_in(plan), 1);
    assert_all(y, N, 2);
    assert_all(z, N, 2);
    assert_all(x, N, 2);
    ck_assert_uint_ge(metric_of(plan, TORNADO_KERNEL_NS), UINT64_C(3) * SLOW_MS * 1000 * 1000);
    tornado_plan_free(plan);
}

TEST(the_error_is_the_one_that_comes_first_in_the_graph)
{
    int *by = ints(N, -1), *zeros = ints(N, 0), *first = ints(N, 7), *second = ints(N, 7);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "prepare", bump, by, N);
    tornado_task(g, "first", divide, first, by, N);
    tornado_task(g, "second", divide, second, zeros, N);
    tornado_plan *plan = concurrent(g);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_DIVISION_BY_ZERO, "g.first");
    assert_all(by, N, -1);
    tornado_array_fill(by, 1);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_DIVISION_BY_ZERO, "g.second");
    assert_contains(tornado_error(), "division by zero");
    assert_all(first, N, 7);
    tornado_array_fill(zeros, 4);
    assert_ok(tornado_plan_execute(plan));
    assert_all(first, N, 50);
    assert_all(second, N, 25);
    tornado_plan_free(plan);
}

TEST(sizes_that_a_task_computes_and_values_that_it_returns_are_kept)
{
    int *x = ints(N, 0);
    long sum;
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "size", set_scale, 5);
    tornado_task(g, "late", bump_scale, x);
    tornado_task(g, "sum", total, x, N);
    tornado_plan *plan = concurrent(g);
    assert_ok(tornado_plan_execute(plan));
    assert_ok(tornado_result_value(tornado_plan_result(plan), "g.sum", &sum));
    ck_assert_int_eq(sum, 5);
    tornado_plan_free(plan);
}

TEST(a_long_graph_keeps_its_order)
{
    enum {
        CHAINS = 11,
        LINKS = 13
    };
    int *x[CHAINS];
    tornado_graph *g = tornado_graph_new("g");
    for (int i = 0; i < CHAINS * LINKS; i++) {
        if (i < CHAINS)
            x[i] = ints(N, 0);
        tornado_task(g, ((char[]){(char)('a' + i % CHAINS), (char)('a' + i / CHAINS), 0}), bump,
                     x[i % CHAINS], N);
    }
    tornado_plan *plan = concurrent(g);
    tornado_plan_with_device(plan, tornado_device_find("cpu"));
    assert_ok(tornado_plan_execute(plan));
    for (int i = 0; i < CHAINS; i++)
        assert_all(x[i], N, LINKS);
    tornado_plan_free(plan);
}
