/* Settings in the environment work as people type them, or get a message that names them. Each is read by a
 * child. */
#include <stdio.h>
#include <stdlib.h>

#include "tests/core/fixture.h"
#include "tests/plugins/folder.h"

typedef struct setting {
    const char *name, *value;
} setting;

static void execute_with(const void *data)
{
    const setting *s = data;
    setenv("TORNADO_DEVICE", "cpu", true);
    setenv(s->name, s->value, true);
    int *x = ints(N, 1);
    tornado_plan *plan = TASK_PLAN(bump, x, N);
    puts(tornado_plan_execute(plan) == TORNADO_OK && x[0] == 2 ? "ran" : tornado_error());
    puts(tornado_plan_get_trace(plan));
    tornado_plan_free(plan);
}

static const char *outcome_of(const char *name, const char *value)
{
    return run_child(execute_with, &(setting){name, value}, 0);
}

static void assert_means(const char *name, const char *value, const char *plain_value)
{
    char *plain = strdup(outcome_of(name, plain_value));
    assert_contains(plain, "ran\n");
    assert_lacks(plain, name);
    ck_assert_str_eq(outcome_of(name, value), plain);
    free(plain);
}

static const char *const variables[] = {
    "TORNADO_AUTOTUNE",           "TORNADO_CACHE_SIZE",  "TORNADO_CHECK",
    "TORNADO_CONCURRENT_DEVICES", "TORNADO_DEVICE",      "TORNADO_EXPLAIN",
    "TORNADO_MEMORY_LIMIT",       "TORNADO_NO_REPLAY",   "TORNADO_PRECOMPILED_BINARY",
    "TORNADO_PRINT_BYTECODES",    "TORNADO_PRINT_IR",    "TORNADO_PRINT_KERNEL",
    "TORNADO_PROFILER",           "TORNADO_SCHEDULE",    "TORNADO_TASK_DEVICES",
    "TORNADO_THREAD_INFO",        "TORNADO_TIME_TILING", "TORNADO_TUNING",
};

TEST(a_mistake_is_named_and_blanks_mean_nothing)
{
    for (int i = 0; i < COUNT_OF(variables); i++) {
        const char *outcome = outcome_of(variables[i], "perhaps");
        assert_contains(outcome, variables[i]);
        assert_contains(outcome, "perhaps");
        assert_means(variables[i], " \t\r\n", "");
    }
}

TEST(a_switch_takes_the_usual_words)
{
    static const char *const words[][2] = {{" 0", "1 "}, {"False", "TRUE\r"}, {"OFF", "On"}, {"no", "\tyes"}};
    assert_contains(outcome_of("TORNADO_EXPLAIN", "1"), "loop i");
    for (int i = 0; i < COUNT_OF(words); i++) {
        assert_means("TORNADO_EXPLAIN", words[i][false], "");
        assert_means("TORNADO_EXPLAIN", words[i][true], "1");
        assert_means("TORNADO_MEMORY_LIMIT", words[i][false], "");
        assert_means("TORNADO_TIME_TILING", words[i][false], "off");
    }
}

TEST(other_values_take_any_case_and_spaces)
{
    assert_means("TORNADO_DEVICE", " CPU : 0\r", "cpu");
    assert_means("TORNADO_TASK_DEVICES", " g.t = Cpu ,\r", "g.t=cpu");
    assert_means("TORNADO_MEMORY_LIMIT", " 1.5 gb\r", "1500MB");
    assert_means("TORNADO_PROFILER", "Silent\r", "silent");
    assert_means("TORNADO_SCHEDULE", " GPU\r", "gpu");
    assert_means("TORNADO_TIME_TILING", " Always\r", "always");
    assert_means("TORNADO_CC", " \r", "");
}

TEST(a_plugin_folder_may_have_blanks_around_it)
{
    char *folders;
    ck_assert_int_gt(asprintf(&folders, " : %s \r", built_file("core/remote").text), 0);
    setenv("TORNADO_PLUGIN_PATH", folders, true);
    free(folders);
    ck_assert_ptr_nonnull(tornado_device_find("remote"));
}

static void use_a_device_that_flushes(const void *allowed)
{
    setenv("TORNADO_PLUGIN_PATH", built_file("core/remote").text, true);
    setenv("REMOTE_FLUSHES_DENORMALS", "1", true);
    setenv("TORNADO_DEVICE", "remote", true);
    setenv("TORNADO_ALLOW_FLUSH_TO_ZERO", allowed, true);
    float *x = tornado_array_new(float, N);
    printf("integers: %s\n", tornado_run(bump, ints(N, 1), N) ? tornado_error() : "ran");
    printf("floats: %s\n", tornado_run(multiply_add, x, x, 2, 3, N) ? tornado_error() : "ran");
}

TEST(floats_need_consent_on_a_device_that_flushes_denormals)
{
    const char *outcome = run_child(use_a_device_that_flushes, "", 0);
    assert_contains(outcome, "integers: ran");
    assert_contains(outcome, "remote:0 has no denormal floats");
    assert_contains(run_child(use_a_device_that_flushes, " Yes", 0), "floats: ran");
}
