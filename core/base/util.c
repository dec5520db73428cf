#include "core/base/util.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

bool vector_grow(void *items_address, size_t *capacity, size_t needed, size_t item_bytes)
{
    char *items;
    memcpy(&items, items_address, sizeof items);
    size_t larger = needed > 2 * *capacity ? needed : 2 * *capacity;
    items = reallocarray(items, larger, item_bytes);
    if (!items)
        return false;
    memset(items + *capacity * item_bytes, 0, (larger - *capacity) * item_bytes);
    memcpy(items_address, &items, sizeof items);
    *capacity = larger;
    return true;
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
