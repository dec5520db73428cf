/* The contract in <tornado/plugin.h>, on every device of every plugin that is present. */
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/plugins/rig.h"

/* Every kernel is KERNEL(name, T) with the parameters (T *data, T x, T y). */
static const char host_prelude[] =
    "typedef unsigned long word;\n"
    "#define KERNEL(name, T) static void name##_(T *, T, T, const word *, const word *); \\\n"
    "  void name(void *const *a, const word *id, const word *size, void *local) \\\n"
    "  { name##_(*(T **)a[0], *(T *)a[1], *(T *)a[2], id, size); } \\\n"
    "  static void name##_(T *data, T x, T y, const word *id, const word *size)\n"
    "#define ID(axis, letter) id[axis]\n"
    "#define SIZE(axis, letter) size[axis]\n"
    "#define sqrt __builtin_sqrtf\n";
static const char opencl_prelude[] = "#define KERNEL(name, T) kernel void name(global T *data, T x, T y)\n"
                                     "#define ID(axis, letter) get_global_id(axis)\n"
                                     "#define SIZE(axis, letter) get_global_size(axis)\n";
static const char cuda_prelude[] =
    "#define KERNEL(name, T) extern \"C\" __global__ void name(T *data, T x, T y)\n"
    "#define ID(axis, letter) (blockIdx.letter * blockDim.letter + threadIdx.letter)\n"
    "#define SIZE(axis, letter) (gridDim.letter * blockDim.letter)\n"
    "#define sqrt sqrtf\n";
static const char kernels[] = "#define I ((ID(2, z) * SIZE(1, y) + ID(1, y)) * SIZE(0, x) + ID(0, x))\n"
                              "KERNEL(scale, int) { data[I] = data[I] * x + y; }\n"
                              "KERNEL(locate, int) { data[I] += ID(0, x) + x * ID(1, y) + y * ID(2, z); }\n"
                              "KERNEL(arithmetic, float) {\n"
                              "  float v = data[4 * I];\n"
                              "  data[4 * I] = v * x + y; data[4 * I + 1] = v / x; data[4 * I + 2] = "
                              "sqrt(v); data[4 * I + 3] = v * 0.5f;\n"
                              "}\n"
                              "KERNEL(address, int) { data[0] = (int)((unsigned long)data % 128); }\n";

static test_rig rigs[64];
static tornado_pl_program *programs[COUNT_OF(rigs)];
static int rig_count;

/* A test whose body runs for each device, as `rig`. */
#define DEVICE_TEST(name)                                                                                    \
    static void name##_on(const test_rig *rig);                                                              \
    TEST(name)                                                                                               \
    {                                                                                                        \
        open_devices();                                                                                      \
        for (int i = 0; i < rig_count; i++)                                                                  \
            name##_on(&rigs[i]);                                                                             \
    }                                                                                                        \
    static void name##_on(const test_rig *rig)

static tornado_pl_program *compile_kernels(const test_rig *rig, bool strict_math)
{
    uint32_t format = rig_source(rig, "").format;
    char text[4096];
    snprintf(text, sizeof text, "%s%s",
             format == TORNADO_PL_HOST_C   ? host_prelude
             : format == TORNADO_PL_CUDA_C ? cuda_prelude
                                           : opencl_prelude,
             kernels);
    tornado_pl_source source = rig_source(rig, text);
    source.strict_math = strict_math;
    tornado_pl_program *program;
    MUST(rig, program_create, rig->device, &source, &program);
    return program;
}

static tornado_pl_kernel *kernel_named(const test_rig *rig, const char *name)
{
    return rig_kernel(rig, programs[rig - rigs], name);
}

static void open_devices(void)
{
    if (rig_count)
        return;
    for (size_t backend = 0; backend < tornado_backend_count(); backend++)
        for (size_t i = 0; i < tornado_device_count(backend) && rig_count < COUNT_OF(rigs); i++) {
            rigs[rig_count] = rig_open(tornado_device_get(backend, i));
            programs[rig_count] = compile_kernels(&rigs[rig_count], false);
            rig_count++;
        }
}

