/* Real failures of the default device's driver. Each test has a process of its own. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/core/fixture.h"
#include "tests/core/output.h"

static bool is_on(const char *backend)
{
    const tornado_device_info *info = tornado_device_get_info(tornado_device_default());
    return info && strcmp(info->backend, backend) == 0;
}

static char *file_with(const char *name, int repeats, const char *repeated, const char *end)
{
    char *path = temporary_path(name);
    FILE *file = fopen(path, "w");
    ck_assert_ptr_nonnull(file);
    for (int i = 0; i < repeats; i++)
        fputs(repeated, file);
    fputs(end, file);
    fclose(file);
    return path;
}

static tornado_plan *prebuilt_plan(const char *path, int *x)
{
    tornado_graph *g = tornado_graph_new("g");
    tornado_prebuilt_task(g, "t", path, "k", TORNADO_INOUT(x));
    tornado_plan *plan = plan_of(g);
    tornado_plan_with_grid(plan, "g.t", (tornado_grid){.global = {32}});
    return plan;
}

TEST(the_error_of_a_long_log_is_in_the_message)
{
    if (!tornado_device_default())
        SKIP(tornado_error());
    char flags[4096], *path = file_with(is_on("ptx") ? "noisy.cu" : "noisy.cl", 200,
                                        "#pragma message (\"one of many remarks\")\n#warning and warnings\n",
                                        "#error the real cause\n__global__ __kernel void k(int *x) {}\n");
    tornado_plan *plan = is_on("cpu") ? TASK_PLAN(bump, ints(N, 0), N) : prebuilt_plan(path, ints(N, 0));
    snprintf(flags, sizeof flags, "-include '%s'", path);
    tornado_plan_with_compiler_flags(plan, "cpu", flags);
    assert_fails(tornado_plan_execute(plan), TORNADO_ERROR_COMPILE, "the real cause");
    tornado_plan_free(plan);
    free(path);
}

static const char *const ruinous_statements[] = {"asm volatile(\"trap;\");", "x[(long)1 << 40] = 1;"};

/* NVIDIA's driver refuses all further work in the context. */
TEST_LOOP(a_kernel_that_faults_loses_the_device_and_plans_move_on, COUNT_OF(ruinous_statements))
{
    const tornado_device_info *info = tornado_device_get_info(tornado_device_default());
    if (!info || !strstr(info->name, "NVIDIA"))
        SKIP("it needs an NVIDIA GPU");
    char source[256];
    snprintf(source, sizeof source, "%s { %s }\n",
             is_on("ptx") ? "extern \"C\" __global__ void k(int *x)" : "kernel void k(global int *x)",
             ruinous_statements[_i]);
    char *path = file_with(is_on("ptx") ? "ruin.cu" : "ruin.cl", 0, "", source);
    int *out = ints(N, 0), *held = ints(N, 5), *count = ints(N, 0), *x = ints(N, 7);
    tornado_graph *g = tornado_graph_new("g");
    tornado_transfer_to_device(g, TORNADO_FIRST_EXECUTION, held);
    tornado_task(g, "t", add, out, held, 1, N);
    tornado_plan *adder = plan_of(g), *counting = plan_of(counter(count)), *ruin = prebuilt_plan(path, x);
    assert_ok(tornado_plan_execute(adder));
    assert_ok(tornado_plan_execute(counting));

    tornado_status status = tornado_plan_execute(ruin);
    printf("the faulting kernel: %d, %s\n", status, tornado_error());
    tornado_status next = tornado_plan_execute(adder);
    printf("the next execution: %d, %s\n", next, tornado_error());
    fflush(stdout);
    ck_assert_int_eq(status, TORNADO_ERROR_DEVICE_LOST);
    ck_assert_int_eq(next, TORNADO_ERROR_DEVICE_LOST);
    assert_fails(tornado_run(bump, x, N), TORNADO_ERROR_DEVICE_LOST, "is lost");
    assert_fails(ask(counting, count), TORNADO_ERROR_NO_DATA, "only on a device");

    tornado_array_clear(out);
    tornado_plan_with_device(adder, tornado_device_find("cpu"));
    assert_ok(tornado_plan_execute(adder));
    assert_all(out, N, 6);
    tornado_plan_free(adder);
    tornado_plan_free(counting);
    tornado_plan_free(ruin);
    free(path);
}
