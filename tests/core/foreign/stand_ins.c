#include <stdio.h>
#include <stdlib.h>

#include "tests/core/foreign/kernels.h"
#include "tests/core/output.h"

static tornado_plan *plan_with_task(int *out, const int *in, int n)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", add, out, in, 1, n);
    return plan_with_grid(g);
}

static tornado_status stand_in(tornado_plan *plan, const char *entry)
{
    return tornado_plan_with_prebuilt(plan, "g.t", tornado_device_default(), kernel_path(), entry);
}

TEST(a_kernel_stands_in_only_on_its_device)
{
    int *in = ints(4 * N, 1), *out = ints(4 * N, -1);
    tornado_plan *plan = plan_with_task(out + 1, in + 2, N);
    assert_ok(stand_in(plan, "marked"));
    assert_ok(tornado_plan_execute(plan));
    assert_all(out, 1, -1);
    assert_all(out + 1, N, 2 + MARK);
    assert_all(out + 1 + N, 3 * N - 1, -1);
    assert_copied(plan, BYTES, BYTES);
    assert_contains(tornado_plan_get_trace(plan), "with_prebuilt(\"g.t\"");

    tornado_plan_with_device(plan, other_device());
    assert_ok(tornado_plan_execute(plan));
    assert_all(out + 1, N, 2);

    tornado_plan_with_device(plan, tornado_device_default());
    tornado_plan_set_arg(plan, "g.t", 2, 5);
    assert_ok(tornado_plan_execute(plan));
    assert_all(out + 1, N, 6 + MARK);
    assert_ok(stand_in(plan, NULL));
    assert_ok(tornado_plan_execute(plan));
    assert_all(out + 1, N, 6);

    tornado_plan_set_arg(plan, "g.t", 3, 4 * N);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_BOUNDS, "tasks.c");
    tornado_plan_free(plan);
}

/* Frees the graph, whose task is "g.t". */
static tornado_status try_to_stand_in(tornado_graph *g)
{
    tornado_plan *plan = plan_with_grid(g);
    stand_in(plan, "add");
    tornado_status status = tornado_plan_execute(plan);
    tornado_plan_free(plan);
    return status;
}

TEST(no_kernel_stands_in_where_it_could_differ)
{
    int *x = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", total, x, N);
    assert_fails(try_to_stand_in(g), TORNADO_ERROR_UNSUPPORTED, "returns a value");
    tornado_task(g = tornado_graph_new("g"), "t", weigh, x, N);
    assert_fails(try_to_stand_in(g), TORNADO_ERROR_UNSUPPORTED, "file-scope variable");
    tornado_task(g = tornado_graph_new("g"), "t", bump_view, (view){x, N});
    assert_fails(try_to_stand_in(g), TORNADO_ERROR_UNSUPPORTED, "pointer in a struct");
    tornado_task(g = tornado_graph_new("g"), "t", gather, x, ints(N, 0), ints(N, 0), N);
    assert_fails(try_to_stand_in(g), TORNADO_ERROR_UNSUPPORTED, "tornado_plan_without_guards");
    tornado_prebuilt_task(g = tornado_graph_new("g"), "t", kernel_path(), "add");
    assert_fails(try_to_stand_in(g), TORNADO_ERROR_ARGUMENT, "no C task");
    tornado_task(g = tornado_graph_new("h"), "t", bump, x, N);
    assert_fails(try_to_stand_in(g), TORNADO_ERROR_ARGUMENT, "no task \"g.t\"");
}

/* The trace of a plan made with the setting, or else its error. */
static const char *outcome_with(const char *setting)
{
    static char outcome[4096];
    int *out = ints(N, 0);
    setenv("TORNADO_PRECOMPILED_BINARY", setting, 1);
    tornado_plan *plan = plan_with_task(out, ints(N, 1), N);
    unsetenv("TORNADO_PRECOMPILED_BINARY");
    stand_in(plan, "marked");
    bool ran = tornado_plan_execute(plan) == TORNADO_OK;
    snprintf(outcome, sizeof outcome, "%s", ran ? tornado_plan_get_trace(plan) : tornado_error());
    assert_all(out, N, ran ? 2 : 0);
    tornado_plan_free(plan);
    return outcome;
}

TEST(the_environment_names_stand_ins_and_outranks_the_program)
{
    const char *id = tornado_device_get_info(tornado_device_default())->id;
    const char *path = save("a, b=c", samples()->bytes, samples()->count);
    char text[1024];
    snprintf(text, sizeof text, "other,h.t.device=9:9, %s , g.t.Device = %s,", path, id);
    assert_contains(outcome_with(text), "a, b=c\", \"add\")");
    snprintf(text, sizeof text, "\xEF\xBB\xBF# Kernels\r\n\r\n%s,g.t.device=%s\r\n", kernel_path(), id);
    assert_contains(outcome_with(save_text("list.txt", text)), "\", \"add\")");
    snprintf(text, sizeof text, "\"%s\",g.t.device=%s # tuned, by hand\n", kernel_path(), id);
    assert_contains(outcome_with(save_text("list.txt", text)), "\", \"add\")");

    assert_contains(outcome_with("missing.xclbin"),
                    "TORNADO_PRECOMPILED_BINARY: \"missing.xclbin\" isn't FILE,");
    assert_contains(outcome_with("g.t.device=cpu"), "should be FILE,GRAPH.TASK.device=DEVICE");
    assert_contains(outcome_with("missing,g.t.device=cpu"), "\"missing\": can't read it");
    assert_contains(outcome_with("missing,g.t.device=9:9"), "no device \"9:9\"");
}
