/* Finding plugins and devices. Each test has a process of its own, and so a discovery of its own. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "tests/plugins/folder.h"
#include "tests/plugins/rig.h"

static void copy_file(const char *from, const pl_path *folder, const char *name)
{
    size_t count;
    char *bytes = read_whole_file(from, &count);
    pl_path to = pl_path_in(folder, name);
    ck_assert_int_eq(pl_file_write(&to, bytes, count, rig_error()), TORNADO_PL_OK);
    free(bytes);
}

/* Puts a new folder with these mocks on TORNADO_PLUGIN_PATH. */
#define install(...) install_mocks((const char *[]){__VA_ARGS__, NULL})
static pl_path install_mocks(const char *const *files)
{
    pl_path folder = temporary_folder(), mock = built_file("plugins/mock.so");
    for (; *files; files++)
        copy_file(mock.text, &folder, *files);
    setenv("TORNADO_PLUGIN_PATH", folder.text, 1);
    return folder;
}

static const char *id_of(const tornado_device *device)
{
    return device ? tornado_device_get_info(device)->id : tornado_error();
}

static const char *why_absent(const char *name)
{
    const tornado_absent_backend *absent;
    for (size_t i = 0; (absent = tornado_backend_absent(i)); i++)
        if (strcmp(absent->name, name) == 0)
            return absent->reason;
    return "";
}

static size_t position_of(const char *name)
{
    size_t position = 0;
    while (position < tornado_backend_count() && strcmp(tornado_backend_name(position), name) != 0)
        position++;
    return position;
}

SUITE_SETUP(clear_environment)
{
    unsetenv("TORNADO_DEVICE");
    unsetenv("TORNADO_PLUGIN_PATH");
    unsetenv("TORNADO_SCHEDULE");
}

TEST(orders_gpus_then_cpu_then_the_rest)
{
    install("gpu_low.so", "gpu_top.so", "plain.so");
    ck_assert_str_eq(id_of(tornado_device_default()), "gpu_top:0");
    ck_assert_str_eq(id_of(tornado_device_find("1:0")), "gpu_low:0");
    ck_assert_uint_eq(position_of("plain"), position_of("cpu") + 1);

    size_t count = tornado_backend_count();
    ck_assert_uint_lt(position_of("plain"), count);
    ck_assert(!tornado_backend_name(count) && !tornado_device_count(count) && !tornado_device_get(count, 0));
    ck_assert(!tornado_device_get(0, 1) && !tornado_device_get_info(NULL));
    ck_assert_str_eq(getenv("OPENED_gpu_top"), "once");
}

TEST(puts_the_gpus_of_a_back_end_first)
{
    install("mixed.so");
    const char *names[] = {"device 1", "device 3", "device 0"};
    ck_assert_uint_eq(tornado_device_count(0), 3);
    for (int i = 0; i < 3; i++)
        ck_assert_str_eq(tornado_device_get_info(tornado_device_get(0, i))->name, names[i]);
    ck_assert_uint_eq(strlen(tornado_device_get_info(tornado_device_get(0, 0))->platform), 127);
}

TEST(opens_only_the_drivers_that_it_must)
{
    install("gpu_low.so", "gpu_top.so");
    ck_assert_str_eq(id_of(tornado_device_find("cpu")), "cpu:0");
    ck_assert(!getenv("OPENED_gpu_top"));
    ck_assert_str_eq(id_of(tornado_device_default()), "gpu_top:0");
    ck_assert(!getenv("OPENED_gpu_low"));
    size_t count;
    char *maps = read_whole_file("/proc/self/maps", &count);
    assert_lacks(maps, "libpocl");
    assert_lacks(maps, "libcuda.");
    assert_lacks(maps, "libnvrtc");
    free(maps);
}

TEST(reads_names_as_people_type_them)
{
    install("mixed.so");
    const char *names[] = {"mixed:1", " MIXED : 1\r\n", "0:1", "\t00:01 "};
    for (int i = 0; i < COUNT_OF(names); i++)
        ck_assert_str_eq(id_of(tornado_device_find(names[i])), "mixed:1");
    ck_assert_str_eq(id_of(tornado_device_find("0")), "mixed:0");
    ck_assert_str_eq(id_of(tornado_device_find("Cpu")), "cpu:0");
}

