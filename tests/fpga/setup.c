/* examples/fpga.c as a user runs it: with XRT set up or not, with a bitstream, and with v++ to build one. */
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/fpga/card.h"

#define run_example(status, ...) run_built((const char *[]){"fpga/fpga-example", __VA_ARGS__, NULL}, status)

static const char answer[] = "y[999] = 7\n";

static void write_bytes(const char *name, const char *bytes, size_t count)
{
    FILE *file = fopen(name, "w");
    ck_assert(file && fwrite(bytes, 1, count, file) == count && fclose(file) == 0);
}

static void write_text(const char *name, const char *text)
{
    write_bytes(name, text, strlen(text));
}

/* In a folder of its own, with the stand-in for v++ on the PATH. */
static void prepare_for_builds(void)
{
    char *path;
    ck_assert_int_gt(asprintf(&path, "%s:%s", built_file("fpga/stand_in").text, getenv("PATH")), 0);
    setenv("PATH", path, true);
    free(path);
    ck_assert_int_eq(chdir(temporary_folder().text), 0);
    setenv("TORNADO_FPGA_CONF_FILE", "fpga.conf", true);
}

TEST(a_bitstream_stands_in)
{
    ck_assert_str_eq(run_example(0, XCLBIN("example")), answer);
    assert_contains(run_example(1, NULL), "the task has no bitstream");
}

TEST(the_launcher_names_a_bitstream_or_settings)
{
    prepare_for_builds();
    unsetenv("TORNADO_FPGA_CONF_FILE");
    pl_path example = built_file("fpga/fpga-example");
    ck_assert_int_eq(symlink(XCLBIN("example"), "säx py.xclbin"), 0);
    const char *command[] = {"../tools/tornado",
                             "-Dtornado.precompiled.binary=säx py.xclbin,s0.t0.device=fpga:0", example.text,
                             NULL};
    ck_assert_str_eq(run_built(command, 0), answer);
    write_text("my.conf", "DEVICE_NAME = " BOARD_PLATFORM);
    command[1] = "-Dtornado.fpga.conf.file=my.conf";
    assert_contains(run_built(command, 0), answer);
}

/* XRT itself aborts in most of these. */
static const struct {
    const char *variable, *value, *message;
} bad_setups[] = {
    {"XILINX_XRT", NULL, "XILINX_XRT isn't"},
    {"XILINX_XRT", "", "XILINX_XRT isn't"},
    {"XILINX_XRT", "/usr/share", "XILINX_XRT must be the folder"},
    {"XCL_EMULATION_MODE", "SW_EMU", "is \"SW_EMU\", but must be sw_emu"},
    {"XCL_EMULATION_MODE", "", "is \"\", but must be"},
    {"XCL_EMULATION_MODE", "sw_emu", "needs Vitis"},
    {"XCL_EMULATION_MODE", NULL, "the fpga back end is absent"},
};

TEST_LOOP(says_why_xrt_is_not_set_up, COUNT_OF(bad_setups))
{
    unsetenv("XILINX_VITIS");
    if (bad_setups[_i].value)
        setenv(bad_setups[_i].variable, bad_setups[_i].value, true);
    else
        unsetenv(bad_setups[_i].variable);
    assert_contains(run_example(1, XCLBIN("example")), bad_setups[_i].message);
}

TEST(without_xrt_none_of_it_is_loaded)
{
    unsetenv("XILINX_XRT");
    unsetenv("XCL_EMULATION_MODE");
    if (access("/sys/module/xocl", F_OK) == 0 || access("/sys/module/zocl", F_OK) == 0)
        SKIP("XRT's driver is loaded");
    setenv("LD_DEBUG", "files", true);
    const char *log = run_example(1, NULL);
    assert_contains(log, "fpga.so");
    assert_lacks(log, "libxrt");
}

/* Building */

static bool builds(void)
{
    const char *output = run_example(0, NULL);
    assert_contains(output, answer);
    return strcmp(output, answer) != 0;
}

TEST(builds_a_task_once_and_shows_progress)
{
    prepare_for_builds();
    write_text("fpga.conf", "DEVICE_NAME = " BOARD_PLATFORM "\nFLAGS = --config=link.cfg\n");
    write_text("link.cfg", "one");
    const char *output = run_example(0, NULL);
    assert_contains(output, "tornado: fpga:0: compiling task_saxpy_0 for " BOARD_PLATFORM "\n");
    assert_contains(output, "tornado: fpga:0: v++: [00:00:00] Run vpl: Step synth: Started\n");
    assert_contains(output, answer);
    ck_assert(!builds());

    write_text("link.cfg", "two");
    ck_assert(builds());
    write_text("fpga.conf", "# The same\nFLAGS=--config=link.cfg\nDEVICE_NAME=" BOARD_PLATFORM);
    ck_assert(!builds());
    write_text("fpga.conf", "FLAGS = -O3\nDEVICE_NAME = " BOARD_PLATFORM);
    ck_assert(builds());
}

