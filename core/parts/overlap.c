/* Coherence keeps the queues apart: an upload only brings bytes that aren't valid on the lane, which no
 * queued kernel or download uses. A kernel may write what is still being downloaded, but that is then
 * downloaded again. */
#include "core/parts/overlap.h"

#include <stdio.h>

#include "core/arrays/coherence.h"
#include "core/base/error.h"
#include "core/fusion/fused_step.h"
#include "core/parts/chunks.h"

static void drop_chunks(step *s)
{
    s->awaits_program |= s->chunk_length > 0;
    s->chunk_length = 0;
}

static tornado_status choose(tornado_plan *plan, step *s, int task_count)
{
    traffic t = traffic_of(s);
    drop_chunks(s);
    /* A worker can't run chunks, as coherence stays with the plan's thread. */
    if (!plan->is_concurrent && (!s->members || fused_step_moves_as_one(s)))
        TRY(chunks_prepare(s, t, &plan->context));
    s->awaits_program &= !s->chunk_length;
    bool has_neighbours = !plan->is_concurrent && end_of_selected(plan) - first_selected(plan) > task_count;
    bool overlaps_whole = !s->chunk_length && has_neighbours && !s->batched && !s->shared &&
                          t.up + t.down >= s->lane->device->info.efficient_copy_bytes;
    if (overlaps_whole && !s->overlaps && plan->context.explain)
        fprintf(stderr, "tornado: %s overlaps its copies with its neighbours' work\n", s->node->name);
    s->overlaps = s->chunk_length || overlaps_whole;
    return TORNADO_OK;
}

tornado_status plan_choose_overlap(tornado_plan *plan)
{
    for (step *s = first_selected(plan); s != end_of_selected(plan); s++) {
        if (s->late || !s->binding || s->foreign || !lane_can_overlap(s->lane))
            continue;
        if (s->fused)
            drop_chunks(s);
        else
            TRY(step_blame(s, choose(plan, s, 1)));
        if (step_leads(s))
            TRY(step_blame(s, choose(plan, s->fused, s->fused->member_count)));
    }
    return TORNADO_OK;
}

/* What all chunks write, such as bins, had better wait for the last. */
static bool is_written_by_all(const step *s, const resident *r, jit_range written)
{
    return s->chunk_length && range_bytes(written) > range_bytes(r->now.to_be_written) / 2;
}

tornado_status overlap_give_back(const step *s, deferred_copies *later)
{
    for (const jit_slot *slot = s->binding->slots; slot < s->binding->slots + s->binding->slot_count;
         slot++) {
        resident *r = slot->array.handle;
        if (r && step_includes(s, r->now.owner) && !is_written_by_all(s, r, slot->written))
            TRY(coherence_give_back_early(r, s->lane, slot->written, later));
    }
    return TORNADO_OK;
}

tornado_status overlap_upload(const step *s)
{
    if (!s->deferred.count)
        return TORNADO_OK;
    lane *inbound;
    TRY(lane_side(s->lane, SIDE_IN, &inbound));
    TRY(step_run_deferred(s, &s->deferred, false, inbound));
    return lane_follow(s->lane, inbound);
}

static tornado_status download(const step *s)
{
    if (!s->deferred.count)
        return TORNADO_OK;
    lane *outbound;
    TRY(lane_side(s->lane, SIDE_OUT, &outbound));
    TRY(lane_follow(outbound, s->lane));
    return step_run_deferred(s, &s->deferred, true, outbound);
}

tornado_status overlap_download(step *s, const step_context *context)
{
    s->deferred.count = 0;
    /* A failed guard must find the host's arrays unchanged. */
    if (!context->may_fail)
        TRY(overlap_give_back(s, &s->deferred));
    return download(s);
}

tornado_status overlap_download_through(step *s, buffer spare)
{
    place next = {spare.handle, 0};
    for (deferred_copy *copy = s->deferred.items; copy < s->deferred.items + s->deferred.count; copy++) {
        TRY(lane_copy(s->lane, next, place_at(copy->start, copy->range.begin), range_bytes(copy->range)));
        copy->start = place_at(next, -copy->range.begin);
        next.offset += range_bytes(copy->range);
    }
    return download(s);
}

/* The variables that pass from chunk to chunk stay on the device. */
static tornado_status clear_carried(const step *s)
{
    for (int i = 0; i < s->binding->slot_count; i++)
        if (s->binding->slots[i].carried)
            TRY(lane_zero(s->lane, s->slots[i].start, s->binding->slots[i].array.bytes));
    return TORNADO_OK;
}

static tornado_status convey(step *s, const step_context *context, const void *graph, bool is_first)
{
    s->deferred.count = 0;
    TRY(step_provide(s, graph, &s->deferred));
    TRY(overlap_upload(s));
    if (is_first)
        TRY(clear_carried(s));
    TRY(step_launch(s, step_last_call(s), s->lane));
    return overlap_download(s, context);
}

static tornado_status convey_chunks(step *s, step_context *context, const void *graph)
{
    chunk now;
    TRY(chunk_first(s, &now));
    s->binding = jit_call_binding(s->parts);
    if (!step_has_program(s, s->binding))
        TRY(step_build(s, context));
    while (jit_part_length(now.part)) {
        TRY(convey(s, context, graph, now.part.begin == now.sweep.all.begin));
        TRY(chunk_next(s, &now));
    }
    return TORNADO_OK;
}

tornado_status overlap_run(step *s, step_context *context, const void *graph)
{
    if (!s->chunk_length)
        return convey(s, context, graph, true);
    const jit_binding *whole = s->binding;
    tornado_status status = convey_chunks(s, context, graph);
    s->binding = whole;
    return status ?: step_claim_gaps(s, s->lane, graph);
}
