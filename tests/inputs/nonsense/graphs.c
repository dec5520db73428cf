/* graph.h, foreign.h and record.h */
#include "tests/inputs/nonsense/nonsense.h"

static void plain(int *x)
{
    *x = 1;
}

static int library(const tornado_library_call *call)
{
    return call->argument_count == 0;
}

TEST(null_graphs)
{
    void *arrays[1];
    REFUSED(tornado_task(NULL, "t", bump, data, N));
    REFUSED(tornado_transfer_to_device(NULL, TORNADO_FIRST_EXECUTION, data));
    REFUSED(tornado_transfer_to_host(NULL, TORNADO_EVERY_EXECUTION, data));
    REFUSED(tornado_consume_from_device(NULL, data));
    REFUSED(tornado_graph_add_tasks(NULL, NULL));
    REFUSED(tornado_prebuilt_task(NULL, "t", "/proc/self/exe", "k", TORNADO_IN(data)));
    REFUSED(tornado_library_task(NULL, "t", NULL, library, NULL, TORNADO_IN(data)));
    GIVES_NOTHING(tornado_graph_snapshot(NULL));
    HOLDS(!tornado_graph_get_name(NULL));
    HOLDS(tornado_graph_get_arguments(NULL, arrays, 1) == 0);
    HOLDS(tornado_graph_get_outputs(NULL, arrays, 1) == 0);
    SURVIVES(tornado_graph_free(NULL));
    SURVIVES(tornado_snapshot_free(NULL));
    assert_spoilt(plan_of(tornado_graph_new(NULL)), "a null name");
}

TEST(tasks)
{
    void (*no_function)(int *) = NULL;
    SPOILS_GRAPH(tornado_task(graph, NULL, bump, data, N));
    SPOILS_GRAPH(tornado_task(graph, "t", bump, data, N));
    SPOILS_GRAPH(tornado_task(graph, "u", plain, data));
    SPOILS_GRAPH(tornado_task(graph, "u", no_function, data));
    SPOILS_GRAPH(tornado_graph_add_tasks(graph, NULL));
    SPOILS_GRAPH(tornado_graph_add_tasks(graph, graph));
    REFUSED(tornado_run(plain, data));
    REFUSED(tornado_run(no_function, data));
    REFUSED(tornado_run(bump, data, INT_MAX));
    HOLDS(tornado_run(bump, data, INT_MIN) == TORNADO_OK);
    EACH_OF (bad, bad_arrays) {
        REFUSED(tornado_run(bump, *bad, N));
        assert_spoilt(TASK_PLAN(bump, *bad, N), "an unknown array");
    }
}

TEST(captures_out_of_order)
{
    HOLDS(!tornado_capture_function_());
    SURVIVES(tornado_record_capture(NULL));
    GIVES_NOTHING(tornado_run_begin_(NULL, NULL, NULL));
    GIVES_NOTHING(tornado_task_begin_(NULL, NULL, NULL, NULL, NULL));
    HOLDS(tornado_run_begin_((tornado_function)bump, NULL, NULL));
    REFUSED(tornado_capture_status_());
    HOLDS(tornado_run_begin_((tornado_function)bump, NULL, NULL));
    REFUSED((tornado_record_capture(NULL), tornado_capture_status_()));
}

static void assert_is_no_task(tornado_record record)
{
    record.function = (tornado_function)plain;
    SURVIVES(tornado_record_unregister(&record));
    SURVIVES(tornado_record_register(&record));
    REFUSED(tornado_run(plain, data));
    SURVIVES(tornado_record_unregister(&record));
}

TEST(records)
{
    static const unsigned char junk[] = "junk";
    SURVIVES(tornado_record_register(NULL));
    SURVIVES(tornado_record_unregister(NULL));
    assert_is_no_task((tornado_record){0});
    assert_is_no_task((tornado_record){.version = UINT_MAX, .name = "plain", .bytecode = junk});
    assert_is_no_task((tornado_record){.version = 1, .name = "plain"});
    assert_is_no_task(
        (tornado_record){.version = 1, .name = "plain", .bytecode = junk, .bytecode_bytes = sizeof junk});
}

