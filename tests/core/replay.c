/* Replay, on a back end that counts its recordings, and for results alone on any other. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/replay/replay.h"
#include "tests/core/fixture.h"
#include "tests/core/output.h"

enum {
    WIDE = 1 << 17, /* too much for one group, so that each sweep is a launch */
    LINKS = 4
};

/* No two of its sweeps can be one kernel. */
TORNADO_TASK static void mirror(int *out, const int *in, int step, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = (in[i] + 3 * in[n - 1 - i] + in[i / 2] + step) & 1023;
}

TORNADO_TASK static void mirror_rounds(int *a, int *b, int rounds, int n)
{
    for (int round = 0; round < rounds; round++) {
        mirror(b, a, 0, n);
        mirror(a, b, 1, n);
    }
}

TORNADO_TASK static int settle(int *a, int *b, int n)
{
    int rounds = 0, largest = 1;
    while (largest > 0) {
        for (TORNADO_PARALLEL int i = 0; i < n; i++)
            b[i] = (a[i] + a[n - 1 - i] + a[i / 2]) / 4;
        for (TORNADO_PARALLEL int i = 0; i < n; i++)
            a[i] = (b[i] + b[n - 1 - i] + b[i / 2]) / 4;
        largest = 0;
        for (TORNADO_PARALLEL int i = 0; i < n; i++)
            largest = a[n - 1 - i] > largest ? a[n - 1 - i] : largest;
        rounds++;
    }
    return rounds;
}

__attribute__((constructor)) static void give_the_remote_back_end_recordings(void)
{
    setenv("REMOTE_REPLAYS", "1", 1);
}

static bool is_counted(void)
{
    return strcmp(tornado_device_get_info(tornado_device_default())->backend, "remote") == 0;
}

static void reset_counters(void)
{
    if (is_counted())
        remote_counters()->recordings = remote_counters()->updates = remote_counters()->replays = 0;
}

/* Recordings, updated launches and replays, since the last call. */
#define assert_counted(recorded, updated, replayed) check_counters(recorded, updated, replayed, __LINE__)

static void check_counters(int recorded, int updated, int replayed, int line)
{
    if (!is_counted())
        return;
    long recordings = remote_counters()->recordings, updates = remote_counters()->updates,
         replays = remote_counters()->replays;
    reset_counters();
    ck_assert_msg(recordings == recorded && updates == updated && replays == replayed,
                  "line %d: %ld recordings, %ld updates and %ld replays", line, recordings, updates, replays);
}

/* LINKS tasks, "g.0" and so on, each from one array to the next. Only the last comes back. */
typedef struct links {
    tornado_plan *plan;
    int *arrays[LINKS + 1], steps[LINKS], n;
} links;

static tornado_graph *links_graph(links *l)
{
    reset_counters();
    *l = (links){.arrays[0] = varied(WIDE), .n = WIDE};
    tornado_graph *g = tornado_graph_new("g");
    for (int i = 0; i < LINKS; i++) {
        l->arrays[i + 1] = ints(WIDE, 0);
        tornado_task(g, ((char[]){(char)('0' + i), 0}), mirror, l->arrays[i + 1], l->arrays[i], 0, WIDE);
    }
    tornado_transfer_to_host(g, TORNADO_EVERY_EXECUTION, l->arrays[LINKS]);
    return g;
}

static links new_links(void)
{
    links l;
    tornado_graph *g = links_graph(&l);
    l.plan = plan_of(g);
    return l;
}

static bool runs_right(const links *l)
{
    int(*expected)[WIDE] = calloc(2, sizeof *expected);
    for (int i = 0; expected && i < LINKS; i++)
        mirror(expected[i % 2], i ? expected[1 - i % 2] : l->arrays[0], l->steps[i], l->n);
    tornado_array_clear(l->arrays[LINKS]);
    bool is_right = expected && tornado_plan_execute(l->plan) == TORNADO_OK &&
                    memcmp(l->arrays[LINKS], expected[1 - LINKS % 2], l->n * sizeof(int)) == 0;
    free(expected);
    return is_right;
}

static void run_links(const links *l, int times)
{
    while (times-- > 0)
        ck_assert_msg(runs_right(l), "wrong, or failed: %s", tornado_error());
}

static void free_links(const links *l)
{
    tornado_plan_free(l->plan);
    for (int i = 0; i <= LINKS; i++)
        tornado_array_free(l->arrays[i]);
    if (is_counted())
        ck_assert_int_eq(remote_counters()->live_recordings, 0);
}