TEST(another_compiler_or_a_damaged_cache_means_a_build)
{
    prepare_for_builds();
    size_t count;
    char *compiler = read_whole_file(built_file("fpga/stand_in/v++").text, &count);
    write_bytes("my v++", compiler, count);
    ck_assert_int_eq(chmod("my v++", 0700), 0);
    write_text("fpga.conf", "COMPILER = ./my v++\nDEVICE_NAME = " BOARD_PLATFORM);
    ck_assert(builds());

    glob_t entries;
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*/program-*", getenv("TORNADO_CACHE_DIR"));
    ck_assert_int_eq(glob(pattern, 0, NULL, &entries), 0);
    ck_assert_int_eq(truncate(entries.gl_pathv[0], 1000), 0);
    globfree(&entries);
    ck_assert(builds());
    ck_assert(!builds());

    write_bytes("my v++", compiler, count + 1);
    free(compiler);
    ck_assert(builds());
}

static const char *const settings_as_saved[] = {
    "[device]\nDEVICE_NAME = " BOARD_PLATFORM "\n[options]\nCOMPILER=v++\n"
    "FLAGS = -O3 -j12 # It's where flags go (e.g. --config conf.cfg).\n# On AWS\nAWS_ENV = no\nOTHER = 1\n",
    "\xef\xbb\xbf"
    "DEVICE_NAME = " BOARD_PLATFORM "\r\n\r\nFLAGS\u00a0= -O3 -j12\r\n",
    "\t device_name\t=\t\"" BOARD_PLATFORM "\"  \r; a comment\rFlags = '-O3' '-j12'\rCOMPILER =",
};

TEST(reads_settings_as_people_save_them)
{
    prepare_for_builds();
    for (int i = 0; i < COUNT_OF(settings_as_saved); i++) {
        write_text("fpga.conf", settings_as_saved[i]);
        ck_assert_int_eq(builds(), i == 0); /* they all mean the same */
    }
    unsetenv("TORNADO_FPGA_CONF_FILE");
    setenv("TORNADOVM_HOME", ".", true);
    ck_assert(mkdir("etc", 0700) == 0 && rename("fpga.conf", "etc/xilinx-fpga.conf") == 0);
    ck_assert(!builds());
}

TEST(keeps_the_build_where_it_is_asked_to)
{
    prepare_for_builds();
    write_text("fpga.conf", "DEVICE_NAME = " BOARD_PLATFORM "\nDIRECTORY_BITSTREAM = bäu $(te); #1/\n"
                            "DIRECTORY_BITSTREAM = \"bäu $(te); #2/\"");
    ck_assert(builds());
    glob_t files;
    ck_assert_int_eq(glob("bäu $(te); #2/*/{kernel.c,kernel.xclbin,log}", GLOB_BRACE, NULL, &files), 0);
    ck_assert_uint_eq(files.gl_pathc, 3);
    globfree(&files);
}

#define PLATFORM_LINE "DEVICE_NAME = " BOARD_PLATFORM "\n"

static const struct {
    const char *text, *message;
} bad_settings[] = {
    {NULL, "can't read fpga.conf: No such file"},
    {"", "fpga.conf has no DEVICE_NAME"},
    {PLATFORM_LINE "FLAGS -O3\n", "fpga.conf:2: \"FLAGS -O3\" isn't KEY = value"},
    {PLATFORM_LINE "COMPILER = /opt/intel/aoc", "COMPILER is aoc, but only v++"},
    {PLATFORM_LINE "COMPILER = absent++", "Source Vitis's settings64.sh, or set COMPILER in fpga.conf"},
    {PLATFORM_LINE "AWS_ENV = Yes", "fpga.conf:2: Tornado makes no images for AWS"},
    {PLATFORM_LINE "FLAGS = 'open", "a quote is left open"},
    {PLATFORM_LINE "FLAGS = --wrong", "v++ failed\nERROR: [v++ 60-1] unrecognised option '--wrong'"},
    {PLATFORM_LINE "DIRECTORY_BITSTREAM = fpga.conf", "can't build in DIRECTORY_BITSTREAM"},
    {"DEVICE_NAME = another_card", "is the device's platform \"another_card\""},
};

TEST_LOOP(says_what_is_wrong_with_settings, COUNT_OF(bad_settings))
{
    prepare_for_builds();
    if (bad_settings[_i].text)
        write_text("fpga.conf", bad_settings[_i].text);
    assert_contains(run_example(1, NULL), bad_settings[_i].message);
}

TEST(asks_for_utf_8)
{
    prepare_for_builds();
    write_bytes("fpga.conf", "\xff\xfe#\0\n\0", 6);
    assert_contains(run_example(1, NULL), "save it as UTF-8");
}
