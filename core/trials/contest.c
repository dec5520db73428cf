#include "core/trials/contest.h"

#include <string.h>

#include "core/base/error.h"
#include "core/trials/race.h"

enum {
    SHORT_RUN_NS = 1000 * 1000
};

contest contest_new(tornado_policy policy, tornado_trials trials)
{
    contest c = {.policy = policy, .trials = trials, .winner = -1};
    tornado_device *cpu = NULL;
    tornado_device *devices[MAX_LANES - 1];
    size_t count = tornado_device_select(NULL, NULL, devices, MAX_LANES - 1);
    for (size_t i = 0; i < count && i < MAX_LANES - 1; i++) {
        c.candidates[c.count++] = (candidate){.device = devices[i]};
        cpu = strcmp(devices[i]->plugin.name, "cpu") == 0 ? devices[i] : cpu;
    }
    if (cpu)
        c.candidates[c.count++] = (candidate){.device = cpu, .direct = true};
    return c;
}

const candidate *contest_plain_functions(const contest *c)
{
    return c->count && c->candidates[c->count - 1].direct ? &c->candidates[c->count - 1] : NULL;
}

static tornado_status try_one(contest *c, tornado_plan *plan, int index, trial *t)
{
    candidate_take_plan(&c->candidates[index], plan);
    TRY(trial_run(plan, &c->candidates[index], t));
    c->is_tainted |= t->may_recover;
    if (t->ns < t->to_beat_ns) {
        t->to_beat_ns = t->ns;
        c->winner = index;
    }
    return TORNADO_OK;
}

/* The plain functions follow the cpu device, and can only save its overheads. Where those are a small part of
 * its time, they aren't tried: they might take minutes, and can't be stopped. */
static tornado_status try_device(contest *c, tornado_plan *plan, int index, trial *t)
{
    TRY(try_one(c, plan, index, t));
    const candidate *plain = contest_plain_functions(c);
    bool is_mostly_work = t->ns != UINT64_MAX && t->ns - t->ready_ns > SHORT_RUN_NS + t->ready_ns;
    if (!plain || plain->device != c->candidates[index].device || is_mostly_work || is_users_fault(t->status))
        return TORNADO_OK;
    return try_one(c, plan, c->count - 1, t);
}

/* Each runs as soon as it is ready. One that isn't by the time that another would have finished has lost. */
static tornado_status try_as_they_come(contest *c, tornado_plan *plan, race *r, trial *t)
{
    uint64_t ready_ns;
    for (int i; !is_users_fault(t->status) && (i = race_next(r, t->to_beat_ns, &ready_ns)) >= 0;) {
        c->candidates[i].ready_ns = ready_ns;
        TRY(try_device(c, plan, i, t));
    }
    return TORNADO_OK;
}

tornado_status contest_hold(contest *c, tornado_plan *plan)
{
    bool is_parallel = c->trials == TORNADO_TRIALS_PARALLEL;
    bool is_hurried = is_parallel && c->policy == TORNADO_POLICY_LATENCY;
    int devices = c->count - (contest_plain_functions(c) != NULL);
    trial t = {.warm = c->policy != TORNADO_POLICY_END_TO_END && !is_hurried, .to_beat_ns = UINT64_MAX};
    race *r = is_parallel ? race_start(plan, c->candidates, devices) : NULL;
    if (r && is_hurried) {
        tornado_status status = try_as_they_come(c, plan, r, &t);
        race_leave(r);
        return status;
    }
    if (r) {
        /* A compiler at work would spoil the timings. */
        uint64_t ready_ns;
        for (int i; (i = race_next(r, UINT64_MAX, &ready_ns)) >= 0;)
            c->candidates[i].ready_ns = ready_ns;
        race_leave(r);
    }
    for (int i = 0; i < devices && !is_users_fault(t.status); i++)
        TRY(try_device(c, plan, i, &t));
    return TORNADO_OK;
}
