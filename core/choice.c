#include "core/choice.h"

#include <stdlib.h>
#include <string.h>

#include "core/checkpoint.h"
#include "core/error.h"
#include "core/split.h"
#include "core/trial.h"

enum {
    SIZE_RATIO = 2, /* a choice serves footprints that differ from its own by less */
    SHORT_RUN_NS = 1000 * 1000
};

typedef struct choice {
    selection graphs;
    uint64_t bytes;
    candidate winner;
} choice;

typedef struct chooser {
    tornado_policy policy;
    tornado_trials trials;
    choice *choices;
    size_t count, capacity;
    choice current; /* without a device if there is none */
} chooser;

static void move_step(step *s, tornado_device *device, bool direct)
{
    if (s->pinned || (s->device == device && s->direct == direct))
        return;
    step_reset(s);
    s->device = device;
    s->direct = direct;
}

static void move_to(tornado_plan *plan, const candidate *c)
{
    for (plan_graph *graph = plan->selected.begin; graph < plan->selected.end; graph++)
        graph->device = c->device;
    for (step *s = first_selected(plan); s != end_of_selected(plan); s++)
        move_step(s, c->device, c->direct);
}

/* Such a failure would be the same anywhere. */
static bool is_the_programs(tornado_status status)
{
    return status == TORNADO_ERROR_BOUNDS || status == TORNADO_ERROR_DIVISION_BY_ZERO ||
           status == TORNADO_ERROR_ARRAY || status == TORNADO_ERROR_NO_DATA;
}

/* Remembering */

static bool is_selected(const tornado_plan *plan, const choice *c)
{
    return c->winner.device && c->graphs.begin == plan->selected.begin && c->graphs.end == plan->selected.end;
}

static bool sizes_may_have_changed(const tornado_plan *plan)
{
    for (const step *s = first_selected(plan); s != end_of_selected(plan); s++)
        if (s->arguments.values_changed || s->arguments.arrays_changed || !s->binding || s->binding->peeks)
            return true;
    return false;
}

static uint64_t bytes_of(jit_range range)
{
    return range_is_empty(range) ? 0 : range.end - range.begin;
}

/* Adds up the footprints that are known before anything runs. */
static tornado_status measure(tornado_plan *plan, uint64_t *bytes)
{
    checkpoint saved;
    tornado_status status = checkpoint_bind(&saved, plan);
    checkpoint_destroy(&saved);
    TRY(status);
    *bytes = 1;
    for (const step *s = first_selected(plan); s != end_of_selected(plan); s++)
        for (int i = 0; !s->late && i < s->binding->slot_count; i++)
            if (s->binding->slots[i].array.handle)
                *bytes += bytes_of(s->binding->slots[i].read) + bytes_of(s->binding->slots[i].written);
    return TORNADO_OK;
}

/* Makes a remembered choice the current one, if one fits. */
static bool recall(tornado_plan *plan)
{
    chooser *c = plan->chooser;
    uint64_t bytes = 0;
    for (const choice *known = c->choices; known < c->choices + c->count; known++) {
        if (!is_selected(plan, known))
            continue;
        if (bytes == 0 && measure(plan, &bytes) != TORNADO_OK)
            return false;
        if (bytes / SIZE_RATIO < known->bytes && known->bytes / SIZE_RATIO < bytes) {
            c->current = *known;
            move_to(plan, &known->winner);
            return true;
        }
    }
    return false;
}

/* Trying */

static bool is_cpu(const tornado_device *device)
{
    return strcmp(device->plugin.name, "cpu") == 0;
}

/* The plain functions come last. */
static size_t list_candidates(candidate list[MAX_LANES])
{
    size_t count = 0;
    tornado_device *cpu = NULL;
    for (size_t backend = 0; backend < tornado_backend_count(); backend++)
        for (size_t i = 0; i < tornado_device_count(backend) && count < MAX_LANES - 1; i++) {
            tornado_device *device = tornado_device_get(backend, i);
            list[count++] = (candidate){.device = device};
            cpu = is_cpu(device) ? device : cpu;
        }
    if (cpu)
        list[count++] = (candidate){.device = cpu, .direct = true};
    return count;
}

/* The plain functions can only save the cpu device's overheads. Where those are a small part of its time,
 * they aren't tried: they might take minutes, and can't be stopped. */
static bool is_mostly_work(const trial *on_cpu)
{
    return on_cpu->ns != UINT64_MAX && on_cpu->ns - on_cpu->ready_ns > SHORT_RUN_NS + on_cpu->ready_ns;
}

/* Leaves `winner` alone if there is none. */
static tornado_status try_candidates(tornado_plan *plan, candidate *winner)
{
    const chooser *c = plan->chooser;
    candidate candidates[MAX_LANES];
    size_t count = list_candidates(candidates);
    if (c->trials == TORNADO_TRIALS_PARALLEL)
        ready_candidates(plan, candidates, count);
    trial t = {
        .warm = c->policy == TORNADO_POLICY_PERFORMANCE ||
                (c->policy == TORNADO_POLICY_LATENCY && c->trials == TORNADO_TRIALS_SERIAL),
        .to_beat_ns = UINT64_MAX,
    };
    trial on_cpu = {.ns = UINT64_MAX};
    for (size_t i = 0; i < count && !is_the_programs(t.status); i++) {
        if (candidates[i].direct && is_mostly_work(&on_cpu))
            continue;
        move_to(plan, &candidates[i]);
        TRY(trial_run(plan, &candidates[i], &t));
        if (is_cpu(candidates[i].device))
            on_cpu = t;
        if (t.ns < t.to_beat_ns) {
            t.to_beat_ns = t.ns;
            *winner = candidates[i];
        }
    }
    return TORNADO_OK;
}

