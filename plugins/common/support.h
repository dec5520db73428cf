/* Small things that every plugin needs. */
#ifndef TORNADO_PLUGINS_SUPPORT_H
#define TORNADO_PLUGINS_SUPPORT_H

#include <stdbool.h>
#include <stdlib.h>
#include <tornado/plugin.h>

#include "support/basics.h"

/* Ends a slot that has allocated `object` to hand it out: returns it, or frees it and returns NULL. */
static inline void *pl_keep_if_ok(void *object, tornado_pl_status status)
{
    if (status == TORNADO_PL_OK)
        return object;
    free(object);
    return NULL;
}

/* Declares the function that is a slot of the table. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define PL_SLOT(prefix, slot) __typeof__(*((tornado_plugin *)0)->slot) prefix##_##slot

void pl_set_pci_address(tornado_pl_device_info *info, uint32_t domain, uint32_t bus, uint32_t device,
                        uint32_t function);

/* A field of the caller's struct, or 0 if its version of the struct ends before it. */
#define PL_FIELD(pointer, field)                                                                             \
    ((pointer)->size >= offsetof(__typeof__(*(pointer)), field) + sizeof(pointer)->field ? (pointer)->field  \
                                                                                         : 0)

/* Gives the caller as much of `full` as its version of the struct, which opens with its size, has room for.
 */
void pl_return_struct(void *to, const void *full, size_t bytes);
#define pl_return_info(to, full) pl_return_struct(to, full, sizeof(tornado_pl_device_info))

/* For a GPU that counts the work-items along each axis in 32 bits, and may wrap around in silence. */
tornado_pl_status pl_check_32_bit_grid(const tornado_pl_launch *launch, tornado_pl_error *error);

/* The first member of a device, program, kernel, queue or event, in code that may share a plugin with another
 * driver's. It tells whose slots take the object. */
typedef struct pl_handle {
    const tornado_plugin *table;
} pl_handle;

/* Memory that is kept between launches, so that a repeated launch allocates nothing. Starts zeroed. */
typedef struct pl_scratch {
    void *memory; /* aligned to 64 bytes; the owner frees it */
    size_t bytes;
} pl_scratch;

/* Growing loses the content. */
bool pl_scratch_reserve(pl_scratch *scratch, size_t bytes);

/* A member of such a table as pl_library_open fills, for a function that the vendor's header declares. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declarator */
#define PL_FUNCTION_POINTER(name) __typeof__(name) *name;

typedef struct pl_symbol {
    const char *name;
    size_t offset; /* of its function pointer in the table */
} pl_symbol;

#define PL_SYMBOL(table, name) {#name, offsetof(table, name)},

/* Opens a vendor's library and fills `table` from it. Returns the handle, or NULL with a description.
 * The code stays mapped after dlclose: drivers leave threads and exit handlers behind. */
void *pl_library_open(const char *file, const pl_symbol *symbols, size_t count, void *table,
                      tornado_pl_error *error);
/* For what only newer versions have. Returns the name of one that is missing, or NULL. */
const char *pl_library_fill(void *library, const pl_symbol *symbols, size_t count, void *table);

#endif
