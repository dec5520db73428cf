/* What the core asks of a device, as the "remote" back end counts it, and what it does when that fails. */
#include <pthread.h>
#include <sched.h>

#include "tests/core/fixture.h"

enum {
    MEGA_INTS = (1 << 20) / sizeof(int)
};

static tornado_plan *one_task_plan(void (*task)(int *, int, int), int *out, int n)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", task, out, 3, n);
    return plan_of(g);
}

static void assert_nothing_is_live(void)
{
    ck_assert_int_eq(remote_counters()->live_buffers, 0);
    ck_assert_int_eq(remote_counters()->live_queues, 0);
}

/* Its tornado_run cache ends with it. */
static void in_a_thread(void *(*body)(void *))
{
    pthread_t thread;
    void *failure;
    ck_assert_int_eq(pthread_create(&thread, NULL, body, NULL), 0);
    pthread_join(thread, &failure);
    ck_assert_msg(!failure, "%s", (const char *)failure);
    assert_nothing_is_live();
}

TEST(a_warm_up_runs_the_kernels_and_freeing_reaches_the_driver)
{
    remote_state *remote = remote_counters();
    tornado_plan *plan = plan_of(counter(ints(N, 0)));
    long launches = remote->launches[0];
    assert_ok(tornado_plan_with_warm_up_iterations(plan, 5));
    ck_assert_int_eq(remote->launches[0], launches + 5);
    long allocations = remote->allocations[0];
    assert_ok(tornado_plan_execute(plan));
    ck_assert_int_eq(remote->allocations[0], allocations);
    ck_assert_int_eq(remote->live_bytes[0], tornado_plan_get_current_device_memory_usage(plan));
    assert_ok(tornado_plan_free_device_memory(plan));
    ck_assert_int_eq(remote->live_buffers, 0);
    tornado_plan_free(plan);
}

TEST(a_fault_in_a_warm_up_or_while_freeing_never_gives_wrong_data)
{
    remote_state *remote = remote_counters();
    for (long position = 1, reached = true; reached; position++) {
        int *x = ints(N, 0);
        tornado_plan *plan = plan_of(counter(x));
        assert_ok(tornado_plan_execute(plan));
        remote->calls_before_failure = position;
        bool failed = tornado_plan_with_warm_up_iterations(plan, 2) || tornado_plan_free_device_memory(plan);
        reached = remote->calls_before_failure == 0;
        remote->calls_before_failure = 0;
        ck_assert_int_eq(failed, reached);
        tornado_status status = ask(plan, x);
        ck_assert(status == TORNADO_OK || (failed && status == TORNADO_ERROR_NO_DATA));
        assert_all(x, N, status == TORNADO_OK);
        tornado_plan_free(plan);
        assert_nothing_is_live();
    }
}

TEST(a_repeated_execution_allocates_nothing_and_waits_once)
{
    int *a = ints(N, 0), *b = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "first", bump, a, N);
    tornado_task(g, "second", add, b, a, 1, N);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    remote_state *remote = remote_counters();
    long allocations = remote->allocations[0], waits = remote->waits;
    for (int i = 0; i < 10; i++)
        assert_ok(tornado_plan_execute(plan));
    ck_assert_int_eq(remote->allocations[0], allocations);
    ck_assert_int_eq(remote->waits, waits + 10);
    assert_all(b, N, 12);
    tornado_plan_free(plan);
    assert_nothing_is_live();
}

TEST(a_reduction_stays_on_its_device)
{
    int *a = ints(N, 0);
    for (int i = 0; i < N; i++)
        a[i] = i + 1;
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", total, a, N);
    tornado_plan *plan = plan_of(g);
    tornado_plan_with_device(plan, other_device());
    remote_state *remote = remote_counters();
    long on_first = remote->allocations[0] + remote->launches[0], sum = 0;
    assert_ok(tornado_plan_execute(plan));
    assert_ok(tornado_result_value(tornado_plan_result(plan), "g.t", &sum));
    ck_assert_int_eq(sum, 5050);
    ck_assert_int_eq(remote->allocations[0] + remote->launches[0], on_first);
    tornado_plan_free(plan);
}

TEST(freeing_a_plan_frees_its_memory)
{
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__ /* whose shadow memory makes each slow */
    enum {
        CYCLES = 10
    };
#else
    enum {
        CYCLES = 1000
    };
#endif
    int *large = ints(48 * MEGA_INTS, 0);
    remote_counters()->skips_garbage = true;
    for (int cycle = 0; cycle < CYCLES; cycle++) {
        tornado_graph *g = tornado_graph_new("g"), *h = tornado_graph_new("h");
        tornado_task(g, "t", bump, large, N);
        tornado_task(h, "t", bump, large, N);
        tornado_plan *plan = plan_of(g, h);
        assert_ok(tornado_plan_execute(plan));
        if (cycle == 3)
            execute_graph(plan, 1);
        tornado_plan_free(plan);
        assert_nothing_is_live();
    }
    remote_counters()->skips_garbage = false;
    assert_all(large, N, 2 * CYCLES + 1);
    tornado_array_free(large);
}

TEST(replaced_arrays_give_up_their_memory)
{
    tornado_plan *plan = one_task_plan(fill, NULL, N);
    for (int i = 0; i < 20; i++) {
        int *next = ints(8 * MEGA_INTS, 0);
        tornado_plan_set_arg(plan, "g.t", 0, next);
        assert_ok(tornado_plan_execute(plan));
        assert_all(next, N, 3);
        if (i % 2)
            tornado_array_free(next);
    }
    tornado_plan_free(plan);
    assert_nothing_is_live();
}

