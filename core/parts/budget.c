/* Whether a plan's arrays can stay on its devices, under the batch size and the memory limit. */
#include "core/base/error.h"
#include "core/devices/host_store.h"
#include "core/parts/batch.h"
#include "core/parts/split.h"
#include "core/plans/plan.h"

static uint64_t padded(uint64_t bytes)
{
    return bytes + 2 * JIT_ALIGNMENT;
}

/* Of what a lane would hold. */
typedef struct tally {
    const lane *lane;
    uint64_t left;
    bool overflows;
} tally;

static void count(tally *t, uint64_t bytes)
{
    uint64_t largest = lane_shares_host_memory(t->lane) ? 0 : t->lane->device->info.max_buffer_bytes;
    t->overflows |= bytes > t->left || (largest && bytes > largest);
    t->left -= bytes;
}

static void count_array(tally *t, resident *r)
{
    if (r && !r->counted)
        count(t, resident_copy(r, t->lane).bytes ?: padded(r->array->bytes));
    if (r)
        r->counted = true;
}

static void count_step(tally *t, const step *s, bool is_selected, const step_context *context)
{
    for (size_t i = 0; i < s->slot_capacity; i++) {
        const jit_slot *slot =
            is_selected && s->binding && (int)i < s->binding->slot_count ? &s->binding->slots[i] : NULL;
        uint64_t held = s->slots[i].scratch.bytes;
        uint64_t wanted = slot && !slot->array.handle ? padded(slot->array.bytes) : 0;
        count(t, held > wanted ? held : wanted);
        count_array(t, slot ? slot->array.handle : NULL);
    }
    /* What a late step needs isn't known yet. */
    t->overflows |= is_selected && (s->batched || (s->late && context->memory_limit));
}

/* A share has whole replicas too. */
static void count_share(tally *t, const step *s, int index, bool is_selected)
{
    const step *share = &s->shares[index];
    bool runs = is_selected && s->shared && s->binding;
    uint64_t held = 0, wanted = runs ? s->split->scratch_bytes[index] : 0;
    for (size_t i = 0; i < share->slot_capacity; i++)
        held += share->slots[i].scratch.bytes;
    count(t, held > wanted ? held : wanted);
    for (int i = 0; runs && i < s->binding->slot_count; i++)
        count_array(t, s->binding->slots[i].array.handle);
}

static bool overflows(tornado_plan *plan, const lane *l)
{
    tally t = {l, batch_memory(&plan->context, l), false};
    count(&t, JIT_ALIGNMENT); /* the placeholder */
    const residents *all = &plan->residents;
    for (size_t i = 0; i < all->count; i++) {
        resident *r = all->items[i];
        r->counted = false;
        bool is_taken = r->now.take_first && (!r->now.first_user || r->now.first_user == l);
        if (is_taken || r->mapped || resident_copy(r, l).handle)
            count_array(&t, r);
    }
    for (const step *s = plan->steps; s < plan->steps + plan->step_count; s++) {
        bool is_selected = selection_has(plan->selected, &plan->graphs[s->graph]);
        if (s->lane == l)
            count_step(&t, s, is_selected, &plan->context);
        for (int i = 0; i < s->share_count; i++)
            if (s->shares[i].device == l->device)
                count_share(&t, s, i, is_selected);
    }
    return t.overflows;
}

tornado_status plan_check_budget(tornado_plan *plan)
{
    workspace *w = plan->residents.workspace;
    bool streams = false;
    for (int i = 0; i < w->lane_count && !streams; i++)
        streams = w->lanes[i]->device != host_store() && overflows(plan, w->lanes[i]);
    plan->context.streams = streams;
    for (step *s = first_selected(plan); streams && s != end_of_selected(plan); s++)
        if (s->shared)
            split_explain_whole(s, &plan->context, "the plan's arrays don't fit on its devices");
    /* Warm-ups and trials put the marks back, so the replicas must stay. */
    return streams && !w->is_warming_up && !w->undo ? plan_leave_devices(plan) : TORNADO_OK;
}
