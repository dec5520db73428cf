/* What a process loads to run a task, on a machine whose NVIDIA driver is the stand-in. */
#include <stdio.h>
#include <stdlib.h>
#include <tornado.h>

#include "tests/plugins/folder.h"
#include "tests/plugins/stand_in/stand_in.h"
#include "tests/support/suite.h"

TORNADO_TASK static void clear(int *x, int n)
{
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[i] = 0;
}

/* Prints the device and the vendors' libraries that came with it. */
static void run_and_list(const void *device)
{
    /* Not OpenCL's loader, which a plugin of hwloc links, and which opens no driver until it is called. */
    static const char *const libraries[] = {"libnvrtc", "libpocl", "libze_", "libxrt"};
    static int x[16];
    setenv("TORNADO_DEVICE", device, true);
    tornado_array_wrap(x, 16);
    if (tornado_run(clear, x, 16) != TORNADO_OK) {
        puts(tornado_error());
        return;
    }
    fputs(tornado_device_get_info(tornado_device_default())->id, stdout);
    size_t count;
    char *maps = read_whole_file("/proc/self/maps", &count);
    for (int i = 0; i < COUNT_OF(libraries); i++)
        if (strstr(maps, libraries[i]))
            printf(" %s", libraries[i]);
    free(maps);
}

TEST(a_gpu_loads_no_other_driver_and_its_compiler_only_for_a_miss)
{
    ck_assert_int_eq(stand_in.live_objects, 0);
    ck_assert_str_eq(run_child(run_and_list, "", 0), "ptx:0 libnvrtc");
    ck_assert_str_eq(run_child(run_and_list, "", 0), "ptx:0");
}

TEST(the_cpu_loads_no_driver)
{
    const char *loaded = run_child(run_and_list, "cpu", 0);
    if (strstr(loaded, "no device"))
        SKIP("there is no cpu back end");
    ck_assert_str_eq(loaded, "cpu:0");
}
