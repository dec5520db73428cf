/* What a plan does with tasks that fuse. tests/differential/fusion.c has which ones do. */
#include <stdio.h>

#include "tests/core/fixture.h"
#include "tests/core/output.h"

typedef struct chain_of_two {
    int *in, *between, *out;
    tornado_plan *plan;
} chain_of_two;

/* out = in + 1 + 10, through scratch. It has run once. */
static chain_of_two run_chain(void)
{
    chain_of_two c = {ints(N, 0), ints(N, -1), ints(N, -1), NULL};
    tornado_graph *graph = tornado_graph_new("g");
    tornado_task(graph, "a", add, c.between, c.in, 1, N);
    tornado_task(graph, "b", add, c.out, c.between, 10, N);
    tornado_transfer_to_host(graph, TORNADO_EVERY_EXECUTION, c.out);
    c.plan = plan_of(graph);
    assert_ok(tornado_plan_execute(c.plan));
    assert_all(c.out, N, 11);
    assert_metric(c.plan, TORNADO_LAUNCHES, 1);
    return c;
}

static void assert_runs(chain_of_two c, int launches, int value)
{
    tornado_array_clear(c.out);
    assert_ok(tornado_plan_execute(c.plan));
    assert_all(c.out, N, value);
    assert_metric(c.plan, TORNADO_LAUNCHES, launches);
}

TEST(scratch_that_is_fused_away_takes_no_memory_and_cannot_be_asked_for)
{
    chain_of_two c = run_chain();
    assert_copied(c.plan, BYTES, BYTES);
    uint64_t fused_bytes = tornado_plan_get_current_device_memory_usage(c.plan);
    assert_fails(ask(c.plan, c.between), TORNADO_ERROR_NO_DATA, "fused tasks never stored it");
    assert_all(c.between, N, -1);

    assert_ok(tornado_plan_without_fusion(c.plan));
    ck_assert_ptr_nonnull(strstr(tornado_plan_get_trace(c.plan), "without_fusion"));
    assert_runs(c, 2, 11);
    ck_assert_uint_ge(tornado_plan_get_current_device_memory_usage(c.plan), fused_bytes + BYTES);
    assert_ok(ask(c.plan, c.between));
    assert_all(c.between, N, 1);

    assert_ok(tornado_plan_with_fusion(c.plan));
    tornado_plan_set_arg(c.plan, "g.a", 2, 2);
    assert_runs(c, 1, 12);
    assert_fails(ask(c.plan, c.between), TORNADO_ERROR_NO_DATA, "fused tasks never stored it");
    tornado_plan_free(c.plan);
}

TEST(new_scalars_and_arrays_compile_nothing)
{
    chain_of_two c = run_chain();
    tornado_plan_set_arg(c.plan, "g.b", 2, 20);
    tornado_plan_set_arg(c.plan, "g.a", 1, ints(N, 100));
    assert_runs(c, 1, 121);
    assert_metric(c.plan, TORNADO_COMPILES, 0);
    tornado_plan_free(c.plan);

    c = run_chain();
    assert_metric(c.plan, TORNADO_COMPILES, 0);
    tornado_plan_free(c.plan);
}

TEST(arguments_that_part_ways_or_begin_to_overlap_stay_right)
{
    chain_of_two c = run_chain();
    tornado_plan_set_arg(c.plan, "g.b", 3, N - 1);
    tornado_plan_set_arg(c.plan, "g.b", 1, c.between + 1);
    int *in = varied(N);
    tornado_plan_set_arg(c.plan, "g.a", 1, in);
    assert_ok(tornado_plan_execute(c.plan));
    for (int i = 0; i < N - 1; i++)
        ck_assert_int_eq(c.out[i], in[i + 1] + 11);

    /* It is now an output, and the part that is written comes back. */
    tornado_plan_set_arg(c.plan, "g.b", 1, c.in);
    assert_ok(tornado_plan_execute(c.plan));
    assert_all(c.out, N - 1, 10);
    ck_assert_int_eq(c.between[7], in[7] + 1);
    tornado_plan_free(c.plan);
}

