/* A plugin for the tests of discovery. They copy it under many names, and its file's name picks what it is.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <tornado/plugin.h>

static char name[64];

static int is(const char *start)
{
    return strncmp(name, start, strlen(start)) == 0;
}

static tornado_pl_status mock_open(tornado_pl_backend **backend, uint32_t *count, tornado_pl_error *error)
{
    char variable[80];
    snprintf(variable, sizeof variable, "OPENED_%s", name);
    setenv(variable, getenv(variable) ? "again" : "once", 1);
    *backend = NULL;
    *count = is("empty") ? 0 : is("mixed") ? 4 : 1;
    snprintf(error->message, error->capacity, "the cable is loose");
    return is("broken") ? TORNADO_PL_UNAVAILABLE : TORNADO_PL_OK;
}

static void mock_close(tornado_pl_backend *backend)
{
    (void)backend;
}

/* "mixed" has a CPU, a GPU, a device that fails, and a GPU. */
static tornado_pl_status mock_info(tornado_pl_backend *backend, uint32_t index, tornado_pl_device_info *info,
                                   tornado_pl_error *error)
{
    (void)backend, (void)error;
    info->kind = is("gpu") || index % 2 ? TORNADO_PL_GPU : TORNADO_PL_CPU;
    info->formats = TORNADO_PL_OPENCL_C;
    snprintf(info->name, sizeof info->name, "device %u", index);
    memset(info->platform, 'x', sizeof info->platform);
    return index == 2 ? TORNADO_PL_FAILED : TORNADO_PL_OK;
}

const tornado_plugin *tornado_plugin_entry(void)
{
    Dl_info file;
    dladdr(name, &file);
    const char *base = strrchr(file.dli_fname, '/') + 1;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(base, "."), base);

    /* Followed by slots from the future. Discovery calls none but the three above. */
    static union {
        tornado_plugin plugin;
        void (*slots[64])(void);
    } table;
    for (size_t i = 0; i < 64; i++)
        table.slots[i] = abort;
    tornado_plugin *plugin = &table.plugin;
    plugin->size = is("newer")     ? sizeof table
                   : is("older")   ? offsetof(tornado_plugin, event_elapsed)
                   : is("stunted") ? offsetof(tornado_plugin, launch)
                                   : sizeof *plugin;
    plugin->abi_major = is("major") ? 2 : TORNADO_PLUGIN_ABI_MAJOR;
    plugin->name = name;
    plugin->priority = is("gpu_low") ? 1000 : is("gpu") ? 2000 : 3000;
    plugin->open = mock_open;
    plugin->close = mock_close;
    plugin->device_info = mock_info;
    return is("null") ? NULL : plugin;
}
