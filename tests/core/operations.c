/* What can be done with a plan, besides executing it. */
#include <stdlib.h>
#include <unistd.h>

#include "tests/core/fixture.h"

static tornado_plan *summing_counter(int *x)
{
    tornado_graph *g = counter(x);
    tornado_task(g, "sum", total, x, N);
    return plan_of(g);
}

static long sum_in(const tornado_result *result)
{
    long sum = -1;
    assert_ok(tornado_result_value(result, "counter.sum", &sum));
    return sum;
}

static tornado_plan *gatherer(int *out, const int *index)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", gather, out, ints(N, 1), index, N);
    return plan_of(g);
}

TEST(pre_compilation_runs_nothing)
{
    int *x = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", fill_precompiled, x, 3, N);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_with_pre_compilation(plan));
    assert_all(x, N, 0);
    ck_assert_ptr_null(tornado_plan_result(plan));
    ck_assert_uint_eq(tornado_plan_get_current_device_memory_usage(plan), 0);
    assert_ok(tornado_plan_execute(plan));
    assert_metric(plan, TORNADO_COMPILES, 0);
    assert_all(x, N, 3);
    tornado_plan_free(plan);
}

TEST(a_warm_up_leaves_no_trace)
{
    int *x = ints(N, 0), *plain = ints(N, 0), *once = ints(N, 0), *out = ints(N, 0), calls_before = calls;
    tornado_graph *g = counter(x);
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, once);
    tornado_task(g, "plain", bump, plain, N);
    tornado_task(g, "once", add, out, once, 0, N);
    tornado_task(g, "variable", weigh, ints(N, 0), N);
    tornado_task(g, "sum", total, x, N);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_with_warm_up_iterations(plan, 3));
    assert_all(plain, N, 0);
    ck_assert_int_eq(calls, calls_before);
    ck_assert_uint_eq(tornado_plan_get_result_count(plan), 0);

    tornado_array_fill(once, 7);
    assert_ok(tornado_plan_execute(plan));
    assert_metric(plan, TORNADO_COMPILES, 0);
    tornado_array_fill(once, 8);
    uint64_t usage = tornado_plan_get_current_device_memory_usage(plan);
    assert_ok(tornado_plan_with_warm_up_time(plan, 2));
    ck_assert_uint_eq(tornado_plan_get_current_device_memory_usage(plan), usage);
    ck_assert_int_eq(sum_in(tornado_plan_result(plan)), N);
    assert_ok(tornado_plan_execute(plan));
    assert_ok(ask(plan, x));
    assert_all(x, N, 2);
    assert_all(plain, N, 2);
    assert_all(out, N, 7);
    assert_fails(tornado_plan_with_warm_up_iterations(plan, -1), TORNADO_ERROR_ARGUMENT, "negative");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARGUMENT, "operations.c");
    tornado_plan_free(plan);
}

TEST(a_failed_warm_up_spoils_nothing)
{
    int *x = ints(N, 0), *index = ints(N, 0);
    tornado_graph *g = counter(x);
    tornado_task(g, "gather", gather, x, ints(N, 1), index, N);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    index[5] = N;
    assert_fails(tornado_plan_with_warm_up_iterations(plan, 2), TORNADO_ERROR_BOUNDS, "counter.gather");
    index[5] = 0;
    assert_ok(tornado_plan_execute(plan));
    assert_ok(ask(plan, x));
    assert_all(x, N, 4);
    tornado_plan_free(plan);
}

TEST_LOOP(freeing_device_memory_loses_nothing, 2)
{
    tornado_status (*release)(tornado_plan *) =
        _i ? tornado_plan_reset_device : tornado_plan_free_device_memory;
    int *x = ints(N, 0);
    tornado_plan *plan = summing_counter(x);
    assert_ok(release(plan));
    for (int round = 1; round <= 2; round++) {
        assert_ok(tornado_plan_execute(plan));
        ck_assert_int_eq(sum_in(tornado_plan_result(plan)), (long)round * N);
        ck_assert_uint_ge(tornado_plan_get_current_device_memory_usage(plan), BYTES);
        assert_ok(release(plan));
        ck_assert_uint_eq(tornado_plan_get_current_device_memory_usage(plan), 0);
        assert_all(x, N, 0);
    }
    assert_metric(plan, TORNADO_COPY_IN_BYTES, BYTES);
    assert_metric(plan, TORNADO_COMPILES, 0);
    assert_ok(ask(plan, x));
    assert_all(x, N, 2);
    tornado_plan_free(plan);
}

