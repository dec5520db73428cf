/* Ranges, consumed arrays and mappings. */
#include "tests/core/fixture.h"

#define ask_range(plan, ...) tornado_result_transfer_range_to_host(tornado_plan_result(plan), __VA_ARGS__)

TEST(a_ranged_read_brings_only_its_elements)
{
    int *x = ints(N, 0);
    tornado_plan *plan = plan_of(counter(x));
    assert_ok(tornado_plan_execute(plan));
    assert_ok(ask_range(plan, x + 4, 6, 5));
    assert_ok(ask_range(plan, x, 0, 0));
    assert_metric(plan, TORNADO_COPY_OUT_BYTES, 5 * sizeof *x);
    assert_all(x, 10, 0);
    assert_all(x + 10, 5, 1);
    assert_all(x + 15, N - 15, 0);

    assert_ok(tornado_plan_execute(plan));
    assert_ok(ask_range(plan, x, N - 3, TORNADO_TO_END));
    assert_all(x + 15, N - 18, 0);
    assert_all(x + N - 3, 3, 2);
    assert_ok(ask(plan, x));
    assert_all(x, N, 2);
    tornado_plan_free(plan);
}

TEST(a_range_must_lie_in_its_array)
{
    int *x = ints(N, 0), unknown[1] = {0};
    tornado_plan *plan = plan_of(counter(x));
    assert_ok(tornado_plan_execute(plan));
    assert_fails(ask_range(plan, x, 1, N), TORNADO_ERROR_BOUNDS, "100 elements from element 1");
    assert_fails(ask_range(plan, x + 1, N, TORNADO_TO_END), TORNADO_ERROR_BOUNDS, "has 99");
    assert_fails(ask_range(plan, x, -1, 2), TORNADO_ERROR_BOUNDS, "regions.c");
    assert_fails(ask_range(plan, x, 0, -1), TORNADO_ERROR_BOUNDS, "-1 elements");
    assert_fails(ask_range(plan, ints(N, 0), 0, 1), TORNADO_ERROR_NO_DATA, "the plan has used");
    assert_fails(tornado_plan_transfer_range_to_device(plan, x, N, 1), TORNADO_ERROR_BOUNDS, "has 100");
    assert_fails(tornado_plan_transfer_range_to_device(plan, unknown, 0, 1), TORNADO_ERROR_ARRAY,
                 "tornado_array_wrap");
    assert_all(x, N, 0);
    assert_ok(tornado_plan_execute(plan));
    tornado_plan_free(plan);
}

TEST(a_ranged_upload_replaces_only_its_elements)
{
    int *x = ints(N, 0);
    tornado_graph *g = counter(x);
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, x);
    tornado_plan *plan = plan_of(g);
    assert_ok(tornado_plan_transfer_range_to_device(plan, x, 0, 1));
    assert_ok(tornado_plan_execute(plan));
    tornado_array_fill(x, 50);
    assert_ok(tornado_plan_transfer_range_to_device(plan, x, 10, 5));
    assert_metric(plan, TORNADO_COPY_IN_BYTES, BYTES + 5 * sizeof *x);
    tornado_array_fill(x, 70);
    assert_ok(tornado_plan_execute(plan));
    assert_copied(plan, 0, 0);
    assert_ok(ask(plan, x));
    assert_all(x, 10, 2);
    assert_all(x + 10, 5, 51);
    assert_all(x + 15, N - 15, 2);
    tornado_plan_free(plan);
}

static tornado_graph *producer(const char *name, int *out, int value)
{
    tornado_graph *g = tornado_graph_new(name);
    tornado_task(g, "t", fill, out, value, N);
    tornado_persist_on_device(g, out);
    return g;
}

static tornado_graph *copier(int *out, const int *in, int n)
{
    tornado_graph *g = tornado_graph_new("copier");
    tornado_task(g, "t", add, out, in, 0, n);
    return g;
}

