/* What OpenCL allows a device to do, and those here don't. opencl_layer.c makes them. */
#include <dlfcn.h>
#include <stdlib.h>
#include <tornado.h>

#include "tests/plugins/folder.h"
#include "tests/plugins/rig.h"

static void set_quirk(const char *name)
{
    setenv("LAYER_QUIRK", name, true);
}

static tornado_device *find_with(const char *quirk, bool *is_layered)
{
    pl_path layer = built_file("plugins/opencl_layer.layer");
    setenv("OPENCL_LAYERS", layer.text, true);
    set_quirk(quirk);
    tornado_device *device = tornado_device_find("opencl");
    void *loaded = dlopen(layer.text, RTLD_LAZY | RTLD_NOLOAD);
    *is_layered = loaded && dlclose(loaded) == 0 && (device || !strstr(tornado_error(), "no OpenCL driver"));
    return device;
}

#define DEVICE_WITH(quirk)                                                                                   \
    ({                                                                                                       \
        bool is_layered;                                                                                     \
        tornado_device *found = find_with(quirk, &is_layered);                                               \
        if (!is_layered)                                                                                     \
            SKIP("there is no OpenCL driver, or its loader takes no layers");                                \
        found;                                                                                               \
    })

static bool is_nvidias(const test_rig *rig)
{
    return strstr(rig->info->platform, "NVIDIA");
}

static const char *const unusable[][2] = {
    {"other byte order", "the host's byte order"},
    {"embedded", "64-bit integers"},
    {"rounds to zero", "round to nearest"},
};

TEST_LOOP(leaves_out_a_device_that_cannot_compute_as_c_does, COUNT_OF(unusable))
{
    ck_assert_ptr_null(DEVICE_WITH(unusable[_i][0]));
    assert_contains(tornado_error(), unusable[_i][1]);
}

TEST(refuses_pocl_without_a_path)
{
    tornado_device *device = tornado_device_find("opencl");
    if (!device || !strstr(device->info.platform, "Portable Computing Language"))
        SKIP("the first OpenCL device isn't PoCL's");
    unsetenv("PATH");
    tornado_pl_device *opened;
    ck_assert_int_eq(device->plugin.device_open(device->backend, device->plugin_index, &opened, rig_error()),
                     TORNADO_PL_UNAVAILABLE);
    assert_contains(rig_error()->message, "PATH is not set");
}

TEST(says_at_once_that_a_buffer_has_no_room)
{
    test_rig rig = rig_open(DEVICE_WITH("full at first use"));
    tornado_pl_buffer *buffer;
    ck_assert_int_eq(rig.plugin->buffer_alloc(rig.device, 64, 0, &buffer, rig_error()),
                     TORNADO_PL_OUT_OF_MEMORY);
    rig_close(&rig);
}

TEST(reports_a_command_that_fails_as_it_runs)
{
    test_rig rig = rig_open(DEVICE_WITH(""));
    if (is_nvidias(&rig))
        SKIP("NVIDIA's clFinish tells of failures");
    tornado_pl_buffer *buffer = rig_buffer(&rig, "abc", 4);
    set_quirk("faults");
    MUST(&rig, write, rig.queue, buffer, 0, "x", 1);
    ck_assert_int_eq(rig.plugin->queue_finish(rig.queue, rig_error()), TORNADO_PL_DEVICE_LOST);
    assert_contains(rig_error()->message, "CL_OUT_OF_RESOURCES");

    /* Also among more commands than a queue keeps track of. */
    tornado_pl_status status = TORNADO_PL_OK;
    for (int i = 0; i < 5000 && status == TORNADO_PL_OK; i++)
        status = rig.plugin->write(rig.queue, buffer, 0, "x", 1, rig_error());
    ck_assert_int_eq(status, TORNADO_PL_DEVICE_LOST);
    rig.plugin->buffer_free(rig.device, buffer);
    rig_close(&rig);
}

TEST(refuses_more_items_than_a_gpu_can_count)
{
    test_rig rig = rig_open(DEVICE_WITH(""));
    if (is_nvidias(&rig))
        SKIP("NVIDIA's GPUs count in 64 bits");
    tornado_pl_program *program = rig_compile(&rig, "__kernel void k(int a) {}");
    int one = 1;
    tornado_pl_argument arguments[] = {SCALAR(one)};
    tornado_pl_launch launch = LAUNCH(1 << 26, arguments);
    launch.local_size[0] = 64;
    ck_assert_int_eq(rig.plugin->launch(rig.queue, rig_kernel(&rig, program, "k"), &launch, rig_error()),
                     TORNADO_PL_FAILED);
    assert_contains(rig_error()->message, "2^32 work-items");
    rig.plugin->program_destroy(program);
    rig_close(&rig);
}

TORNADO_TASK static void halve(tornado_context *ctx, float *x)
{
    x[ctx->global_id[0] % 64] = (float)ctx->local_id[0] / 2;
}

static tornado_status execute_halve(tornado_device *device, tornado_grid grid, bool strict_math)
{
    float *x = tornado_array_new(float, 64);
    tornado_graph *graph = tornado_graph_new("g");
    tornado_task(graph, "t", halve, TORNADO_CONTEXT, x);
    tornado_snapshot *snapshot = tornado_graph_snapshot(graph);
    tornado_plan *plan = tornado_plan_new(snapshot);
    tornado_plan_with_device(plan, device);
    tornado_plan_with_grid(plan, "g.t", grid);
    if (strict_math)
        tornado_plan_with_strict_math(plan);
    tornado_status status = tornado_plan_execute(plan);
    tornado_plan_free(plan);
    tornado_snapshot_free(snapshot);
    tornado_graph_free(graph);
    tornado_array_free(x);
    return status;
}

TEST(a_device_that_flushes_denormals_takes_no_floats_by_default)
{
    ck_assert_int_eq(execute_halve(DEVICE_WITH("no denormals"), (tornado_grid){.global = {64}}, false),
                     TORNADO_ERROR_UNSUPPORTED);
    assert_contains(tornado_error(), "TORNADO_ALLOW_FLUSH_TO_ZERO");
}

TEST(strict_math_refuses_a_device_that_flushes_denormals)
{
    setenv("TORNADO_ALLOW_FLUSH_TO_ZERO", "1", true);
    ck_assert_int_eq(execute_halve(DEVICE_WITH("no denormals"), (tornado_grid){.global = {64}}, true),
                     TORNADO_ERROR_UNSUPPORTED);
    assert_contains(tornado_error(), "denormals");
}

TEST(a_group_fits_along_the_first_axis)
{
    tornado_grid grid = {.global = {4, 4}, .local = {4, 4}};
    ck_assert_int_eq(execute_halve(DEVICE_WITH("narrow groups"), grid, false), TORNADO_ERROR_ARGUMENT);
    assert_contains(tornado_error(), "more than the 8 work-items");
}

TEST(refuses_more_groups_than_the_device_has)
{
    tornado_grid grid = {.global = {1 << 20, 1 << 20}, .local = {1, 1}};
    ck_assert_int_eq(execute_halve(DEVICE_WITH(""), grid, false), TORNADO_ERROR_UNSUPPORTED);
    assert_contains(tornado_error(), "1099511627776 work-groups");
}
