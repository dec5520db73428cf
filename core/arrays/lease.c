#include "core/arrays/lease.h"

#include <stdlib.h>
#include <unistd.h>

#include "core/arrays/pinning.h"
#include "core/process/callout.h"
#include "core/process/fork.h"

enum {
    PAUSE_MICROSECONDS = 200
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* of all leases, and each array's list */

static void end_locked(lease *l)
{
    LIST_REMOVE(l, others);
    l->tenant = NULL;
}

static void free_memory(array *a)
{
    pinning_forget(a);
    free(a->allocation);
}

void lease_begin(lease *l, array *a, const claim *tenant)
{
    lock_take(&lock);
    if (!a->freed) {
        l->tenant = tenant;
        LIST_INSERT_HEAD(&a->leases, l, others);
    }
    lock_drop(&lock);
}

void lease_end(lease *l, array *a)
{
    lock_take(&lock);
    bool was_running = l->tenant;
    if (was_running)
        end_locked(l);
    bool was_last = was_running && a->is_left_to_tenants && LIST_EMPTY(&a->leases);
    lock_drop(&lock);
    if (was_last)
        free_memory(a);
}

/* Tells whether any lease is left. */
static bool end_idle_leases(array *a, bool leaves_it_to_the_rest)
{
    lock_take(&lock);
    for (lease *l = LIST_FIRST(&a->leases), *next; l; l = next) {
        next = LIST_NEXT(l, others);
        if (!claim_is_at_work(l->tenant))
            end_locked(l);
    }
    bool any_is_left = !LIST_EMPTY(&a->leases);
    a->is_left_to_tenants = leaves_it_to_the_rest;
    lock_drop(&lock);
    return any_is_left;
}

void leases_retire(array *a)
{
    /* A library task would wait for its own plan. */
    bool waits = !a->allocation && !is_in_callout();
    while (end_idle_leases(a, !waits)) {
        if (!waits)
            return;
        usleep(PAUSE_MICROSECONDS);
    }
    free_memory(a);
}
