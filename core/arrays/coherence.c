#include "core/arrays/coherence.h"

#include <string.h>

#include "core/arrays/undo.h"
#include "core/base/error.h"
#include "core/base/util.h"
#include "core/devices/host_store.h"
#include "core/report/journal.h"

#define MARKS_NOT_ON_HOST (MARK_PENDING | MARK_NEWER)
#define MARKS_OF_PLACE (MARKS_VALID | MARKS_NOT_ON_HOST)

static jit_range whole(const resident *r)
{
    return (jit_range){0, r->array->bytes};
}

/* Whether the user could tell if the host's array were used as working memory during this execution. */
static bool is_private(const resident *r, const workspace *w)
{
    return r->held || r->now.take_first || r->scratch || r->now.on_demand || r->now.had_newer ||
           w->is_warming_up;
}

static bool works_in_place(const resident *r, const lane *l)
{
    return l->device->plugin.buffer_import && !is_private(r, l->workspace);
}

static bool host_is_source(const resident *r, uint64_t marks)
{
    return !(marks & MARKS_NOT_ON_HOST) && !(r->held && marks & MARKS_VALID);
}

bool coherence_is_lost(uint64_t marks)
{
    return marks & MARKS_NOT_ON_HOST && !(marks & MARKS_VALID);
}

static bool is_forgone(const resident *r, uint64_t marks)
{
    return r->forgone && coherence_is_lost(marks);
}

/* A replica that has the bytes with these marks, from `offset`. */
static tornado_status find_source(resident *r, workspace *w, uint64_t marks, uint64_t offset, lane **l,
                                  place *from)
{
    if (!(marks & MARKS_VALID)) {
        fail(TORNADO_ERROR_NO_DATA, "%s",
             r->forgone ? "it was scratch, and fused tasks never stored it; to keep it, name it in "
                          "tornado_transfer_to_host"
                        : "its content was only on a device, where a failure destroyed it");
        return TORNADO_ERROR_NO_DATA;
    }
    *l = w->lanes[__builtin_ctzll(marks)];
    TRY(resident_copy_place(r, *l, from));
    from->offset += offset;
    return TORNADO_OK;
}

bool coherence_is_on_host(const resident *r, const lane *l)
{
    return works_in_place(r, l) && !(spans_union(&r->spans) & MARKS_NOT_ON_HOST);
}

/* Precedes every write to the host's array. */
static tornado_status touch_host(resident *r, workspace *w, jit_range range)
{
    r->now.host_written = true;
    return w->undo ? undo_save(w, r->array->start + range.begin, range_bytes(range)) : TORNADO_OK;
}

/* Queues copies to the host of the bytes that have any of the marks in `wanted`. */
static tornado_status download(resident *r, workspace *w, jit_range range, uint64_t wanted)
{
    for (span run; !range_is_empty(range); range.begin = run.end) {
        run = spans_run(&r->spans, range, MARKS_OF_PLACE | wanted);
        if (!(run.marks & wanted) || !(run.marks & MARKS_OF_PLACE))
            continue;
        if (!array_is_writable(r->array, range.begin, run.end))
            return fail(TORNADO_ERROR_ARRAY, "it is read-only");
        lane *l;
        place from;
        TRY(find_source(r, w, run.marks, range.begin, &l, &from));
        TRY(touch_host(r, w, (jit_range){range.begin, run.end}));
        TRY(lane_download(l, r->array->start + range.begin, from, run.end - range.begin));
    }
    return TORNADO_OK;
}

/* For an array that isn't private, whose only bytes missing from the host are pending ones. */
static tornado_status bring_to_host(resident *r, workspace *w, jit_range range)
{
    if (range_is_empty(range))
        return TORNADO_OK;
    span run = spans_run(&r->spans, range, MARK_PENDING);
    if (!run.marks && run.end == range.end)
        return TORNADO_OK;
    TRY(download(r, w, range, MARK_PENDING));
    return spans_mark(&r->spans, range, MARK_PENDING, 0);
}

static tornado_status put_off(deferred_copies *later, deferred_copy copy)
{
    TRY(RESERVE(later->items, later->capacity, later->count + 1));
    later->items[later->count++] = copy;
    return TORNADO_OK;
}

