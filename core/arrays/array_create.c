/* The public ways to make and fill arrays. */
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "compiler/jit.h"
#include "core/arrays/array.h"
#include "core/base/error.h"
#include "core/base/util.h"

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    FILL_BLOCK_BYTES = 16 << 10
};

static tornado_status total_bytes(size_t count, size_t element_bytes, size_t *bytes)
{
    if (__builtin_mul_overflow(count, element_bytes, bytes) || *bytes > PTRDIFF_MAX)
        return fail(TORNADO_ERROR_ARGUMENT, "an array can't have %td elements of %zu bytes", (ptrdiff_t)count,
                    element_bytes);
    return TORNADO_OK;
}

static char *align_up(char *pointer, size_t alignment)
{
    return pointer + -(uintptr_t)pointer % alignment;
}

/* Loops over large arrays would otherwise spend much of their time on page faults and TLB misses. */
static void prefer_huge_pages(char *start, size_t bytes)
{
    if (bytes < 2 * (size_t)HUGE_PAGE_BYTES)
        return;
    char *first = align_up(start, HUGE_PAGE_BYTES);
    madvise(first, (size_t)(start + bytes - first) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES, MADV_HUGEPAGE);
}

void *tornado_array_new_(size_t count, size_t element_bytes)
{
    size_t bytes;
    if (total_bytes(count, element_bytes, &bytes) != TORNADO_OK)
        return NULL;
    /* Unlike aligned_alloc and memset, calloc leaves fresh pages untouched. At least one byte is left over,
     * so a pointer to the end is never the start of another array. */
    char *allocation = calloc(1, bytes + JIT_ALIGNMENT);
    if (!allocation) {
        fail(TORNADO_ERROR_OUT_OF_MEMORY, "out of host memory for an array of %zu bytes", bytes);
        return NULL;
    }
    char *start = align_up(allocation, JIT_ALIGNMENT);
    prefer_huge_pages(start, bytes);
    return array_register(start, bytes, allocation) == TORNADO_OK ? start : NULL;
}

void *tornado_array_copy_(const void *from, size_t count, size_t element_bytes)
{
    if (!from && count) {
        fail(TORNADO_ERROR_ARGUMENT, "tornado_array_copy: the source is null");
        return NULL;
    }
    void *copy = tornado_array_new_(count, element_bytes);
    if (copy && count)
        memcpy(copy, from, count * element_bytes);
    return copy;
}

void *tornado_array_wrap_(const void *memory, size_t count, size_t element_bytes)
{
    size_t bytes;
    tornado_status status = total_bytes(count, element_bytes, &bytes);
    if (status == TORNADO_OK && !memory)
        status = fail(TORNADO_ERROR_ARGUMENT, "the memory is null");
    if (status == TORNADO_OK && (uintptr_t)memory > UINTPTR_MAX - bytes)
        status = fail(TORNADO_ERROR_ARGUMENT, "%zu bytes at %p would pass the end of memory", bytes, memory);
    if (status == TORNADO_OK)
        status = array_register((void *)memory, bytes, NULL);
    if (status == TORNADO_OK)
        return (void *)memory;
    fail_within(status, "tornado_array_wrap");
    return NULL;
}

void *tornado_array_wrap_bytes(const void *memory, size_t bytes)
{
    return tornado_array_wrap_(memory, bytes, 1);
}

/* The bytes of the whole elements from `pointer` to the end of its array. */
static tornado_status measure(const char *caller, const void *pointer, size_t element_bytes, bool to_write,
                              size_t *bytes)
{
    *bytes = 0;
    array *a = array_find(pointer);
    if (!a)
        return fail(TORNADO_ERROR_ARRAY, "%s: %p points into no known array; see tornado_array_wrap", caller,
                    pointer);
    size_t offset = (const char *)pointer - a->start;
    *bytes = element_bytes ? (a->bytes - offset) / element_bytes * element_bytes : 0;
    bool allowed = !to_write || array_is_writable(a, offset, offset + *bytes);
    array_release(a);
    return allowed ? TORNADO_OK : fail(TORNADO_ERROR_ARRAY, "%s: the array is read-only", caller);
}

void *tornado_array_slice_(const void *pointer, size_t first, size_t count, size_t element_bytes)
{
    size_t bytes;
    if (measure("tornado_array_slice", pointer, element_bytes, false, &bytes) != TORNADO_OK)
        return NULL;
    size_t length = bytes ? bytes / element_bytes : 0;
    if (first > length || count > length - first) {
        fail(TORNADO_ERROR_BOUNDS,
             "tornado_array_slice: %td elements from index %td don't lie in an array of %zu",
             (ptrdiff_t)count, (ptrdiff_t)first, length);
        return NULL;
    }
    return tornado_array_copy_((const char *)pointer + first * element_bytes, count, element_bytes);
}

/* Measures the parts, and copies them too if there is a `to`. */
static tornado_status join(char *to, const char *pointers, size_t count, size_t element_bytes, size_t *total)
{
    *total = 0;
    if (!pointers && count)
        return fail_null("list of arrays", "tornado_array_concat");
    for (size_t i = 0; i < count; i++) {
        const void *part;
        size_t bytes;
        memcpy(&part, pointers + i * sizeof part, sizeof part);
        TRY(measure("tornado_array_concat", part, element_bytes, false, &bytes));
        if (to)
            memcpy(to + *total, part, bytes);
        if (__builtin_add_overflow(*total, bytes, total))
            return fail_out_of_memory();
    }
    return TORNADO_OK;
}

void *tornado_array_concat_(const void *arrays, size_t count, size_t element_bytes)
{
    size_t total;
    if (join(NULL, arrays, count, element_bytes, &total) != TORNADO_OK)
        return NULL;
    char *joined = tornado_array_new_(total, 1);
    if (joined)
        join(joined, arrays, count, element_bytes, &total);
    return joined;
}

tornado_status tornado_array_fill_(void *pointer, const void *value, size_t value_count, size_t element_bytes)
{
    size_t bytes;
    if (value_count != 1)
        return fail(TORNADO_ERROR_ARGUMENT, "tornado_array_fill takes one value, not %zu", value_count);
    if (!value)
        return fail_null("value's address", "tornado_array_fill");
    TRY(measure("tornado_array_fill", pointer, element_bytes, true, &bytes));
    if (bytes == 0)
        return TORNADO_OK;

    /* The block that is copied doubles for as long as it stays in the cache. */
    char *to = memcpy(pointer, value, element_bytes);
    for (size_t done = element_bytes, block = element_bytes; done < bytes; done += block) {
        if (done <= FILL_BLOCK_BYTES)
            block = done;
        memcpy(to + done, to, least(block, bytes - done));
    }
    return TORNADO_OK;
}

tornado_status tornado_array_clear(void *pointer)
{
    size_t bytes;
    TRY(measure("tornado_array_clear", pointer, 1, true, &bytes));
    memset(pointer, 0, bytes);
    return TORNADO_OK;
}
