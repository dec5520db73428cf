/* A lane is a queue on one device, with the fallbacks for what its plugin lacks. A workspace has the lanes of
 * one plan, or of one thread's tornado_run calls.
 *
 * Commands take effect in the order given, across the whole workspace: a command for one lane first waits
 * for whichever other lane is busy. Only a lane's sides escape that order. A launch may be held back for
 * replay until the next command of another kind, or the next wait. */
#ifndef TORNADO_CORE_DEVICES_LANE_H
#define TORNADO_CORE_DEVICES_LANE_H

#include <tornado/result.h>

#include "core/devices/pool.h"
#include "core/replay/replay.h"

/* Further queues of a lane, for its copies. */
typedef enum side {
    SIDE_IN,
    SIDE_OUT,
    SIDE_COUNT
} side;

enum {
    MAX_LANES = 30,
    MAX_WORKERS = 8, /* of a plan with concurrent devices; each has a workspace */
    FIRST_SIDE_NUMBER = 1 + MAX_WORKERS,
    WORKSPACE_NUMBERS = FIRST_SIDE_NUMBER + SIDE_COUNT,
    METRIC_COUNT = TORNADO_ALLOCATED_BYTES + 1
};

typedef struct lane {
    struct workspace *workspace;
    int index;        /* in the workspace */
    unsigned serial;  /* in the process */
    uint64_t idle_ns; /* when its last timed command ended */
    unsigned losses;  /* the device's, when its replicas were last known to be there */
    tornado_device *device;
    tornado_pl_queue *queue;
    buffer placeholder;
} lane;

/* Starts zeroed. */
typedef struct workspace {
    lane *lanes[MAX_LANES];
    int lane_count;
    int number;              /* of its worker, from 1, or of its side; otherwise 0 */
    lane *busy;              /* has commands that may not have run */
    uint64_t *metrics;       /* where commands are counted; set before any is given */
    struct journal *journal; /* NULL unless someone is watching */
    bool is_warming_up;      /* a warm-up: nothing may write the host's arrays */
    struct undo_log *undo;   /* a trial: it may write them, once their content is in here */
    bool closing;            /* released buffers skip the pool */
    bool skips_pool;         /* so do new ones, under a memory limit: each has just the size needed */

    char *staging; /* for copies that pass through the host */
    size_t staging_bytes;
    char *outbox; /* small writes wait here for their lane */
    size_t outbox_bytes, outbox_used;
    struct timer *timers; /* of the busy lane */
    size_t timer_count, timer_capacity;
    replayer replayer;
    uint64_t first_timer_ns;
    struct workspace *sides; /* SIDE_COUNT of them, or NULL. They are only busy while this one is. */
} workspace;

/* A byte in a device's memory. */
typedef struct place {
    tornado_pl_buffer *buffer;
    uint64_t offset;
} place;

static inline place place_at(place base, uint64_t offset)
{
    return (place){base.buffer, base.offset + offset};
}

/* Opens the device and makes its lane on first use. */
tornado_status workspace_lane(workspace *w, tornado_device *device, lane **found);
/* Until all commands have run. Afterwards no lane is busy, even on failure. */
tornado_status workspace_wait(workspace *w);
/* Likewise, after a failure whose message must stand. */
void workspace_abandon(workspace *w);
void workspace_destroy(workspace *w);

/* Its commands end before they return, and it may work on the host's own arrays. */
static inline bool lane_shares_host_memory(const lane *l)
{
    return l->device->info.features & TORNADO_PL_HOST_MEMORY;
}

static inline bool lane_can_overlap(const lane *l)
{
    return l->device->plugin.queue_follow && l->device->info.efficient_copy_bytes;
}

/* For such a lane. The side may be used until another lane gets a command, and workspace_wait waits for it
 * too. */
tornado_status lane_side(lane *l, side which, lane **found);
/* Between a lane and its side: later commands of `l` wait for those that `leader` has now. */
tornado_status lane_follow(lane *l, lane *leader);

/* As pool_take, and counts in the metrics. */
tornado_status lane_take(lane *l, uint64_t bytes, buffer *taken);
/* Gives `b`, which no queued command uses, back to the pool, and leaves it empty. It may be empty already. */
void lane_release(lane *l, buffer *b);
/* Somewhere for a kernel argument to point when there is nothing to point at. */
tornado_status lane_placeholder(lane *l, place *nowhere);

/* These move arrays' content, and count in the metrics. The host's memory is in use until the next wait. */
tornado_status lane_upload(lane *l, place to, const void *from, uint64_t bytes);
tornado_status lane_download(lane *l, void *to, place from, uint64_t bytes);
tornado_status lane_transfer(lane *to_lane, place to, lane *from_lane, place from, uint64_t bytes);
tornado_status lane_launch(lane *l, tornado_pl_kernel *kernel, const tornado_pl_launch *launch);
/* It counts as a launch. The plugin must have the slot. */
tornado_status lane_call_native(lane *l, const tornado_pl_argument *list, uint32_t count,
                                tornado_pl_native_function *function, void *data);

/* These serve a task's own bookkeeping, and don't count. They are done with the host's memory on return. */
tornado_status lane_read(lane *l, void *to, place from, uint64_t bytes);
tornado_status lane_write(lane *l, place to, const void *from, uint64_t bytes);
tornado_status lane_copy(lane *l, place to, place from, uint64_t bytes);
tornado_status lane_zero(lane *l, place to, uint64_t bytes);

#endif
