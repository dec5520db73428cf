/* tornado-conformance, as a plugin's author runs it. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "tests/plugins/folder.h"
#include "tests/plugins/rig.h"

#define run_tool(status, ...)                                                                                \
    run_built((const char *[]){"../tools/tornado-conformance/tornado-conformance", __VA_ARGS__, NULL}, status)

static pl_path faulty;

static void find_plugin(void)
{
    faulty = built_file("plugins/faulty.so");
}

SUITE_SETUP(prepare)
{
    suite_before_each(find_plugin);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

TEST_LOOP(passes_a_plugin_with_only_the_required_slots, 2)
{
    /* The short table ends before a slot that would fail. */
    setenv("FAULT", _i ? "short table" : "", true);
    const char *report = run_tool(0, faulty.text);
    assert_contains(report, "Device 0: One thread, on Template\n");
    assert_contains(report, "ok    strict_math_is_exact\n");
    assert_contains(report, "skip  fills_bytes: the optional slot fill is empty\n");
    assert_contains(report, " 0 failed\n");
}

static const struct {
    const char *fault, *check, *message;
} faults[] = {
    {"major", "loads", "it was built for version 2 of the plugin ABI"},
    {"no launch", "loads", "its table lacks the required slot \"launch\""},
    {"second device", "opens_the_device", "device_info gave TORNADO_PL_FAILED"},
    {"no name", "describes_the_device", "the name"},
    {"long info", "fills_only_as_much_info_as_an_older_library_has", "device_info writes byte 564"},
    {"write offset", "moves_bytes_at_any_offset_in_order", "a read gives"},
    {"crash", "moves_bytes_at_any_offset_in_order", "the process crashed"},
    {"exit", "moves_bytes_at_any_offset_in_order", "the process exited, with status 0"},
    {"silence", "says_when_memory_runs_out",
     "buffer_alloc of 2^60 bytes gave TORNADO_PL_OUT_OF_MEMORY with no message"},
    {"wrong status", "says_when_memory_runs_out", "buffer_alloc of 2^60 bytes gave TORNADO_PL_FAILED"},
    {"long message", "cuts_a_message_to_the_callers_buffer", "buffer_alloc writes past"},
    {"drops flags", "refuses_fast_math", "program_create accepts -ffast-math"},
    {"flat grid", "runs_each_item_of_a_grid_once", "item (0, 0, 1) left 0"},
    {"argument offset", "passes_a_place_inside_a_buffer", "the buffer holds 4 at its start"},
    {"lone event slot", "has_whole_sets_of_optional_slots", "the table has only some"},
    {"short fill", "fills_bytes", "the buffer holds"},
    {"crash at exit", "closes_and_lets_the_process_end", "the process crashed"},
};

TEST_LOOP(names_the_failure_and_goes_on, COUNT_OF(faults))
{
    setenv("FAULT", faults[_i].fault, true);
    char line[256];
    snprintf(line, sizeof line, "FAIL  %s: %s", faults[_i].check, faults[_i].message);
    const char *report = run_tool(1, faulty.text);
    assert_contains(report, line);
    if (strcmp(faults[_i].check, "loads") != 0)
        assert_contains(report, "ok    lets_threads_share_a_kernel");
}

TEST(ends_a_check_that_hangs)
{
    setenv("FAULT", "hang", true);
    assert_contains(run_tool(1, "--timeout=1", "--check=moves_bytes_at_any_offset_in_order", faulty.text),
                    "it took more than 1 s");
}

TEST(refuses_a_file_that_is_no_plugin)
{
    assert_contains(run_tool(1, "/proc/version"), "FAIL  loads: it can't be loaded");
    assert_contains(run_tool(1, built_file("../core/libtornado.so").text), "FAIL  loads: it is no plugin");
}

TEST(does_not_pass_a_plugin_with_no_device)
{
    setenv("FAULT", "no driver", true);
    assert_contains(run_tool(77, faulty.text), "the cable is loose");
}

TEST(checks_only_the_chosen_device)
{
    setenv("FAULT", "second device", true);
    ck_assert_int_eq(chdir(built_file("plugins").text), 0);
    assert_contains(run_tool(0, "--device=0", "--check=describes_the_device", "faulty.so"),
                    "4 passed, 0 skipped");
    assert_contains(run_tool(2, "--device=2", "faulty.so"), "numbered from 0 to 1");
}

TEST(launches_the_users_program)
{
    setenv("FAULT", "binaries only", true);
    assert_contains(run_tool(0, faulty.text),
                    "skip  runs_commands_in_order: the test kernels are in no format");

    /* With one kernel renamed, since only `scale` is needed. */
    char *text = strdup(run_tool(0, "--source", "Host-C"));
    strstr(text, "locate")[0] = 'L';
    pl_path folder = temporary_folder(), file = pl_path_in(&folder, "déjà vu.c");
    ck_assert_int_eq(pl_file_write(&file, text, strlen(text), rig_error()), TORNADO_PL_OK);
    free(text);
    const char *report = run_tool(0, "--program", file.text, "--format=host-c", faulty.text);
    assert_contains(report, "ok    runs_commands_in_order");
    assert_contains(report, "skip  runs_each_item_of_a_grid_once: the program has no kernel \"locate\"");
    assert_contains(run_tool(1, "--program", file.text, faulty.text), "FAIL  builds_a_program");
}

TEST(explains_its_command_line)
{
    assert_contains(run_tool(0, "--help"), "--program FILE");
    assert_contains(run_tool(0, "--version"), TORNADO_VERSION);
    assert_contains(run_tool(0, "--list"), "\nfills_bytes\n");
    assert_contains(run_tool(2, "--"), "name one plugin");
    assert_contains(run_tool(2, "absent.so"), "can't find absent.so");
    assert_contains(run_tool(2, "--check=all", faulty.text), "no check is called \"all\"");
    assert_contains(run_tool(2, "--device=one", faulty.text), "--device takes a whole number");
    assert_contains(run_tool(2, "--format=xclbin", faulty.text), "no format is called \"xclbin\"");
    assert_contains(run_tool(2, "--program=/", faulty.text), "can't read /: Is a directory");
    assert_contains(run_tool(2, "--source=ptx"), "aren't written in");
}
