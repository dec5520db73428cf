/* Pictures of plans, as the real `dot` lays them out. The default device is "remote:0". */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/core/fixture.h"
#include "tests/core/output.h"
#include "tests/plugins/folder.h"

static void enter_folder(void)
{
    char *folder = temporary_path("");
    ck_assert_int_eq(chdir(folder), 0);
    free(folder);
}

static void execute(const void *command)
{
    execvp(*(char *const *)command, command);
    _exit(127);
}

/* In the format "svg", names stand as a viewer shows them. */
static const char *laid_out(const char *format)
{
    const char *text = run_child(execute, (const char *[]){DOT, "-T", format, "plan.dot", NULL}, 0);
    assert_lacks(text, "Warning");
    return text;
}

/* Frees the plan. */
static const char *picture_of(tornado_plan *plan)
{
    enter_folder();
    assert_ok(tornado_plan_write_graphviz(plan, "plan.dot"));
    tornado_plan_free(plan);
    laid_out("plain");
    return file_text("plan.dot");
}

static tornado_graph *pipeline(void)
{
    int *in = ints(N, 1), *between = ints(N, 0), *out = ints(5000, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, in);
    tornado_task(g, "a", add, between, in, 1, N);
    tornado_task(g, "b", add, out, between, 1, N);
    tornado_transfer_to_host(g, TORNADO_UNDER_DEMAND, out);
    return g;
}

TEST(it_shows_transfers_dependences_and_fusion)
{
    const char *text = picture_of(plan_of(pipeline()));
    assert_contains(text, "\"in, 400 B\\nfrom host: first execution\"");
    assert_contains(text, "\"g.a: add\\nreads in\\nwrites out\\non remote:0\"");
    assert_contains(text, "t0 -> t1 [style=solid, label=\" out, 400 B\\n scratch\"]");
    assert_contains(text, "\"out#2, 20 kB\\nto host: on demand\"");
    assert_contains(text, "label=\"fused\"");
    ck_assert_int_eq(occurrences(text, "->"), 3);
}

TEST(it_shows_devices_splits_and_batches)
{
    tornado_plan *plan = plan_of(pipeline());
    tornado_plan_with_task_device(plan, "g.b", other_device());
    const char *text = picture_of(plan);
    assert_contains(text, "on remote:0\", fillcolor=1");
    assert_contains(text, "on remote:1\", fillcolor=2");
    assert_contains(text, "t0 -> t1 [style=bold");
    assert_lacks(text, "fused");

    plan = plan_of(pipeline());
    tornado_plan_with_split(plan, tornado_device_default(), other_device());
    assert_contains(picture_of(plan), "split: remote:0 50%, remote:1 50%");
    plan = plan_of(pipeline());
    tornado_plan_with_batch(plan, "200B");
    assert_contains(picture_of(plan), "in batches");
}

TEST(it_tells_overwriting_from_reading_and_leaves_out_what_is_implied)
{
    int *x = ints(2 * N, 0), *y = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "0", add, y, x, 1, N);
    tornado_task(g, "1", fill, x, 1, N);
    tornado_task(g, "2", fill, x + N, 1, N);
    tornado_task(g, "3", add, y, x, 1, N);
    const char *text = picture_of(plan_of(g));
    assert_contains(text, "t0 -> t1 [style=dashed");
    assert_contains(text, "t1 -> t3 [style=solid");
    assert_lacks(text, "t0 -> t3");
    assert_lacks(text, "-> t2");
}

TEST(it_draws_tasks_that_are_not_selected_or_would_fail)
{
    tornado_graph *wrong = tornado_graph_new("wrong");
    tornado_task(wrong, "t", fill, ints(N, 0), 1, 2 * N);
    tornado_plan *plan = plan_of(pipeline(), wrong);
    tornado_plan_with_graph(plan, 1);
    const char *text = picture_of(plan);
    assert_contains(text, "graph g (not selected)");
    assert_contains(text, "wrong.t: fill\\ntakes out#3");
    assert_contains(picture_of(plan_of(tornado_graph_new("empty"))), "graph empty");
}

TEST(names_stay_text)
{
    char long_name[20000] = "";
    for (size_t i = 0; i + 4 < sizeof long_name; i += 3)
        memcpy(long_name + i, "€", 4);
    tornado_graph *g = tornado_graph_new("\"]; x -> y \\");
    tornado_task(g, "\\N &lt; <b> größe\n", nothing);
    tornado_task(g, "caf\xe9", nothing);
    tornado_task(g, long_name, nothing);
    picture_of(plan_of(g));
    const char *svg = laid_out("svg");
    assert_contains(svg, "graph &quot;]; x &#45;&gt; y \\<");
    assert_contains(svg, "\\N &amp;lt; &lt;b&gt; größe?: nothing");
    assert_contains(svg, "caf?: nothing");
    assert_contains(svg, "€€...: nothing");
    assert_lacks(svg, "class=\"edge\"");
}

TEST(a_thousand_tasks_have_few_edges)
{
    int *x = ints(N, 0), *shared = ints(N, 1);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "first", bump, shared, N);
    for (int i = 1; i < 1000; i++) {
        char name[16];
        snprintf(name, sizeof name, "t%d", i);
        tornado_task(g, name, add_arrays, x, x, shared, N);
    }
    const char *text = picture_of(plan_of(g));
    assert_contains(text, "t998 -> t999");
    ck_assert_int_eq(occurrences(text, "->"), 999 + 4);
}

TEST(drawing_changes_nothing)
{
    int *x = ints(N, 0);
    tornado_plan *plan = plan_of(counter(x));
    for (int round = 0; round < 2; round++) {
        assert_ok(tornado_plan_write_graphviz(plan, "/dev/null"));
        assert_ok(tornado_plan_execute(plan));
    }
    assert_fails(tornado_plan_write_graphviz(NULL, "plan.dot"), TORNADO_ERROR_ARGUMENT, "the plan is null");
    assert_fails(tornado_plan_write_graphviz(plan, NULL), TORNADO_ERROR_ARGUMENT, "the path is NULL");
    assert_fails(tornado_plan_write_graphviz(plan, ""), TORNADO_ERROR_ARGUMENT, "can't write \"\"");
    assert_fails(tornado_plan_write_graphviz(plan, "/dev/full"), TORNADO_ERROR_ARGUMENT, "No space left");
    assert_ok(ask(plan, x));
    assert_all(x, N, 2);
    tornado_plan_with_batch(plan, "much");
    assert_fails(tornado_plan_write_graphviz(plan, "/dev/null"), TORNADO_ERROR_ARGUMENT, "much");
    tornado_plan_free(plan);
}

TEST(the_launcher_draws_each_plan_once)
{
    enter_folder();
    for (int run = 0; run < 2; run++)
        assert_contains(run_child(execute,
                                  (const char *[]){LAUNCHER, "--check", "--graphviz", "plan.dot", LAUNCHED,
                                                   "settings", NULL},
                                  0),
                        "with_check()");
    laid_out("plain");
    const char *text = file_text("plan.dot");
    ck_assert_int_eq(occurrences(text, "digraph"), 2);
    assert_contains(text, "s0.a, b=c: bump");
    assert_contains(text, "graph tornado_run");
    assert_contains(
        run_child(execute, (const char *[]){LAUNCHER, "--graphviz=no/such.dot", LAUNCHED, NULL}, 1),
        "TORNADO_GRAPHVIZ: can't write");
}
