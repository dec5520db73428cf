/* Transfer modes, scratch, and content that crosses graphs and devices. */
#include "tests/core/fixture.h"

TEST(first_execution_takes_the_whole_array_once)
{
    int *in = ints(2 * N, 1), *out = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, in + 5);
    tornado_task(g, "t", add, out, in, 0, N);
    tornado_plan *plan = plan_of(g);
    tornado_array_fill(in, 2);
    assert_ok(tornado_plan_execute(plan));
    assert_copied(plan, 2 * BYTES, BYTES);

    tornado_array_fill(in, 3);
    tornado_plan_set_arg(plan, "g.t", 1, in + N);
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, N, 2);
    assert_all(in, 2 * N, 3);
    assert_copied(plan, 0, BYTES);
    tornado_plan_free(plan);
}

TEST(every_execution_skips_what_is_overwritten)
{
    int *in = ints(N, 0), *out = ints(N, 0), *unused = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_EVERY_EXECUTION, in, out, unused);
    tornado_task(g, "t", add, out, in, 1, N);
    tornado_transfer_to_host(g, TORNADO_EVERY_EXECUTION, in, out, unused);
    tornado_plan *plan = plan_of(g);
    for (int round = 0; round < 2; round++) {
        tornado_array_fill(in, round);
        assert_ok(tornado_plan_execute(plan));
        assert_all(out, N, round + 1);
        assert_copied(plan, BYTES, BYTES);
    }
    tornado_plan_free(plan);
}

TEST(under_demand_leaves_the_host_alone_until_asked)
{
    int *x = ints(N, 0);
    tornado_plan *plan = plan_of(counter(x));
    assert_ok(tornado_plan_execute(plan));
    assert_ok(tornado_plan_execute(plan));
    assert_copied(plan, 0, 0);
    assert_all(x, N, 0);
    for (int again = 0; again < 2; again++) {
        tornado_array_fill(x, -1);
        assert_ok(ask(plan, x));
        assert_all(x, N, 2);
    }

    /* Nothing on the device is newer now, so the host's content counts again. */
    tornado_array_fill(x, 50);
    assert_ok(tornado_plan_execute(plan));
    assert_ok(ask(plan, x));
    assert_all(x, N, 51);
    assert_fails(ask(plan, x, ints(1, 0)), TORNADO_ERROR_NO_DATA, "array 2 of the list");
    tornado_plan_free(plan);
}

TEST(every_execution_outranks_newer_content)
{
    int *x = ints(N, 0);
    tornado_graph *g = counter(x);
    tornado_transfer_to_device(g, TORNADO_EVERY_EXECUTION, x);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    assert_ok(tornado_plan_execute(plan));
    assert_ok(ask(plan, x));
    assert_all(x, N, 1);
    tornado_plan_free(plan);
}

TEST(other_plans_see_only_the_host)
{
    int *x = ints(N, 0), *y = ints(N, -1);
    tornado_plan *plan = plan_of(counter(x));
    assert_ok(tornado_plan_execute(plan));
    assert_ok(tornado_run(add, y, x, 0, N));
    assert_all(y, N, 0);
    tornado_plan_free(plan);
}

static tornado_graph *through(int *out, int *middle, int *in, int produced)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "produce", add, middle, in, 1, produced);
    tornado_task(g, "consume", add, out, middle, 1, N);
    return g;
}

TEST(scratch_is_only_copied_when_asked_for)
{
    int *in = ints(N, 1), *middle = ints(N, 0), *out = ints(N, 0);
    tornado_graph *g = through(out, middle, in, N);
    tornado_transfer_to_host(g, TORNADO_EVERY_EXECUTION, out);
    tornado_plan *plan = plan_of(g);
    tornado_plan_without_fusion(plan);
    assert_ok(tornado_plan_execute(plan));
    assert_copied(plan, BYTES, BYTES);
    assert_all(out, N, 3);
    assert_all(middle, N, 0);
    assert_ok(ask(plan, middle));
    assert_all(middle, N, 2);
    tornado_plan_free(plan);
}

/* It isn't scratch if the graph names no outputs, if not all that is read was written, or if it is shared. */
TEST_LOOP(what_is_not_scratch_comes_back, 3)
{
    int *in = ints(N, 1), *middle = ints(N, 2), *out = ints(N, 0);
    middle[0] = 0;
    tornado_graph *g = through(out, middle, in, _i == 1 ? N - 1 : N), *h = tornado_graph_new("h");
    if (_i != 0)
        tornado_transfer_to_host(g, TORNADO_EVERY_EXECUTION, out);
    if (_i == 2)
        tornado_task(h, "t", bump, middle, N);
    tornado_plan *plan = plan_of(g, h);
    execute_graph(plan, 0);
    assert_all(middle, N, 2);
    assert_all(out, N, 3);
    tornado_plan_free(plan);
}

