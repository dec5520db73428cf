/* Batches and the memory limit. Each task is compared with a direct call on copies of its arrays. */
#include <string.h>

#include "tests/core/fixture.h"

enum {
    COUNT = 1000
};

TORNADO_TASK static void tent(int *out, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = i < 600 ? i : n - i;
}

TORNADO_TASK static void blur(int *out, const int *in, int n)
{
    for (TORNADO_PARALLEL int i = 1; i < n - 1; i++)
        out[i] = in[i - 1] + 2 * in[i] + in[i + 1];
}

TORNADO_TASK static void halve(long *out, const int *in, size_t n)
{
    for (TORNADO_PARALLEL size_t i = 0; i < n; i++)
        out[i] = in[2 * i] - in[2 * i + 1];
}

TORNADO_TASK static void accumulate(int *sum, const int *in, int n)
{
    for (long i = n - 1; i >= 0; i--)
        sum[0] += in[i];
}

TORNADO_TASK static int summarise(int *out, int *x, int n)
{
    int first = x[0], sum = 0, best = -1, at = -1;
    for (int i = 0; i < n; i++) {
        if (x[i] > best) {
            best = x[i];
            at = i;
        }
        sum += x[i];
        x[i] -= first;
    }
    out[0] = sum;
    out[1]++;
    return at;
}

TORNADO_TASK static void product(int *c, const int *a, const int *b, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        for (TORNADO_PARALLEL int j = 0; j < n; j++) {
            int sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

TORNADO_TASK static void lower_product(int *c, const int *a, int n)
{
    for (int i = 0; i < n; i++) {
        for (int j = 0; j <= i; j++)
            c[i * n + j] = 1;
        for (int k = 0; k < n; k++)
            for (int j = 0; j <= i; j++)
                c[i * n + j] += a[i * n + k] * a[j * n + k];
    }
}

TORNADO_TASK static void look_up(int *out, const int *table, const int *index, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = table[index[i]];
}

TORNADO_TASK static void sweep_twice(int *x, int n)
{
    for (int i = 0; i < n; i++)
        x[i]++;
    for (int j = 1; j < n; j++)
        x[j] += x[j - 1];
}

TORNADO_TASK static int centre(int *x, int n)
{
    int sum = 0, step = n / 7;
    for (int i = 0; i < n; i++)
        sum += x[i];
    int mean = sum / n;
    if (mean > 100)
        for (int i = 0; i < n; i++)
            x[i] -= mean + step;
    else
        for (int i = 0; i < n - 1; i++)
            x[i] ^= i;
    return mean;
}

TORNADO_TASK static void relax(int *a, int *b, int n, int steps)
{
    a[0] += 9;
    a[n - 1] = 4;
    for (int t = 1; t <= steps; t++) {
        b[0] = t;
        for (TORNADO_PARALLEL int i = 1; i < n - 1; i++)
            b[i] = (a[i - 1] + a[i + 1]) / 2 + t;
        for (TORNADO_PARALLEL int i = t; i < n - 1; i++)
            a[i] = b[i - 1] - b[i] / 2;
        a[n - 1]++;
    }
    b[n - 1] += a[5];
}

TORNADO_TASK static void relax_by_turns(int *a, int *b, int n, int steps)
{
    for (int t = 0; t < steps; t++) {
        for (TORNADO_PARALLEL int i = 1; i < n - 1; i++)
            b[i] = (a[i - 1] + a[i + 1]) / 2;
        int *old = a;
        a = b;
        b = old;
    }
}

TORNADO_TASK static void reverse_groups(tornado_context *context, int *out, const int *in)
{
    TORNADO_LOCAL int tile[8];
    tile[context->local_id[0]] = in[context->global_id[0]];
    tornado_barrier(context);
    out[context->global_id[0]] = tile[7 - context->local_id[0]] + context->group_id[0];
}

typedef struct extremes {
    int least, most;
} extremes;

TORNADO_TASK static extremes find_extremes(int *x, int n)
{
    extremes found = {x[0], x[0]};
    for (int i = 0; i < n; i++) {
        found.least = x[i] < found.least ? x[i] : found.least;
        found.most = x[i] > found.most ? x[i] : found.most;
    }
    return found;
}

TORNADO_TASK static void transpose(int *out, const int *in, int n)
{
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++)
            out[j * n + i] = in[i * n + j];
}

TORNADO_TASK static void find_zero(int *x)
{
    for (int i = 0; x[i] != 0; i++)
        x[i] = 1;
}

static void run_in_batches(tornado_plan *plan, const char *size)
{
    assert_ok(tornado_plan_with_batch(plan, size));
    assert_ok(tornado_plan_execute(plan));
    ck_assert_uint_le(metric_of(plan, TORNADO_COMPILES), 1);
    ck_assert_uint_gt(metric_of(plan, TORNADO_LAUNCHES), 2);
    assert_metric(plan, TORNADO_SEQUENTIAL_LOOPS, 0);
}

static bool is_remote(void)
{
    return tornado_device_default() == tornado_device_find("remote:0");
}

TEST(sizes_are_read_as_typed)
{
    static const char *const sizes[][2] = {
        {"512MB", "\"512000000 B\""},  {"1.5 gb", "\"1500000000 B\""},  {"64KiB", "\"65536 B\""},
        {"1 kb", "\"1000 B\""},        {" .5 MIB\r\n", "\"524288 B\""}, {"4096", "\"4096 B\""},
        {"2G", "\"2000000000 B\""},    {"0.001kB", "\"1 B\""},          {"512 bytes", "\"512 B\""},
        {"2 Kilobytes", "\"2000 B\""}, {"3\u00a0kB", "\"3000 B\""},     {"1\u202fkibibyte", "\"1024 B\""},
    };
    tornado_plan *plan = TASK_PLAN(nothing);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        assert_ok(tornado_plan_with_batch(plan, sizes[i][0]));
        ck_assert_ptr_nonnull(strstr(tornado_plan_get_trace(plan), sizes[i][1]));
    }
    assert_ok(tornado_plan_without_batch(plan));
    ck_assert_ptr_null(strstr(tornado_plan_get_trace(plan), "with_batch"));

    static const char *const nonsense[] = {"lots",  "",          "MB",  "-1MB", "0",
                                           "1,5GB", "1 MB each", "1e3", ".",    "99999999TB"};
    for (size_t i = 0; i < sizeof nonsense / sizeof *nonsense; i++)
        assert_fails(tornado_plan_with_memory_limit(plan, nonsense[i]), TORNADO_ERROR_ARGUMENT, nonsense[i]);
    assert_fails(tornado_plan_with_batch(plan, NULL), TORNADO_ERROR_ARGUMENT, "size");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARGUMENT, "\"lots\"");
    tornado_plan_free(plan);
}