TEST(a_full_device_is_an_error)
{
    int *a = ints(40 * MEGA_INTS, 0), *b = ints(40 * MEGA_INTS, 0);
    tornado_plan *first = one_task_plan(fill, a, N), *second = one_task_plan(fill, b, N);
    assert_ok(tornado_plan_execute(first));
    assert_fails(tornado_plan_execute(second), TORNADO_ERROR_OUT_OF_MEMORY, "the device is full");
    tornado_plan_free(first);
    assert_ok(tornado_plan_execute(second));
    assert_all(b, N, 3);
    tornado_plan_free(second);
    tornado_array_free(a);
    tornado_array_free(b);
}

static void *run_then_need_all_memory(void *unused)
{
    (void)unused;
    int *a = tornado_array_new(int, 12 * MEGA_INTS), *b = tornado_array_new(int, 60 * MEGA_INTS);
    const char *failure = NULL;
    long allocations = remote_counters()->allocations[0];
    for (int i = 0; i < 3; i++)
        if (tornado_run(bump, a, N) != TORNADO_OK || tornado_run(fill, a, i, N) != TORNADO_OK)
            failure = "a run failed";
    if (remote_counters()->allocations[0] > allocations + 3)
        failure = "buffers weren't reused";
    if (tornado_run(bump, b, N) != TORNADO_OK)
        failure = "the pool wasn't emptied";
    tornado_array_free(a);
    tornado_array_free(b);
    return (void *)failure;
}

TEST(run_pools_buffers_until_they_are_needed_or_its_thread_ends)
{
    in_a_thread(run_then_need_all_memory);
}

TEST(a_failed_compilation_gives_its_log_and_is_not_cached)
{
    int *out = ints(N, 0);
    tornado_plan *plan = one_task_plan(fill_uncompiled, out, N);
    remote_counters()->calls_before_failure = 2; /* the queue comes first */
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_COMPILE, "the compiler's log");
    assert_all(out, N, 0);
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, N, 3);
    tornado_plan_free(plan);
}

TEST_LOOP(no_fallback_stands_in_for_a_kernel_task_that_fails_to_compile, 2)
{
    int *out = ints(256, 0);
    tornado_plan *plan = TASK_PLAN(_i ? number_items_together : number_items, TORNADO_CONTEXT, out);
    tornado_plan_with_grid(plan, "g.t", (tornado_grid){.global = {256}, .local = {64}});
    remote_counters()->calls_before_failure = 2;
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_COMPILE, "the compiler's log");
    assert_all(out, 256, 0);
    assert_ok(tornado_plan_execute(plan));
    for (int i = 0; i < 256; i++)
        ck_assert_int_eq(out[i], i + 1);
    tornado_plan_free(plan);
}

/* Gives whether the fault was reached. `x` is held, `middle` is scratch, and both cross between devices. */
static bool survives_fault(long position, bool is_split)
{
    int *x = ints(N, 1), *middle = ints(N, 0), *out = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, x);
    tornado_task(g, "first", add, middle, x, 10, N);
    tornado_task(g, "second", add_arrays, out, middle, x, N);
    tornado_task(g, "third", total, out, N);
    tornado_transfer_to_host(g, TORNADO_EVERY_EXECUTION, out);
    tornado_plan *plan = plan_of(g);
    if (is_split)
        tornado_plan_with_split(plan, tornado_device_default(), other_device());
    else
        tornado_plan_with_task_device(plan, "g.second", other_device());

    remote_state *remote = remote_counters();
    remote->calls_before_failure = position;
    int failures = 0;
    for (int round = 0; round < 3; round++) {
        long sum = 0;
        tornado_array_clear(out);
        if (tornado_plan_execute(plan) != TORNADO_OK) {
            assert_contains(tornado_error(), "remote:");
            failures++;
            continue;
        }
        assert_all(out, N, 12);
        assert_ok(tornado_result_value(tornado_plan_result(plan), "g.third", &sum));
        ck_assert_int_eq(sum, 12 * N);
    }
    bool reached = remote->calls_before_failure == 0;
    remote->calls_before_failure = 0;
    ck_assert_int_eq(failures, reached);
    tornado_plan_free(plan);
    assert_nothing_is_live();
    return reached;
}

TEST_LOOP(each_failure_of_the_device_costs_one_execution, 2)
{
    long position = 1;
    while (survives_fault(position, _i))
        position++;
    ck_assert_int_gt(position, 30);
}

TEST(a_graphs_programs_are_built_at_the_same_time)
{
    remote_state *remote = remote_counters();
    int *x = ints(N, 0), *y = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "a", fill, x, 3, N);
    tornado_task(g, "b", bump, y, N);
    tornado_task(g, "c", bump, ints(N, 0), N);
    tornado_plan *plan = plan_of(g);
    /* Other flags make new programs. */
    tornado_plan_with_compiler_flags(plan, "remote", "-DTOGETHER");
    long built = remote->programs_built;
    remote->overlapping_builds = 0;
    remote->build_delay_ms[0] = 300;
    assert_ok(tornado_plan_execute(plan));
    remote->build_delay_ms[0] = 0;
    cpu_set_t cores;
    ck_assert_int_eq(sched_getaffinity(0, sizeof cores, &cores), 0);
    ck_assert_int_ge(remote->overlapping_builds, CPU_COUNT(&cores) > 1);
    ck_assert_int_eq(remote->programs_built, built + 2);
    assert_metric(plan, TORNADO_COMPILES, 2);
    assert_all(x, N, 3);
    assert_all(y, N, 1);
    tornado_plan_free(plan);
}