SUITE_SETUP(note_absent_back_ends)
{
    suite_share_process();
    const tornado_absent_backend *absent;
    for (size_t i = 0; (absent = tornado_backend_absent(i)); i++)
        suite_note_skip(absent->name, absent->reason);
    if (!tornado_backend_count())
        suite_skip("no device");
}

DEVICE_TEST(describes_itself)
{
    const tornado_pl_device_info *info = rig->info;
    ck_assert(info->name[0] && info->platform[0] && info->driver_version[0]);
    ck_assert(info->compute_units && info->max_group_items && info->local_memory_bytes);
    ck_assert(info->max_buffer_bytes && info->max_buffer_bytes <= info->global_memory_bytes);
    for (int axis = 0; axis < 3; axis++)
        ck_assert(info->max_groups[axis] && info->max_local_size[axis]);
}

DEVICE_TEST(fills_only_as_much_info_as_an_older_core_has)
{
    const tornado_device *device = tornado_device_find(rig->id);
    tornado_pl_device_info info = {.size = offsetof(tornado_pl_device_info, compute_units),
                                   .compute_units = 12345};
    MUST(rig, device_info, device->backend, device->plugin_index, &info);
    ck_assert_str_eq(info.name, rig->info->name);
    ck_assert_uint_eq(info.size, offsetof(tornado_pl_device_info, compute_units));
    ck_assert_uint_eq(info.compute_units, 12345);
}

DEVICE_TEST(moves_bytes_at_any_offset_in_order)
{
    char text[] = "................";
    tornado_pl_buffer *buffer = rig_buffer(rig, text, sizeof text);
    MUST(rig, write, rig->queue, buffer, 3, "abcde", 5);
    MUST(rig, write, rig->queue, buffer, 5, "X", 1);
    MUST(rig, write, rig->queue, buffer, 1, "", 0);
    MUST(rig, read, rig->queue, text + 1, buffer, 2, 7);
    MUST(rig, queue_finish, rig->queue);
    ck_assert_str_eq(text, "..abXde.........");

    if (rig->plugin->fill && rig->plugin->copy) {
        tornado_pl_buffer *other = rig_buffer(rig, text, sizeof text);
        MUST(rig, fill, rig->queue, other, 1, '#', 3);
        MUST(rig, copy, rig->queue, buffer, 9, other, 2, 4);
        MUST(rig, copy, rig->queue, buffer, 0, buffer, 11, 2);
        rig_read(rig, text, buffer, sizeof text);
        ck_assert_str_eq(text, "Xd.abXde.##Xd...");
        rig->plugin->buffer_free(rig->device, other);
    }
    rig->plugin->buffer_free(rig->device, buffer);
}

DEVICE_TEST(runs_each_item_of_a_grid_once)
{
    enum {
        X = 14,
        Y = 15,
        Z = 6
    };
    int data[Z][Y][X] = {0}, y_weight = 100, z_weight = 10000;
    tornado_pl_buffer *buffer = rig_buffer(rig, data, sizeof data);
    tornado_pl_argument arguments[] = {{.buffer = buffer}, SCALAR(y_weight), SCALAR(z_weight)};
    tornado_pl_launch launch = LAUNCH(1, arguments);
    const uint32_t items[] = {X, Y, Z}, local[] = {2, 5, 3};
    for (int axis = 0; axis < 3; axis++) {
        launch.local_size[axis] = rig->info->formats & TORNADO_PL_HOST_C ? 1 : local[axis];
        launch.groups[axis] = items[axis] / launch.local_size[axis];
    }
    MUST(rig, launch, rig->queue, kernel_named(rig, "locate"), &launch);
    y_weight = z_weight = 0; /* arguments have been read by now */
    rig_read(rig, data, buffer, sizeof data);
    for (int z = 0; z < Z; z++)
        for (int y = 0; y < Y; y++)
            for (int x = 0; x < X; x++)
                ck_assert_int_eq(data[z][y][x], x + 100 * y + 10000 * z);
    rig->plugin->buffer_free(rig->device, buffer);
}