/* Other lanes would take a held array from this replica, so that can't wait. */
static tornado_status upload(resident *r, lane *l, place start, jit_range range, deferred_copies *later)
{
    if (!later || r->held)
        return lane_upload(l, place_at(start, range.begin), r->array->start + range.begin,
                           range_bytes(range));
    if (l->workspace->journal)
        l->workspace->journal->array_moved = true;
    return put_off(later, (deferred_copy){.resident = r, .start = start, .range = range});
}

static tornado_status bring_to_lane(resident *r, lane *l, place start, jit_range range,
                                    deferred_copies *later)
{
    for (span run; !range_is_empty(range); range.begin = run.end) {
        run = spans_run(&r->spans, range, MARKS_OF_PLACE);
        if (run.marks & MARK_VALID(l->index))
            continue;
        jit_range missing = {range.begin, run.end};
        if (host_is_source(r, run.marks) || !is_private(r, l->workspace)) {
            /* Passing through the host's array saves copying the bytes there again at the end. */
            TRY(bring_to_host(r, l->workspace, missing));
            TRY(upload(r, l, start, missing, later));
        } else {
            lane *source;
            place from;
            TRY(find_source(r, l->workspace, run.marks, missing.begin, &source, &from));
            TRY(lane_transfer(l, place_at(start, missing.begin), source, from, range_bytes(missing)));
        }
        TRY(spans_mark(&r->spans, missing, 0, MARK_VALID(l->index) | MARK_ARRIVING(l->index)));
    }
    return TORNADO_OK;
}

static uint64_t keep_only_newer(uint64_t marks)
{
    return marks & MARK_NEWER ? marks : 0;
}

void coherence_begin(resident *r)
{
    if (r->now.take_every) {
        /* If another graph holds it, that one must not see edits made after this execution. */
        r->now.take_first |= r->held;
        r->held = false;
        spans_clear(&r->spans, UINT64_MAX);
    } else if (r->held) {
        r->now.take_first = false;
    } else {
        spans_rewrite(&r->spans, keep_only_newer);
    }
    r->now.had_newer = spans_union(&r->spans) & MARK_NEWER;
}

bool coherence_wants_hold(const resident *r)
{
    return r->now.take_first && !r->gone;
}

tornado_status coherence_hold(resident *r, lane *l)
{
    place start;
    TRY(resident_copy_place(r, l, &start));
    TRY(bring_to_lane(r, l, start, whole(r), NULL));
    r->held = true;
    return TORNADO_OK;
}

tornado_status coherence_provide(resident *r, lane *l, const jit_slot *slot, place *start)
{
    return coherence_provide_later(r, l, slot, start, NULL);
}

tornado_status coherence_provide_later(resident *r, lane *l, const jit_slot *slot, place *start,
                                       deferred_copies *later)
{
    /* Bytes that may be skipped must keep their values when the range goes back to the host. */
    if (works_in_place(r, l)) {
        TRY(resident_host_place(r, l, start));
        TRY(bring_to_host(r, l->workspace, slot->read));
        return slot->overwritten ? TORNADO_OK : bring_to_host(r, l->workspace, slot->written);
    }
    TRY(resident_copy_place(r, l, start));
    TRY(bring_to_lane(r, l, *start, slot->read, later));
    return slot->overwritten ? TORNADO_OK : bring_to_lane(r, l, *start, slot->written, later);
}

tornado_status coherence_claim(resident *r, lane *l, jit_range written)
{
    if (!works_in_place(r, l))
        return spans_mark(&r->spans, written, MARKS_VALID | MARKS_ARRIVING,
                          MARK_VALID(l->index) | MARK_PENDING);
    TRY(touch_host(r, l->workspace, written));
    return spans_mark(&r->spans, written, UINT64_MAX, 0);
}

tornado_status coherence_forgo(resident *r, jit_range written)
{
    r->forgone = true;
    return spans_mark(&r->spans, written, MARKS_VALID | MARKS_ARRIVING, MARK_PENDING);
}