TEST(an_unnamed_output_comes_back)
{
    int *named = ints(N, 0), *unnamed = ints(N, 0);
    tornado_graph *g = counter(named);
    tornado_task(g, "other", fill, unnamed, 6, N);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    assert_all(unnamed, N, 6);
    assert_ok(ask(plan, unnamed));
    assert_all(unnamed, N, 6);
    tornado_plan_free(plan);
}

TEST(content_belongs_to_the_array_and_not_to_the_previous_graph)
{
    int *x = ints(N, 0), *y = ints(N, 0);
    tornado_graph *unrelated = tornado_graph_new("b"), *consumer = tornado_graph_new("c");
    tornado_task(unrelated, "t", fill, ints(N, 0), 1, N);
    tornado_task(consumer, "t", add, y, x, 0, N);
    tornado_plan *plan = plan_of(counter(x), unrelated, consumer);
    uint64_t uploaded = 0;
    for (int round = 1; round <= 3; round++) {
        for (int i = 0; i < 3; i++) {
            execute_graph(plan, i);
            uploaded += metric_of(plan, TORNADO_COPY_IN_BYTES);
        }
        assert_all(y, N, round);
    }
    ck_assert_uint_eq(uploaded, BYTES);
    tornado_plan_with_all_graphs(plan);
    assert_ok(tornado_plan_execute(plan));
    assert_all(y, N, 4);
    assert_all(x, N, 0);
    tornado_plan_free(plan);
}

TEST(a_graph_consumes_from_two_producers)
{
    int *p = ints(N, 0), *q = ints(N, 10), *r = ints(N, 0);
    tornado_graph *consumer = tornado_graph_new("c");
    tornado_task(consumer, "t", add_arrays, r, p, q, N);
    tornado_plan *plan = plan_of(counter(p), counter(q), consumer);
    for (int i = 0; i < 3; i++)
        execute_graph(plan, i);
    assert_all(r, N, 12);
    assert_copied(plan, 0, BYTES);
    tornado_plan_free(plan);
}

TEST(swapping_resident_arrays_neither_copies_nor_compiles)
{
    int *arrays[] = {ints(N, 0), ints(N, 0)};
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, arrays[0], arrays[1]);
    tornado_task(g, "t", add, arrays[1], arrays[0], 1, N);
    tornado_transfer_to_host(g, TORNADO_UNDER_DEMAND, arrays[0], arrays[1]);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_execute(plan));
    for (int round = 0; round < 5; round++) {
        tornado_plan_set_arg(plan, "g.t", 0, arrays[round % 2]);
        tornado_plan_set_arg(plan, "g.t", 1, arrays[1 - round % 2]);
        assert_ok(tornado_plan_execute(plan));
        assert_copied(plan, 0, 0);
        assert_metric(plan, TORNADO_COMPILES, 0);
    }
    assert_ok(ask(plan, arrays[0], arrays[1]));
    assert_all(arrays[0], N, 6);
    assert_all(arrays[1], N, 5);
    tornado_plan_free(plan);
}

TEST_LOOP(tasks_on_two_devices_share_an_array, 2)
{
    int *v = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "first", fill, v, 7, N);
    tornado_task(g, "second", bump, v, N);
    tornado_task(g, "third", bump, v, N);
    tornado_transfer_to_host(g, _i ? TORNADO_UNDER_DEMAND : TORNADO_EVERY_EXECUTION, v);
    tornado_plan *plan = plan_of(g);
    tornado_plan_with_task_device(plan, "g.second", other_device());
    long launches = remote_counters()->launches[1];
    assert_ok(tornado_plan_execute(plan));
    ck_assert_int_gt(remote_counters()->launches[1], launches);
    assert_all(v, N, _i ? 0 : 9);
    assert_ok(ask(plan, v));
    assert_all(v, N, 9);
    tornado_plan_free(plan);
}

TEST(a_live_plan_moves_with_its_state)
{
    int *x = ints(N, 0), *step = ints(N, 10), *out = ints(N, 0);
    tornado_graph *g = counter(x);
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, step);
    tornado_task(g, "sum", add_arrays, out, x, step, N);
    tornado_plan *plan = plan_of(g);
    long held_before = remote_counters()->live_bytes[1];
    for (int round = 1; round <= 3; round++) {
        tornado_plan_with_device(plan, round == 2 ? other_device() : tornado_device_default());
        assert_ok(tornado_plan_execute(plan));
        assert_all(out, N, 10 + round);
        assert_all(x, N, 0);
        tornado_array_clear(step);
    }
    tornado_plan_free(plan);
    ck_assert_int_eq(remote_counters()->live_bytes[1], held_before);
}
