#include "core/arrays/array.h"

#include <errno.h>
#include <linux/futex.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <tornado/task.h>
#include <unistd.h>

#include "core/arrays/lease.h"
#include "core/base/error.h"
#include "core/process/fork.h"

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static void *registry; /* a tsearch tree of disjoint arrays */
static _Atomic uint64_t epoch = 1;

static void lock_registry(int (*take)(pthread_rwlock_t *))
{
    forks_hold_off();
    take(&lock);
}

static void unlock_registry(void)
{
    pthread_rwlock_unlock(&lock);
    forks_allow();
}

/* An empty array takes up one byte, so that it has a place. */
static uintptr_t last_byte(const array *a)
{
    return (uintptr_t)a->start + (a->bytes ? a->bytes - 1 : 0);
}

/* Arrays that overlap compare equal. */
static int compare(const void *left, const void *right)
{
    const array *a = left, *b = right;
    return (last_byte(b) < (uintptr_t)a->start) - (last_byte(a) < (uintptr_t)b->start);
}

static array *overlapping_locked(const void *start, size_t bytes)
{
    array **node = tfind(&(array){.start = (char *)start, .bytes = bytes}, &registry, compare);
    return node ? *node : NULL;
}

static array *overlapping(const void *start, size_t bytes)
{
    lock_registry(pthread_rwlock_rdlock);
    array *found = array_retain(overlapping_locked(start, bytes));
    unlock_registry();
    return found;
}

static array *describe(const void *start, size_t bytes, void *allocation)
{
    array *a = malloc(sizeof *a);
    if (a)
        *a = (array){.start = (char *)start,
                     .bytes = bytes,
                     .allocation = allocation,
                     .known_writable = allocation != NULL,
                     .references = 1};
    return a;
}

static tornado_status insert_locked(array *a)
{
    array **node = tsearch(a, &registry, compare);
    if (!node)
        return fail_out_of_memory();
    if (*node != a)
        return fail(TORNADO_ERROR_ARRAY,
                    "the %zu bytes at %p overlap the known array of %zu bytes at %p; a wrapped array stays "
                    "known until tornado_array_free",
                    a->bytes, (void *)a->start, (*node)->bytes, (void *)(*node)->start);
    epoch++;
    return TORNADO_OK;
}

tornado_status array_register(void *start, size_t bytes, void *allocation)
{
    array *a = describe(start, bytes, allocation);
    lock_registry(pthread_rwlock_wrlock);
    tornado_status status = a ? insert_locked(a) : fail_out_of_memory();
    unlock_registry();
    if (status != TORNADO_OK) {
        free(a);
        free(allocation);
    }
    return status;
}

tornado_status tornado_array_free(const void *pointer)
{
    if (!pointer)
        return TORNADO_OK;
    lock_registry(pthread_rwlock_wrlock);
    array *a = overlapping_locked(pointer, 1);
    bool is_start = a && a->start == pointer;
    if (is_start) {
        tdelete(a, &registry, compare);
        a->freed = true;
        epoch++;
    }
    unlock_registry();
    if (!is_start)
        return fail(TORNADO_ERROR_ARRAY, "tornado_array_free: %p is %s", pointer,
                    a ? "inside an array, not at its start" : "no known array, or has been freed already");
    leases_retire(a);
    array_release(a);
    return TORNADO_OK;
}

array *array_find(const void *pointer)
{
    if (!pointer)
        return NULL;
    lock_registry(pthread_rwlock_rdlock);
    array *found = overlapping_locked(pointer, 1);
    if (!found) {
        found = overlapping_locked((const char *)pointer - 1, 1);
        if (found && found->bytes == 0)
            found = NULL;
    }
    array_retain(found);
    unlock_registry();
    return found;
}

tornado_status array_find_listed(const void *const *pointers, size_t index, array **found)
{
    *found = pointers ? array_find(pointers[index]) : NULL;
    if (*found)
        return TORNADO_OK;
    if (!pointers || !pointers[index])
        return fail(TORNADO_ERROR_ARRAY, "array %zu of the list is null", index + 1);
    return fail(TORNADO_ERROR_ARRAY,
                "array %zu of the list (%p) is no known array; use tornado_array_new or tornado_array_wrap",
                index + 1, pointers[index]);
}

