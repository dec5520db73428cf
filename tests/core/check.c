/* TORNADO_CHECK: it catches a false TORNADO_INDEPENDENT, and raises no false alarm. */
#include <fenv.h>
#include <math.h>
#include <stdlib.h>

#include "tests/core/fixture.h"
#include "tests/core/output.h"

#define CHECKED_PLAN(...) checked(TASK_PLAN(__VA_ARGS__))

static tornado_plan *checked(tornado_plan *plan)
{
    assert_ok(tornado_plan_with_check(plan));
    return plan;
}

/* Twice, and with nothing left out. Frees the plan. */
static void assert_passes(tornado_plan *plan)
{
    assert_lacks(output_of(plan), "not checked");
    assert_lacks(output_of(plan), "not checked");
    tornado_plan_free(plan);
}

static int *reversal(int n)
{
    int *order = ints(n, 0);
    for (int i = 0; i < n; i++)
        order[i] = n - 1 - i;
    return order;
}

TORNADO_TASK static void scatter(int *out, const int *to, int n)
{
    for (TORNADO_INDEPENDENT int i = 0; i < n; i++)
        out[to[i]] = 10 + i;
}

TEST_LOOP(catches_two_writes_to_one_element, 2)
{
    int n = _i ? 100000 : 4, *to = reversal(n);
    tornado_plan *plan = CHECKED_PLAN(scatter, ints(n, 0), to, n);
    assert_ok(tornado_plan_execute(plan));
    to[0] = to[1] = 2;
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_CHECK,
                 "is false: out[to[i]] changes element 2 of 'out' from 10 to 11");
    assert_contains(tornado_error(), "g.t: ");
    assert_contains(tornado_error(), "check.c:");
    memcpy(to, reversal(n), n * sizeof *to);
    assert_passes(plan);
}

TORNADO_TASK static void follow(double *x, const int *from, int n)
{
    for (TORNADO_INDEPENDENT int i = 0; i < n; i++)
        x[i] = x[from[i]] + 0.5;
}

TEST(catches_a_read_and_a_write_in_either_order)
{
    int *from = tornado_array_of(int, 0, 0, 2);
    tornado_plan *plan = CHECKED_PLAN(follow, tornado_array_new(double, 3), from, 3);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_CHECK,
                 "x[from[i]] reads element 0 of 'x', which an earlier iteration has changed from 0 to 0.5");
    from[0] = from[1] = 1;
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_CHECK, "x[i] changes element 1 of 'x'");
    tornado_plan_free(plan);
}

TORNADO_TASK static void scatter_rows(int **rows, const int *to, int n)
{
    for (TORNADO_INDEPENDENT int i = 0; i < n; i++)
        rows[to[i]][1] = i + 1;
}

TEST(follows_tables_of_rows)
{
    int **rows = tornado_array_of(int *, ints(2, 0), ints(3, 0), ints(5, 0)), *to = reversal(3);
    tornado_plan *plan = CHECKED_PLAN(scatter_rows, rows, to, 3);
    assert_ok(tornado_plan_execute(plan));
    rows[2] = rows[0];
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_CHECK, "rows[to[i]][1] changes element 1");
    tornado_plan_free(plan);
}

TEST(the_variable_reaches_tornado_run)
{
    setenv("TORNADO_CHECK", " Yes ", true);
    tornado_status status = tornado_run(scatter, ints(2, 0), ints(2, 1), 2);
    setenv("TORNADO_CHECK", "perhaps", true);
    tornado_plan *plan = TASK_PLAN(nothing);
    unsetenv("TORNADO_CHECK");
    ck_assert_int_eq(status, TORNADO_ERROR_CHECK);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARGUMENT, "TORNADO_CHECK");
    tornado_plan_free(plan);
    assert_fails(tornado_plan_with_check(NULL), TORNADO_ERROR_ARGUMENT, "the plan is null");
    assert_fails(tornado_plan_without_check(NULL), TORNADO_ERROR_ARGUMENT, "the plan is null");
}

static void put(int *into, int at, int value)
{
    into[at] = value;
}

TORNADO_TASK static void meet_harmlessly(int *out, int *bins, int *seen, int *last, const int *to, int n)
{
    for (TORNADO_INDEPENDENT int i = 0; i < n; i++) {
        put(out, to[i], i);
        put(bins, to[i] % 4, bins[to[i] % 4] + 1);
        seen[to[i] % 4] = n;
        *last = i;
    }
}

