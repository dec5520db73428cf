/* Descriptions, buffers and transfers: what needs no program. */
#include <stdio.h>

#include "tools/tornado-conformance/check.h"

#define REQUIRE_SET(info, field) REQUIRE((info)->field, "device_info leaves %s zero", #field)
#define REQUIRE_TEXT(info, field)                                                                            \
    REQUIRE(memchr((info)->field, 0, sizeof(info)->field), "%s has no NUL", #field)

CHECK(describes_the_device)
{
    const tornado_pl_device_info *info = &s->info;
    REQUIRE(info->size == sizeof *info, "device_info changes the caller's size");
    REQUIRE(info->kind <= TORNADO_PL_ACCELERATOR, "the kind %u is unknown", info->kind);
    REQUIRE_TEXT(info, name);
    REQUIRE_TEXT(info, platform);
    REQUIRE_TEXT(info, driver_version);
    REQUIRE_TEXT(info, language_version);
    REQUIRE_TEXT(info, pci_address);
    REQUIRE(*info->name && *info->platform && *info->driver_version,
            "the name, platform or driver version is empty");
    REQUIRE_SET(info, formats);
    REQUIRE_SET(info, compute_units);
    REQUIRE_SET(info, max_group_items);
    REQUIRE_SET(info, max_buffer_bytes);
    for (int axis = 0; axis < 3; axis++) {
        REQUIRE_SET(info, max_groups[axis]);
        REQUIRE_SET(info, max_local_size[axis]);
    }
    REQUIRE(info->max_buffer_bytes <= info->global_memory_bytes,
            "max_buffer_bytes is over global_memory_bytes");
    REQUIRE(!(info->argument_alignment & (info->argument_alignment - 1)),
            "argument_alignment is no power of two");

    int end = 0;
    sscanf(info->pci_address, "%*5[0-9a-f]:%*2[0-9a-f]:%*2[0-9a-f].%*1[0-7]%n", &end);
    REQUIRE(!info->pci_address[end], "the PCI address \"%s\" isn't like \"0000:3b:00.0\"", info->pci_address);
}

CHECK(fills_only_as_much_info_as_an_older_library_has)
{
    const uint32_t size = offsetof(tornado_pl_device_info, compute_units);
    tornado_pl_device_info info = {.size = size};
    const unsigned char *bytes = (unsigned char *)&info;
    memset((char *)&info + size, '?', sizeof info - size);
    MUST(s, device_info, s->backend, s->index, &info);
    for (size_t i = size; i < sizeof info; i++)
        REQUIRE(bytes[i] == '?', "device_info writes byte %zu of a struct whose size is %u", i, size);
    REQUIRE(info.size == size, "device_info changes the caller's size");
    REQUIRE(strncmp(info.name, s->info.name, sizeof info.name) == 0, "device_info gives another name");
}

CHECK(moves_bytes_at_any_offset_in_order)
{
    char text[] = "................";
    tornado_pl_buffer *buffer = new_buffer(s, text, sizeof text);
    MUST(s, write, s->queue, buffer, 3, "abcde", 5);
    MUST(s, write, s->queue, buffer, 5, "X", 1);
    MUST(s, write, s->queue, buffer, 1, "", 0);
    MUST(s, read, s->queue, text + 1, buffer, 2, 7);
    MUST(s, read, s->queue, text, buffer, 3, 0);
    MUST(s, write, s->queue, buffer, 4, "Y", 1);
    MUST(s, queue_finish, s->queue);
    REQUIRE(strcmp(text, "..abXde.........") == 0, "a read gives \"%s\", not \"..abXde.........\"", text);
    require_text(s, buffer, "...aYXde........");
}

CHECK(keeps_large_buffers_apart)
{
    enum {
        BYTES = (1 << 20) + 1,
        PRIME = 251,
    };
    static unsigned char sent[BYTES + 1], received[BYTES];
    if (s->info.max_buffer_bytes < BYTES)
        skip("the device has no buffer of 1 MiB");
    for (size_t i = 0; i < sizeof sent; i++)
        sent[i] = i % PRIME;
    tornado_pl_buffer *buffers[] = {new_buffer(s, sent, BYTES), new_buffer(s, sent + 1, BYTES)};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) {
        read_buffer(s, received, buffers[i], BYTES);
        REQUIRE(memcmp(received, sent + i, BYTES) == 0, "buffer %zu doesn't hold what was written", i);
    }
}

CHECK(shares_buffers_among_queues)
{
    subject other = *s;
    MUST(s, queue_create, s->device, &other.queue);
    require_text(&other, new_buffer(s, "shared", sizeof "shared"), "shared");
    s->plugin->queue_destroy(other.queue);
}

CHECK(says_when_memory_runs_out)
{
    tornado_pl_buffer *buffer;
    require_status(CALL(s, buffer_alloc, s->device, UINT64_C(1) << 60, 0, &buffer), TORNADO_PL_OUT_OF_MEMORY,
                   "buffer_alloc of 2^60 bytes");
    require_text(s, new_buffer(s, "usable", sizeof "usable"), "usable");
}

CHECK(cuts_a_message_to_the_callers_buffer)
{
    enum {
        CAPACITY = 4
    };
    char message[1024];
    memset(message, '?', sizeof message);
    tornado_pl_buffer *buffer;
    s->plugin->buffer_alloc(s->device, UINT64_C(1) << 60, 0, &buffer, &(tornado_pl_error){message, CAPACITY});
    REQUIRE(message[CAPACITY] == '?', "buffer_alloc writes past the capacity of its message");
    REQUIRE(memchr(message, 0, CAPACITY), "buffer_alloc leaves no NUL in its message");
}
