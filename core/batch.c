#include "core/batch.h"

#include <inttypes.h>
#include <string.h>

#include "core/coherence.h"
#include "core/error.h"

enum {
    DRIVER_SHARE = 16 /* one part in so many of a device's memory is left to its driver */
};

/* One run of a step, or a trial of its batches that takes no memory. */
typedef struct batcher {
    step *step;
    step_context *context;
    uint64_t room; /* for the buffer */
    jit_call *call;
    const jit_binding *binding; /* of `call` */
    uint64_t needed;            /* by the binding's windows */
    jit_part rest, part;
    buffer buffer;
    const jit_code *resident_code; /* whose shared windows the buffer holds */
    char carried[JIT_MAX_CARRIED_BYTES];
} batcher;

static uint64_t least(uint64_t a, uint64_t b)
{
    return a < b ? a : b;
}

uint64_t batch_memory(const step_context *context, const lane *l)
{
    uint64_t all = l->device->info.global_memory_bytes;
    uint64_t usable = all && !lane_shares_host_memory(l) ? all - all / DRIVER_SHARE : UINT64_MAX;
    return least(usable, context->memory_limit ?: UINT64_MAX);
}

static batcher batcher_for(step *s, step_context *context, uint64_t held)
{
    uint64_t memory = batch_memory(context, s->lane);
    uint64_t room = least(memory - least(held, memory), s->lane->device->info.max_buffer_bytes ?: UINT64_MAX);
    return (batcher){.step = s, .context = context, .room = room};
}

static tornado_status lay_out(batcher *b, jit_call *call, const jit_binding *binding)
{
    step *s = b->step;
    b->call = call;
    b->binding = binding;
    TRY(RESERVE(s->windows, s->window_capacity, b->binding->slot_count));
    b->needed = windows_lay_out(b->binding, s->windows);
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
            (found < 0 || window_bytes(&windows[i]) > window_bytes(&windows[found])))
            found = i;
    }
    return found;
}

static bool exceeds_batch_size(const batcher *b)
{
    int slot = b->context->batch_bytes ? widest(b, true) : -1;
    return slot >= 0 && window_bytes(&b->step->windows[slot]) > b->context->batch_bytes;
}

static bool fits(const batcher *b)
{
    return b->needed <= b->room && !exceeds_batch_size(b);
}

static tornado_status refuse(const batcher *b)
{
    bool is_batch_size = exceeds_batch_size(b);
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
                window_bytes(&b->step->windows[slot]), b->binding->slots[slot].accesses, tornado_error());
}

static tornado_status try_length(batcher *b, uint64_t length)
{
    jit_error error;
    b->part = (jit_part){b->rest.begin, (int64_t)((uint64_t)b->rest.begin + length)};
    TRY(jit_check(jit_call_bind_part(b->step->parts, b->part, &error), &error, TORNADO_OK));
    return lay_out(b, b->step->parts, jit_call_binding(b->step->parts));
}

static uint64_t length_of(jit_part part)
{
    return part.begin < part.end ? (uint64_t)part.end - (uint64_t)part.begin : 0;
}

/* Binds the longest start of `rest` that fits. The last batch's length will do, unless that left the buffer
 * half empty. */
static tornado_status choose_part(batcher *b)
{
    uint64_t left = length_of(b->rest), usual = least(length_of(b->part) ?: left, left);
    TRY(try_length(b, usual));
    if (fits(b) && (usual == left || b->needed > b->buffer.bytes / 2))
        return TORNADO_OK;
    uint64_t good = fits(b) ? usual : 0, most = fits(b) ? left : usual - (usual > 0);
    while (good < most) {
        uint64_t middle = most - (most - good) / 2;
        TRY(try_length(b, middle));
        if (fits(b))
            good = middle;
        else
            most = middle - 1;
    }
    TRY(try_length(b, least(good ?: 1, left)));
    return fits(b) ? TORNADO_OK : refuse(b);
}

static tornado_status split(batcher *b)
{
    step *s = b->step;
    jit_error error;
    tornado_status status =
        s->foreign ? fail(TORNADO_ERROR_UNSUPPORTED, "prebuilt and library code runs in one piece")
                   : jit_check(jit_call_split(s->call, &s->parts, &b->rest, &error), &error, TORNADO_OK);
    if (status != TORNADO_ERROR_UNSUPPORTED)
        return status;
    if (exceeds_batch_size(b))
        return fail_within(status, "it can't be batched");
    return fail_within(TORNADO_ERROR_OUT_OF_MEMORY,
                       "it needs %" PRIu64 " bytes on %s, where there is room for %" PRIu64
                       ", and can't be batched",
                       b->needed, s->lane->device->id, b->room);
}

/* Whether whole copies of its arrays fit, each in a buffer of its own. Most bindings need no closer look. */
static bool is_small(const step *s, const jit_binding *whole, const step_context *context)
{
    uint64_t left = batch_memory(context, s->lane);
    uint64_t largest = least(context->batch_bytes ?: UINT64_MAX,
                             lane_shares_host_memory(s->lane) ? UINT64_MAX : s->lane->device->info.max_buffer_bytes ?: UINT64_MAX);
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
    batcher b = batcher_for(s, context, 0);
    TRY(lay_out(&b, s->call, whole));
    if (fits(&b))
        return TORNADO_OK;
    s->batched = true;
    TRY(split(&b));
    /* Going through them all now means that a refusal comes before anything has run. */
    do {
        TRY(choose_part(&b));
        b.buffer.bytes = b.needed > b.buffer.bytes ? b.needed : b.buffer.bytes;
        b.rest.begin = b.part.end;
    } while (b.rest.begin < b.rest.end);
    return step_equip(s, b.binding, context, start_ns);
}

