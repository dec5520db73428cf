/* Chunks and side queues. On "remote", REMOTE_COPY_BYTES makes small arrays count as large. Each task is
 * compared with a direct call on copies of its arrays. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/core/fixture.h"
#include "tests/core/output.h"

enum {
    COLUMNS = 256
};

TORNADO_TASK static void blur(int *out, const int *in, int rows)
{
    for (TORNADO_PARALLEL int i = 1; i < rows - 1; i++)
        for (TORNADO_PARALLEL int j = 1; j < COLUMNS - 1; j++)
            out[i * COLUMNS + j] =
                in[(i - 1) * COLUMNS + j] + in[(i + 1) * COLUMNS + j] - in[i * COLUMNS + j + 1];
}

TORNADO_TASK static float halve_and_add_up(int *x, int n)
{
    float sum = 7;
    for (int i = 0; i < n; i++) {
        sum += (float)x[i] / 3;
        x[i] /= 2;
    }
    return sum;
}

TORNADO_TASK static void multiply(int *c, const int *a, const int *b, int rows)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++)
        for (TORNADO_PARALLEL int j = 0; j < 16; j++) {
            int sum = 0;
            for (int k = 0; k < 16; k++)
                sum += a[i * 16 + k] * b[k * 16 + j];
            c[i * 16 + j] = sum;
        }
}

TORNADO_TASK static void transpose(int *out, const int *in, int rows)
{
    for (TORNADO_PARALLEL int i = 0; i < rows; i++)
        for (TORNADO_PARALLEL int j = 0; j < COLUMNS; j++)
            out[j * rows + i] = in[i * COLUMNS + j];
}

/* With enough work to hide its uploads behind. */
TORNADO_TASK static void divide_often(int *out, const int *by, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (int k = 0; k < 32; k++)
            out[i] = (out[i] + 50) / by[i];
}

static bool is_remote(void)
{
    return strcmp(tornado_device_get_info(tornado_device_default())->backend, "remote") == 0;
}

/* Enough for chunks, and no multiple of one. */
static int large(void)
{
    return (is_remote() ? 1 << 16 : 1 << 25) + 3 * COLUMNS;
}

#define EXPLAINED_PLAN(...) (setenv("TORNADO_EXPLAIN", "1", 1), TASK_PLAN(__VA_ARGS__))

static void free_all(tornado_plan *plan, const int *a, const int *b, const int *c)
{
    tornado_plan_free(plan);
    tornado_array_free(a);
    tornado_array_free(b);
    tornado_array_free(c);
    unsetenv("TORNADO_EXPLAIN");
}

TEST(a_map_runs_in_chunks_with_one_compilation)
{
    int n = large(), *in = varied(n), *out = ints(n, -1), *expected = ints(n, -1);
    tornado_plan *plan = EXPLAINED_PLAN(add, out + 1, in + 2, 5, n - 4);
    assert_contains(output_of(plan), "g.t overlaps its copies, in ");
    ck_assert_uint_le(metric_of(plan, TORNADO_COMPILES), 1);
    for (int round = 0; round < 2; round++) {
        add(expected + 1, in + 2, 5, n - 4);
        assert_same(out, expected);
        assert_copied(plan, (n - 4) * sizeof(int), (n - 4) * sizeof(int));
        ck_assert_uint_gt(metric_of(plan, TORNADO_LAUNCHES), 2);
        bump(in, n);
        assert_ok(tornado_plan_execute(plan));
    }
    ck_assert_int_eq(remote_counters()->unfinished_commands, 0);
    free_all(plan, in, out, expected);
}

TEST(halos_are_sent_once)
{
    int n = large(), *in = varied(n), *out = ints(n, -1), *expected = ints(n, -1);
    tornado_plan *plan = EXPLAINED_PLAN(blur, out, in, n / COLUMNS);
    assert_contains(output_of(plan), "overlaps its copies");
    blur(expected, in, n / COLUMNS);
    assert_same(out, expected);
    ck_assert_uint_le(metric_of(plan, TORNADO_COPY_IN_BYTES), 2 * n * sizeof(int));
    free_all(plan, in, out, expected);
}

