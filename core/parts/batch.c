#include "core/parts/batch.h"

#include <inttypes.h>
#include <string.h>

#include "core/arrays/coherence.h"
#include "core/base/error.h"
#include "core/devices/host_store.h"
#include "core/parts/overlap.h"
#include "core/steps/footprint.h"

enum {
    DRIVER_SHARE = 16 /* one part in so many of a device's memory is left to its driver */
};

/* One run of a step, or a trial of its batches that takes no memory. */
typedef struct batcher {
    step *step;
    step_context *context;
    uint64_t room;   /* for the buffer */
    bool was_denied; /* more than that, by the driver, whose message is the current one */
    const jit_binding *whole;
    jit_call *call;
    const jit_binding *binding; /* of `call` */
    uint64_t needed;            /* by the binding's windows */
    uint64_t spare_needed; /* for a copy of what it writes, if that is to leave while the next batch comes */
    jit_sweep sweep;
    jit_part rest, part; /* of the sweep */
    buffer buffer, spare;
    const jit_code *resident_code; /* whose shared windows the buffer holds */
    jit_carried carried;
    const void *graph; /* NULL in a trial */
    uint64_t start_ns; /* of binding the present batch */
} batcher;

uint64_t batch_memory(const step_context *context, const lane *l)
{
    uint64_t all = l->device->info.global_memory_bytes;
    uint64_t usable = all && !lane_shares_host_memory(l) ? all - all / DRIVER_SHARE : UINT64_MAX;
    return least(usable, context->memory_limit ?: UINT64_MAX);
}

static uint64_t largest_buffer(const lane *l)
{
    return l->device->info.max_buffer_bytes ?: UINT64_MAX;
}

static batcher batcher_for(step *s, const jit_binding *whole, step_context *context, uint64_t held)
{
    uint64_t memory = batch_memory(context, s->lane);
    uint64_t room = least(memory - least(held, memory), largest_buffer(s->lane));
    return (batcher){.step = s, .context = context, .room = room, .whole = whole, .start_ns = now_ns()};
}

static tornado_status lay_out(batcher *b, jit_call *call, const jit_binding *binding)
{
    step *s = b->step;
    b->call = call;
    b->binding = binding;
    TRY(RESERVE(s->windows, s->window_capacity, b->binding->slot_count));
    b->needed = windows_lay_out(b->binding, s->windows);
    /* One iteration must always be given its chance to fit. */
    bool may_overlap = call == s->parts && jit_part_length(b->part) > 1 && lane_can_overlap(s->lane);
    uint64_t written = may_overlap ? footprint_written_bytes(binding) : 0;
    b->spare_needed =
        written >= s->lane->device->info.efficient_copy_bytes ? round_up(written, JIT_ALIGNMENT) : 0;
    return TORNADO_OK;
}

/* The slot with the largest window of those that the batch size, or else the memory, limits. Or -1. */
static int widest(const batcher *b, bool for_batch_size)
{
    int found = -1;
    const window *windows = b->step->windows;
    for (int i = 0; i < b->binding->slot_count; i++) {
        const jit_slot *slot = &b->binding->slots[i];
        if (slot->array.handle && !(for_batch_size && slot->shared) &&
            (found < 0 || range_bytes(windows[i].range) > range_bytes(windows[found].range)))
            found = i;
    }
    return found;
}

static bool exceeds_batch_size(const batcher *b)
{
    int slot = b->context->batch_bytes ? widest(b, true) : -1;
    return slot >= 0 && range_bytes(b->step->windows[slot].range) > b->context->batch_bytes;
}

static bool fits(const batcher *b)
{
    return b->needed <= b->room && b->spare_needed <= b->room - b->needed && !exceeds_batch_size(b);
}

