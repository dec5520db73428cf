#include "core/trials/tuner.h"

#include <stdio.h>
#include <unistd.h>

#include "core/base/error.h"
#include "core/steps/builders.h"
#include "core/trials/checkpoint.h"
#include "core/trials/knobs.h"
#include "core/trials/trial.h"

enum {
    /* A candidate must save this much of the default's time, in two trials. */
    LEAST_GAIN_PERCENT = 3,
    LEAST_GAIN_NS = 500
};

typedef struct search {
    tornado_plan *plan;
    tuned_task *tasks, *end;
    uint64_t default_ns; /* of the whole plan */
    bool shows_progress;
} search;

void tuner_set(step *s, jit_tuning tuning)
{
    if (!is_same_tuning(s->tuning, tuning))
        step_reset(s);
    s->tuning = tuning;
}

tornado_status tuner_bind(tornado_plan *plan)
{
    checkpoint saved;
    plan->context.postpones_builds = true;
    tornado_status status = checkpoint_bind(&saved, plan);
    plan->context.postpones_builds = false;
    checkpoint_destroy(&saved);
    return status;
}

static void set_all(tuned_task *t, jit_tuning tuning)
{
    for (size_t i = 0; i < t->step_count; i++)
        tuner_set(t->steps[i], tuning);
}

static void show_progress(const search *s, const char *what, int done, int all)
{
    if (s->shows_progress)
        fprintf(stderr, "\rtornado: tuning %s%s: %s %d of %d\033[K", s->tasks->steps[0]->node->name,
                s->end - s->tasks > 1 ? " and others" : "", what, done + 1, all);
}

/* Candidates */

static bool is_new_source(const tuned_task *t, const jit_code *code)
{
    for (const attempt *a = t->attempts; a < t->attempts + t->attempt_count; a++)
        if (a->code->source_bytes == code->source_bytes &&
            memcmp(a->code->source, code->source, code->source_bytes) == 0)
            return false;
    return true;
}

/* Adds an attempt, and orders its program, unless the compiler refuses it or gives a source that we have. */
static void propose(search *s, builders *b, tuned_task *t, jit_tuning tuning)
{
    step *first = t->steps[0];
    step_context *context = &s->plan->context;
    tuner_set(first, tuning);
    context->postpones_builds = true;
    bool is_bound = step_bind(first, context) == TORNADO_OK && first->binding;
    context->postpones_builds = false;
    if (!is_bound || !is_new_source(t, first->binding->code))
        return;
    t->attempts[t->attempt_count++] = (attempt){tuning, first->binding->code, UINT64_MAX};
    builders_order(b, first, context);
}

/* The nearest settings come first, as they stand for those that give the same source. */
static void propose_each_knob(search *s, builders *b, tuned_task *t)
{
    unsigned knobs = t->steps[0]->binding->knobs;
    propose(s, b, t, (jit_tuning){0});
    for (int knob = 0; knob < JIT_KNOB_COUNT && t->attempt_count; knob++)
        for (int turns = 1; turns <= JIT_MAX_TURNS && knobs & 1U << knob; turns = (turns < 0) - turns) {
            jit_tuning tuning = {0};
            tuning.turns[knob] = (int8_t)turns;
            propose(s, b, t, tuning);
        }
}

static bool beats(uint64_t ns, uint64_t default_ns)
{
    return ns < default_ns && default_ns - ns > LEAST_GAIN_NS &&
           default_ns - ns > default_ns / 100 * LEAST_GAIN_PERCENT;
}

static void propose_best_of_each(search *s, builders *b, tuned_task *t)
{
    jit_tuning together = {0};
    int turned = 0;
    for (int knob = 0; knob < JIT_KNOB_COUNT; knob++) {
        const attempt *best = t->attempts;
        for (const attempt *a = t->attempts; a < t->attempts + t->attempt_count; a++)
            if (a->tuning.turns[knob] && a->ns < best->ns && beats(a->ns, t->attempts->ns))
                best = a;
        together.turns[knob] = best->tuning.turns[knob];
        turned += best != t->attempts;
    }
    if (turned > 1)
        propose(s, b, t, together);
}

static void propose_all(search *s, void (*propose_for)(search *, builders *, tuned_task *))
{
    builders b = BUILDERS_INIT;
    for (tuned_task *t = s->tasks; t < s->end; t++) {
        show_progress(s, "compiling for task", (int)(t - s->tasks), (int)(s->end - s->tasks));
        propose_for(s, &b, t);
    }
    /* A compiler at work would spoil the timings. */
    builders_wait(&b);
}

/* Trials */

static uint64_t time_of(const tuned_task *t)
{
    uint64_t ns = 0;
    for (size_t i = 0; i < t->step_count; i++)
        if (__builtin_add_overflow(ns, t->steps[i]->stopwatch.least_ns, &ns))
            return UINT64_MAX;
    return ns;
}

/* The first step that couldn't be bound or launched. */
static const step *find_culprit(const tornado_plan *plan)
{
    for (const step *next = first_selected(plan); next != end_of_selected(plan); next++) {
        const step *s = step_runner(next);
        if (s && (s->stopwatch.failed || (!s->late && (!s->binding || s->awaits_program))))
            return s;
    }
    return NULL;
}

