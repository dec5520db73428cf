/* One loop on two devices: the default one and a "remote" one, or the two that TORNADO_DEVICE and
 * TORNADO_TEST_PARTNER name. Each task is compared with a direct call on copies of its arrays. */
#include <stdlib.h>

#include "tests/core/fixture.h"
#include "tests/core/output.h"

enum {
    COUNT = 1000,
    SLOW_MS = 30
};

TORNADO_TASK static void smooth(int *out, const int *in, int n)
{
    out[0] = in[0];
    out[n - 1] = in[n - 1];
    for (TORNADO_PARALLEL int i = 1; i < n - 1; i++)
        out[i] = (in[i - 1] + 2 * in[i] + in[i + 1]) / 4;
}

TORNADO_TASK static int describe(int *out, TORNADO_REDUCE float *sum, const int *x, int n)
{
    int best = -1, at = -1, last = 0, all_small = 5, has_top = -1;
    unsigned product = 3;
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        sum[0] += (float)x[i];
        product *= x[i] | 1;
        last = x[i];
        all_small = all_small && last < 1020;
        if (last == 1023)
            has_top = 1;
        if (last > best) {
            best = last;
            at = i;
        }
    }
    out[0] = (int)product;
    out[1] = last;
    out[2] = all_small;
    out[3] = has_top;
    return at;
}

TORNADO_TASK static void heat(int *a, int *b, int n, int steps)
{
    for (int t = 0; t < steps; t++) {
        for (TORNADO_PARALLEL int i = 1; i < n - 1; i++)
            for (TORNADO_PARALLEL int j = 1; j < n - 1; j++)
                b[i * n + j] = (a[(i - 1) * n + j] + a[(i + 1) * n + j] + a[i * n + j - 1] + t) / 3;
        for (TORNADO_PARALLEL int i = 1; i < n - 1; i++)
            for (TORNADO_PARALLEL int j = 1; j < n - 1; j++)
                a[i * n + j] = b[i * n + j];
    }
}

TORNADO_TASK static void count_keys(int *bins, const int *keys, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        bins[keys[i] & 15] += 1;
}

TORNADO_TASK static float add_up(const float *x, int n)
{
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i];
    return sum;
}

static tornado_device *partner(void)
{
    const char *name = getenv("TORNADO_TEST_PARTNER");
    return name ? tornado_device_find(name) : other_device();
}

static tornado_plan *split(tornado_plan *plan)
{
    assert_ok(tornado_plan_with_split(plan, tornado_device_default(), partner()));
    return plan;
}

static bool is_shared(tornado_plan *plan, const char *task)
{
    return tornado_plan_get_share(plan, task, partner()) > 0;
}

TEST_LOOP(a_map_is_shared_however_short, 4)
{
    int n = _i < 3 ? _i : COUNT, *x = varied(COUNT), *expected = varied(COUNT);
    tornado_plan *plan = split(TASK_PLAN(bump, x, n));
    for (int round = 0; round < 4; round++) {
        assert_ok(tornado_plan_execute(plan));
        bump(expected, n);
        assert_same(x, expected);
        assert_metric(plan, TORNADO_LAUNCHES, n < 2 ? n : 2);
    }
    ck_assert_int_eq(is_shared(plan, "g.t"), n >= 2);
    tornado_plan_free(plan);
}

TEST(reductions_are_merged_in_order)
{
    int *x = varied(COUNT), *out = ints(4, 0), *expected = ints(4, 0), at = 0;
    float *sum = tornado_array_of(float, 100), expected_sum = 100;
    tornado_plan *plan = split(TASK_PLAN(describe, out, sum, x, COUNT));
    for (int round = 0; round < 3; round++) {
        /* The greatest comes twice, then only late, then only early. */
        x[7] = round == 1 ? 0 : 1023;
        x[COUNT - 7] = round == 2 ? 0 : 1023 + round;
        assert_ok(tornado_plan_execute(plan));
        assert_ok(tornado_result_value(tornado_plan_result(plan), "g.t", &at));
        ck_assert_int_eq(at, describe(expected, &expected_sum, x, COUNT));
        ck_assert_float_eq(*sum, expected_sum);
        assert_same(out, expected);
    }
    ck_assert(is_shared(plan, "g.t"));
    tornado_plan_free(plan);
}

TEST(resident_stencils_exchange_only_their_halos)
{
    int *a = varied(COUNT), *b = ints(COUNT, 0), *expected = varied(COUNT), *between = ints(COUNT, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, a);
    tornado_task(g, "there", smooth, b, a, COUNT);
    tornado_task(g, "back", smooth, a, b, COUNT);
    tornado_persist_on_device(g, a, b);
    tornado_plan *plan = split(plan_of(g));
    for (int round = 0; round < 6; round++) {
        assert_ok(tornado_plan_execute(plan));
        smooth(between, expected, COUNT);
        smooth(expected, between, COUNT);
        /* The shares are still equal. */
        if (round == 1)
            ck_assert_uint_le(metric_of(plan, TORNADO_COPY_IN_BYTES), 16 * sizeof(int));
    }
    ck_assert(is_shared(plan, "g.there") && is_shared(plan, "g.back"));
    assert_ok(tornado_plan_without_split(plan));
    ck_assert(!is_shared(plan, "g.back"));
    assert_ok(ask(plan, a));
    assert_same(a, expected);
    tornado_plan_free(plan);
}

