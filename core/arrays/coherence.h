/* The one mechanism that moves arrays' content. Transfer modes, shared arrays, tasks on different devices and
 * moving a plan all come down to this: before a task runs, the bytes that it needs are copied from wherever
 * they are valid, and the bytes that it writes stop being valid anywhere else.
 *
 * An execution calls, for each resident: begin; hold; provide and claim for each use; give_back; and once all
 * commands have run, commit. After a failure at any point, it calls roll_back instead.
 *
 * A lane's content is trusted, so its tasks' guards must be checked before it is copied anywhere. */
#ifndef TORNADO_CORE_ARRAYS_COHERENCE_H
#define TORNADO_CORE_ARRAYS_COHERENCE_H

#include "core/arrays/resident.h"

/* Forgets the replicas that the user's edits may have outdated. The modes in r->now must be set. */
void coherence_begin(resident *r);

/* Whether TORNADO_FIRST_EXECUTION wants the whole array taken now, with coherence_hold. */
bool coherence_wants_hold(const resident *r);
tornado_status coherence_hold(resident *r, lane *l);

/* Gives the place of the array's start on the lane, with all that the slot needs valid there. */
tornado_status coherence_provide(resident *r, lane *l, const jit_slot *slot, place *start);
/* The same, but uploads from the host's array may be added to `later`, unless that is NULL. */
tornado_status coherence_provide_later(resident *r, lane *l, const jit_slot *slot, place *start,
                                       deferred_copies *later);
/* Notes that a task on the lane is about to write. Slots may overlap, so all are provided first. */
tornado_status coherence_claim(resident *r, lane *l, jit_range written);
/* In place of both, for scratch that a fused task does without: the bytes are written, but valid nowhere. */
tornado_status coherence_forgo(resident *r, jit_range written);

/* Provide and claim, for a window in place of a replica. `*start` is where the array would start, given the
 * window's place; a lane that works in place changes it. The marks never say that a window has content. */
tornado_status coherence_lend(resident *r, lane *l, const jit_slot *slot, place *start);
tornado_status coherence_claim_loan(resident *r, lane *l, jit_range written);
/* After a task has run in parts, with all that it may write: the bytes that the parts skipped count as
 * written too, on this lane, as they would in one piece. */
tornado_status coherence_claim_gaps(resident *r, lane *l, jit_range written);
/* Queues the copy of what a task wrote in a window: to the host's array, or where that would show, to the
 * host store. The former may be added to `later`, unless that is NULL. */
tornado_status coherence_take_back(resident *r, lane *l, place start, jit_range written,
                                   deferred_copies *later);

/* Whether bytes with these marks have no content anywhere, so that reading them would fail. */
bool coherence_is_lost(uint64_t marks);
/* Copies the present content to `to`, and changes no marks. */
tornado_status coherence_peek(resident *r, workspace *w, jit_range range, void *to);

/* For an array that returns: queues the copies to the host. */
tornado_status coherence_give_back(resident *r, workspace *w);
/* Adds the copy of what has just been claimed to `later`, if the host may have it before the end. */
tornado_status coherence_give_back_early(resident *r, lane *l, jit_range written, deferred_copies *later);
void coherence_commit(resident *r);
/* Distrusts all that the execution wrote or copied to a device. */
void coherence_roll_back(resident *r);

/* Between executions: brings what tasks have left on devices to the host, and waits. */
tornado_status coherence_deliver(resident *r, workspace *w, jit_range range);
/* Between executions: the host's bytes replace the plan's. */
tornado_status coherence_refresh(resident *r, workspace *w, jit_range range);
/* Between executions: gives up the replicas on devices. What only they have goes to the host store. */
tornado_status coherence_evict(resident *r, workspace *w);

/* Whether a step on this lane would find all of the content in the host's array, and may work there. */
bool coherence_is_on_host(const resident *r, const lane *l);

#endif
