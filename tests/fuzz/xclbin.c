/* Our checks of an xclbin. What they accept must be safe for the plugin to use. */
#include "plugins/fpga/xclbin.h"

#include "tests/fuzz/target.h"

static bool is_sound(const xclbin_kernel *kernel)
{
    bool sound = memchr(kernel->name, 0, sizeof kernel->name) && memchr(kernel->unit, 0, sizeof kernel->unit);
    for (uint32_t i = 0; i < kernel->argument_count; i++) {
        const xclbin_argument *a = &kernel->arguments[i];
        sound &= a->kind != TORNADO_PL_UNKNOWN && a->bytes <= a->register_bytes &&
                 a->register_bytes <= XCLBIN_MAX_REGISTER_BYTES;
    }
    return sound;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    char message[256] = "";
    xclbin file;
    bool is_accepted =
        xclbin_read(bytes, count, &file, &(tornado_pl_error){message, sizeof message}) == TORNADO_PL_OK;
    REQUIRE(is_accepted || *message);
    for (uint32_t i = 0; is_accepted && i < file.kernel_count; i++)
        REQUIRE(is_sound(&file.kernels[i]));
    xclbin_free(&file);
    return 0;
}
