#include "core/process/caller.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>
#include <string.h>
#include <sys/auxv.h>

#include "core/process/fork.h"

enum {
    MAX_FRAMES = 128
};

typedef struct extent {
    uintptr_t begin, end;
} extent;

static extent loader_code;

static bool holds(extent e, const void *address)
{
    return (uintptr_t)address >= e.begin && (uintptr_t)address < e.end;
}

static int note_loader(struct dl_phdr_info *object, size_t bytes, void *unused)
{
    (void)bytes, (void)unused;
    if (object->dlpi_addr != getauxval(AT_BASE))
        return 0;
    for (const ElfW(Phdr) *part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD && part->p_flags & PF_X)
            loader_code = (extent){object->dlpi_addr + part->p_vaddr,
                                   object->dlpi_addr + part->p_vaddr + part->p_memsz};
    return 1;
}

__attribute__((constructor)) static void find_loader(void)
{
    dl_iterate_phdr(note_loader, NULL);
}

static bool has_frame(bool (*is_wanted)(const char *return_address))
{
    void *frames[MAX_FRAMES];
    /* The first call loads the unwinder. */
    forks_hold_off();
    int count = backtrace(frames, MAX_FRAMES);
    forks_allow();
    while (count-- > 0)
        if (is_wanted(frames[count]))
            return true;
    return false;
}

static bool is_in_loader(const char *return_address)
{
    return holds(loader_code, return_address);
}

/* Its last instruction may be the call. */
static bool is_in_exit(const char *return_address)
{
    Dl_info symbol;
    return dladdr(return_address - 1, &symbol) && symbol.dli_sname && strcmp(symbol.dli_sname, "exit") == 0;
}

bool caller_is_in_loader(void)
{
    return has_frame(is_in_loader);
}

bool caller_is_exiting(void)
{
    return has_frame(is_in_exit);
}

size_t caller_stack_left(void)
{
    static _Thread_local extent stack;
    pthread_attr_t attributes;
    if (!stack.end && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        void *lowest;
        size_t bytes;
        if (pthread_attr_getstack(&attributes, &lowest, &bytes) == 0)
            stack = (extent){(uintptr_t)lowest, (uintptr_t)lowest + bytes};
        pthread_attr_destroy(&attributes);
    }
    const void *here = __builtin_frame_address(0);
    return holds(stack, here) ? (uintptr_t)here - stack.begin : 0;
}
