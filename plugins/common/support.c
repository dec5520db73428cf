#include "plugins/common/support.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void pl_set_pci_address(tornado_pl_device_info *info, uint32_t domain, uint32_t bus, uint32_t device,
                        uint32_t function)
{
    snprintf(info->pci_address, sizeof info->pci_address, "%04x:%02x:%02x.%x", domain & 0xfffff, bus & 0xff,
             device & 0xff, function & 7);
}

void pl_return_struct(void *to, const void *full, size_t bytes)
{
    uint32_t size = *(uint32_t *)to;
    memcpy(to, full, size < bytes ? size : bytes);
    *(uint32_t *)to = size;
}

tornado_pl_status pl_check_32_bit_grid(const tornado_pl_launch *launch, tornado_pl_error *error)
{
    for (int axis = 0; axis < 3; axis++)
        if (launch->groups[axis] > UINT32_MAX / (launch->local_size[axis] ?: 1))
            return pl_fail(error, TORNADO_PL_FAILED,
                           "%" PRIu64 " work-groups along axis %d have 2^32 work-items or more, which the "
                           "device can't count",
                           launch->groups[axis], axis);
    return TORNADO_PL_OK;
}

bool pl_scratch_reserve(pl_scratch *scratch, size_t bytes)
{
    if (bytes <= scratch->bytes)
        return true;
    void *memory;
    if (posix_memalign(&memory, 64, bytes) != 0)
        return false;
    free(scratch->memory);
    *scratch = (pl_scratch){memory, bytes};
    return true;
}

const char *pl_library_fill(void *library, const pl_symbol *symbols, size_t count, void *table)
{
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(library, symbols[i].name);
        if (!address)
            return symbols[i].name;
        memcpy((char *)table + symbols[i].offset, &address, sizeof address);
    }
    return NULL;
}

void *pl_library_open(const char *file, const pl_symbol *symbols, size_t count, void *table,
                      tornado_pl_error *error)
{
    void *library = dlopen(file, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library) {
        pl_describe(error, "%s", dlerror());
        return NULL;
    }
    const char *missing = pl_library_fill(library, symbols, count, table);
    if (!missing)
        return library;
    pl_describe(error, "%s is too old: it lacks %s", file, missing);
    dlclose(library);
    return NULL;
}