static void set_length(links *l, int n)
{
    l->n = n;
    for (int i = 0; i < LINKS; i++)
        assert_ok(tornado_plan_set_arg(l->plan, ((char[]){'g', '.', (char)('0' + i), 0}), 3, n));
}

TEST(records_in_the_second_execution_and_then_replays)
{
    links l = new_links();
    run_links(&l, 1);
    assert_counted(0, 0, 0);
    run_links(&l, 5);
    assert_counted(1, 0, 5);
    assert_metric(l.plan, TORNADO_LAUNCHES, LINKS);
    free_links(&l);
}

TEST(options_record_at_once_or_never)
{
    links l = new_links();
    assert_ok(tornado_plan_with_replay(l.plan));
    run_links(&l, 1);
    assert_counted(1, 0, 1);
    assert_contains(tornado_plan_get_trace(l.plan), "with_replay()");
    assert_ok(tornado_plan_without_replay(l.plan));
    assert_contains(tornado_plan_get_trace(l.plan), "without_replay()");
    run_links(&l, 3);
    assert_counted(0, 0, 0);
    free_links(&l);

    setenv("TORNADO_NO_REPLAY", " On ", 1);
    l = new_links();
    unsetenv("TORNADO_NO_REPLAY");
    run_links(&l, 3);
    assert_counted(0, 0, 0);
    free_links(&l);
}

TEST(a_warm_up_records)
{
    links l = new_links();
    assert_ok(tornado_plan_with_warm_up_iterations(l.plan, 2));
    assert_counted(1, 0, 1);
    run_links(&l, 2);
    if (is_counted())
        ck_assert_int_eq(remote_counters()->recordings, 0);
    free_links(&l);
}

TEST(a_scalar_updates_its_own_launch_and_says_so)
{
    setenv("TORNADO_EXPLAIN", "1", 1);
    links l = new_links();
    unsetenv("TORNADO_EXPLAIN");
    output_of(l.plan);
    const char *said = output_of(l.plan);
    if (is_counted())
        assert_contains(said, "remote:0: recorded 4 launches, to replay as one");
    for (int step = 1; step < 4; step++) {
        assert_ok(tornado_plan_set_arg(l.plan, "g.2", 2, l.steps[2] = step));
        said = output_of(l.plan);
        if (is_counted())
            ck_assert_int_eq(occurrences(said, "updated 1 of 4 recorded launches in place"), step == 1);
        assert_metric(l.plan, TORNADO_COMPILES, 0);
        run_links(&l, 1);
    }
    assert_counted(1, 3, 7);
    free_links(&l);
}

TEST(a_size_updates_the_grids)
{
    links l = new_links();
    /* Sizes that have changed are no longer compiled in. */
    for (int i = 0; i < 6; i++) {
        set_length(&l, WIDE - 1 - 1000 * (i / 2));
        run_links(&l, 1);
    }
    reset_counters();
    for (int i = 1; i <= 3; i++) {
        set_length(&l, WIDE - 1 - 10000 * i);
        run_links(&l, 1);
    }
    assert_counted(0, 3 * LINKS, 3);
    free_links(&l);
}

TEST(follows_arrays_that_are_replaced_and_freed)
{
    links l = new_links();
    run_links(&l, 3);
    for (int i = 0; i < 6; i++) {
        int *old = l.arrays[0];
        l.arrays[0] = ints(WIDE, i);
        assert_ok(tornado_plan_set_arg(l.plan, "g.0", 1, l.arrays[0]));
        tornado_array_free(old);
        run_links(&l, 1 + i % 2);
    }
    if (is_counted())
        ck_assert_int_eq(remote_counters()->recordings, 1);
    tornado_array_free(l.arrays[1]);
    l.arrays[1] = NULL;
    assert_fails(tornado_plan_execute(l.plan), TORNADO_ERROR_ARRAY, "was freed");
    free_links(&l);
}

TEST(follows_buffers_that_go_and_come_back)
{
    links l = new_links();
    for (int i = 0; i < 4; i++) {
        run_links(&l, 3);
        assert_ok(tornado_plan_free_device_memory(l.plan));
    }
    free_links(&l);
}

