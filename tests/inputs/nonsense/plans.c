/* plan.h, profiler.h and result.h */
#include "tests/core/output.h"
#include "tests/inputs/nonsense/nonsense.h"

static tornado_status (*const actions[])(tornado_plan *plan) = {
    tornado_plan_clear_profiles,
    tornado_plan_execute,
    tornado_plan_execute_async,
    tornado_plan_free_device_memory,
    tornado_plan_print_trace,
    tornado_plan_reset_device,
    tornado_plan_wait,
    tornado_plan_with_all_graphs,
    tornado_plan_with_autotune,
    tornado_plan_with_check,
    tornado_plan_with_concurrent_devices,
    tornado_plan_with_default_scheduler,
    tornado_plan_with_fusion,
    tornado_plan_with_pre_compilation,
    tornado_plan_with_print_bytecodes,
    tornado_plan_with_print_kernel,
    tornado_plan_with_replay,
    tornado_plan_with_strict_math,
    tornado_plan_with_thread_info,
    tornado_plan_without_autotune,
    tornado_plan_without_batch,
    tornado_plan_without_check,
    tornado_plan_without_concurrent_devices,
    tornado_plan_without_fusion,
    tornado_plan_without_guards,
    tornado_plan_without_memory_limit,
    tornado_plan_without_print_bytecodes,
    tornado_plan_without_print_kernel,
    tornado_plan_without_profiler,
    tornado_plan_without_replay,
    tornado_plan_without_split,
    tornado_plan_without_thread_info,
};

TEST(null_plans)
{
    tornado_device *device = tornado_device_default();
    EACH_OF (action, actions)
        REFUSED((*action)(NULL));
    REFUSED(tornado_plan_set_arg(NULL, "g.t", 0, data));
    REFUSED(tornado_plan_set_arg(NULL, "g.t", 1, 1));
    REFUSED(tornado_plan_set_arg(NULL, "g.t", 1, 1.0));
    REFUSED(tornado_plan_with_device(NULL, device));
    REFUSED(tornado_plan_with_task_device(NULL, "g.t", device));
    REFUSED(tornado_plan_with_split(NULL, device));
    REFUSED(tornado_plan_with_dynamic_reconfiguration(NULL, TORNADO_POLICY_LATENCY, TORNADO_TRIALS_SERIAL));
    REFUSED(tornado_plan_with_graph(NULL, 0));
    REFUSED(tornado_plan_with_grid(NULL, "g.t", (tornado_grid){.global = {1}}));
    REFUSED(tornado_plan_with_compiler_flags(NULL, "cpu", ""));
    REFUSED(tornado_plan_with_warm_up_iterations(NULL, 1));
    REFUSED(tornado_plan_with_warm_up_time(NULL, 1));
    REFUSED(tornado_plan_transfer_range_to_device(NULL, data, 0, 1));
    REFUSED(tornado_plan_map_on_device_memory_region(NULL, data, data, 0, 0, 1));
    REFUSED(tornado_plan_with_batch(NULL, "1MB"));
    REFUSED(tornado_plan_with_memory_limit(NULL, "1MB"));
    REFUSED(tornado_plan_with_prebuilt(NULL, "g.t", device, "/proc/self/exe", NULL));
    REFUSED(tornado_plan_with_profiler(NULL, TORNADO_PROFILER_SILENT));
    REFUSED(tornado_plan_with_profiler_dump(NULL, NULL));
    REFUSED(tornado_plan_with_profiler_trace(NULL, NULL));
    REFUSED(tornado_plan_write_graphviz(NULL, "/dev/null"));
    GIVES_NOTHING(tornado_plan_get_choice(NULL));
    GIVES_NOTHING(tornado_plan_get_current_device_memory_usage(NULL));
    GIVES_NOTHING(tornado_plan_get_device(NULL, 0));
    GIVES_NOTHING(tornado_plan_get_grid(NULL, "g.t", NULL));
    GIVES_NOTHING(tornado_plan_get_grid_task(NULL, 0));
    GIVES_NOTHING(tornado_plan_get_result(NULL, 0));
    GIVES_NOTHING(tornado_plan_get_result_count(NULL));
    GIVES_NOTHING(tornado_plan_get_share(NULL, "g.t", device) >= 0);
    GIVES_NOTHING(tornado_plan_get_trace(NULL));
    GIVES_NOTHING(tornado_plan_is_grid_registered(NULL, 0));
    GIVES_NOTHING(tornado_plan_result(NULL));
    HOLDS(tornado_plan_get_id(NULL) == 0 && tornado_get_total_plans() < UINT32_MAX);
    HOLDS(tornado_plan_is_ready(NULL));
    SURVIVES(tornado_plan_free(NULL));
}