TEST(iterations_may_meet_where_the_order_is_kept_or_makes_no_difference)
{
    assert_passes(
        CHECKED_PLAN(meet_harmlessly, ints(N, 0), ints(4, 0), ints(4, 0), ints(1, 0), reversal(N), N));
}

TEST(the_devices_error_comes_first_and_nothing_strays)
{
    int *to = reversal(N);
    to[N / 2] = 1 << 30;
    tornado_plan *plan = CHECKED_PLAN(scatter, ints(N, 0), to, N);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_BOUNDS, "out[to[i]] is out of bounds");
    tornado_plan_free(plan);
    plan = CHECKED_PLAN(divide, ints(N, 1), ints(N, 0), N);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_DIVISION_BY_ZERO, "by zero");
    tornado_plan_free(plan);
}

typedef struct padded {
    char sign;
    double sum;
} padded;

TORNADO_TASK static void scatter_members(padded *out, const int *to, int n)
{
    for (TORNADO_INDEPENDENT int i = 0; i < n; i++)
        out[to[i]].sum = i;
}

TEST(a_member_goes_by_its_byte)
{
    tornado_plan *plan = CHECKED_PLAN(scatter_members, tornado_array_new(padded, 2), ints(2, 1), 2);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_CHECK,
                 "the member at byte 24 of 'out' from 0 to 1");
    tornado_plan_free(plan);
}

TORNADO_TASK static padded take_liberties(float *out, int *counts, float *bins, const float *x, int n)
{
    float sum = 0;
    for (TORNADO_PARALLEL int i = 0; i < n; i++) {
        sum += x[i];
        tornado_atomic_add(&bins[i % 3], x[i]);
        out[4 * i] = x[i] * x[i] - x[i] * x[i];
        out[4 * i + 1] = expf(logf(x[i])) - x[i];
        out[4 * i + 2] = 1 / (sinf(x[i]) * sinf(x[i]) + cosf(x[i]) * cosf(x[i]) - 1);
        /* Chaos, in which one rounding changes the count. */
        float y = 0.1F + 0.8F * i / n;
        int steps = 0;
        for (; steps < 500 && y < 0.97499F; steps++)
            y = 3.9F * y - 3.9F * y * y;
        counts[i] = steps;
    }
    padded result;
    result.sign = sum < 0 ? -1 : 1;
    result.sum = sum;
    return result;
}

TEST(rounding_raises_no_alarm)
{
    int n = 4000;
    float *x = tornado_array_new(float, n);
    for (int i = 0; i < n; i++)
        x[i] = i % 2 ? -x[i - 1] : 1e6F * sinf((float)i) / (i + 1);
    assert_passes(CHECKED_PLAN(take_liberties, tornado_array_new(float, 4 * n), ints(n, 0),
                               tornado_array_new(float, 3), x, n));
}

TORNADO_TASK static void rotate_and_queue(tornado_context *ctx, int *x, int *queue, int *length)
{
    TORNADO_LOCAL int tile[64];
    int own = ctx->local_id[0], i = ctx->global_id[0];
    tile[own] = x[i];
    tornado_barrier(ctx);
    x[i] = tornado_subgroup_sum(ctx, tile[(own + 1) % 64]);
    queue[tornado_atomic_add(length, 1)] = i;
}

TEST(work_items_meet_at_barriers_and_atomics_come_in_any_order)
{
    int *length = ints(1, 0);
    tornado_plan *plan = CHECKED_PLAN(rotate_and_queue, TORNADO_CONTEXT, varied(1024), ints(1024, 0), length);
    tornado_plan_with_grid(plan, "g.t", (tornado_grid){.global = {1024}, .local = {64}});
    assert_lacks(output_of(plan), "'x'");
    ck_assert_int_eq(*length, 1024);
    tornado_plan_free(plan);
}

TORNADO_TASK static void mark_large(int *marks, const float *x, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        if (x[i] * x[i] - x[i + 1] * x[i + 1] > 0)
            marks[i] = 1;
}

/* Fused, the difference is a product's rounding error, of either sign. */
TEST(rounding_may_decide_which_elements_are_written)
{
    float *x = tornado_array_new(float, N + 1);
    for (int i = 0; i <= N; i++)
        x[i] = 1 + (i & -2) / 7.0F;
    int *marks = ints(N, 0), count = 0;
    tornado_plan *plan = CHECKED_PLAN(mark_large, marks, x, N);
    const char *output = output_of(plan);
    for (int i = 0; i < N; i++)
        count += marks[i];
    ck_assert_int_eq(occurrences(output, "g.t is not checked in full: rounding"), count > 0);
    ck_assert_str_eq(output_of(plan), "");
    tornado_plan_free(plan);
}