TEST(compiler_flags_reach_their_back_end_alone)
{
    const char *backend = tornado_device_get_info(tornado_device_default())->backend;
    int *x = ints(N, 0);
    tornado_plan *plan = plan_of(counter(x));
    assert_ok(
        tornado_plan_with_compiler_flags(plan, strcmp(backend, "cpu") ? " CPU " : "remote", "-no-such-flag"));
    assert_ok(tornado_plan_execute(plan));
    tornado_plan_with_compiler_flags(plan, backend, "-no-such-flag");
    ck_assert_int_ne(tornado_plan_execute(plan), TORNADO_OK);
    tornado_plan_with_compiler_flags(plan, backend, "-ffast-math");
    ck_assert_int_ne(tornado_plan_execute(plan), TORNADO_OK);
    assert_contains(tornado_error(), "-ffast-math");
    tornado_plan_with_compiler_flags(plan, backend, "-DUNUSED_BY_KERNELS=1");
    assert_ok(tornado_plan_execute(plan));
    assert_metric(plan, TORNADO_COMPILES, 1);
    tornado_plan_with_compiler_flags(plan, backend, NULL);
    assert_ok(tornado_plan_execute(plan));
    assert_metric(plan, TORNADO_COMPILES, 0);
    assert_ok(ask(plan, x));
    assert_all(x, N, 3);
    tornado_plan_with_compiler_flags(plan, "opencll", "-w");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_NO_DEVICE, "\"opencll\"");
    tornado_plan_free(plan);
}

TEST(a_graph_tells_its_name)
{
    tornado_graph *g = tornado_graph_new("s0");
    ck_assert_str_eq(tornado_graph_get_name(g), "s0");
    ck_assert_ptr_null(tornado_graph_get_name(NULL));
    tornado_graph_free(g);
}

TEST(a_graph_lists_its_arrays)
{
    int *in = ints(N, 0), *out = ints(N, 0), *kept = ints(N, 0);
    void *arrays[3] = {0};
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, in + 1, out);
    tornado_transfer_to_host(g, TORNADO_EVERY_EXECUTION, out, out);
    tornado_persist_on_device(g, kept);
    ck_assert_uint_eq(tornado_graph_get_arguments(g, arrays, 2), 3);
    ck_assert(arrays[0] == in && arrays[1] == out && !arrays[2]);
    ck_assert_uint_eq(tornado_graph_get_outputs(g, arrays, 3), 1);
    ck_assert_ptr_eq(arrays[0], out);
    tornado_graph_free(g);
}

TEST(one_graph_takes_the_tasks_of_another)
{
    int *x = ints(N, 0);
    tornado_graph *package = counter(x), *first = tornado_graph_new("a"), *second = tornado_graph_new("b");
    assert_ok(tornado_graph_add_tasks(first, package));
    assert_ok(tornado_graph_add_tasks(second, first));
    assert_fails(tornado_graph_add_tasks(package, package), TORNADO_ERROR_ARGUMENT, "already a task");
    tornado_graph_free(package);
    tornado_plan *plan = plan_of(first, second);
    tornado_plan_set_arg(plan, "b.t", 1, 1);
    assert_ok(tornado_plan_execute(plan));
    ck_assert(x[0] == 2 && x[1] == 1);
    tornado_plan_free(plan);
}

TEST(a_plan_tells_its_grids)
{
    tornado_plan *plan = plan_of(counter(ints(N, 0)), tornado_graph_new("empty"));
    tornado_grid grid = {.global = {8, 4}, .local = {2}, .offset = {0, 1}}, found;
    ck_assert(!tornado_plan_get_grid(plan, "counter.t", NULL) && !tornado_plan_get_grid_task(plan, 0));
    tornado_plan_with_grid(plan, "counter.t", grid);
    ck_assert(tornado_plan_get_grid(plan, "counter.t", &found));
    ck_assert_mem_eq(&found, &grid, sizeof grid);
    ck_assert_pstr_eq(tornado_plan_get_grid_task(plan, 0), "counter.t");
    ck_assert(tornado_plan_is_grid_registered(plan, 0) && !tornado_plan_is_grid_registered(plan, 1));
    tornado_plan_free(plan);
}

