/* The locale changes nothing that is read, printed or computed. Only children open a device here, so that
 * each compiles for itself. */
#include <stdio.h>
#include <stdlib.h>

#include "plugins/fpga/settings.h"
#include "tests/core/fixture.h"
#include "tests/plugins/folder.h"
#include "tests/plugins/rig.h"
#include "tests/support/locales.h"

TORNADO_TASK static void blend(float *x, double by, int n)
{
    static const float terms[] = {0.25F, 1.5F, 1e-20F};
    for (TORNADO_PARALLEL int i = 0; i < n; i++)
        x[i] = x[i] * 0.5F + terms[i % 3] + (float)(by * 1234.5);
}

/* Times differ, so a run of digits counts as one. */
static void print_without_numbers(const char *text)
{
    while (*text) {
        size_t digits = strspn(text, "0123456789");
        putchar(digits ? '0' : *text);
        text += digits ?: 1;
    }
}

static void tell_of_a_plan(const void *device_name)
{
    setenv("TORNADO_CACHE_SIZE", "OFF", true);
    setenv("TORNADO_PROFILER", "SILENT", true);
    setenv("TORNADO_MEMORY_LIMIT", "1.5 MIB", true);
    setenv("TORNADO_EXPLAIN", "TRUE", true);
    setenv("TORNADO_PRINT_IR", "YES", true);
    tornado_device *device = tornado_device_find(device_name);
    if (!device) {
        puts(strstr(tornado_error(), "is absent") ? "absent" : tornado_error());
        return;
    }
    float *x = tornado_array_new(float, N);
    tornado_plan *plan = TASK_PLAN(blend, x, 0.5, N);
    tornado_plan_with_device(plan, device);
    tornado_plan_with_print_kernel(plan);
    tornado_plan_with_thread_info(plan);
    tornado_plan_with_batch(plan, "0.5kib");
    assert_ok(tornado_plan_execute(plan));
    ck_assert(x[0] == 617.5F && x[1] == 618.75F);
    tornado_plan_print_trace(plan);
    print_without_numbers(tornado_result_profile_log(tornado_plan_result(plan)));
    tornado_plan_free(plan);
}

static void assert_reads_keys_in_lower_case(void)
{
    static const char text[] = "device_name = card\n";
    pl_path folder = temporary_folder(), file = pl_path_in(&folder, "fpga.conf");
    ck_assert_int_eq(pl_file_write(&file, text, strlen(text), rig_error()), TORNADO_PL_OK);
    setenv("TORNADO_FPGA_CONF_FILE", file.text, true);
    fpga_settings settings;
    ck_assert_int_eq(fpga_settings_read(&settings, rig_error()), TORNADO_PL_OK);
    ck_assert_str_eq(settings.platform, "card");
    free(settings.text);
}

TEST_LOOP(changes_nothing, 2)
{
    static const char *const devices[] = {"CPU", "OPENCL", "SPIRV"};
    char *usual[COUNT_OF(devices)];
    for (int i = 0; i < COUNT_OF(devices); i++)
        usual[i] = strdup(run_child(tell_of_a_plan, devices[i], 0));
    assert_contains(usual[0], "1234.5");
    bool is_set = _i ? use_locale(TURKISH) : use_locale(GERMAN);
    for (int i = 0; i < COUNT_OF(devices); i++) {
        ck_assert_str_eq(run_child(tell_of_a_plan, devices[i], 0), usual[i]);
        free(usual[i]);
    }
    assert_reads_keys_in_lower_case();
    if (!is_set)
        SKIP("the locale can't be made");
    ck_assert_str_eq(localeconv()->decimal_point, ",");
}
