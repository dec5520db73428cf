/* Without what the cpu back end compiles with, tasks still run, and one line says why they are slow. The run
 * `no-compiler` of the differential suites covers more kinds of task. Only children open a device here. */
#include <fcntl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/core/fixture.h"
#include "tests/plugins/folder.h"

enum {
    MANY = 4096
};

TORNADO_TASK static void waves(float *x, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[i] = sinf((float)i);
}

TORNADO_TASK static void look_up(const float *x, const int *places, float *y, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        y[i] = expf(x[places[i]]);
}

TORNADO_TASK static void reverse_groups(tornado_context *ctx, float *y)
{
    TORNADO_LOCAL float tile[64];
    tile[ctx->local_id[0]] = y[ctx->global_id[0]];
    tornado_barrier(ctx);
    y[ctx->global_id[0]] = tile[63 - ctx->local_id[0]];
}

/* One task can be called, one needs a guard, and one needs work-groups. */
static void run_tasks(const void *unused)
{
    (void)unused;
    float *x = tornado_array_new(float, MANY), *y = tornado_array_new(float, MANY);
    int *places = varied(MANY);
    tornado_graph *graph = tornado_graph_new("g");
    tornado_task(graph, "waves", waves, x, MANY);
    tornado_task(graph, "look_up", look_up, x, places, y, MANY);
    tornado_task(graph, "reverse", reverse_groups, TORNADO_CONTEXT, y);
    tornado_plan *plan = plan_of(graph);
    tornado_plan_with_device(plan, tornado_device_find("cpu"));
    tornado_plan_with_grid(plan, "g.reverse", (tornado_grid){.global = {MANY}, .local = {64}});
    for (int round = 0; round < 3; round++) {
        tornado_array_clear(y);
        assert_ok(tornado_plan_execute(plan));
        for (int i = 0; i < MANY; i++)
            ck_assert_float_eq_tol(y[i ^ 63], expf(sinf((float)places[i])), 1e-5);
    }
    places[MANY / 2] = MANY;
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_BOUNDS, "x[places[i]]");
    tornado_plan_free(plan);
}

static void assert_runs_slowly(const char *reason)
{
    const char *said = run_child(run_tasks, NULL, 0);
    assert_contains(said, "tasks run slowly");
    assert_contains(said, reason);
    ck_assert_str_eq(strchr(said, '\n'), "\n");
}

TEST(with_no_compiler_on_the_path)
{
    unsetenv("TORNADO_CC");
    setenv("PATH", "/no/such/folder", true);
    assert_runs_slowly("Install a C compiler");
}

TEST(with_a_compiler_that_cannot_link)
{
    setenv("TORNADO_CC", "cc -lno-such-library", true);
    assert_runs_slowly("no-such-library");
}

static void print_choices(const void *unused)
{
    (void)unused;
    int *x = ints(N, 0), *places = ints(N, 1), *y = ints(N, 0);
    tornado_plan *plans[] = {TASK_PLAN(bump, x, N), TASK_PLAN(gather, y, x, places, N)};
    for (int i = 0; i < COUNT_OF(plans); i++) {
        leave_out_back_ends(plans[i], "cpu");
        tornado_plan_with_device(plans[i], tornado_device_find("cpu"));
        assert_ok(tornado_plan_with_warm_up_iterations(plans[i], INT64_MAX));
        tornado_plan_with_dynamic_reconfiguration(plans[i], TORNADO_POLICY_PERFORMANCE,
                                                  TORNADO_TRIALS_SERIAL);
        assert_ok(tornado_plan_execute(plans[i]));
        printf("%s ", tornado_plan_get_choice(plans[i]));
        tornado_plan_free(plans[i]);
    }
    assert_all(x, N, 1);
    assert_all(y, N, 1);
}

TEST(the_interpreter_is_not_warmed_up_and_is_the_last_resort)
{
    setenv("TORNADO_CC", "no-such-compiler", true);
    assert_contains(run_child(print_choices, NULL, 0), "cpu:0 cpu:0 ");
}

/* An empty file hides the library, from a process that starts with it on its path. */
TEST(with_no_sleef)
{
    if (getenv("SLEEF_IS_HIDDEN")) {
        assert_runs_slowly("Install SLEEF");
        return;
    }
    pl_path folder = temporary_folder(), empty = pl_path_in(&folder, "libsleef.so.3");
    ck_assert_int_eq(close(creat(empty.text, 0600)), 0);
    setenv("LD_LIBRARY_PATH", folder.text, true);
    setenv("SLEEF_IS_HIDDEN", "1", true);
    setenv("CK_RUN_CASE", __func__, true);
    assert_contains(run_built((const char *[]){"inputs-no-compiler", NULL}, 0), "100%: Checks: 1");
}

TEST(with_no_path_the_usual_compiler_is_found)
{
    unsetenv("TORNADO_CC");
    unsetenv("PATH");
    setenv("TORNADO_CACHE_SIZE", "off", true);
    assert_lacks(run_child(run_tasks, NULL, 0), "tasks run slowly");
}
