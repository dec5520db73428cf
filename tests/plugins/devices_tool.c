/* tornado-devices, as a user runs it. */
#include <jansson.h>
#include <stdlib.h>

#include "tests/plugins/folder.h"
#include "tests/plugins/rig.h"

/* `option` may be NULL. */
static const char *run_tool(const char *option, int expected_status)
{
    return run_built((const char *[]){"../tools/tornado-devices/tornado-devices", option, NULL},
                     expected_status);
}

SUITE_SETUP(set_environment)
{
    setenv("TORNADO_DEVICE", "cpu", 1);
    setenv("TORNADO_PLUGIN_PATH", "/caf\xe9 \"x\"", 1);
}

TEST(lists_devices_and_absent_back_ends)
{
    const char *output = run_tool(NULL, 0);
    assert_contains(output, "Number of Tornado drivers: ");
    assert_contains(output, "Driver: cpu\n  Total number of cpu devices  : 1\n  Tornado device=");
    assert_contains(output, ":0  (DEFAULT)\n    CPU -- [Host] -- ");
    assert_contains(output, "        Device OpenCL C version: N/A\n");
    assert_contains(output, "        NUMA Node: ");
    assert_contains(output, "Absent: /caf");
    assert_contains(output, "No such file");
}

TEST(prints_json)
{
    json_t *root = json_loads(run_tool("--json", 0), 0, NULL), *entry;
    ck_assert_ptr_nonnull(root);
    size_t i, matches = 0;
    json_array_foreach(json_object_get(root, "backends"), i, entry)
    {
        json_t *device = json_array_get(json_object_get(entry, "devices"), 0);
        if (json_is_true(json_object_get(device, "default"))) {
            ck_assert_str_eq(json_string_value(json_object_get(device, "id")), "cpu:0");
            ck_assert_uint_gt(json_array_size(json_object_get(device, "numa_nodes")), 0);
            matches++;
        }
    }
    json_array_foreach(json_object_get(root, "absent"), i, entry) matches +=
        strcmp(json_string_value(json_object_get(entry, "path")), "/caf? \"x\"") == 0;
    ck_assert_uint_eq(matches, 2);
    json_decref(root);
}

TEST(fails_if_the_default_device_is_missing)
{
    setenv("TORNADO_DEVICE", "cpu:7", 1);
    assert_contains(run_tool(NULL, 1), "tornado-devices: no device \"cpu:7\", which TORNADO_DEVICE names");
}

TEST(explains_its_command_line)
{
    assert_contains(run_tool("--help", 0), "--json");
    assert_contains(run_tool("--version", 0), TORNADO_VERSION);
    assert_contains(run_tool("--jsno", 2), "--jsno");
    assert_contains(run_tool("cpu", 2), "unexpected argument \"cpu\"");
}
