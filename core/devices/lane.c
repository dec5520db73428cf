#include "core/devices/lane.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/arrays/pinning.h"
#include "core/base/error.h"
#include "core/base/util.h"
#include "core/devices/host_store.h"
#include "core/report/journal.h"

enum {
    CHUNK_BYTES = 16 << 20, /* of a copy through the host */
    OUTBOX_BYTES = 64 << 10,
    MAX_TIMERS = 1024
};

/* Around one command, for the profiler. */
typedef struct timer {
    tornado_pl_event *start, *end;
    size_t activity; /* in the journal */
} timer;

/* Calls a slot of the lane's plugin, on its queue. */
#define ON_QUEUE(l, slot, ...)                                                                               \
    device_check((l)->device, (l)->device->plugin.slot((l)->queue, __VA_ARGS__, plugin_error()))

tornado_status workspace_lane(workspace *w, tornado_device *device, lane **found)
{
    for (int i = 0; i < w->lane_count; i++)
        if (w->lanes[i]->device == device) {
            *found = w->lanes[i];
            return TORNADO_OK;
        }
    if (w->lane_count == MAX_LANES)
        return fail(TORNADO_ERROR_UNSUPPORTED, "a plan can use at most %d devices", MAX_LANES);
    TRY(device_open(device));
    tornado_pl_queue *queue;
    TRY(device_check(device, device->plugin.queue_create(device->handle, &queue, plugin_error())));
    lane *l = malloc(sizeof *l);
    if (!l) {
        device->plugin.queue_destroy(queue);
        return fail_out_of_memory();
    }
    static atomic_uint lanes_made;
    *l = (lane){.workspace = w,
                .index = w->lane_count,
                .serial = lanes_made++,
                .losses = device->losses,
                .device = device,
                .queue = queue};
    *found = w->lanes[w->lane_count++] = l;
    return TORNADO_OK;
}

/* Events tell only durations. The first was recorded on an idle queue, so the host's clock places the rest.
 */
static tornado_pl_status read_timer(workspace *w, const timer *t)
{
    lane *l = w->busy;
    const timer *first = w->timers;
    activity *a = &w->journal->activities[t->activity];
    uint64_t delay_ns = 0;
    tornado_pl_status status = l->device->plugin.event_elapsed(t->start, t->end, &a->ns, plugin_error());
    if (status == TORNADO_PL_OK && t != first)
        status = l->device->plugin.event_elapsed(first->start, t->start, &delay_ns, plugin_error());
    uint64_t start_ns = w->first_timer_ns + delay_ns;
    /* Rounding must not make commands overlap. */
    a->start_ns = start_ns > l->idle_ns ? start_ns : l->idle_ns;
    l->idle_ns = a->start_ns + a->ns;
    return status;
}

static tornado_status first_failure(tornado_status earlier, tornado_device *device, tornado_pl_status next)
{
    if (earlier == TORNADO_OK)
        return device_check(device, next);
    device_note(device, next);
    return earlier;
}

/* After a `status` that is a failure, that and its message stand. */
static tornado_status finish_queue(workspace *w, tornado_status status)
{
    if (!w->busy)
        return status;
    tornado_device *device = w->busy->device;
    const tornado_plugin *plugin = &device->plugin;
    if (w->replayer.held.count)
        status = first_failure(status, device, replay_flush(&w->replayer, w->busy));
    tornado_pl_status finished = plugin->queue_finish(w->busy->queue, plugin_error());
    status = first_failure(status, device, finished);
    for (size_t i = 0; i < w->timer_count && finished == TORNADO_PL_OK; i++)
        if (w->timers[i].end) {
            finished = read_timer(w, &w->timers[i]);
            status = first_failure(status, device, finished);
        }
    for (size_t i = 0; i < w->timer_count; i++) {
        const timer *t = &w->timers[i];
        plugin->event_destroy(t->start);
        if (t->end)
            plugin->event_destroy(t->end);
    }
    if (plugin->host_pin)
        pinning_leave();
    w->busy = NULL;
    w->timer_count = w->outbox_used = 0;
    return status;
}

/* All queues must end, even if one fails. */
static tornado_status finish(workspace *w, tornado_status status)
{
    if (!w->sides)
        return finish_queue(w, status);
    status = finish_queue(&w->sides[SIDE_OUT], status);
    status = finish_queue(w, status);
    return finish_queue(&w->sides[SIDE_IN], status);
}

tornado_status workspace_wait(workspace *w)
{
    return w->busy ? finish(w, TORNADO_OK) : TORNADO_OK;
}

void workspace_abandon(workspace *w)
{
    if (w->busy)
        finish(w, TORNADO_ERROR_DEVICE);
}

void workspace_destroy(workspace *w)
{
    w->closing = true;
    replay_clear(&w->replayer);
    for (int i = 0; w->sides && i < SIDE_COUNT; i++)
        workspace_destroy(&w->sides[i]);
    free(w->sides);
    for (int i = 0; i < w->lane_count; i++) {
        lane *l = w->lanes[i];
        lane_release(l, &l->placeholder);
        l->device->plugin.queue_destroy(l->queue);
        free(l);
    }
    pool_drain(w);
    free(w->staging);
    free(w->outbox);
    free(w->timers);
}