TEST(the_index_stays_global)
{
    int *out = ints(COUNT, -1), *expected = ints(COUNT, -1);
    tornado_plan *plan = TASK_PLAN(tent, out, COUNT);
    run_in_batches(plan, "1KiB");
    assert_metric(plan, TORNADO_LAUNCHES, 4);
    assert_copied(plan, 0, COUNT * sizeof(int));
    tent(expected, COUNT);
    assert_same(out, expected);
    tornado_plan_free(plan);
}

TEST(transfer_modes_keep_their_meaning)
{
    int *out = ints(COUNT, 0), *in = varied(COUNT), *expected = ints(COUNT, 0);
    blur(expected, in, COUNT);
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, in);
    tornado_task(g, "t", blur, out, in, COUNT);
    tornado_transfer_to_host(g, TORNADO_UNDER_DEMAND, out);
    tornado_plan *plan = plan_of(g);
    tornado_plan_with_batch(plan, "1200");
    assert_ok(tornado_plan_with_warm_up_iterations(plan, 1));
    run_in_batches(plan, "1200");
    assert_metric(plan, TORNADO_COMPILES, 0);
    tornado_array_clear(in);
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, COUNT, 0);
    assert_ok(ask(plan, out));
    assert_same(out, expected);
    tornado_plan_free(plan);
}

TEST(arrays_may_differ_in_size)
{
    long *out = tornado_array_new(long, COUNT + 7), *expected = tornado_array_new(long, COUNT + 7);
    int *in = varied(2 * COUNT + 1);
    tornado_plan *plan = TASK_PLAN(halve, out + 3, in + 1, COUNT);
    run_in_batches(plan, "2664"); /* the last batch has one iteration */
    halve(expected + 3, in + 1, COUNT);
    assert_same(out, expected);
    tornado_plan_free(plan);
}

