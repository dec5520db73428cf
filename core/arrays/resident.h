/* A plan's view of its arrays: for each, a replica in every memory that needed one, and marks that say, byte
 * by byte, where the content is. coherence.h moves the content; this keeps the books and the buffers. */
#ifndef TORNADO_CORE_ARRAYS_RESIDENT_H
#define TORNADO_CORE_ARRAYS_RESIDENT_H

#include "core/arrays/array.h"
#include "core/arrays/lease.h"
#include "core/arrays/spans.h"
#include "core/devices/lane.h"

/* The host's array has the content of a byte that is neither NEWER nor PENDING. One that is, and is valid on
 * no lane, was lost to a failure. */
#define MARK_VALID(lane_index) (UINT64_C(1) << (lane_index))
#define MARKS_VALID (MARK_VALID(MAX_LANES) - 1)
/* Copied to the lane during this execution: it hasn't been confirmed. */
#define MARK_ARRIVING(lane_index) (MARK_VALID(lane_index) << MAX_LANES)
#define MARKS_ARRIVING (MARKS_VALID << MAX_LANES)
#define MARK_PENDING (UINT64_C(1) << 60)  /* written in a replica during this execution */
#define MARK_NEWER (UINT64_C(1) << 61)    /* written in a replica by an earlier one, and left there */
#define MARK_PRODUCED (UINT64_C(1) << 62) /* is or was NEWER: what a request brings to the host */
#define MARK_COVERED (UINT64_C(1) << 63)  /* for scratch.c */

/* A device that shares the host's memory may have both: a copy, and the array itself. */
typedef struct replica {
    buffer copy;
    tornado_pl_buffer *imported;
} replica;

/* What is so for one execution. */
typedef struct resident_now {
    bool take_first, take_every; /* the selected graphs' modes to the device */
    bool on_demand;              /* one of them names it so, to the host */
    bool returns;                /* it goes back to the host at the end */
    bool had_newer;
    bool host_written;
    const void *deferred_by; /* the latest graph to start, of those that name it on demand */
    jit_range to_be_written; /* covers the writes of the tasks bound so far */
    lane *first_user;
    const struct step *first_step;
    const struct step *owner; /* for reports: the last step that writes it, or else the first that reads it */
} resident_now;

typedef struct resident {
    array *array;
    lease lease;
    spans spans;
    replica *replicas; /* by lane */
    size_t replica_count;
    size_t users; /* bindings and transfers that refer to it */
    bool gone;    /* see array_is_gone */
    bool named;   /* by a transfer of any graph */
    bool held;    /* taken whole by TORNADO_FIRST_EXECUTION, so replicas outrank the host */
    bool scratch;
    bool forgone; /* fused tasks have done without it, so content that is valid nowhere was never stored */
    bool mapped;  /* a mapping has named it */
    bool counted; /* for budget.c */
    resident_now now;
    struct {
        size_t graph; /* its only user, from 1 */
        bool refused;
        jit_range needed; /* covers what the steps after some point need of it */
    } candidate;          /* for scratch.c */
} resident;

typedef struct residents {
    workspace *workspace;
    const claim *tenant; /* of the arrays' leases; NULL if their memory is never touched */
    resident **items;
    size_t count, capacity;
    void *tree;            /* for tsearch */
    uint64_t epoch;        /* of the array registry, when `gone` was last set */
    uint64_t leases_epoch; /* and when leases were last ended */
} residents;

/* A copy between the host's array and a replica that is put off, to be made on another queue. The array's
 * marks already count it as made. */
typedef struct deferred_copy {
    bool to_host;
    const resident *resident;
    place start; /* of its replica */
    jit_range range;
} deferred_copy;

/* Starts zeroed. */
typedef struct deferred_copies {
    deferred_copy *items;
    size_t count, capacity;
} deferred_copies;

/* Before a task of `graph` writes it. */
static inline void resident_note_write(resident *r, const void *graph)
{
    r->now.returns |= !r->scratch && r->now.deferred_by != graph;
}

resident *residents_find(const residents *all, const array *a);
/* Finds or adds. It lasts until the next residents_sweep, unless it has users. */
tornado_status residents_get(residents *all, array *a, resident **found);
/* Brings `gone` up to date, and tells whether it changed for any. */
bool residents_notice_frees(residents *all);

/* These five need idle lanes. */
/* Lets the memory of freed arrays go. Nothing may be left to write to them, as a trial's undo log would. */
void residents_end_leases(residents *all);
/* Gives up the replicas on devices that have been lost, whichever plan found that out. Returns one
 * that is news to this plan, or NULL. */
const tornado_device *residents_notice_losses(residents *all);
/* Drops what nothing uses or could ask for, and spare replicas on lanes outside the MARK_VALID mask. */
void residents_sweep(residents *all, uint64_t lanes_in_use);
/* Gives up all replicas, whatever they hold. */
void residents_vacate(residents *all);
void residents_destroy(residents *all);

/* Of the replicas and the placeholder. */
uint64_t residents_bytes_on(const residents *all, const lane *l);
/* Empty if the lane has no replica. */
buffer resident_copy(const resident *r, const lane *l);
/* Gives up the replica, if there is one, whatever it holds. The lane must be idle. */
void resident_drop_copy(resident *r, lane *l);

/* Where the array starts in the lane's replica, or in the host's memory as the lane sees it. Each is made on
 * first use. */
tornado_status resident_copy_place(resident *r, lane *l, place *start);
tornado_status resident_host_place(resident *r, lane *l, place *start);

#endif