/* Where a step was before the trials. */
typedef struct origin {
    tornado_device *device, *graph_device;
    bool direct;
} origin;

static tornado_status explore(tornado_plan *plan)
{
    chooser *c = plan->chooser;
    step *first = first_selected(plan);
    size_t count = end_of_selected(plan) - first;
    TRY(RESERVE(c->choices, c->capacity, c->count + 1));
    origin *origins = calloc(count + 1, sizeof *origins);
    if (!origins)
        return fail_out_of_memory();
    for (size_t i = 0; i < count; i++)
        origins[i] = (origin){first[i].device, plan->graphs[first[i].graph].device, first[i].direct};

    choice made = {.graphs = plan->selected};
    tornado_status status = try_candidates(plan, &made.winner);
    if (made.winner.device) {
        move_to(plan, &made.winner);
        c->current = made;
        if (status == TORNADO_OK && measure(plan, &made.bytes) == TORNADO_OK)
            c->choices[c->count++] = made;
    }
    for (size_t i = 0; i < count && !made.winner.device; i++) {
        move_step(&first[i], origins[i].device, origins[i].direct);
        plan->graphs[first[i].graph].device = origins[i].graph_device;
    }
    free(origins);
    pool_drain(plan->residents.workspace);
    return status;
}

tornado_status choice_make(tornado_plan *plan)
{
    chooser *c = plan->chooser;
    /* The last winner has let us down. */
    if (plan->result.status != TORNADO_OK && !is_the_programs(plan->result.status))
        choice_forget(plan);
    if (c->count > 0 && is_selected(plan, &c->current) && !sizes_may_have_changed(plan))
        return TORNADO_OK;
    c->current = (choice){0};
    if (first_selected(plan) == end_of_selected(plan))
        return TORNADO_OK;

    workspace *w = plan->residents.workspace;
    uint64_t unseen[METRIC_COUNT] = {0}, *metrics = w->metrics;
    char message[ERROR_CAPACITY];
    snprintf(message, sizeof message, "%s", tornado_error());
    w->metrics = unseen;
    tornado_status status = recall(plan) ? TORNADO_OK : explore(plan);
    w->metrics = metrics;
    if (status != TORNADO_OK)
        return fail_within(status, "while trying devices");
    return fail(TORNADO_OK, "%s", message);
}

void choice_forget(tornado_plan *plan)
{
    if (plan->chooser)
        plan->chooser->count = 0;
}

void choice_end(tornado_plan *plan)
{
    if (!plan->chooser)
        return;
    for (step *s = plan->steps; s < plan->steps + plan->step_count; s++)
        move_step(s, s->device, false);
    free(plan->chooser->choices);
    free(plan->chooser);
    plan->chooser = NULL;
}

void choice_print(FILE *out, const chooser *c)
{
    static const char *const policies[] = {"PERFORMANCE", "END_TO_END", "LATENCY"};
    fprintf(out, " -> with_dynamic_reconfiguration(%s, %s)\n", policies[c->policy],
            c->trials == TORNADO_TRIALS_SERIAL ? "SERIAL" : "PARALLEL");
}

static tornado_status begin(tornado_plan *plan, tornado_policy policy, tornado_trials trials)
{
    if ((unsigned)policy > TORNADO_POLICY_LATENCY)
        return fail(TORNADO_ERROR_ARGUMENT, "%d is no TORNADO_POLICY_ value", policy);
    if ((unsigned)trials > TORNADO_TRIALS_PARALLEL)
        return fail(TORNADO_ERROR_ARGUMENT, "%d is no TORNADO_TRIALS_ value", trials);
    if (plan->chooser && plan->chooser->policy == policy && plan->chooser->trials == trials)
        return TORNADO_OK;
    choice_end(plan);
    for (size_t i = 0; i < plan->step_count; i++)
        split_end(&plan->steps[i]);
    plan->chooser = malloc(sizeof *plan->chooser);
    if (!plan->chooser)
        return fail_out_of_memory();
    *plan->chooser = (chooser){.policy = policy, .trials = trials};
    return TORNADO_OK;
}

tornado_status tornado_plan_with_dynamic_reconfiguration_(tornado_plan *plan, tornado_policy policy,
                                                          tornado_trials trials, const char *where)
{
    TRY(plan_enter(plan, where));
    return first_error_keep(&plan->error, begin(plan, policy, trials), where);
}

const char *tornado_plan_get_choice(tornado_plan *plan)
{
    if (plan_enter(plan, __func__) != TORNADO_OK || !plan->chooser || !plan->chooser->current.winner.device)
        return NULL;
    const candidate *winner = &plan->chooser->current.winner;
    return winner->direct ? "sequential" : winner->device->id;
}