static tornado_status copy_to_window(resident *r, lane *l, place start, jit_range range)
{
    for (span run; !range_is_empty(range); range.begin = run.end) {
        run = spans_run(&r->spans, range, MARKS_OF_PLACE);
        place to = place_at(start, range.begin), from;
        lane *source;
        if (host_is_source(r, run.marks)) {
            TRY(lane_upload(l, to, r->array->start + range.begin, run.end - range.begin));
        } else {
            TRY(find_source(r, l->workspace, run.marks, range.begin, &source, &from));
            TRY(lane_transfer(l, to, source, from, run.end - range.begin));
        }
    }
    return TORNADO_OK;
}

tornado_status coherence_lend(resident *r, lane *l, const jit_slot *slot, place *start)
{
    if (works_in_place(r, l))
        return coherence_provide(r, l, slot, start);
    TRY(copy_to_window(r, l, *start, slot->read));
    bool is_there = range_includes(slot->read, slot->written);
    return slot->overwritten || is_there ? TORNADO_OK : copy_to_window(r, l, *start, slot->written);
}

tornado_status coherence_claim_loan(resident *r, lane *l, jit_range written)
{
    return works_in_place(r, l) && !range_is_empty(written) ? coherence_claim(r, l, written) : TORNADO_OK;
}

tornado_status coherence_claim_gaps(resident *r, lane *l, jit_range written)
{
    for (span run; is_private(r, l->workspace) && !range_is_empty(written); written.begin = run.end) {
        run = spans_run(&r->spans, written, MARK_PENDING);
        if (run.marks)
            continue;
        place start;
        jit_range gap = {written.begin, run.end};
        TRY(coherence_provide(r, l, &(jit_slot){.written = gap}, &start));
        TRY(coherence_claim(r, l, gap));
    }
    return TORNADO_OK;
}

tornado_status coherence_take_back(resident *r, lane *l, place start, jit_range written,
                                   deferred_copies *later)
{
    if (works_in_place(r, l))
        return TORNADO_OK;
    place from = place_at(start, written.begin), to;
    uint64_t bytes = range_bytes(written);
    if (!is_private(r, l->workspace)) {
        TRY(touch_host(r, l->workspace, written));
        TRY(spans_mark(&r->spans, written, UINT64_MAX, 0));
        return later ? put_off(
                           later,
                           (deferred_copy){.to_host = true, .resident = r, .start = start, .range = written})
                     : lane_download(l, r->array->start + written.begin, from, bytes);
    }
    lane *store;
    TRY(workspace_lane(l->workspace, host_store(), &store));
    TRY(resident_copy_place(r, store, &to));
    TRY(coherence_claim(r, store, written));
    return lane_transfer(store, place_at(to, written.begin), l, from, bytes);
}

tornado_status coherence_peek(resident *r, workspace *w, jit_range range, void *to)
{
    char *next = to;
    for (span run; !range_is_empty(range); range.begin = run.end) {
        run = spans_run(&r->spans, range, MARKS_OF_PLACE);
        uint64_t bytes = run.end - range.begin;
        if (host_is_source(r, run.marks)) {
            memcpy(next, r->array->start + range.begin, bytes);
        } else {
            lane *l;
            place from;
            TRY(find_source(r, w, run.marks, range.begin, &l, &from));
            TRY(lane_read(l, next, from, bytes));
        }
        next += bytes;
    }
    return TORNADO_OK;
}

tornado_status coherence_give_back(resident *r, workspace *w)
{
    if (r->gone || w->is_warming_up)
        return TORNADO_OK;
    /* What it held as scratch was never due on the host. */
    jit_range range = whole(r);
    for (span run; !range_is_empty(range); range.begin = run.end) {
        run = r->forgone ? spans_run(&r->spans, range, MARKS_OF_PLACE) : (span){.end = range.end};
        if (!is_forgone(r, run.marks))
            TRY(download(r, w, (jit_range){range.begin, run.end}, MARKS_NOT_ON_HOST));
    }
    return TORNADO_OK;
}

tornado_status coherence_give_back_early(resident *r, lane *l, jit_range written, deferred_copies *later)
{
    if (range_is_empty(written) || !r->now.returns || is_private(r, l->workspace) || works_in_place(r, l))
        return TORNADO_OK;
    place start;
    TRY(resident_copy_place(r, l, &start));
    TRY(touch_host(r, l->workspace, written));
    TRY(put_off(later, (deferred_copy){.to_host = true, .resident = r, .start = start, .range = written}));
    return spans_mark(&r->spans, written, MARK_PENDING, 0);
}

