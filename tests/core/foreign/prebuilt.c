/* Prebuilt tasks under each of a plan's options. */
#include "tests/core/foreign/kernels.h"
#include "tests/core/output.h"

TEST(runs_between_compiled_tasks_in_every_format)
{
    for (const sample *s = samples(); s->name; s++) {
        int *a = ints(N, 0), *b = ints(N + 5, -1);
        tornado_graph *g = tornado_graph_new("g");
        tornado_task(g, "before", fill, a, 7, N);
        tornado_prebuilt_task(g, "t", save_sample(s), "marked", TORNADO_OUT(b), TORNADO_IN(a), 2, N);
        tornado_task(g, "after", bump, b, N);
        tornado_plan *plan = plan_with_grid(g);
        assert_ok(tornado_plan_execute(plan));
        assert_all(b, N, 7 + 2 + MARK + 1);
        assert_all(b + N, 5, -1);
        assert_metric(plan, TORNADO_LAUNCHES, 3);
        tornado_plan_free(plan);
    }
}

TEST(copies_what_its_accesses_need)
{
    int *in = ints(N, 1), *out = ints(N, 0), evaluations = 0;
    tornado_graph *g = tornado_graph_new("g");
    tornado_prebuilt_task(g, "t", kernel_path(), "add", TORNADO_OVERWRITE(out + evaluations++),
                          TORNADO_IN(in), 1, N);
    ck_assert_int_eq(evaluations, 1);
    tornado_plan *plan = plan_with_grid(g);
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, N, 2);
    assert_copied(plan, BYTES, BYTES);
    tornado_plan_free(plan);

    plan = plan_to_add(kernel_path(), "add", out, in);
    assert_ok(tornado_plan_execute(plan));
    assert_copied(plan, 2 * BYTES, BYTES);
    assert_metric(plan, TORNADO_COMPILES, 0);
    tornado_plan_free(plan);
}

TEST(takes_pointers_inside_arrays_and_new_arguments)
{
    static int memory[N + 8];
    int *in = tornado_array_wrap(memory + 1, N + 7), *out = ints(3 * N, -1);
    for (int i = 0; i < N + 7; i++)
        in[i] = i;
    tornado_plan *plan = plan_to_add(kernel_path(), "add", out + 3, in + 7);
    assert_ok(tornado_plan_execute(plan));
    tornado_plan_set_arg(plan, "g.t", 0, out + 128);
    tornado_plan_set_arg(plan, "g.t", 2, 5.0);
    assert_ok(tornado_plan_execute(plan));
    for (int i = 0; i < N; i++) {
        ck_assert_int_eq(out[3 + i], i + 8);
        ck_assert_int_eq(out[128 + i], i + 12);
    }
    assert_all(out, 3, -1);
    assert_all(out + 3 + N, 125 - N, -1);
    assert_all(out + 128 + N, 2 * N - 128, -1);
    assert_fails(tornado_plan_set_arg(plan, "g.t", 1, 3), TORNADO_ERROR_ARGUMENT, "'in' takes an array");
    tornado_plan_free(plan);
    tornado_array_free(in);
}

TEST(passes_one_array_twice_or_refuses)
{
    int *x = ints(2048, 1);
    tornado_plan *plan = plan_to_add(kernel_path(), "add", x + 1, x + 1);
    assert_ok(tornado_plan_execute(plan));
    tornado_plan_set_arg(plan, "g.t", 0, x + 1025);
    assert_ok(tornado_plan_execute(plan));
    assert_all(x + 1, N, 2);
    assert_all(x + 1025, N, 3);

    tornado_plan_set_arg(plan, "g.t", 0, x + 202);
    if (is_on("cpu") || is_on("ptx") || tornado_plan_execute(plan) == TORNADO_OK) {
        assert_ok(tornado_plan_execute(plan));
        assert_all(x + 202, N, 3);
    } else {
        assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_UNSUPPORTED,
                     "'out' and 'in' point into one array");
        assert_all(x + 202, N, 1);
    }
    tornado_plan_free(plan);
}

TEST(passes_scalars_structs_and_null_on_a_square_grid)
{
    if (!samples()->is_text)
        SKIP("only the sources have this kernel");
    struct {
        int a;
        float b;
    } pair = {100, 0.25f};
    float *out = tornado_array_new(float, 48 * 6);
    tornado_graph *g = tornado_graph_new("g");
    tornado_prebuilt_task(g, "t", kernel_path(), "mixed", TORNADO_OUT(out), TORNADO_IN(NULL), (int8_t)-3, 20L,
                          0.5f, pair);
    tornado_plan *plan = plan_of(g);
    tornado_plan_with_grid(plan, "g.t", (tornado_grid){.global = {48, 6}});
    tornado_plan_with_default_scheduler(plan);
    assert_ok(tornado_plan_execute(plan));
    for (int i = 0; i < 48 * 6; i++)
        ck_assert_float_eq(out[i], 118.75f);
    tornado_plan_free(plan);
}