TEST(a_consumer_need_not_follow_its_producer)
{
    int *x = ints(N, 0), *y = ints(N, 0);
    tornado_graph *c = copier(y, x, N);
    tornado_consume_from_graph(c, "counter", x);
    tornado_plan *plan = plan_of(counter(x), producer("unrelated", ints(N, 0), 9), c);
    uint64_t uploaded = 0;
    for (int i = 0; i < 9; i++) {
        execute_graph(plan, i % 3);
        uploaded += metric_of(plan, TORNADO_COPY_IN_BYTES);
        assert_all(y, N, (i + 1) / 3);
    }
    ck_assert_uint_eq(uploaded, BYTES);
    assert_all(x, N, 0);
    tornado_plan_free(plan);
}

TEST(a_consumer_needs_each_of_its_producers)
{
    int *p = ints(N, 0), *q = ints(N, 0), *r = ints(N, 0);
    tornado_graph *g = tornado_graph_new("sum");
    tornado_consume_from_device(g, p, q);
    tornado_task(g, "t", add_arrays, r, p, q, N);
    tornado_plan *plan = plan_of(producer("p", p, 1), producer("q", q, 10), g);
    tornado_plan_with_graph(plan, 2);
    assert_ok(tornado_plan_with_pre_compilation(plan));
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_NO_DATA, "the array of 'a': \"sum\" consumes it");
    execute_graph(plan, 0);
    tornado_plan_with_graph(plan, 2);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_NO_DATA, "the array of 'b'");
    assert_all(r, N, 0);
    tornado_plan_with_all_graphs(plan);
    assert_ok(tornado_plan_execute(plan));
    assert_all(r, N, 11);
    assert_copied(plan, 0, BYTES);
    tornado_plan_free(plan);
}

TEST(a_named_producer_must_be_the_one)
{
    int *x = ints(N, 0);
    tornado_graph *c = copier(ints(N, 0), x, N);
    tornado_consume_from_graph(c, "conter", x);
    tornado_plan *plan = plan_of(counter(x), c);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_NO_DATA, "from \"conter\"");
    tornado_plan_free(plan);
}

TEST_LOOP(a_mapping_follows_its_source, 2)
{
    int *source = ints(N, 0), *part = ints(10, -1), *out = ints(10, 0);
    tornado_array_fill(source + 20, 5);
    tornado_array_fill(source + 30, 8);
    tornado_plan *plan = plan_of(counter(source), copier(out, part, 10));
    if (_i)
        tornado_plan_with_task_device(plan, "copier.t", other_device());
    assert_ok(tornado_plan_map_on_device_memory_region(plan, part, source, 20, 0, 1));
    tornado_plan_with_graph(plan, 1);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_NO_DATA, "\"counter\", which hasn't run");
    execute_graph(plan, 0);
    execute_graph(plan, 1);
    assert_all(out, 10, 6);
    if (!_i)
        assert_copied(plan, 0, 10 * sizeof *out);

    tornado_plan_with_all_graphs(plan);
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, 10, 7);
    assert_ok(tornado_plan_map_on_device_memory_region(plan, part, source, N - 10, 0, 1));
    execute_graph(plan, 1);
    assert_all(out, 10, 10);
    assert_all(source, 20, 0);
    assert_all(part, 10, -1);
    assert_ok(ask(plan, part));
    assert_all(part, 10, 10);

    tornado_array_free(source);
    assert_ok(tornado_plan_map_on_device_memory_region(plan, part, out, 0, 0, 1));
    tornado_array_free(part);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARRAY, "was freed");
    tornado_plan_free(plan);
}

TEST(a_bad_mapping_is_kept_as_an_error)
{
    int *source = ints(N, 0), *part = ints(10, 0);
    tornado_plan *plan = plan_of(counter(source), counter(part));
    assert_fails(tornado_plan_map_on_device_memory_region(plan, part, source, N - 9, 0, 1),
                 TORNADO_ERROR_BOUNDS, "the source: 10 elements from element 91");
    assert_fails(tornado_plan_map_on_device_memory_region(plan, (char *)part, source, 0, 0, 1),
                 TORNADO_ERROR_ARGUMENT, "elements of 1 bytes");
    assert_fails(tornado_plan_map_on_device_memory_region(plan, part, source, 0, 0, 2),
                 TORNADO_ERROR_ARGUMENT, "no graph 2");
    assert_fails(tornado_plan_map_on_device_memory_region(plan, part, part, 0, 0, 1), TORNADO_ERROR_ARGUMENT,
                 "different arrays");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_BOUNDS, "regions.c");
    tornado_plan_free(plan);
}
