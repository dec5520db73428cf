/* The profiler's figures, its log, and its files. */
#include <jansson.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/core/fixture.h"
#include "tests/core/output.h"
#include "tests/support/locales.h"

/* x goes up at each execution, on every device, and comes back on demand. */
static tornado_graph *bumping(const char *graph_name, const char *task_name, int *x)
{
    tornado_graph *g = tornado_graph_new(graph_name);
    tornado_transfer_to_device(g, TORNADO_EVERY_EXECUTION, x);
    tornado_task(g, task_name, bump, x, N);
    tornado_transfer_to_host(g, TORNADO_UNDER_DEMAND, x);
    return g;
}

static tornado_plan *profiled(tornado_plan *plan)
{
    assert_ok(tornado_plan_with_profiler(plan, TORNADO_PROFILER_SILENT));
    assert_ok(tornado_plan_execute(plan));
    return plan;
}

static const char *log_of(tornado_plan *plan)
{
    return tornado_result_profile_log(tornado_plan_result(plan));
}

/* The figures of `graph` in line `index` of the log. Valid until the next call. */
static json_t *logged(tornado_plan *plan, int index, const char *graph)
{
    static json_t *report;
    const char *line = log_of(plan);
    ck_assert_int_gt(occurrences(line, "\n"), index);
    while (index-- > 0)
        line += strcspn(line, "\n") + 1;
    json_decref(report);
    report = json_loadb(line, strcspn(line, "\n"), JSON_REJECT_DUPLICATES, NULL);
    ck_assert_msg(json_object_size(report) == 1 && json_object_get(report, graph), "%s", line);
    return json_object_get(report, graph);
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    if (!text)
        suite_fail_at(__FILE__, __LINE__, "there is no string \"%s\"", key);
    return text;
}

static uint64_t number_at(const json_t *object, const char *key)
{
    const char *text = text_at(object, key);
    ck_assert_msg(*text && !text[strspn(text, "0123456789")], "%s is \"%s\"", key, text);
    return strtoull(text, NULL, 10);
}

TEST(the_log_agrees_with_the_metrics)
{
    tornado_plan *plan = profiled(plan_of(bumping("s0", "t0", ints(N, 1))));
    json_t *graph = logged(plan, 0, "s0"), *task = json_object_get(graph, "s0.t0");
    static const struct {
        const char *key, *task_key;
        tornado_metric metric;
    } figures[] = {
        {"TOTAL_KERNEL_TIME", "TASK_KERNEL_TIME", TORNADO_KERNEL_NS},
        {"TOTAL_GRAAL_COMPILE_TIME", "TASK_COMPILE_GRAAL_TIME", TORNADO_OWN_COMPILE_NS},
        {"TOTAL_DRIVER_COMPILE_TIME", "TASK_COMPILE_DRIVER_TIME", TORNADO_DRIVER_COMPILE_NS},
        {"COPY_IN_TIME", NULL, TORNADO_COPY_IN_NS},
        {"COPY_OUT_TIME", NULL, TORNADO_COPY_OUT_NS},
        {"TOTAL_DISPATCH_KERNEL_TIME", NULL, TORNADO_KERNEL_DISPATCH_NS},
        {"TOTAL_DISPATCH_DATA_TRANSFERS_TIME", NULL, TORNADO_COPY_DISPATCH_NS},
        {"TOTAL_COPY_IN_SIZE_BYTES", NULL, TORNADO_COPY_IN_BYTES},
        {"TOTAL_COPY_OUT_SIZE_BYTES", NULL, TORNADO_COPY_OUT_BYTES},
        {"ALLOCATION_BYTES", NULL, TORNADO_ALLOCATED_BYTES},
    };
    for (int i = 0; i < COUNT_OF(figures); i++) {
        assert_metric(plan, figures[i].metric, number_at(graph, figures[i].key));
        if (figures[i].task_key)
            assert_metric(plan, figures[i].metric, number_at(task, figures[i].task_key));
    }
    assert_metric(plan, TORNADO_COPY_IN_BYTES, BYTES);
    assert_metric(plan, TORNADO_COMPILE_NS,
                  metric_of(plan, TORNADO_OWN_COMPILE_NS) + metric_of(plan, TORNADO_DRIVER_COMPILE_NS));
    ck_assert_uint_ge(number_at(graph, "ALLOCATION_BYTES"), BYTES);
    ck_assert_uint_gt(number_at(task, "TASK_KERNEL_TIME"), 0);
    ck_assert_uint_gt(number_at(task, "TASK_CODE_GENERATION_TIME"), 0);
    ck_assert_uint_gt(number_at(task, "TASK_COMPILE_GRAAL_TIME"),
                      number_at(graph, "TOTAL_CODE_GENERATION_TIME"));
    ck_assert_uint_gt(number_at(graph, "TOTAL_TASK_GRAPH_TIME"), metric_of(plan, TORNADO_COMPILE_NS));

    const tornado_device_info *info = tornado_device_get_info(tornado_device_default());
    ck_assert_str_eq(text_at(task, "METHOD"), "bump");
    ck_assert_str_eq(text_at(task, "DEVICE"), info->name);
    ck_assert_str_eq(text_at(task, "DEVICE_ID"), info->id);
    ck_assert_int_eq(strcasecmp(text_at(task, "BACKEND"), info->backend), 0);
    if (strcmp(info->backend, "ptx") != 0)
        ck_assert_str_eq(text_at(task, "POWER_USAGE_mW"), "n/a");
    else if (strcmp(text_at(task, "POWER_USAGE_mW"), "n/a") != 0)
        ck_assert_uint_gt(number_at(task, "POWER_USAGE_mW"), 0);
    fputs(log_of(plan), stdout);

    tornado_plan_set_arg(plan, "s0.t0", 1, N);
    assert_ok(tornado_plan_execute(plan));
    graph = logged(plan, 0, "s0");
    ck_assert_uint_eq(number_at(graph, "TOTAL_DRIVER_COMPILE_TIME") + number_at(graph, "ALLOCATION_BYTES"),
                      0);
    ck_assert_int_eq(occurrences(log_of(plan), "\n"), 1);

    assert_ok(tornado_plan_without_profiler(plan));
    assert_ok(tornado_plan_execute(plan));
    ck_assert_str_eq(log_of(plan), "");
    assert_contains(tornado_result_profile_log(tornado_plan_get_result(plan, 0)), "\"s0.t0\"");
    tornado_plan_free(plan);
}

