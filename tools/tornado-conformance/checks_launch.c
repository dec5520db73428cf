/* Launches. They come after the checks of failures, and so also show that those left the device usable. */
#include <float.h>
#include <math.h>
#include <pthread.h>
#include <sys/param.h>

#include "tools/tornado-conformance/check.h"

CHECK(runs_commands_in_order)
{
    test_kernel scale = kernel_named(s, "scale");
    int first = 1, second = 5, results[2];
    tornado_pl_buffer *buffer = new_buffer(s, NULL, sizeof first);
    MUST(s, write, s->queue, buffer, 0, &first, sizeof first);
    launch_row(s, scale, 1, START_OF(buffer), SCALAR(int, 2), SCALAR(int, 3));
    launch_row(s, scale, 1, START_OF(buffer), SCALAR(int, 10), SCALAR(int, 4));
    MUST(s, read, s->queue, &results[0], buffer, 0, sizeof first);
    MUST(s, write, s->queue, buffer, 0, &second, sizeof second);
    launch_row(s, scale, 1, START_OF(buffer), SCALAR(int, -1), SCALAR(int, 0));
    read_buffer(s, &results[1], buffer, sizeof second);
    REQUIRE(results[0] == 54 && results[1] == -5, "the results are %d and %d, not 54 and -5", results[0],
            results[1]);
}

CHECK(reads_arguments_before_launch_returns)
{
    test_kernel scale = kernel_named(s, "scale");
    int data = 2, factor = 3;
    tornado_pl_buffer *buffer = new_buffer(s, &data, sizeof data);
    tornado_pl_argument by_address = {.value = &factor, .bytes = sizeof factor};
    launch_row(s, scale, 1, START_OF(buffer), by_address, by_address);
    factor = 0;
    read_buffer(s, &data, buffer, sizeof data);
    REQUIRE(data == 9, "the result is %d, not 9", data);
}

CHECK(runs_each_item_of_a_grid_once)
{
    enum {
        X = 14,
        Y = 15,
        Z = 6,
    };
    const uint32_t items[] = {X, Y, Z}, local[] = {2, 5, 3};
    test_kernel locate = kernel_named(s, "locate");
    int data[Z][Y][X] = {0};
    tornado_pl_buffer *buffer = new_buffer(s, data, sizeof data);
    const tornado_pl_argument arguments[] = {START_OF(buffer), SCALAR(int, 100), SCALAR(int, 10000)};
    tornado_pl_launch launch = {
        .size = sizeof launch, .argument_count = COUNT_OF(arguments), .arguments = arguments};
    bool has_groups = locate.max_group_items >= local[0] * local[1] * local[2];
    for (int axis = 0; axis < 3; axis++) {
        launch.local_size[axis] = has_groups && local[axis] <= s->info.max_local_size[axis] ? local[axis] : 1;
        launch.groups[axis] = items[axis] / launch.local_size[axis];
        if (launch.groups[axis] > locate.max_groups[axis])
            skip("the device has no grid of %d by %d by %d", X, Y, Z);
    }
    MUST(s, launch, s->queue, locate.handle, &launch);
    read_buffer(s, data, buffer, sizeof data);
    for (int z = 0; z < Z; z++)
        for (int y = 0; y < Y; y++)
            for (int x = 0; x < X; x++)
                REQUIRE(data[z][y][x] == x + 100 * y + 10000 * z, "item (%d, %d, %d) left %d, not %d", x, y,
                        z, data[z][y][x], x + 100 * y + 10000 * z);
}

CHECK(aligns_buffers)
{
    test_kernel address = kernel_named(s, "address");
    for (int i = 0; i < MAX_BUFFERS; i++) {
        int remainder = -1;
        tornado_pl_buffer *buffer = new_buffer(s, &remainder, sizeof remainder);
        launch_row(s, address, 1, START_OF(buffer), SCALAR(int, 0), SCALAR(int, 0));
        read_buffer(s, &remainder, buffer, sizeof remainder);
        REQUIRE(remainder == 0, "a buffer's address is %d modulo 128", remainder);
    }
}

