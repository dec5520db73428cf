/* The optional slots and the extensions, in the order of the table. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "tools/tornado-conformance/check.h"

CHECK(has_whole_sets_of_optional_slots)
{
    const tornado_plugin *p = s->plugin;
    REQUIRE(!p->event_record == !p->event_elapsed && !p->event_record == !p->event_destroy,
            "the table has only some of the three event slots");
    REQUIRE(!p->kernel_info == !p->kernel_parameter,
            "the table has only one of kernel_info and kernel_parameter");
    REQUIRE(!p->compiler_identity == !p->program_save,
            "the table has only one of compiler_identity and program_save");
    REQUIRE(!p->replay == !p->recording_create && !p->replay == !p->recording_destroy &&
                !p->replay == !p->recording_set,
            "the table has only some of the four slots for recordings");
    REQUIRE(!p->host_pin == !p->host_unpin, "the table has only one of host_pin and host_unpin");
    REQUIRE(p->buffer_import || !(s->info.features & TORNADO_PL_HOST_MEMORY),
            "the device claims TORNADO_PL_HOST_MEMORY, but there is no buffer_import");
}

static uint64_t now_ns(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * UINT64_C(1000000000) + time.tv_nsec;
}

CHECK(gives_the_time_between_events)
{
    enum {
        COUNT = 1 << 16
    };
    NEEDS(s, event_record);
    NEEDS(s, event_elapsed);
    NEEDS(s, event_destroy);
    test_kernel scale = kernel_named(s, "scale");
    tornado_pl_buffer *buffer = new_buffer(s, NULL, COUNT * sizeof(int));
    tornado_pl_event *start, *end;
    uint64_t began_ns = now_ns(), device_ns = 0;
    MUST(s, event_record, s->queue, &start);
    launch_row(s, scale, COUNT, START_OF(buffer), SCALAR(int, 1), SCALAR(int, 0));
    MUST(s, event_record, s->queue, &end);
    MUST(s, queue_finish, s->queue);
    uint64_t host_ns = now_ns() - began_ns;
    MUST(s, event_elapsed, start, end, &device_ns);
    /* However busy the machine, the host's interval holds the device's. The factor allows for coarse clocks.
     */
    REQUIRE(device_ns > 0 && device_ns <= 2 * host_ns,
            "the events are %" PRIu64 " ns apart, within %" PRIu64 " ns on the host", device_ns, host_ns);
    s->plugin->event_destroy(start);
    s->plugin->event_destroy(end);
}

CHECK(copies_bytes)
{
    NEEDS(s, copy);
    tornado_pl_buffer *to = new_buffer(s, "..........", 10), *from = new_buffer(s, "abcdefgh", 8);
    MUST(s, copy, s->queue, to, 5, from, 2, 3);
    MUST(s, copy, s->queue, to, 1, to, 6, 2);
    MUST(s, copy, s->queue, to, 0, from, 0, 0);
    require_text(s, to, ".de..cde..");
}

CHECK(fills_bytes)
{
    NEEDS(s, fill);
    tornado_pl_buffer *buffer = new_buffer(s, "..........", 10);
    MUST(s, fill, s->queue, buffer, 1, '#', 7);
    MUST(s, fill, s->queue, buffer, 3, '+', 2);
    MUST(s, fill, s->queue, buffer, 0, '!', 0);
    require_text(s, buffer, ".##++###..");
}

CHECK(works_in_place_in_host_memory)
{
    NEEDS(s, buffer_import);
    if (!(s->info.features & TORNADO_PL_HOST_MEMORY))
        skip("the device doesn't claim TORNADO_PL_HOST_MEMORY");
    test_kernel scale = kernel_named(s, "scale");
    int data[] = {1, 2, 3};
    tornado_pl_buffer *buffer;
    MUST(s, buffer_import, s->device, &data[1], sizeof *data, &buffer);
    launch_row(s, scale, 1, START_OF(buffer), SCALAR(int, 10), SCALAR(int, 0));
    REQUIRE(data[0] == 1 && data[1] == 20 && data[2] == 3,
            "when launch returns, the memory holds %d, %d, %d, not 1, 20, 3", data[0], data[1], data[2]);
    s->plugin->buffer_free(s->device, buffer);
}

