/* Pre-compilation and warm-up. Both go through the motions of an execution, with the host's arrays out of
 * reach, and then put back each array's marks and whatever was overwritten of its replicas. So each round
 * sees what the next real execution will, and can only fail as that would. */
#include <stdlib.h>

#include "core/error.h"
#include "core/plan.h"

typedef struct saved_array {
    spans spans;
    bool held;
    uint64_t lanes;           /* that had a replica, as MARK_VALID */
    void *content[MAX_LANES]; /* of those that must outlast a round */
} saved_array;

typedef struct checkpoint {
    residents *all;
    saved_array *arrays; /* for the first of the residents; later ones are new */
    size_t count;
} checkpoint;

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

/* Whether a round may overwrite content that the host's array can't replace. Steps must have been bound. */
static bool is_at_risk(const tornado_plan *plan, const resident *r)
{
    if (!r->held)
        return spans_union(&r->spans) & MARK_PRODUCED;
    return r->now.take_every || plan->context.writes_unknown || !range_is_empty(r->now.to_be_written);
}

static tornado_status save_content(const tornado_plan *plan, const checkpoint *c)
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

/* A replica that can't be restored stops being valid, as after a failed execution. */
static tornado_status restore_content(const checkpoint *c)
{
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

/* They wait in the pool for the real execution, unless it may work in place. */
static void drop_new_replicas(const checkpoint *c)
{
    const workspace *w = c->all->workspace;
    for (int k = 0; k < w->lane_count; k++) {
        for (size_t i = 0; i < c->all->count; i++)
            if (i >= c->count || !(c->arrays[i].lanes & MARK_VALID(k)))
                resident_drop_copy(c->all->items[i], w->lanes[k]);
        if (lane_shares_host_memory(w->lanes[k]))
            pool_drain(w);
    }
}

static void checkpoint_destroy(checkpoint *c)
{
    for (size_t i = 0; i < c->count; i++) {
        spans_destroy(&c->arrays[i].spans);
        for (int k = 0; k < MAX_LANES; k++)
            free(c->arrays[i].content[k]);
    }
    free(c->arrays);
}

static tornado_status rehearse(tornado_plan *plan, checkpoint *c, int64_t rounds, int64_t milliseconds)
{
    TRY(save_marks(c));
    tornado_status status = plan_bind(plan);
    if (status != TORNADO_OK)
        workspace_abandon(c->all->workspace);
    restore_marks(c);
    if (status != TORNADO_OK || (rounds == 0 && milliseconds == 0))
        return status;

    status = save_content(plan, c);
    uint64_t start_ns = now_ns();
    while (status == TORNADO_OK &&
           (rounds-- > 0 || (int64_t)((now_ns() - start_ns) / 1000000) < milliseconds)) {
        status = plan_rehearse(plan);
        restore_marks(c);
        status = restore_content(c) ?: status;
    }
    workspace_abandon(c->all->workspace);
    drop_new_replicas(c);
    return status;
}

static tornado_status warm_up(tornado_plan *plan, int64_t rounds, int64_t milliseconds, const char *where)
{
    TRY(plan_enter(plan, where));
    if (rounds < 0 || milliseconds < 0)
        return first_error_keep(&plan->error, fail(TORNADO_ERROR_ARGUMENT, "a warm-up can't be negative"),
                                where);
    TRY(first_error_raise(&plan->error));

    workspace *w = plan->residents.workspace;
    uint64_t unseen[METRIC_COUNT] = {0}, *metrics = w->metrics;
    checkpoint c = {.all = &plan->residents};
    w->metrics = unseen;
    w->rehearsing = true;
    tornado_status status = rehearse(plan, &c, rounds, milliseconds);
    w->rehearsing = false;
    w->metrics = metrics;
    checkpoint_destroy(&c);
    return status;
}

tornado_status tornado_plan_with_pre_compilation(tornado_plan *plan)
{
    return warm_up(plan, 0, 0, __func__);
}

tornado_status tornado_plan_with_warm_up_iterations_(tornado_plan *plan, int64_t count, const char *where)
{
    return warm_up(plan, count, 0, where);
}

tornado_status tornado_plan_with_warm_up_time_(tornado_plan *plan, int64_t milliseconds, const char *where)
{
    return warm_up(plan, 0, milliseconds, where);
}