TEST(says_why_a_name_matches_nothing)
{
    install("mixed.so", "broken.so");
    const char *cases[][2] = {
        {NULL, "NULL"},
        {"", "BACKEND:INDEX"},
        {":0", "BACKEND:INDEX"},
        {"cpu:", "BACKEND:INDEX"},
        {"cpu:-1", "BACKEND:INDEX"},
        {"cpu:0:0", "BACKEND:INDEX"},
        {"mixed:3", "no device \"mixed:3\": the mixed back end has 3 devices"},
        {"cpu:18446744073709551616", "has 1 device,"},
        {"99:0", "the number of back ends is"},
        {"gpu", "cpu is installed"},
        {"broken", "the broken back end is absent: the cable is loose"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_ptr_null(tornado_device_find(cases[i][0]));
        assert_contains(tornado_error(), cases[i][1]);
    }
}

TEST(never_substitutes_for_the_device_in_the_environment)
{
    install("gpu.so", "broken.so");
    setenv("TORNADO_DEVICE", "broken", 1);
    ck_assert_ptr_null(tornado_device_default());
    assert_contains(tornado_error(), "TORNADO_DEVICE");
    assert_contains(tornado_error(), "the cable is loose");
    setenv("TORNADO_DEVICE", " CPU\r", 1);
    ck_assert_str_eq(id_of(tornado_device_default()), "cpu:0");
}

TEST(keeps_the_reason_for_each_plugin_that_it_skips)
{
    pl_path folder =
        install("broken.so", "empty.so", "major.so", "stunted.so", "null.so", "no name.so", "plain.txt");
    copy_file("/proc/self/status", &folder, "text.so");
    Dl_info library;
    ck_assert(dladdr(dlsym(RTLD_DEFAULT, "tornado_error"), &library));
    ck_assert_int_eq(symlink(library.dli_fname, pl_path_in(&folder, "library.so").text), 0);

    assert_contains(why_absent("broken"), "the cable is loose");
    assert_contains(why_absent("empty"), "no device");
    assert_contains(why_absent("major"), "version 2 of the plugin ABI, and this Tornado has version 1");
    assert_contains(why_absent("stunted"), "\"launch\"");
    assert_contains(why_absent("null"), "no table");
    assert_contains(why_absent("no name"), "its name must be");
    assert_contains(why_absent("text"), "invalid ELF header");
    assert_contains(why_absent("library"), "doesn't export tornado_plugin_entry");
    ck_assert(!getenv("OPENED_major") && !getenv("OPENED_plain"));
    ck_assert_ptr_nonnull(tornado_device_find("cpu"));
}

TEST(takes_shorter_and_longer_tables)
{
    install("older.so", "newer.so");
    const tornado_device *older = tornado_device_find("older"), *newer = tornado_device_find("newer");
    ck_assert(older && newer);
    ck_assert(older->plugin.launch && !older->plugin.event_record && !older->plugin.copy);
    ck_assert(newer->plugin.event_record && newer->plugin.fill && !newer->plugin.buffer_import);
}

TEST(prefers_the_first_of_one_name)
{
    pl_path folder = install("cpu.so", "plain.so");
    char twice[2 * PATH_MAX + 8];
    snprintf(twice, sizeof twice, "%s:%s/.", folder.text, folder.text);
    setenv("TORNADO_PLUGIN_PATH", twice, 1);
    ck_assert_str_eq(tornado_device_get_info(tornado_device_find("cpu"))->name, "device 0");
    assert_contains(why_absent("cpu"), "has the same name");
    ck_assert_str_eq(why_absent("plain"), "");
}

TEST(never_looks_in_the_working_directory)
{
    pl_path folder = install("gpu.so");
    ck_assert_int_eq(chdir(folder.text), 0);
    setenv("TORNADO_PLUGIN_PATH", "::.:./:/no/such/folder:", 1);
    ck_assert_ptr_null(tornado_device_find("gpu"));
    ck_assert_ptr_nonnull(tornado_device_find("cpu"));
    assert_contains(why_absent("."), "isn't absolute");
    assert_contains(why_absent("/no/such/folder"), "No such file");
}

TEST_LOOP(chooses_schedules_by_kind_unless_forced, 2)
{
    install("gpu.so", "plain.so");
    setenv("TORNADO_SCHEDULE", _i ? " GPU" : "", 1);
    const jit_target *plain = &tornado_device_find("plain")->target;
    ck_assert_int_eq(plain->dialect, JIT_OPENCL_C);
    ck_assert_int_eq(plain->gpu_schedules, _i);
    ck_assert(plain->vector_bytes && plain->vector_registers && plain->cache_bytes);
    ck_assert(tornado_device_find("gpu")->target.gpu_schedules);
    ck_assert(!tornado_device_find("cpu")->target.gpu_schedules);
}

static void *find_default(void *unused)
{
    (void)unused;
    return tornado_device_default();
}

TEST(threads_may_be_the_first_to_ask)
{
    install("gpu.so");
    pthread_t threads[8];
    for (int i = 0; i < COUNT_OF(threads); i++)
        ck_assert_int_eq(pthread_create(&threads[i], NULL, find_default, NULL), 0);
    for (int i = 0; i < COUNT_OF(threads); i++) {
        void *device;
        pthread_join(threads[i], &device);
        ck_assert_str_eq(id_of(device), "gpu:0");
    }
    ck_assert_str_eq(getenv("OPENED_gpu"), "once");
}
