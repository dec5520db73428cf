#include "core/trials/checkpoint.h"

#include <stdlib.h>

#include "core/base/error.h"

typedef struct saved_array {
    spans spans;
    bool held;
    uint64_t lanes;           /* that had a replica, as MARK_VALID */
    void *content[MAX_LANES]; /* of those that must outlast a round */
} saved_array;

static tornado_status save_marks(checkpoint *c)
{
    const workspace *w = c->all->workspace;
    c->arrays = calloc(c->all->count + 1, sizeof *c->arrays);
    if (!c->arrays)
        return fail_out_of_memory();
    while (c->count < c->all->count) {
        const resident *r = c->all->items[c->count];
        saved_array *saved = &c->arrays[c->count++];
        TRY(spans_assign(&saved->spans, &r->spans));
        saved->held = r->held;
        for (int k = 0; k < w->lane_count; k++)
            saved->lanes |= resident_copy(r, w->lanes[k]).handle ? MARK_VALID(k) : 0;
    }
    return TORNADO_OK;
}

static void restore_marks(const checkpoint *c)
{
    for (size_t i = 0; i < c->all->count; i++) {
        resident *r = c->all->items[i];
        r->held = i < c->count && c->arrays[i].held;
        /* Spans never lose capacity, so this can't fail. */
        if (i < c->count)
            spans_assign(&r->spans, &c->arrays[i].spans);
        else
            spans_clear(&r->spans, UINT64_MAX);
    }
}

tornado_status checkpoint_bind(checkpoint *c, tornado_plan *plan)
{
    *c = (checkpoint){.all = &plan->residents};
    residents_notice_losses(c->all);
    TRY(save_marks(c));
    tornado_status status = plan_bind(plan);
    if (status != TORNADO_OK)
        workspace_abandon(c->all->workspace);
    restore_marks(c);
    return status;
}

/* Whether a round may overwrite content that the host's array can't replace. Steps must have been bound. */
static bool is_at_risk(const tornado_plan *plan, const resident *r)
{
    if (!r->held)
        return spans_union(&r->spans) & MARK_PRODUCED;
    return r->now.take_every || plan->context.writes_unknown || !range_is_empty(r->now.to_be_written);
}

tornado_status checkpoint_save_content(const checkpoint *c, const tornado_plan *plan)
{
    const workspace *w = c->all->workspace;
    for (size_t i = 0; i < c->count; i++) {
        const resident *r = c->all->items[i];
        for (int k = 0; k < w->lane_count && is_at_risk(plan, r); k++) {
            buffer copy = resident_copy(r, w->lanes[k]);
            if (!copy.handle)
                continue;
            void *content = c->arrays[i].content[k] = malloc(copy.bytes);
            if (!content)
                return fail_out_of_memory();
            TRY(lane_read(w->lanes[k], content, (place){copy.handle, 0}, copy.bytes));
        }
    }
    return TORNADO_OK;
}

tornado_status checkpoint_restore(const checkpoint *c)
{
    restore_marks(c);
    workspace *w = c->all->workspace;
    tornado_status worst = TORNADO_OK;
    for (size_t i = 0; i < c->count; i++)
        for (int k = 0; k < w->lane_count; k++) {
            if (!c->arrays[i].content[k])
                continue;
            buffer copy = resident_copy(c->all->items[i], w->lanes[k]);
            tornado_status status =
                lane_write(w->lanes[k], (place){copy.handle, 0}, c->arrays[i].content[k], copy.bytes);
            status = status ?: workspace_wait(w);
            if (status == TORNADO_OK)
                continue;
            workspace_abandon(w);
            spans_clear(&c->all->items[i]->spans, MARK_VALID(k));
            worst = status;
        }
    return worst;
}

void checkpoint_drop_new_replicas(const checkpoint *c)
{
    workspace *w = c->all->workspace;
    workspace_abandon(w);
    for (int k = 0; k < w->lane_count; k++) {
        for (size_t i = 0; i < c->all->count; i++)
            if (i >= c->count || !(c->arrays[i].lanes & MARK_VALID(k)))
                resident_drop_copy(c->all->items[i], w->lanes[k]);
        if (lane_shares_host_memory(w->lanes[k]))
            pool_drain(w);
    }
}

void checkpoint_destroy(checkpoint *c)
{
    for (size_t i = 0; i < c->count; i++) {
        spans_destroy(&c->arrays[i].spans);
        for (int k = 0; k < MAX_LANES; k++)
            free(c->arrays[i].content[k]);
    }
    free(c->arrays);
}