TEST(a_sum_passes_through_the_chunks_and_repeats_exactly)
{
    int n = large(), *start = varied(n), *x = varied(n), *expected = varied(n);
    double exact = 7;
    for (int i = 0; i < n; i++)
        exact += x[i] / 3.0;
    halve_and_add_up(expected, n);
    tornado_plan *plan = EXPLAINED_PLAN(halve_and_add_up, x, n);
    float sums[3];
    for (int round = 0; round < 3; round++) {
        memcpy(x, start, n * sizeof *x);
        const char *said = output_of(plan);
        assert_contains(said, round ? "" : "overlaps its copies");
        assert_same(x, expected);
        assert_ok(tornado_result_value(tornado_plan_result(plan), "g.t", &sums[round]));
        ck_assert(sums[round] == sums[0]);
    }
    ck_assert_double_eq_tol(sums[0], exact, exact * 1e-4);
    free_all(plan, start, x, expected);
}

TEST(the_rows_of_a_product_share_its_right_side)
{
    int n = large(), *a = varied(n), *b = varied(16 * 16), *c = ints(n, -1), *expected = ints(n, -1);
    tornado_plan *plan = EXPLAINED_PLAN(multiply, c, a, b, n / 16);
    assert_contains(output_of(plan), is_remote() ? "overlaps its copies" : "");
    multiply(expected, a, b, n / 16);
    assert_same(c, expected);
    assert_copied(plan, (n + 16 * 16) * sizeof(int), n * sizeof(int));
    free_all(plan, a, c, expected);
}

/* The second time, the array between the tasks is scratch. */
TEST_LOOP(fused_tasks_run_in_chunks_together, 2)
{
    int n = large(), *in = varied(n), *between = ints(n, -1), *out = ints(n, -1);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "first", add, between, in, 5, n);
    tornado_task(g, "second", add, out, between, -5, n);
    tornado_task(g, "third", total, out, n);
    if (_i)
        tornado_transfer_to_host(g, TORNADO_EVERY_EXECUTION, out);
    setenv("TORNADO_EXPLAIN", "1", 1);
    tornado_plan *plan = plan_of(g);
    assert_contains(output_of(plan), "g.first+g.second+g.third overlaps its copies");
    for (int round = 0; round < 2; round++) {
        long sum;
        assert_ok(tornado_result_value(tornado_plan_result(plan), "g.third", &sum));
        ck_assert_int_eq(sum, total(in, n));
        assert_same(out, in);
        ck_assert_int_eq(between[n - 1], _i ? -1 : in[n - 1] + 5);
        assert_copied(plan, n * sizeof(int), (2 - _i) * n * sizeof(int));
        bump(in, n);
        assert_ok(tornado_plan_execute(plan));
    }
    free_all(plan, in, between, out);
}

TEST(a_transposition_stays_whole)
{
    int n = large(), *in = varied(n), *out = ints(n, -1), *expected = ints(n, -1);
    tornado_plan *plan = EXPLAINED_PLAN(transpose, out, in, n / COLUMNS);
    assert_contains(output_of(plan), "runs in one piece between its copies: a chunk would reach across");
    transpose(expected, in, n / COLUMNS);
    assert_same(out, expected);
    free_all(plan, in, out, expected);
}

TEST(what_stays_on_the_device_needs_no_chunks)
{
    int n = large(), *in = varied(n), *out = ints(n, -1);
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, in);
    tornado_task(g, "t", add, out, in, 5, n);
    tornado_transfer_to_host(g, TORNADO_UNDER_DEMAND, out);
    tornado_plan *plan = plan_of(g);
    long pins = remote_counters()->pins;
    assert_ok(tornado_plan_execute(plan));
    assert_metric(plan, TORNADO_LAUNCHES, 1);
    ck_assert_int_eq(remote_counters()->pins, pins);
    free_all(plan, in, out, NULL);
}

/* Whether the guard is in the task with chunks, or in a later one. */
TEST_LOOP(a_failed_guard_leaves_the_arrays_unchanged, 2)
{
    int n = large(), *x = ints(n, 12), *by = ints(n, 2);
    by[_i ? 0 : n - 2] = 0;
    tornado_graph *g = tornado_graph_new("g");
    if (_i)
        tornado_task(g, "first", bump, x, n);
    tornado_task(g, "t", divide_often, _i ? by + 1 : x, by, _i ? 1 : n);
    tornado_plan *plan = plan_of(g);
    ck_assert_int_eq(tornado_plan_execute(plan), TORNADO_ERROR_DIVISION_BY_ZERO);
    assert_lacks(tornado_error(), "partly written");
    ck_assert(!is_remote() || metric_of(plan, TORNADO_LAUNCHES) > 2);
    assert_all(x, n, 12);
    by[_i ? 0 : n - 2] = 2;
    assert_ok(tornado_plan_execute(plan));
    assert_all(x, n, _i ? 13 : 49);
    free_all(plan, x, by, NULL);
}

