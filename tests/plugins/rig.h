/* Drives one device through the plugin ABI, with nothing of the core in between. */
#ifndef TORNADO_TESTS_PLUGINS_RIG_H
#define TORNADO_TESTS_PLUGINS_RIG_H

#include "core/devices/device.h"
#include "tests/support/suite.h"

typedef struct test_rig {
    const char *id;
    const tornado_plugin *plugin;
    const tornado_pl_device_info *info;
    tornado_pl_device *device;
    tornado_pl_queue *queue;
} test_rig;

/* This thread's. */
tornado_pl_error *rig_error(void);

#define MUST(rig, slot, ...)                                                                                 \
    ck_assert_msg((rig)->plugin->slot(__VA_ARGS__, rig_error()) == TORNADO_PL_OK, "%s: %s: %s", (rig)->id,   \
                  #slot, rig_error()->message)

/* Opens the device anew, apart from the core's own use of it. */
test_rig rig_open(const tornado_device *device);
void rig_close(test_rig *rig);

/* In the language that the device takes. */
tornado_pl_source rig_source(const test_rig *rig, const char *text);
tornado_pl_program *rig_compile(const test_rig *rig, const char *text);
tornado_pl_kernel *rig_kernel(const test_rig *rig, tornado_pl_program *program, const char *name);

/* `content` may be NULL. Both of these have ended when they return. */
tornado_pl_buffer *rig_buffer(const test_rig *rig, const void *content, uint64_t bytes);
void rig_read(const test_rig *rig, void *to, tornado_pl_buffer *from, uint64_t bytes);

#define SCALAR(variable) ((tornado_pl_argument){.value = &(variable), .bytes = sizeof(variable)})
/* One item in each of `count` groups along x. */
#define LAUNCH(count, list)                                                                                  \
    ((tornado_pl_launch){.size = sizeof(tornado_pl_launch),                                                  \
                         .argument_count = COUNT_OF(list),                                                   \
                         .arguments = (list),                                                                \
                         .groups = {count, 1, 1},                                                            \
                         .local_size = {1, 1, 1}})

#endif
