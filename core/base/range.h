/* Arithmetic on ranges of an array's bytes. */
#ifndef TORNADO_CORE_BASE_RANGE_H
#define TORNADO_CORE_BASE_RANGE_H

#include "compiler/jit.h"

static inline bool range_is_empty(jit_range range)
{
    return range.begin >= range.end;
}

static inline uint64_t range_bytes(jit_range range)
{
    return range_is_empty(range) ? 0 : range.end - range.begin;
}

static inline bool range_includes(jit_range outer, jit_range inner)
{
    return range_is_empty(inner) || (outer.begin <= inner.begin && inner.end <= outer.end);
}

/* The least that includes both. */
static inline jit_range range_hull(jit_range a, jit_range b)
{
    if (range_is_empty(a) || range_is_empty(b))
        return range_is_empty(a) ? b : a;
    return (jit_range){a.begin < b.begin ? a.begin : b.begin, a.end > b.end ? a.end : b.end};
}

static inline bool ranges_overlap(jit_range a, jit_range b)
{
    return !range_is_empty(a) && !range_is_empty(b) && a.begin < b.end && b.begin < a.end;
}

#endif