TEST(each_graph_and_task_has_its_own_figures)
{
    int *x = ints(N, 0), *y = ints(2 * N, 0);
    tornado_graph *second = tornado_graph_new("second");
    tornado_task(second, "a", bump, y, 2 * N);
    tornado_task(second, "b", bump, y, 2 * N);
    tornado_plan *plan = plan_of(bumping("first", "t", x), second);
    tornado_plan_with_task_device(plan, "second.a", other_device());
    tornado_plan_with_task_device(plan, "second.b", other_device());
    profiled(plan);

    json_t *graph = logged(plan, 0, "first");
    uint64_t first_ns = number_at(graph, "TOTAL_KERNEL_TIME");
    ck_assert_uint_eq(number_at(graph, "TOTAL_COPY_IN_SIZE_BYTES"), BYTES);
    ck_assert_uint_eq(number_at(graph, "TOTAL_COPY_OUT_SIZE_BYTES"), 0);
    graph = logged(plan, 1, "second");
    ck_assert_uint_eq(number_at(graph, "TOTAL_COPY_IN_SIZE_BYTES"), 2 * sizeof(int[N]));
    ck_assert_uint_eq(number_at(graph, "TOTAL_COPY_OUT_SIZE_BYTES"), 2 * sizeof(int[N]));
    ck_assert_uint_gt(number_at(graph, "TOTAL_BYTE_CODE_GENERATION"), 0);
    json_t *a = json_object_get(graph, "second.a"), *b = json_object_get(graph, "second.b");
    assert_metric(plan, TORNADO_KERNEL_NS,
                  first_ns + number_at(a, "TASK_KERNEL_TIME") + number_at(b, "TASK_KERNEL_TIME"));
    ck_assert_str_eq(text_at(b, "DEVICE_ID"), tornado_device_get_info(other_device())->id);
    assert_all(y, 2 * N, 2);

    assert_ok(tornado_result_transfer_to_host(tornado_plan_result(plan), x));
    graph = logged(plan, 2, "first");
    ck_assert_uint_eq(number_at(graph, "COPY_OUT_SIZE_BYTES_SYNC"), BYTES);
    ck_assert_uint_le(number_at(graph, "COPY_OUT_TIME_SYNC"), metric_of(plan, TORNADO_COPY_OUT_NS));
    assert_metric(plan, TORNADO_COPY_BYTES, 6 * sizeof(int[N]));
    assert_metric(plan, TORNADO_COPY_NS,
                  metric_of(plan, TORNADO_COPY_IN_NS) + metric_of(plan, TORNADO_COPY_OUT_NS));
    assert_all(x, N, 1);

    execute_graph(plan, 1);
    logged(plan, 0, "second");
    ck_assert_int_eq(occurrences(log_of(plan), "\n"), 1);
    tornado_plan_free(plan);
}

