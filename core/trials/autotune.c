#include "core/trials/autotune.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/error.h"
#include "core/parts/batch.h"
#include "core/steps/footprint.h"
#include "core/trials/knobs.h"
#include "core/trials/trial.h"
#include "core/trials/tuner.h"
#include "core/trials/winners.h"

/* Whether it runs the compiler's kernels in one piece, and has no tuning for its device and sizes. */
static bool needs_tuning(const tornado_plan *plan, const step *s)
{
    if (!s || s->late || !s->binding || s->foreign || step_prefers_call(s) || s->shared || s->chunk_length ||
        batch_takes(s, &plan->context))
        return false;
    return s->tuned_device != s->lane->device || !is_like_size(s->tuned_bytes, footprint_bytes(s->binding));
}

typedef struct agenda {
    tuned_task *tasks;
    size_t count, capacity;
} agenda;

static tornado_status enrol(agenda *a, const tornado_plan *plan, step *s)
{
    disk_key key = winners_tuning_key(plan, s);
    uint64_t bytes = footprint_bytes(s->binding);
    size_t i = 0;
    while (i < a->count &&
           (memcmp(&a->tasks[i].key, &key, sizeof key) != 0 || !is_like_size(a->tasks[i].bytes, bytes)))
        i++;
    if (i == a->count) {
        TRY(RESERVE(a->tasks, a->capacity, a->count + 1));
        a->tasks[a->count++] = (tuned_task){.key = key, .device = s->lane->device, .bytes = bytes};
    }
    tuned_task *t = &a->tasks[i];
    TRY(RESERVE(t->steps, t->step_capacity, t->step_count + 1));
    t->steps[t->step_count++] = s;
    return TORNADO_OK;
}

static void settle(const tuned_task *t, jit_tuning tuning)
{
    for (size_t i = 0; i < t->step_count; i++) {
        tuner_set(t->steps[i], tuning);
        t->steps[i]->tuned_device = t->device;
        t->steps[i]->tuned_bytes = t->bytes;
    }
}

static void explain(const tuned_task *t, const char *setting, const char *verdict)
{
    fprintf(stderr, "tornado: %s on %s: tuning %s: %s\n", t->steps[0]->node->name, t->device->id, setting,
            verdict);
}

static void explain_trials(const tuned_task *t)
{
    for (int i = 0; i < t->attempt_count; i++) {
        const attempt *a = &t->attempts[i];
        char verdict[64];
        snprintf(verdict, sizeof verdict, "%llu ns%s", (unsigned long long)a->ns,
                 i == t->winner ? ", chosen" : "");
        explain(t, tuning_spell(a->tuning).text,
                t->attempt_count == 1 ? "there is no other"
                : a->ns == UINT64_MAX ? "failed"
                                      : verdict);
    }
}

/* Takes the tasks whose winner is on disk off the agenda. */
static void recall_winners(agenda *a, bool explains)
{
    size_t kept = 0;
    for (tuned_task *t = a->tasks; t < a->tasks + a->count; t++) {
        int number = winners_find(t->key, t->bytes);
        if (number < 0) {
            a->tasks[kept++] = *t;
            continue;
        }
        settle(t, tuning_of_number(number));
        if (explains)
            explain(t, tuning_spell(tuning_of_number(number)).text, "chosen by earlier trials");
        free(t->steps);
    }
    a->count = kept;
}

static tornado_status find_winners(agenda *a, tornado_plan *plan)
{
    /* What the compiler says of each candidate would bury the rest. */
    bool explains = plan->context.explain;
    plan->context.explain = false;
    tornado_status status = tuner_search(plan, a->tasks, a->count);
    plan->context.explain = explains;
    for (const tuned_task *t = a->tasks; t < a->tasks + a->count; t++) {
        if (t->winner < 0)
            continue;
        jit_tuning best = t->attempts[t->winner].tuning;
        settle(t, best);
        winners_save(t->key, t->bytes, tuning_number(best));
        if (explains)
            explain_trials(t);
    }
    return status;
}

static tornado_status tune(agenda *a, tornado_plan *plan)
{
    if (tuner_bind(plan) != TORNADO_OK)
        return TORNADO_OK;
    for (step *s = first_selected(plan); s != end_of_selected(plan); s++)
        if (needs_tuning(plan, step_runner(s)))
            TRY(enrol(a, plan, step_runner(s)));
    plan->context.keeps_fused_steps = true;
    recall_winners(a, plan->context.explain);
    for (const tuned_task *t = a->tasks; t < a->tasks + a->count; t++)
        tuner_set(t->steps[0], (jit_tuning){0});
    return a->count && tuner_bind(plan) == TORNADO_OK ? find_winners(a, plan) : TORNADO_OK;
}

static bool is_up_to_date(const tornado_plan *plan)
{
    for (const step *s = first_selected(plan); s != end_of_selected(plan); s++)
        if (step_may_be_rebound(s) || needs_tuning(plan, step_runner(s)))
            return false;
    return true;
}

tornado_status autotune_update(tornado_plan *plan)
{
    if (is_up_to_date(plan))
        return TORNADO_OK;
    aside a;
    trial_step_aside(plan, &a);
    agenda work = {0};
    tornado_status status = tune(&work, plan);
    plan->context.keeps_fused_steps = false;
    for (size_t i = 0; i < work.count; i++)
        free(work.tasks[i].steps);
    free(work.tasks);
    return trial_come_back(plan, &a, status, "while tuning");
}

tornado_status autotune_read_environment(tornado_plan *plan)
{
    static const char variable[] = "TORNADO_TUNING";
    excerpt text = environment(variable);
    jit_tuning tuning;
    tornado_status status = tuning_read(text, &tuning);
    if (status != TORNADO_OK)
        return fail_within(status, "%s", variable);
    for (step *s = plan->steps; s < plan->steps + plan->step_count; s++)
        s->tuning = tuning;
    plan->has_fixed_tuning = text.length;
    bool is_on;
    TRY(environment_switch("TORNADO_AUTOTUNE", &is_on));
    return is_on ? tornado_plan_with_autotune(plan) : TORNADO_OK;
}

tornado_status tornado_plan_with_autotune(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    plan->autotunes = !plan->has_fixed_tuning;
    return TORNADO_OK;
}

static void forget_tuning(step *s)
{
    tuner_set(s, (jit_tuning){0});
    s->tuned_device = NULL;
}

tornado_status tornado_plan_without_autotune(tornado_plan *plan)
{
    ENTER(plan_enter(plan, TO_SET_UP, __func__));
    for (step *s = plan->steps; plan->autotunes && s < plan->steps + plan->step_count; s++) {
        forget_tuning(s);
        if (step_leads(s))
            forget_tuning(s->fused);
    }
    plan->autotunes = false;
    return TORNADO_OK;
}