TEST(arguments_overlap_and_variables_change_once)
{
    int *x = varied(N + 1), before = calls;
    assert_passes(CHECKED_PLAN(add, x + 1, x, 1, N));
    ck_assert_int_eq(x[N], x[0] + N);
    assert_passes(CHECKED_PLAN(weigh, x, N));
    ck_assert_int_eq(calls, before + 2);
}

/* The host's content of `in` and `sum` is stale, and that of `between` is never made. */
TEST_LOOP(it_sees_what_the_device_sees, 5)
{
    int n = 3000, *in = ints(n, 1), *between = ints(n, -1), *sum = ints(n, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, in);
    tornado_task(g, "a", add, between, in, 1, n);
    tornado_task(g, "b", add_arrays, sum, sum, between, n);
    tornado_task(g, "c", total, sum, n);
    tornado_transfer_to_host(g, TORNADO_UNDER_DEMAND, sum);
    tornado_plan *plan = checked(plan_of(g));
    if (_i == 1)
        tornado_plan_without_fusion(plan);
    if (_i == 2)
        tornado_plan_with_batch(plan, "4kB");
    if (_i == 3)
        tornado_plan_with_split(plan, tornado_device_default(), other_device());
    if (_i == 4)
        tornado_plan_with_concurrent_devices(plan);
    assert_ok(tornado_plan_with_warm_up_iterations(plan, 1));
    for (int round = 0; round < 3; round++) {
        assert_lacks(output_of(plan), "not checked");
        tornado_array_fill(in, 50);
    }
    long value;
    assert_ok(tornado_result_value(tornado_plan_result(plan), "g.c", &value));
    ck_assert_int_eq(value, 6L * n);
    assert_all(sum, n, 0);
    assert_contains(tornado_plan_get_trace(plan), "with_check()");
    tornado_plan_free(plan);
}

TEST_LOOP(it_blames_the_right_task_under_each_option, 4)
{
    int *to = ints(N, 0), *out = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "first", fill, to, 7, N);
    tornado_task(g, "second", scatter, out, to, N);
    tornado_plan *plan = checked(plan_of(g));
    if (_i == 1)
        tornado_plan_with_task_device(plan, "g.first", other_device());
    if (_i == 2)
        tornado_plan_with_concurrent_devices(plan);
    if (_i == 3)
        tornado_plan_with_split(plan, tornado_device_default(), other_device());
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_CHECK, "g.second: ");
    tornado_plan_free(plan);
}

TORNADO_TASK static unsigned churn(unsigned *x, unsigned *mirror, int n, int rounds)
{
    unsigned sum = 0;
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < rounds; k++)
            x[i] += k ^ i;
        sum += x[i];
    }
    for (int i = 0; i < n; i++)
        mirror[i] = x[n - 1 - i];
    return sum;
}

TEST(a_long_loop_is_sampled_and_the_rest_raises_no_alarm)
{
    int n = 1000;
    tornado_plan *plan =
        CHECKED_PLAN(churn, tornado_array_new(unsigned, n), tornado_array_new(unsigned, n), n, 50000);
    assert_contains(output_of(plan), "334 of its 1000 iterations were compared");
    tornado_plan_free(plan);
}

TEST(all_of_a_long_loop_is_checked_on_request)
{
    int n = 1000;
    setenv("TORNADO_CHECK", "All", true);
    tornado_plan *plan =
        TASK_PLAN(churn, tornado_array_new(unsigned, n), tornado_array_new(unsigned, n), n, 50000);
    const char *output = output_of(plan);
    unsetenv("TORNADO_CHECK");
    assert_lacks(output, "were compared");
    assert_contains(tornado_plan_get_trace(plan), "check");
    tornado_plan_free(plan);
}

TORNADO_TASK static void invert_positives(float *x, int n)
{
    for (int i = 0; i < n; i++)
        if (x[i] > 0)
            x[i] = 1 / x[i];
}

TEST(what_a_task_never_computes_does_not_trap)
{
    float *x = tornado_array_new(float, N);
    for (int i = 0; i < N; i += 2)
        x[i] = 2;
    tornado_plan *plan = CHECKED_PLAN(invert_positives, x, N);
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    assert_ok(tornado_plan_execute(plan));
    ck_assert_int_eq(fedisableexcept(FE_ALL_EXCEPT), FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    ck_assert(x[0] == 0.5F && x[1] == 0);
    tornado_plan_free(plan);
}