TEST(overlapping_arguments_run_in_order)
{
    int *x = ints(COUNT, 0), *expected = ints(COUNT, 0);
    x[0] = expected[0] = 5;
    tornado_plan *plan = TASK_PLAN(add, x + 1, x, 3, COUNT - 1);
    tornado_plan_with_batch(plan, "1kb");
    assert_ok(tornado_plan_execute(plan));
    add(expected + 1, expected, 3, COUNT - 1);
    assert_same(x, expected);
    tornado_plan_free(plan);
}

TEST_LOOP(a_sum_in_memory_goes_on, 2)
{
    int *x = varied(COUNT), *copy = varied(COUNT);
    int *sum = _i ? x + COUNT - 1 : ints(1, 7), *expected = _i ? copy + COUNT - 1 : ints(1, 7);
    tornado_plan *plan = TASK_PLAN(accumulate, sum, x, COUNT);
    tornado_plan_with_batch(plan, "1kb");
    assert_ok(tornado_plan_execute(plan));
    accumulate(expected, copy, COUNT);
    ck_assert_int_eq(*sum, *expected);
    tornado_plan_free(plan);
}

TEST(variables_pass_between_batches)
{
    int *out = ints(2, 0), *x = varied(COUNT), *expected = ints(2, 0), *copy = varied(COUNT), at = 0;
    tornado_plan *plan = TASK_PLAN(summarise, out, x, COUNT);
    for (int round = 0; round < 2; round++) {
        run_in_batches(plan, "1kb");
        assert_ok(tornado_result_value(tornado_plan_result(plan), "g.t", &at));
        ck_assert_int_eq(at, summarise(expected, copy, COUNT));
        assert_same(out, expected);
        assert_same(x, copy);
    }
    tornado_plan_free(plan);
}

TEST(a_product_goes_by_rows)
{
    int n = 70, *a = varied(n * n), *b = varied(n * n + 1), *c = ints(n * n, 0), *expected = ints(n * n, 0);
    tornado_plan *plan = TASK_PLAN(product, c, a, b + 1, n);
    tornado_plan_with_profiler(plan, TORNADO_PROFILER_SILENT);
    run_in_batches(plan, "6.5kb");
    ck_assert_uint_gt(metric_of(plan, TORNADO_KERNEL_NS), 0);
    assert_copied(plan, 2 * sizeof(int) * n * n, sizeof(int) * n * n);
    product(expected, a, b + 1, n);
    assert_same(c, expected);
    tornado_plan_free(plan);
}

TEST(each_sweep_has_its_own_batches)
{
    int *x = varied(COUNT), *expected = varied(COUNT);
    tornado_plan *plan = TASK_PLAN(sweep_twice, x, COUNT);
    tornado_plan_with_batch(plan, "1kb");
    assert_ok(tornado_plan_execute(plan));
    sweep_twice(expected, COUNT);
    assert_same(x, expected);
    tornado_plan_free(plan);
}

TEST(one_sweep_may_decide_on_the_next)
{
    int *x = varied(COUNT), *expected = varied(COUNT), mean = 0;
    tornado_plan *plan = TASK_PLAN(centre, x, COUNT);
    tornado_plan_with_batch(plan, "1kb");
    for (int round = 0; round < 2; round++) {
        assert_ok(tornado_plan_execute(plan));
        assert_ok(tornado_result_value(tornado_plan_result(plan), "g.t", &mean));
        ck_assert_int_eq(mean, centre(expected, COUNT));
        ck_assert_int_eq(mean > 100, round == 0);
        assert_same(x, expected);
        /* The branch that isn't taken costs at most a batch. */
        ck_assert_uint_le(metric_of(plan, TORNADO_COPY_OUT_BYTES), COUNT * sizeof(int) + 1000);
    }
    tornado_plan_free(plan);
}

TORNADO_TASK static void fill_window(int *x, const unsigned char *data)
{
    long start = data[0];
    for (long i = start; i < start + 600; i++)
        x[i] = 1;
}

TORNADO_TASK static void go_on_in_time(int *x, const unsigned char *data)
{
    long start = data[0];
    for (long t = start; t < start + 3; t++)
        for (int i = 0; i < 600; i++)
            x[i] = 3 * x[i] + (int)t;
}

TORNADO_TASK static void reach_further_each_time(int *x, const unsigned char *data)
{
    long more = data[0];
    for (long t = 0; t < 2; t++)
        for (long i = 0; i < 600 + t * more; i++)
            x[i]++;
}