static tornado_plan *hollow_plan(int kind)
{
    switch (kind) {
    case 0:
        return tornado_plan_new(NULL, NULL);
    case 1:
        return tornado_plan_new_(NULL, 2, NULL);
    case 2:
        return tornado_plan_new_(NULL, SIZE_MAX, NULL);
    case 3:
        return tornado_plan_new_(NULL, 0, NULL);
    default:
        return plan_of(tornado_graph_new(""));
    }
}

static void use_all_options(tornado_plan *plan)
{
    tornado_device *device = tornado_device_default();
    SURVIVES(tornado_plan_with_profiler(plan, TORNADO_PROFILER_CONSOLE));
    SURVIVES(tornado_plan_with_batch(plan, "1kB"));
    SURVIVES(tornado_plan_with_memory_limit(plan, "1kB"));
    SURVIVES(tornado_plan_with_warm_up_iterations(plan, 2));
    SURVIVES(tornado_plan_with_split(plan, device, other_device()));
    SURVIVES(tornado_plan_execute(plan));
    SURVIVES(
        tornado_plan_with_dynamic_reconfiguration(plan, TORNADO_POLICY_LATENCY, TORNADO_TRIALS_PARALLEL));
    SURVIVES(tornado_plan_execute(plan));
    SURVIVES(tornado_plan_write_graphviz(plan, "/dev/null"));
    SURVIVES(tornado_plan_get_device(plan, 0));
    SURVIVES(tornado_plan_get_share(plan, "g.t", device));
    SURVIVES(tornado_plan_transfer_range_to_device(plan, data, 0, 1));
    SURVIVES(tornado_result_transfer_to_host(tornado_plan_result(plan), data));
    SURVIVES(tornado_result_dump_profiles(tornado_plan_result(plan)));
}

/* The first three have failed, and the others have nothing to do. */
TEST_LOOP(plans_without_tasks, 5)
{
    EACH_OF (action, actions) {
        tornado_plan *plan = hollow_plan(_i);
        output_begin();
        SURVIVES((*action)(plan));
        tornado_plan_wait(plan);
        tornado_status status = tornado_plan_execute(plan);
        use_all_options(plan);
        tornado_plan_free(plan);
        output_end();
        ck_assert_int_eq(status, _i < 3 ? TORNADO_ERROR_ARGUMENT : TORNADO_OK);
    }
}

TEST(names_that_match_nothing)
{
    tornado_device *device = tornado_device_default();
    EACH_OF (text, bad_texts) {
        SPOILS_PLAN(tornado_plan_set_arg(plan, *text, 1, 1));
        SPOILS_PLAN(tornado_plan_with_task_device(plan, *text, device));
        SPOILS_PLAN(tornado_plan_with_grid(plan, *text, (tornado_grid){.global = {1}}));
        SPOILS_PLAN(tornado_plan_with_compiler_flags(plan, *text, ""));
        SPOILS_PLAN(tornado_plan_with_prebuilt(plan, *text, device, "/proc/self/exe", NULL));
        SPOILS_PLAN(tornado_plan_with_prebuilt(plan, "g.t", device, *text, NULL));
        SPOILS_PLAN(tornado_plan_with_batch(plan, *text));
        SPOILS_PLAN(tornado_plan_with_memory_limit(plan, *text));
        tornado_plan *plan = sound_plan(1);
        long value;
        GIVES_NOTHING(tornado_plan_get_grid(plan, *text, NULL));
        GIVES_NOTHING(tornado_plan_get_share(plan, *text, device) >= 0);
        REFUSED(tornado_result_value(tornado_plan_result(plan), *text, &value));
        assert_sound(plan);
    }
}

TEST(files_and_flags)
{
    const char *paths[] = {"", "/", "/no/such/file", MEGABYTE};
    EACH_OF (path, paths) {
        SPOILS_PLAN(tornado_plan_with_profiler_dump(plan, *path));
        SPOILS_PLAN(tornado_plan_with_profiler_trace(plan, *path));
        tornado_plan *plan = sound_plan(0);
        REFUSED(tornado_plan_write_graphviz(plan, *path));
        REFUSED(tornado_plan_write_graphviz(plan, NULL));
        assert_sound(plan);
    }
    const char *backend = tornado_device_get_info(tornado_device_default())->backend;
    const char *flags[] = {"'", "-\xff%n", "-ffast-math", MEGABYTE};
    EACH_OF (text, flags)
        SPOILS_PLAN(tornado_plan_with_compiler_flags(plan, backend, *text));
}