tornado_status array_find_range(const elements *range, array **found, uint64_t *begin, uint64_t *end)
{
    array *a = array_find(range->pointer);
    if (!a) {
        fail(TORNADO_ERROR_ARRAY, "%p is no known array; use tornado_array_new or tornado_array_wrap",
             range->pointer);
        return TORNADO_ERROR_ARRAY;
    }
    size_t offset = (const char *)range->pointer - a->start, first = range->first;
    size_t length = range->element_bytes ? (a->bytes - offset) / range->element_bytes : 0;
    size_t rest = first < length ? length - first : 0;
    size_t count = range->count == TORNADO_TO_END ? rest : range->count;
    if (range->element_bytes == 0 || first > length || count > rest) {
        array_release(a);
        fail(TORNADO_ERROR_BOUNDS, "%td elements from element %td don't fit in the array, which has %zu",
             (ptrdiff_t)count, (ptrdiff_t)first, length);
        return TORNADO_ERROR_BOUNDS;
    }
    *found = a;
    *begin = offset + first * range->element_bytes;
    *end = *begin + count * range->element_bytes;
    return TORNADO_OK;
}

tornado_status array_for_variable(const void *address, size_t bytes, array **found)
{
    array *a = overlapping(address, bytes);
    if (!a) {
        a = describe(address, bytes, NULL);
        if (!a)
            return fail_out_of_memory();
        a->implicit = true;
    } else if ((uintptr_t)a->start > (uintptr_t)address || last_byte(a) < (uintptr_t)address + bytes - 1) {
        array_release(a);
        return fail(TORNADO_ERROR_ARRAY,
                    "only a part of the file-scope variable of %zu bytes at %p is wrapped; give all of it to "
                    "tornado_array_wrap_bytes",
                    bytes, address);
    }
    *found = a;
    return TORNADO_OK;
}

size_t tornado_array_bytes_left(const void *pointer)
{
    /* A task that is called directly may ask in the condition of its loop. */
    static _Thread_local struct {
        const void *pointer;
        size_t bytes;
        uint64_t epoch;
    } last;
    uint64_t current = epoch;
    if (last.pointer == pointer && last.epoch == current)
        return last.bytes;

    array *a = array_find(pointer);
    if (!a) {
        fail(TORNADO_ERROR_ARRAY, "%p has no length, as it points into no known array", pointer);
        return 0;
    }
    last.pointer = pointer;
    last.bytes = a->start + a->bytes - (const char *)pointer;
    last.epoch = current;
    array_release(a);
    return last.bytes;
}

array *array_retain(array *a)
{
    if (a)
        a->references++;
    return a;
}

void array_release(array *a)
{
    if (a && --a->references == 0)
        free(a);
}

uint64_t array_epoch(void)
{
    return epoch;
}

bool array_is_gone(const array *a)
{
    if (!a->implicit)
        return a->freed;
    lock_registry(pthread_rwlock_rdlock);
    bool wrapped = overlapping_locked(a->start, a->bytes) != NULL;
    unlock_registry();
    return wrapped;
}

/* Has the kernel add 0 to the word around the byte. That is atomic, so it disturbs no other thread, and on a
 * read-only page it fails instead of raising a signal. */
static bool can_write(char *byte)
{
    char *word = byte - (uintptr_t)byte % sizeof(uint32_t);
    uint32_t no_waiters = 0;
    return syscall(SYS_futex, &no_waiters, FUTEX_WAKE_OP_PRIVATE, 0, NULL, word,
                   FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ, 0)) >= 0 ||
           errno != EFAULT;
}

bool array_is_writable(array *a, uint64_t begin, uint64_t end)
{
    if (a->known_writable || begin >= end)
        return true;
    if (can_write(a->start) && can_write(a->start + a->bytes - 1)) {
        a->known_writable = true;
        return true;
    }
    return can_write(a->start + begin) && can_write(a->start + end - 1);
}
