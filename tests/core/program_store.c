/* A later process compiles nothing that an earlier one did. Only children open a device here. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/core/fixture.h"
#include "tests/plugins/folder.h"

typedef struct run {
    const char *device, *flags;
    bool strict_math;
} run;

static void report_compiles(const void *data)
{
    const run *r = data;
    tornado_device *device = tornado_device_find(r->device);
    if (!device) {
        puts("absent");
        return;
    }
    int *x = ints(N, 1);
    tornado_plan *plan = TASK_PLAN(bump, x, N);
    tornado_plan_with_device(plan, device);
    if (r->flags)
        tornado_plan_with_compiler_flags(plan, r->device, r->flags);
    if (r->strict_math)
        tornado_plan_with_strict_math(plan);
    if (tornado_plan_execute(plan) == TORNADO_OK && x[N - 1] == 2)
        puts(metric_of(plan, TORNADO_COMPILES) ? "compiled" : "kept");
    else
        puts(tornado_error());
    tornado_plan_free(plan);
}

#define outcome_of(...) run_child(report_compiles, &(run){__VA_ARGS__}, 0)

TEST_LOOP(a_program_is_kept_by_its_options, 2)
{
    const char *name = _i ? "ptx" : "cpu", *first = outcome_of(.device = name);
    if (strcmp(first, "absent\n") == 0)
        SKIP("there is no such device");
    ck_assert_str_eq(first, "compiled\n");
    ck_assert_str_eq(outcome_of(.device = name), "kept\n");
    ck_assert_str_eq(outcome_of(.device = name, .strict_math = true), "compiled\n");
    ck_assert_str_eq(outcome_of(.device = name, .flags = "-DA"), "compiled\n");
    ck_assert_str_eq(outcome_of(.device = name, .flags = "-DA"), "kept\n");
    setenv("TORNADO_CACHE_SIZE", "off", true);
    ck_assert_str_eq(outcome_of(.device = name), "compiled\n");
}

TEST(another_compiler_compiles_again)
{
    ck_assert_str_eq(outcome_of(.device = "cpu"), "compiled\n");
    setenv("TORNADO_CC", "env cc", true);
    ck_assert_str_eq(outcome_of(.device = "cpu"), "compiled\n");
    ck_assert_str_eq(outcome_of(.device = "cpu"), "kept\n");
}

static const char *cache_directory(void)
{
    const char *path = getenv("TORNADO_CACHE_DIR");
    ck_assert(path);
    return path;
}

TEST(a_damaged_program_is_compiled_again)
{
    ck_assert_str_eq(outcome_of(.device = "cpu"), "compiled\n");
    glob_t found;
    ck_assert(chdir(cache_directory()) == 0 && glob("*/program-*", 0, NULL, &found) == 0);
    ck_assert(truncate(found.gl_pathv[0], 5000) == 0);
    globfree(&found);
    ck_assert_str_eq(outcome_of(.device = "cpu"), "compiled\n");
    ck_assert_str_eq(outcome_of(.device = "cpu"), "kept\n");
}

TEST(one_line_says_why_a_cache_is_not_used)
{
    ck_assert_str_eq(outcome_of(.device = "cpu"), "compiled\n");
    ck_assert(chmod(cache_directory(), 0770) == 0);
    const char *outcome = outcome_of(.device = "cpu");
    ck_assert(chmod(cache_directory(), 0700) == 0);
    assert_contains(outcome, "the cache is not used: others can write to");
    assert_contains(outcome, strrchr(cache_directory(), '/'));
    ck_assert_str_eq(strchr(outcome, '\n'), "\ncompiled\n");
}

TEST_LOOP(a_full_or_read_only_disk_costs_a_compilation, 2)
{
    if (!mount_small_disk(cache_directory(), "4k", _i ? MS_RDONLY : 0))
        SKIP("this process may not have mounts of its own");
    for (int i = 0; i < 2; i++)
        ck_assert_str_eq(outcome_of(.device = "cpu"), "compiled\n");
    glob_t found;
    ck_assert(chdir(cache_directory()) == 0 && glob("*/*", 0, NULL, &found) == GLOB_NOMATCH);
}

TEST(no_home_costs_a_compilation)
{
    unsetenv("TORNADO_CACHE_DIR");
    unsetenv("XDG_CACHE_HOME");
    unsetenv("HOME");
    ck_assert_str_eq(outcome_of(.device = "cpu"), "compiled\n");
}

static void report_with_small_files(const void *data)
{
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4096, usual.rlim_max});
    report_compiles(data);
    setrlimit(RLIMIT_FSIZE, &usual); /* for what a coverage build writes at exit */
}

TEST(runs_where_a_program_is_too_large_to_write)
{
    const char *outcome = run_child(report_with_small_files, &(run){.device = "cpu"}, 0);
    assert_contains(outcome, "tasks run slowly");
    ck_assert_str_eq(strchr(outcome, '\n'), "\ncompiled\n");
}
