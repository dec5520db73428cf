#include "core/arrays/spans.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/base/util.h"

tornado_status spans_init(spans *s, uint64_t bytes)
{
    *s = (spans){0};
    TRY(RESERVE(s->items, s->capacity, 4));
    s->items[s->count++].end = bytes;
    return TORNADO_OK;
}

void spans_destroy(spans *s)
{
    free(s->items);
}

tornado_status spans_assign(spans *to, const spans *from)
{
    TRY(RESERVE(to->items, to->capacity, from->count));
    to->count = from->count;
    memcpy(to->items, from->items, from->count * sizeof *to->items);
    return TORNADO_OK;
}

/* Of the span that holds the byte. */
static size_t index_of(const spans *s, uint64_t byte)
{
    size_t low = 0, high = s->count - 1;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (s->items[middle].end <= byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Makes a span end at `end`, which isn't 0, and gives its index. */
static size_t cut(spans *s, uint64_t end)
{
    size_t i = index_of(s, end - 1);
    if (s->items[i].end != end) {
        memmove(s->items + i + 1, s->items + i, (s->count++ - i) * sizeof *s->items);
        s->items[i].end = end;
    }
    return i;
}

/* Joins equal neighbours among the spans from `first` to `last`, inclusive. */
static void merge(spans *s, size_t first, size_t last)
{
    if (first == last)
        return;
    size_t kept = first;
    for (size_t i = first + 1; i <= last; i++) {
        kept += s->items[i].marks != s->items[kept].marks;
        s->items[kept] = s->items[i];
    }
    if (kept == last)
        return;
    memmove(s->items + kept + 1, s->items + last + 1, (s->count - last - 1) * sizeof *s->items);
    s->count -= last - kept;
}

tornado_status spans_mark(spans *s, jit_range range, uint64_t clear, uint64_t set)
{
    if (range_is_empty(range))
        return TORNADO_OK;
    TRY(RESERVE(s->items, s->capacity, s->count + 2));
    size_t first = range.begin > 0 ? cut(s, range.begin) + 1 : 0;
    size_t last = cut(s, range.end);
    for (size_t i = first; i <= last; i++)
        s->items[i].marks = (s->items[i].marks & ~clear) | set;
    merge(s, first > 0 ? first - 1 : 0, last + 1 < s->count ? last + 1 : last);
    return TORNADO_OK;
}

void spans_rewrite(spans *s, uint64_t (*rule)(uint64_t marks))
{
    for (size_t i = 0; i < s->count; i++)
        s->items[i].marks = rule(s->items[i].marks);
    merge(s, 0, s->count - 1);
}

void spans_clear(spans *s, uint64_t clear)
{
    for (size_t i = 0; i < s->count; i++)
        s->items[i].marks &= ~clear;
    merge(s, 0, s->count - 1);
}

span spans_run(const spans *s, jit_range range, uint64_t mask)
{
    size_t i = index_of(s, range.begin);
    uint64_t marks = s->items[i].marks & mask;
    while (s->items[i].end < range.end && (s->items[i + 1].marks & mask) == marks)
        i++;
    return (span){s->items[i].end < range.end ? s->items[i].end : range.end, marks};
}

uint64_t spans_union(const spans *s)
{
    uint64_t marks = 0;
    for (size_t i = 0; i < s->count; i++)
        marks |= s->items[i].marks;
    return marks;
}