TEST(names_stay_text)
{
    tornado_plan *plan =
        profiled(plan_of(bumping("\"é\\%s\n", "}\t", ints(N, 0)), bumping("caf\xe9", "t", ints(N, 0))));
    ck_assert_ptr_nonnull(json_object_get(logged(plan, 0, "\"é\\%s\n"), "\"é\\%s\n.}\t"));
    ck_assert_ptr_nonnull(json_object_get(logged(plan, 1, "caf?"), "caf?.t"));
    tornado_plan_free(plan);
}

TEST(only_the_console_mode_prints)
{
    tornado_plan *plan = profiled(plan_of(bumping("s0", "t0", ints(N, 0))));
    ck_assert_str_eq(output_of(plan), "");
    output_begin();
    tornado_result_dump_profiles(tornado_plan_result(plan));
    ck_assert_str_eq(output_end(), log_of(plan));

    tornado_plan_with_profiler(plan, TORNADO_PROFILER_CONSOLE);
    json_t *printed = json_loads(output_of(plan), 0, NULL);
    ck_assert(json_equal(json_object_get(printed, "s0"), logged(plan, 0, "s0")));
    json_decref(printed);
    tornado_plan_free(plan);
}

TEST(a_failed_execution_keeps_its_message_and_is_logged)
{
    int unknown[N];
    tornado_graph *g = tornado_graph_new("s0");
    tornado_task(g, "bad", bump, unknown, N);
    tornado_task(g, "unreached", bump, ints(N, 0), N);
    tornado_plan *plan = plan_of(g);
    tornado_plan_with_profiler_dump(plan, "/dev/full");
    output_begin();
    tornado_status status = tornado_plan_execute(plan);
    assert_contains(output_end(), "the profile is incomplete: can't write \"/dev/full\"");
    assert_fails(status, TORNADO_ERROR_ARRAY, "no known array");
    ck_assert_uint_eq(number_at(logged(plan, 0, "s0"), "TOTAL_KERNEL_TIME"), 0);

    tornado_plan_set_arg(plan, "s0.bad", 0, ints(N, 0));
    ck_assert_str_eq(output_of(plan), "");
    tornado_plan_free(plan);
}

TEST(the_dump_gets_each_log_wherever_the_program_goes)
{
    char *folder = temporary_path(""), *path = temporary_path("a dump é.json");
    tornado_plan *plan = plan_of(bumping("s0", "t0", ints(N, 0)));
    ck_assert_int_eq(chdir(folder), 0);
    assert_ok(tornado_plan_with_profiler_dump(plan, "a dump é.json"));
    ck_assert_int_eq(chdir("/"), 0);
    ck_assert_str_eq(output_of(plan), "");
    ck_assert_str_eq(file_text(path), log_of(plan));
    assert_ok(tornado_plan_execute(plan));
    assert_ok(tornado_plan_with_profiler_dump(plan, NULL));
    assert_ok(tornado_plan_execute(plan));
    ck_assert_int_eq(occurrences(file_text(path), "\n"), 2);

    assert_fails(tornado_plan_with_profiler_trace(plan, folder), TORNADO_ERROR_ARGUMENT, "Is a directory");
    assert_fails(tornado_plan_with_profiler_trace(plan, "/dev/null"), TORNADO_ERROR_ARGUMENT, "regular file");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_ARGUMENT, folder);
    tornado_plan_free(plan);
    free(folder);
    free(path);
}

enum {
    THREADS = 2,
    ROUNDS = 3,
    ROWS = 2 * THREADS
};

static void *trace_two_queues(void *path)
{
    tornado_plan *plan = plan_of(bumping("here", "\"t\"", ints(N, 0)), bumping("there", "t", ints(N, 0)));
    tornado_plan_with_task_device(plan, "there.t", other_device());
    tornado_plan_with_profiler_trace(plan, path);
    for (int i = 0; i < ROUNDS; i++)
        assert_ok(tornado_plan_execute(plan));
    tornado_plan_free(plan);
    return NULL;
}

/* On one queue, each copy is followed by its kernel, and nothing overlaps. */
static void assert_row(const json_t *events, const json_t *row)
{
    size_t i, count = 0;
    double end = 0;
    json_t *event;
    json_array_foreach(events, i, event)
    {
        if (!json_equal(json_object_get(event, "tid"), row) || strcmp(text_at(event, "ph"), "X") != 0)
            continue;
        ck_assert_str_eq(text_at(event, "cat"), count++ % 2 ? "kernel" : "copy in");
        double start = json_real_value(json_object_get(event, "ts"));
        ck_assert_double_ge(start, end);
        end = start + json_real_value(json_object_get(event, "dur"));
    }
    ck_assert_uint_eq(count, 2 * (size_t)ROUNDS);
}