TEST(devices_are_selected_by_name_and_kind)
{
    tornado_device *found[2] = {0};
    ck_assert_uint_eq(tornado_device_select_by_name("EMOTE ", found, 1), 2);
    ck_assert(found[0] == tornado_device_find("remote:0") && !found[1]);
    size_t all = 0;
    for (tornado_device_kind kind = 0; kind <= TORNADO_DEVICE_ACCELERATOR; kind++)
        all += tornado_device_select_by_kind(kind, NULL, 0);
    ck_assert_uint_eq(tornado_device_select(NULL, NULL, NULL, 0), all);
    ck_assert_uint_eq(tornado_device_select_by_name("", NULL, 0), all);
}

TEST(profiles_can_be_cleared)
{
    tornado_plan *plan = plan_of(counter(ints(N, 0)));
    tornado_plan_with_profiler(plan, TORNADO_PROFILER_SILENT);
    assert_ok(tornado_plan_execute(plan));
    assert_contains(tornado_result_profile_log(tornado_plan_result(plan)), "counter.t");
    assert_ok(tornado_plan_clear_profiles(plan));
    ck_assert_str_eq(tornado_result_profile_log(tornado_plan_result(plan)), "");
    assert_metric(plan, TORNADO_LAUNCHES, 1);
    tornado_plan_free(plan);
}

TEST(plans_are_numbered_but_single_calls_are_not)
{
    int *x = ints(N, 0);
    uint64_t before = tornado_get_total_plans();
    tornado_plan *first = plan_of(counter(x));
    assert_ok(tornado_run(bump, x, N));
    tornado_plan *second = plan_of(counter(x));
    ck_assert_uint_eq(tornado_plan_get_id(first), before + 1);
    tornado_plan_free(first);
    ck_assert_uint_eq(tornado_plan_get_id(second), before + 2);
    ck_assert_uint_eq(tornado_get_total_plans(), before + 2);
    tornado_plan_free(second);
}

TEST(the_history_is_bounded_and_keeps_each_result_as_it_was)
{
    int *x = ints(N, 0);
    tornado_plan *plan = summing_counter(x);
    assert_ok(tornado_plan_execute(plan));
    tornado_result *first = tornado_plan_result(plan);
    for (int i = 1; i < TORNADO_RESULT_HISTORY; i++)
        assert_ok(tornado_plan_execute(plan));
    ck_assert_ptr_eq(tornado_plan_get_result(plan, 0), first);
    ck_assert_uint_eq(tornado_result_metric(first, TORNADO_COPY_IN_BYTES), BYTES);
    ck_assert_int_eq(sum_in(first), N);
    assert_ok(tornado_result_transfer_to_host(first, x));
    assert_all(x, N, TORNADO_RESULT_HISTORY);
    ck_assert_ptr_null(tornado_plan_get_result(plan, TORNADO_RESULT_HISTORY));
    assert_contains(tornado_error(), "there is no result");

    assert_ok(tornado_plan_execute(plan));
    ck_assert_uint_eq(tornado_plan_get_result_count(plan), TORNADO_RESULT_HISTORY + 1);
    ck_assert_ptr_null(tornado_plan_get_result(plan, 0));
    assert_contains(tornado_error(), "is gone");
    for (int i = 1; i <= TORNADO_RESULT_HISTORY; i++)
        ck_assert_int_eq(sum_in(tornado_plan_get_result(plan, i)), (i + 1L) * N);
    tornado_plan_free(plan);
}

