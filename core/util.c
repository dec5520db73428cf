#include "core/util.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core/error.h"

tornado_status vector_grow(void *items_address, size_t *capacity, size_t needed, size_t item_bytes)
{
    char *items;
    memcpy(&items, items_address, sizeof items);
    size_t larger = needed > 2 * *capacity ? needed : 2 * *capacity;
    items = reallocarray(items, larger, item_bytes);
    if (!items)
        return fail_out_of_memory();
    memset(items + *capacity * item_bytes, 0, (larger - *capacity) * item_bytes);
    memcpy(items_address, &items, sizeof items);
    *capacity = larger;
    return TORNADO_OK;
}

uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int thread_start(pthread_t *thread, void *(*work)(void *), void *argument)
{
    enum {
        STACK_BYTES = 16 << 20
    };
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
    sigset_t blocked, old;
    sigfillset(&blocked);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&blocked, faults[i]);
    pthread_attr_t attributes;
    int error = pthread_attr_init(&attributes);
    if (error)
        return error;
    error = pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_sigmask(SIG_SETMASK, &blocked, &old);
    error = error ?: pthread_create(thread, &attributes, work, argument);
    pthread_sigmask(SIG_SETMASK, &old, NULL);
    pthread_attr_destroy(&attributes);
    return error;
}

tornado_status first_error_keep(first_error *error, tornado_status status, const char *where)
{
    if (status == TORNADO_OK)
        return status;
    fail_at(status, where);
    if (error->status == TORNADO_OK)
        *error = (first_error){status, strdup(tornado_error())};
    return status;
}

tornado_status first_error_raise(const first_error *error)
{
    if (error->status == TORNADO_OK)
        return TORNADO_OK;
    return fail(error->status, "%s", error->message ? error->message : "no memory was left for the message");
}

tornado_status fail_null(const char *what, const char *where)
{
    fail(TORNADO_ERROR_ARGUMENT, "the %s is null", what);
    return fail_at(TORNADO_ERROR_ARGUMENT, where);
}