/* The arguments give the number of iterations, at least at first, but not the counter's values. */
TEST_LOOP(no_loop_is_cut_whose_range_the_data_moves, 3)
{
    __typeof__(fill_window) *const functions[] = {fill_window, go_on_in_time, reach_further_each_time};
    int *x = varied(COUNT), *expected = varied(COUNT);
    unsigned char *data = tornado_array_new(unsigned char, 1);
    data[0] = 77;
    tornado_plan *plan = TASK_PLAN(functions[_i], x, data);
    tornado_plan_with_batch(plan, "1kb");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_UNSUPPORTED, "can't be batched");
    assert_same(x, expected);
    tornado_plan_free(plan);
}

TORNADO_TASK static void count_between_ends(int *x, long first, long last)
{
    x[0] = 7;
    for (long i = first; i < last; i++)
        x[i - first]++;
    x[1] = 9;
}

/* The code around a loop counts as further iterations, for which these leave no numbers. */
TEST_LOOP(no_loop_is_cut_at_the_limits_of_a_long, 2)
{
    long first = _i ? INT64_MAX - COUNT : INT64_MIN;
    int *x = varied(COUNT);
    tornado_plan *plan = TASK_PLAN(count_between_ends, x, first, first + COUNT);
    tornado_plan_with_batch(plan, "1kb");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_UNSUPPORTED, "the limits of a long");
    tornado_plan_free(plan);
}

TEST_LOOP(sweeps_may_stand_under_a_time_loop, 2)
{
    int *a = varied(COUNT), *b = ints(COUNT, 3), *expected_a = varied(COUNT), *expected_b = ints(COUNT, 3);
    __typeof__(relax) *function = _i ? relax_by_turns : relax;
    tornado_plan *plan = TASK_PLAN(function, a, b, COUNT, 19);
    tornado_plan_with_memory_limit(plan, "3kb");
    assert_ok(tornado_plan_execute(plan));
    ck_assert_uint_le(metric_of(plan, TORNADO_COMPILES), 4);
    function(expected_a, expected_b, COUNT, 19);
    assert_same(a, expected_a);
    assert_same(b, expected_b);
    tornado_plan_free(plan);
}

/* Wherever the last batch ends. */
TEST(a_returned_struct_is_whole)
{
    int *x = varied(COUNT);
    for (int n = 48; n <= 52; n++) {
        extremes found = {0}, expected = find_extremes(x, n);
        tornado_plan *plan = TASK_PLAN(find_extremes, x, n);
        tornado_plan_with_batch(plan, "40");
        assert_ok(tornado_plan_execute(plan));
        assert_ok(tornado_result_value(tornado_plan_result(plan), "g.t", &found));
        ck_assert_mem_eq(&found, &expected, sizeof found);
        tornado_plan_free(plan);
    }
}

TEST(evenly_spaced_rows_are_batched_like_a_matrix)
{
    int *x = ints(COUNT, 1), **rows = tornado_array_new(int *, 20);
    for (int i = 0; i < 20; i++)
        rows[i] = x + 50 * i;
    tornado_plan *plan = TASK_PLAN(bump_rows, rows, 20, 49);
    run_in_batches(plan, "1kb");
    for (int i = 0; i < COUNT; i++)
        ck_assert_int_eq(x[i], 1 + (i % 50 < 49));
    tornado_plan_free(plan);
}

TEST(a_kernel_task_goes_by_groups)
{
    int *out = ints(COUNT, 0), *in = varied(COUNT);
    tornado_plan *plan = TASK_PLAN(reverse_groups, TORNADO_CONTEXT, out, in);
    tornado_plan_with_grid(plan, "g.t", (tornado_grid){.global = {COUNT}, .local = {8}});
    run_in_batches(plan, "1kb");
    for (int i = 0; i < COUNT; i++)
        ck_assert_int_eq(out[i], in[i ^ 7] + i / 8);
    tornado_plan_free(plan);
}

TEST(a_restructured_triangle_goes_by_rows)
{
    int n = 70, *a = varied(n * n), *c = ints(n * n, 7), *expected = ints(n * n, 7);
    tornado_plan *plan = TASK_PLAN(lower_product, c, a, n);
    tornado_plan_with_batch(plan, "20kb");
    tornado_plan_with_memory_limit(plan, "30kb");
    assert_ok(tornado_plan_execute(plan));
    ck_assert_uint_gt(metric_of(plan, TORNADO_LAUNCHES), 1);
    lower_product(expected, a, n);
    assert_same(c, expected);
    tornado_plan_free(plan);
}

