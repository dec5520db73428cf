/* The ptx plugin with no GPU: its declarations against NVIDIA's headers, and its calls against a stand-in
 * driver, which this program links and the plugin therefore finds already loaded. */
#include <nvrtc.h>
#include <stdlib.h>
#if __has_include(<nvml.h>)
#include <nvml.h>
#endif

#include "tests/plugins/rig.h"
#include "tests/plugins/stand_in/nvml.h"
#include "tests/plugins/stand_in/stand_in.h"

#include "plugins/ptx/cuda_api.h"

TEST(declarations_match_the_toolkit)
{
#define SAME_VALUE(ours, theirs, value) ck_assert_int_eq(ours, theirs);
#define SAME_TYPE(result, name, ...)                                                                         \
    ck_assert_msg(__builtin_types_compatible_p(__typeof__(name), result(__VA_ARGS__)), "%s differs", #name);
    CUDA_CONSTANTS(SAME_VALUE)
    CUDA_FUNCTIONS(SAME_TYPE)
    NVRTC_FUNCTIONS(SAME_TYPE)
#if CUDA_VERSION >= 13000
    CUDA_13_CONSTANTS(SAME_VALUE)
#endif
#if CUDA_VERSION >= 12040
    CUDA_12_4_FUNCTIONS(SAME_TYPE)
#endif
#if CUDA_VERSION >= 12000
    CUDA_12_0_FUNCTIONS(SAME_TYPE)
#define SAME_PLACE(ours, theirs)                                                                             \
    ck_assert_uint_eq(offsetof(cuda_launch, ours), offsetof(CUDA_KERNEL_NODE_PARAMS, theirs))
    SAME_PLACE(groups, gridDimX);
    SAME_PLACE(local_size, blockDimX);
    SAME_PLACE(local_bytes, sharedMemBytes);
    SAME_PLACE(arguments, kernelParams);
    SAME_PLACE(extra, extra);
    ck_assert_uint_eq(sizeof(cuda_launch), sizeof(CUDA_KERNEL_NODE_PARAMS));
#endif
}

TEST(asks_for_the_versions_that_the_toolkit_would){
/* The header renames a function whose meaning has changed, so a name of ours must not expand. The one
 * exception differs only in when it reports errors, and its new name needs a driver for CUDA 12.8. */
#define TEXT(name) #name
#define SAME_NAME(result, name, ...)                                                                         \
    if (strcmp(#name, "cuEventElapsedTime") != 0)                                                            \
        ck_assert_str_eq(#name, TEXT(name));
    CUDA_FUNCTIONS(SAME_NAME)}

TEST(is_absent_with_no_gpu)
{
    stand_in.init_result = CUDA_ERROR_NO_DEVICE;
    ck_assert_ptr_null(tornado_device_find("ptx"));
    assert_contains(tornado_error(), "cuInit: failed (STAND_IN_ERROR, 100)");
}

TEST(names_the_toolkits_stub)
{
    stand_in.init_result = CUDA_ERROR_STUB_LIBRARY;
    ck_assert_ptr_null(tornado_device_find("ptx"));
    assert_contains(tornado_error(), "libcuda.so.1 is the toolkit's stub");
}

TEST(a_gpu_that_is_too_old_hides_no_other)
{
    stand_in.first_major = 2;
    const tornado_device *device = tornado_device_find("ptx");
    ck_assert_msg(device, "%s", tornado_error());
    ck_assert_str_eq(device->info.name, "Stand-in 11");
}

TEST(allocates_while_the_program_captures_a_stream)
{
    stand_in.is_capturing = true;
    test_rig rig = rig_open(tornado_device_find("ptx"));
    rig.plugin->buffer_free(rig.device, rig_buffer(&rig, "abc", 4));
    rig_close(&rig);
    CUstreamCaptureMode mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
    cuThreadExchangeStreamCaptureMode(&mode);
    ck_assert_int_eq(mode, CU_STREAM_CAPTURE_MODE_GLOBAL);
}

TEST(uses_no_handle_after_the_program_resets_the_context)
{
    if (CUDA_VERSION < 12000)
        SKIP("the toolkit is older than CUDA 12.0");
    test_rig rig = rig_open(tornado_device_find("ptx"));
    tornado_pl_buffer *buffer = rig_buffer(&rig, "abc", 4);
    int live_objects = stand_in.live_objects;
    stand_in.resets++;
    ck_assert_int_eq(rig.plugin->queue_finish(rig.queue, rig_error()), TORNADO_PL_DEVICE_LOST);
    assert_contains(rig_error()->message, "cudaDeviceReset");
    rig.plugin->buffer_free(rig.device, buffer);
    ck_assert_int_eq(stand_in.live_objects, live_objects);

    stand_in.resets--; /* the stand-in has freed nothing */
    rig.plugin->buffer_free(rig.device, buffer);
    rig_close(&rig);
}

TEST(describes_a_gpu)
{
    const tornado_device *device = tornado_device_find("0:1");
    ck_assert_msg(device, "%s", tornado_error());
    ck_assert_str_eq(device->id, "ptx:1");
    ck_assert_str_eq(device->info.name, "Stand-in 11");
    ck_assert_str_eq(device->info.pci_address, "0000:3b:00.0");
    const jit_target *target = &device->target;
    ck_assert(target->dialect == JIT_CUDA_C && target->gpu_schedules && target->has_exact_fp32);
    ck_assert(target->compute_units == 132 && target->subgroup_size == 32 &&
              target->local_memory_bytes == 49152);
    ck_assert(target->max_group_items == 1024 && target->max_local_size[2] == 64 &&
              target->max_groups[1] == 65535);
    ck_assert_int_eq(stand_in.live_objects, 0); /* describing makes no context */
}

TEST_LOOP(works_in_its_own_context_and_restores_the_callers, 2)
{
    CUcontext callers = (CUcontext)&callers, current;
    cuCtxPushCurrent(callers);
    test_rig rig = rig_open(tornado_device_find(_i ? "ptx:1" : "ptx:0"));
    tornado_pl_program *program =
        rig_compile(&rig, "extern \"C\" __global__ void k(char *a, int b) { *a = b; }");
    ck_assert_int_eq(strcmp(stand_in.image, "\177ELF") == 0, _i == 0);

    char text[] = "abcdefgh";
    tornado_pl_buffer *buffer = rig_buffer(&rig, text, sizeof text);
    MUST(&rig, write, rig.queue, buffer, 1, "B", 1);
    MUST(&rig, fill, rig.queue, buffer, 2, '-', 2);
    MUST(&rig, copy, rig.queue, buffer, 5, buffer, 1, 2);
    MUST(&rig, read, rig.queue, text, buffer, 1, 8);
    ck_assert_str_eq(text, "B--eB-h");

    int scalar = 42;
    tornado_pl_argument arguments[] = {{.buffer = buffer, .offset = 4}, SCALAR(scalar)};
    tornado_pl_launch launch = {sizeof launch, 2, arguments, {1, 2, 3}, {4, 5, 6}, 0};
    tornado_pl_event *event;
    MUST(&rig, launch, rig.queue, rig_kernel(&rig, program, "k"), &launch);
    MUST(&rig, event_record, rig.queue, &event);
    for (int axis = 0; axis < 3; axis++)
        ck_assert(stand_in.grid[axis] == launch.groups[axis] &&
                  stand_in.block[axis] == launch.local_size[axis]);
    ck_assert_str_eq(stand_in.pointer, "eB-h");
    ck_assert_int_eq(stand_in.scalar, 42);
    uint64_t nanoseconds;
    MUST(&rig, event_elapsed, event, event, &nanoseconds);
    ck_assert_uint_eq(nanoseconds, 1500000);

    launch.groups[0] = UINT64_C(1) << 32 | 1;
    ck_assert_int_eq(rig.plugin->launch(rig.queue, rig_kernel(&rig, program, "k"), &launch, rig_error()),
                     TORNADO_PL_FAILED);

    rig.plugin->event_destroy(event);
    rig.plugin->buffer_free(rig.device, buffer);
    rig.plugin->program_destroy(program);
    rig_close(&rig);
    ck_assert_int_eq(stand_in.live_objects, 0);
    ck_assert(cuCtxPopCurrent(&current) == CUDA_SUCCESS && current == callers);
    ck_assert_int_eq(cuCtxPopCurrent(&current), CUDA_ERROR_INVALID_CONTEXT);
}

TEST(records_a_chain_of_nodes_and_updates_one)
{
    test_rig rig = rig_open(tornado_device_find("ptx"));
    tornado_pl_recording *recording;
    if (rig.plugin->recording_create(rig.queue, 3, &recording, rig_error()) == TORNADO_PL_UNAVAILABLE)
        SKIP("the toolkit is older than CUDA 12.0");
    tornado_pl_program *program = rig_compile(&rig, "extern \"C\" __global__ void k(char *a, int b) {}");
    tornado_pl_buffer *buffer = rig_buffer(&rig, "abcdefgh", 9);
    for (int i = 0; i < 5; i++) {
        tornado_pl_argument arguments[] = {{.buffer = buffer, .offset = i}, SCALAR(i)};
        tornado_pl_launch launch = {sizeof launch, 2, arguments, {1, 2, 1 + i}, {4, 5, 6}, 0};
        MUST(&rig, recording_set, recording, i < 3 ? i : 2, rig_kernel(&rig, program, "k"), &launch);
        if (i < 2)
            continue;
        MUST(&rig, replay, rig.queue, recording);
        ck_assert(stand_in.scalar == i && *stand_in.pointer == 'a' + i);
        ck_assert(stand_in.grid[2] == launch.groups[2] && stand_in.block[1] == 5);
    }
    rig.plugin->recording_destroy(recording);
    rig.plugin->buffer_free(rig.device, buffer);
    rig.plugin->program_destroy(program);
    rig_close(&rig);
    ck_assert_int_eq(stand_in.live_objects, 0);
}

TEST(translates_the_failures_of_the_driver)
{
    test_rig rig = rig_open(tornado_device_find("ptx"));
    tornado_pl_buffer *buffer;
    ck_assert_int_eq(rig.plugin->buffer_alloc(rig.device, UINT64_C(1) << 40, 0, &buffer, rig_error()),
                     TORNADO_PL_OUT_OF_MEMORY);

    tornado_pl_source source = rig_source(&rig, "nonsense");
    tornado_pl_program *program;
    source.format = TORNADO_PL_PTX;
    ck_assert_int_eq(rig.plugin->program_create(rig.device, &source, &program, rig_error()),
                     TORNADO_PL_COMPILE_FAILED);
    assert_contains(rig_error()->message, "line 1: not PTX");

    const CUresult lasting[] = {CUDA_ERROR_MISALIGNED_ADDRESS, (CUresult)DRIVER_MPS_CLIENT_TERMINATED};
    for (int i = 0; i < COUNT_OF(lasting); i++) {
        stand_in.next_wait_result = lasting[i];
        ck_assert_int_eq(rig.plugin->queue_finish(rig.queue, rig_error()), TORNADO_PL_DEVICE_LOST);
    }
    rig_close(&rig);
    ck_assert_int_eq(stand_in.live_objects, 0);
}

TEST(nvml_declarations_match_the_toolkit)
{
#ifdef NVML_API_VERSION
    NVML_FUNCTIONS(SAME_TYPE)
    NVML_FUNCTIONS(SAME_NAME)
    ck_assert_int_eq(NVML_SUCCESS, 0);
#else
    SKIP("the toolkit has no nvml.h");
#endif
}

TEST_LOOP(reads_power_or_says_that_it_cannot, 3)
{
    nvml_stand_in.init_result = _i == 1;
    nvml_stand_in.power_result = _i == 2;
    test_rig rig = rig_open(tornado_device_find("ptx"));
    ck_assert_ptr_null(rig.plugin->extension("no such extension"));
    const tornado_pl_power *power = rig.plugin->extension(TORNADO_PL_POWER);
    ck_assert_int_eq(nvml_stand_in.users, 0);
    for (int round = 0; round < 2; round++) {
        uint32_t milliwatts = 0;
        ck_assert_int_eq(power->read(rig.device, &milliwatts, rig_error()),
                         _i ? TORNADO_PL_UNAVAILABLE : TORNADO_PL_OK);
        ck_assert_uint_eq(milliwatts, _i ? 0 : STAND_IN_MILLIWATTS);
    }
    rig_close(&rig);
    ck_assert_int_eq(nvml_stand_in.users, 0);
}
