#include "core/process/caller.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <pthread.h>
#include <stdint.h>

#include "core/process/fork.h"

enum {
    MAX_FRAMES = 128
};

typedef struct extent {
    uintptr_t begin, end;
} extent;

static bool holds(extent e, const void *address)
{
    return (uintptr_t)address >= e.begin && (uintptr_t)address < e.end;
}

/* The addresses that its calls return to. Its last instruction may be one. */
static extent code_of(void *function)
{
    Dl_info about;
    const ElfW(Sym) *symbol = NULL;
    if (!dladdr1(function, &about, (void **)&symbol, RTLD_DL_SYMENT) || !symbol)
        return (extent){0};
    return (extent){(uintptr_t)function + 1, (uintptr_t)function + 1 + symbol->st_size};
}

/* Found at the start, as that takes the loader's lock. */
static extent loaders[3], exiting;

__attribute__((constructor)) static void find_functions(void)
{
    /* Its search takes in libc, where newer versions have all four. */
    void *libc = dlopen(LIBDL_SO, RTLD_LAZY | RTLD_NODELETE);
    if (!libc)
        return;
    loaders[0] = code_of(dlsym(libc, "dlopen"));
    loaders[1] = code_of(dlsym(libc, "dlmopen"));
    loaders[2] = code_of(dlsym(libc, "dlclose"));
    exiting = code_of(dlsym(libc, "exit"));
    dlclose(libc);
}

static bool is_inside(const extent *functions, size_t function_count)
{
    void *frames[MAX_FRAMES];
    /* The first call loads the unwinder. */
    forks_hold_off();
    int count = backtrace(frames, MAX_FRAMES);
    forks_allow();
    while (count-- > 0)
        for (size_t i = 0; i < function_count; i++)
            if (holds(functions[i], frames[count]))
                return true;
    return false;
}

bool caller_is_in_loader(void)
{
    return is_inside(loaders, sizeof loaders / sizeof *loaders);
}

bool caller_is_exiting(void)
{
    return is_inside(&exiting, 1);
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
