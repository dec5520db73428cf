/* Keeps an array's memory from going while a plan is at work on it. A plan has a lease on each of its arrays
 * all along, so an execution pays nothing: whoever frees the array ends the leases of the plans that are
 * idle, and those notice that it is gone before they next touch it. The others end theirs when they finish.
 */
#ifndef TORNADO_CORE_ARRAYS_LEASE_H
#define TORNADO_CORE_ARRAYS_LEASE_H

#include "core/arrays/array.h"
#include "core/base/claim.h"

/* Starts zeroed. */
typedef struct lease {
    const claim *tenant; /* NULL once it has ended */
    LIST_ENTRY(lease) others;
} lease;

/* For a tenant at work, the memory then stays, unless the array is already `freed`. */
void lease_begin(lease *l, array *a, const claim *tenant);
/* It may have ended already. No command of the tenant's may be using the array. */
void lease_end(lease *l, array *a);
/* Once the array is `freed`: frees its memory, now or when the last lease ends. The user's own memory may go
 * as soon as this returns, so for that it waits. */
void leases_retire(array *a);

#endif