TEST(graphs_that_take_turns_keep_their_own_recordings)
{
    links both[2];
    tornado_graph *first = links_graph(&both[0]), *second = links_graph(&both[1]);
    both[0].plan = both[1].plan = plan_of(first, second);
    for (int turn = 0; turn < 10; turn++) {
        assert_ok(tornado_plan_with_graph(both[0].plan, turn % 2));
        run_links(&both[turn % 2], 1);
        if (turn == 5)
            reset_counters();
    }
    assert_counted(0, 0, 4);
    free_links(&both[0]);
}

TEST(starts_afresh_on_another_device)
{
    links l = new_links();
    run_links(&l, 3);
    assert_ok(tornado_plan_with_device(l.plan, other_device()));
    run_links(&l, 3);
    assert_counted(2, 0, 4);
    assert_ok(tornado_plan_with_task_device(l.plan, "g.3", tornado_device_default()));
    run_links(&l, 3);
    assert_counted(1, 0, 2);
    free_links(&l);
}

TEST(stands_aside_for_the_profiler_and_for_a_memory_limit)
{
    links l = new_links();
    run_links(&l, 2);
    assert_ok(tornado_plan_with_profiler(l.plan, TORNADO_PROFILER_SILENT));
    run_links(&l, 2);
    ck_assert_int_eq(occurrences(tornado_result_profile_log(tornado_plan_result(l.plan)), "TASK_KERNEL_TIME"),
                     LINKS);
    assert_ok(tornado_plan_without_profiler(l.plan));
    run_links(&l, 1);
    assert_counted(1, 0, 2);
    assert_ok(tornado_plan_with_memory_limit(l.plan, "2MB"));
    run_links(&l, 3);
    assert_counted(0, 0, 0);
    free_links(&l);
}

TEST_LOOP(stays_right_with_a_split_or_concurrent_devices, 2)
{
    links l = new_links();
    run_links(&l, 3);
    if (_i)
        assert_ok(tornado_plan_with_concurrent_devices(l.plan));
    else
        assert_ok(tornado_plan_with_split(l.plan, tornado_device_default(), other_device()));
    for (int step = 0; step < 4; step++) {
        assert_ok(tornado_plan_set_arg(l.plan, "g.2", 2, l.steps[2] = step));
        run_links(&l, 1);
    }
    free_links(&l);
}

TEST(a_failed_guard_is_reported_and_leaves_the_recording_usable)
{
    links l;
    int *index = ints(N, 7), *picked = ints(N, 0);
    tornado_graph *g = links_graph(&l);
    tornado_transfer_to_device(g, TORNADO_EVERY_EXECUTION, index, picked);
    tornado_task(g, "pick", gather, picked, l.arrays[LINKS], index, N);
    l.plan = plan_of(g);
    run_links(&l, 3);
    index[5] = WIDE;
    assert_fails(tornado_plan_execute(l.plan), TORNADO_ERROR_BOUNDS, "g.pick");
    index[5] = 7;
    tornado_array_clear(picked);
    run_links(&l, 1);
    assert_all(picked, N, l.arrays[LINKS][7]);
    assert_counted(1, 0, 4);
    free_links(&l);
}

static int note_first(const tornado_library_call *call)
{
    *(int *)call->data = *(const int *)call->arguments[0];
    return 0;
}

TEST(a_library_task_runs_each_time_after_the_launches_before_it)
{
    links l;
    int seen = -1;
    tornado_graph *g = links_graph(&l);
    tornado_library_task(g, "look", "cpu", note_first, &seen, TORNADO_IN(l.arrays[LINKS]));
    l.plan = plan_of(g);
    assert_ok(tornado_plan_with_task_device(l.plan, "g.look", tornado_device_find("cpu")));
    for (int step = 0; step < 4; step++) {
        assert_ok(tornado_plan_set_arg(l.plan, "g.3", 2, l.steps[3] = step));
        run_links(&l, 1);
        ck_assert_int_eq(seen, l.arrays[LINKS][0]);
    }
    assert_counted(1, 2, 3);
    free_links(&l);
}

TEST_LOOP(a_refusal_to_record_or_update_costs_only_speed, 2)
{
    if (!is_counted())
        SKIP("only the remote back end can be made to fail");
    links l = new_links();
    run_links(&l, 2 * _i);
    remote_counters()->refuses_recording = true;
    assert_ok(tornado_plan_set_arg(l.plan, "g.0", 2, l.steps[0] = 9));
    run_links(&l, 4);
    remote_counters()->refuses_recording = false;
    assert_counted(1, 0, _i);
    free_links(&l);
}

