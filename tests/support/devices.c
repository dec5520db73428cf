#include "tests/support/devices.h"

#include <stdio.h>
#include <stdlib.h>

#include "tests/support/spirv_val.h"
#include "tests/support/suite.h"

static device_list devices;

static void add(tornado_device *device)
{
    if (device->target.dialect == JIT_SPIRV && has_spirv_val())
        spirv_validate_modules_of(device);
    if (devices.count < MAX_TEST_DEVICES)
        devices.items[devices.count++] = device;
}

static void add_named(const char *name)
{
    tornado_device *device = tornado_device_find(name);
    if (!device)
        suite_note_skip(name, tornado_error());
    for (int index = 1; device; index++) {
        add(device);
        char next[128];
        snprintf(next, sizeof next, "%s:%d", name, index);
        device = strchr(name, ':') ? NULL : tornado_device_find(next);
    }
}

static void add_all(void)
{
    for (size_t backend = 0; backend < tornado_backend_count(); backend++)
        for (size_t index = 0; index < tornado_device_count(backend); index++)
            add(tornado_device_get(backend, index));
    for (size_t i = 0; tornado_backend_absent(i); i++)
        suite_note_skip(tornado_backend_absent(i)->name, tornado_backend_absent(i)->reason);
}

static const char *oclgrind_log;

/* Oclgrind carries on after a race or a stray access, and exits with 0. */
static void check_oclgrind_log(void)
{
    static long reported;
    FILE *log = fopen(oclgrind_log, "r");
    if (!log)
        return;
    char news[2048] = "";
    if (fseek(log, reported, SEEK_SET) == 0 && fread(news, 1, sizeof news - 1, log) &&
        fseek(log, 0, SEEK_END) == 0)
        reported = ftell(log);
    fclose(log);
    ck_assert_msg(!*news, "Oclgrind reports, in %s:%s", oclgrind_log, news);
}

int test_size(int usual, int small)
{
    const char *setting = getenv("TORNADO_TEST_SMALL");
    return setting && *setting && strcmp(setting, "0") != 0 ? small : usual;
}

const device_list *test_devices(void)
{
    if (devices.count)
        return &devices;
    suite_share_process();
    oclgrind_log = getenv("OCLGRIND_LOG");
    if (oclgrind_log) {
        remove(oclgrind_log);
        suite_after_each(check_oclgrind_log);
    }
    const char *wanted = getenv("TORNADO_TEST_DEVICES");
    if (wanted && *wanted) {
        char *names = strdup(wanted), *rest = NULL;
        for (char *name = strtok_r(names, ", ", &rest); name; name = strtok_r(NULL, ", ", &rest))
            add_named(name);
        free(names);
    } else {
        add_all();
    }
    if (!devices.count)
        suite_skip("there is no device to run on");
    return &devices;
}
