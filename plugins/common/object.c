#include "plugins/common/object.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/statvfs.h>
#include <unistd.h>

pl_path pl_object_path(const pl_path *directory)
{
    /* dlopen answers a path that it has seen with the old code, and a removed directory's name can recur. */
    static atomic_ulong serial;
    char name[32];
    snprintf(name, sizeof name, "kernel-%lu.so", atomic_fetch_add(&serial, 1));
    return pl_path_in(directory, name);
}

/* Replaces the file with a link to a copy in memory, and returns the copy's descriptor, or -1. */
static int move_to_memory(const pl_path *object)
{
    int file = open(object->text, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return -1;
    int memory = memfd_create("tornado-kernel", MFD_CLOEXEC);
    ssize_t sent = memory < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(memory, file, NULL, 1 << 30);
    close(file);

    char name[32];
    snprintf(name, sizeof name, "/proc/self/fd/%d", memory);
    if (sent == 0 && unlink(object->text) == 0 && symlink(name, object->text) == 0)
        return memory;
    if (memory >= 0)
        close(memory);
    return -1;
}

tornado_pl_status pl_object_load(const pl_path *object, void **library, tornado_pl_error *error)
{
    struct statvfs mount;
    int memory = -1;
    if (statvfs(object->text, &mount) == 0 && (mount.f_flag & ST_NOEXEC)) {
        memory = move_to_memory(object);
        if (memory < 0)
            return pl_fail(error, TORNADO_PL_FAILED,
                           "%s is on a noexec mount and can't be moved to memory (%s): set TMPDIR to another",
                           object->text, strerror(errno));
    }
    *library = dlopen(object->text, RTLD_NOW | RTLD_LOCAL);
    if (memory >= 0)
        close(memory);
    if (!*library)
        return pl_fail(error, TORNADO_PL_COMPILE_FAILED, "can't load the compiled code: %s", dlerror());
    return TORNADO_PL_OK;
}