TEST(null_devices)
{
    tornado_device *device = tornado_device_default();
    SPOILS_PLAN(tornado_plan_with_device(plan, NULL));
    SPOILS_PLAN(tornado_plan_with_task_device(plan, "g.t", NULL));
    SPOILS_PLAN(tornado_plan_with_split(plan, device, NULL));
    SPOILS_PLAN(tornado_plan_with_split_among(plan, &device, 0));
    SPOILS_PLAN(tornado_plan_with_split_among(plan, NULL, 2));
    SPOILS_PLAN(tornado_plan_with_prebuilt(plan, "g.t", NULL, "/proc/self/exe", NULL));
    tornado_plan *plan = sound_plan(1);
    GIVES_NOTHING(tornado_plan_get_share(plan, "g.t", NULL) >= 0);
    assert_sound(plan);
}

TEST(indices_and_enums)
{
    EACH_OF (number, bad_numbers) {
        SPOILS_PLAN(tornado_plan_set_arg(plan, "g.t", *number, 1));
        SPOILS_PLAN(tornado_plan_with_graph(plan, *number));
        SPOILS_PLAN(tornado_plan_with_profiler(plan, *number));
        SPOILS_PLAN(tornado_plan_with_dynamic_reconfiguration(plan, *number, TORNADO_TRIALS_SERIAL));
        SPOILS_PLAN(tornado_plan_with_dynamic_reconfiguration(plan, TORNADO_POLICY_LATENCY, *number));
        tornado_plan *plan = sound_plan(1);
        GIVES_NOTHING(tornado_plan_get_device(plan, *number));
        GIVES_NOTHING(tornado_plan_is_grid_registered(plan, *number));
        GIVES_NOTHING(tornado_result_metric(tornado_plan_result(plan), *number));
        HOLDS(!tornado_plan_get_result(plan, *number) && !tornado_plan_get_grid_task(plan, *number));
        assert_sound(plan);
    }
    SPOILS_PLAN(tornado_plan_with_warm_up_iterations(plan, INT64_MIN));
    SPOILS_PLAN(tornado_plan_with_warm_up_time(plan, -1));
}

TEST(arguments)
{
    static const double numbers[] = {NAN, INFINITY, -INFINITY, 1e300, -0x1p31 - 1, 0x1p31};
    EACH_OF (number, numbers)
        SPOILS_PLAN(tornado_plan_set_arg(plan, "g.t", 1, *number));
    EACH_OF (bad, bad_arrays)
        SPOILS_PLAN(tornado_plan_set_arg(plan, "g.t", 0, *bad));
    SPOILS_PLAN(tornado_plan_set_integer_(plan, "g.t", 1, NAN, NULL));
    SPOILS_PLAN(tornado_plan_set_integer_(plan, "g.t", 1, 1e300, NULL));
    SPOILS_PLAN(tornado_plan_set_arg(plan, "g.t", 1, INT_MAX));
    SPOILS_PLAN(tornado_plan_set_arg(plan, "g.t", 1, data));
    SPOILS_PLAN(tornado_plan_set_arg(plan, "g.t", 0, 1));
    SPOILS_PLAN(tornado_plan_set_arg(plan, "g.t", 0, 1.0));
    SPOILS_PLAN(tornado_plan_set_arg(plan, "g.t", 0, (char *)data + 1));
}

TEST(grids)
{
    static const tornado_grid grids[] = {
        {.local = {1}},
        {.global = {UINT64_MAX}},
        {.global = {1, 1, (uint64_t)INT_MIN}},
        {.global = {1ULL << 32, 1ULL << 32}},
        {.global = {INT_MAX, INT_MAX, INT_MAX}},
        {.global = {8}, .local = {3}},
        {.global = {8}, .local = {UINT64_MAX}},
        {.global = {8}, .local = {1ULL << 32 | 8}},
        {.global = {8}, .local = {1ULL << 32, 1ULL << 32}},
        {.global = {8}, .offset = {UINT64_MAX}},
        {.global = {8}, .offset = {INT_MAX}},
    };
    EACH_OF (grid, grids) {
        tornado_plan *plan = TASK_PLAN(number_items_together, TORNADO_CONTEXT, data);
        SURVIVES(tornado_plan_with_grid(plan, "g.t", *grid));
        assert_spoilt(plan, "a senseless grid");
    }
}

