/* A kernel that stands in for a task is a device that goes wrong on demand, for TORNADO_CHECK to catch. */
#include <math.h>

#include "tests/core/foreign/kernels.h"
#include "tests/core/output.h"

/* The kernel `add` takes these floats for integers, so it moves each by `steps`. */
TORNADO_TASK static void round_trip(float *out, const float *in, int steps, int n)
{
    (void)steps;
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        out[i] = sqrtf(in[i] * in[i]);
}

TORNADO_TASK static void add_to_evens(int *out, const int *in, int step, int n)
{
    for (TORNADO_INDEPENDENT int i = 0; i < n; i += 2)
        out[i] = in[i] + step;
}

static tornado_plan *checked_against(tornado_graph *g, const char *entry)
{
    tornado_plan *plan = plan_with_grid(g);
    tornado_plan_with_prebuilt(plan, "g.t", tornado_device_default(), kernel_path(), entry);
    tornado_plan_with_check(plan);
    return plan;
}

TEST(a_check_names_the_first_integer_that_differs)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", add, ints(2 * N, 0) + 3, ints(N, -5), 1, N);
    tornado_plan *plan = checked_against(g, "marked");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_CHECK, "element 0 of 'out' is 996 on ");
    assert_contains(tornado_error(), ", but -4 in a sequential run");
    assert_contains(tornado_error(), "g.t: ");
    assert_contains(tornado_error(), "tasks.c:");
    assert_lacks(tornado_error(), "TORNADO_INDEPENDENT");
    tornado_plan_without_check(plan);
    assert_ok(tornado_plan_execute(plan));
    tornado_plan_free(plan);
}

TEST(a_check_allows_a_float_its_rounding_and_no_more)
{
    float *in = tornado_array_new(float, N), *out = tornado_array_new(float, N);
    tornado_array_fill(in, 1.1F);
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", round_trip, out, in, 1, N);
    tornado_plan *plan = checked_against(g, "add");
    assert_ok(tornado_plan_execute(plan));
    tornado_plan_set_arg(plan, "g.t", 2, 10);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_CHECK, "'out' is 1.1000012 on ");
    assert_contains(tornado_error(), "but 1.1 in");

    tornado_plan_set_arg(plan, "g.t", 2, 1);
    tornado_plan_with_strict_math(plan);
    if (is_on("cpu"))
        assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_CHECK, "'out' is 1.1000001 on ");
    tornado_plan_free(plan);
}

TEST(a_check_sees_stray_writes_and_hints_at_the_mark)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_task(g, "t", add_to_evens, ints(N, 7), ints(N, 1), 1, N);
    tornado_plan *plan = checked_against(g, "add");
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_CHECK, "element 1 of 'out' is 2 on ");
    assert_contains(tornado_error(),
                    "but 7 in a sequential run, which doesn't write it; is the TORNADO_INDEPENDENT");
    tornado_plan_free(plan);
}

TEST(a_check_says_once_that_it_leaves_out_a_prebuilt_task)
{
    int *out = ints(N, 0);
    tornado_graph *g = tornado_graph_new("g");
    tornado_prebuilt_task(g, "t", kernel_path(), "add", TORNADO_OUT(out), TORNADO_IN(ints(N, 1)), 1, (int)N);
    tornado_plan *plan = plan_with_grid(g);
    tornado_plan_with_check(plan);
    assert_contains(output_of(plan), "g.t is not checked in full: a prebuilt or library task");
    ck_assert_str_eq(output_of(plan), "");
    assert_all(out, N, 2);
    tornado_plan_free(plan);
}