TEST(a_refusal_names_the_cause)
{
    int *out = ints(COUNT, 0);
    tornado_plan *plan = TASK_PLAN(look_up, out, ints(COUNT, 4), ints(COUNT, 1), COUNT);
    tornado_plan_with_batch(plan, "1kb");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_UNSUPPORTED, "table[index[i]] at ");
    tornado_plan_without_batch(plan);
    tornado_plan_with_memory_limit(plan, "3kb");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_OUT_OF_MEMORY, "table[index[i]] at ");
    assert_all(out, COUNT, 0);
    tornado_plan_with_memory_limit(plan, "7kb");
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, COUNT, 4);
    tornado_plan_free(plan);

    plan = TASK_PLAN(transpose, out, ints(COUNT, 0), 31);
    tornado_plan_with_batch(plan, "1kb");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_UNSUPPORTED, "out[j * n + i] at ");
    assert_all(out, COUNT, 4);
    tornado_plan_free(plan);

    plan = TASK_PLAN(find_zero, ints(COUNT, 0));
    tornado_plan_with_batch(plan, "1kb");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_UNSUPPORTED, "how far x[i] reaches");
    tornado_plan_free(plan);

    plan = TASK_PLAN(bump_rows, tornado_array_of(int *, ints(COUNT, 0), ints(COUNT, 0)), 2, COUNT);
    tornado_plan_with_batch(plan, "1kb");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_UNSUPPORTED, "'rows[");
    tornado_plan_free(plan);
}

TEST(a_guard_stops_the_batches)
{
    int *out = ints(COUNT, 0), *index = ints(COUNT, 1);
    index[COUNT - 1] = 10;
    tornado_plan *plan = TASK_PLAN(look_up, out, ints(10, 4), index, COUNT);
    tornado_plan_with_batch(plan, "1kb");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_BOUNDS, "partly written on the host: 'out'");
    index[COUNT - 1] = 9;
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, COUNT, 4);
    tornado_plan_free(plan);
}

TEST(stencils_stay_under_the_limit)
{
    int n = 250000, *in = varied(n), *between = ints(n, 0), *out = ints(n, 0);
    int *step = ints(n, 0), *expected = ints(n, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "first", blur, between, in, n);
    tornado_task(g, "second", blur, out, between, n);
    tornado_plan *plan = plan_of(g);
    tornado_plan_with_memory_limit(plan, "100 kB");
    long before = is_remote() ? remote_counters()->live_bytes[0] : 0;
    if (is_remote())
        remote_counters()->peak_bytes[0] = 0;
    assert_ok(tornado_plan_execute(plan));
    if (is_remote())
        ck_assert_int_le(remote_counters()->peak_bytes[0] - before, 100000);
    ck_assert_uint_le(tornado_plan_get_current_device_memory_usage(plan), 100000);
    blur(step, in, n);
    blur(expected, step, n);
    assert_same(out, expected);
    tornado_plan_free(plan);
}

TEST(content_on_the_device_outlasts_a_limit)
{
    int *x = ints(N, 0);
    tornado_plan *plan = plan_of(counter(x));
    assert_ok(tornado_plan_execute(plan));
    tornado_plan_with_memory_limit(plan, "400");
    ck_assert_uint_eq(tornado_plan_get_current_device_memory_usage(plan), 0);
    assert_ok(tornado_plan_execute(plan));
    assert_ok(tornado_plan_without_memory_limit(plan));
    assert_ok(tornado_plan_execute(plan));
    assert_all(x, N, 0);
    assert_ok(ask(plan, x));
    assert_all(x, N, 3);
    tornado_plan_free(plan);
}

/* On "remote", first one task is too large, and then only the two together. Another plan holds part of the
 * device. */
TEST_LOOP(too_much_data_is_batched_unasked, 2)
{
    int n = REMOTE_MEMORY_BYTES / sizeof(int) / 8 * (_i ? 5 : 9);
    if (!is_remote())
        n = COUNT;
    int *a = tornado_array_new(int, n), *b = tornado_array_new(int, n),
        *taken = tornado_array_new(int, n / 2);
    tornado_plan *neighbour = TASK_PLAN(fill, taken, 1, N);
    assert_ok(tornado_plan_execute(neighbour));
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "a", tent, a, n);
    tornado_task(g, "b", tent, b, n);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    assert_same(a, b);
    tent(b, n);
    assert_same(a, b);
    tornado_plan_free(plan);
    tornado_plan_free(neighbour);
    tornado_array_free(taken);
    tornado_array_free(a);
    tornado_array_free(b);
}
