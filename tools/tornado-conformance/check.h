/* What a check is written with. Checks register themselves, and run on each device in the order of the files
 * and lines. One for a new optional slot looks like this:
 *
 *   CHECK(fills_bytes)
 *   {
 *       NEEDS(s, fill);
 *       tornado_pl_buffer *buffer = new_buffer(s, "abc", 4);
 *       MUST(s, fill, s->queue, buffer, 1, '#', 1);
 *       require_text(s, buffer, "a#c");
 *   }
 *
 * A failure ends the process, and the next check gets a new one. So a check cleans up only when it passes. */
#ifndef TORNADO_CONFORMANCE_CHECK_H
#define TORNADO_CONFORMANCE_CHECK_H

#include <stdbool.h>
#include <string.h>
#include <tornado/plugin.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum {
    MAX_BUFFERS = 8
};

/* The open device that is being checked. */
typedef struct subject {
    const tornado_plugin *plugin; /* of full size: a slot that it lacks is NULL */
    tornado_pl_backend *backend;
    uint32_t index;
    tornado_pl_device_info info;
    tornado_pl_device *device;
    tornado_pl_queue *queue;
    const tornado_pl_source *users_program; /* from --program, or NULL */
    tornado_pl_program *program;            /* the test kernels, once a check has asked for one */
    tornado_pl_buffer *buffers[MAX_BUFFERS];
    int buffer_count;
} subject;

typedef struct check {
    const char *name;
    void (*run)(subject *s);
    struct check *next;
} check;

#define CHECK(name)                                                                                          \
    static void name(subject *s);                                                                            \
    __attribute__((constructor)) static void register_##name(void)                                           \
    {                                                                                                        \
        static check entry = {#name, name, NULL};                                                            \
        check_register(&entry);                                                                              \
    }                                                                                                        \
    static void name(subject *s)
void check_register(check *entry);
const check *all_checks(void);

/* Verdicts. Any thread may fail; only the check's own may skip. */

_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void skip(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define REQUIRE(condition, ...) ((condition) ? (void)0 : fail(__VA_ARGS__))
#define NEEDS(s, slot) ((s)->plugin->slot ? (void)0 : skip("the optional slot %s is empty", #slot))

/* Calls. These pass the slot's last argument, and said() then gives this thread's message. */

#define CALL(s, slot, ...) (s)->plugin->slot(__VA_ARGS__, fresh_error())
#define MUST(s, slot, ...) require_status(CALL(s, slot, __VA_ARGS__), TORNADO_PL_OK, #slot)
tornado_pl_error *fresh_error(void);
const char *said(void);
/* A failure must also be described. */
void require_status(tornado_pl_status status, tornado_pl_status expected, const char *call);
void require_refusal(tornado_pl_status status, const char *call);

/* Buffers. Those from new_buffer are freed when the check ends. Each function finishes the queue. */

/* `content` may be NULL. */
tornado_pl_buffer *new_buffer(subject *s, const void *content, uint64_t bytes);
void free_buffers(subject *s);
void read_buffer(subject *s, void *to, tornado_pl_buffer *from, uint64_t bytes);
void require_text(subject *s, tornado_pl_buffer *buffer, const char *expected);

/* Kernels. kernels.c has their source. Each function skips the check if the device can't get the kernel. */

typedef struct test_kernel {
    tornado_pl_kernel *handle;
    uint64_t max_groups[3]; /* ones, for a kernel that has no grid */
    uint32_t max_group_items;
} test_kernel;

/* Of the test kernels. */
tornado_pl_source test_source(const subject *s);
tornado_pl_program *build_program(subject *s, const tornado_pl_source *source);
tornado_pl_program *test_program(subject *s);
test_kernel kernel_in(subject *s, tornado_pl_program *program, const char *name);
test_kernel kernel_named(subject *s, const char *name);

/* Launches with (data, x, y), in up to `items` groups of one item along the first axis. Returns how many. */
int launch_row(subject *s, test_kernel kernel, int items, tornado_pl_argument data, tornado_pl_argument x,
               tornado_pl_argument y);
#define START_OF(target) ((tornado_pl_argument){.buffer = (target)})
#define SCALAR(type, number) ((tornado_pl_argument){.value = &(type){number}, .bytes = sizeof(type)})

#endif
