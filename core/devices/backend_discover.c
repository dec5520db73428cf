/* Finds plugins in TORNADO_PLUGIN_PATH, then beside this library. They are code that we run, so no path is
 * ever taken relative to the working directory. */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <ltdl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/devices/backend.h"
#include "support/basics.h"
#include "support/plugin_table.h"

#define PLUGIN_FOLDER "tornado-plugins"

static char own_folder[PATH_MAX + sizeof PLUGIN_FOLDER];

/* At load time: the loader may know us by a relative path, and the program may change directory later. */
__attribute__((constructor)) static void find_own_folder(void)
{
    Dl_info library;
    if (dladdr(own_folder, &library) && realpath(library.dli_fname, own_folder))
        memcpy(strrchr(own_folder, '/') + 1, PLUGIN_FOLDER, sizeof PLUGIN_FOLDER);
    else
        own_folder[0] = '\0';
}

const char *backend_own_folder(void)
{
    return own_folder;
}

void backend_refuse(backend *entry, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(entry->reason, sizeof entry->reason, format, arguments);
    va_end(arguments);
    entry->settled = true;
}

/* Named after its file, until the plugin gives its own name. */
static backend *entry_new(const char *folder, const char *file)
{
    size_t path_bytes = strlen(folder) + strlen(file) + 2;
    backend *entry = calloc(1, sizeof *entry + path_bytes);
    if (!entry)
        return NULL;
    snprintf(entry->path, path_bytes, "%s%s%s", folder, *file ? "/" : "", file);
    snprintf(entry->name, sizeof entry->name, "%.*s", (int)strcspn(file, "."), file);
    entry->about = (tornado_absent_backend){entry->name, entry->path, entry->reason};
    return entry;
}

static void insert(backend **list, backend *entry)
{
    while (*list && (*list)->plugin.priority >= entry->plugin.priority)
        list = &(*list)->next;
    entry->next = *list;
    *list = entry;
}

/* Files */

/* ltdl says "file not found" whatever went wrong, so ask the system's loader. */
static void explain_load_failure(backend *entry)
{
    void *library = dlopen(entry->path, RTLD_LAZY | RTLD_LOCAL);
    backend_refuse(entry, "it can't be loaded: %s", library ? lt_dlerror() : dlerror());
    if (library)
        dlclose(library);
}

static void take_table(backend *entry, tornado_plugin plugin)
{
    if (!plugin.host_unpin)
        plugin.host_pin = NULL;
    if (!plugin.event_record || !plugin.event_elapsed || !plugin.event_destroy) {
        plugin.event_record = NULL;
        plugin.event_elapsed = NULL;
        plugin.event_destroy = NULL;
    }
    if (!plugin.recording_create || !plugin.recording_destroy || !plugin.recording_set)
        plugin.replay = NULL;
    entry->plugin = plugin;
    snprintf(entry->name, sizeof entry->name, "%s", plugin.name);
}

static void load(backend *entry)
{
    lt_dladvise advice = NULL;
    lt_dlhandle module = NULL;
    if (lt_dladvise_init(&advice) == 0 && lt_dladvise_local(&advice) == 0)
        module = lt_dlopenadvise(entry->path, advice);
    lt_dladvise_destroy(&advice);
    if (!module) {
        explain_load_failure(entry);
        return;
    }
    tornado_plugin plugin;
    char reason[256];
    if (plugin_table_read(lt_dlsym(module, "tornado_plugin_entry"), &plugin, reason, sizeof reason)) {
        take_table(entry, plugin);
    } else {
        backend_refuse(entry, "%s", reason);
        lt_dlclose(module);
    }
}

static bool add_file(backend **list, const char *folder, const char *file)
{
    backend *entry = entry_new(folder, file);
    if (!entry)
        return false;
    load(entry);
    for (const backend *earlier = *list; earlier && !entry->settled; earlier = earlier->next) {
        if (earlier->plugin.name == entry->plugin.name) { /* the same file, by another path */
            free(entry);
            return true;
        }
        if (earlier->plugin.name && pl_is_word(earlier->name, entry->name)) {
            entry->plugin = (tornado_plugin){0};
            backend_refuse(entry, "%s has the same name, and was found first", earlier->path);
        }
    }
    insert(list, entry);
    return true;
}

/* Folders */

static int is_shared_object(const struct dirent *file)
{
    const char *extension = strrchr(file->d_name, '.');
    return file->d_name[0] != '.' && extension && strcmp(extension, ".so") == 0;
}

static bool refuse_folder(backend **list, const char *folder, const char *reason)
{
    backend *entry = entry_new(folder, "");
    if (!entry)
        return false;
    snprintf(entry->name, sizeof entry->name, "%s", folder);
    backend_refuse(entry, "this plugin folder isn't searched: %s", reason);
    insert(list, entry);
    return true;
}

static bool add_folder(backend **list, const char *folder)
{
    if (folder[0] != '/')
        return !folder[0] || refuse_folder(list, folder, "its path isn't absolute");
    struct dirent **files;
    /* Unlike alphasort, the same order in every locale. */
    int count = scandir(folder, &files, is_shared_object, versionsort);
    if (count < 0)
        return errno != ENOMEM && refuse_folder(list, folder, strerror(errno));
    bool ok = true;
    for (int i = 0; i < count; i++) {
        ok = ok && add_file(list, folder, files[i]->d_name);
        free(files[i]);
    }
    free(files);
    return ok;
}

tornado_status backend_discover(backend **list)
{
    *list = NULL;
    const char *variable = secure_getenv("TORNADO_PLUGIN_PATH");
    char *folders = strdup(variable ? variable : ""), *rest = folders;
    bool ok = folders && lt_dlinit() == 0;
    while (ok && rest) {
        char *folder = strsep(&rest, ":");
        excerpt path = trim(folder, strlen(folder));
        folder[path.start - folder + path.length] = '\0';
        ok = add_folder(list, path.start);
    }
    free(folders);
    if (ok && add_folder(list, own_folder))
        return TORNADO_OK;

    while (*list) {
        backend *entry = *list;
        *list = entry->next;
        free(entry);
    }
    return fail_out_of_memory();
}