TEST(a_driver_may_fail_at_any_command)
{
    if (!is_remote())
        SKIP("only the test back end fails on request");
    int n = large(), *in = ints(n, 1), *out = ints(n, -1);
    tornado_plan *plan = TASK_PLAN(add, out, in, 5, n);
    assert_ok(tornado_plan_execute(plan));
    remote_state *remote = remote_counters();
    for (int calls_left = 1; remote->calls_before_failure == 0; calls_left += 7) {
        assert_ok(tornado_array_fill(out, -1));
        remote->calls_before_failure = calls_left;
        tornado_status status = tornado_plan_execute(plan);
        ck_assert_int_eq(status == TORNADO_OK, remote->calls_before_failure > 0);
        ck_assert_int_eq(remote->unfinished_commands, 0);
        if (status == TORNADO_OK || !strstr(tornado_error(), "partly written on the host: 'out'"))
            assert_all(out, n, status == TORNADO_OK ? 6 : -1);
    }
    remote->calls_before_failure = 0;
    free_all(plan, in, out, NULL);
}

static const char *trace_of(tornado_plan *plan)
{
    char *path = temporary_path("trace.json");
    assert_ok(tornado_plan_with_profiler_trace(plan, path));
    assert_ok(tornado_plan_execute(plan));
    const char *text = file_text(path);
    remove(path);
    free(path);
    return text;
}

TEST(whole_tasks_overlap_their_neighbours_and_the_trace_shows_the_queues)
{
    int n = large() / COLUMNS / 4 * COLUMNS, *a = varied(n), *b = ints(n, 0), *c = ints(n, 0),
        *expected = ints(n, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "first", transpose, b, a, n / COLUMNS);
    tornado_task(g, "second", transpose, c, b, n / COLUMNS);
    tornado_plan *plan = plan_of(g);
    const char *trace = trace_of(plan);
    assert_contains(trace, "(uploads)");
    assert_contains(trace, "(downloads)");
    assert_copied(plan, n * sizeof(int), 2 * n * sizeof(int));
    ck_assert_uint_gt(metric_of(plan, TORNADO_COPY_OUT_NS), 0);
    transpose(expected, b, n / COLUMNS);
    assert_same(c, expected);
    tornado_array_free(expected);
    free_all(plan, a, b, c);
}

/* In a chain, each batch needs what the one before it wrote. */
TEST_LOOP(a_batch_leaves_while_the_next_comes, 2)
{
    remote_counters()->leaders_run_ahead = true;
    int n = is_remote() ? large() : 1 << 22, *x = varied(n), *expected = varied(n);
    tornado_plan *plan = _i ? TASK_PLAN(chain, x, n) : TASK_PLAN(bump, x, n);
    assert_ok(tornado_plan_with_batch(plan, is_remote() ? "16KiB" : "4MiB"));
    assert_ok(tornado_plan_execute(plan));
    (_i ? chain : bump)(expected, n);
    assert_same(x, expected);
    if (!_i)
        assert_contains(trace_of(plan), "(downloads)");
    remote_counters()->leaders_run_ahead = false;
    free_all(plan, x, expected, NULL);
}

TEST(a_new_scalar_reaches_a_task_that_stays_whole)
{
    int n = large(), *in = varied(n), *out = ints(n, -1), *expected = ints(n, -1);
    tornado_plan *plan = TASK_PLAN(transpose, out, in, n / COLUMNS);
    for (int round = 0; round < 4; round++) {
        int rows = n / COLUMNS - (round == 3);
        assert_ok(tornado_plan_set_arg(plan, "g.t", 2, rows));
        assert_ok(tornado_plan_execute(plan));
        transpose(expected, in, rows);
    }
    assert_same(out, expected);
    free_all(plan, in, out, expected);
}

TEST(concurrent_tasks_keep_their_own_queues)
{
    int n = large(), *x = ints(n, 1), *y = ints(n, 2);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "x", bump, x, n);
    tornado_task(g, "y", fill, y, 9, n);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    assert_ok(tornado_plan_with_concurrent_devices(plan));
    assert_ok(tornado_plan_execute(plan));
    assert_metric(plan, TORNADO_LAUNCHES, 2);
    assert_all(x, n, 3);
    assert_all(y, n, 9);
    free_all(plan, x, y, NULL);
}