TEST(what_was_never_stored_is_never_read_or_returned)
{
    chain_of_two c = run_chain();
    int half = N / 2;
    tornado_plan_set_arg(c.plan, "g.a", 3, half);
    assert_fails(tornado_plan_execute(c.plan), TORNADO_ERROR_NO_DATA,
                 "g.b: the array of 'in': it was scratch");

    tornado_plan_set_arg(c.plan, "g.b", 1, c.in);
    assert_ok(tornado_plan_execute(c.plan));
    assert_all(c.between, N / 2, 1);
    assert_all(c.between + N / 2, N / 2, -1);
    assert_fails(ask(c.plan, c.between), TORNADO_ERROR_NO_DATA, "fused tasks never stored it");
    tornado_plan_free(c.plan);
}

TEST(an_array_that_is_named_or_read_later_is_stored)
{
    int *in = ints(N, 0), *named = ints(N, 0), *later = ints(N, 0), *out = ints(N, 0), *folded = ints(1, 0);
    tornado_graph *graph = tornado_graph_new("g");
    tornado_task(graph, "a", add, named, in, 1, N);
    tornado_task(graph, "b", add, later, named, 1, N);
    tornado_task(graph, "c", add, out, later, 1, N);
    tornado_task(graph, "apart", nothing);
    tornado_task(graph, "d", add, folded, later + 5, 1, 1);
    tornado_transfer_to_host(graph, TORNADO_UNDER_DEMAND, named);
    tornado_plan *plan = plan_of(graph);
    assert_ok(tornado_plan_execute(plan));
    assert_metric(plan, TORNADO_LAUNCHES, 2);
    assert_ok(ask(plan, named, later));
    assert_all(named, N, 1);
    assert_all(later, N, 2);
    assert_all(out, N, 3);
    assert_all(folded, 1, 3);
    tornado_plan_free(plan);
}

TEST(scratch_is_stored_while_a_later_task_has_yet_to_find_its_arrays)
{
    int *out = ints(N, 0);
    target = ints(N, 0);
    tornado_graph *graph = tornado_graph_new("g");
    tornado_task(graph, "a", add, target, ints(N, 0), 1, N);
    tornado_task(graph, "b", add, out, target, 10, N);
    tornado_task(graph, "set", set_scale, N);
    tornado_task(graph, "late", bump_scale, out);
    tornado_task(graph, "later", bump_target);
    tornado_transfer_to_host(graph, TORNADO_EVERY_EXECUTION, out);
    tornado_plan *plan = plan_of(graph);
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, N, 12);
    assert_ok(ask(plan, target));
    assert_all(target, N, 2);
    tornado_plan_free(plan);
}

TEST(options_that_go_by_tasks_undo_a_run)
{
    chain_of_two c = run_chain();
    tornado_plan_with_concurrent_devices(c.plan);
    assert_runs(c, 2, 11);
    tornado_plan_without_concurrent_devices(c.plan);
    assert_runs(c, 1, 11);
    tornado_plan_with_memory_limit(c.plan, "1MB");
    assert_runs(c, 2, 11);
    tornado_plan_without_memory_limit(c.plan);
    assert_runs(c, 1, 11);
    tornado_plan_with_task_device(c.plan, "g.b", other_device());
    assert_runs(c, 2, 11);
    tornado_plan_with_task_device(c.plan, "g.a", other_device());
    assert_runs(c, 1, 11);
    tornado_plan_free(c.plan);
}

