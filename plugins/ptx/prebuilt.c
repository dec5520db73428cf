#include "plugins/ptx/prebuilt.h"

#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "support/elf.h"

#define FATBIN_MAGIC 0xBA55ED50U

typedef struct fatbin_header {
    uint32_t magic;
    uint16_t version, header_bytes;
    uint64_t content_bytes;
} fatbin_header;

tornado_pl_status ptx_binary_check(const tornado_pl_source *source, tornado_pl_error *error)
{
    if (pl_elf_machine(source) == EM_CUDA)
        return pl_elf_check(source, error);
    fatbin_header header = {0};
    if (source->byte_count >= sizeof header)
        memcpy(&header, source->bytes, sizeof header);
    if (header.magic != FATBIN_MAGIC)
        return pl_fail(error, TORNADO_PL_COMPILE_FAILED, "the binary is no cubin or fatbin, or is cut short");
    if (header.content_bytes > source->byte_count ||
        header.header_bytes > source->byte_count - header.content_bytes)
        return pl_fail(error, TORNADO_PL_COMPILE_FAILED, "the fatbin is cut short or damaged");
    return TORNADO_PL_OK;
}

/* Such a symbol is "_Z", the name's length, the name, and the parameters' types. */
static bool is_mangled(const char *symbol, const char *name)
{
    char *rest;
    return strncmp(symbol, "_Z", 2) == 0 && strtoul(symbol + 2, &rest, 10) == strlen(name) && *name &&
           strncmp(rest, name, strlen(name)) == 0;
}

const char *ptx_mangled_name(const cuda_api *api, cuda_module module, const char *name)
{
    unsigned count = 0, matches = 0;
    api->cuModuleGetFunctionCount(&count, module);
    cuda_function *functions = calloc(count + 1, sizeof *functions);
    if (!functions || api->cuModuleEnumerateFunctions(functions, count, module) != 0)
        count = 0;
    const char *found = NULL, *symbol;
    for (unsigned i = 0; i < count; i++)
        if (api->cuFuncGetName(&symbol, functions[i]) == 0 && is_mangled(symbol, name)) {
            found = symbol;
            matches++;
        }
    free(functions);
    return matches == 1 ? found : NULL;
}

size_t ptx_parameter_bytes(const cuda_api *api, cuda_function function, uint32_t index)
{
    size_t offset, bytes;
    return api->cuFuncGetParamInfo(function, index, &offset, &bytes) == 0 ? bytes : 0;
}

void ptx_describe_kernel(const cuda_api *api, cuda_function function, tornado_pl_kernel_info *info)
{
    while (ptx_parameter_bytes(api, function, info->parameter_count) > 0)
        info->parameter_count++;
    int items;
    if (api->cuFuncGetAttribute(&items, FUNCTION_GROUP_ITEMS, function) == 0)
        info->max_group_items = items;
}