TEST(sizes)
{
    static const char *const sizes[] = {"0",  "-1MB",    "1e400",         "inf", "1 parsec",
                                        "MB", "1.2.3MB", "99999999999TB", "1B"};
    EACH_OF (size, sizes)
        SPOILS_PLAN(tornado_plan_with_batch(plan, *size));
}

static tornado_plan *plan_of_two(void)
{
    return plan_of(sound_graph(), sound_graph());
}

static void assert_no_mapping(int *to, const int *from, size_t first, int from_graph, int to_graph)
{
    tornado_plan *plan = plan_of_two();
    REFUSED(tornado_plan_map_on_device_memory_region(plan, to, from, first, from_graph, to_graph));
    assert_spoilt(plan, "a senseless mapping");
}

TEST(mappings)
{
    int *other = ints(N, 0);
    EACH_OF (bad, bad_arrays) {
        assert_no_mapping(*bad, data, 0, 0, 1);
        assert_no_mapping(data, *bad, 0, 0, 1);
    }
    EACH_OF (number, bad_numbers) {
        assert_no_mapping(other, data, 0, *number, 1);
        assert_no_mapping(other, data, 0, 0, *number);
    }
    EACH_OF (count, bad_counts) {
        assert_no_mapping(other, data, *count, 0, 1);
        SPOILS_PLAN(tornado_plan_map_(plan, other, *count, data, *count, 1, 0, 0, NULL));
    }
    tornado_plan *plan = plan_of_two();
    SURVIVES(tornado_plan_map_(plan, other, 0, data, 0, 0, 0, 1, NULL));
    tornado_plan_free(plan);
}

TEST(null_results)
{
    long value;
    REFUSED(tornado_result_transfer_to_host(NULL, data));
    REFUSED(tornado_result_transfer_range_to_host(NULL, data, 0, 1));
    REFUSED(tornado_result_value(NULL, "g.t", &value));
    REFUSED(tornado_result_dump_profiles(NULL));
    GIVES_NOTHING(tornado_result_metric(NULL, TORNADO_TOTAL_NS));
    GIVES_NOTHING(tornado_result_profile_log(NULL));
}

TEST(what_is_asked_of_a_result)
{
    tornado_plan *plan = sound_plan(1);
    tornado_result *result = tornado_plan_result(plan);
    EACH_OF (bad, bad_arrays) {
        REFUSED(tornado_result_transfer_to_host(result, *bad));
        REFUSED(tornado_result_transfer_range_to_host(result, (int *)*bad, 0, 1));
        REFUSED(tornado_plan_transfer_range_to_device(plan, (int *)*bad, 0, 1));
    }
    EACH_OF (count, bad_counts) {
        REFUSED(tornado_result_transfer_to_host_(result, NULL, *count, NULL));
        REFUSED(tornado_result_transfer_range_to_host(result, data, *count, 1));
        REFUSED(tornado_result_transfer_range_to_host(result, data, 1, *count));
        REFUSED(tornado_result_transfer_range_(result, data, *count, 0, 4, NULL));
        REFUSED(tornado_plan_transfer_range_to_device(plan, data, *count, -*count));
        REFUSED(tornado_plan_transfer_range_to_device(plan, data, 1, *count));
    }
    SURVIVES(tornado_result_transfer_range_(result, data, 0, 0, 1, NULL));
    SURVIVES(tornado_plan_transfer_range_(plan, data, 0, 1, TORNADO_TO_END, NULL));
    assert_sound(plan);
}

TEST(what_belongs_to_another_plan)
{
    int *other = ints(N, 1);
    tornado_plan *plan = sound_plan(1), *summing = TASK_PLAN(total, other, N);
    assert_ok(tornado_plan_execute(summing));
    tornado_result *result = tornado_plan_result(plan), *sum = tornado_plan_result(summing);
    long value;
    REFUSED(tornado_result_transfer_to_host(result, other));
    REFUSED(tornado_result_transfer_range_to_host(result, other, 0, 1));
    REFUSED(tornado_result_value(result, "g.t", &value));
    REFUSED(tornado_result_value(sum, "g.t", (long *)NULL));
    REFUSED(tornado_result_value(sum, "g.t", (char *)&value));
    REFUSED(tornado_result_value_(sum, "g.t", &value, SIZE_MAX, false, NULL));
    HOLDS(tornado_plan_get_share(plan, "g.t", other_device()) == 0);
    tornado_plan_free(summing);
    assert_sound(plan);
}