tornado_status lane_take(lane *l, uint64_t bytes, buffer *taken)
{
    workspace *w = l->workspace;
    TRY(pool_take(l->device, bytes, w->skips_pool, taken));
    if (l->device == host_store())
        return TORNADO_OK;
    w->metrics[TORNADO_ALLOCATED_BYTES] += taken->bytes;
    if (!w->journal)
        return TORNADO_OK;
    return journal_add(w->journal, (activity){.kind = ACTIVITY_ALLOCATE, .lane = l, .bytes = taken->bytes});
}

void lane_release(lane *l, buffer *b)
{
    if (b->handle && l->workspace->journal)
        journal_release(l->workspace->journal, l, b->bytes);
    if (b->handle) {
        replay_forget_buffer(&l->workspace->replayer, b->handle);
        pool_give(l->device, *b, l->workspace->closing || l->workspace->skips_pool ? NULL : l->workspace);
    }
    *b = (buffer){0};
}

tornado_status lane_placeholder(lane *l, place *nowhere)
{
    if (!l->placeholder.handle)
        TRY(lane_take(l, 128, &l->placeholder));
    *nowhere = (place){l->placeholder.handle, 0};
    return TORNADO_OK;
}

/* Precedes each command. */
static tornado_status enter(lane *l)
{
    workspace *w = l->workspace;
    if (w->busy != l || w->timer_count >= MAX_TIMERS)
        TRY(workspace_wait(w));
    if (!w->busy && l->device->plugin.host_pin)
        pinning_enter();
    w->busy = l;
    return w->replayer.held.count ? device_check(l->device, replay_flush(&w->replayer, l)) : TORNADO_OK;
}

static tornado_status start_timer(lane *l, size_t activity_index)
{
    workspace *w = l->workspace;
    TRY(RESERVE(w->timers, w->timer_capacity, w->timer_count + 1));
    if (w->timer_count == 0)
        w->first_timer_ns = now_ns();
    timer *t = &w->timers[w->timer_count];
    *t = (timer){.activity = activity_index};
    TRY(ON_QUEUE(l, event_record, &t->start));
    w->timer_count++;
    return TORNADO_OK;
}

tornado_status lane_side(lane *l, side which, lane **found)
{
    workspace *w = l->workspace;
    if (!w->sides)
        w->sides = calloc(SIDE_COUNT, sizeof *w->sides);
    if (!w->sides)
        return fail_out_of_memory();
    TRY(enter(l));
    workspace *own = &w->sides[which];
    own->number = FIRST_SIDE_NUMBER + (int)which;
    own->metrics = w->metrics;
    own->journal = w->journal;
    return workspace_lane(own, l->device, found);
}

tornado_status lane_follow(lane *l, lane *leader)
{
    const workspace *w = l->workspace;
    if (leader->workspace->replayer.held.count)
        TRY(enter(leader));
    TRY(enter(l));
    /* The queue's first event must not wait. This timer never ends. */
    if (w->journal && w->journal->timed && l->device->plugin.event_record && w->timer_count == 0)
        TRY(start_timer(l, 0));
    return ON_QUEUE(l, queue_follow, leader->queue);
}

/* Precedes a command that the journal notes, and perhaps times. */
static tornado_status enter_timed(lane *l, activity_kind kind, uint64_t bytes)
{
    workspace *w = l->workspace;
    journal *j = w->journal;
    if (!j)
        return enter(l);
    bool has_events = l->device->plugin.event_record;
    if (j->timed && !has_events)
        TRY(workspace_wait(w));
    TRY(enter(l));
    TRY(journal_add(j, (activity){.kind = kind, .lane = l, .bytes = bytes}));
    if (!j->timed)
        return TORNADO_OK;
    j->activities[j->count - 1].start_ns = now_ns();
    if (has_events)
        TRY(start_timer(l, j->count - 1));
    j->dispatch_start_ns = now_ns();
    return TORNADO_OK;
}

static tornado_status leave_timed(lane *l)
{
    workspace *w = l->workspace;
    journal *j = w->journal;
    if (!j || !j->timed)
        return TORNADO_OK;
    activity *a = &j->activities[j->count - 1];
    a->dispatch_ns = lane_shares_host_memory(l) ? 0 : now_ns() - j->dispatch_start_ns;
    if (l->device->plugin.event_record) {
        tornado_pl_event *end;
        TRY(ON_QUEUE(l, event_record, &end));
        w->timers[w->timer_count - 1].end = end;
        return TORNADO_OK;
    }
    TRY(workspace_wait(w));
    a->ns = now_ns() - a->start_ns;
    return TORNADO_OK;
}