TEST(the_trace_has_a_row_for_each_queue)
{
    char *path = temporary_path("trace.json");
    json_t *earlier = json_string("what an earlier run left");
    ck_assert_int_eq(json_dump_file(earlier, path, JSON_ENCODE_ANY), 0);
    json_decref(earlier);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, trace_two_queues, path), 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    json_t *events = json_load_file(path, 0, NULL), *event;
    size_t i, rows = 0;
    json_array_foreach(events, i, event)
    {
        if (strcmp(text_at(event, "ph"), "M") != 0)
            continue;
        assert_contains(text_at(json_object_get(event, "args"), "name"), " queue ");
        assert_row(events, json_object_get(event, "tid"));
        rows++;
    }
    ck_assert_uint_eq(rows, ROWS);
    assert_contains(file_text(path), "{\"name\":\"here.\\\"t\\\"\",\"cat\":\"kernel\"");
    json_decref(events);
    free(path);
}

static double start_of(const json_t *event)
{
    return json_real_value(json_object_get(event, "ts"));
}

static double end_of(const json_t *event)
{
    return start_of(event) + json_real_value(json_object_get(event, "dur"));
}

static bool have_same(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

/* Perfetto drops a slice that only partly lies in another of its row. */
TEST_LOOP(the_hosts_work_lies_within_its_own_graph, 2)
{
    char *path = temporary_path(_i ? "split.json" : "batched.json");
    tornado_plan *plan = plan_of(bumping("a", "t", ints(N, 0)), bumping("b", "t", ints(N, 0)));
    if (_i)
        tornado_plan_with_split(plan, tornado_device_default(), other_device());
    else
        tornado_plan_with_batch(plan, "1kB");
    tornado_plan_with_profiler_trace(plan, path);
    for (int i = 0; i < ROUNDS; i++)
        assert_ok(tornado_plan_execute(plan));

    json_t *events = json_load_file(path, 0, NULL), *graph, *work;
    size_t i, k, inside = 0;
    json_array_foreach(events, i, graph)
    {
        if (!json_object_get(graph, "cat") || strcmp(text_at(graph, "cat"), "graph") != 0)
            continue;
        json_array_foreach(events, k, work)
        {
            if (k == i || !have_same(work, graph, "tid") || start_of(work) < start_of(graph) ||
                start_of(work) >= end_of(graph))
                continue;
            ck_assert_double_le(end_of(work), end_of(graph));
            ck_assert(have_same(json_object_get(work, "args"), json_object_get(graph, "args"), "graph"));
            inside++;
        }
    }
    ck_assert_uint_gt(inside, 0);
    json_decref(events);
    tornado_plan_free(plan);
    free(path);
}

TEST(a_trace_never_empties_a_file_that_has_another_use)
{
    char *path = temporary_path("both.json");
    tornado_plan *plan = plan_of(bumping("s0", "t0", ints(N, 0)));
    tornado_plan_with_profiler_dump(plan, path);
    assert_ok(tornado_plan_execute(plan));
    assert_fails(tornado_plan_with_profiler_trace(plan, path), TORNADO_ERROR_ARGUMENT, "the profiler's dump");
    ck_assert_str_eq(file_text(path), log_of(plan));

    output_begin();
    puts("earlier");
    fflush(stdout);
    tornado_status status = tornado_plan_with_profiler_trace(plan, "/dev/stdout");
    ck_assert_str_eq(output_end(), "earlier\n");
    assert_fails(status, TORNADO_ERROR_ARGUMENT, "the program's stdout");
    tornado_plan_free(plan);
    free(path);
}

TEST(the_locale_changes_nothing)
{
    if (!use_locale(TURKISH))
        SKIP("the Turkish locale is missing");
    char *path = temporary_path("turkish.json");
    setenv("TORNADO_PROFILER", "SILENT", 1);
    tornado_plan *plan = plan_of(bumping("s0", "t0", ints(N, 0)));
    unsetenv("TORNADO_PROFILER");
    tornado_plan_with_profiler_trace(plan, path);
    assert_ok(tornado_plan_execute(plan));
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    setlocale(LC_ALL, "C");

    json_t *events = json_load_file(path, 0, NULL);
    ck_assert_uint_gt(json_array_size(events), 3);
    ck_assert_uint_gt(number_at(logged(plan, 0, "s0"), "TOTAL_TASK_GRAPH_TIME"), 0);
    json_decref(events);
    tornado_plan_free(plan);
    free(path);
}