CHECK(has_no_unknown_extension)
{
    NEEDS(s, extension);
    REQUIRE(!s->plugin->extension("no such extension"), "extension gives a table for any name");
}

CHECK(reads_the_power)
{
    NEEDS(s, extension);
    const tornado_pl_power *power = s->plugin->extension(TORNADO_PL_POWER);
    if (!power)
        skip("there is no \"%s\" extension", TORNADO_PL_POWER);
    REQUIRE(power->size >= offsetof(tornado_pl_power, read) + sizeof power->read && power->read,
            "the extension has no read");
    uint32_t milliwatts = 0;
    tornado_pl_status status = power->read(s->device, &milliwatts, fresh_error());
    if (status == TORNADO_PL_UNAVAILABLE)
        skip("the device won't tell: %s", said());
    require_status(status, TORNADO_PL_OK, "the extension's read");
    REQUIRE(milliwatts, "the device draws no power");
}

CHECK(describes_a_kernels_parameters)
{
    NEEDS(s, kernel_info);
    NEEDS(s, kernel_parameter);
    tornado_pl_kernel *scale = kernel_named(s, "scale").handle;
    tornado_pl_kernel_info info = {.size = sizeof info};
    tornado_pl_status status = CALL(s, kernel_info, s->program, scale, &info);
    if (status == TORNADO_PL_UNAVAILABLE)
        skip("the driver won't tell");
    require_status(status, TORNADO_PL_OK, "kernel_info");
    REQUIRE(info.parameter_count == 3, "scale has %u parameters, not 3", info.parameter_count);
    for (uint32_t i = 0; i < info.parameter_count; i++) {
        tornado_pl_parameter p = {.size = sizeof p};
        MUST(s, kernel_parameter, s->program, scale, i, &p);
        bool fits =
            i ? p.kind == TORNADO_PL_SCALAR || p.kind == TORNADO_PL_INTEGER : p.kind == TORNADO_PL_BUFFER;
        REQUIRE(fits || p.kind == TORNADO_PL_UNKNOWN, "parameter %u of scale is of the kind %u", i, p.kind);
        REQUIRE(!p.bytes || p.bytes == (i ? sizeof(int) : sizeof(uint64_t)),
                "parameter %u of scale has %u bytes", i, p.bytes);
    }
}

static void note_arguments(void *data, void *queue, void *context, void *const *arguments)
{
    (void)queue, (void)context;
    memcpy(data, arguments, 2 * sizeof *arguments);
}

CHECK(calls_a_native_function)
{
    NEEDS(s, call_native);
    const tornado_pl_argument arguments[] = {START_OF(new_buffer(s, NULL, 1)), SCALAR(int, 1)};
    void *seen[COUNT_OF(arguments)] = {0};
    MUST(s, call_native, s->queue, arguments, COUNT_OF(arguments), note_arguments, seen);
    REQUIRE(seen[0], "the function wasn't called, or got NULL for a buffer");
    REQUIRE(seen[1] == arguments[1].value, "the function didn't get the address of a scalar");
}

static void note_bytes(void *stream, const void *bytes, size_t count)
{
    fwrite(bytes, 1, count, stream);
}

CHECK(takes_back_a_program_that_it_saved)
{
    NEEDS(s, program_save);
    tornado_pl_program *original = test_program(s);
    tornado_pl_source saved = {.size = sizeof saved, .format = TORNADO_PL_BINARY};
    char *bytes;
    FILE *stream = open_memstream(&bytes, &saved.byte_count);
    REQUIRE(stream, "out of memory");
    tornado_pl_status status = CALL(s, program_save, original, &(tornado_pl_sink){note_bytes, stream});
    REQUIRE(fclose(stream) == 0, "out of memory");
    if (status == TORNADO_PL_UNAVAILABLE) {
        free(bytes);
        skip("%s", said());
    }
    require_status(status, TORNADO_PL_OK, "program_save");
    saved.bytes = bytes;
    tornado_pl_program *program = build_program(s, &saved);
    free(bytes);

    int data = 2;
    tornado_pl_buffer *buffer = new_buffer(s, &data, sizeof data);
    launch_row(s, kernel_in(s, program, "scale"), 1, START_OF(buffer), SCALAR(int, 3), SCALAR(int, 1));
    read_buffer(s, &data, buffer, sizeof data);
    REQUIRE(data == 7, "the result is %d, not 7", data);
    s->plugin->program_destroy(program);
}

