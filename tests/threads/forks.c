/* In a forked child, `cpu` works, and a driver that the parent opened gives an error. */
#include <glob.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/threads/helpers.h"

static bool is_refused(tornado_status status)
{
    return status != TORNADO_OK && strstr(tornado_error(), "fork");
}

static bool works_or_names_fork(tornado_status status)
{
    return device_is("cpu") ? status == TORNADO_OK : is_refused(status);
}

TEST(both_sides_work_after_a_fork_before_first_use)
{
    pid_t child = child_new();
    if (child == 0)
        leave_child(new_plan_works(NULL, 1));
    ck_assert(new_plan_works(NULL, 2));
    assert_exits(child, 0);
}

TEST(the_parents_use_of_cpu_leaves_the_drivers_to_the_child)
{
    ck_assert(new_plan_works(tornado_device_find("cpu"), 1));
    pid_t child = child_new();
    if (child == 0)
        leave_child(new_plan_works(NULL, 2));
    assert_exits(child, 0);
}

static bool goes_on_in_child(tornado_plan *plan, int *x)
{
    tornado_device *cpu = tornado_device_find("cpu");
    if (!works_or_names_fork(tornado_plan_execute(plan)) || !works_or_names_fork(tornado_run(bump, x, N)) ||
        !works_or_names_fork(tornado_run(fill, x, 7, N)))
        return false;
    tornado_array_fill(x, 10);
    tornado_plan_with_device(plan, cpu);
    if (tornado_plan_execute(plan) != TORNADO_OK || !all_are(x, N, 11))
        return false;
    tornado_plan_free(plan);
    setenv("TORNADO_DEVICE", "cpu", 1);
    return new_plan_works(NULL, 3);
}

TEST(old_plans_go_on_or_move_to_cpu)
{
    int *x = ints(N, 0), *kept = ints(N, 0);
    tornado_plan *plan = TASK_PLAN(bump, x, N), *resident = plan_of(counter(kept));
    for (int i = 0; i < 3; i++)
        assert_ok(tornado_plan_execute(plan));
    assert_ok(tornado_plan_execute(resident));
    assert_ok(tornado_run(bump, x, N));
    pid_t child = child_new();
    if (child == 0) {
        bool asked = works_or_names_fork(ask(resident, kept));
        tornado_plan_free(resident);
        leave_child(asked && goes_on_in_child(plan, x));
    }
    assert_exits(child, 0);
    assert_ok(tornado_plan_execute(plan));
    assert_ok(ask(resident, kept));
    assert_all(x, N, 5);
    assert_all(kept, N, 1);
    tornado_plan_free(plan);
    tornado_plan_free(resident);
}

/* Back ends share drivers, so it isn't enough to refuse the one that was used. */
TEST(no_device_hangs_in_a_child_or_in_its_child)
{
    ck_assert(new_plan_works(NULL, 1));
    if (device_is("cpu"))
        ck_assert_uint_gt(tornado_backend_count(), 0);
    pid_t child = child_new();
    if (child == 0) {
        tornado_device *devices[16];
        size_t count = tornado_device_select(NULL, NULL, devices, COUNT_OF(devices));
        bool well = new_plan_works(tornado_device_find("cpu"), 2);
        for (size_t i = 0; i < count && i < COUNT_OF(devices); i++)
            well = well && (new_plan_works(devices[i], 3) || strstr(tornado_error(), "fork"));
        pid_t grandchild = child_new();
        if (grandchild == 0)
            leave_child(new_plan_works(tornado_device_find("cpu"), 4));
        assert_exits(grandchild, 0);
        leave_child(well);
    }
    assert_exits(child, 0);
}

static int thread_count(void)
{
    glob_t threads;
    int count = glob("/proc/self/task/*", 0, NULL, &threads) == 0 ? (int)threads.gl_pathc : 0;
    globfree(&threads);
    return count;
}

TEST(a_child_gets_workers_of_its_own)
{
    tornado_device *cpu = tornado_device_find("cpu");
    if (tornado_device_get_info(cpu)->compute_units < 2)
        SKIP("there is one core");
    ck_assert(new_plan_works(cpu, 1));
    pid_t child = child_new();
    if (child == 0)
        leave_child(new_plan_works(cpu, 2) && thread_count() > 1);
    assert_exits(child, 0);
}

