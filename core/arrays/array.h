/* The registry of known arrays. Any thread may use it. */
#ifndef TORNADO_CORE_ARRAYS_ARRAY_H
#define TORNADO_CORE_ARRAYS_ARRAY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>
#include <tornado/array.h>

/* Outlives its memory for as long as it is referred to, so a reused address is never mistaken for it. */
typedef struct array {
    char *start;
    size_t bytes;
    void *allocation; /* NULL if the memory is the user's */
    bool implicit;    /* a file-scope variable. It isn't registered, so the user can still wrap it. */
    atomic_bool known_writable;
    atomic_bool freed;
    atomic_size_t references;
    LIST_HEAD(, lease) leases; /* these two are lease.c's */
    bool is_left_to_tenants;
    struct {
        struct tornado_device *device; /* that pinned it, or NULL */
        struct array *next;
        _Atomic uint64_t copied_bytes;
        bool is_refused, has_waited;
    } pinning; /* for pinning.c */
} array;

/* A range as the user gives it: it starts at pointer[first], and `count` may be TORNADO_TO_END. */
typedef struct elements {
    const void *pointer;
    size_t element_bytes, first, count;
} elements;

/* Takes over `allocation`, even on failure. */
tornado_status array_register(void *start, size_t bytes, void *allocation);

/* A reference to the array that holds `pointer`, or else to the one that ends at it, or NULL. */
array *array_find(const void *pointer);
/* Likewise, for item `index` of a list that the user gave. */
tornado_status array_find_listed(const void *const *pointers, size_t index, array **found);
/* Likewise, with the range's bytes from the array's start. It must lie in the array. */
tornado_status array_find_range(const elements *range, array **found, uint64_t *begin, uint64_t *end);
/* A reference to the known array that holds a file-scope variable, or else to a new implicit one. */
tornado_status array_for_variable(const void *address, size_t bytes, array **found);

/* Both accept NULL. */
array *array_retain(array *a);
void array_release(array *a);

/* Never 0. Changes whenever an array comes or goes. */
uint64_t array_epoch(void);
/* Freed; or implicit, and since wrapped. */
bool array_is_gone(const array *a);
/* Whether writing these bytes is allowed by the pages at both ends. */
bool array_is_writable(array *a, uint64_t begin, uint64_t end);

#endif
