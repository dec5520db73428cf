/* The ways in which a task reaches memory. */
#include <sys/mman.h>

#include "tests/core/fixture.h"

TEST(only_the_footprint_of_an_inner_pointer_moves)
{
    int *a = ints(N, 5);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", bump, a + 31, 10);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    assert_all(a, 31, 5);
    assert_all(a + 31, 10, 6);
    assert_all(a + 41, N - 41, 5);
    assert_copied(plan, 40, 40);
    tornado_plan_free(plan);
}

TEST(skipped_elements_keep_their_values)
{
    int *a = ints(N, 5);
    assert_ok(tornado_run(fill_evens, a, 9, N / 2));
    for (int i = 0; i < N; i++)
        ck_assert_int_eq(a[i], i % 2 ? 5 : 9);
}

TEST(arguments_may_overlap)
{
    int *a = ints(N, 1), *b = ints(N, 1);
    assert_ok(tornado_run(add_twice, b, a, N));
    assert_all(b, N, 3);
    assert_ok(tornado_run(add_twice, a, a, N));
    assert_all(a, N, 4);
    assert_ok(tornado_run(add, a + 1, a, 1, N - 1));
    ck_assert_int_eq(a[N - 1], 4 + N - 1);
}

TEST(empty_ranges_touch_nothing)
{
    int *a = ints(N, 1);
    assert_ok(tornado_run(bump, ints(0, 0), 0));
    assert_ok(tornado_run(bump, a + N, 0));
    assert_all(a, N, 1);
}

TEST(wrapped_memory_may_be_read_only_and_barely_aligned)
{
    int *page = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int *in = tornado_array_wrap(page + 3, N), *out = ints(N, 0);
    tornado_array_fill(in, 8);
    tornado_array_free(in);
    ck_assert_int_eq(mprotect(page, 4096, PROT_READ), 0);
    tornado_array_wrap(in, N);

    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", add, out, in, 1, N);
    tornado_transfer_to_host(g, TORNADO_EVERY_EXECUTION, in, out);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, N, 9);
    assert_fails(tornado_run(bump, in, N), TORNADO_ERROR_ARRAY, "'x': it is read-only");
    tornado_plan_free(plan);
    tornado_array_free(in);
    munmap(page, 4096);
}

TEST(file_scope_variables_are_read_and_written_each_time)
{
    int *out = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", weigh, out, N);
    tornado_plan *plan = plan_of(g);
    calls = 0;
    for (int round = 1; round <= 3; round++) {
        scale = round;
        weights[1] = 10 * round;
        /* The same variable is implicit, then wrapped, then implicit again. */
        if (round == 2)
            tornado_array_wrap(weights, 4);
        if (round == 3)
            tornado_array_free(weights);
        assert_ok(tornado_plan_execute(plan));
        ck_assert_int_eq(out[5], 10 * round * round);
        ck_assert_int_eq(calls, round);
    }
    tornado_array_wrap(weights + 1, 2);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARRAY, "only a part");
    tornado_array_free(weights + 1);
    tornado_plan_free(plan);
}

TEST(a_variable_passes_from_task_to_task)
{
    int *out = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "set", set_scale, 0);
    tornado_task(g, "use", weigh, out, N);
    tornado_transfer_to_host(g, TORNADO_EVERY_EXECUTION, out);
    tornado_plan *plan = plan_of(g);
    weights[1] = 2;
    for (int value = 5; value < 8; value++) {
        tornado_plan_set_arg(plan, "g.set", 0, value);
        assert_ok(tornado_plan_execute(plan));
        ck_assert_int_eq(out[1], 2 * value);
        ck_assert_int_eq(scale, value);
    }
    tornado_plan_free(plan);
}

TEST_LOOP(an_earlier_task_may_set_the_length_of_a_loop, 2)
{
    int *x = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "set", set_scale, 10);
    tornado_task(g, "use", bump_scale, x);
    tornado_plan *plan = plan_of(g);
    if (_i)
        tornado_plan_with_task_device(plan, "g.set", other_device());
    scale = 2 * N;
    assert_ok(tornado_plan_execute(plan));
    tornado_plan_set_arg(plan, "g.set", 0, 30);
    assert_ok(tornado_plan_execute(plan));
    assert_all(x, 10, 2);
    assert_all(x + 10, 20, 1);
    assert_all(x + 30, N - 30, 0);
    tornado_plan_set_arg(plan, "g.set", 0, N + 1);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_BOUNDS, "g.use");
    tornado_plan_free(plan);
}

TEST(a_pointer_in_a_variable_is_followed_each_time)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", bump_target);
    tornado_plan *plan = plan_of(g);
    for (int round = 0; round < 4; round++) {
        target = ints(N, round);
        assert_ok(tornado_plan_execute(plan));
        assert_all(target, N, round + 1);
        if (round % 2)
            tornado_array_free(target);
    }
    tornado_plan_free(plan);
}

TEST(a_pointer_in_a_struct_means_its_first_array)
{
    int memory[N] = {0};
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", bump_view, (view){tornado_array_wrap(memory, N), N});
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    assert_all(memory, N, 1);
    tornado_array_free(memory);
    tornado_array_wrap(memory, N);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARRAY, "'v' was freed");
    tornado_array_free(memory);
    tornado_plan_free(plan);
}

TEST(a_table_of_rows_may_change)
{
    int count = 1000, **rows = tornado_array_new(int *, count);
    for (int r = 0; r < count; r++)
        rows[r] = ints(8, r);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", bump_rows, rows, count, 8);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    tornado_array_free(rows[3]);
    rows[3] = ints(8, 4);
    assert_ok(tornado_plan_execute(plan));
    for (int r = 0; r < count; r++)
        assert_all(rows[r], 8, r + 2);
    tornado_plan_free(plan);
}

TEST(run_follows_arrays_that_come_and_go)
{
    int memory[2 * N] = {0};
    assert_ok(tornado_run(bump, tornado_array_wrap(memory, 2 * N), 2 * N));
    tornado_array_free(memory);
    assert_fails(tornado_run(bump, memory, 2 * N), TORNADO_ERROR_ARRAY, "tornado_array_wrap");
    assert_fails(tornado_run(bump, tornado_array_wrap(memory, N), 2 * N), TORNADO_ERROR_BOUNDS,
                 "pointers.c:");
    memory[0] = 1;
    assert_ok(tornado_run(bump, memory, N));
    assert_ok(tornado_run(bump, memory + N, 0));
    assert_ok(tornado_run(bump, tornado_array_wrap(memory + N, N), N));
    assert_all(memory, 2 * N, 2);
    tornado_array_free(memory);
    tornado_array_free(memory + N);
}

TEST(run_sees_each_edit)
{
    int *a = ints(N, 0), *b = ints(N, 0);
    for (int round = 0; round < 5; round++) {
        tornado_array_fill(a, round);
        assert_ok(tornado_run(add, b, a, 1, N));
        assert_ok(tornado_run(add, a, b, round, N));
        assert_all(a, N, 2 * round + 1);
    }
}