TEST(a_fault_anywhere_in_a_replay_is_an_error_and_passes)
{
    if (!is_counted())
        SKIP("only the remote back end can be made to fail");
    links l = new_links();
    run_links(&l, 2);
    for (long position = 1, reached = true; reached; position++) {
        remote_counters()->calls_before_failure = position;
        bool is_right = runs_right(&l);
        reached = atomic_exchange(&remote_counters()->calls_before_failure, 0) == 0;
        ck_assert_int_eq(is_right, !reached);
        run_links(&l, 1);
    }
    free_links(&l);
}

static void *run_often(void *l)
{
    for (int i = 0; i < 10; i++)
        if (!runs_right(l))
            return l;
    return NULL;
}

TEST(plans_on_two_threads_have_their_own_recordings)
{
    links first = new_links(), second = new_links();
    assert_ok(tornado_plan_set_arg(second.plan, "g.1", 2, second.steps[1] = 5));
    pthread_t thread;
    void *failure;
    ck_assert_int_eq(pthread_create(&thread, NULL, run_often, &second), 0);
    run_links(&first, 10);
    pthread_join(thread, &failure);
    ck_assert_ptr_null(failure);
    assert_counted(2, 0, 18);
    tornado_plan_free(second.plan);
    free_links(&first);
}

TEST(a_host_loop_replays_in_pieces_and_equal_pieces_share_a_recording)
{
    enum {
        ROUNDS = MAX_FIRST_STRETCH / 2 + MAX_STRETCH
    };
    reset_counters();
    int *a = varied(WIDE), *b = ints(WIDE, 0), *expected = varied(WIDE);
    tornado_plan *plan = TASK_PLAN(mirror_rounds, a, b, ROUNDS, WIDE);
    for (int i = 0; i < 4; i++) {
        assert_ok(tornado_plan_execute(plan));
        mirror_rounds(expected, b, ROUNDS, WIDE);
        assert_same(a, expected);
        assert_metric(plan, TORNADO_LAUNCHES, 2 * ROUNDS);
    }
    assert_counted(2, 0, 3 * 3);
    tornado_plan_free(plan);
}

TEST(a_convergence_loop_replays_the_stretch_between_its_tests)
{
    reset_counters();
    int *a = ints(WIDE, 0), *b = ints(WIDE, 0);
    tornado_plan *plan = TASK_PLAN(settle, a, b, WIDE);
    for (int start = 10; start <= 10000; start *= 10) {
        int rounds = 0;
        for (int i = 0; i < WIDE; i++)
            a[i] = start;
        long waits = is_counted() ? remote_counters()->waits : 0;
        assert_ok(tornado_plan_execute(plan));
        assert_ok(tornado_result_value(tornado_plan_result(plan), "g.t", &rounds));
        ck_assert_int_eq(rounds, settle(ints(2, start), b, 2));
        assert_all(a, WIDE, 0);
        if (is_counted())
            ck_assert_int_le(remote_counters()->waits - waits, rounds + 3);
    }
    if (is_counted()) {
        ck_assert_int_le(remote_counters()->recordings, 2);
        ck_assert_int_gt(remote_counters()->replays, 20);
    }
    tornado_plan_free(plan);
}

/* One item cannot be fused with the next, or run with it in one group. */
TORNADO_TASK static void count_item(tornado_context *context, int *x, int step)
{
    x[context->global_id[0]] += step;
}

TEST(recordings_are_bounded_however_many_launches_there_are)
{
    enum {
        TASKS = (MAX_STRETCHES + 2) * MAX_STRETCH
    };
    reset_counters();
    int *x = ints(1, 0);
    tornado_graph *g = tornado_graph_new("g");
    for (int i = 0; i < TASKS; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        tornado_task(g, name, count_item, TORNADO_CONTEXT, x, i);
    }
    tornado_plan *plan = plan_of(g);
    for (int i = 0; i < TASKS; i++) {
        char name[16];
        snprintf(name, sizeof name, "g.%d", i);
        tornado_plan_with_grid(plan, name, (tornado_grid){.global = {1}});
    }
    for (int i = 0; i < 3; i++)
        assert_ok(tornado_plan_execute(plan));
    ck_assert_int_eq(*x, 3 * (TASKS / 2 * (TASKS - 1)));
    assert_counted(MAX_STRETCHES, 0, 2 * MAX_STRETCHES);
    tornado_plan_free(plan);
}