/* The lane is idle. Others may hold some of the device's memory, so a failure halves the room. */
static tornado_status make_room(batcher *b)
{
    lane *l = b->step->lane;
    if (b->needed <= b->buffer.bytes)
        return TORNADO_OK;
    lane_release(l, &b->buffer);
    b->resident_code = NULL;
    tornado_status status = lane_take(l, b->needed, &b->buffer);
    if (status == TORNADO_ERROR_OUT_OF_MEMORY)
        b->room = b->needed / 2;
    return status;
}

static tornado_status choose_part_and_buffer(batcher *b)
{
    tornado_status status;
    do {
        TRY(choose_part(b));
        status = make_room(b);
    } while (status == TORNADO_ERROR_OUT_OF_MEMORY);
    return status;
}

static bool is_written(const jit_binding *whole, const resident *r)
{
    for (int i = 0; i < whole->slot_count; i++)
        if (whole->slots[i].array.handle == r && !range_is_empty(whole->slots[i].written))
            return true;
    return false;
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
                                  !is_written(s->binding, slot->array.handle));
    }
    return keeps;
}

static tornado_status fill_scratch(batcher *b, const jit_slot *slot, place start)
{
    if (slot->carried)
        return lane_write(b->step->lane, start, b->carried, slot->array.bytes);
    return slot->zeroed ? lane_zero(b->step->lane, start, slot->array.bytes) : TORNADO_OK;
}

static tornado_status fill_windows(batcher *b)
{
    step *s = b->step;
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
        tornado_status status =
            r ? coherence_lend(r, s->lane, slot, &state->start) : fill_scratch(b, slot, state->start);
        if (status != TORNADO_OK)
            return r ? step_blame_array(s, r, status) : status;
    }
    b->resident_code = b->binding->code;
    for (int i = 0; i < b->binding->slot_count; i++)
        if (b->binding->slots[i].array.handle)
            TRY(coherence_claim_loan(b->binding->slots[i].array.handle, s->lane,
                                     b->binding->slots[i].written));
    return journal_turn_to(s->lane->workspace, s->graph, s, NULL);
}

static tornado_status empty_windows(batcher *b, const void *graph)
{
    step *s = b->step;
    for (int i = 0; i < b->binding->slot_count; i++) {
        const jit_slot *slot = &b->binding->slots[i];
        resident *r = slot->array.handle;
        if (slot->carried)
            TRY(lane_read(s->lane, b->carried, s->slots[i].start, slot->array.bytes));
        if (!r || range_is_empty(slot->written))
            continue;
        resident_note_write(r, graph);
        TRY(journal_turn_to(s->lane->workspace, s->graph, s, r));
        tornado_status status = coherence_take_back(r, s->lane, s->slots[i].start, slot->written);
        if (status != TORNADO_OK)
            return step_blame_array(s, r, status);
    }
    return workspace_wait(s->lane->workspace);
}

static tornado_status run_batch(batcher *b, const void *graph, uint64_t start_ns)
{
    step *s = b->step;
    TRY(journal_turn_to(s->lane->workspace, s->graph, s, NULL));
    TRY(step_equip(s, b->binding, b->context, start_ns));
    TRY(fill_windows(b));
    TRY(step_launch(s, b->call, s->lane));
    TRY(step_check(s, b->call, s->lane));
    return empty_windows(b, graph);
}

static tornado_status claim_gaps(step *s, const void *graph)
{
    for (int i = 0; i < s->binding->slot_count; i++) {
        const jit_slot *slot = &s->binding->slots[i];
        resident *r = slot->array.handle;
        if (!r || range_is_empty(slot->written))
            continue;
        resident_note_write(r, graph);
        TRY(journal_turn_to(s->lane->workspace, s->graph, s, r));
        tornado_status status = coherence_claim_gaps(r, s->lane->workspace, slot);
        if (status != TORNADO_OK)
            return step_blame_array(s, r, status);
    }
    return TORNADO_OK;
}

static tornado_status run_batches(batcher *b, const void *graph)
{
    uint64_t start_ns = now_ns();
    TRY(lay_out(b, b->step->call, b->step->binding));
    tornado_status status = fits(b) ? make_room(b) : TORNADO_ERROR_OUT_OF_MEMORY;
    if (status != TORNADO_ERROR_OUT_OF_MEMORY)
        return status ?: run_batch(b, graph, start_ns);
    TRY(split(b));
    TRY(claim_gaps(b->step, graph));
    do {
        TRY(choose_part_and_buffer(b));
        TRY(run_batch(b, graph, start_ns));
        b->rest.begin = b->part.end;
        start_ns = now_ns();
    } while (b->rest.begin < b->rest.end);
    return TORNADO_OK;
}

tornado_status batch_run(step *s, step_context *context, const void *graph)
{
    workspace *w = s->lane->workspace;
    batcher b = batcher_for(s, context, residents_bytes_on(context->residents, s->lane));
    bool was_frugal = w->frugal;
    w->frugal = true;
    s->called = false;
    tornado_status status = run_batches(&b, graph);
    workspace_abandon(w);
    lane_release(s->lane, &b.buffer);
    w->frugal = was_frugal;
    return status;
}
