/* Vectors, arithmetic, the clock and threads. */
#ifndef TORNADO_CORE_BASE_UTIL_H
#define TORNADO_CORE_BASE_UTIL_H

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/error.h"

#define UNUSED __attribute__((unused))

/* Makes room for `needed` items in a malloc'ed vector. New items are zeroed, and old ones may move. */
#define RESERVE(items, capacity, needed)                                                                     \
    (TRY_TO_RESERVE(items, capacity, needed) ? TORNADO_OK : fail_out_of_memory())
/* Likewise, where a failure only costs speed: gives false, and sets no error. */
#define TRY_TO_RESERVE(items, capacity, needed)                                                              \
    ((size_t)(needed) <= (capacity) || vector_grow(&(items), &(capacity), needed, sizeof *(items)))
bool vector_grow(void *items_address, size_t *capacity, size_t needed, size_t item_bytes);

/* -1, 0 or 1, for qsort and tsearch. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline uint64_t round_up(uint64_t number, uint64_t unit)
{
    return number + (unit - number % unit) % unit;
}

static inline uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Of a monotonic clock. */
uint64_t now_ns(void);

/* As pthread_create, but the program's signals stay with its own threads, and the stack is ample. */
int thread_start(pthread_t *thread, void *(*work)(void *), void *argument);

#endif
