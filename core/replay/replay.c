#include "core/replay/replay.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/error.h"
#include "core/devices/lane.h"

enum {
    FEW_CHANGES = 4 /* one launch in this many */
};

typedef struct stretch {
    const lane *lane;
    size_t subject;
    launch_list launches;
    tornado_pl_recording *recording; /* of `launches`; NULL until their kernels have come twice */
    uint64_t execution;              /* the last that had it */
    bool has_changed;
} stretch;

void replay_begin(replayer *r, size_t subject)
{
    if (r->is_outdated)
        replay_clear(r);
    r->execution++;
    /* Later, a new stretch shows that the plan's kernels vary, and it may never come again. */
    r->records_new = r->execution == 1 || (r->execution == 2 && subject == r->subject);
    r->subject = subject;
    r->expected = 0;
    r->has_flushed = false;
    r->is_active = r->mode == REPLAY_AT_ONCE || (r->mode == REPLAY_WHEN_REPEATED && r->execution > 1);
}

void replay_end(replayer *r)
{
    r->is_active = false;
}

bool replay_hold(replayer *r, const lane *l, tornado_pl_kernel *kernel, const tornado_pl_launch *launch)
{
    return r->is_active && l->device->plugin.replay && !(r->refused >> l->index & 1) &&
           launch_list_add(&r->held, kernel, launch);
}

static void drop_recording(stretch *s)
{
    if (s->recording)
        s->lane->device->plugin.recording_destroy(s->recording);
    s->recording = NULL;
}

/* SIZE_MAX if their kernels differ, or more than `most` launches do. */
static size_t count_changes(const stretch *s, const launch_list *held, size_t most)
{
    if (s->launches.count != held->count)
        return SIZE_MAX;
    size_t changes = 0;
    for (size_t i = 0; i < held->count; i++) {
        changes += !kept_launch_equals(&s->launches.items[i], &held->items[i]);
        if (s->launches.items[i].kernel != held->items[i].kernel || changes > most)
            return SIZE_MAX;
    }
    return changes;
}

/* The stretch that is nearest to the held launches, or NULL. One that this execution has had already will
 * be wanted as it is by the next, so it may change only a little. */
static stretch *find_stretch(const replayer *r, const lane *l, size_t *changes)
{
    stretch *best = NULL;
    *changes = SIZE_MAX;
    for (size_t i = 0; i < r->stretch_count && *changes > 0; i++) {
        stretch *s = &r->stretches[(r->expected + i) % r->stretch_count];
        if (s->lane != l || s->subject != r->subject)
            continue;
        size_t few = (r->held.count + FEW_CHANGES - 1) / FEW_CHANGES;
        size_t count = count_changes(s, &r->held, s->execution == r->execution ? few : *changes);
        if (count < *changes) {
            best = s;
            *changes = count;
        }
    }
    return best;
}

/* A new stretch, or else the one that has been idle for longest, unless the last execution had it. */
static stretch *make_room(replayer *r)
{
    if (!r->stretches)
        r->stretches = calloc(MAX_STRETCHES, sizeof *r->stretches);
    if (!r->stretches)
        return NULL;
    if (r->stretch_count < MAX_STRETCHES)
        return &r->stretches[r->stretch_count++];
    stretch *oldest = r->stretches;
    for (stretch *s = r->stretches; s < r->stretches + MAX_STRETCHES; s++)
        oldest = s->execution < oldest->execution ? s : oldest;
    if (oldest->execution + 1 >= r->execution)
        return NULL;
    drop_recording(oldest);
    return oldest;
}

static bool take_launches(stretch *s, const launch_list *held)
{
    s->launches.count = 0;
    for (const kept_launch *k = held->items; k < held->items + held->count; k++)
        if (!launch_list_add(&s->launches, k->kernel, &k->launch))
            return false;
    return true;
}