static tornado_status refuse(const batcher *b)
{
    bool is_batch_size = exceeds_batch_size(b);
    if (b->was_denied && !is_batch_size)
        return TORNADO_ERROR_OUT_OF_MEMORY;
    if (is_batch_size)
        fail(TORNADO_ERROR_UNSUPPORTED, "the batch size is %" PRIu64, b->context->batch_bytes);
    else
        fail(TORNADO_ERROR_OUT_OF_MEMORY, "it needs %" PRIu64 " in all, and %s %" PRIu64 " on %s", b->needed,
             b->context->memory_limit ? "the memory limit leaves" : "there is room for", b->room,
             b->step->lane->device->id);
    tornado_status status = is_batch_size ? TORNADO_ERROR_UNSUPPORTED : TORNADO_ERROR_OUT_OF_MEMORY;
    int slot = widest(b, is_batch_size);
    if (slot < 0)
        return fail_within(status, "it can't be batched");
    return fail(status,
                "it can't be batched: one iteration may reach across %" PRIu64 " bytes, through %s; %s",
                range_bytes(b->step->windows[slot].range), b->binding->slots[slot].accesses, tornado_error());
}

static tornado_status try_length(batcher *b, uint64_t length)
{
    jit_error error;
    b->part = (jit_part){b->rest.begin, (int64_t)((uint64_t)b->rest.begin + length)};
    TRY(jit_check(jit_call_bind_part(b->step->parts, b->part, &error), &error, TORNADO_OK));
    return lay_out(b, b->step->parts, jit_call_binding(b->step->parts));
}

/* Binds the longest start of `rest` that fits. The last batch's length will do, unless that left the buffer
 * half empty. */
static tornado_status choose_part(batcher *b)
{
    uint64_t left = jit_part_length(b->rest), usual = least(jit_part_length(b->part) ?: left, left);
    TRY(try_length(b, usual));
    if (fits(b) && (usual == left || b->needed > b->buffer.bytes / 2))
        return TORNADO_OK;
    uint64_t good = fits(b) ? usual : 0, most = fits(b) ? left : usual - 1;
    while (good < most) {
        uint64_t middle = most - (most - good) / 2;
        TRY(try_length(b, middle));
        if (fits(b))
            good = middle;
        else
            most = middle - 1;
    }
    TRY(try_length(b, good ?: 1));
    return fits(b) ? TORNADO_OK : refuse(b);
}

static tornado_status split(batcher *b)
{
    step *s = b->step;
    jit_error error;
    TRY(lay_out(b, s->call, b->whole));
    tornado_status status =
        s->foreign
            ? fail(TORNADO_ERROR_UNSUPPORTED, "prebuilt and library code runs in one piece")
            : jit_check(jit_call_split(s->call, s->cut, &s->parts, &b->sweep, &error), &error, TORNADO_OK);
    if (status != TORNADO_ERROR_UNSUPPORTED)
        return status;
    if (exceeds_batch_size(b))
        return fail_within(status, "it can't be batched");
    return fail_within(TORNADO_ERROR_OUT_OF_MEMORY,
                       "it needs %" PRIu64 " bytes on %s, where there is room for %" PRIu64
                       ", and can't be batched",
                       b->needed, s->lane->device->id, b->room);
}

/* Takes a batch from the start of `rest`, and leaves it in `part`. */
typedef tornado_status batch_taker(batcher *b);

static tornado_status take_sweep(batcher *b, batch_taker *take)
{
    const jit_part loop = b->sweep.loop;
    b->part = (jit_part){0};
    /* Two sweeps may have the same source, and yet read different arrays. */
    b->resident_code = NULL;
    for (b->rest = b->sweep.all;; b->rest.begin = b->part.end) {
        bool is_in_loop = loop.begin <= b->rest.begin && b->rest.begin < loop.end;
        if (b->graph && is_in_loop && jit_call_skips_loop(b->step->parts, &b->carried))
            b->rest.begin = loop.end;
        if (!jit_part_length(b->rest))
            return TORNADO_OK;
        TRY(take(b));
    }
}

static tornado_status take_all(batcher *b, batch_taker *take)
{
    jit_error error;
    TRY(split(b));
    TRY(take_sweep(b, take));
    while (!b->sweep.is_last) {
        TRY(jit_check(jit_call_next_sweep(b->step->parts, &b->sweep, &error), &error, TORNADO_OK));
        TRY(take_sweep(b, take));
    }
    return TORNADO_OK;
}

static tornado_status try_batch(batcher *b)
{
    TRY(choose_part(b));
    b->buffer.bytes = b->needed > b->buffer.bytes ? b->needed : b->buffer.bytes;
    return TORNADO_OK;
}

static tornado_status equip(batcher *b)
{
    TRY(step_equip(b->step, b->binding, b->context, b->start_ns));
    b->start_ns = now_ns();
    return TORNADO_OK;
}