DEVICE_TEST(passes_aligned_buffers_and_places_in_them)
{
    enum {
        PLACE = 1024
    };
    int data[PLACE + 2] = {[0] = -1, [PLACE] = 5, 6}, times = 3, plus = 1;
    tornado_pl_buffer *buffer = rig_buffer(rig, data, sizeof data);
    tornado_pl_argument arguments[] = {{.buffer = buffer}, SCALAR(times), SCALAR(plus)};
    MUST(rig, launch, rig->queue, kernel_named(rig, "address"), &LAUNCH(1, arguments));
    arguments[0].offset = PLACE * sizeof(int);
    MUST(rig, launch, rig->queue, kernel_named(rig, "scale"), &LAUNCH(2, arguments));
    rig_read(rig, data, buffer, sizeof data);
    ck_assert_int_eq(data[0], 0);
    ck_assert_int_eq(data[PLACE], 16);
    ck_assert_int_eq(data[PLACE + 1], 19);
    rig->plugin->buffer_free(rig->device, buffer);
}

DEVICE_TEST(strict_math_is_exact)
{
    if (!(rig->info->features & TORNADO_PL_EXACT_FP32))
        SKIP(rig->id);
    enum {
        COUNT = 500
    };
    float in[COUNT][4] = {{FLT_MIN}, {FLT_TRUE_MIN * 6}, {INFINITY}}, out[COUNT][4], x = 1.0000001F * 3,
          y = -3;
    for (int i = 3; i < COUNT; i++)
        in[i][0] = 1 + (float)i / 4099;
    tornado_pl_program *program = compile_kernels(rig, true);
    tornado_pl_buffer *buffer = rig_buffer(rig, in, sizeof in);
    tornado_pl_argument arguments[] = {{.buffer = buffer}, SCALAR(x), SCALAR(y)};
    MUST(rig, launch, rig->queue, rig_kernel(rig, program, "arithmetic"), &LAUNCH(COUNT, arguments));
    rig_read(rig, out, buffer, sizeof out);
    for (int i = 0; i < COUNT; i++) {
        volatile float product = in[i][0] * x;
        float expected[] = {product + y, in[i][0] / x, sqrtf(in[i][0]), in[i][0] * 0.5F};
        for (int j = 0; j < 4; j++)
            ck_assert_msg(out[i][j] == expected[j], "%s: result %d of %a is %a, not %a", rig->id, j, in[i][0],
                          out[i][j], expected[j]);
    }
    rig->plugin->buffer_free(rig->device, buffer);
    rig->plugin->program_destroy(program);
}

DEVICE_TEST(explains_each_failure_and_stays_usable)
{
    const tornado_plugin *plugin = rig->plugin;
    tornado_pl_program *program;
    tornado_pl_source source = rig_source(rig, "#ifdef FLAG\n#error the flag arrived\n#endif\n");
    source.flags = " -DFLAG ";
    ck_assert_int_eq(plugin->program_create(rig->device, &source, &program, rig_error()),
                     TORNADO_PL_COMPILE_FAILED);
    assert_contains(rig_error()->message, "the flag arrived");

    source.flags = "-cl-fast-relaxed-math";
    ck_assert_int_eq(plugin->program_create(rig->device, &source, &program, rig_error()), TORNADO_PL_FAILED);
    assert_contains(rig_error()->message, "would change results");

    source.flags = NULL;
    source.format = TORNADO_PL_BINARY;
    ck_assert_int_ne(plugin->program_create(rig->device, &source, &program, rig_error()), TORNADO_PL_OK);
    source.format = 1U << 30;
    ck_assert_int_eq(plugin->program_create(rig->device, &source, &program, rig_error()), TORNADO_PL_FAILED);

    tornado_pl_kernel *kernel;
    char brief[8];
    ck_assert_int_ne(plugin->kernel_get(programs[rig - rigs], "absent", &kernel, rig_error()), TORNADO_PL_OK);
    assert_contains(rig_error()->message, "\"absent\"");
    plugin->kernel_get(programs[rig - rigs], "absent", &kernel, &(tornado_pl_error){brief, sizeof brief});
    ck_assert_uint_eq(strlen(brief), sizeof brief - 1);

    tornado_pl_buffer *buffer;
    ck_assert_int_eq(plugin->buffer_alloc(rig->device, UINT64_C(1) << 60, 0, &buffer, rig_error()),
                     TORNADO_PL_OUT_OF_MEMORY);
    runs_each_item_of_a_grid_once_on(rig);
}

