/* One plan, graph or array, and several threads. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/threads/helpers.h"

enum {
    THREADS = 4,
    ROUNDS = 300,
    /* So that it has a mapping of its own, and touching it once it is freed is a fault. */
    LARGE = 10 << 20
};

/* Stops at the barrier, and then bumps x. */
static tornado_plan *stopping_plan(barrier *b, int *x, int count)
{
    tornado_graph *g = tornado_graph_new("g");
    barrier_add_to(g, b);
    tornado_task(g, "t", bump, x, count);
    return plan_of(g);
}

static void execute_through(barrier *b, tornado_plan *plan)
{
    barrier_lift(b);
    assert_ok(tornado_plan_execute(plan));
    barrier_await(b);
}

#define assert_busy(call) assert_fails(call, TORNADO_ERROR_BUSY, "another thread is using the plan")
/* The first call leaves another message. */
#define assert_gives(call, value)                                                                            \
    assert_fails((tornado_array_free(""), (call) == (value) ? TORNADO_ERROR_BUSY : TORNADO_OK),              \
                 TORNADO_ERROR_BUSY, "another thread is using the plan")

static void try_each_use(tornado_plan *plan, tornado_result *result, int *x)
{
    int value;
    assert_busy(tornado_plan_execute(plan));
    assert_busy(tornado_plan_execute_async(plan));
    assert_busy(tornado_plan_wait(plan));
    assert_busy(tornado_plan_with_pre_compilation(plan));
    assert_busy(tornado_plan_with_warm_up_iterations(plan, 1));
    assert_busy(tornado_plan_with_warm_up_time(plan, 1));
    assert_busy(tornado_plan_transfer_range_to_device(plan, x, 0, 1));
    assert_busy(tornado_plan_free_device_memory(plan));
    assert_busy(tornado_plan_reset_device(plan));
    assert_busy(tornado_plan_print_trace(plan));
    assert_busy(tornado_plan_write_graphviz(plan, "/dev/null"));
    assert_busy(tornado_plan_clear_profiles(plan));
    assert_busy(tornado_result_transfer_to_host(result, x));
    assert_busy(tornado_result_transfer_range_to_host(result, x, 0, 1));
    assert_busy(tornado_result_value(result, "g.t", &value));
    assert_busy(tornado_result_dump_profiles(result));
    assert_gives(tornado_result_metric(result, TORNADO_LAUNCHES), 0);
    assert_gives(tornado_result_profile_log(result), NULL);
    assert_gives(tornado_plan_result(plan), NULL);
    assert_gives(tornado_plan_get_result(plan, 0), NULL);
    assert_gives(tornado_plan_get_result_count(plan), 0);
    assert_gives(tornado_plan_get_share(plan, "g.t", tornado_device_default()), -1);
    assert_gives(tornado_plan_get_choice(plan), NULL);
    assert_gives(tornado_plan_get_grid(plan, "g.t", NULL), false);
    assert_gives(tornado_plan_get_grid_task(plan, 0), NULL);
    assert_gives(tornado_plan_is_grid_registered(plan, 0), false);
    assert_gives(tornado_plan_get_current_device_memory_usage(plan), 0);
    assert_gives(tornado_plan_get_device(plan, 0), NULL);
    assert_gives(tornado_plan_get_trace(plan), NULL);
    assert_gives((tornado_plan_free(plan), 0), 0);
}

