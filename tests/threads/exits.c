/* A program may end in any state, and use the library while it ends. Each test watches a child's status. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/threads/helpers.h"

enum {
    STATUS = 42
};

/* Not static, so that a leak checker finds them. */
tornado_plan *live_plan;
int *live_array;

static void make_live_plan(void)
{
    live_array = tornado_array_new(int, N);
    live_plan = TASK_PLAN(bump, live_array, N);
}

static void exit_after(void (*work)(void))
{
    pid_t child = child_new();
    if (child == 0) {
        work();
        exit(STATUS);
    }
    assert_exits(child, STATUS);
}

static void require(bool condition)
{
    if (!condition)
        leave_child(false);
}

static void leave_data_on_the_device(void)
{
    live_plan = plan_of(counter(tornado_array_new(int, N)));
    require(tornado_plan_execute(live_plan) == TORNADO_OK);
}

TEST(with_a_live_plan)
{
    exit_after(leave_data_on_the_device);
}

static void check_that_it_ran(void)
{
    require(tornado_plan_is_ready(live_plan) && tornado_plan_wait(live_plan) == TORNADO_OK &&
            all_are(live_array, N, 1));
}

static void start_in_background(void)
{
    make_live_plan();
    atexit(check_that_it_ran);
    require(tornado_plan_execute_async(live_plan) == TORNADO_OK);
}

static void *start_on_thread(void *exits)
{
    start_in_background();
    if (exits)
        exit(STATUS);
    return NULL;
}

static void start_on_a_thread_that_ends(void)
{
    thread_join(thread_new(start_on_thread, NULL));
}

static void start_on_a_thread_that_exits(void)
{
    thread_join(thread_new(start_on_thread, &live_plan));
}

TEST_LOOP(with_an_execution_that_is_still_compiling, 3)
{
    void (*const ways[])(void) = {start_in_background, start_on_a_thread_that_ends,
                                  start_on_a_thread_that_exits};
    exit_after(ways[_i]);
}

static void leave_trials_behind(void)
{
    make_live_plan();
    tornado_plan_with_dynamic_reconfiguration(live_plan, TORNADO_POLICY_LATENCY, TORNADO_TRIALS_PARALLEL);
    require(tornado_plan_execute(live_plan) == TORNADO_OK);
}

TEST(with_trials_that_are_still_compiling)
{
    exit_after(leave_trials_behind);
}

static int exit_now(const tornado_library_call *call)
{
    (void)call;
    exit(STATUS);
}

static void exit_in_background(void)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_library_task(g, "t", NULL, exit_now, NULL);
    live_plan = plan_of(g);
    tornado_plan_with_device(live_plan, tornado_device_find("cpu"));
    tornado_plan_execute_async(live_plan);
    for (;;)
        pause();
}

TEST(from_a_library_task)
{
    exit_after(exit_in_background);
}

static void *execute_for_ever(void *unused)
{
    (void)unused;
    while (tornado_plan_execute(live_plan) == TORNADO_OK)
        continue;
    return NULL;
}

static void leave_a_thread_executing(void)
{
    make_live_plan();
    require(tornado_plan_execute(live_plan) == TORNADO_OK);
    pthread_detach(thread_new(execute_for_ever, NULL));
    usleep(2000);
}

TEST(while_another_thread_executes)
{
    exit_after(leave_a_thread_executing);
}

/* A driver may have shut down by then. */
static void require_success_or_its_end(bool has_worked)
{
    require(has_worked || (!device_is("cpu") && strstr(tornado_error(), "exiting")));
}

static void use_and_free(void)
{
    require_success_or_its_end(tornado_plan_execute(live_plan) == TORNADO_OK && all_are(live_array, N, 2));
    require_success_or_its_end(new_plan_works(NULL, 3));
    tornado_plan_free(live_plan);
    tornado_array_free(live_array);
}

static void use_first(void)
{
    make_live_plan();
    require(tornado_plan_execute(live_plan) == TORNADO_OK);
}

static void with_early_handler(void)
{
    atexit(use_and_free);
    use_first();
}

static void with_late_handler(void)
{
    use_first();
    atexit(use_and_free);
}

static bool has_destructor;

__attribute__((destructor)) static void destructor(void)
{
    if (has_destructor)
        use_and_free();
}

static void with_destructor(void)
{
    has_destructor = true;
    use_first();
}

TEST_LOOP(with_use_from_handlers_and_destructors, 3)
{
    void (*const ways[])(void) = {with_early_handler, with_late_handler, with_destructor};
    exit_after(ways[_i]);
}