TEST(a_run_that_cannot_be_built_falls_back_to_its_tasks)
{
    if (strcmp(tornado_device_get_info(tornado_device_default())->backend, "remote") != 0)
        SKIP("only the test back end refuses a source on request");
    chain_of_two c = run_chain();
    tornado_plan_with_compiler_flags(c.plan, "remote", "-DKNOWN");
    assert_runs(c, 1, 11);
    remote_counters()->unbuildable_source = remote_counters()->last_source;
    tornado_plan_with_compiler_flags(c.plan, "remote", "-DUNBUILT");
    tornado_plan_with_profiler(c.plan, TORNADO_PROFILER_SILENT);
    assert_runs(c, 2, 11);
    remote_counters()->unbuildable_source = 0;
    assert_runs(c, 2, 11);
    tornado_plan_free(c.plan);
}

TEST(each_task_returns_its_own_value)
{
    int *x = ints(N, 1);
    tornado_graph *graph = tornado_graph_new("g");
    tornado_task(graph, "before", total, x, N);
    tornado_task(graph, "bump", bump, x, N);
    tornado_task(graph, "after", total, x, N);
    tornado_plan *plan = plan_of(graph);
    assert_ok(tornado_plan_execute(plan));
    ck_assert_uint_le(metric_of(plan, TORNADO_LAUNCHES), 2);
    long before, after;
    assert_ok(tornado_result_value(tornado_plan_result(plan), "g.before", &before));
    assert_ok(tornado_result_value(tornado_plan_result(plan), "g.after", &after));
    ck_assert_int_eq(before, N);
    ck_assert_int_eq(after, 2L * N);
    tornado_plan_free(plan);
}

TEST(a_failure_names_its_own_task_and_parameter)
{
    int *table = ints(N, 5), *index = ints(N, 0), *out = ints(N, 0), *other = ints(N, 0);
    tornado_graph *graph = tornado_graph_new("g");
    tornado_task(graph, "a", add_arrays, out, table, other, N);
    tornado_task(graph, "b", gather, out, table, index, N);
    tornado_task(graph, "c", bump, out, N);
    tornado_plan *plan = plan_of(graph);
    assert_ok(tornado_plan_execute(plan));
    assert_metric(plan, TORNADO_LAUNCHES, 1);
    assert_all(out, N, 11);

    index[3] = N;
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_BOUNDS, " g.b: ");
    ck_assert_ptr_nonnull(strstr(tornado_error(), "tasks.c:"));
    ck_assert_ptr_nonnull(strstr(tornado_error(), "index 100 of 'in'"));
    index[3] = 0;
    tornado_plan_set_arg(plan, "g.c", 1, N + 1);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_BOUNDS, " g.c: ");
    tornado_plan_set_arg(plan, "g.c", 1, N);
    assert_ok(tornado_plan_execute(plan));
    assert_metric(plan, TORNADO_LAUNCHES, 1);
    assert_all(out, N, 11);
    tornado_plan_free(plan);
}

TEST(the_profiler_names_the_tasks_of_a_fused_kernel)
{
    chain_of_two c = run_chain();
    tornado_plan_with_profiler(c.plan, TORNADO_PROFILER_SILENT);
    assert_runs(c, 1, 11);
    const char *log = tornado_result_profile_log(tornado_plan_result(c.plan));
    ck_assert_int_eq(occurrences(log, "\"FUSED_TASKS\": \"g.a+g.b\""), 2);
    ck_assert_int_eq(occurrences(log, "\"METHOD\": \"add\""), 2);
    ck_assert_int_eq(occurrences(log, "\"TASK_KERNEL_TIME\": \"0\""), 0);
    tornado_plan_free(c.plan);
}

TEST(a_long_chain_is_cut_into_runs_that_share_their_code)
{
    enum {
        TASKS = 1200
    };
    int *x = ints(N, 0);
    tornado_graph *graph = tornado_graph_new("g");
    for (int i = 0; i < TASKS; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        tornado_task(graph, name, bump, x, N);
    }
    tornado_plan *plan = plan_of(graph);
    assert_ok(tornado_plan_execute(plan));
    assert_all(x, N, TASKS);
    assert_metric(plan, TORNADO_LAUNCHES, TASKS / 12);
    ck_assert_uint_le(metric_of(plan, TORNADO_COMPILES), 1);
    tornado_plan_free(plan);
}
