/* A word of marks for each byte of an array, stored as runs of bytes with the same marks. */
#ifndef TORNADO_CORE_ARRAYS_SPANS_H
#define TORNADO_CORE_ARRAYS_SPANS_H

#include <tornado/status.h>

#include "core/base/range.h"

typedef struct span {
    uint64_t end; /* it begins where the one before it ends */
    uint64_t marks;
} span;

/* Never empty, and neighbours differ. */
typedef struct spans {
    span *items;
    size_t count, capacity;
} spans;

/* With no marks. */
tornado_status spans_init(spans *s, uint64_t bytes);
void spans_destroy(spans *s);
/* `to` may be zeroed. It allocates only if `to` has never held as many spans. */
tornado_status spans_assign(spans *to, const spans *from);

/* Clears, then sets. A failure changes nothing. The range may be empty, but must lie in the array. */
tornado_status spans_mark(spans *s, jit_range range, uint64_t clear, uint64_t set);
/* Replaces all marks by what `rule` makes of them. */
void spans_rewrite(spans *s, uint64_t (*rule)(uint64_t marks));
void spans_clear(spans *s, uint64_t clear);

/* The marks within `mask` of the range's first byte, and how far into the range they stay the same. */
span spans_run(const spans *s, jit_range range, uint64_t mask);
/* The marks that any byte has. */
uint64_t spans_union(const spans *s);

#endif