TEST_LOOP(a_plan_that_was_executing_is_refused_in_the_child, 2)
{
    barrier b;
    execution e;
    int *x = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    barrier_add_to(g, &b);
    tornado_task(g, "t", bump, x, N);
    tornado_plan *plan = plan_of(g);
    tornado_plan_with_device(plan, tornado_device_find("cpu"));
    if (_i)
        assert_ok(tornado_plan_execute_async(plan));
    else
        execution_start(&e, plan);
    barrier_await(&b);
    pid_t child = child_new();
    if (child == 0)
        leave_child(is_refused(tornado_plan_wait(plan)) && tornado_plan_is_ready(plan) &&
                    tornado_array_free(x) == TORNADO_OK);
    assert_exits(child, 0);
    barrier_lift(&b);
    assert_ok(_i ? tornado_plan_wait(plan) : execution_join(&e));
    assert_all(x, N, 1);
    tornado_plan_free(plan);
}

TEST(a_finished_execution_is_collected_in_the_child)
{
#ifdef __SANITIZE_THREAD__
    SKIP("TSan wants the child to join its parent's thread");
#endif
    int *x = ints(N, 0);
    tornado_plan *plan = TASK_PLAN(bump, x, N);
    assert_ok(tornado_plan_execute_async(plan));
    while (!tornado_plan_is_ready(plan))
        usleep(1000);
    pid_t child = child_new();
    if (child == 0)
        leave_child(tornado_plan_wait(plan) == TORNADO_OK && all_are(x, N, 1));
    assert_exits(child, 0);
    tornado_plan_free(plan);
}

/* A sanitizer's allocator stays locked in the child if another thread was in it, so only the parent is
 * tested. */
#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
static const bool child_may_allocate = false;
#else
static const bool child_may_allocate = true;
#endif

static atomic_bool is_over;

static void *keep_busy(void *device)
{
    bool well = true;
    for (int i = 0; well && !is_over; i++)
        well = new_plan_works(device, i);
    return well ? NULL : strdup(tornado_error());
}

/* The first forks find the threads opening drivers and compiling. */
TEST(a_fork_may_come_while_other_threads_hold_locks)
{
    tornado_device *cpu = tornado_device_find("cpu");
    pthread_t threads[3];
    for (int t = 0; t < COUNT_OF(threads); t++)
        threads[t] = thread_new(keep_busy, t ? cpu : NULL);
    for (int i = 0; i < 20; i++) {
        usleep(500);
        pid_t child = child_new();
        if (child == 0)
            leave_child(!child_may_allocate || new_plan_works(cpu, i));
        assert_exits(child, 0);
    }
    is_over = true;
    for (int t = 0; t < COUNT_OF(threads); t++)
        ck_assert_pstr_eq(thread_join(threads[t]), NULL);
}

/* Its status is the number of its compilations. */
static pid_t start_counting_child(void)
{
    pid_t child = child_new();
    if (child != 0)
        return child;
    int *x = tornado_array_new(int, N);
    tornado_plan *plan = TASK_PLAN(bump, x, N);
    bool right = tornado_plan_execute(plan) == TORNADO_OK && all_are(x, N, 1);
    _exit(right ? (int)metric_of(plan, TORNADO_COMPILES) : 99);
}

static void truncate_entries(void)
{
    char pattern[4096];
    glob_t entries;
    snprintf(pattern, sizeof pattern, "%s/*/*", getenv("TORNADO_CACHE_DIR"));
    ck_assert_int_eq(glob(pattern, 0, NULL, &entries), 0);
    for (size_t i = 0; i < entries.gl_pathc; i++)
        ck_assert_int_eq(truncate(entries.gl_pathv[i], 100), 0);
    globfree(&entries);
}

TEST(many_processes_share_an_empty_cache)
{
    if (!device_is("cpu"))
        SKIP("32 compilations on each device would take too long");
    pid_t children[32];
    for (int i = 0; i < COUNT_OF(children); i++)
        children[i] = start_counting_child();
    for (int i = 0; i < COUNT_OF(children); i++) {
        int status = -1;
        waitpid(children[i], &status, 0);
        ck_assert(WIFEXITED(status) && WEXITSTATUS(status) <= 1);
    }
    assert_exits(start_counting_child(), 0);
    truncate_entries();
    assert_exits(start_counting_child(), 1);
    assert_exits(start_counting_child(), 0);
}