static tornado_graph *counter_with_kernel(int *x)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, x);
    tornado_prebuilt_task(g, "t", kernel_path(), "add", TORNADO_INOUT(x), TORNADO_IN(x), 10, N);
    tornado_task(g, "after", bump, x, N);
    tornado_transfer_to_host(g, TORNADO_UNDER_DEMAND, x);
    return g;
}

TEST(warms_up_and_shares_a_graph_with_another_device)
{
    int *x = ints(N, 0);
    tornado_plan *plan = plan_with_grid(counter_with_kernel(x));
    tornado_plan_with_task_device(plan, "g.after", other_device());
    assert_ok(tornado_plan_with_pre_compilation(plan));
    assert_ok(tornado_plan_execute(plan));
    assert_ok(tornado_plan_with_warm_up_iterations(plan, 2));
    assert_ok(tornado_plan_free_device_memory(plan));
    assert_ok(tornado_plan_execute(plan));
    assert_all(x, N, 0);
    assert_ok(ask(plan, x));
    assert_all(x, N, 22);
    tornado_plan_free(plan);
}

TEST(runs_beside_other_tasks)
{
    int *in = ints(N + 1, 1), *a = ints(N + 1, 0), *b = ints(N, 0), *sum = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_prebuilt_task(g, "t", kernel_path(), "add", TORNADO_OUT(a + 1), TORNADO_IN(in + 1), 1, N);
    tornado_prebuilt_task(g, "u", kernel_path(), "marked", TORNADO_OUT(b), TORNADO_IN(in), 2, N);
    tornado_task(g, "sum", add_arrays, sum, a + 1, b, N);
    tornado_plan *plan = plan_with_grid(g);
    tornado_plan_with_grid(plan, "g.u", (tornado_grid){.global = {ITEMS}, .local = {16}});
    tornado_plan_with_concurrent_devices(plan);
    assert_ok(tornado_plan_execute(plan));
    assert_all(sum, N, 5 + MARK);
    tornado_plan_free(plan);
}

TEST(is_chosen_a_device_that_takes_its_format)
{
    int *x = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_prebuilt_task(g, "t", kernel_path(), "add", TORNADO_INOUT(x), TORNADO_IN(x), 10, N);
    tornado_plan *plan = plan_with_grid(g);
    tornado_plan_with_dynamic_reconfiguration(plan, TORNADO_POLICY_END_TO_END, TORNADO_TRIALS_PARALLEL);
    assert_ok(tornado_plan_execute(plan));
    assert_all(x, N, 10);
    const tornado_device_info *chosen =
        tornado_device_get_info(tornado_device_find(tornado_plan_get_choice(plan)));
    ck_assert_ptr_nonnull(chosen);
    ck_assert(is_on(chosen->backend) || is_on("cpu") || is_on("remote"));
    tornado_plan_free(plan);
}

TEST(runs_whole_on_the_first_device_of_a_split)
{
    int *x = ints(N, 0);
    tornado_plan *plan = plan_with_grid(counter_with_kernel(x));
    tornado_plan_with_split(plan, tornado_device_default(), other_device());
    assert_ok(tornado_plan_execute(plan));
    assert_ok(tornado_plan_execute(plan));
    assert_ok(ask(plan, x));
    assert_all(x, N, 22);
    tornado_plan_free(plan);
}

TEST(shows_in_reports)
{
    tornado_plan *plan = plan_to_add(kernel_path(), "marked", ints(N, 0), ints(N, 0));
    tornado_plan_with_profiler(plan, TORNADO_PROFILER_CONSOLE);
    tornado_plan_with_thread_info(plan);
    tornado_plan_with_print_bytecodes(plan);
    tornado_plan_with_print_kernel(plan);
    const char *output = output_of(plan);
    assert_contains(output, "\"METHOD\": \"marked\"");
    assert_contains(output, "LAUNCH task g.t - marked");
    assert_contains(output, "Global work size  : [128]");
    tornado_plan_free(plan);
}

TEST(runs_whole_among_batches_or_refuses)
{
    int *in = ints(N + 1, 1), *out = ints(N, 0), *large = ints(1 << 16, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "large", bump, large, 1 << 16);
    tornado_prebuilt_task(g, "t", kernel_path(), "add", TORNADO_OUT(out), TORNADO_IN(in + 1), 1, N);
    tornado_plan *plan = plan_with_grid(g);
    tornado_plan_with_batch(plan, "64KB");
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, N, 2);
    tornado_plan_set_arg(plan, "g.t", 1, large);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_UNSUPPORTED, "runs in one piece");
    assert_all(large, 1 << 16, 1);
    tornado_plan_free(plan);
}
