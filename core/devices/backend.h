/* Plugins: finding them (backend_discover.c), then opening and ordering them (backend.c). */
#ifndef TORNADO_CORE_DEVICES_BACKEND_H
#define TORNADO_CORE_DEVICES_BACKEND_H

#include "core/devices/device.h"

typedef struct backend {
    struct backend *next;
    tornado_plugin plugin; /* all zeros if the file is no usable plugin */
    bool settled;          /* its driver has been tried, or never will be; then nothing here changes */
    bool lacked_memory;    /* to open, so asking for it by name unsettles it */
    tornado_device *devices;
    uint32_t device_count;
    uint32_t gpu_count;
    tornado_absent_backend about; /* the reason is empty unless it has settled with no device */
    char name[256];
    char reason[1024];
    char path[];
} backend;

/* Lists the plugins, and the files and folders that failed to give one, by falling priority. Opens no
 * driver. Fails only if memory runs out, and then lists nothing. */
tornado_status backend_discover(backend **list);

/* The plugin folder beside this library, or "" if that is unknown. */
const char *backend_own_folder(void);

/* Settles it as absent. */
void backend_refuse(backend *entry, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* In a forked child, which has one thread: orphans the back ends that can't go on. */
void backends_note_fork(void);

/* Each opens as few drivers as it can, and gives a back end with devices, or NULL and a tornado_error. */
const backend *backend_named(const char *name);
const backend *backend_at(size_t position);
/* Opens no driver, so it may have no devices. White space around the name is ignored. */
const backend *backend_installed(const char *name);

#endif