TEST(transfers)
{
    EACH_OF (bad, bad_arrays) {
        SPOILS_GRAPH(tornado_transfer_to_device(graph, TORNADO_FIRST_EXECUTION, data, *bad));
        SPOILS_GRAPH(tornado_transfer_to_host(graph, TORNADO_EVERY_EXECUTION, *bad, data));
        SPOILS_GRAPH(tornado_consume_from_device(graph, *bad));
    }
    EACH_OF (mode, bad_numbers) {
        SPOILS_GRAPH(tornado_transfer_to_device(graph, *mode, data));
        SPOILS_GRAPH(tornado_transfer_to_host(graph, *mode, data));
    }
    EACH_OF (count, bad_counts) {
        SPOILS_GRAPH(tornado_transfer_to_device_(graph, TORNADO_FIRST_EXECUTION, NULL, *count, NULL));
        SPOILS_GRAPH(tornado_transfer_to_host_(graph, TORNADO_FIRST_EXECUTION, NULL, 1, NULL));
        SPOILS_GRAPH(tornado_consume_(graph, NULL, NULL, *count, NULL));
    }
    EACH_OF (producer, bad_texts) {
        tornado_graph *graph = sound_graph();
        SURVIVES(tornado_consume_from_graph(graph, *producer, data));
        HOLDS(tornado_graph_get_arguments(graph, NULL, SIZE_MAX) == 1);
        HOLDS(tornado_graph_get_outputs(graph, NULL, SIZE_MAX) == 0);
        assert_spoilt(plan_of(graph), "an unknown producer");
    }
}

TEST(foreign_tasks)
{
    EACH_OF (text, bad_texts) {
        SPOILS_GRAPH(tornado_prebuilt_task(graph, "u", *text, "k", TORNADO_IN(data)));
        tornado_graph *graph = sound_graph();
        SURVIVES(tornado_library_task(graph, "u", *text ?: "none", library, NULL, TORNADO_IN(data)));
        assert_spoilt(plan_of(graph), "an unknown back end");
    }
    SPOILS_GRAPH(tornado_prebuilt_task(graph, "u", "/proc/self/exe", NULL, TORNADO_IN(data)));
    SPOILS_GRAPH(tornado_library_task(graph, NULL, NULL, library, NULL, 1));
    SPOILS_GRAPH(tornado_library_task(graph, "u", NULL, NULL, NULL, 1));
    SPOILS_GRAPH(tornado_library_task(graph, "u", NULL, library, NULL, data));
    SPOILS_GRAPH(tornado_library_task_(graph, "u", NULL, library, NULL, NULL, NULL, NULL));
    EACH_OF (bad, bad_arrays) {
        tornado_graph *graph = sound_graph();
        SURVIVES(tornado_library_task(graph, "u", NULL, library, NULL, TORNADO_OUT(*bad ?: bad_arrays[1])));
        assert_spoilt(plan_of(graph), "an unknown array");
    }
}

TEST(lists_of_foreign_arguments)
{
    /* NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): that is the test */
    const tornado_argument_ arguments[] = {
        {NULL, sizeof(int), TORNADO_IS_SIGNED_},
        {NULL, sizeof(tornado_array_use_), TORNADO_IS_ARRAY_USE_},
        {data, sizeof(int), (tornado_argument_kind_)-1},
        {data, sizeof(int), TORNADO_IS_AGGREGATE_ + 1},
        {data, SIZE_MAX, TORNADO_IS_SIGNED_},
        {data, SIZE_MAX, TORNADO_IS_AGGREGATE_},
        {&(tornado_array_use_){data, "data", (tornado_access_)-1}, sizeof(tornado_array_use_),
         TORNADO_IS_ARRAY_USE_},
    };
    /* NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange) */
    EACH_OF (bad, arguments)
        SPOILS_GRAPH(tornado_library_task_(graph, "u", NULL, library, "library", NULL,
                                           (tornado_argument_[2]){*bad}, NULL));
}