/* Returns whether there is another candidate left to time. */
static bool withdraw(search *s, const step *culprit)
{
    bool found = false, has_others = false;
    for (tuned_task *t = s->tasks; t < s->end; t++) {
        for (size_t i = 0; t->on_trial && i < t->step_count; i++)
            if (t->steps[i] == culprit) {
                t->on_trial = NULL;
                found = true;
            }
        has_others |= t->on_trial != NULL;
    }
    return found && has_others;
}

static void start_stopwatches(search *s, bool on)
{
    for (tuned_task *t = s->tasks; t < s->end; t++)
        for (size_t i = 0; i < t->step_count; i++)
            t->steps[i]->stopwatch = (stopwatch){.is_on = on && t->on_trial, .least_ns = UINT64_MAX};
}

/* Gives each attempt that is on trial its time. Tasks without one run their default meanwhile. */
static tornado_status hold_trial(search *s)
{
    candidate here = {.device = s->tasks->device};
    trial whole;
    tornado_status status;
    do {
        for (tuned_task *t = s->tasks; t < s->end; t++) {
            set_all(t, t->on_trial ? t->on_trial->tuning : (jit_tuning){0});
            if (t->on_trial)
                t->on_trial->ns = UINT64_MAX;
        }
        start_stopwatches(s, true);
        whole = (trial){.warm = true, .to_beat_ns = s->default_ns};
        status = trial_run(s->plan, &here, &whole);
    } while (status == TORNADO_OK && whole.status != TORNADO_OK && withdraw(s, find_culprit(s->plan)));
    for (tuned_task *t = s->tasks; t < s->end; t++) {
        if (t->on_trial && whole.status == TORNADO_OK)
            t->on_trial->ns = time_of(t);
        t->on_trial = NULL;
    }
    start_stopwatches(s, false);
    if (s->default_ns == UINT64_MAX)
        s->default_ns = whole.ns;
    return status;
}

static bool has_rivals(const tuned_task *t)
{
    return t->attempt_count > 1;
}

/* Tries the attempts that haven't been, one of each task at a time. */
static tornado_status try_new_attempts(search *s)
{
    int trials = 0;
    for (const tuned_task *t = s->tasks; t < s->end; t++)
        if (has_rivals(t) && t->attempt_count - t->tried_count > trials)
            trials = t->attempt_count - t->tried_count;
    for (int i = 0; i < trials; i++) {
        show_progress(s, "trial", i, trials);
        for (tuned_task *t = s->tasks; t < s->end; t++)
            if (has_rivals(t) && t->tried_count < t->attempt_count)
                t->on_trial = &t->attempts[t->tried_count++];
        TRY(hold_trial(s));
        /* The execution will tell why the plan fails. */
        if (s->default_ns == UINT64_MAX)
            break;
    }
    return TORNADO_OK;
}

static void pick_winner(tuned_task *t)
{
    t->winner = !t->attempt_count || (has_rivals(t) && t->attempts->ns == UINT64_MAX) ? -1 : 0;
    for (int i = 1; t->winner >= 0 && i < t->attempt_count; i++)
        if (t->attempts[i].ns < t->attempts[t->winner].ns && beats(t->attempts[i].ns, t->attempts->ns))
            t->winner = i;
}

/* The best of many may only have been lucky, and the first trial may have met a device that was still slow.
 */
static tornado_status confirm_winners(search *s)
{
    bool any = false;
    for (tuned_task *t = s->tasks; t < s->end; t++) {
        pick_winner(t);
        any |= t->winner > 0;
    }
    for (int i = 0; any && i < 2; i++) {
        show_progress(s, "confirmation", i, 2);
        for (tuned_task *t = s->tasks; t < s->end; t++)
            t->on_trial = t->winner > 0 ? &t->attempts[i ? t->winner : 0] : NULL;
        TRY(hold_trial(s));
    }
    for (tuned_task *t = s->tasks; t < s->end; t++)
        if (t->winner > 0 &&
            (t->attempts->ns == UINT64_MAX || !beats(t->attempts[t->winner].ns, t->attempts->ns)))
            t->winner = 0;
    return TORNADO_OK;
}

static tornado_status run_search(search *s)
{
    propose_all(s, propose_each_knob);
    TRY(try_new_attempts(s));
    propose_all(s, propose_best_of_each);
    if (s->default_ns != UINT64_MAX)
        TRY(try_new_attempts(s));
    return confirm_winners(s);
}

tornado_status tuner_search(tornado_plan *plan, tuned_task *tasks, size_t count)
{
    search s = {plan, tasks, tasks + count, UINT64_MAX, isatty(fileno(stderr))};
    tornado_status status = run_search(&s);
    if (s.shows_progress)
        fputs("\r\033[K", stderr);
    for (tuned_task *t = s.tasks; t < s.end; t++) {
        t->winner = status == TORNADO_OK ? t->winner : -1;
        set_all(t, t->winner > 0 ? t->attempts[t->winner].tuning : (jit_tuning){0});
    }
    pool_drain(plan->residents.workspace);
    return status;
}