static void try_each_setting(tornado_plan *plan, int *x)
{
    static tornado_status (*const switches[])(tornado_plan *) = {
        tornado_plan_with_concurrent_devices,
        tornado_plan_without_concurrent_devices,
        tornado_plan_with_autotune,
        tornado_plan_without_autotune,
        tornado_plan_with_fusion,
        tornado_plan_without_fusion,
        tornado_plan_with_replay,
        tornado_plan_without_replay,
        tornado_plan_with_print_kernel,
        tornado_plan_without_print_kernel,
        tornado_plan_with_thread_info,
        tornado_plan_without_thread_info,
        tornado_plan_with_print_bytecodes,
        tornado_plan_without_print_bytecodes,
        tornado_plan_with_check,
        tornado_plan_without_check,
        tornado_plan_with_all_graphs,
        tornado_plan_with_strict_math,
        tornado_plan_with_default_scheduler,
        tornado_plan_without_split,
        tornado_plan_without_guards,
        tornado_plan_without_batch,
        tornado_plan_without_memory_limit,
        tornado_plan_without_profiler,
    };
    tornado_device *device = tornado_device_default();
    assert_busy(tornado_plan_set_arg(plan, "g.t", 0, x));
    assert_busy(tornado_plan_set_arg(plan, "g.t", 1, 1));
    assert_busy(tornado_plan_set_arg(plan, "g.t", 1, 1.0));
    assert_busy(tornado_plan_with_device(plan, device));
    assert_busy(tornado_plan_with_task_device(plan, "g.t", device));
    assert_busy(tornado_plan_with_split(plan, device));
    assert_busy(tornado_plan_with_graph(plan, 0));
    assert_busy(tornado_plan_with_grid(plan, "g.t", (tornado_grid){.global = {1}}));
    assert_busy(tornado_plan_with_batch(plan, "1MB"));
    assert_busy(tornado_plan_with_memory_limit(plan, "1MB"));
    assert_busy(tornado_plan_with_compiler_flags(plan, "cpu", ""));
    assert_busy(tornado_plan_with_prebuilt(plan, "g.t", device, "file", NULL));
    assert_busy(tornado_plan_map_on_device_memory_region(plan, x, x, 0, 0, 0));
    assert_busy(tornado_plan_with_profiler(plan, TORNADO_PROFILER_SILENT));
    assert_busy(tornado_plan_with_profiler_dump(plan, NULL));
    assert_busy(tornado_plan_with_profiler_trace(plan, NULL));
    assert_busy(
        tornado_plan_with_dynamic_reconfiguration(plan, TORNADO_POLICY_LATENCY, TORNADO_TRIALS_SERIAL));
    for (int i = 0; i < COUNT_OF(switches); i++)
        assert_busy(switches[i](plan));
}

TEST(a_second_thread_is_refused_and_harms_nothing)
{
    barrier b;
    execution e;
    int *x = ints(N, 0);
    tornado_plan *plan = stopping_plan(&b, x, N);
    execute_through(&b, plan);
    tornado_result *result = tornado_plan_result(plan);
    execution_start(&e, plan);
    barrier_await(&b);
    try_each_use(plan, result, x);
    ck_assert_uint_eq(tornado_plan_get_id(plan), 1);
    barrier_lift(&b);
    assert_ok(execution_join(&e));
    execute_through(&b, plan);
    assert_all(x, N, 3);
    tornado_plan_free(plan);
}

TEST(a_refused_setting_is_kept)
{
    barrier b;
    execution e;
    int *x = ints(N, 0);
    tornado_plan *plan = stopping_plan(&b, x, N);
    execution_start(&e, plan);
    barrier_await(&b);
    try_each_setting(plan, x);
    barrier_lift(&b);
    assert_ok(execution_join(&e));
    assert_busy(tornado_plan_execute(plan));
    assert_contains(tornado_error(), "sharing.c:");
    assert_all(x, N, 1);
    tornado_plan_free(plan);
}

/* Gives the sum of what each thread returns. */
static intptr_t run_threads(void *(*work)(void *), void *shared)
{
    pthread_t threads[THREADS];
    intptr_t sum = 0;
    for (int t = 0; t < THREADS; t++)
        threads[t] = thread_new(work, shared);
    for (int t = 0; t < THREADS; t++)
        sum += (intptr_t)thread_join(threads[t]);
    return sum;
}

static void *as_result(intptr_t count)
{
    return (void *)count; /* NOLINT(performance-no-int-to-ptr): a thread returns a pointer */
}

static void *count_executions(void *plan)
{
    intptr_t successes = 0;
    for (int i = 0; i < ROUNDS; i++) {
        tornado_status status = i % 16 ? tornado_plan_execute(plan) : tornado_plan_execute_async(plan);
        if (status != TORNADO_OK && status != TORNADO_ERROR_BUSY)
            abort();
        successes += status == TORNADO_OK;
        metric_of(plan, TORNADO_LAUNCHES);
        tornado_plan_is_ready(plan);
    }
    return as_result(successes);
}

