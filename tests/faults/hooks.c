/* Stands in front of the allocator and of pthread_create, so that the library needs no hook of its own. What
 * comes next is libc, or a sanitizer. Only Tornado's calls fail, and those of the libraries that it expects
 * to cope: a driver's never do, and nor do GMP's, which aborts. */
#include <dlfcn.h>
#include <errno.h>
#include <isl/ctx.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unwind.h>

#include "tests/faults/fault.h"
#include "tests/faults/hooks.h"

/* A sanitizer allocates before its own memory is there. */
#define HOOK __attribute__((no_sanitize("address", "undefined")))
#define NEXT(name)                                                                                           \
    ({                                                                                                       \
        static __typeof__(name) *next;                                                                       \
        next = next ?: (__typeof__(name) *)dlsym(RTLD_NEXT, #name);                                          \
    })
#define FAILS(kind) (is_on && fails(kind, __func__, __builtin_return_address(0)))

static bool is_on;
static _Thread_local bool is_shielded;

void hooks_turn_on(void)
{
    is_on = true;
}

static const char *file_of(void *code)
{
    struct dl_find_object found;
    return _dl_find_object(code, &found) == 0 ? found.dlfo_link_map->l_name : "unknown";
}

static bool is_runtime(const char *file)
{
    return strstr(file, "/libc.so") || strstr(file, "san.so");
}

typedef struct search {
    bool is_in_runtime;
    const char *caller;
} search;

static _Unwind_Reason_Code look_at_frame(struct _Unwind_Context *frame, void *context)
{
    search *s = context;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the unwinder gives addresses as integers */
    const char *file = file_of((void *)_Unwind_GetIP(frame));
    if (s->is_in_runtime && !is_runtime(file)) {
        s->caller = file;
        return _URC_END_OF_STACK;
    }
    s->is_in_runtime |= is_runtime(file);
    return _URC_NO_REASON;
}

/* Of the code that called us, or that called libc. */
static const char *caller_of(void *return_address)
{
    search s = {.caller = file_of(return_address)};
    if (is_runtime(s.caller))
        _Unwind_Backtrace(look_at_frame, &s);
    return s.caller;
}

static bool fails(fault_kind kind, const char *place, void *return_address)
{
    const char *file = caller_of(return_address);
    if (strstr(file, "/libisl."))
        kind = FAULT_ISL_ALLOCATION;
    else if (!strstr(file, "/libtornado.") && !strstr(file, "plugins/") && !strstr(file, "/libjansson."))
        return false;
    if (is_shielded || !fault_strikes(kind, place))
        return false;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's are reserved. */
HOOK void *malloc(size_t bytes)
{
    return FAILS(FAULT_ALLOCATION) ? NULL : NEXT(malloc)(bytes);
}

HOOK void *calloc(size_t count, size_t bytes)
{
    return FAILS(FAULT_ALLOCATION) ? NULL : NEXT(calloc)(count, bytes);
}

HOOK void *realloc(void *old, size_t bytes)
{
    return FAILS(FAULT_ALLOCATION) ? NULL : NEXT(realloc)(old, bytes);
}

HOOK int posix_memalign(void **memory, size_t alignment, size_t bytes)
{
    return FAILS(FAULT_ALLOCATION) ? ENOMEM : NEXT(posix_memalign)(memory, alignment, bytes);
}

HOOK void *aligned_alloc(size_t alignment, size_t bytes)
{
    return FAILS(FAULT_ALLOCATION) ? NULL : NEXT(aligned_alloc)(alignment, bytes);
}

/* A sanitizer's versions of these two don't go through the others. */
HOOK void *reallocarray(void *old, size_t count, size_t bytes)
{
    return FAILS(FAULT_ALLOCATION) ? NULL : NEXT(reallocarray)(old, count, bytes);
}

HOOK char *strdup(const char *text)
{
    return FAILS(FAULT_ALLOCATION) ? NULL : NEXT(strdup)(text);
}

HOOK int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*work)(void *),
                        void *argument)
{
    return FAILS(FAULT_THREAD) ? EAGAIN : NEXT(pthread_create)(thread, attributes, work, argument);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

#define SHIELDED(call)                                                                                       \
    ({                                                                                                       \
        is_shielded = true;                                                                                  \
        __auto_type result = (call);                                                                         \
        is_shielded = false;                                                                                 \
        result;                                                                                              \
    })

/* isl crashes if one of these allocations fails, so they fail as one. */
isl_ctx *isl_ctx_alloc(void)
{
    return fault_strikes(FAULT_ISL_ALLOCATION, __func__) ? NULL : SHIELDED(NEXT(isl_ctx_alloc)());
}

/* NOLINTBEGIN(bugprone-reserved-identifier): glibc's, which aborts without memory */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *in_library);

int __cxa_thread_atexit_impl(void (*destructor)(void *), void *argument, void *in_library)
{
    return SHIELDED(NEXT(__cxa_thread_atexit_impl)(destructor, argument, in_library));
}
/* NOLINTEND(bugprone-reserved-identifier) */
