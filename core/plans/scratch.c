/* Finds the arrays that only carry values from one task of a graph to a later one. They stay on the device.
 * <tornado/graph.h> has the rule. */
#include "core/base/error.h"
#include "core/plans/plan.h"

static void note_use(resident *r, const step *s)
{
    if (!r)
        return;
    /* What a late step reads isn't known yet. */
    r->candidate.refused |= s->late || (r->candidate.graph != 0 && r->candidate.graph != s->graph + 1);
    r->candidate.graph = s->graph + 1;
}

/* A step of a graph that isn't selected may be unbound, or have new arguments since. */
static void note_uses(const residents *all, const step *s)
{
    bool outdated = s->arguments.arrays_changed && s->binding && !s->binding->peeks;
    for (size_t i = 0; i < s->found_count && !outdated; i++)
        note_use(s->found[i], s);
    if (s->binding && !s->late && !s->arguments.arrays_changed)
        return;
    for (size_t i = 0; i < s->arguments.pointee_count; i++)
        if (s->arguments.pointees[i].array)
            note_use(residents_find(all, s->arguments.pointees[i].array), s);
}

static bool is_covered(const resident *r, jit_range range)
{
    if (range_is_empty(range))
        return true;
    span run = spans_run(&r->spans, range, MARK_COVERED);
    return run.marks && run.end == range.end;
}

/* Checks that the step needs only what earlier ones are sure to have written, then adds its own writes. */
static tornado_status follow(const jit_binding *binding)
{
    const jit_slot *end = binding->slots + binding->slot_count;
    for (const jit_slot *slot = binding->slots; slot < end; slot++) {
        resident *r = slot->array.handle;
        if (!r)
            continue;
        r->candidate.refused |=
            !is_covered(r, slot->read) || (!slot->overwritten && !is_covered(r, slot->written));
        r->scratch |= !range_is_empty(slot->read);
    }
    for (const jit_slot *slot = binding->slots; slot < end; slot++) {
        resident *r = slot->array.handle;
        if (r && slot->overwritten && !r->candidate.refused)
            TRY(spans_mark(&r->spans, slot->written, 0, MARK_COVERED));
    }
    return TORNADO_OK;
}

/* Turns what is needed after the step into what is needed before it. */
static void follow_back(step *s, bool knows_all_uses)
{
    const jit_slot *slots = s->binding->slots;
    int count = s->binding->slot_count;
    for (int i = 0; i < count && (size_t)i < s->slot_capacity; i++) {
        const resident *r = slots[i].array.handle;
        s->slots[i].is_last_use = knows_all_uses && r && range_is_empty(r->candidate.needed);
    }
    for (int i = 0; i < count; i++) {
        resident *r = slots[i].array.handle;
        if (r && slots[i].overwritten && range_includes(slots[i].written, r->candidate.needed))
            r->candidate.needed = (jit_range){0};
    }
    for (int i = 0; i < count; i++) {
        resident *r = slots[i].array.handle;
        if (r)
            r->candidate.needed = range_hull(r->candidate.needed, slots[i].read);
        if (r && !slots[i].overwritten)
            r->candidate.needed = range_hull(r->candidate.needed, slots[i].written);
    }
}

static bool may_have_scratch(const plan_graph *graph)
{
    return graph->names_outputs && graph->steps_end - graph->steps > 1;
}

static tornado_status follow_graphs(tornado_plan *plan)
{
    bool uses_noted = false;
    for (const plan_graph *graph = plan->selected.begin; graph < plan->selected.end; graph++) {
        if (!may_have_scratch(graph))
            continue;
        for (size_t i = 0; i < plan->step_count && !uses_noted; i++)
            note_uses(&plan->residents, &plan->steps[i]);
        uses_noted = true;
        for (const step *s = graph->steps; s < graph->steps_end; s++)
            if (!s->late)
                TRY(follow(s->binding));
        /* A late step may find a pointer to anything. */
        for (step *s = graph->steps_end; s > graph->steps; s--)
            if (!s[-1].late)
                follow_back(&s[-1], !plan->context.writes_unknown);
    }
    return TORNADO_OK;
}

tornado_status plan_find_scratch(tornado_plan *plan)
{
    const residents *all = &plan->residents;
    for (size_t i = 0; i < all->count; i++) {
        resident *r = all->items[i];
        r->scratch = false;
        r->candidate.graph = 0;
        r->candidate.needed = (jit_range){0};
        /* A file-scope variable can't be asked for, so it always comes back. */
        r->candidate.refused = r->named || r->array->implicit;
    }
    tornado_status status = follow_graphs(plan);
    for (size_t i = 0; i < all->count; i++) {
        resident *r = all->items[i];
        r->scratch &= !r->candidate.refused;
        spans_clear(&r->spans, MARK_COVERED);
    }
    return status;
}