TEST(the_trace_shows_what_is_in_force)
{
    tornado_plan *plan = plan_of(counter(ints(N, 0)), tornado_graph_new("empty"));
    ck_assert_str_eq(tornado_plan_get_trace(plan), "Root\n");
    ck_assert_ptr_eq(tornado_plan_get_device(plan, 0), tornado_device_default());
    tornado_plan_with_graph(plan, 0);
    tornado_plan_with_task_device(plan, "counter.t", tornado_device_find("remote:1"));
    tornado_plan_with_grid(plan, "counter.t", (tornado_grid){.global = {8, 2}});
    tornado_plan_with_graph(plan, 1);
    tornado_plan_with_device(plan, tornado_device_find("cpu"));
    tornado_plan_with_compiler_flags(plan, "Cpu", "-O1");
    tornado_plan_with_strict_math(plan);
    ck_assert_str_eq(tornado_plan_get_trace(plan), "Root\n"
                                                   " -> with_task_device(\"counter.t\", remote:1)\n"
                                                   " -> with_grid(\"counter.t\", global = {8, 2, 0})\n"
                                                   " -> with_device(\"empty\", cpu:0)\n"
                                                   " -> with_compiler_flags(cpu, \"-O1\")\n"
                                                   " -> with_strict_math()\n"
                                                   " -> with_graph(1)\n");
    ck_assert_ptr_eq(tornado_plan_get_device(plan, 0), tornado_device_find("remote:1"));
    ck_assert_ptr_eq(tornado_plan_get_device(plan, 1), tornado_device_find("cpu"));
    ck_assert_ptr_null(tornado_plan_get_device(plan, 2));
    tornado_plan_free(plan);
}

TEST(no_grid_changes_what_a_loop_computes)
{
    static const tornado_grid grids[] = {
        {.global = {1}}, {.global = {4096, 3}, .local = {7}}, {.global = {N}, .offset = {5}}};
    int *x = ints(N, 0), *numbers = ints(N, 0);
    tornado_graph *g = counter(x);
    tornado_task(g, "kernel", number_items, TORNADO_CONTEXT, numbers);
    tornado_plan *plan = plan_of(g);
    tornado_plan_with_grid(plan, "counter.kernel", (tornado_grid){.global = {N}});
    for (int i = 0; i < COUNT_OF(grids); i++) {
        tornado_plan_with_grid(plan, "counter.t", grids[i]);
        assert_ok(tornado_plan_execute(plan));
    }
    assert_ok(tornado_plan_with_default_scheduler(plan));
    assert_lacks(tornado_plan_get_trace(plan), "counter.t");
    tornado_array_clear(numbers);
    assert_ok(tornado_plan_execute(plan));
    assert_ok(ask(plan, x));
    assert_all(x, N, COUNT_OF(grids) + 1);
    ck_assert_int_eq(numbers[N - 1], N);
    tornado_plan_free(plan);
}

TEST(an_execution_can_run_in_the_background)
{
    int *x = ints(N, 0);
    tornado_plan *plan = summing_counter(x);
    ck_assert(tornado_plan_is_ready(plan));
    assert_ok(tornado_plan_wait(plan));
    assert_ok(tornado_plan_execute_async(plan));
    while (!tornado_plan_is_ready(plan))
        usleep(1000);
    assert_ok(tornado_plan_wait(plan));
    tornado_result *first = tornado_plan_result(plan);
    ck_assert_int_eq(sum_in(first), N);

    /* Each of these waits for the execution before it. */
    assert_ok(tornado_plan_execute_async(plan));
    assert_ok(tornado_plan_execute_async(plan));
    tornado_plan_set_arg(plan, "counter.t", 1, 0);
    assert_ok(tornado_plan_execute_async(plan));
    assert_ok(tornado_result_transfer_to_host(first, x));
    assert_all(x, N, 3);
    assert_ok(tornado_plan_execute_async(plan));
    tornado_plan_free(plan);
}

TEST_LOOP(a_background_failure_is_reported_once, 3)
{
    static tornado_status (*const next[])(tornado_plan *) = {tornado_plan_wait, tornado_plan_execute,
                                                             tornado_plan_execute_async};
    int *out = ints(N, 0), *index = ints(N, N);
    tornado_plan *plan = gatherer(out, index);
    assert_ok(tornado_plan_execute_async(plan));
    ck_assert_uint_eq(tornado_plan_get_result_count(plan), 1);
    tornado_array_clear(index);
    tornado_array_clear(out);
    assert_fails(next[_i](plan), TORNADO_ERROR_BOUNDS, "g.t");
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, N, 1);
    assert_fails(tornado_result_transfer_to_host(tornado_plan_get_result(plan, 0), out),
                 TORNADO_ERROR_NO_DATA, "failed");
    tornado_plan_free(plan);
}
