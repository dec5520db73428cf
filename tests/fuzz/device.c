/* Names of devices and back ends, such as "mixed:1". What is found goes by its id too, and a refusal says
 * why. */
#include <tornado/device.h>

#include "core/devices/backend.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    char *name = fuzz_text(bytes, count);
    tornado_device *device = tornado_device_find(name);
    if (device)
        REQUIRE(tornado_device_find(tornado_device_get_info(device)->id) == device);
    else
        REQUIRE(strstr(tornado_error(), "no device") == tornado_error());

    const backend *installed = backend_installed(name);
    REQUIRE(!installed || strcasestr(name, installed->name));

    tornado_device *matches[2];
    size_t match_count = tornado_device_select_by_name(name, matches, 2);
    for (size_t i = 0; i < match_count && i < 2; i++)
        REQUIRE(strcasestr(tornado_device_get_info(matches[i])->name, name));
    free(name);
    return 0;
}