static bool set_launch(const stretch *s, size_t index)
{
    const kept_launch *k = &s->launches.items[index];
    return s->lane->device->plugin.recording_set(s->recording, index, k->kernel, &k->launch,
                                                 plugin_error()) == TORNADO_PL_OK;
}

static bool record(const replayer *r, stretch *s)
{
    const tornado_device *device = s->lane->device;
    size_t count = s->launches.count;
    tornado_pl_recording *recording;
    if (device->plugin.recording_create(s->lane->queue, count, &recording, plugin_error()) != TORNADO_PL_OK)
        return false;
    s->recording = recording;
    s->has_changed = false;
    for (size_t i = 0; i < count; i++)
        if (!set_launch(s, i))
            return false;
    if (r->explain)
        fprintf(stderr, "tornado: %s: recorded %zu launches, to replay as one\n", device->id, count);
    return true;
}

static bool update(const replayer *r, stretch *s, size_t changes)
{
    for (size_t i = 0; i < r->held.count; i++) {
        kept_launch *kept = &s->launches.items[i];
        const kept_launch *held = &r->held.items[i];
        if (!kept_launch_equals(kept, held) &&
            !(kept_launch_set(kept, held->kernel, &held->launch) && set_launch(s, i)))
            return false;
    }
    if (r->explain && !s->has_changed)
        fprintf(stderr, "tornado: %s: updated %zu of %zu recorded launches in place\n", s->lane->device->id,
                changes, r->held.count);
    s->has_changed = true;
    return true;
}

/* The lane's recordings stay until they are forgotten, as some may be queued. */
static void give_up(replayer *r, const lane *l)
{
    r->refused |= UINT64_C(1) << l->index;
    if (r->explain)
        fprintf(stderr, "tornado: %s: launches go one by one: %s\n", l->device->id, plugin_error_text());
}

/* A recording of the held launches, or NULL. */
static tornado_pl_recording *prepare(replayer *r, const lane *l)
{
    size_t changes;
    stretch *found = find_stretch(r, l, &changes), *s = found ?: make_room(r);
    if (!s)
        return NULL;
    s->lane = l;
    s->subject = r->subject;
    s->execution = r->execution;
    r->expected = s - r->stretches + 1;
    if (!s->recording && !(take_launches(s, &r->held) && (found || r->records_new)))
        return NULL;
    if (s->recording ? changes == 0 || update(r, s, changes) : record(r, s))
        return s->recording;
    give_up(r, l);
    return NULL;
}

tornado_pl_status replay_flush(replayer *r, const lane *l)
{
    const tornado_plugin *plugin = &l->device->plugin;
    tornado_pl_recording *recording = r->held.count >= MIN_STRETCH ? prepare(r, l) : NULL;
    tornado_pl_status status =
        recording ? plugin->replay(l->queue, recording, plugin_error()) : TORNADO_PL_OK;
    for (size_t i = 0; !recording && i < r->held.count && status == TORNADO_PL_OK; i++)
        status = plugin->launch(l->queue, r->held.items[i].kernel, &r->held.items[i].launch, plugin_error());
    r->held.count = 0;
    r->has_flushed = true;
    return status;
}

void replay_forget_buffer(replayer *r, const tornado_pl_buffer *handle)
{
    for (size_t i = 0; i < r->stretch_count; i++)
        for (size_t k = 0; k < r->stretches[i].launches.count; k++)
            kept_launch_forget_buffer(&r->stretches[i].launches.items[k], handle);
}

void replay_forget_kernels(replayer *r)
{
    r->is_outdated = true;
    r->is_active = false;
}

void replay_clear(replayer *r)
{
    for (size_t i = 0; i < r->stretch_count; i++) {
        drop_recording(&r->stretches[i]);
        launch_list_free(&r->stretches[i].launches);
    }
    free(r->stretches);
    launch_list_free(&r->held);
    *r = (replayer){.mode = r->mode, .explain = r->explain};
}