static void record_scale(subject *s, tornado_pl_recording *recording, uint32_t index,
                         tornado_pl_buffer *buffer, uint64_t groups, int factor)
{
    const tornado_pl_argument arguments[] = {START_OF(buffer), SCALAR(int, factor), SCALAR(int, 1)};
    tornado_pl_launch launch = {sizeof launch, COUNT_OF(arguments), arguments, {groups, 1, 1}, {1, 1, 1}, 0};
    MUST(s, recording_set, recording, index, kernel_named(s, "scale").handle, &launch);
}

CHECK(replays_a_recording_as_it_was_when_queued)
{
    NEEDS(s, replay);
    int data[2] = {0}, other[2] = {0};
    tornado_pl_buffer *first = new_buffer(s, data, sizeof data), *second = new_buffer(s, other, sizeof other);
    tornado_pl_recording *recording;
    tornado_pl_status status = CALL(s, recording_create, s->queue, 2, &recording);
    if (status == TORNADO_PL_UNAVAILABLE)
        skip("%s", said());
    require_status(status, TORNADO_PL_OK, "recording_create");
    record_scale(s, recording, 0, first, 1, 2);
    record_scale(s, recording, 1, first, 1, 10);
    MUST(s, replay, s->queue, recording);
    MUST(s, replay, s->queue, recording);
    record_scale(s, recording, 1, second, 2, 5);
    MUST(s, replay, s->queue, recording);
    read_buffer(s, data, first, sizeof data);
    read_buffer(s, other, second, sizeof other);
    REQUIRE(data[0] == 463 && data[1] == 0 && other[0] == 1 && other[1] == 1,
            "the results are %d, %d, %d and %d, not 463, 0, 1 and 1", data[0], data[1], other[0], other[1]);
    s->plugin->recording_destroy(recording);
}

CHECK(copies_from_in_and_around_pinned_memory)
{
    NEEDS(s, host_pin);
    NEEDS(s, host_unpin);
    char *text = strdup("abcdefghij");
    REQUIRE(text, "out of memory");
    if (CALL(s, host_pin, s->device, text + 2, 5) != TORNADO_PL_OK)
        skip("the driver refuses: %s", said());
    tornado_pl_buffer *buffer = new_buffer(s, "................", 16);
    MUST(s, write, s->queue, buffer, 0, text + 3, 3);
    MUST(s, write, s->queue, buffer, 3, text + 5, 5);
    MUST(s, write, s->queue, buffer, 8, text, 8);
    require_text(s, buffer, "deffghijabcdefgh");
    read_buffer(s, text + 4, buffer, 6);
    REQUIRE(strcmp(text, "abcddeffgh") == 0, "the memory holds \"%s\", not \"abcddeffgh\"", text);
    s->plugin->host_unpin(s->device, text + 2);
    free(text);
}

CHECK(lets_one_queue_follow_another)
{
    enum {
        BYTES = 16 << 20
    };
    NEEDS(s, queue_follow);
    char *content = malloc(BYTES), last = 0;
    REQUIRE(content, "out of memory");
    memset(content, '#', BYTES);
    /* Otherwise the write might be over when it returns. */
    bool is_pinned = s->plugin->host_pin && CALL(s, host_pin, s->device, content, BYTES) == TORNADO_PL_OK;
    tornado_pl_buffer *buffer = new_buffer(s, NULL, BYTES);
    tornado_pl_queue *follower;
    MUST(s, queue_create, s->device, &follower);
    MUST(s, write, s->queue, buffer, 0, content, BYTES);
    MUST(s, queue_follow, follower, s->queue);
    MUST(s, read, follower, &last, buffer, BYTES - 1, 1);
    MUST(s, queue_finish, follower);
    REQUIRE(last == '#', "a read overtook the write that it was to follow");
    MUST(s, queue_finish, s->queue);
    s->plugin->queue_destroy(follower);
    if (is_pinned)
        s->plugin->host_unpin(s->device, content);
    free(content);
}
