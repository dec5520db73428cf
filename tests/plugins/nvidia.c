/* What only NVIDIA's real drivers can show. Each test has a process of its own, and is a skip with no GPU. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

#include "plugins/ptx/cuda_api.h"
#include "tests/plugins/rig.h"

static const char *const back_ends[] = {"ptx", "opencl"};

#define RIG_OF(back_end)                                                                                     \
    ({                                                                                                       \
        const tornado_device *found = tornado_device_find(back_end);                                         \
        if (!found || !strstr(found->info.platform, "NVIDIA"))                                               \
            SKIP("there is no NVIDIA GPU");                                                                  \
        rig_open(found);                                                                                     \
    })

/* Calls the driver as the host program would. */
#define DRIVER(name, types, ...)                                                                             \
    ((unsigned(*) types)dlsym(dlopen("libcuda.so.1", RTLD_LAZY), #name))(__VA_ARGS__)

static tornado_pl_program *poke_program(const test_rig *rig)
{
    return rig_compile(rig, rig->info->formats & TORNADO_PL_CUDA_C
                                ? "extern \"C\" __global__ void poke(char *a, long long i) { a[i] = 'x'; }"
                                : "__kernel void poke(__global char *a, long i) { a[i] = 'x'; }");
}

static tornado_pl_status poke(const test_rig *rig, tornado_pl_program *program, tornado_pl_buffer *buffer,
                              int64_t index)
{
    tornado_pl_argument arguments[] = {{.buffer = buffer}, SCALAR(index)};
    char first;
    return rig->plugin->launch(rig->queue, rig_kernel(rig, program, "poke"), &LAUNCH(1, arguments), rig_error())
        ?: rig->plugin->read(rig->queue, &first, buffer, 0, 1, rig_error())
        ?: rig->plugin->queue_finish(rig->queue, rig_error());
}

static void *work_from_start_to_end(void *argument)
{
    const test_rig *rig = argument;
    tornado_pl_program *program = poke_program(rig);
    tornado_pl_buffer *buffer = rig_buffer(rig, "abc", 4);
    ck_assert_msg(poke(rig, program, buffer, 1) == TORNADO_PL_OK, "%s", rig_error()->message);
    char text[4];
    rig_read(rig, text, buffer, sizeof text);
    ck_assert_str_eq(text, "axc");
    rig->plugin->buffer_free(rig->device, buffer);
    rig->plugin->program_destroy(program);
    return NULL;
}

TEST(spoils_no_capture_of_another_thread)
{
    test_rig rig = RIG_OF("ptx");
    cuda_context context;
    cuda_stream stream;
    cuda_graph graph;
    ck_assert_int_eq(DRIVER(cuDevicePrimaryCtxRetain, (cuda_context *, int), &context, 0), 0);
    ck_assert_int_eq(DRIVER(cuCtxSetCurrent, (cuda_context), context), 0);
    ck_assert_int_eq(DRIVER(cuStreamCreate, (cuda_stream *, unsigned), &stream, STREAM_NON_BLOCKING), 0);
    ck_assert_int_eq(DRIVER(cuStreamBeginCapture_v2, (cuda_stream, unsigned), stream, 0), 0);
    pthread_t thread;
    ck_assert_int_eq(pthread_create(&thread, NULL, work_from_start_to_end, &rig), 0);
    pthread_join(thread, NULL);
    ck_assert_int_eq(DRIVER(cuStreamEndCapture, (cuda_stream, cuda_graph *), stream, &graph), 0);
    rig_close(&rig);
}

/* The second time, the program goes on to use the context. */
TEST_LOOP(survives_a_reset_of_the_context, 2)
{
    test_rig rig = RIG_OF("ptx");
    tornado_pl_program *program = poke_program(&rig);
    tornado_pl_buffer *buffer = rig_buffer(&rig, "abc", 4);
    ck_assert_int_eq(DRIVER(cuDevicePrimaryCtxReset_v2, (int), 0), 0);
    if (_i)
        ck_assert_int_eq(DRIVER(cuDevicePrimaryCtxRetain, (cuda_context *, int), &(cuda_context){NULL}, 0),
                         0);
    ck_assert_int_eq(rig.plugin->queue_finish(rig.queue, rig_error()), TORNADO_PL_DEVICE_LOST);
    assert_contains(rig_error()->message, "cudaDeviceReset");
    rig.plugin->buffer_free(rig.device, buffer);
    rig.plugin->program_destroy(program);
    rig_close(&rig);
}

TEST_LOOP(a_stray_write_loses_the_device, COUNT_OF(back_ends))
{
    test_rig rig = RIG_OF(back_ends[_i]);
    tornado_pl_program *program = poke_program(&rig);
    tornado_pl_buffer *buffer = rig_buffer(&rig, "abc", 4);
    ck_assert_msg(poke(&rig, program, buffer, INT64_C(1) << 44) == TORNADO_PL_DEVICE_LOST, "%s",
                  rig_error()->message);
    rig.plugin->buffer_free(rig.device, buffer);
    rig.plugin->program_destroy(program);
    rig_close(&rig);
}

TEST_LOOP(runs_out_of_memory_when_allocating_and_goes_on, COUNT_OF(back_ends))
{
    enum {
        PARTS = 8
    };
    if (!getenv("TORNADO_TEST_FILL_GPU"))
        SKIP("it would starve the GPU's other users; set TORNADO_TEST_FILL_GPU");
    test_rig rig = RIG_OF(back_ends[_i]);
    tornado_pl_buffer *buffers[PARTS + 1];
    tornado_pl_status status = TORNADO_PL_OK;
    int count = 0;
    for (; count <= PARTS && status == TORNADO_PL_OK; count += status == TORNADO_PL_OK)
        status = rig.plugin->buffer_alloc(rig.device, rig.info->global_memory_bytes / PARTS, 0,
                                          &buffers[count], rig_error());
    ck_assert_int_eq(status, TORNADO_PL_OUT_OF_MEMORY);
    while (count--)
        rig.plugin->buffer_free(rig.device, buffers[count]);
    work_from_start_to_end(&rig);
    rig_close(&rig);
}