TEST(the_sweeps_of_a_time_loop_are_shared)
{
    int n = 200, *a = varied(n * n), *b = ints(n * n, 0), *expected = varied(n * n), *other = ints(n * n, 0);
    tornado_plan *plan = split(TASK_PLAN(heat, a, b, n, 20));
    tornado_plan_with_profiler(plan, TORNADO_PROFILER_SILENT);
    assert_ok(tornado_plan_with_pre_compilation(plan));
    assert_ok(tornado_plan_execute(plan));
    heat(expected, other, n, 20);
    assert_same(a, expected);
    assert_same(b, other);
    assert_metric(plan, TORNADO_COMPILES, 0);
    assert_metric(plan, TORNADO_LAUNCHES, 20 * 2 * 2);
    ck_assert_uint_gt(metric_of(plan, TORNADO_KERNEL_NS), 0);
    tornado_plan_set_arg(plan, "g.t", 2, 20);
    assert_ok(tornado_plan_with_pre_compilation(plan));
    ck_assert(!is_shared(plan, "g.t"));
    tornado_plan_free(plan);
}

TEST(a_kernel_task_is_shared_by_groups)
{
    int *out = ints(COUNT, 0);
    tornado_plan *plan = split(TASK_PLAN(number_items, TORNADO_CONTEXT, out));
    tornado_plan_with_grid(plan, "g.t", (tornado_grid){.global = {COUNT}});
    assert_ok(tornado_plan_execute(plan));
    ck_assert(is_shared(plan, "g.t"));
    for (int i = 0; i < COUNT; i++)
        ck_assert_int_eq(out[i], i + 1);
    tornado_plan_free(plan);
}

static void assert_runs_whole(tornado_plan *plan, const char *reason)
{
    const char *said = output_of(split(plan));
    assert_contains(said, "g.t is not split, and runs whole on ");
    assert_contains(said, reason);
    ck_assert(!is_shared(plan, "g.t"));
}

TEST(what_cannot_be_shared_runs_whole_and_says_why)
{
    int *x = ints(COUNT, 0), *bins = ints(16, 0), *keys = ints(COUNT, 3);
    float *tenths = tornado_array_new(float, COUNT), sum = 0;
    tornado_array_fill(tenths, 0.1F);
    setenv("TORNADO_EXPLAIN", "1", 1);
    tornado_plan *plans[] = {TASK_PLAN(chain, x, COUNT), TASK_PLAN(count_keys, bins, keys, COUNT),
                             TASK_PLAN(add_up, tenths, COUNT), TASK_PLAN(bump, keys, COUNT)};
    unsetenv("TORNADO_EXPLAIN");
    tornado_plan_with_strict_math(plans[2]);
    tornado_plan_with_batch(plans[3], "1kb");
    assert_runs_whole(plans[0], "through x[i");
    assert_runs_whole(plans[1], "bins[keys[i] & 15]");
    assert_runs_whole(plans[2], "strict math");
    assert_runs_whole(plans[3], "batches");
    ck_assert_int_eq(x[COUNT - 1], COUNT - 1);
    ck_assert_int_eq(bins[3], COUNT);
    assert_ok(tornado_result_value(tornado_plan_result(plans[2]), "g.t", &sum));
    ck_assert_float_eq(sum, add_up(tenths, COUNT));
    assert_all(keys, COUNT, 4);
    for (int i = 0; i < COUNT_OF(plans); i++)
        tornado_plan_free(plans[i]);
}

TEST(a_guard_on_the_second_device_leaves_the_plan_usable)
{
    int *out = ints(COUNT, 0), *by = ints(COUNT, 4);
    by[COUNT - 1] = 0;
    tornado_plan *plan = split(TASK_PLAN(divide, out, by, COUNT));
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_DIVISION_BY_ZERO, "g.t");
    by[COUNT - 1] = 4;
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, COUNT, 25);
    tornado_plan_free(plan);
}

TEST(devices_overlap_and_the_faster_gets_more)
{
    remote_state *remote = remote_counters();
    tornado_device *slow = tornado_device_find("remote:0"), *fast = tornado_device_find("remote:1");
    int *x = ints(COUNT, 0);
    tornado_plan *plan = TASK_PLAN(bump, x, COUNT);
    assert_ok(tornado_plan_with_split(plan, slow, fast, slow));
    assert_contains(tornado_plan_get_trace(plan), "with_split(\"g.t\", remote:0, remote:1)\n");
    remote->launch_delay_ms[0] = 4 * SLOW_MS;
    remote->launch_delay_ms[1] = SLOW_MS;
    remote->overlapping_launches = 0;
    assert_ok(tornado_plan_with_warm_up_iterations(plan, 2));
    remote->launch_delay_ms[0] = remote->launch_delay_ms[1] = 0;
    ck_assert_int_eq(remote->overlapping_launches, 2);
    ck_assert_double_gt(tornado_plan_get_share(plan, "g.t", fast), 0.5);
    assert_ok(tornado_plan_execute(plan));
    assert_all(x, COUNT, 1);

    tornado_plan_with_device(plan, slow);
    assert_ok(tornado_plan_execute(plan));
    assert_metric(plan, TORNADO_LAUNCHES, 1);
    ck_assert_double_lt(tornado_plan_get_share(plan, "g.other", slow), 0);
    assert_fails(tornado_plan_with_split(plan, slow, tornado_device_find("remote:7")),
                 TORNADO_ERROR_NO_DEVICE, "remote:7");
    tornado_plan_free(plan);
}
