/* The tornado launcher, as a user runs it. The default device is "remote:0". */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/core/fixture.h"
#include "tests/core/output.h"

#define launch(status, ...) launch_list(status, (const char *[]){LAUNCHER, __VA_ARGS__, NULL})

/* What it printed on both streams. */
static const char *launch_list(int expected_status, const char **command)
{
    int status = -1;
    output_begin();
    pid_t child = fork();
    if (child == 0) {
        execv(LAUNCHER, (char *const *)command);
        _exit(99);
    }
    waitpid(child, &status, 0);
    const char *output = output_end();
    ck_assert_msg(WIFEXITED(status) && WEXITSTATUS(status) == expected_status, "status %d: %.1000s", status,
                  output);
    return output;
}

TEST(passes_arguments_as_they_are)
{
    ck_assert_str_eq(launch(0, LAUNCHED, "--help", "a b", "$HOME;*", "", "-Dx"),
                     "<--help><a b><$HOME;*><><-Dx>x[9] = 3\n");
    ck_assert_str_eq(launch(1, "--", "false"), "");
}

TEST(the_programs_end_waits_for_an_execution_in_the_background)
{
    ck_assert_str_eq(launch(0, "--device=cpu", LAUNCHED, "leave"), "finished\n");
}

TEST(takes_all_the_flags_at_once)
{
    char *folder = temporary_path("");
    ck_assert_int_eq(chdir(folder), 0);
    const char *output = launch(0, "--printKernel", "--threadInfo", "-pbc", "--explain", "--enableProfiler",
                                "Console", "--dumpProfiler", "my dump.json", "--dumpTrace=trace.json",
                                "-Ds0.t0.device=remote:1", "-Dbump.device=cpu", LAUNCHED);
    assert_contains(output, "// bump on remote:1\n");
    assert_contains(output, "Task info: s0.t0\n");
    assert_contains(output, " on cpu:0\n");
    assert_contains(output, "bc: END\n");
    assert_contains(output, "task bump: loop i: ");
    assert_contains(output, "\"DEVICE_ID\": \"remote:1\"");
    assert_contains(output, "x[9] = 3\n");
    assert_lacks(output, "no such task");
    ck_assert_int_eq(occurrences(file_text("my dump.json"), "TOTAL_KERNEL_TIME"), 2);
    ck_assert_int_eq(occurrences(file_text("trace.json"), "thread_name"), 3);
    free(folder);
}

TEST(turns_on_autotuning)
{
    const char *output = launch(0, "--autotune", "--explain", LAUNCHED);
    assert_contains(output, "x[9] = 3\n");
    assert_contains(output, "bump on remote:0: tuning default: ");
}

TEST(turns_on_concurrent_devices)
{
    assert_contains(launch(0, "--enableConcurrentDevices", LAUNCHED, "settings"),
                    "with_concurrent_devices()");
}

TEST(passes_on_precompiled_binaries)
{
    assert_contains(launch(0, "-Dtornado.precompiled.binary=a.xclbin,s0.typo.device=0:1", LAUNCHED),
                    "the binary \"a.xclbin\" was set for \"s0.typo\", but the program had no such task");
}

TEST(takes_properties_and_variables)
{
    setenv("TORNADO_TASK_DEVICES", " s0.t0 = cpu , bump=CPU,", 1);
    const char *output = launch(0, "-Dtornado.device=1", "-Dtornado.backend=remote",
                                "-Dtornado.threadInfo=True", "-Ds0.t0.device=remote:0", LAUNCHED);
    unsetenv("TORNADO_TASK_DEVICES");
    ck_assert_int_eq(occurrences(output, "(remote:0)"), 1);
    ck_assert_int_eq(occurrences(output, "(remote:1)"), 1);
    ck_assert_int_eq(occurrences(output, "(cpu:0)"), 1);
    assert_lacks(output, "tornado: ");
}

TEST(takes_properties_as_options_for_java)
{
    const char *output = launch(0, "--debug", "--jvm= -Ds0.t0.device=remote:1  -Dtornado.printKernel=true",
                                "-J", "-Dbump.device=cpu", LAUNCHED);
    assert_contains(output, "// bump on remote:1\n");
    assert_contains(output, "(cpu:0)");
    assert_contains(output, "task bump: loop i: ");
}

TEST(limits_the_memory_of_every_plan)
{
    assert_contains(launch(0, "-Dtornado.device.memory=1 kb", LAUNCHED), "x[9] = 3\n");
    assert_contains(launch(1, "-Dtornado.device.memory=8", LAUNCHED), "the memory limit leaves 8 ");
    assert_contains(launch(1, "-Dtornado.device.memory=lots", LAUNCHED),
                    "TORNADO_MEMORY_LIMIT: \"lots\" is not");
}

TEST(no_task_setting_is_ignored)
{
    const char *output = launch(0, "-Ds0.t9.device=cpu", "-Ds0.a, b=c.device=remote", LAUNCHED);
    assert_contains(output, "was set for \"s0.t9\", but the program had no such task");
    ck_assert_int_eq(occurrences(output, "no such task"), 1);
    assert_contains(launch(1, "-Ds0.t0.device=remote:7", LAUNCHED), "s0.t0: no device \"remote:7\"");
    setenv("TORNADO_TASK_DEVICES", "s0.t0", 1);
    output = launch(1, LAUNCHED);
    unsetenv("TORNADO_TASK_DEVICES");
    assert_contains(output, "TORNADO_TASK_DEVICES: \"s0.t0\" should be GRAPH.TASK=DEVICE");
}

TEST(lists_devices_and_describes_itself)
{
    assert_contains(launch(0, "--device", "remote:1", "--devices"), ":1  (DEFAULT)\n    REMOTE");
    assert_contains(launch(0, "--help"), "TORNADO_PROFILER_DUMP");
    ck_assert_str_eq(launch(0, "--version"), "tornado " TORNADO_VERSION "\n");
}

TEST(refuses_wrong_command_lines)
{
    static const char *const cases[][3] = {
        {"--printKernel", NULL, "no program"},
        {"--igv", LAUNCHED, "no option \"--igv\""},
        {"--jvm=-Xmx4g", LAUNCHED, "only -D properties, not \"-Xmx4g\""},
        {"-zz", LAUNCHED, "no option \"-zz\""},
        {"--enableProfiler", LAUNCHED, "silent or console, not \""},
        {"--dumpProfiler", NULL, "--dumpProfiler needs a value"},
        {"--dumpTrace=", LAUNCHED, "--dumpTrace needs a value"},
        {"-Ds0.t0.device", LAUNCHED, "needs a value"},
        {"-Ds0.t0.devcie=0:1", LAUNCHED, "no property \"s0.t0.devcie\""},
        {"-Ds0.t0.device=0,1", LAUNCHED, "\"0,1\" is no device"},
        {"--devices", LAUNCHED, "runs no program"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++)
        assert_contains(launch(2, cases[i][0], cases[i][1]), cases[i][2]);
}

TEST(says_why_a_program_did_not_start)
{
    assert_contains(launch(127, "no-such-program"), "can't run \"no-such-program\"");
    /* A shell would take an empty file for a script, and succeed. */
    char *path = temporary_path("empty");
    ck_assert_int_eq(close(creat(path, 0700)), 0);
    assert_contains(launch(126, path), "Exec format error");
    free(path);
}
