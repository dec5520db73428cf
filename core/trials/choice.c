#include "core/trials/choice.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/error.h"
#include "core/parts/split.h"
#include "core/process/stragglers.h"
#include "core/steps/footprint.h"
#include "core/trials/checkpoint.h"
#include "core/trials/winners.h"

typedef struct choice {
    selection graphs;
    uint64_t bytes;
    candidate winner;
    disk_key key;
} choice;

typedef struct chooser {
    tornado_policy policy;
    tornado_trials trials;
    choice *choices;
    size_t count, capacity;
    choice current; /* without a device if there is none */
} chooser;

static bool is_selected(const tornado_plan *plan, const choice *c)
{
    return c->winner.device && c->graphs.begin == plan->selected.begin && c->graphs.end == plan->selected.end;
}

static bool sizes_may_have_changed(const tornado_plan *plan)
{
    for (const step *s = first_selected(plan); s != end_of_selected(plan); s++)
        if (step_may_be_rebound(s))
            return true;
    return false;
}

/* Adds up the footprints that are known before anything runs. */
static tornado_status measure(tornado_plan *plan, uint64_t *bytes)
{
    checkpoint saved;
    tornado_status status = checkpoint_bind(&saved, plan);
    checkpoint_destroy(&saved);
    TRY(status);
    *bytes = 0;
    for (const step *s = first_selected(plan); s != end_of_selected(plan); s++)
        *bytes += s->late ? 0 : footprint_bytes(s->binding);
    return TORNADO_OK;
}

/* Makes one of the plan's earlier choices the current one, if one fits. */
static bool recall(tornado_plan *plan)
{
    chooser *c = plan->chooser;
    uint64_t bytes = 0;
    for (const choice *known = c->choices; known < c->choices + c->count; known++) {
        if (!is_selected(plan, known))
            continue;
        if (bytes == 0 && measure(plan, &bytes) != TORNADO_OK)
            return false;
        if (is_like_size(bytes, known->bytes)) {
            c->current = *known;
            candidate_take_plan(&known->winner, plan);
            return true;
        }
    }
    return false;
}

/* Takes the winner of an earlier contest, if the steps can be bound there. */
static bool look_up(tornado_plan *plan, contest *c, choice *made)
{
    /* These are bound without opening a GPU, or compiling. */
    if (contest_plain_functions(c))
        candidate_take_plan(contest_plain_functions(c), plan);
    int winner = measure(plan, &made->bytes) == TORNADO_OK ? winners_find(made->key, made->bytes) : -1;
    if (winner < 0 || winner >= c->count)
        return false;
    candidate_take_plan(&c->candidates[winner], plan);
    if (measure(plan, &made->bytes) != TORNADO_OK)
        return false;
    c->winner = winner;
    return true;
}

/* Leaves `current` alone if there is no winner. */
static tornado_status choose(tornado_plan *plan)
{
    chooser *self = plan->chooser;
    contest c = contest_new(self->policy, self->trials);
    choice made = {.graphs = plan->selected, .key = winners_key(plan, &c)};
    bool is_known = look_up(plan, &c, &made);
    if (!is_known)
        TRY(contest_hold(&c, plan));
    if (c.winner < 0)
        return TORNADO_OK;
    made.winner = c.candidates[c.winner];
    candidate_take_plan(&made.winner, plan);
    bool has_size = measure(plan, &made.bytes) == TORNADO_OK;
    self->current = made;
    if (has_size)
        self->choices[self->count++] = made;
    if (has_size && !is_known && !c.is_tainted)
        winners_save(made.key, made.bytes, c.winner);
    return TORNADO_OK;
}

/* Where a step was before the trials. */
typedef struct origin {
    candidate own;
    tornado_device *graph_device;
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
        origins[i] = (origin){{.device = first[i].device, .direct = first[i].direct},
                              plan->graphs[first[i].graph].device};
    tornado_status status = choose(plan);
    for (size_t i = 0; i < count && !c->current.winner.device; i++) {
        candidate_take_step(&origins[i].own, &first[i]);
        plan->graphs[first[i].graph].device = origins[i].graph_device;
    }
    free(origins);
    pool_drain(plan->residents.workspace);
    return status;
}

tornado_status choice_make(tornado_plan *plan)
{
    chooser *c = plan->chooser;
    if (c->count > 0 && is_selected(plan, &c->current) && !sizes_may_have_changed(plan))
        return TORNADO_OK;
    c->current = (choice){0};
    if (first_selected(plan) == end_of_selected(plan))
        return TORNADO_OK;

    aside a;
    trial_step_aside(plan, &a);
    return trial_come_back(plan, &a, recall(plan) ? TORNADO_OK : explore(plan), "while trying devices");
}

void choice_note_failure(tornado_plan *plan, tornado_status status)
{
    const choice *current = plan->chooser ? &plan->chooser->current : NULL;
    if (!current || is_users_fault(status))
        return;
    if (current->winner.device)
        winners_save(current->key, current->bytes, -1);
    choice_forget(plan);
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
        candidate_take_step(&(candidate){.device = s->device}, s);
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
    if (policy == TORNADO_POLICY_LATENCY && trials == TORNADO_TRIALS_PARALLEL)
        stragglers_wait_at_exit();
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
    ENTER(plan_enter(plan, TO_SET_UP, where));
    return plan_keep_error(plan, begin(plan, policy, trials), where);
}

const char *tornado_plan_get_choice(tornado_plan *plan)
{
    ENTER_OR_RETURN(NULL, plan_enter(plan, TO_READ, __func__));
    if (!plan->chooser || !plan->chooser->current.winner.device)
        return NULL;
    const candidate *winner = &plan->chooser->current.winner;
    return winner->direct ? "sequential" : winner->device->id;
}
