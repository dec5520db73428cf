/* A warm-up keeps away from the host's arrays, so it neither copies back nor works in place, and its time
 * says little. A trial's rounds are whole executions, after which the host's arrays are put back too. */
#include "core/trials/trial.h"

#include <stdlib.h>

#include "core/arrays/coherence.h"
#include "core/arrays/undo.h"
#include "core/base/error.h"
#include "core/trials/checkpoint.h"

enum {
    MIN_ROUNDS = 3,
    MAX_ROUNDS = 101,
    ENOUGH_NS = 50 * 1000 * 1000,
    FAR_BEHIND = 4 /* times the best so far */
};

typedef struct rounds {
    undo_log undo; /* first, so that `settle` finds the rest */
    uint64_t start_ns;
    uint64_t ns[MAX_ROUNDS];
    int count;
} rounds;

void candidate_take_step(const candidate *c, step *s)
{
    if (s->has_fixed_device || (s->device == c->device && s->direct == c->direct))
        return;
    step_reset(s);
    s->device = c->device;
    s->direct = c->direct;
}

void candidate_take_plan(const candidate *c, tornado_plan *plan)
{
    for (plan_graph *graph = plan->selected.begin; graph < plan->selected.end; graph++)
        graph->device = c->device;
    for (step *s = first_selected(plan); s != end_of_selected(plan); s++)
        candidate_take_step(c, s);
}

/* What stays on the device is copied there only once, so a warm round's clock starts after that. */
static tornado_status settle(tornado_plan *plan)
{
    workspace *w = plan->residents.workspace;
    for (size_t i = 0; i < plan->residents.count && !plan->context.streams; i++) {
        resident *r = plan->residents.items[i];
        bool stays = r->held || r->now.take_first || r->now.on_demand;
        if (stays && r->now.first_user && !r->now.take_every && !r->gone)
            TRY(coherence_hold(r, r->now.first_user));
    }
    TRY(workspace_wait(w));
    ((rounds *)w->undo)->start_ns = now_ns();
    return TORNADO_OK;
}

/* Only then must the host's arrays be put back after each round, which disturbs the caches. */
static bool may_read_own_writes(const tornado_plan *plan)
{
    for (const step *s = first_selected(plan); s != end_of_selected(plan); s++) {
        if (s->late || s->binding->peeks)
            return true;
        for (int i = 0; i < s->binding->slot_count; i++) {
            const jit_slot *slot = &s->binding->slots[i];
            const resident *r = slot->array.handle;
            if (r && !range_is_empty(slot->read) && !range_is_empty(r->now.to_be_written))
                return true;
        }
    }
    return plan->mapping_count > 0;
}

static bool was_as_asked(const tornado_plan *plan)
{
    for (const step *s = first_selected(plan); s != end_of_selected(plan); s++)
        if (s->direct && !s->called)
            return false;
    return true;
}

static bool has_enough(const rounds *r, const trial *t, uint64_t spent_ns)
{
    uint64_t least_ns = UINT64_MAX;
    for (int i = 0; i < r->count; i++)
        least_ns = least(least_ns, r->ns[i]);
    /* A short round may only have been interrupted. */
    bool is_sure = r->count >= MIN_ROUNDS || spent_ns > ENOUGH_NS;
    return !t->warm || r->count == MAX_ROUNDS || (is_sure && least_ns / FAR_BEHIND > t->to_beat_ns) ||
           (r->count >= MIN_ROUNDS && spent_ns > ENOUGH_NS);
}

static int compare_times(const void *left, const void *right)
{
    return ORDER(*(const uint64_t *)left, *(const uint64_t *)right);
}

static tornado_status run_rounds(tornado_plan *plan, const checkpoint *saved, bool is_cold, trial *t,
                                 rounds *r)
{
    bool undoes_each = may_read_own_writes(plan);
    uint64_t first_ns = now_ns();
    do {
        r->undo.saving_ns = 0;
        r->start_ns = now_ns();
        t->status = plan_run(plan, t->warm ? settle : NULL);
        uint64_t ns = now_ns() - r->start_ns - r->undo.saving_ns;
        TRY(checkpoint_restore(saved));
        if (t->status != TORNADO_OK || !was_as_asked(plan))
            return TORNADO_OK;
        if (undoes_each)
            undo_apply(&r->undo);
        if (is_cold && t->warm)
            first_ns = now_ns();
        else
            r->ns[r->count++] = ns;
        is_cold = false;
    } while (r->count == 0 || !has_enough(r, t, now_ns() - first_ns));
    qsort(r->ns, r->count, sizeof *r->ns, compare_times);
    t->ns = r->ns[(r->count - 1) / 2];
    return TORNADO_OK;
}

/* Replicas can't leave their devices during the rounds, so any that must make room do so first. */
static tornado_status bind_within_budget(checkpoint *saved, tornado_plan *plan)
{
    TRY(checkpoint_bind(saved, plan));
    TRY(plan_check_budget(plan));
    if (!plan->context.streams)
        return TORNADO_OK;
    checkpoint_destroy(saved);
    return checkpoint_bind(saved, plan);
}

tornado_status trial_run(tornado_plan *plan, const candidate *c, trial *t)
{
    workspace *w = plan->residents.workspace;
    checkpoint saved;
    uint64_t start_ns = now_ns();
    t->ns = UINT64_MAX;
    t->status = bind_within_budget(&saved, plan);
    uint64_t ready_ns = c->ready_ns + (now_ns() - start_ns);
    bool is_refused =
        t->status != TORNADO_OK && t->status != TORNADO_ERROR_OUT_OF_MEMORY && c->device->is_open;
    t->status = t->status ?: checkpoint_save_content(&saved, plan);

    tornado_status status = TORNADO_OK;
    workspace_abandon(w);
    bool is_last_resort = t->status == TORNADO_OK && plan_is_interpreted(plan);
    if (is_last_resort) {
        t->ns = INT64_MAX;
    } else if (t->status == TORNADO_OK) {
        rounds r = {0};
        w->undo = &r.undo;
        /* A plain function has nothing to warm up. */
        status = run_rounds(plan, &saved, !c->direct, t, &r);
        w->undo = NULL;
        undo_apply(&r.undo);
        undo_destroy(&r.undo);
        checkpoint_drop_new_replicas(&saved);
    }
    t->may_recover = is_last_resort || (t->status != TORNADO_OK && !is_refused && !c->direct);
    t->ready_ns = t->warm ? 0 : ready_ns;
    if (t->ns != UINT64_MAX)
        t->ns += t->ready_ns;
    checkpoint_destroy(&saved);
    return status;
}

void trial_step_aside(tornado_plan *plan, aside *a)
{
    workspace *w = plan->residents.workspace;
    *a = (aside){.metrics = w->metrics};
    message_save(&a->message);
    w->metrics = a->unseen;
}

tornado_status trial_come_back(tornado_plan *plan, const aside *a, tornado_status status, const char *when)
{
    plan->residents.workspace->metrics = a->metrics;
    if (status == TORNADO_OK)
        message_restore(&a->message);
    return fail_at(status, when);
}
