#include "tests/core/fixture.h"

#include <dlfcn.h>
#include <inttypes.h>

void assert_status(tornado_status status, tornado_status expected, const char *part, const char *file,
                   int line)
{
    if (status != expected)
        suite_fail_at(file, line, "status %d, not %d: %s", status, expected, status ? tornado_error() : "");
    suite_assert_contains(tornado_error(), part, true, file, line);
}

void assert_elements(const int *array, int count, int value, const char *file, int line)
{
    for (int i = 0; i < count; i++)
        if (array[i] != value)
            suite_fail_at(file, line, "element %d is %d, not %d", i, array[i], value);
}

uint64_t metric_of(tornado_plan *plan, tornado_metric metric)
{
    return tornado_result_metric(tornado_plan_result(plan), metric);
}

void assert_copies(tornado_plan *plan, uint64_t in, uint64_t out, const char *file, int line)
{
    bool in_place = strcmp(tornado_device_get_info(tornado_device_default())->backend, "cpu") == 0;
    uint64_t copied_in = metric_of(plan, TORNADO_COPY_IN_BYTES),
             copied_out = metric_of(plan, TORNADO_COPY_OUT_BYTES);
    if (in_place ? copied_in > in || copied_out > out : copied_in != in || copied_out != out)
        suite_fail_at(file, line, "copied %" PRIu64 " in and %" PRIu64 " out, not %" PRIu64 " and %" PRIu64,
                      copied_in, copied_out, in, out);
}

int *ints(int count, int value)
{
    int *array = tornado_array_new(int, count);
    assert_ok(tornado_array_fill(array, value));
    return array;
}

int *varied(int count)
{
    int *x = ints(count, 0);
    for (int i = 0; i < count; i++)
        x[i] = (int)((i + 5U) * 2654435761U >> 22);
    return x;
}

tornado_plan *plan_of_list(tornado_graph **graphs)
{
    const tornado_snapshot *snapshots[8] = {0};
    size_t count = 0;
    for (; graphs[count]; count++) {
        snapshots[count] = tornado_graph_snapshot(graphs[count]);
        tornado_graph_free(graphs[count]);
    }
    tornado_plan *plan = tornado_plan_new_(snapshots, count, "plan_of");
    while (count > 0)
        tornado_snapshot_free((tornado_snapshot *)snapshots[--count]);
    return plan;
}

tornado_graph *counter(int *x)
{
    tornado_graph *g = tornado_graph_new("counter");
    tornado_task(g, "t", bump, x, N);
    tornado_transfer_to_host(g, TORNADO_UNDER_DEMAND, x);
    return g;
}

void execute_graph(tornado_plan *plan, int index)
{
    tornado_plan_with_graph(plan, index);
    assert_ok(tornado_plan_execute(plan));
}

tornado_device *other_device(void)
{
    tornado_device *second = tornado_device_find("remote:1");
    return second != tornado_device_default() ? second : tornado_device_find("remote:0");
}

void leave_out_back_ends(tornado_plan *plan, const char *kept)
{
    for (size_t i = 0; i < tornado_backend_count(); i++)
        if (strcmp(tornado_backend_name(i), kept) != 0)
            assert_ok(tornado_plan_with_compiler_flags(plan, tornado_backend_name(i),
                                                       "-ffast-math -cl-fast-relaxed-math --use_fast_math"));
}

remote_state *remote_counters(void)
{
    void *plugin = dlopen(REMOTE_PLUGIN, RTLD_NOW);
    ck_assert_ptr_nonnull(plugin);
    return dlsym(plugin, "remote");
}
