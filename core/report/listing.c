#include "core/report/listing.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/devices/backend.h"

static char *disassembled(const jit_code *code)
{
    char *path, *text;
    if (asprintf(&path, "%s/spirv-disassembler.module", backend_own_folder()) < 0)
        return NULL;
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    free(path);
    __typeof__(tornado_spirv_disassemble) *disassemble =
        module ? dlsym(module, "tornado_spirv_disassemble") : NULL;
    if (disassemble)
        text = disassemble((const uint32_t *)code->source, code->source_bytes / sizeof(uint32_t));
    else if (asprintf(&text, "; Showing SPIR-V takes a Tornado that was built with SPIRV-Tools: %s",
                      dlerror()) < 0)
        text = NULL;
    if (module)
        dlclose(module);
    return text;
}

char *listing_of(const jit_code *code, jit_dialect dialect)
{
    return dialect == JIT_SPIRV ? disassembled(code) : strdup(code->source);
}
