#include "core/cache/program_store.h"

#include <stdlib.h>

#include "core/base/error.h"

static const char kind[] = "program";

/* For calls whose failure is only a miss. */
#define IGNORED_ERROR (&(tornado_pl_error){(char[256]){0}, 256})

bool program_store_add_compiler(disk_key *key, tornado_device *device, const tornado_pl_source *source)
{
    /* Our own version stands for the flags that plugins add. */
    const tornado_plugin *plugin = &device->plugin;
    const tornado_pl_device_info *info = &device->info;
    const char *texts[] = {TORNADO_VERSION, plugin->name,         info->name,
                           info->platform,  info->driver_version, source->flags};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        disk_key_add_text(key, texts[i]);
    uint32_t options[] = {source->format, source->strict_math};
    disk_key_add(key, options, sizeof options);
    return plugin->compiler_identity &&
           plugin->compiler_identity(device->handle, source, &(tornado_pl_sink){disk_key_take, key},
                                     IGNORED_ERROR) == TORNADO_PL_OK;
}

/* A user's file has none: it may include others, which we can't see. */
static bool make_key(tornado_device *device, const tornado_pl_source *source, disk_key *key)
{
    if (!device->plugin.program_save || source->path)
        return false;
    disk_key_add(key, source->bytes, source->byte_count);
    return program_store_add_compiler(key, device, source);
}

static bool restore(tornado_device *device, const tornado_pl_source *source, disk_key key,
                    tornado_pl_program **program)
{
    tornado_pl_source binary = *source;
    void *bytes = disk_store_get(kind, key, &binary.byte_count);
    binary.format = TORNADO_PL_BINARY;
    binary.bytes = bytes;
    bool restored = bytes && device->plugin.program_create(device->handle, &binary, program, IGNORED_ERROR) ==
                                 TORNADO_PL_OK;
    free(bytes);
    return restored;
}

static void keep(void *key, const void *binary, size_t bytes)
{
    disk_store_put(kind, *(disk_key *)key, binary, bytes);
}

tornado_status program_store_create(tornado_device *device, const tornado_pl_source *source,
                                    tornado_pl_program **program, bool *compiled)
{
    disk_key key = {0};
    bool has_key = make_key(device, source, &key);
    *compiled = !has_key || !restore(device, source, key, program);
    if (!*compiled)
        return TORNADO_OK;
    TRY(device_check(device, device->plugin.program_create(device->handle, source, program, plugin_error())));
    if (has_key)
        device->plugin.program_save(*program, &(tornado_pl_sink){keep, &key}, IGNORED_ERROR);
    return TORNADO_OK;
}