CHECK(passes_a_place_inside_a_buffer)
{
    test_kernel scale = kernel_named(s, "scale");
    uint64_t offset = MAX(s->info.argument_alignment, sizeof(int));
    int first = 1, inner = 5;
    tornado_pl_buffer *buffer = new_buffer(s, NULL, offset + sizeof inner);
    MUST(s, write, s->queue, buffer, 0, &first, sizeof first);
    MUST(s, write, s->queue, buffer, offset, &inner, sizeof inner);
    launch_row(s, scale, 1, (tornado_pl_argument){.buffer = buffer, .offset = offset}, SCALAR(int, 3),
               SCALAR(int, 1));
    MUST(s, read, s->queue, &inner, buffer, offset, sizeof inner);
    read_buffer(s, &first, buffer, sizeof first);
    REQUIRE(first == 1 && inner == 16, "the buffer holds %d at its start and %d at the offset, not 1 and 16",
            first, inner);
}

CHECK(strict_math_is_exact)
{
    enum {
        COUNT = 500
    };
    static const char *const names[] = {"v * x + y", "v / x", "sqrt(v)", "v * 0.5f"};
    const float x = 1.0000001F * 3, y = -3;
    if (!(s->info.features & TORNADO_PL_EXACT_FP32))
        skip("the device doesn't claim TORNADO_PL_EXACT_FP32");
    kernel_named(s, "arithmetic"); /* skips before there is a program to leak */
    tornado_pl_source source = test_source(s);
    source.strict_math = true;
    tornado_pl_program *program = build_program(s, &source);

    float in[COUNT][4] = {{FLT_MIN}, {FLT_TRUE_MIN * 6}, {INFINITY}}, out[COUNT][4];
    for (int i = 3; i < COUNT; i++)
        in[i][0] = 1 + (float)i / 4099;
    tornado_pl_buffer *buffer = new_buffer(s, in, sizeof in);
    int count = launch_row(s, kernel_in(s, program, "arithmetic"), COUNT, START_OF(buffer), SCALAR(float, x),
                           SCALAR(float, y));
    read_buffer(s, out, buffer, sizeof out);
    for (int i = 0; i < count; i++) {
        float v = in[i][0];
        volatile float product = v * x;
        const float expected[] = {product + y, v / x, sqrtf(v), v * 0.5F};
        for (int j = 0; j < 4; j++)
            REQUIRE(out[i][j] == expected[j], "for v = %a, %s is %a, not %a", v, names[j], out[i][j],
                    expected[j]);
    }
    s->plugin->program_destroy(program);
}

enum {
    THREADS = 4,
    ROUNDS = 200,
    ITEMS = 777,
};

typedef struct worker {
    pthread_t thread;
    subject subject;
    int addend;
} worker;

static void *add_repeatedly(void *argument)
{
    worker *w = argument;
    subject *s = &w->subject;
    MUST(s, queue_create, s->device, &s->queue);
    test_kernel scale = kernel_named(s, "scale");
    int data[ITEMS] = {0}, count = 0;
    tornado_pl_buffer *buffer = new_buffer(s, data, sizeof data);
    for (int round = 0; round < ROUNDS; round++)
        count = launch_row(s, scale, ITEMS, START_OF(buffer), SCALAR(int, 1), SCALAR(int, w->addend));
    read_buffer(s, data, buffer, sizeof data);
    for (int i = 0; i < count; i++)
        REQUIRE(data[i] == ROUNDS * w->addend, "a thread's sum is %d, not %d", data[i], ROUNDS * w->addend);
    free_buffers(s);
    s->plugin->queue_destroy(s->queue);
    return NULL;
}

CHECK(lets_threads_share_a_kernel)
{
    test_program(s);
    worker workers[THREADS];
    for (int t = 0; t < THREADS; t++) {
        workers[t] = (worker){.subject = *s, .addend = t + 1};
        REQUIRE(pthread_create(&workers[t].thread, NULL, add_repeatedly, &workers[t]) == 0,
                "a thread can't be started");
    }
    for (int t = 0; t < THREADS; t++)
        pthread_join(workers[t].thread, NULL);
}