TEST(each_of_many_executions_happens_whole_or_not_at_all)
{
    int *x = ints(N, 0);
    tornado_plan *plan = TASK_PLAN(bump, x, N);
    assert_ok(tornado_plan_execute(plan));
    intptr_t successes = run_threads(count_executions, plan);
    assert_ok(tornado_plan_wait(plan));
    assert_all(x, N, 1 + successes);
    tornado_plan_free(plan);
}

static void *count_readings(void *plan)
{
    intptr_t successes = 0;
    for (int i = 0; i < ROUNDS; i++)
        successes += metric_of(plan, TORNADO_LAUNCHES) == 1;
    return as_result(successes);
}

static void *count_snapshots(void *graph)
{
    intptr_t successes = 0;
    for (int i = 0; i < ROUNDS; i++) {
        tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
        successes += snapshot != NULL;
        tornado_snapshot_free(snapshot);
    }
    return as_result(successes);
}

TEST(readers_may_share)
{
    tornado_graph *g = counter(ints(N, 0));
    ck_assert_int_eq(run_threads(count_snapshots, g), (intptr_t)THREADS * ROUNDS);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    ck_assert_int_eq(run_threads(count_readings, plan), (intptr_t)THREADS * ROUNDS);
    tornado_plan_free(plan);
}

static int *bumped;

static void *count_tasks(void *graph)
{
    intptr_t successes = 0;
    for (int i = 0; i < ROUNDS; i++) {
        char name[32];
        snprintf(name, sizeof name, "%d-%d", gettid(), i);
        successes += tornado_task(graph, name, bump, bumped, N) == TORNADO_OK;
        tornado_transfer_to_host(graph, TORNADO_EVERY_EXECUTION, bumped);
    }
    return as_result(successes);
}

TEST(a_graph_that_threads_build_at_once_is_whole_or_refused)
{
    bumped = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    intptr_t successes = run_threads(count_tasks, g);
    tornado_plan *plan = plan_of(g);
    tornado_plan_without_fusion(plan);
    tornado_status status = tornado_plan_execute(plan);
    if (status == TORNADO_OK)
        ck_assert_int_eq(successes, (intptr_t)THREADS * ROUNDS);
    else
        assert_fails(status, TORNADO_ERROR_BUSY, "another thread is using the graph");
    assert_all(bumped, N, status == TORNADO_OK ? successes : 0);
    tornado_plan_free(plan);
}

static void *start_in_background(void *plan)
{
    return as_result(tornado_plan_execute_async(plan));
}

TEST(a_plan_may_be_handed_on_while_it_executes)
{
    barrier b;
    int *x = ints(N, 0);
    tornado_plan *plan = stopping_plan(&b, x, N);
    ck_assert_ptr_null(thread_join(thread_new(start_in_background, plan)));
    barrier_await(&b);
    ck_assert(!tornado_plan_is_ready(plan));
    barrier_lift(&b);
    assert_ok(tornado_plan_wait(plan));
    assert_all(x, N, 1);
    tornado_plan_free(plan);
}

/* Library tasks */

static int use_the_library(const tornado_library_call *call)
{
    tornado_plan *own = *(tornado_plan **)call->data;
    int *x = tornado_array_new(int, N);
    bool works = tornado_run(bump, x, N) == TORNADO_OK && all_are(x, N, 1) && new_plan_works(NULL, 5);
    tornado_array_free(x);
    tornado_plan_free(own);
    return !works || tornado_plan_execute(own) != TORNADO_ERROR_BUSY ||
           !strstr(tornado_error(), "a library task can't use the plan that is running it");
}

TEST_LOOP(a_library_task_may_use_all_but_its_own_plan, 4)
{
    tornado_plan *plan;
    tornado_graph *g = tornado_graph_new("g");
    tornado_library_task(g, "a", NULL, use_the_library, &plan);
    tornado_library_task(g, "b", NULL, use_the_library, &plan);
    plan = plan_of(g);
    if (_i & 1)
        tornado_plan_with_concurrent_devices(plan);
    assert_ok(_i & 2 ? tornado_plan_execute_async(plan) : tornado_plan_execute(plan));
    assert_ok(tornado_plan_wait(plan));
    tornado_plan_free(plan);
}

