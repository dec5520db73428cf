/* A later process compiles nothing that an earlier one did. Only children open a device here. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/core/fixture.h"
#include "tests/plugins/folder.h"

typedef struct run {
    const char *device, *flags;
    bool strict_math;
} run;

static void report_compiles(const void *data)
{
    const run *r = data;
    tornado_device *device = tornado_device_find(r->device);
    if (!device) {
        puts("absent");
        return;
    }
    int *x = ints(N, 1);
    tornado_plan *plan = TASK_PLAN(bump, x, N);
    tornado_plan_with_device(plan, device);
    if (r->flags)
        tornado_plan_with_compiler_flags(plan, r->device, r->flags);
    if (r->strict_math)
        tornado_plan_with_strict_math(plan);
    if (tornado_plan_execute(plan) == TORNADO_OK && x[N - 1] == 2)
        puts(metric_of(plan, TORNADO_COMPILES) ? "compiled" : "kept");
    else
        puts(tornado_error());
    tornado_plan_free(plan);
}

#define outcome_of(...) run_child(report_compiles, &(run){__VA_ARGS__}, 0)

TEST_LOOP(a_program_is_kept_by_its_options, 2)
{
    const char *name = _i ? "ptx" : "cpu", *first = outcome_of(.device = name);
    if (strcmp(first, "absent\n") == 0)
        SKIP("there is no such device");
    ck_assert_str_eq(first, "compiled\n");
    ck_assert_str_eq(outcome_of(.device = name), "kept\n");
    ck_assert_str_eq(outcome_of(.device = name, .strict_math = true), "compiled\n");
    ck_assert_str_eq(outcome_of(.device = name, .flags = "-DA"), "compiled\n");
    ck_assert_str_eq(outcome_of(.device = name, .flags = "-DA"), "kept\n");
    setenv("TORNADO_CACHE_SIZE", "off", true);
    ck_assert_str_eq(outcome_of(.device = name), "compiled\n");
}

TEST(another_compiler_compiles_again)
{
    ck_assert_str_eq(outcome_of(.device = "cpu"), "compiled\n");
    setenv("TORNADO_CC", "env cc", true);
    ck_assert_str_eq(outcome_of(.device = "cpu"), "compiled\n");
    ck_assert_str_eq(outcome_of(.device = "cpu"), "kept\n");
}
