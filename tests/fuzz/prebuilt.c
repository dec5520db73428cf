/* The readers of users' kernel files: SPIR-V, ELF, fatbins and text. */
#include "plugins/ptx/prebuilt.h"
#include "core/foreign/file.h"
#include "core/foreign/spirv.h"
#include "plugins/spirv/module.h"
#include "support/elf.h"
#include "tests/fuzz/target.h"

static void read_spirv(const jit_code *code, const char *entry)
{
    tornado_pl_kernel_info info = {0};
    if (!spirv_kernel_info(code, entry, &info))
        return;
    REQUIRE(info.parameter_count < code->source_bytes);
    for (uint32_t i = 0; i < info.parameter_count && i < 16; i++) {
        tornado_pl_parameter parameter = {0};
        spirv_kernel_parameter(code, entry, i, &parameter);
        REQUIRE(parameter.kind != TORNADO_PL_UNKNOWN);
    }
}

static void read_text(const uint8_t *bytes, size_t count)
{
    char *text = calloc(count + 1, 1);
    REQUIRE(text);
    if (tidy_text(memcpy(text, bytes, count), &count) == TORNADO_OK)
        REQUIRE(strlen(text) == count && !strchr(text, '\r'));
    free(text);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count)
{
    char message[256] = "";
    tornado_pl_error error = {message, sizeof message};
    tornado_pl_source source = {.size = sizeof source, .bytes = bytes, .byte_count = count};
    bool is_spirv = spirv_module_check(bytes, count, &error) == TORNADO_PL_OK;
    bool is_cuda = ptx_binary_check(&source, &error) == TORNADO_PL_OK;
    bool is_elf = pl_elf_machine(&source) && pl_elf_check(&source, &error) == TORNADO_PL_OK;
    REQUIRE(!is_spirv || (spirv_has_magic(bytes, count) && !is_cuda && !is_elf));
    REQUIRE(*message);
    read_spirv(&(jit_code){.source = (const char *)bytes, .source_bytes = count}, "scale");
    read_text(bytes, count);
    return 0;
}