DEVICE_TEST(gives_the_time_between_events)
{
    if (!rig->plugin->event_record)
        return;
    enum {
        COUNT = 1 << 16
    };
    int times = 1, plus = 1;
    tornado_pl_buffer *buffer = rig_buffer(rig, NULL, COUNT * sizeof(int));
    tornado_pl_argument arguments[] = {{.buffer = buffer}, SCALAR(times), SCALAR(plus)};
    tornado_pl_event *start, *end;
    MUST(rig, event_record, rig->queue, &start);
    MUST(rig, launch, rig->queue, kernel_named(rig, "scale"), &LAUNCH(COUNT, arguments));
    MUST(rig, event_record, rig->queue, &end);
    MUST(rig, queue_finish, rig->queue);
    uint64_t nanoseconds = 0;
    MUST(rig, event_elapsed, start, end, &nanoseconds);
    ck_assert_msg(nanoseconds > 0, "%s: no time passed", rig->id);
    rig->plugin->event_destroy(start);
    rig->plugin->event_destroy(end);
    rig->plugin->buffer_free(rig->device, buffer);
}

DEVICE_TEST(works_in_place_in_host_memory)
{
    if (!rig->plugin->buffer_import)
        return;
    int data[] = {1, 2, 3, 4}, times = 10, plus = 0;
    tornado_pl_buffer *buffer;
    MUST(rig, buffer_import, rig->device, data + 1, 2 * sizeof(int), &buffer);
    tornado_pl_argument arguments[] = {{.buffer = buffer}, SCALAR(times), SCALAR(plus)};
    MUST(rig, launch, rig->queue, kernel_named(rig, "scale"), &LAUNCH(2, arguments));
    ck_assert(data[0] == 1 && data[1] == 20 && data[2] == 30 && data[3] == 4);
    rig->plugin->buffer_free(rig->device, buffer);
}

enum {
    THREADS = 4,
    ROUNDS = 200,
    ITEMS = 777,
};

typedef struct thread_work {
    test_rig rig;
    tornado_pl_program *program;
    int plus;
    int data[ITEMS];
} thread_work;

static void *add_repeatedly(void *argument)
{
    thread_work *work = argument;
    test_rig *rig = &work->rig;
    MUST(rig, queue_create, rig->device, &rig->queue);
    int times = 1;
    tornado_pl_buffer *buffer = rig_buffer(rig, work->data, sizeof work->data);
    tornado_pl_argument arguments[] = {{.buffer = buffer}, SCALAR(times), SCALAR(work->plus)};
    tornado_pl_kernel *kernel = rig_kernel(rig, work->program, "scale");
    for (int round = 0; round < ROUNDS; round++)
        MUST(rig, launch, rig->queue, kernel, &LAUNCH(ITEMS, arguments));
    rig_read(rig, work->data, buffer, sizeof work->data);
    rig->plugin->buffer_free(rig->device, buffer);
    rig->plugin->queue_destroy(rig->queue);
    return NULL;
}

DEVICE_TEST(threads_share_a_kernel)
{
    thread_work work[THREADS];
    pthread_t threads[THREADS];
    for (int t = 0; t < THREADS; t++) {
        work[t] = (thread_work){.rig = *rig, .program = programs[rig - rigs], .plus = t + 1};
        ck_assert_int_eq(pthread_create(&threads[t], NULL, add_repeatedly, &work[t]), 0);
    }
    for (int t = 0; t < THREADS; t++) {
        pthread_join(threads[t], NULL);
        for (int i = 0; i < ITEMS; i++)
            ck_assert_int_eq(work[t].data[i], ROUNDS * (t + 1));
    }
}

TEST(closes_and_opens_again)
{
    open_devices();
    for (int i = 0; i < rig_count; i++) {
        rigs[i].plugin->program_destroy(programs[i]);
        rig_close(&rigs[i]);

        tornado_pl_backend *backend;
        uint32_t count = 0;
        MUST(&rigs[i], open, &backend, &count);
        ck_assert_uint_gt(count, 0);
        rigs[i].plugin->close(backend);
    }
    rig_count = 0;
}
