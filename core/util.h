/* Small things that much of the core needs. */
#ifndef TORNADO_CORE_UTIL_H
#define TORNADO_CORE_UTIL_H

#include <pthread.h>
#include <stddef.h>
#include <stdint.h>
#include <tornado/status.h>

/* Makes room for `needed` items in a malloc'ed vector. New items are zeroed, and old ones may move. */
#define RESERVE(items, capacity, needed)                                                                     \
    ((size_t)(needed) <= (capacity) ? TORNADO_OK                                                             \
                                    : vector_grow(&(items), &(capacity), needed, sizeof *(items)))
tornado_status vector_grow(void *items_address, size_t *capacity, size_t needed, size_t item_bytes);

static inline uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

/* Of a monotonic clock. */
uint64_t now_ns(void);

/* As pthread_create, but the program's signals stay with its own threads, and the stack is ample. */
int thread_start(pthread_t *thread, void *(*work)(void *), void *argument);

/* The first failure of the calls that build a graph or set up a plan. */
typedef struct first_error {
    tornado_status status;
    char *message; /* NULL if there was no memory for it */
} first_error;

/* If `status` is a failure, puts `where` (unless NULL) before the thread's message, and keeps both unless an
 * earlier failure is kept. Returns `status`. */
tornado_status first_error_keep(first_error *error, tornado_status status, const char *where);
/* Makes what is kept the thread's last failure again, and returns its status. */
tornado_status first_error_raise(const first_error *error);

/* For a public function that was given no graph, plan or result. `where` may be NULL. */
tornado_status fail_null(const char *what, const char *where);

#endif