/* Arrays */

static bool is_mapped(const void *address)
{
    unsigned char state;
    return mincore((char *)address - (uintptr_t)address % getpagesize(), 1, &state) == 0;
}

static void assert_given_back(const void *memory)
{
#if !defined __SANITIZE_ADDRESS__ && !defined __SANITIZE_THREAD__ /* which hold on to freed memory */
    ck_assert(!is_mapped(memory));
#endif
    (void)memory;
}

TEST_LOOP(an_array_that_is_freed_in_an_execution_lasts_until_its_end, 2)
{
    barrier b;
    execution e;
    int *x = tornado_array_new(int, LARGE);
    tornado_plan *plan = stopping_plan(&b, x, N);
    if (_i)
        assert_ok(tornado_plan_execute_async(plan));
    else
        execution_start(&e, plan);
    barrier_await(&b);
    assert_ok(tornado_array_free(x));
    ck_assert(is_mapped(x));
    barrier_lift(&b);
    assert_ok(_i ? tornado_plan_wait(plan) : execution_join(&e));
    assert_given_back(x);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARRAY, "was freed");
    tornado_plan_free(plan);
}

TEST(an_idle_plan_keeps_no_freed_array)
{
    int *x = tornado_array_new(int, LARGE);
    assert_ok(tornado_run(bump, x, N));
    assert_ok(tornado_array_free(x));
    assert_given_back(x);
}

static void *forget_and_unmap(void *memory)
{
    return as_result(tornado_array_free(memory) != TORNADO_OK || munmap(memory, BYTES) != 0);
}

TEST(forgetting_wrapped_memory_waits_for_the_execution)
{
    barrier b;
    execution e;
    int *x = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    tornado_plan *plan = stopping_plan(&b, tornado_array_wrap(x, N), N);
    execution_start(&e, plan);
    barrier_await(&b);
    pthread_t owner = thread_new(forget_and_unmap, x);
    while (tornado_array_length(x) > 0)
        usleep(1000);
    barrier_lift(&b);
    assert_ok(execution_join(&e));
    ck_assert_ptr_null(thread_join(owner));
    tornado_plan_free(plan);
}

static void *execute_until_refused(void *plan)
{
    tornado_status status = TORNADO_OK;
    while (status == TORNADO_OK)
        status = tornado_plan_execute(plan);
    return as_result(status);
}

/* The sanitizers would see a write to freed memory. */
TEST(an_array_may_be_freed_at_any_moment)
{
    ck_assert(new_plan_works(NULL, 1));
    for (int i = 0; i < 100; i++) {
        int *x = tornado_array_new(int, 1 << 16);
        tornado_plan *plan = TASK_PLAN(fill, x, 1, 1 << 16);
        pthread_t thread = thread_new(execute_until_refused, plan);
        usleep(i * 5);
        assert_ok(tornado_array_free(x));
        ck_assert_int_eq((intptr_t)thread_join(thread), TORNADO_ERROR_ARRAY);
        tornado_plan_free(plan);
    }
}

/* Shared objects */

TEST(a_shared_object_that_is_closed_in_an_execution_lasts_until_its_end)
{
    barrier b;
    int *x = ints(N, 0);
    void *guest = dlopen(GUEST, RTLD_NOW);
    void (*add_task)(tornado_graph *, int *, int) = dlsym(guest, "guest_add_task");
    tornado_graph *g = tornado_graph_new("g");
    barrier_add_to(g, &b);
    add_task(g, x, N);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute_async(plan));
    barrier_await(&b);
    dlclose(guest);
    barrier_lift(&b);
    assert_ok(tornado_plan_wait(plan));
    assert_all(x, N, 1);
    ck_assert_ptr_null(dlopen(GUEST, RTLD_NOW | RTLD_NOLOAD));
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_NOT_A_TASK, "has been closed");
    tornado_plan_free(plan);
}
