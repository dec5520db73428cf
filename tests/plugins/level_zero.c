/* What tornado-conformance can't see of the Level Zero half of the spirv plugin: units, flags, and a driver
 * that fails. Each test has a process of its own, at whose end the test driver looks for leaks. */
#include <dlfcn.h>
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "plugins/spirv/level_zero/table.h"
#include "tests/level_zero/driver.h"
#include "tests/plugins/folder.h"
#include "tests/plugins/rig.h"
#include "tools/tornado-conformance/kernels.h"

#define DRIVER(function)                                                                                     \
    ((__typeof__(function) *)dlsym(dlopen(getenv("ZE_ENABLE_ALT_DRIVERS"), RTLD_NOW), #function))

/* In a child, since a driver doesn't survive a fork. */
SUITE_SETUP(look_for_a_runtime)
{
    int status = 0;
    if (fork() == 0)
        _exit(!getenv("ZE_ENABLE_ALT_DRIVERS") || !tornado_device_find("spirv"));
    if (wait(&status) < 0 || status)
        suite_skip("it needs the test driver, and an OpenCL runtime that takes SPIR-V");
}

static void inject(const char *function, ze_result_t result)
{
    char setting[128];
    snprintf(setting, sizeof setting, "%s:%d", function, result);
    setenv("TEST_DRIVER_FAIL", setting, true);
}

static test_rig open_rig(void)
{
    test_rig rig = rig_open(tornado_device_find("spirv"));
    ck_assert_str_eq(rig.info->platform, "Level Zero");
    return rig;
}

static tornado_pl_source test_source(void)
{
    tornado_pl_source source = {.size = sizeof source, .format = TORNADO_PL_SPIRV};
    source.bytes = kernels_spirv(&source.byte_count);
    source.byte_count *= sizeof(uint32_t);
    return source;
}

TEST(is_the_default_device_and_precedes_opencl)
{
    unsetenv("TORNADO_DEVICE");
    const tornado_device_info *info = tornado_device_get_info(tornado_device_default());
    if (strcmp(info->backend, "ptx") != 0)
        ck_assert_str_eq(info->id, "spirv:0");
    info = tornado_device_get_info(tornado_device_find("spirv:0"));
    ck_assert_str_eq(info->platform, "Level Zero");
    ck_assert_str_eq(info->pci_address, "0abc:3b:02.1");
    ck_assert_int_eq(info->kind, TORNADO_DEVICE_GPU);
    ck_assert_str_ne(tornado_device_get_info(tornado_device_find("spirv:1"))->platform, "Level Zero");
}

static const struct {
    const char *variable, *value, *reason;
} absences[] = {
    {"ZE_ENABLE_ALT_DRIVERS", "/no/such/driver.so", "no Level Zero driver found a device"},
    {"TEST_DRIVER_FAIL", "zeInit:0x78000001", "(zeInit: ZE_RESULT_ERROR_UNINITIALIZED)"},
    {"TEST_DRIVER_FAIL", "zeDeviceGet:0x70000001", "(zeDeviceGet: ZE_RESULT_ERROR_DEVICE_LOST)"},
    {"TEST_DRIVER_FAIL", "zeDeviceGetMemoryProperties:0x7abc", "error 0x7abc"},
    {"TEST_DRIVER_QUIRK", "no-spirv", "Test driver takes no SPIR-V"},
    {"TEST_DRIVER_QUIRK", "no-compute", "has no queue that both computes and copies"},
};

TEST_LOOP(says_why_it_is_absent_and_leaves_opencl_working, COUNT_OF(absences))
{
    setenv(absences[_i].variable, absences[_i].value, true);
    const tornado_device *device = tornado_device_find("spirv");
    ck_assert_msg(device, "%s", tornado_error());
    ck_assert_str_ne(device->info.platform, "Level Zero");

    /* The reason reaches users only if OpenCL has no device either, so ask that half alone. */
    tornado_pl_backend *backend;
    uint32_t count;
    ck_assert_int_eq(level_zero_open(&backend, &count, rig_error()), TORNADO_PL_UNAVAILABLE);
    assert_contains(rig_error()->message, absences[_i].reason);
}

TEST(says_when_there_is_no_loader)
{
    pl_path folder = temporary_folder(), loader = pl_path_in(&folder, "libze_loader.so.1");
    ck_assert_int_eq(pl_file_write(&loader, "", 0, rig_error()), TORNADO_PL_OK);
    setenv("LD_LIBRARY_PATH", folder.text, true);
    const char *const command[] = {"../tools/tornado-devices/tornado-devices", NULL};
    const char *listing = run_built(command, 0);
    assert_contains(listing, "Driver: spirv");
    assert_lacks(listing, "Level Zero");

    setenv("OCL_ICD_VENDORS", folder.text, true);
    listing = run_built(command, 0);
    assert_contains(listing, "Reason: no Level Zero loader: ");
    assert_contains(listing, ", and no OpenCL driver");
}

TEST_LOOP(times_events_across_a_wrap_of_the_clock, 2)
{
    enum {
        EVENTS = 1200 /* several blocks */
    };
    setenv("TEST_DRIVER_QUIRK", _i ? "api-1.1" : "", true);
    test_rig rig = open_rig();
    DRIVER(test_driver_step_clock)(CLOCK_HERTZ);
    tornado_pl_event *events[EVENTS];
    for (int i = 0; i < EVENTS; i++)
        MUST(&rig, event_record, rig.queue, &events[i]);
    MUST(&rig, queue_finish, rig.queue);
    /* The older API rounds a tick down to 52 ns. */
    const double second = _i ? 52.0 * CLOCK_HERTZ : 1e9;
    for (int i = 1; i < EVENTS; i++) {
        uint64_t nanoseconds;
        MUST(&rig, event_elapsed, events[0], events[i], &nanoseconds);
        ck_assert_double_eq_tol((double)nanoseconds, i * second, 2);
    }
    for (int i = 0; i < EVENTS; i++)
        rig.plugin->event_destroy(events[i]);
    rig_close(&rig);
}

TEST_LOOP(asks_for_exact_division_and_wide_offsets, 2)
{
    setenv("TEST_DRIVER_QUIRK", _i ? "huge-buffers" : "rounds", true);
    test_rig rig = open_rig();
    tornado_pl_source source = test_source();
    tornado_pl_program *program;
    source.flags = "-ze-opt-large-register-file";
    MUST(&rig, program_create, rig.device, &source, &program);
    const char *flags = DRIVER(test_driver_build_flags)();
    assert_contains(flags, source.flags);
    assert_contains(flags, _i ? "-ze-opt-greater-than-4GB-buffer-required "
                              : "-ze-fp32-correctly-rounded-divide-sqrt ");
    if (!_i)
        assert_lacks(flags, "4GB");
    rig.plugin->program_destroy(program);
    rig_close(&rig);
}

TEST(gives_the_build_log)
{
    test_rig rig = open_rig();
    tornado_pl_source source = test_source();
    tornado_pl_program *program;
    inject("zeModuleCreate", ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
    ck_assert_int_eq(rig.plugin->program_create(rig.device, &source, &program, rig_error()),
                     TORNADO_PL_COMPILE_FAILED);
    ck_assert_str_eq(rig_error()->message,
                     "zeModuleCreate: ZE_RESULT_ERROR_MODULE_BUILD_FAILURE\nthe test driver's build log");
    rig_close(&rig);
}

static void assert_refused(const test_rig *rig, tornado_pl_kernel *kernel, tornado_pl_launch launch,
                           const char *part)
{
    ck_assert_int_eq(rig->plugin->launch(rig->queue, kernel, &launch, rig_error()), TORNADO_PL_FAILED);
    assert_contains(rig_error()->message, part);
}

TEST(keeps_to_the_limits)
{
    test_rig rig = open_rig();
    tornado_pl_source source = test_source();
    tornado_pl_program *program;
    MUST(&rig, program_create, rig.device, &source, &program);
    tornado_pl_kernel *kernel = rig_kernel(&rig, program, "scale");
    tornado_pl_buffer *buffer = rig_buffer(&rig, NULL, rig.info->max_buffer_bytes), *refused;
    ck_assert_int_eq(
        rig.plugin->buffer_alloc(rig.device, rig.info->max_buffer_bytes + 1, 0, &refused, rig_error()),
        TORNADO_PL_OUT_OF_MEMORY);

    int one = 1;
    tornado_pl_argument few[] = {{.buffer = buffer}}, all[] = {{.buffer = buffer}, SCALAR(one), SCALAR(one)};
    assert_refused(&rig, kernel, LAUNCH(1, few), "\"scale\" takes 3 arguments, not 1");
    assert_refused(&rig, kernel, LAUNCH((UINT64_C(1) << 32) + 1, all), "4294967297 work-groups along axis 0");
    tornado_pl_launch launch = LAUNCH(1, all);
    launch.local_size[0] = rig.info->max_group_items + 1;
    assert_refused(&rig, kernel, launch, "INVALID_GROUP_SIZE_DIMENSION");
    rig.plugin->buffer_free(rig.device, buffer);
    rig.plugin->program_destroy(program);
    rig_close(&rig);
}

/* Uses every slot until one fails, and then frees what it made. */
static tornado_pl_status use_everything(const tornado_device *found)
{
    const tornado_plugin *p = &found->plugin;
    tornado_pl_source source = test_source();
    tornado_pl_device *device;
    tornado_pl_queue *queue = NULL;
    tornado_pl_buffer *buffer = NULL;
    tornado_pl_program *program = NULL;
    tornado_pl_kernel *kernel = NULL;
    tornado_pl_event *event = NULL;
    int value = 1;
    PL_TRY(p->device_open(found->backend, found->plugin_index, &device, rig_error()));
    tornado_pl_status status = p->queue_create(device, &queue, rig_error());
#define THEN(slot, ...) (status = status ? status : p->slot(__VA_ARGS__, rig_error()))
    THEN(buffer_alloc, device, sizeof value, 0, &buffer);
    THEN(program_create, device, &source, &program);
    THEN(kernel_get, program, "scale", &kernel);
    THEN(fill, queue, buffer, 0, 0, sizeof value);
    tornado_pl_argument arguments[] = {{.buffer = buffer}, SCALAR(value), SCALAR(value)};
    THEN(launch, queue, kernel, &LAUNCH(1, arguments));
    THEN(event_record, queue, &event);
    THEN(read, queue, &value, buffer, 0, sizeof value);
    THEN(queue_finish, queue);

    unsetenv("TEST_DRIVER_FAIL");
    if (queue)
        p->queue_destroy(queue);
    if (event)
        p->event_destroy(event);
    if (program)
        p->program_destroy(program);
    if (buffer)
        p->buffer_free(device, buffer);
    p->device_close(device);
    return status;
}

TEST(reports_each_failure_and_leaks_nothing)
{
    static const char *const functions[] = {
        "zeContextCreate",
        "zeCommandListCreateImmediate",
        "zeEventPoolCreate",
        "zeEventCreate",
        "zeMemAllocDevice",
        "zeContextMakeMemoryResident",
        "zeModuleCreate",
        "zeKernelCreate",
        "zeKernelGetProperties",
        "zeCommandListAppendMemoryFill",
        "zeKernelSetGroupSize",
        "zeKernelSetArgumentValue",
        "zeCommandListAppendBarrier",
        "zeCommandListAppendLaunchKernel",
        "zeMemAllocHost",
        "zeCommandListAppendWriteGlobalTimestamp",
        "zeCommandListAppendMemoryCopy",
        "zeEventHostReset",
        "zeEventHostSynchronize",
        "zeCommandListReset",
    };
    const tornado_device *device = tornado_device_find("spirv");
    for (int i = 0; i < COUNT_OF(functions); i++) {
        inject(functions[i], i % 2 ? ZE_RESULT_ERROR_DEVICE_LOST : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
        ck_assert_int_eq(use_everything(device), i % 2 ? TORNADO_PL_DEVICE_LOST : TORNADO_PL_OUT_OF_MEMORY);
        assert_contains(rig_error()->message, functions[i]);
        ck_assert_int_eq(DRIVER(test_driver_live_objects)(), 0);
    }
    ck_assert_int_eq(use_everything(device), TORNADO_PL_OK);
}