static tornado_status compile_batch(batcher *b)
{
    TRY(try_batch(b));
    return step_has_program(b->step, b->binding) ? TORNADO_OK : equip(b);
}

/* Finds the coarsest cut whose batches all fit. Going through them now means that a refusal comes before
 * anything has run. */
static tornado_status choose_cut(const batcher *b)
{
    for (b->step->cut = JIT_CUT_LONGEST_LOOP;; b->step->cut++) {
        batcher trial = *b;
        trial.graph = NULL;
        tornado_status status = take_all(&trial, try_batch);
        bool is_refused = status == TORNADO_ERROR_UNSUPPORTED || status == TORNADO_ERROR_OUT_OF_MEMORY;
        if (!is_refused || b->step->cut == JIT_CUT_UNDER_TIME_LOOPS)
            return status;
    }
}

/* Whether whole copies of its arrays fit, each in a buffer of its own. Most bindings need no closer look. */
static bool is_small(const step *s, const jit_binding *whole, const step_context *context)
{
    uint64_t left = batch_memory(context, s->lane);
    uint64_t largest = least(context->batch_bytes ?: UINT64_MAX,
                             lane_shares_host_memory(s->lane) ? UINT64_MAX : largest_buffer(s->lane));
    for (int i = 0; i < whole->slot_count; i++) {
        uint64_t bytes = whole->slots[i].array.bytes + JIT_ALIGNMENT;
        if (bytes > least(left, largest))
            return false;
        left -= bytes;
    }
    return true;
}

tornado_status batch_prepare(step *s, const jit_binding *whole, step_context *context, uint64_t start_ns)
{
    s->batched = false;
    if (is_small(s, whole, context))
        return TORNADO_OK;
    batcher b = batcher_for(s, whole, context, 0);
    TRY(lay_out(&b, s->call, whole));
    if (fits(&b))
        return TORNADO_OK;
    s->batched = true;
    b.start_ns = start_ns;
    TRY(choose_cut(&b));
    return take_all(&b, compile_batch);
}

/* Others may hold some of the device's memory, so if there is too little, this halves the room. */
static tornado_status make_room(batcher *b, bool *has_room)
{
    lane *l = b->step->lane;
    *has_room = true;
    if (b->needed <= b->buffer.bytes && b->spare_needed <= b->spare.bytes)
        return TORNADO_OK;
    TRY(workspace_wait(l->workspace));
    lane_release(l, &b->buffer);
    lane_release(l, &b->spare);
    b->resident_code = NULL;
    tornado_status status = lane_take(l, b->needed, &b->buffer);
    if (status == TORNADO_OK && b->spare_needed)
        status = lane_take(l, b->spare_needed, &b->spare);
    if (status != TORNADO_ERROR_OUT_OF_MEMORY)
        return status;
    b->room = (b->needed + b->spare_needed) / 2;
    b->was_denied = true;
    *has_room = false;
    return TORNADO_OK;
}

static tornado_status choose_part_and_buffer(batcher *b)
{
    for (bool has_room = false; !has_room;) {
        TRY(choose_part(b));
        TRY(make_room(b, &has_room));
    }
    return TORNADO_OK;
}

/* Whether the shared windows are where the last batch had them, with the same content. */
static bool keeps_shared_windows(const batcher *b)
{
    const step *s = b->step;
    bool keeps = b->resident_code == b->binding->code;
    for (int i = 0; i < b->binding->slot_count && keeps; i++) {
        const jit_slot *slot = &b->binding->slots[i];
        keeps = !slot->shared || (memcmp(&s->windows[i], &s->slots[i].window, sizeof(window)) == 0 &&
                                  memcmp(&slot->read, &s->slots[i].read, sizeof slot->read) == 0 &&
                                  !footprint_writes(b->whole, slot->array.handle));
    }
    return keeps;
}

/* Whether the batch uses what the last one is still sending to the host. */
static bool needs_last_results(const batcher *b)
{
    const deferred_copies *leaving = &b->step->deferred;
    for (const deferred_copy *copy = leaving->items; copy < leaving->items + leaving->count; copy++)
        for (int i = 0; i < b->binding->slot_count; i++)
            if (b->binding->slots[i].array.handle == copy->resident &&
                ranges_overlap(b->step->windows[i].range, copy->range))
                return true;
    return false;
}

