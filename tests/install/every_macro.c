/* Uses every macro of <tornado.h>. It is only compiled: as strict C11, and as C++. */
#include <tornado.h>

typedef struct pair {
    int first;
    float second;
} pair;

enum colour {
    RED
};

void nothing(void);
pair mixed(const float *in, float (*rows)[4], pair by_value, int n);
int wrapper(const tornado_library_call *call);
int use_everything(const float *from, int n);

TORNADO_TASK static void loops(TORNADO_REDUCE float *sum, int *keys)
{
    for (TORNADO_PARALLEL size_t i = 0; i < tornado_array_bytes(keys) / sizeof *keys; i++)
        sum[0] += (float)keys[i];
    for (TORNADO_INDEPENDENT int i = 0; i < TORNADO_RESULT_HISTORY; i++)
        keys[keys[i]] = i;
}

TORNADO_TASK static void work_item(tornado_context *context, float *x)
{
    TORNADO_LOCAL int shared[1];
    shared[0] = tornado_subgroup_shuffle(context, 1, 0) + tornado_subgroup_shuffle_down(context, 1, 1);
    tornado_atomic_add(x, tornado_subgroup_sum(context, x[1]));
    tornado_atomic_min(shared, tornado_atomic_max(shared, 2));
    tornado_atomic_compare_exchange(shared, 1, tornado_atomic_exchange(shared, 2));
}

int use_everything(const float *from, int n)
{
    struct {
        unsigned bits : 3;
    } flags = {1};
    pair one = {1, 2};
    float *copy = tornado_array_copy(from, n);
    float(*rows)[4] = tornado_array_new(float[4], n);
    float(*row_copy)[4] = tornado_array_slice(rows, 0, 1);
    double *values = tornado_array_of(double, 1, 2.5, n++);
    pair *pairs = tornado_array_of(pair, one, one);
    float *joined = tornado_array_concat(copy, from, tornado_array_slice(from, 1, 2));
    const float *wrapped = tornado_array_wrap(from, n);
    tornado_array_fill(copy, 1);
    tornado_array_fill(pairs, one);
    tornado_array_clear(values);

    tornado_graph *graph = tornado_graph_new("g");
    tornado_transfer_to_device(graph, TORNADO_FIRST_EXECUTION, wrapped, rows, row_copy);
    tornado_task(graph, "none", nothing);
    tornado_task(graph, "loops", loops, copy, &n);
    tornado_task(graph, "item", work_item, TORNADO_CONTEXT, copy);
    tornado_graph_add_tasks(tornado_graph_new("h"), graph);
    tornado_task(graph, "some", mixed, joined, rows, one, flags.bits);
    tornado_prebuilt_task(graph, "bare", "a.cl", "none");
    tornado_prebuilt_task(graph, "kernel", "a.cl", "some", TORNADO_IN(from), TORNADO_OUT(rows),
                          TORNADO_INOUT(copy + 1), TORNADO_OVERWRITE(values), one, 2.5f, n++, RED, flags.bits,
                          sizeof one);
    tornado_library_task(graph, "library", "ptx", wrapper, &one, TORNADO_IN(NULL), 1);
    tornado_persist_on_device(graph, rows, copy);
    tornado_consume_from_device(graph, rows);
    tornado_consume_from_graph(graph, "other", rows, copy);
    tornado_transfer_to_host(graph, TORNADO_USER_DEFINED, rows);

    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot, snapshot);
    tornado_grid grid = {{1, 1, 1}, {1, 1, 1}, {0, 0, 0}};
    float local[4] = {0};
    tornado_plan_with_grid(plan, "g.some", grid);
    tornado_plan_with_device(plan, tornado_device_find("cpu"));
    tornado_plan_with_task_device(plan, "g.some", tornado_device_default());
    tornado_plan_with_prebuilt(plan, "g.some", tornado_device_default(), "a.xclbin", NULL);
    tornado_plan_with_split(plan, tornado_device_default(), tornado_device_find("cpu"));
    tornado_device *devices[] = {tornado_device_default()};
    tornado_plan_with_split_among(plan, devices, 1);
    tornado_plan_with_dynamic_reconfiguration(plan, TORNADO_POLICY_PERFORMANCE, TORNADO_TRIALS_SERIAL);
    tornado_plan_with_intra_plan_concurrency(plan);
    tornado_plan_without_intra_plan_concurrency(plan);
    tornado_plan_with_batch(plan, "1MB");
    tornado_plan_with_memory_limit(plan, "1GB");
    tornado_plan_with_graph(plan, 1);
    tornado_plan_with_profiler_dump(plan, "dump.json");
    tornado_plan_with_profiler_trace(plan, "trace.json");
    tornado_plan_with_profiler(plan, TORNADO_PROFILER_SILENT);
    tornado_plan_set_arg(plan, "g.some", 0, wrapped);
    tornado_plan_set_arg(plan, "g.some", 0, local);
    tornado_plan_set_arg(plan, "g.some", 3, 2.5f);
    tornado_plan_set_arg(plan, "g.some", 3, flags.bits);
    tornado_plan_set_arg(plan, "g.some", 3, RED);
    tornado_plan_with_compiler_flags(plan, "cpu", "-O1");
    tornado_plan_with_warm_up_iterations(plan, n);
    tornado_plan_with_warm_up_time(plan, 5);
    tornado_plan_map_on_device_memory_region(plan, copy, wrapped, 1, 0, 1);
    tornado_plan_transfer_range_to_device(plan, wrapped, 1, n);
    tornado_result_transfer_range_to_host(tornado_plan_result(plan), rows, 1, TORNADO_TO_END);
    tornado_result_transfer_to_host(tornado_plan_result(plan), rows, copy);
    tornado_result_value(tornado_plan_result(plan), "g.some", &one);
    tornado_result_value(tornado_plan_result(plan), "g.some", local);
    return tornado_run(mixed, copy, rows, one, (int)tornado_run(nothing) + (int)tornado_array_length(copy));
}
