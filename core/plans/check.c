#include "core/plans/check.h"

#include <stdio.h>
#include <string.h>

#include "core/arrays/coherence.h"
#include "core/base/environment.h"
#include "core/base/error.h"
#include "core/plans/plan.h"
#include "core/process/shelter.h"

static tornado_status set_checks(tornado_plan *plan, bool checks, const char *where)
{
    ENTER(plan_enter(plan, TO_SET_UP, where));
    plan->checks = checks;
    return TORNADO_OK;
}

tornado_status tornado_plan_with_check(tornado_plan *plan)
{
    return set_checks(plan, true, __func__);
}

tornado_status tornado_plan_without_check(tornado_plan *plan)
{
    return set_checks(plan, false, __func__);
}

static bool read_content(void *context, const jit_array *described, jit_range range, void *to, bool *is_lost)
{
    check *c = context;
    resident *r = described->handle;
    for (jit_range part = {.end = range.begin}; part.end < range.end && c->status == TORNADO_OK;) {
        span run = spans_run(&r->spans, (jit_range){part.end, range.end}, UINT64_MAX);
        part = (jit_range){part.end, run.end};
        if (coherence_is_lost(run.marks))
            memset(is_lost + (part.begin - range.begin), true, range_bytes(part));
        else
            c->status = coherence_peek(r, c->workspace, part, (char *)to + (part.begin - range.begin));
    }
    return c->status == TORNADO_OK;
}

static void tell_once(step *s, const char *reason)
{
    if (!s->is_known_unchecked)
        fprintf(stderr, "tornado: %s is not checked in full: %s\n", s->node->name, reason);
    s->is_known_unchecked = true;
}

/* Without a word, a long check would look like a hang. */
static void warn_of_a_wait(void *context)
{
    const check *c = context;
    fprintf(stderr, "tornado: still checking %s, which isn't sampled and may take minutes\n",
            c->first->node->name);
}

bool check_is_of_everything(void)
{
    return is_word(environment("TORNADO_CHECK"), "all");
}

static tornado_status run_reference(void *context)
{
    check *c = context;
    jit_error error;
    jit_content content = {c, read_content, warn_of_a_wait, .may_sample = !check_is_of_everything()};
    TRY(jit_check(jit_reference_new(&content, &c->reference, &error), &error, TORNADO_OK));
    for (step *s = c->first; s < c->first + c->count; s++) {
        jit_status status = jit_reference_run(c->reference, s->call, s->value, &error);
        TRY(step_blame(s, jit_check(status, &error, c->status)));
    }
    return TORNADO_OK;
}

/* Only the host's own cores flush denormals when the calling thread does. */
static tornado_status like_the_device(tornado_status (*work)(void *context), check *c)
{
    TRY(workspace_wait(c->workspace));
    return lane_shares_host_memory(c->first->lane) ? work(c) : call_sheltered(work, c);
}

tornado_status check_begin(check *c, step *first, int count)
{
    *c = (check){.first = first, .count = count, .workspace = first->lane->workspace};
    if (first->call)
        return like_the_device(run_reference, c);
    tell_once(first, "a prebuilt or library task has no C function to compare with");
    return TORNADO_OK;
}

static tornado_status judge(void *context)
{
    check *c = context;
    jit_verdict verdict;
    jit_error error;
    const char *device = c->first->shared ? "the split's devices" : c->first->lane->device->id;
    jit_status status = jit_reference_compare(c->reference, device, &verdict, &error);
    TRY(step_blame(c->first, jit_check(status, &error, c->status)));
    if (verdict.finding == JIT_UNDECIDED)
        tell_once(c->first + verdict.call, verdict.account.message);
    if (verdict.finding != JIT_DIFFERS)
        return TORNADO_OK;
    return step_blame(c->first + verdict.call, fail(TORNADO_ERROR_CHECK, "%s", verdict.account.message));
}

tornado_status check_end(check *c, tornado_status status)
{
    /* A plain call is the sequential program, with whatever liberties its own compiler took. */
    if (status == TORNADO_OK && c->reference && !c->first->called)
        status = like_the_device(judge, c);
    jit_reference_free(c->reference);
    return status;
}
