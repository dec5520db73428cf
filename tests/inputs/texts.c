/* The names of graphs and tasks stay text wherever they go. */
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/core/fixture.h"
#include "tests/core/output.h"

static char long_name[100000];

static const char *const names[] = {
    "",
    " ",
    ".",
    "a.b",
    "\"'\\",
    "\r\n\t\x01\x7f",
    "*/ #error /* ?\?/",
    "%n%s%1$n",
    "../escape",
    "$(touch x); `touch x`",
    "\"}, {\"x\": <a> & |",
    "größe 计算 😀",
    "\xff\xc0\x80 \xed\xa0\x80 \xe9",
    long_name,
};

/* JSON holds only UTF-8. */
static const char *as_json_has_it(const char *name)
{
    return *name == '\xff' ? "??? ??? ?" : name;
}

static void tell_everything(tornado_plan *plan, const char *dump, const char *trace)
{
    tornado_plan_with_profiler(plan, TORNADO_PROFILER_CONSOLE);
    tornado_plan_with_profiler_dump(plan, dump);
    tornado_plan_with_profiler_trace(plan, trace);
    tornado_plan_with_print_kernel(plan);
    tornado_plan_with_thread_info(plan);
    tornado_plan_with_print_bytecodes(plan);
}

/* As a key or a string, at any depth. */
static bool mentions(json_t *value, const char *text)
{
    const char *key;
    size_t index;
    json_t *part;
    json_object_foreach(value, key, part)
    {
        if (strcmp(key, text) == 0 || mentions(part, text))
            return true;
    }
    json_array_foreach(value, index, part)
    {
        if (mentions(part, text))
            return true;
    }
    return json_is_string(value) && strcmp(json_string_value(value), text) == 0;
}

static void assert_mentions(json_t *value, const char *text)
{
    ck_assert(value && mentions(value, text));
    json_decref(value);
}

static char *twice(const char *name)
{
    char *full;
    ck_assert_int_gt(asprintf(&full, "%s.%s", name, name), 0);
    return full;
}

TEST_LOOP(a_name_stays_text, COUNT_OF(names))
{
    memset(long_name, 'n', sizeof long_name - 1);
    const char *name = names[_i];
    char *full = twice(name), *in_json = twice(as_json_has_it(name)), *folder = temporary_path("outer");
    ck_assert(!mkdir(folder, 0700) && !chdir(folder) && !mkdir("inner", 0700) && !chdir("inner"));
    int *x = ints(N, 1), *y = ints(N, 0);
    tornado_graph *graph = tornado_graph_new(name);
    tornado_task(graph, name, add, y, x, 1, N);
    ck_assert_str_eq(tornado_graph_get_name(graph), name);
    tornado_plan *plan = plan_of(graph);
    tell_everything(plan, "dump", "trace");
    assert_ok(tornado_plan_set_arg(plan, full, 2, 5));
    assert_ok(tornado_plan_with_task_device(plan, full, tornado_device_default()));

    assert_contains(output_of(plan), "task_add_0");
    assert_all(y, N, 6);
    assert_contains(tornado_plan_get_trace(plan), full);
    assert_mentions(json_loads(tornado_result_profile_log(tornado_plan_result(plan)), 0, NULL), in_json);
    assert_mentions(json_load_file("dump", 0, NULL), in_json);
    assert_mentions(json_load_file("trace", 0, NULL), in_json);

    tornado_plan_without_profiler(plan);
    tornado_plan_set_arg(plan, full, 3, N + 1);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_BOUNDS, "is out of bounds");
    assert_contains(tornado_error(), name == long_name ? "nnnnnnnn" : full);
    tornado_plan_free(plan);
    /* No other file has appeared. */
    ck_assert(!remove("dump") && !remove("trace") && !chdir("..") && !rmdir("inner") && !rmdir(folder));
    free(full);
    free(in_json);
    free(folder);
}
