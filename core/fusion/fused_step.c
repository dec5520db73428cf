#include "core/fusion/fused_step.h"

#include <stdlib.h>
#include <string.h>

#include "core/arrays/coherence.h"
#include "core/base/error.h"
#include "core/parts/overlap.h"
#include "core/steps/footprint.h"

#define EACH_MEMBER(m, fused)                                                                                \
    for (step * (m) = (fused)->members; (m) < (fused)->members + (fused)->member_count; (m)++)

/* As "s0.a+s0.b". NULL without memory. */
static char *joined_names(const step *members, int count)
{
    size_t bytes = 1;
    for (int i = 0; i < count; i++)
        bytes += strlen(members[i].node->name) + 1;
    char *names = malloc(bytes), *end = names;
    for (int i = 0; names && i < count; i++)
        end = stpcpy(stpcpy(end, i ? "+" : ""), members[i].node->name);
    return names;
}

static tornado_status init(step *fused, step *members, int count, task *t)
{
    char *name = joined_names(members, count);
    node *n;
    tornado_status status =
        name ? node_new(NULL, name, members->node->where, t, NULL, &n) : fail_out_of_memory();
    free(name);
    TRY(status);
    status = step_init(fused, n, members->graph);
    node_release(n);
    fused->device = members->lane->device;
    fused->tuning = members->tuning;
    fused->members = members;
    fused->member_count = count;
    return status;
}

tornado_status fused_step_new(step *members, int count, task *t, step **made)
{
    *made = calloc(1, sizeof **made);
    if (!*made)
        return fail_out_of_memory();
    tornado_status status = init(*made, members, count, t);
    if (status == TORNADO_OK)
        return status;
    if ((*made)->node)
        step_destroy(*made);
    free(*made);
    *made = NULL;
    return status;
}

void fused_step_adopt(step *fused)
{
    EACH_MEMBER (m, fused)
        m->fused = fused;
}

void fused_step_free(step *fused)
{
    if (!fused)
        return;
    if (fused->lane && fused->lane->workspace->journal)
        journal_replace_step(fused->lane->workspace->journal, fused, fused->members);
    EACH_MEMBER (m, fused)
        m->fused = NULL;
    step_destroy(fused);
    free(fused);
}

tornado_status fused_step_bind(step *fused, step_context *context)
{
    int first = 0;
    EACH_MEMBER (m, fused) {
        arguments_copy_into(&fused->arguments, first, &m->arguments);
        first += m->arguments.signature->parameter_count;
    }
    /* Which arrays are spent may have changed, too. */
    fused->arguments.values_changed = true;
    return step_bind(fused, context);
}

bool fused_step_spends(const step *fused, const resident *r)
{
    for (int i = fused->member_count - 1; i >= 0 && r->scratch && !r->mapped; i--) {
        int slot = footprint_slot_of(fused->members[i].binding, r);
        if (slot >= 0)
            return fused->members[i].slots[slot].is_last_use;
    }
    return false;
}

bool fused_step_drops(const step *fused, const resident *r)
{
    return r->scratch && footprint_slot_of(fused->binding, r) < 0 && fused_step_spends(fused, r);
}

static bool members_agree_with(const step *fused, const jit_slot *own)
{
    const jit_slot *first = NULL;
    EACH_MEMBER (m, fused)
        for (const jit_slot *slot = m->binding->slots; slot < m->binding->slots + m->binding->slot_count;
             slot++) {
            if (slot->array.handle != own->array.handle)
                continue;
            first = first ?: slot;
            if (!range_is_empty(slot->written) &&
                memcmp(&slot->written, &own->written, sizeof own->written) != 0)
                return false;
        }
    return first && (range_is_empty(own->written) ||
                     (range_includes(first->read, own->read) && (own->overwritten || !first->overwritten)));
}

bool fused_step_moves_as_one(const step *fused)
{
    for (int i = 0; i < fused->binding->slot_count; i++)
        if (fused->binding->slots[i].array.handle && !members_agree_with(fused, &fused->binding->slots[i]))
            return false;
    return true;
}

/* Only one member has guards. */
static tornado_status blame(const step *fused, tornado_status status)
{
    if (status == TORNADO_ERROR_BOUNDS || status == TORNADO_ERROR_DIVISION_BY_ZERO)
        EACH_MEMBER (m, fused)
            if (m->binding->has_guards)
                return step_blame(m, status);
    return step_blame(fused, status);
}

/* The fused step's own footprints are coarser: they also cover what one member writes for another to read. */
static tornado_status provide_for_member(const step *fused, step *m, const void *graph)
{
    const jit_slot *slots = m->binding->slots;
    m->deferred.count = 0;
    for (int i = 0; i < m->binding->slot_count; i++)
        if (slots[i].array.handle && !fused_step_drops(fused, slots[i].array.handle))
            TRY(step_provide_slot(m, i, fused->overlaps ? &m->deferred : NULL));
    TRY(overlap_upload(m));
    for (int i = 0; i < m->binding->slot_count; i++) {
        resident *r = slots[i].array.handle;
        if (!r || range_is_empty(slots[i].written))
            continue;
        resident_note_write(r, graph);
        TRY(fused_step_drops(fused, r) ? coherence_forgo(r, slots[i].written)
                                       : coherence_claim(r, m->lane, slots[i].written));
    }
    return TORNADO_OK;
}

static tornado_status launch(step *fused)
{
    TRY(journal_turn_to(fused->lane->workspace, fused->graph, fused, NULL));
    for (int i = 0; i < fused->binding->slot_count; i++) {
        resident *r = fused->binding->slots[i].array.handle;
        TRY(r ? coherence_provide(r, fused->lane, &(jit_slot){0}, &fused->slots[i].start)
              : step_provide_slot(fused, i, NULL));
    }
    return step_launch(fused, fused->call, fused->lane);
}

static tornado_status run_in_chunks(step *fused, step_context *context, const void *graph)
{
    EACH_MEMBER (m, fused)
        for (const jit_slot *slot = m->binding->slots; slot < m->binding->slots + m->binding->slot_count;
             slot++)
            if (slot->array.handle && fused_step_drops(fused, slot->array.handle))
                TRY(coherence_forgo(slot->array.handle, slot->written));
    return overlap_run(fused, context, graph);
}

tornado_status fused_step_run(step *fused, step_context *context, const void *graph)
{
    if (fused->chunk_length)
        return blame(fused, run_in_chunks(fused, context, graph));
    EACH_MEMBER (m, fused)
        TRY(step_blame(m, provide_for_member(fused, m, graph)));
    TRY(blame(fused, launch(fused)));
    EACH_MEMBER (m, fused)
        TRY(step_blame(m, fused->overlaps ? overlap_download(m, context) : TORNADO_OK));
    return TORNADO_OK;
}

tornado_status fused_step_check(step *fused)
{
    TRY(blame(fused, step_check(fused, step_last_call(fused), fused->lane)));
    size_t offset = 0;
    EACH_MEMBER (m, fused) {
        size_t bytes = m->arguments.signature->result.bytes;
        if (bytes > 0)
            memcpy(m->value, (char *)fused->value + offset, bytes);
        offset += jit_result_room(bytes);
    }
    return TORNADO_OK;
}
