/* The parts of the spirv plugin that touch no driver: the list of devices, over two made-up APIs, and the
 * check of modules. */
#include <spirv/unified1/spirv.h>
#include <stdio.h>

#include "plugins/common/opencl/table.h"
#include "plugins/spirv/level_zero/table.h"
#include "plugins/spirv/module.h"
#include "tests/plugins/rig.h"
#include "tests/support/spirv_val.h"
#include "tools/tornado-conformance/kernels.h"

/* An API with no addresses is absent. */
struct tornado_pl_backend {
    const char *name;
    const char *pci_addresses[4];
    int times_open;
};

static tornado_pl_backend level_zero = {.name = "ze"}, opencl = {.name = "cl"};

static tornado_pl_status open_api(tornado_pl_backend *api, tornado_pl_backend **out, uint32_t *count,
                                  tornado_pl_error *error)
{
    for (*count = 0; api->pci_addresses[*count];)
        ++*count;
    if (!*count)
        return pl_fail(error, TORNADO_PL_UNAVAILABLE, "no %s", api->name);
    api->times_open++;
    *out = api;
    return TORNADO_PL_OK;
}

tornado_pl_status level_zero_open(tornado_pl_backend **out, uint32_t *device_count, tornado_pl_error *error)
{
    return open_api(&level_zero, out, device_count, error);
}

tornado_pl_status opencl_open_for_spirv(tornado_pl_backend **out, uint32_t *device_count,
                                        tornado_pl_error *error)
{
    return open_api(&opencl, out, device_count, error);
}

static void close_api(tornado_pl_backend *api)
{
    api->times_open--;
}

static tornado_pl_status describe(tornado_pl_backend *api, uint32_t index, tornado_pl_device_info *info,
                                  tornado_pl_error *error)
{
    (void)error;
    snprintf(info->name, sizeof info->name, "%s%u", api->name, index);
    snprintf(info->pci_address, sizeof info->pci_address, "%s", api->pci_addresses[index]);
    return TORNADO_PL_OK;
}

const tornado_plugin level_zero_table = {.close = close_api, .device_info = describe};
const tornado_plugin opencl_table = {.close = close_api, .device_info = describe};

/* Their names, or why there are none. */
static const char *devices_of(tornado_pl_backend first, tornado_pl_backend second)
{
    static char names[128];
    const tornado_plugin *plugin = tornado_plugin_entry();
    tornado_pl_backend *backend;
    uint32_t count;
    level_zero = first;
    opencl = second;
    if (plugin->open(&backend, &count, rig_error()) != TORNADO_PL_OK)
        return rig_error()->message;
    for (uint32_t i = 0, length = 0; i < count; i++) {
        tornado_pl_device_info info = {.size = sizeof info};
        ck_assert_int_eq(plugin->device_info(backend, i, &info, rig_error()), TORNADO_PL_OK);
        length += snprintf(names + length, sizeof names - length, "%s%.8s", i ? " " : "", info.name);
    }
    plugin->close(backend);
    ck_assert(!level_zero.times_open && !opencl.times_open);
    return names;
}

#define API(label, ...) ((tornado_pl_backend){.name = (label), .pci_addresses = {__VA_ARGS__}})

TEST(lists_a_gpu_once_and_prefers_level_zero)
{
    ck_assert_str_eq(devices_of(API("ze", "a", ""), API("cl", "a", "b", "")), "ze0 ze1 cl1 cl2");
}

TEST(keeps_the_tiles_of_one_card)
{
    ck_assert_str_eq(devices_of(API("ze", "a", "a"), API("cl", "a", "a")), "ze0 ze1");
}

TEST(works_with_either_api_alone)
{
    ck_assert_str_eq(devices_of(API("ze", NULL), API("cl", "a")), "cl0");
    ck_assert_str_eq(devices_of(API("ze", "a"), API("cl", NULL)), "ze0");
    ck_assert_str_eq(devices_of(API("ze", NULL), API("cl", NULL)), "no ze, and no cl");
}

static uint32_t words[1024];
static size_t word_count;

SUITE_SETUP(copy_module)
{
    const uint32_t *module = kernels_spirv(&word_count);
    memcpy(words, module, word_count * sizeof *words);
}

static const char *fault_of(size_t byte_count)
{
    return spirv_module_check(words, byte_count, rig_error()) == TORNADO_PL_OK ? "" : rig_error()->message;
}

TEST(accepts_a_valid_module)
{
    ck_assert_msg(spirv_validate(words, word_count * sizeof *words, rig_error()) == TORNADO_PL_OK, "%s",
                  rig_error()->message);
    ck_assert_str_eq(fault_of(word_count * sizeof *words), "");
}

TEST(refuses_every_part_of_a_module)
{
    for (size_t bytes = 0; bytes < word_count * sizeof *words; bytes++)
        assert_contains(fault_of(bytes), bytes < sizeof *words ? "no SPIR-V module" : "cut short");
}

TEST(refuses_other_kinds_of_module)
{
    uint32_t *model = words;
    while (*model != (3 << SpvWordCountShift | SpvOpMemoryModel))
        model++;
    model[1] = SpvAddressingModelLogical;
    assert_contains(fault_of(word_count * sizeof *words), "may be a shader");
    model[0] = SpvOpMemoryModel;
    assert_contains(fault_of(word_count * sizeof *words), "damaged");
    words[0] = __builtin_bswap32(words[0]);
    assert_contains(fault_of(word_count * sizeof *words), "byte order");
}
