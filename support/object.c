#include "support/object.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "support/elf.h"

/* dlopen answers a path that it has seen with the old code, so each path spells out a new number. */
static unsigned long next_serial(void)
{
    static atomic_ulong serial = 1;
    return atomic_fetch_add(&serial, 1);
}

static pl_path new_path_in(const pl_path *directory)
{
    char name[32];
    snprintf(name, sizeof name, "kernel-%lu.so", next_serial());
    return pl_path_in(directory, name);
}

static tornado_pl_status open_library(const char *path, void **library, tornado_pl_error *error)
{
    *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    return *library
               ? TORNADO_PL_OK
               : pl_fail(error, TORNADO_PL_COMPILE_FAILED, "can't load the compiled code: %s", dlerror());
}

static tornado_pl_status load_from_disk(const tornado_pl_source *object, void **library,
                                        tornado_pl_error *error)
{
    pl_path directory;
    PL_TRY(pl_directory_create(&directory, error));
    pl_path path = new_path_in(&directory);
    struct statvfs mount;
    bool is_ready = statvfs(directory.text, &mount) == 0 && !(mount.f_flag & ST_NOEXEC) &&
                    pl_file_write(&path, object->bytes, object->byte_count, error) == TORNADO_PL_OK;
    tornado_pl_status status = is_ready ? open_library(path.text, library, error) : TORNADO_PL_UNAVAILABLE;
    pl_directory_remove(directory.text);
    return status;
}

/* The number's bits are "./" and "/", which change nothing but the spelling. */
static pl_path new_path_to(int file)
{
    pl_path path;
    char *end = stpcpy(path.text, "/proc/self/fd/");
    for (unsigned long bits = next_serial(); bits; bits /= 2)
        end = stpcpy(end, bits % 2 ? "./" : "/");
    snprintf(end, path.text + sizeof path.text - end, "%d", file);
    return path;
}

/* The second choice, as a debugger would take the path for one of its own files. */
static tornado_pl_status load_from_memory(const tornado_pl_source *object, void **library,
                                          tornado_pl_error *error)
{
    int file = memfd_create("tornado-kernel", MFD_CLOEXEC);
    pl_path path = new_path_to(file);
    tornado_pl_status status =
        file >= 0 && pl_file_fill(file, object->bytes, object->byte_count) && access(path.text, X_OK) == 0
            ? open_library(path.text, library, error)
            : pl_fail(error, TORNADO_PL_UNAVAILABLE,
                      "can't load code from memory (%s): set TMPDIR to a folder that allows execution",
                      strerror(errno));
    if (file >= 0)
        close(file);
    return status;
}

static tornado_pl_status check_object(const tornado_pl_source *object, tornado_pl_error *error)
{
    Dl_info self;
    dladdr((void *)check_object, &self);
    unsigned own = pl_elf_machine(&(tornado_pl_source){.bytes = self.dli_fbase, .byte_count = getpagesize()});
    if (pl_elf_machine(object) != own)
        return pl_fail(error, TORNADO_PL_COMPILE_FAILED, "the binary is no shared object for this machine");
    return pl_elf_check(object, error);
}

tornado_pl_status pl_object_load_bytes(const void *bytes, size_t count, void **library,
                                       tornado_pl_error *error)
{
    const tornado_pl_source object = {.bytes = bytes, .byte_count = count};
    PL_TRY(check_object(&object, error));
    tornado_pl_status status = load_from_disk(&object, library, error);
    return status == TORNADO_PL_UNAVAILABLE ? load_from_memory(&object, library, error) : status;
}
