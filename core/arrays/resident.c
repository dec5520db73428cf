#include "core/arrays/resident.h"

#include <search.h>
#include <stdlib.h>

#include "core/base/error.h"
#include "core/base/util.h"

/* A file-scope variable gets a new description at each lookup, so it goes by its extent. */
static int compare(const void *left, const void *right)
{
    const array *a = ((const resident *)left)->array, *b = ((const resident *)right)->array;
    if (a->implicit != b->implicit)
        return ORDER(a->implicit, b->implicit);
    if (!a->implicit)
        return ORDER((uintptr_t)a, (uintptr_t)b);
    return a->start != b->start ? ORDER((uintptr_t)a->start, (uintptr_t)b->start) : ORDER(a->bytes, b->bytes);
}

resident *residents_find(const residents *all, const array *a)
{
    resident key;
    key.array = (array *)a;
    resident **node = tfind(&key, &all->tree, compare);
    return node ? *node : NULL;
}

tornado_status residents_get(residents *all, array *a, resident **found)
{
    *found = residents_find(all, a);
    if (*found)
        return TORNADO_OK;
    TRY(RESERVE(all->items, all->capacity, all->count + 1));
    resident *r = malloc(sizeof *r);
    if (!r)
        return fail_out_of_memory();
    *r = (resident){.array = a};
    if (spans_init(&r->spans, a->bytes) != TORNADO_OK || !tsearch(r, &all->tree, compare)) {
        spans_destroy(&r->spans);
        free(r);
        return fail_out_of_memory();
    }
    array_retain(a);
    if (all->tenant)
        lease_begin(&r->lease, a, all->tenant);
    *found = all->items[all->count++] = r;
    return TORNADO_OK;
}

bool residents_notice_frees(residents *all)
{
    uint64_t epoch = array_epoch();
    if (epoch == all->epoch)
        return false;
    all->epoch = epoch;
    bool changed = false;
    for (size_t i = 0; i < all->count; i++) {
        resident *r = all->items[i];
        bool gone = array_is_gone(r->array);
        changed |= gone != r->gone;
        r->gone = gone;
    }
    return changed;
}

void residents_end_leases(residents *all)
{
    uint64_t epoch = array_epoch();
    for (size_t i = 0; i < all->count && epoch != all->leases_epoch; i++)
        if (all->items[i]->array->freed)
            lease_end(&all->items[i]->lease, all->items[i]->array);
    all->leases_epoch = epoch;
}

buffer resident_copy(const resident *r, const lane *l)
{
    return (size_t)l->index < r->replica_count ? r->replicas[l->index].copy : (buffer){0};
}

uint64_t residents_bytes_on(const residents *all, const lane *l)
{
    uint64_t bytes = l->placeholder.bytes;
    for (size_t i = 0; i < all->count; i++)
        bytes += resident_copy(all->items[i], l).bytes;
    return bytes;
}

void resident_drop_copy(resident *r, lane *l)
{
    if (resident_copy(r, l).handle) {
        lane_release(l, &r->replicas[l->index].copy);
        spans_clear(&r->spans, MARK_VALID(l->index));
    }
}

__attribute__((cold, noinline)) static void drop_copies(residents *all, lane *l)
{
    for (size_t i = 0; i < all->count; i++)
        resident_drop_copy(all->items[i], l);
}

const tornado_device *residents_notice_losses(residents *all)
{
    const tornado_device *lost = NULL;
    for (int k = 0; k < all->workspace->lane_count; k++) {
        lane *l = all->workspace->lanes[k];
        unsigned losses = l->device->losses;
        if (losses == l->losses)
            continue;
        drop_copies(all, l);
        l->losses = losses;
        lost = l->device;
    }
    return lost;
}

/* Whether some byte's content is on this lane alone. */
static bool depends_on(const resident *r, const lane *l)
{
    for (size_t i = 0; i < r->spans.count; i++) {
        uint64_t marks = r->spans.items[i].marks;
        if ((marks & MARKS_VALID) == MARK_VALID(l->index) && (r->held || marks & MARK_NEWER))
            return true;
    }
    return false;
}

/* Of the lanes where the resident may have a replica. */
static int lane_count(const residents *all, const resident *r)
{
    return (int)least(r->replica_count, all->workspace->lane_count);
}

static void destroy(residents *all, resident *r)
{
    for (int i = 0; i < lane_count(all, r); i++) {
        lane *l = all->workspace->lanes[i];
        resident_drop_copy(r, l);
        if (r->replicas[i].imported)
            l->device->plugin.buffer_free(l->device->handle, r->replicas[i].imported);
    }
    tdelete(r, &all->tree, compare);
    lease_end(&r->lease, r->array);
    array_release(r->array);
    spans_destroy(&r->spans);
    free(r->replicas);
    free(r);
}

void residents_sweep(residents *all, uint64_t lanes_in_use)
{
    size_t kept = 0;
    for (size_t i = 0; i < all->count; i++) {
        resident *r = all->items[i];
        if (r->users == 0 && (r->gone || !(spans_union(&r->spans) & MARK_NEWER))) {
            destroy(all, r);
            continue;
        }
        all->items[kept++] = r;
        for (int k = 0; k < lane_count(all, r); k++) {
            lane *l = all->workspace->lanes[k];
            if (r->gone || (!(lanes_in_use & MARK_VALID(k)) && !depends_on(r, l)))
                resident_drop_copy(r, l);
        }
    }
    all->count = kept;
}

void residents_vacate(residents *all)
{
    for (size_t i = 0; i < all->count; i++)
        for (int k = 0; k < lane_count(all, all->items[i]); k++)
            resident_drop_copy(all->items[i], all->workspace->lanes[k]);
}

void residents_destroy(residents *all)
{
    for (size_t i = 0; i < all->count; i++)
        destroy(all, all->items[i]);
    free(all->items);
}

tornado_status resident_copy_place(resident *r, lane *l, place *start)
{
    if (r->array->bytes == 0)
        return lane_placeholder(l, start);
    TRY(RESERVE(r->replicas, r->replica_count, l->index + 1));
    buffer *copy = &r->replicas[l->index].copy;
    uint64_t lead = (uintptr_t)r->array->start % JIT_ALIGNMENT;
    if (!copy->handle)
        TRY(lane_take(l, lead + r->array->bytes, copy));
    *start = (place){copy->handle, lead};
    return TORNADO_OK;
}

tornado_status resident_host_place(resident *r, lane *l, place *start)
{
    if (r->array->bytes == 0)
        return lane_placeholder(l, start);
    TRY(RESERVE(r->replicas, r->replica_count, l->index + 1));
    replica *own = &r->replicas[l->index];
    if (!own->imported) {
        tornado_device *device = l->device;
        tornado_pl_buffer *imported;
        TRY(device_check(device, device->plugin.buffer_import(device->handle, r->array->start,
                                                              r->array->bytes, &imported, plugin_error())));
        own->imported = imported;
    }
    *start = (place){own->imported, 0};
    return TORNADO_OK;
}
