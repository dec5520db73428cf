#include "support/plugin_table.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_NAME_LENGTH = 31
};

static bool is_valid_name(const char *name)
{
    static const char allowed[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    return name && isalpha((unsigned char)name[0]) && !name[strspn(name, allowed)] &&
           strlen(name) <= MAX_NAME_LENGTH;
}

static const char *missing_slot(const tornado_plugin *plugin)
{
#define SLOT(name) {#name, plugin->name != NULL}
    const struct {
        const char *name;
        bool present;
    } required[] = {
        SLOT(open),         SLOT(close),          SLOT(device_info),
        SLOT(device_open),  SLOT(device_close),   SLOT(buffer_alloc),
        SLOT(buffer_free),  SLOT(program_create), SLOT(program_destroy),
        SLOT(kernel_get),   SLOT(queue_create),   SLOT(queue_destroy),
        SLOT(queue_finish), SLOT(write),          SLOT(read),
        SLOT(launch),
    };
    for (size_t i = 0; i < sizeof required / sizeof *required; i++)
        if (!required[i].present)
            return required[i].name;
    return NULL;
}

bool plugin_table_read(const tornado_plugin *(*entry)(void), tornado_plugin *plugin, char *reason,
                       size_t capacity)
{
    const tornado_plugin *table = entry ? entry() : NULL;
    *plugin = (tornado_plugin){0};
    if (table) {
        size_t whole_slots = table->size - table->size % sizeof(void *);
        memcpy(plugin, table, whole_slots < sizeof *plugin ? whole_slots : sizeof *plugin);
    }
    if (!entry)
        snprintf(reason, capacity, "it is no plugin: it doesn't export tornado_plugin_entry");
    else if (!plugin->size)
        snprintf(reason, capacity, "tornado_plugin_entry gives no table");
    else if (plugin->abi_major != TORNADO_PLUGIN_ABI_MAJOR)
        snprintf(reason, capacity,
                 "it was built for version %u of the plugin ABI, and this Tornado has version %u",
                 plugin->abi_major, TORNADO_PLUGIN_ABI_MAJOR);
    else if (missing_slot(plugin))
        snprintf(reason, capacity, "its table lacks the required slot \"%s\"", missing_slot(plugin));
    else if (!is_valid_name(plugin->name))
        snprintf(reason, capacity, "its name must be a letter, then letters, digits, '_' or '-', %d at most",
                 MAX_NAME_LENGTH);
    else
        return true;
    return false;
}
