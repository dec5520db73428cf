#include "tools/tornado-conformance/check.h"

#include <sys/param.h>

#include "tools/tornado-conformance/kernels.h"

static check *checks;

void check_register(check *entry)
{
    check **end = &checks;
    while (*end)
        end = &(*end)->next;
    *end = entry;
}

const check *all_checks(void)
{
    return checks;
}

/* Calls */

static _Thread_local char message[2048];

tornado_pl_error *fresh_error(void)
{
    static _Thread_local tornado_pl_error error;
    memset(message, 0, sizeof message);
    error = (tornado_pl_error){message, sizeof message - 1};
    return &error;
}

const char *said(void)
{
    return message;
}

static const char *status_name(tornado_pl_status status)
{
#define NAME(status) [status] = #status
    static const char *const names[] = {NAME(TORNADO_PL_OK),
                                        NAME(TORNADO_PL_UNAVAILABLE),
                                        NAME(TORNADO_PL_OUT_OF_MEMORY),
                                        NAME(TORNADO_PL_COMPILE_FAILED),
                                        NAME(TORNADO_PL_DEVICE_LOST),
                                        NAME(TORNADO_PL_FAILED)};
    return (size_t)status < COUNT_OF(names) ? names[status] : "an unknown status";
}

void require_refusal(tornado_pl_status status, const char *call)
{
    REQUIRE(status != TORNADO_PL_OK, "%s succeeded, and should have failed", call);
    REQUIRE(*said(), "%s gave %s with no message", call, status_name(status));
}

void require_status(tornado_pl_status status, tornado_pl_status expected, const char *call)
{
    REQUIRE(status == expected, "%s gave %s, not %s%s%s", call, status_name(status), status_name(expected),
            *said() ? ": " : "", said());
    if (expected != TORNADO_PL_OK)
        require_refusal(status, call);
}

/* Buffers */

tornado_pl_buffer *new_buffer(subject *s, const void *content, uint64_t bytes)
{
    REQUIRE(s->buffer_count < MAX_BUFFERS, "the check itself is wrong: it has too many buffers");
    tornado_pl_buffer *buffer;
    MUST(s, buffer_alloc, s->device, bytes, 0, &buffer);
    s->buffers[s->buffer_count++] = buffer;
    if (content)
        MUST(s, write, s->queue, buffer, 0, content, bytes);
    MUST(s, queue_finish, s->queue);
    return buffer;
}

void free_buffers(subject *s)
{
    MUST(s, queue_finish, s->queue);
    while (s->buffer_count)
        s->plugin->buffer_free(s->device, s->buffers[--s->buffer_count]);
}

void read_buffer(subject *s, void *to, tornado_pl_buffer *from, uint64_t bytes)
{
    MUST(s, read, s->queue, to, from, 0, bytes);
    MUST(s, queue_finish, s->queue);
}

void require_text(subject *s, tornado_pl_buffer *buffer, const char *expected)
{
    char text[64] = "";
    read_buffer(s, text, buffer, MIN(strlen(expected), sizeof text - 1));
    REQUIRE(strcmp(text, expected) == 0, "the buffer holds \"%s\", not \"%s\"", text, expected);
}

/* Kernels */

tornado_pl_source test_source(const subject *s)
{
    if (s->users_program)
        return *s->users_program;
    tornado_pl_source source = kernels_source(s->info.formats);
    if (!source.bytes)
        skip("the test kernels are in no format that the device takes; see --program");
    return source;
}

tornado_pl_program *build_program(subject *s, const tornado_pl_source *source)
{
    tornado_pl_program *program;
    tornado_pl_status status = CALL(s, program_create, s->device, source, &program);
    if (status == TORNADO_PL_UNAVAILABLE && !s->users_program)
        skip("%s; see --program", said());
    require_status(status, TORNADO_PL_OK, "program_create");
    return program;
}

tornado_pl_program *test_program(subject *s)
{
    if (!s->program) {
        tornado_pl_source source = test_source(s);
        s->program = build_program(s, &source);
    }
    return s->program;
}

test_kernel kernel_in(subject *s, tornado_pl_program *program, const char *name)
{
    test_kernel kernel = {.max_groups = {1, 1, 1}, .max_group_items = 1};
    tornado_pl_status status = CALL(s, kernel_get, program, name, &kernel.handle);
    if (status != TORNADO_PL_OK && s->users_program && strcmp(name, "scale") != 0)
        skip("the program has no kernel \"%s\"", name);
    require_status(status, TORNADO_PL_OK, "kernel_get");

    tornado_pl_kernel_info info = {.size = sizeof info};
    if (s->plugin->kernel_info && CALL(s, kernel_info, program, kernel.handle, &info) == TORNADO_PL_OK &&
        info.is_serial)
        return kernel;
    memcpy(kernel.max_groups, s->info.max_groups, sizeof kernel.max_groups);
    if (!(s->info.formats & TORNADO_PL_HOST_C))
        kernel.max_group_items = info.max_group_items ? info.max_group_items : s->info.max_group_items;
    return kernel;
}

test_kernel kernel_named(subject *s, const char *name)
{
    return kernel_in(s, test_program(s), name);
}

int launch_row(subject *s, test_kernel kernel, int items, tornado_pl_argument data, tornado_pl_argument x,
               tornado_pl_argument y)
{
    const tornado_pl_argument arguments[] = {data, x, y};
    tornado_pl_launch launch = {
        .size = sizeof launch,
        .argument_count = COUNT_OF(arguments),
        .arguments = arguments,
        .groups = {MIN((uint64_t)items, kernel.max_groups[0]), 1, 1},
        .local_size = {1, 1, 1},
    };
    MUST(s, launch, s->queue, kernel.handle, &launch);
    return (int)launch.groups[0];
}