tornado_status lane_upload(lane *l, place to, const void *from, uint64_t bytes)
{
    if (l->device == host_store())
        return lane_write(l, to, from, bytes);
    TRY(enter_timed(l, ACTIVITY_COPY_IN, bytes));
    TRY(ON_QUEUE(l, write, to.buffer, to.offset, from, bytes));
    l->workspace->metrics[TORNADO_COPY_IN_BYTES] += bytes;
    return leave_timed(l);
}

tornado_status lane_download(lane *l, void *to, place from, uint64_t bytes)
{
    if (l->device == host_store())
        return lane_read(l, to, from, bytes);
    /* The side may be bringing older content of the same bytes. */
    workspace *sides = l->workspace->sides;
    if (sides && sides[SIDE_OUT].busy && l->workspace->busy == l)
        TRY(lane_follow(l, sides[SIDE_OUT].busy));
    TRY(enter_timed(l, ACTIVITY_COPY_OUT, bytes));
    TRY(ON_QUEUE(l, read, to, from.buffer, from.offset, bytes));
    l->workspace->metrics[TORNADO_COPY_OUT_BYTES] += bytes;
    return leave_timed(l);
}

tornado_status lane_launch(lane *l, tornado_pl_kernel *kernel, const tornado_pl_launch *launch)
{
    workspace *w = l->workspace;
    if (w->busy != l || replay_is_full(&w->replayer))
        TRY(enter(l));
    if (!replay_hold(&w->replayer, l, kernel, launch)) {
        TRY(enter_timed(l, ACTIVITY_LAUNCH, 0));
        TRY(ON_QUEUE(l, launch, kernel, launch));
    }
    w->metrics[TORNADO_LAUNCHES]++;
    return leave_timed(l);
}

tornado_status lane_call_native(lane *l, const tornado_pl_argument *list, uint32_t count,
                                tornado_pl_native_function *function, void *data)
{
    TRY(enter_timed(l, ACTIVITY_LAUNCH, 0));
    TRY(ON_QUEUE(l, call_native, list, count, function, data));
    l->workspace->metrics[TORNADO_LAUNCHES]++;
    return leave_timed(l);
}

tornado_status lane_read(lane *l, void *to, place from, uint64_t bytes)
{
    if (bytes == 0)
        return TORNADO_OK;
    TRY(enter(l));
    TRY(ON_QUEUE(l, read, to, from.buffer, from.offset, bytes));
    return workspace_wait(l->workspace);
}

tornado_status lane_write(lane *l, place to, const void *from, uint64_t bytes)
{
    workspace *w = l->workspace;
    if (bytes == 0)
        return TORNADO_OK;
    TRY(enter(l));
    if (lane_shares_host_memory(l) || bytes > OUTBOX_BYTES - w->outbox_used) {
        TRY(ON_QUEUE(l, write, to.buffer, to.offset, from, bytes));
        return workspace_wait(w);
    }
    TRY(RESERVE(w->outbox, w->outbox_bytes, OUTBOX_BYTES));
    const void *copy = memcpy(w->outbox + w->outbox_used, from, bytes);
    w->outbox_used += bytes;
    return ON_QUEUE(l, write, to.buffer, to.offset, copy, bytes);
}

/* Makes room for the next piece of a copy through the host, once the last piece has left. */
static tornado_status stage(workspace *w, uint64_t bytes_left, uint64_t *bytes)
{
    *bytes = least(bytes_left, CHUNK_BYTES);
    TRY(workspace_wait(w));
    return RESERVE(w->staging, w->staging_bytes, *bytes);
}

tornado_status lane_transfer(lane *to_lane, place to, lane *from_lane, place from, uint64_t bytes)
{
    workspace *w = to_lane->workspace;
    for (uint64_t done = 0, piece; done < bytes; done += piece) {
        TRY(stage(w, bytes - done, &piece));
        TRY(lane_download(from_lane, w->staging, place_at(from, done), piece));
        TRY(lane_upload(to_lane, place_at(to, done), w->staging, piece));
    }
    return TORNADO_OK;
}

tornado_status lane_copy(lane *l, place to, place from, uint64_t bytes)
{
    workspace *w = l->workspace;
    if (l->device->plugin.copy && bytes > 0) {
        TRY(enter(l));
        return ON_QUEUE(l, copy, to.buffer, to.offset, from.buffer, from.offset, bytes);
    }
    for (uint64_t done = 0, piece; done < bytes; done += piece) {
        TRY(stage(w, bytes - done, &piece));
        TRY(lane_read(l, w->staging, place_at(from, done), piece));
        TRY(lane_write(l, place_at(to, done), w->staging, piece));
    }
    return TORNADO_OK;
}

tornado_status lane_zero(lane *l, place to, uint64_t bytes)
{
    workspace *w = l->workspace;
    if (l->device->plugin.fill && bytes > 0) {
        TRY(enter(l));
        return ON_QUEUE(l, fill, to.buffer, to.offset, 0, bytes);
    }
    for (uint64_t done = 0, piece; done < bytes; done += piece) {
        TRY(stage(w, bytes - done, &piece));
        TRY(lane_write(l, place_at(to, done), memset(w->staging, 0, piece), piece));
    }
    return TORNADO_OK;
}