static uint64_t confirm(uint64_t marks)
{
    if (marks & MARK_PENDING)
        marks |= MARK_NEWER | MARK_PRODUCED;
    return marks & ~(MARK_PENDING | MARKS_ARRIVING);
}

static uint64_t confirm_return_of_stored(uint64_t marks)
{
    return marks & MARKS_VALID ? marks & MARKS_VALID : confirm(marks);
}

void coherence_commit(resident *r)
{
    if (r->now.returns && r->forgone)
        spans_rewrite(&r->spans, confirm_return_of_stored);
    else if (r->now.returns)
        spans_clear(&r->spans, ~MARKS_VALID);
    else
        spans_rewrite(&r->spans, confirm);
}

/* Where the host had the content before the execution, it is taken from there again. */
static uint64_t distrust(uint64_t marks)
{
    uint64_t doubtful = marks & MARK_PENDING ? MARKS_VALID : (marks & MARKS_ARRIVING) >> MAX_LANES;
    return marks & ~(doubtful | MARK_PENDING | MARKS_ARRIVING);
}

void coherence_roll_back(resident *r)
{
    spans_rewrite(&r->spans, distrust);
    if (r->now.take_first)
        r->held = false;
}

tornado_status coherence_deliver(resident *r, workspace *w, jit_range range)
{
    tornado_status status = download(r, w, range, MARK_PRODUCED);
    if (status != TORNADO_OK) {
        workspace_abandon(w);
        return status;
    }
    TRY(workspace_wait(w));
    return spans_mark(&r->spans, range, MARK_NEWER, 0);
}

static tornado_status take_now(resident *r, lane *l, jit_range range)
{
    place start;
    TRY(resident_copy_place(r, l, &start));
    TRY(upload(r, l, start, range, NULL));
    TRY(workspace_wait(l->workspace));
    return spans_mark(&r->spans, range, 0, MARK_VALID(l->index));
}

tornado_status coherence_refresh(resident *r, workspace *w, jit_range range)
{
    if (range_is_empty(range))
        return TORNADO_OK;
    uint64_t lanes = spans_run(&r->spans, range, MARKS_VALID).marks ?: spans_union(&r->spans) & MARKS_VALID;
    TRY(spans_mark(&r->spans, range, UINT64_MAX, 0));
    /* Any other array is taken from the host when it is next needed. */
    if (!r->held || !lanes)
        return TORNADO_OK;
    tornado_status status = take_now(r, w->lanes[__builtin_ctzll(lanes)], range);
    if (status != TORNADO_OK)
        workspace_abandon(w);
    return status;
}

static tornado_status store_away(resident *r, workspace *w)
{
    jit_range range = whole(r);
    for (span run; !range_is_empty(range); range.begin = run.end) {
        run = spans_run(&r->spans, range, MARKS_VALID | MARK_PRODUCED);
        if (!(run.marks & MARKS_VALID) || !(r->held || run.marks & MARK_PRODUCED))
            continue;
        lane *source, *store;
        place from, to;
        TRY(workspace_lane(w, host_store(), &store));
        if (run.marks & MARK_VALID(store->index))
            continue;
        TRY(find_source(r, w, run.marks, range.begin, &source, &from));
        TRY(resident_copy_place(r, store, &to));
        TRY(lane_transfer(store, place_at(to, range.begin), source, from, run.end - range.begin));
        TRY(spans_mark(&r->spans, (jit_range){range.begin, run.end}, 0, MARK_VALID(store->index)));
    }
    return TORNADO_OK;
}

tornado_status coherence_evict(resident *r, workspace *w)
{
    tornado_status status = r->gone ? TORNADO_OK : store_away(r, w);
    workspace_abandon(w);
    for (int i = 0; i < w->lane_count && status == TORNADO_OK; i++)
        if (w->lanes[i]->device != host_store())
            resident_drop_copy(r, w->lanes[i]);
    return status;
}