static tornado_status fill_windows(batcher *b)
{
    step *s = b->step;
    if (needs_last_results(b))
        TRY(workspace_wait(s->lane->workspace));
    bool keeps_shared = keeps_shared_windows(b);
    for (int i = 0; i < b->binding->slot_count; i++) {
        const jit_slot *slot = &b->binding->slots[i];
        resident *r = slot->array.handle;
        slot_state *state = &s->slots[i];
        if (slot->shared && keeps_shared)
            continue;
        state->window = s->windows[i];
        state->read = slot->read;
        /* The array's start may lie before the buffer's: offsets wrap, and kernels take them as signed. */
        state->start = (place){b->buffer.handle, state->window.offset - state->window.range.begin};
        TRY(journal_turn_to(s->lane->workspace, s->graph, s, r));
        if (!r && slot->zeroed)
            TRY(lane_zero(s->lane, state->start, slot->array.bytes));
        tornado_status status = r ? coherence_lend(r, s->lane, slot, &state->start) : TORNADO_OK;
        if (status != TORNADO_OK)
            return step_blame_array(s, r, status);
    }
    b->resident_code = b->binding->code;
    for (int i = 0; i < b->binding->slot_count; i++)
        if (b->binding->slots[i].array.handle)
            TRY(coherence_claim_loan(b->binding->slots[i].array.handle, s->lane,
                                     b->binding->slots[i].written));
    return journal_turn_to(s->lane->workspace, s->graph, s, NULL);
}

static tornado_status empty_windows(batcher *b)
{
    step *s = b->step;
    if (s->deferred.count)
        TRY(workspace_wait(s->lane->workspace));
    s->deferred.count = 0;
    for (int i = 0; i < b->binding->slot_count; i++) {
        const jit_slot *slot = &b->binding->slots[i];
        resident *r = slot->array.handle;
        if (!r || range_is_empty(slot->written))
            continue;
        resident_note_write(r, b->graph);
        TRY(journal_turn_to(s->lane->workspace, s->graph, s, r));
        tornado_status status = coherence_take_back(r, s->lane, s->slots[i].start, slot->written,
                                                    b->spare_needed ? &s->deferred : NULL);
        if (status != TORNADO_OK)
            return step_blame_array(s, r, status);
    }
    return s->deferred.count ? overlap_download_through(s, b->spare) : workspace_wait(s->lane->workspace);
}

static tornado_status run_bound(batcher *b)
{
    step *s = b->step;
    TRY(journal_turn_to(s->lane->workspace, s->graph, s, NULL));
    TRY(equip(b));
    TRY(fill_windows(b));
    TRY(step_run_part(s, b->call, s->lane, b->call == s->call ? NULL : &b->carried));
    TRY(empty_windows(b));
    b->start_ns = now_ns();
    return TORNADO_OK;
}

static tornado_status run_batch(batcher *b)
{
    TRY(choose_part_and_buffer(b));
    return run_bound(b);
}

static tornado_status run_batches(batcher *b)
{
    step *s = b->step;
    TRY(lay_out(b, s->call, b->whole));
    bool has_room = false;
    if (fits(b))
        TRY(make_room(b, &has_room));
    if (has_room)
        return run_bound(b);
    if (!s->batched)
        TRY(choose_cut(b));
    TRY(take_all(b, run_batch));
    TRY(workspace_wait(s->lane->workspace));
    lane *store;
    TRY(workspace_lane(s->lane->workspace, host_store(), &store));
    TRY(step_claim_gaps(s, store, b->graph));
    return workspace_wait(store->workspace);
}

tornado_status batch_run(step *s, step_context *context, const void *graph)
{
    workspace *w = s->lane->workspace;
    batcher b = batcher_for(s, s->binding, context, residents_bytes_on(context->residents, s->lane));
    bool skipped_pool = w->skips_pool;
    w->skips_pool = true;
    s->called = false;
    s->deferred.count = 0;
    b.graph = graph;
    tornado_status status = run_batches(&b);
    workspace_abandon(w);
    lane_release(s->lane, &b.buffer);
    lane_release(s->lane, &b.spare);
    w->skips_pool = skipped_pool;
    return status;
}
